//! `scenario-weakened`.

use std::collections::{HashMap, HashSet};

use super::findings::Weakening;
use crate::cases::Case;
use crate::config::Config;
use crate::gherkin::{Role, Scenario, Step};
use crate::record::{FindingRule, Skip};

/// A case of the base, and the one that stands for it now.
pub struct Pair<'a> {
    pub old: &'a Case,
    pub new: Option<&'a Case>,
}

/// `configs` are the base's and the change's, which is at `config_path`.
pub fn compare(pair: &Pair, configs: [&Config; 2], config_path: &str) -> Vec<Weakening> {
    let (old, rule) = (pair.old, FindingRule::ScenarioWeakened);
    let file = |case: &Case| format!(".ratchet/{}", case.source);
    let Some(new) = pair.new else {
        let gone = Weakening::new(rule, &file(old), format!("scenario {} is gone", old.id));
        return vec![gone.sides(written(&old.scenario), format!("Scenario: {} (gone)", old.scenario.name))];
    };
    let here = |what: &str| {
        Weakening::new(rule, &file(new), format!("scenario {} {what}", new.id)).at(Some(new.scenario.line))
    };
    let mut found = Vec::new();
    match new.skip(configs[1]).filter(|_| old.skip(configs[0]).is_none()) {
        Some(Skip::Tag(_)) => {
            let title = format!("Scenario: {}", new.scenario.name);
            found.push(here("is newly skipped").sides(&title, format!("@skip {title}")));
        }
        Some(Skip::Config(pattern)) => {
            let mut skipped =
                here("is newly skipped").sides(format!("{}: judged", old.id), format!("{}: skip: {pattern}", new.id));
            if configs[0].skip_pattern(&new.id).is_none() {
                (skipped.path, skipped.line) = (config_path.to_owned(), None);
            }
            found.push(skipped);
        }
        None => {}
    }
    let lacking = if std::ptr::eq(old, new) { Vec::new() } else { lacks(&old.scenario, &new.scenario) };
    if !lacking.is_empty() {
        let lost = here(&format!("has lost or reworded {}", lacking.join(", ")));
        found.push(lost.sides(written(&old.scenario), written(&new.scenario)));
    }
    found
}

/// The steps and Examples rows of `old` that `new` does not have.
pub fn lacks(old: &Scenario, new: &Scenario) -> Vec<String> {
    let mut lacking = Vec::new();
    // Steps must keep their order. A step may move between the Background and the scenario.
    let mut rest = new.background.iter().chain(&new.steps);
    for step in old.background.iter().chain(&old.steps) {
        let mut ahead = rest.clone();
        match ahead.any(|other| keeps(step, other)) {
            true => rest = ahead,
            false => lacking.push(format!("the step `{} {}`", step.keyword.trim(), step.text)),
        }
    }
    // Columns may be added and moved, so each row is looked up by the columns that the old one has.
    let mut present: HashMap<Vec<&str>, HashSet<Vec<Option<&str>>>> = HashMap::new();
    for row in old.rows() {
        let (columns, values): (Vec<&str>, Vec<&str>) = row.into_iter().unzip();
        let rows = present.entry(columns).or_insert_with_key(|columns| {
            let project = |row: Vec<_>| columns.iter().map(|name| value_of(&row, name)).collect();
            new.rows().map(project).collect()
        });
        if !rows.contains(&values.iter().copied().map(Some).collect::<Vec<_>>()) {
            lacking.push(format!("the Examples row `| {} |`", values.join(" | ")));
        }
    }
    lacking
}

fn value_of<'a>(row: &[(&str, &'a str)], column: &str) -> Option<&'a str> {
    row.iter().find(|(name, _)| *name == column).map(|(_, value)| *value)
}

fn keeps(old: &Step, new: &Step) -> bool {
    let keeps_rows = || {
        let mut rows: Vec<_> = new.table.iter().collect();
        old.table.iter().all(|row| rows.iter().position(|other| *other == row).map(|at| rows.remove(at)).is_some())
    };
    // Only outcomes are judged, so a Then that becomes a Given is lost.
    let is_judged = old.role != Role::Outcome || new.role == Role::Outcome;
    old.text == new.text && old.docstring == new.docstring && is_judged && keeps_rows()
}

fn written(scenario: &Scenario) -> String {
    let rows =
        |table: &[Vec<String>]| table.iter().map(|row| format!("\n    | {} |", row.join(" | "))).collect::<String>();
    let mut text = format!("Scenario: {}", scenario.name);
    for step in scenario.background.iter().chain(&scenario.steps) {
        text += &format!("\n  {} {}{}", step.keyword.trim(), step.text, rows(&step.table));
        text.extend(step.docstring.iter().flat_map(|docstring| docstring.lines()).map(|line| format!("\n    {line}")));
    }
    for examples in &scenario.examples {
        let tags: String = examples.tags.iter().map(|tag| format!("{tag} ")).collect();
        text += &format!("\n  {tags}Examples:{}", rows(&examples.table));
    }
    text
}
