//! `ratchet eval record`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use crate::cli::output::{self, Exit};
use crate::project::Project;
use crate::record::Verdict;
use crate::{gate, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The run to change [default: the latest]
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// The case's id
    #[arg(long, value_name = "ID")]
    case: String,
    /// The case's new verdict
    #[arg(long, value_parser = PossibleValuesParser::new(["pass", "fail", "unjudged"])
        .try_map(|name| serde_json::from_value::<Verdict>(name.into())))]
    verdict: Verdict,
    /// Why; a fail needs it
    #[arg(long, value_name = "TEXT")]
    evidence: Option<String>,
}

pub fn run(project: &Project, args: Args, json: bool) -> anyhow::Result<Exit> {
    let evidence = args.evidence.unwrap_or_default();
    let run = gate::record_override(project, args.run.as_deref(), &args.case, args.verdict, &evidence)?;
    if json {
        let (id, overall) = (run.run_id, run.overall);
        output::print_json(
            &json!({"runId": id, "caseId": args.case, "verdict": args.verdict, "source": "manual", "overall": overall}),
        )?;
    } else {
        let (verdict, overall) = (text::name(&args.verdict), text::name(&run.overall));
        let said = format!("Recorded {verdict} for {}. The verdict of run {} is {overall}.\n", args.case, run.run_id);
        output::print(&text::printable(&said))?;
    }
    Ok(Exit::Pass)
}
