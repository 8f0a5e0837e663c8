//! The parts of the comparison that run nothing.

mod plan;
mod touched;
mod wording;

use super::touched::Touched;
use crate::integrity::edits::{Edit, Edits};
use crate::mutation::seed::seed;
use crate::mutation::{Mutant, SourceFile};
use crate::record::suite::{TestResult, TestStatus};
use crate::suite::Part;

const FILE: &str = "test_x.py";
/// `test_a` leaves something for `test_b`.
const TESTS: &str = "import calc\nkept = []\ndef test_a():\n    kept.append(one(1))\n\
                     def test_b():\n    assert kept\ndef test_c():\n    two(1)\n";

/// A file of tests in which the first `from` has become `to`.
fn edit(path: &str, base: &str, (from, to): (&str, &str)) -> Edit {
    assert!(base.contains(from), "{from}");
    let [base, now] = [base.to_owned(), base.replacen(from, to, 1)].map(|text| Some(text.into_bytes()));
    let part = Some(if path.ends_with(".rs") { Part::Inline } else { Part::Test });
    Edit { path: path.to_owned(), replayed: base.clone(), base, now, part }
}

fn result(name: &str, file: Option<&str>) -> TestResult {
    TestResult { file: file.map(str::to_owned), ..TestResult::new("s", name, TestStatus::Passed) }
}

fn touched_by(edits: &[Edit]) -> Touched {
    Touched::by(&Edits(edits.to_vec()), &["test_a", "test_b", "test_c", "a", "b"].map(|name| result(name, None)))
}

fn mutants_of(path: &str, code: &str) -> Vec<Mutant> {
    seed(&SourceFile::new(path, code.into()))
}
