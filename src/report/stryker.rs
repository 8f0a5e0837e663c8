//! A run's mutants in the report format of Stryker's mutation-testing-elements.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::record::{MutantOutcome, MutantRecord, Run, Span};
use crate::text;

pub fn report(run: &Run) -> Value {
    let (mut files, mut ids) = (Map::new(), HashSet::new());
    for outcome in run.outcomes() {
        // The TypeScript tool stored no place for a mutant.
        let Some(summary) = &outcome.mutation else { continue };
        for mutant in &outcome.artifacts {
            let source = summary.sources.get(&mutant.path).map_or("", String::as_str);
            let file = (files.entry(&mutant.path))
                .or_insert_with(|| json!({"language": language(&mutant.path), "source": source, "mutants": []}));
            // Two invariants may try the same mutant.
            let is_first = ids.insert(&mutant.id);
            let id = if is_first { mutant.id.clone() } else { format!("{}/{}", outcome.id, mutant.index) };
            file["mutants"].as_array_mut().expect("it was made a list").push(entry(&id, mutant));
        }
    }
    json!({
        "schemaVersion": "2",
        "thresholds": {"high": 80, "low": 60},
        "framework": {"name": "ratchet", "version": env!("CARGO_PKG_VERSION")},
        "files": files,
    })
}

fn entry(id: &str, mutant: &MutantRecord) -> Value {
    let Span { line, column, end_line, end_column } = mutant.span;
    let position = |line: usize, column: usize| json!({"line": line.max(1), "column": column.max(1)});
    let status = match mutant.outcome {
        MutantOutcome::Killed => "Killed",
        MutantOutcome::Timeout => "Timeout",
        // Not `Ignored` when it is excused, as that would raise the score.
        MutantOutcome::Survived => "Survived",
        MutantOutcome::Unviable => "CompileError",
    };
    let mut entry = json!({
        "id": id,
        "mutatorName": mutant.operator,
        "replacement": mutant.replacement,
        "location": {"start": position(line, column), "end": position(end_line, end_column)},
        "status": status,
    });
    if let Some(excuse) = &mutant.excuse {
        entry["statusReason"] = format!("excused: {}", text::name(excuse)).into();
    }
    entry
}

fn language(path: &str) -> &str {
    match path.rsplit_once('.').map_or("text", |(_, extension)| extension) {
        "js" | "jsx" | "mjs" | "cjs" => "javascript",
        "ts" | "tsx" | "mts" | "cts" => "typescript",
        "py" => "python",
        "rs" => "rust",
        "rb" => "ruby",
        other => other,
    }
}
