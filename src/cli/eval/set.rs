//! `ratchet eval set`.

use std::fmt::Write;

use serde::Serialize;

use super::filter;
use crate::cases::{Case, CaseSet, Filter};
use crate::cli::output::{self, Exit};
use crate::config::Config;
use crate::project::Project;
use crate::record::{Scope, StepEntry};
use crate::report::paint::{DOUBTFUL, FAINT, paint};
use crate::text;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing<'a> {
    scope: &'a Scope,
    count: usize,
    cases: Vec<Listed<'a>>,
    scenario_count: usize,
    warnings: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    id: &'a str,
    feature: &'a str,
    scenario: &'a str,
    source: &'a str,
    steps: Vec<StepEntry>,
    binding: String,
    holdout: bool,
    skipped: bool,
    scenario_count: usize,
}

fn listed<'a>(case: &'a Case, config: &Config) -> Listed<'a> {
    Listed {
        id: &case.id,
        feature: &case.feature,
        scenario: &case.scenario.name,
        source: &case.source,
        steps: case.step_entries(),
        binding: case.binding.as_ref().map_or("unbound".to_owned(), |binding| text::name(&binding.kind())),
        holdout: case.is_holdout(),
        skipped: case.skip(config).is_some(),
        scenario_count: case.scenario.count(),
    }
}

pub fn run(project: &Project, args: filter::Args, json: bool) -> anyhow::Result<Exit> {
    let (config, filter) = (Config::load(project)?, Filter::from(args));
    let set = CaseSet::load(project, &filter)?;
    let cases: Vec<Listed> = set.cases.iter().map(|case| listed(case, &config)).collect();
    if json {
        let scenario_count = cases.iter().map(|case| case.scenario_count).sum();
        output::print_json(&Listing {
            scope: &filter.scope,
            count: cases.len(),
            cases,
            scenario_count,
            warnings: &set.warnings,
        })?;
        return Ok(Exit::Pass);
    }
    let scope = serde_json::to_value(&filter.scope)?;
    let mut out = format!("Eval set ({}): {} case(s)\n", scope["kind"].as_str().unwrap_or_default(), cases.len());
    for case in &cases {
        let marks =
            [(case.holdout, " [holdout]"), (case.skipped, " [skipped]")].map(|(on, mark)| if on { mark } else { "" });
        let title = paint(FAINT, &format!("{} › {}", case.feature, case.scenario));
        writeln!(out, "  [{}] {}{}\n         {title}", case.binding, text::printable(case.id), marks.concat())?;
    }
    set.warnings
        .iter()
        .try_for_each(|warning| writeln!(out, "{} {}", paint(DOUBTFUL, "warning:"), text::printable(warning)))?;
    output::print(&out)?;
    Ok(Exit::Pass)
}
