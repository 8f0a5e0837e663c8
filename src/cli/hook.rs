//! `ratchet hook stop`: sends a coding agent back to work while the gate is red.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::eval::SignOff;
use super::output::{self, Exit};
use crate::config::Preset;
use crate::gate::{self, Options, Reminders};
use crate::git::Repo;
use crate::project::{DIR, Project};
use crate::report::{brief, problems};
use crate::{interrupt, text};

const ADVICE: &str = "Fix the cause; `ratchet eval run --no-holdout` checks again. Do not delete, skip or loosen a \
    test, scenario, golden, baseline or invariant to get past the gate, and do not sign off a finding. If you cannot \
    fix it, or a check has to change, you may stop and report that instead.";

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    event: Event,
}

#[derive(Debug, clap::Subcommand)]
enum Event {
    /// Run the gate when an agent wants to stop, and send it back if the gate is red
    Stop {
        /// The agent whose hook this is
        #[arg(long, value_name = "NAME")]
        agent: Preset,
        /// The commit or branch that the change started from
        #[arg(long, value_name = "REF", env = "RATCHET_BASE", hide_env_values = true)]
        base: Option<String>,
        #[command(flatten)]
        sign_off: SignOff,
    },
}

/// The answer is in the JSON. Agents read other exit statuses each in their own way.
pub fn run(Args { event: Event::Stop { agent, base, sign_off } }: Args) -> anyhow::Result<Exit> {
    let base = base.filter(|base| !base.trim().is_empty());
    let options = Options { base, accept: sign_off.ids(), fail_fast: true, ..Options::default() };
    output::print_json(&answer(agent, &read_event(), &options)?)?;
    Ok(Exit::Pass)
}

/// An event that cannot be read does not keep the gate from running.
fn read_event() -> Value {
    let mut bytes = Vec::new();
    if !std::io::stdin().is_terminal() {
        let _ = std::io::stdin().read_to_end(&mut bytes);
    }
    serde_json::from_str(&text::decode(&bytes)).unwrap_or_default()
}

fn answer(agent: Preset, event: &Value, options: &Options) -> anyhow::Result<Value> {
    // A juror or a seeder loads the project's hooks too, and must not start a gate inside the gate.
    let is_our_own = std::env::var_os("RATCHET_PROJECT_ROOT").is_some();
    let was_cut_short = matches!(event["status"].as_str(), Some("aborted" | "error"));
    let Some(project) = find_project(event).filter(|_| !is_our_own && !was_cut_short) else { return Ok(json!({})) };
    interrupt::catch()?;
    let session = [&event["session_id"], &event["conversation_id"]].into_iter().find_map(Value::as_str);
    let red = what_is_red(&project, options);
    let reminders = Reminders::of(&project, &format!("{} {}", text::name(&agent), session.unwrap_or_default()));
    let Some((reason, identity)) = red else {
        reminders.forget();
        return Ok(json!({}));
    };
    let was_sent_back = event["stop_hook_active"].as_bool().or(event["loop_count"].as_u64().map(|count| count > 0));
    if !reminders.remind(&identity, was_sent_back) {
        let notice = "ratchet: the agent has stopped with the gate still red; `ratchet eval report` says why.";
        output::say_verbatim(&format!("{notice}\n"))?;
        let shows_notices = matches!(agent, Preset::Claude | Preset::Gemini);
        return Ok(if shows_notices { json!({"systemMessage": notice}) } else { json!({}) });
    }
    let reason = format!("The ratchet gate is red.\n{reason}\n\n{ADVICE}");
    Ok(match agent {
        Preset::Cursor => json!({"followup_message": reason}),
        Preset::Claude | Preset::Codex | Preset::Gemini => json!({"decision": "block", "reason": reason}),
    })
}

/// The project that the agent works in, even if it has just deleted the gate's folder.
fn find_project(event: &Value) -> Option<Project> {
    let roots = event["workspace_roots"].as_array().into_iter().flatten();
    let told = [&event["cwd"]].into_iter().chain(roots).filter_map(Value::as_str).map(PathBuf::from);
    let opened = ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"].into_iter().filter_map(std::env::var_os);
    let folders = told.chain(std::env::current_dir()).chain(opened.map(PathBuf::from));
    folders.filter_map(|folder| folder.canonicalize().ok()).find_map(|folder| {
        Project::find(&folder).ok().or_else(|| {
            let committed = Repo::around(&folder).ok()??.text(&["ls-tree", "HEAD", DIR]).ok()?;
            (!committed.is_empty()).then_some(Project { root: folder })
        })
    })
}

/// What to tell the agent, and a text that is the same for the same problems.
fn what_is_red(project: &Project, options: &Options) -> Option<(String, String)> {
    let error = match project.path(DIR).is_dir().then(|| gate::run(project, options)) {
        Some(Ok(run)) if run.passed() || run.interrupted => return None,
        Some(Ok(run)) => return Some((brief::render(&run), problems(&run).iter().map(|p| p.heading()).collect())),
        Some(Err(error)) => format!("- It could not run: {}", text::head(&text::printable(&error.to_string()), 2000)),
        None => format!("- {DIR} has been deleted."),
    };
    Some((error.clone(), error))
}
