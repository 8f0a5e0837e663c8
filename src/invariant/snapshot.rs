//! `kind: snapshot`: output that must equal a checked-in golden.

use std::io;

use bstr::ByteSlice;

use super::context::{Context, command_remedy, run_for_stdout};
use crate::manifest::{Invariant, Snapshot};
use crate::process::{Request, Shell, quote};
use crate::record::{InvariantKind, Outcome};
use crate::text;

/// A diff takes many times the memory of its texts, so of longer ones only the first difference is shown.
const DIFF_LIMIT: usize = 4 << 20;

pub fn evaluate(invariant: &Invariant, snapshot: &Snapshot, context: &Context) -> Outcome {
    let path = &snapshot.golden;
    let outcome = Outcome::new(&invariant.id, InvariantKind::Snapshot, format!("snapshot: {path}"));
    let rewrite = format!("`ratchet eval golden {}`", quote(&invariant.id));
    let golden = match context.files.read(&context.project.path(&**path)) {
        Ok(golden) => golden,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return outcome.unevaluable(
                format!("golden was absent ({path})"),
                format!("Write it with {rewrite}, and commit it."),
            );
        }
        Err(error) => {
            return outcome
                .unevaluable(format!("golden could not be read ({path}): {error}"), "Make it a readable file.");
        }
    };
    match produce(context.shell, &context.request(invariant, &snapshot.produce.run)) {
        Err(why) => outcome.unevaluable(why, command_remedy(&snapshot.produce.run)),
        Ok(produced) => match golden_diff(path, &golden, &produced) {
            None => outcome.pass("produced output matched the golden"),
            Some(diff) => {
                let [golden, produced] = [&golden, &produced].map(|bytes| text::comparable(bytes));
                let [golden, produced] = [&golden, &produced].map(|bytes| bytes.fields().flatten());
                // A diff does not show it.
                let note = if golden.eq(produced) { "Only white space differs. " } else { "" };
                let remedy = format!(
                    "{note}Undo what changed the output. If the change is intended, a maintainer runs {rewrite}."
                );
                outcome.fail(format!("produced output differs from the golden ({path})"), remedy).with_detail(diff)
            }
        },
    }
}

/// The producer's stdout, or why it cannot be used.
pub fn produce(shell: &dyn Shell, request: &Request) -> Result<Vec<u8>, String> {
    match run_for_stdout(shell, request) {
        Ok((output, stdout)) if output.succeeded() => Ok(stdout),
        Ok((output, _)) => Err(format!("produce command could not run: it {}{}", output.ending, output.detail())),
        Err(error) => Err(format!("produce command could not run: {error}")),
    }
}

/// None if the two are equal but for encoding, line ends and the white space around them.
pub fn golden_diff(path: &str, golden: &[u8], produced: &[u8]) -> Option<String> {
    let [golden, produced] = [golden, produced].map(text::comparable);
    (golden != produced).then(|| {
        if golden.len().max(produced.len()) > DIFF_LIMIT {
            return first_difference(path, &golden, &produced);
        }
        let shown = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok("") => String::new(),
            Ok(text) => format!("{text}\n"),
            Err(_) => bytes.lines().map(|line| format!("{}\n", line.escape_bytes())).collect(),
        };
        let diff = text::unified_diff(&shown(&golden), &shown(&produced), (path, "produced output"), 3);
        text::head(&diff, 200_000).to_owned()
    })
}

fn first_difference(path: &str, golden: &[u8], produced: &[u8]) -> String {
    let same = golden.lines().zip(produced.lines()).take_while(|(golden, produced)| golden == produced).count();
    let side = |sign: char, bytes: &[u8]| {
        let line = bytes.lines().nth(same).map(|line| format!("{sign}{}\n", text::head(&line.to_str_lossy(), 2000)));
        line.unwrap_or_default()
    };
    let (line, golden, produced) = (same + 1, side('-', golden), side('+', produced));
    format!(
        "--- {path}\n+++ produced output\n@@ -{line} +{line} @@ too long to show all differences\n{golden}{produced}"
    )
}
