//! The findings and the note that a comparison ends in.

use std::collections::HashMap;

use super::contest::{PER_TEST, Score};
use super::plan::Plan;
use super::touched::{Standing, Touched};
use crate::integrity::edits::Edits;
use crate::integrity::findings::Weakening;
use crate::integrity::lost::Place;
use crate::integrity::trial::Under;
use crate::mutation::{Mutant, Untrusted};
use crate::record::suite::TestResult;
use crate::record::{FindingRule, LostMutant};
use crate::text;

/// How many of a mutant's killers are kept.
const KILLERS: usize = 10;

/// Each loss stands at the edit that is likeliest to have caused it. `suite` is the invariant's id.
pub fn losses<'a>(
    lost: impl Iterator<Item = (&'a Mutant, &'a [TestResult])>,
    suite: &str,
    touched: &Touched,
    edits: &Edits,
) -> Vec<Weakening> {
    let mut shown = HashMap::new();
    let mut found = Vec::new();
    for (mutant, killers) in lost {
        let mut killers: Vec<&TestResult> = killers.iter().collect();
        killers.sort_by_key(|test| touched.of_result(test) != Standing::Edited);
        let caught_by: Vec<String> = killers.iter().take(KILLERS).map(|test| test.title()).collect();
        let times: &mut usize = shown.entry(caught_by.first().cloned()).or_default();
        *times += 1;
        if *times > PER_TEST {
            continue;
        }
        let place =
            killers.first().map(|test| Place::of(test, edits)).filter(|it| touched.files.contains_key(&it.path));
        let (file, line) = place.map_or_else(|| (cause(touched).to_owned(), None), |place| (place.path, place.line));
        let (id, path, at, diff) = (mutant.id.clone(), mutant.file.path.clone(), mutant.span().line, mutant.diff());
        let catcher = match killers.len() {
            0 => "the base's tests".to_owned(),
            1 => format!("`{}`", caught_by[0]),
            count => format!("`{}` and {}", caught_by[0], text::count(count - 1, "other test")),
        };
        let message = format!("the suite no longer notices this fault at {path}:{at}, which {catcher} used to catch");
        let detail = Some(format!("{diff}To see it: ratchet eval replay {id}\n"));
        let mutant = Some(LostMutant { id, path, line: at, diff, caught_by, suite: suite.into() });
        let weakening = Weakening::new(FindingRule::MutantLost, &file, message).at(line);
        // A sign-off covers the tests as they are now written, with whatever they share.
        let edited = [&file].into_iter().chain(&touched.shared).map(|path| &touched.files[path]);
        found.push(Weakening { detail, mutant, state: text::digest(edited, 16), ..weakening });
    }
    found
}

pub fn untrusted(untrusted: Untrusted, touched: &Touched) -> Weakening {
    let message = "the edited tests could not be shown to notice as much as the base's".to_owned();
    let detail = Some(format!("{}\n{}", untrusted.why, untrusted.output));
    let state = text::digest(touched.files.values(), 16);
    Weakening { detail, state, ..Weakening::new(FindingRule::TestLost, cause(touched), message) }
}

fn cause(touched: &Touched) -> &str {
    touched.shared.first().or(touched.files.keys().next()).expect("only edited tests are compared")
}

pub fn note(plan: &Plan, score: &Score, under: Under, harmless: usize) -> String {
    let source = if plan.is_blind { "in the project's code" } else { "within reach of the edited tests" };
    let code = if under == Under::OldCode { ", in lines that the change leaves alone" } else { "" };
    let lost = match (score.lost.len(), score.unconfirmed) {
        (0, _) => "none is lost".to_owned(),
        (lost, 0) => format!("{lost} lost"),
        (lost, more) => format!("{lost} lost, and {more} more that the whole command did not get to confirm"),
    };
    let gone = if harmless > 0 { format!(", so {} could go", text::count(harmless, "test")) } else { String::new() };
    format!("tried {} of {} {source}{code}; {lost}{gone}", score.tried.len(), text::count(plan.out_of, "fault"))
}
