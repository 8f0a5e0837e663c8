//! Groups weakenings into findings, one for each file, and applies the caller's sign-off.

use indexmap::IndexMap;

use crate::record::{Finding, FindingRule, Integrity, LostMutant};
use crate::text;

const ID_LENGTH: usize = 12;
/// How many weakenings a finding spells out.
const SHOWN: usize = 20;

/// One way in which the change checks less.
#[derive(Debug, Clone)]
pub struct Weakening {
    pub rule: FindingRule,
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
    pub before: Option<String>,
    pub after: Option<String>,
    pub detail: Option<String>,
    /// What tells it from another weakening with the same message. A sign-off covers only this state of things.
    pub state: String,
    pub mutant: Option<LostMutant>,
}

impl Weakening {
    pub fn new(rule: FindingRule, path: &str, message: String) -> Self {
        let (path, state) = (path.to_owned(), String::new());
        Self { rule, path, line: None, message, before: None, after: None, detail: None, state, mutant: None }
    }

    pub fn at(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }

    pub fn sides(self, before: impl Into<String>, after: impl Into<String>) -> Self {
        let after = after.into();
        Self { before: Some(before.into()), state: after.clone(), after: Some(after), ..self }
    }
}

/// A file's finding has the rule of its first weakening. Its lost mutants make a finding of their own.
pub fn group(weakenings: Vec<Weakening>) -> Vec<Finding> {
    let mut by_file: IndexMap<(String, bool), Vec<Weakening>> = IndexMap::new();
    for weakening in weakenings {
        by_file.entry((weakening.path.clone(), weakening.mutant.is_some())).or_default().push(weakening);
    }
    by_file.into_iter().map(|((path, _), all)| finding(path, &all)).collect()
}

fn finding(path: String, all: &[Weakening]) -> Finding {
    let mutants: Vec<LostMutant> = all.iter().filter_map(|one| one.mutant.clone()).collect();
    // Mutants are a sample, which an unrelated edit can shift.
    let mut identity: Vec<[&str; 2]> = match mutants.is_empty() {
        true => all.iter().map(|one| [&*one.message, &*one.state]).collect(),
        false => vec![["mutant-lost", &all[0].state]],
    };
    identity.sort();
    let id = text::digest([&*path].into_iter().chain(identity.into_iter().flatten()), ID_LENGTH);
    let join = |part: fn(&Weakening) -> Option<&str>| {
        let mut parts: Vec<&str> = all.iter().filter_map(part).take(SHOWN).collect();
        parts.dedup();
        (!parts.is_empty()).then(|| text::head(&parts.join("\n"), 20_000).to_owned())
    };
    let more = if all.len() > SHOWN { format!("\nand {} more", all.len() - SHOWN) } else { String::new() };
    Finding {
        id,
        rule: all[0].rule,
        message: join(|one| Some(&one.message)).unwrap_or_default() + &more,
        path,
        line: all.iter().find_map(|one| one.line),
        accepted: false,
        before: join(|one| one.before.as_deref()),
        after: join(|one| one.after.as_deref()),
        detail: join(|one| one.detail.as_deref()),
        mutants,
    }
}

/// Marks the findings that the caller has signed off, and returns warnings.
pub fn accept(integrity: &mut Integrity, accepted: &[String]) -> Vec<String> {
    for finding in &mut integrity.findings {
        finding.accepted = accepted.iter().any(|id| id == "all" || *id == finding.id);
    }
    let is_stray = |id: &&String| !matches!(id.as_str(), "all" | "") && integrity.findings.iter().all(|f| f.id != **id);
    let warn = |id| format!("--accept {id} matches no finding; an id changes when its weakening does");
    accepted.iter().filter(is_stray).map(warn).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), ..Default::default() })]

        #[test]
        fn an_id_follows_what_is_weakened_and_not_its_order_or_line(names in prop::collection::vec("[ab]{0,3}", 2..30)) {
            let id = |names: &[String], line| {
                let lost = |name: &String| Weakening::new(FindingRule::TestLost, "f", name.clone()).at(Some(line));
                group(names.iter().map(lost).collect()).remove(0).id
            };
            let reversed: Vec<String> = names.iter().rev().cloned().collect();
            prop_assert_eq!(id(&names, 1), id(&reversed, 2));
            prop_assert_ne!(id(&names, 1), id(&names[..names.len() - 1], 1));
        }
    }
}
