//! Adds the stop hook to a coding agent's settings, keeping all that is there.

use std::io;

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use crate::config::Preset;
use crate::init::scaffold::Scaffold;
use crate::store::{StoreError, write_atomically};
use crate::text;

/// An agent that tires of waiting for a hook goes on as if it had passed.
const TIMEOUT_SECONDS: u64 = 3600;

#[derive(Debug, thiserror::Error)]
pub enum HookError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{path} is left as it is: {why}. Fix that and run this again, or add this to `hooks.{event}`:\n{entry}")]
    Settings { path: &'static str, why: String, event: &'static str, entry: String },
}

/// Returns what the user still has to do.
pub fn add_hook(scaffold: &mut Scaffold, agent: Preset) -> Result<String, HookError> {
    let command = format!("ratchet hook stop --agent {}", text::name(&agent));
    let group = |timeout| json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]});
    let (path, event, entry) = match agent {
        Preset::Claude => (".claude/settings.json", "Stop", group(TIMEOUT_SECONDS)),
        Preset::Codex => (".codex/hooks.json", "Stop", group(TIMEOUT_SECONDS)),
        Preset::Gemini => (".gemini/settings.json", "AfterAgent", group(TIMEOUT_SECONDS * 1000)),
        Preset::Cursor => (".cursor/hooks.json", "stop", json!({"command": command, "timeout": TIMEOUT_SECONDS})),
    };
    let refuse = |why: String| HookError::Settings { path, why, event, entry: entry.to_string() };
    let file = scaffold.project.path(path);
    let before = match std::fs::read_to_string(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.map_err(|error| refuse(error.to_string()))?,
    };
    let mut settings = match before.trim_start_matches('\u{feff}') {
        blank if blank.trim().is_empty() => json!({}),
        written => serde_json::from_str(written).map_err(|error| refuse(format!("it is not plain JSON ({error})")))?,
    };
    if let (Preset::Cursor, Some(top)) = (agent, settings.as_object_mut()) {
        top.entry("version").or_insert(json!(1));
    }
    let entries = hooks_for(&mut settings, event).ok_or_else(|| refuse(format!("`hooks.{event}` is not a list")))?;
    if entries.iter().any(|present| present.to_string().contains("ratchet hook stop")) {
        scaffold.kept.push(path.to_owned());
    } else {
        entries.push(entry.clone());
        write_atomically(&file, laid_out_like(&before, &settings).as_bytes())?;
        scaffold.written.push(path.to_owned());
    }
    Ok(format!("The hook in {path} needs `ratchet` on the agent's PATH. The agent may ask you to trust it."))
}

fn hooks_for<'a>(settings: &'a mut Value, event: &str) -> Option<&'a mut Vec<Value>> {
    let hooks = settings.as_object_mut()?.entry("hooks").or_insert(json!({}));
    hooks.as_object_mut()?.entry(event).or_insert(json!([])).as_array_mut()
}

/// With the indentation and line ends of `before`, so that the diff is only the hook.
fn laid_out_like(before: &str, settings: &Value) -> String {
    let indents = before.lines().map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
    let indent = indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut json = Vec::new();
    let mut writer = Serializer::with_formatter(&mut json, PrettyFormatter::with_indent(indent.as_bytes()));
    settings.serialize(&mut writer).expect("it is JSON");
    let json = String::from_utf8_lossy(&json) + "\n";
    if before.contains("\r\n") { json.replace('\n', "\r\n") } else { json.into_owned() }
}
