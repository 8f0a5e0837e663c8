//! The verdict, as a pure function of the run record.

use std::collections::HashSet;

use crate::record::{CaseEntry, Contribution, Contributor, Overall, RecordSource, Run, Status, Verdict};

/// Fills in the run's regressions, contributors and verdict from what it recorded.
pub fn settle(run: &mut Run) {
    run.diff.regressions = regressions(run);
    let skipped = |id: &&String| run.verdict_of(id) == Verdict::Skipped;
    run.diff.skipped_regressions = run.diff.regressions.iter().filter(skipped).cloned().collect();
    run.contributors = (Contributor::ALL.into_iter().filter(|id| run.gate.contains(id)))
        .map(|id| {
            let failing = failing(run, id);
            Contribution { id, status: overall(failing.is_empty()), failing }
        })
        .collect();
    run.overall = overall(!run.interrupted && run.contributors.iter().all(|part| part.status == Overall::Pass));
}

fn overall(passed: bool) -> Overall {
    if passed { Overall::Pass } else { Overall::Fail }
}

fn failing(run: &Run, contributor: Contributor) -> Vec<String> {
    match contributor {
        Contributor::Deterministic | Contributor::LlmJudge => {
            run.cases.iter().filter(|case| blames(run, case) == Some(contributor)).map(|case| case.id.clone()).collect()
        }
        Contributor::Invariants => run.invariant_gate.iter().flat_map(|gate| gate.failing.clone()).collect(),
        Contributor::Regression => run.diff.regressions.clone(),
        Contributor::Integrity => (run.integrity.iter())
            .flat_map(|integrity| {
                let open = integrity.findings.iter().filter(|finding| !finding.accepted).map(|f| f.id.clone());
                integrity.error.iter().map(|_| "base".to_owned()).chain(open)
            })
            .collect(),
        Contributor::Substance if has_substance(run) => Vec::new(),
        Contributor::Substance => vec!["nothing-checked".to_owned()],
    }
}

/// The contributor that this case fails, if any.
fn blames(run: &Run, case: &CaseEntry) -> Option<Contributor> {
    match (run.verdict_of(&case.id), case.binding_kind) {
        (Verdict::Pass, _) | (Verdict::Skipped | Verdict::Unjudged, None) => None,
        (Verdict::Fail, None) => Some(Contributor::Deterministic),
        (_, Some(kind)) => Some(Contributor::of(kind)),
    }
}

fn regressions(run: &Run) -> Vec<String> {
    let left_out: HashSet<&str> = run.cases.iter().filter(|case| run.leaves_out(case)).map(|case| &*case.id).collect();
    let broken = |id: &&String| run.verdict_of(id) != Verdict::Pass && !left_out.contains(id.as_str());
    run.promised.iter().filter(broken).cloned().collect()
}

