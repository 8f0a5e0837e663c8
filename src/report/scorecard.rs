//! How many cases have each verdict.

use std::fmt;

use serde::Serialize;

use crate::record::{Run, Verdict};

#[derive(Debug, Serialize)]
pub struct Scorecard {
    pub total: usize,
    pub pass: usize,
    pub fail: usize,
    pub unjudged: usize,
    pub skipped: usize,
    /// No case is unjudged.
    pub complete: bool,
}

impl Scorecard {
    pub fn of(run: &Run) -> Self {
        let verdicts: Vec<Verdict> = run.cases.iter().map(|case| run.verdict_of(&case.id)).collect();
        let [pass, fail, unjudged, skipped] = [Verdict::Pass, Verdict::Fail, Verdict::Unjudged, Verdict::Skipped]
            .map(|wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count());
        Self { total: verdicts.len(), pass, fail, unjudged, skipped, complete: unjudged == 0 }
    }
}

impl fmt::Display for Scorecard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} pass", self.pass)?;
        let others = [(self.fail, "fail"), (self.unjudged, "unjudged"), (self.skipped, "skipped")];
        others.iter().filter(|(count, _)| *count > 0).try_for_each(|(count, word)| write!(f, ", {count} {word}"))?;
        write!(f, " (of {})", self.total)
    }
}