fn has_substance(run: &Run) -> bool {
    let judged_a_case =
        run.verdicts.values().map(|record| record.first()).any(|record| {
            record.source == RecordSource::Judged && matches!(record.verdict, Verdict::Pass | Verdict::Fail)
        });
    let evaluated: Vec<_> = run.outcomes().iter().filter(|outcome| outcome.status != Status::Unevaluable).collect();
    let switched_off = |contributor| run.selection.switched_off.contains(&contributor);
    let excluded_a_case = run.cases.iter().filter_map(|case| case.binding_kind).map(Contributor::of).any(switched_off);
    let compared = run.integrity.as_ref().is_some_and(|integrity| integrity.base.is_some());
    judged_a_case
        || evaluated.iter().any(|outcome| !outcome.counts_scenarios())
        || (excluded_a_case && !evaluated.is_empty())
        || (switched_off(Contributor::Deterministic) && compared)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select, subsequence};

    use super::*;
    use crate::record::{
        BindingKind, CaseRecord, Finding, FindingRule, Integrity, InvariantGate, InvariantKind, Outcome,
    };

    fn finding(accepted: bool) -> Finding {
        let (id, message, path) = ("f".to_owned(), String::new(), String::new());
        Finding {
            id,
            rule: FindingRule::TestLost,
            message,
            path,
            line: None,
            accepted,
            before: None,
            after: None,
            detail: None,
            mutants: Vec::new(),
        }
    }

    fn add_case(run: &mut Run, id: &str, kind: Option<BindingKind>, verdict: Verdict) {
        let case = serde_json::json!({"id": id, "feature": "", "scenario": "", "source": "", "steps": [], "bindingKind": kind});
        run.cases.push(serde_json::from_value(case).unwrap());
        run.verdicts.insert(id.to_owned(), CaseRecord { verdict, ..CaseRecord::default() });
    }

    /// Settles the run, and gives each one that objects with what it names.
    fn objections(run: &mut Run) -> String {
        run.gate = Contributor::ALL.into_iter().filter(|id| !run.selection.switched_off.contains(id)).collect();
        settle(run);
        let failed: Vec<_> = run.contributors.iter().filter(|part| part.status == Overall::Fail).collect();
        assert_eq!(run.passed(), failed.is_empty());
        failed.iter().map(|part| format!("{:?} {}", part.id, part.failing.join(" "))).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn each_contributor_names_what_fails_it() {
        use Verdict::{Fail, Pass, Skipped, Unjudged};
        let mut run = Run::default();
        for (id, kind, verdict) in [
            ("good", Some(BindingKind::Deterministic), Pass),
            ("web", Some(BindingKind::Web), Unjudged),
            ("judged", Some(BindingKind::LlmJudge), Fail),
            ("by-hand", None, Fail),
            ("unbound", None, Unjudged),
            ("skipped", None, Skipped),
        ] {
            add_case(&mut run, id, kind, verdict);
        }
        run.promised = ["good", "judged", "skipped", "gone"].map(str::to_owned).to_vec();
        run.invariant_gate = Some(InvariantGate::unloadable(String::new()));
        let (findings, error) = (vec![finding(false)], Some(String::new()));
        run.integrity = Some(Integrity { findings, error, ..Integrity::default() });
        assert_eq!(
            objections(&mut run),
            "Deterministic web by-hand; LlmJudge judged; Invariants invariants.yaml; \
             Regression judged skipped gone; Integrity base f"
        );
        assert_eq!(run.diff.skipped_regressions, ["skipped"]);
        run.selection.switched_off = vec![Contributor::LlmJudge, Contributor::Invariants];
        run.integrity = Some(Integrity { findings: vec![finding(true)], ..Integrity::default() });
        assert_eq!(objections(&mut run), "Deterministic web by-hand; Regression skipped gone");
    }

    #[test]
    fn a_run_has_substance_only_if_something_was_checked() {
        for (facts, expected) in [
            ("", false),
            ("passed", true),
            ("failed", true),
            ("unjudged", false),
            ("passed by-hand", false),
            ("measure", true),
            ("unevaluable", false),
            ("count", false),
            ("count unjudged", false),
            ("count no-jury", false),
            ("count unjudged no-jury", true),
            ("unevaluable unjudged no-jury", false),
            ("compared", false),
            ("compared no-jury", false),
            ("compared no-commands", true),
            ("no-commands", false),
        ] {
            let mut run = Run { integrity: Some(Integrity::default()), ..Run::default() };
            let gate = |measure: &str| Outcome::new("i", InvariantKind::Monotonic, measure.to_owned());
            for fact in facts.split_whitespace() {
                match fact {
                    "passed" => add_case(&mut run, "a", Some(BindingKind::LlmJudge), Verdict::Pass),
                    "failed" => add_case(&mut run, "a", Some(BindingKind::LlmJudge), Verdict::Fail),
                    "unjudged" => add_case(&mut run, "a", Some(BindingKind::LlmJudge), Verdict::Unjudged),
                    "by-hand" => run.verdicts.get_mut("a").unwrap().source = RecordSource::Manual,
                    "measure" => run.invariant_gate = Some(InvariantGate::of(vec![gate("size").pass("")])),
                    "unevaluable" => run.invariant_gate = Some(InvariantGate::of(vec![gate("size")])),
                    "count" => run.invariant_gate = Some(InvariantGate::of(vec![gate("scenario-count").pass("")])),
                    "no-jury" => run.selection.switched_off.push(Contributor::LlmJudge),
                    "no-commands" => run.selection.switched_off.push(Contributor::Deterministic),
                    "compared" => run.integrity.as_mut().unwrap().base = Some("commit".to_owned()),
                    _ => unreachable!("{fact}"),
                }
            }
            assert_eq!(!objections(&mut run).ends_with("Substance nothing-checked"), expected, "{facts}");
        }
    }

    prop_compose! {
        fn runs()(
            cases in prop::collection::vec((
                select(vec![Verdict::Pass, Verdict::Pass, Verdict::Pass, Verdict::Fail, Verdict::Unjudged, Verdict::Skipped]),
                select(vec![None, Some(BindingKind::Deterministic), Some(BindingKind::LlmJudge), Some(BindingKind::Web)]),
                any::<bool>(),
            ), 0..4),
            statuses in prop::collection::vec(select(vec![Status::Pass, Status::Pass, Status::Fail, Status::Unevaluable]), 0..3),
            findings in prop::collection::vec(any::<bool>(), 0..2),
            gate in subsequence(Contributor::ALL[..5].to_vec(), 2..=5),
        ) -> Run {
            let mut run = Run { gate, ..Run::default() };
            run.gate.push(Contributor::Substance);
            for (index, (verdict, kind, promised)) in cases.into_iter().enumerate() {
                let id = index.to_string();
                // Only a bound case whose contributor is on is ever judged.
                let judged = kind.is_some_and(|kind| run.gate.contains(&Contributor::of(kind)));
                add_case(&mut run, &id, kind, if judged { verdict } else { Verdict::Unjudged });
                run.promised.extend(promised.then_some(id));
            }
            let outcome = |status| Outcome { status, ..Outcome::new("i", InvariantKind::Deterministic, String::new()) };
            let gate = InvariantGate::of(statuses.into_iter().map(outcome).collect());
            run.invariant_gate = run.gate.contains(&Contributor::Invariants).then_some(gate);
            run.integrity = Some(Integrity { findings: findings.into_iter().map(finding).collect(), ..Integrity::default() });
            run
        }
    }

    /// Makes one input worse, and names the contributor that must object if it is on.
    fn worsen(run: &mut Run, way: usize, at: Index) -> Option<Contributor> {
        match way {
            0..=2 if !run.cases.is_empty() => {
                let case = at.get(&run.cases).clone();
                let kind = case.binding_kind.filter(|_| !run.leaves_out(&case))?;
                run.verdicts.get_mut(&case.id)?.verdict = [Verdict::Fail, Verdict::Unjudged, Verdict::Skipped][way];
                Some(Contributor::of(kind))
            }
            3 | 4 if !run.outcomes().is_empty() => {
                let mut outcomes = run.outcomes().to_vec();
                at.get_mut(&mut outcomes).status = [Status::Fail, Status::Unevaluable][way - 3];
                run.invariant_gate = Some(InvariantGate::of(outcomes));
                Some(Contributor::Invariants)
            }
            5 => {
                run.promised.push("gone".to_owned());
                Some(Contributor::Regression)
            }
            6 => {
                run.integrity.as_mut()?.findings.push(finding(false));
                Some(Contributor::Integrity)
            }
            7 => {
                run.integrity.as_mut()?.error = Some("no base".to_owned());
                Some(Contributor::Integrity)
            }
            _ => {
                run.interrupted = true;
                Some(Contributor::Substance)
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(2), ..Default::default() })]

        #[test]
        fn a_worse_input_never_turns_a_fail_into_a_pass(mut run in runs(), way in 0..9usize, at: Index) {
            settle(&mut run);
            let passed_before = run.passed();
            let objector = worsen(&mut run, way, at);
            settle(&mut run);
            prop_assert!(passed_before || !run.passed());
            prop_assert!(!run.passed() || objector.is_none_or(|objector| !run.gate.contains(&objector)));
        }

        #[test]
        fn a_pass_means_that_something_passed(mut run in runs()) {
            settle(&mut run);
            let cases = run.verdicts.values().any(|record| record.verdict == Verdict::Pass);
            prop_assert!(!run.passed() || cases || run.outcomes().iter().any(|outcome| !outcome.is_violation()));
        }
    }
}
