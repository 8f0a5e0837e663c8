//! What a project promises to keep, and the ways in which one baseline can promise less than another.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::{RecordSource, Verdict};
use super::invariant::Direction;
use super::mutant::{KnownMutant, MutantOutcome};
use super::run::{FORMAT_VERSION, Run};
use crate::metrics::{Metric, Scores};

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Baseline {
    pub format_version: u32,
    pub cases: BTreeMap<String, BaselineCase>,
    /// By name. `scenario-count` is not among them: it is summed from the cases.
    pub measures: BTreeMap<String, BaselineMeasure>,
    /// By `INVARIANT/MUTANT`, for invariants with `survivors: known`.
    pub mutants: BTreeMap<String, KnownMutant>,
    /// By `INVARIANT/METRIC`, `INVARIANT/rows` and `INVARIANT/rows=LABEL`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, BaselineMeasure>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BaselineCase {
    pub verdict: Verdict,
    pub scenarios: usize,
    pub fingerprint: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub holdout: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BaselineMeasure {
    pub value: f64,
    pub direction: Direction,
}

/// One thing that a baseline promised and its successor does not.
#[derive(Debug, Clone, PartialEq)]
pub struct Loss {
    /// The entry's key in the baseline file.
    pub key: String,
    /// The invariant that an added survivor belongs to.
    pub survivor_of: Option<String>,
    pub message: String,
}

impl Baseline {
    /// What `run` shows.
    pub fn of(run: &Run) -> Self {
        let mut baseline = Self { format_version: FORMAT_VERSION, ..Self::default() };
        for case in &run.cases {
            // Nothing can repeat a person's verdict on an unbound case, so it promises nothing.
            let by_hand = run.verdicts.get(&case.id).is_some_and(|record| record.source == RecordSource::Manual);
            let verdict =
                if by_hand && case.binding_kind.is_none() { Verdict::Unjudged } else { run.verdict_of(&case.id) };
            let (scenarios, fingerprint) = (case.scenario_count, case.fingerprint.clone());
            baseline
                .cases
                .insert(case.id.clone(), BaselineCase { verdict, scenarios, fingerprint, holdout: case.holdout });
        }
        for outcome in run.outcomes() {
            if let Some(reading) = outcome.reading.as_ref().filter(|_| !outcome.counts_scenarios()) {
                let measure = BaselineMeasure { value: reading.value, direction: reading.direction };
                baseline.measures.insert(reading.name.clone(), measure);
            }
            if let Some(scores) = &outcome.metric {
                baseline.add_scores(&outcome.id, scores);
            }
            let Some(summary) = &outcome.mutation else { continue };
            let Some(known) = &summary.known else { continue };
            let decided = outcome.artifacts.iter().filter(|m| m.outcome != MutantOutcome::Unviable);
            let tried = decided.filter(|_| summary.problem.is_none()).map(|mutant| {
                let (path, fingerprint) = (mutant.path.clone(), mutant.fingerprint.clone());
                (mutant.id.clone(), KnownMutant { survived: !mutant.outcome.is_caught(), path, fingerprint })
            });
            let all = known.clone().into_iter().chain(tried);
            baseline.mutants.extend(all.map(|(id, mutant)| (format!("{}/{id}", outcome.id), mutant)));
        }
        baseline
    }

    fn add_scores(&mut self, invariant: &str, scores: &Scores) {
        let mut add = |name: &str, value, direction| {
            self.metrics.insert(format!("{invariant}/{name}"), BaselineMeasure { value, direction });
        };
        for (metric, value) in scores.values() {
            add(metric.name(), value, if metric.lower_is_better() { Direction::Down } else { Direction::Up });
        }
        add("rows", scores.rows as f64, Direction::Up);
        // Without a matrix the truths are answers, not classes, and do not belong in a committed file.
        for (label, rows) in scores.rows_per_label.iter().filter(|_| scores.confusion.is_some()) {
            add(&format!("rows={label}"), *rows as f64, Direction::Up);
        }
    }

    pub fn score(&self, invariant: &str, metric: Metric) -> Option<f64> {
        self.metrics.get(&format!("{invariant}/{metric}")).map(|stored| stored.value)
    }

    /// Says where `scores` rest on fewer rows than the invariant had: in all, and for each true label.
    pub fn dropped_rows(&self, invariant: &str, scores: &Scores) -> Vec<String> {
        let prefix = format!("{invariant}/rows");
        let dropped = self.metrics.iter().filter_map(|(key, before)| {
            let (which, now) = match key.strip_prefix(&prefix)? {
                "" => (String::new(), scores.rows),
                rest => {
                    let label = rest.strip_prefix('=')?;
                    (format!(" labelled {label:?}"), scores.rows_per_label.get(label).copied().unwrap_or(0))
                }
            };
            ((now as f64) < before.value).then(|| format!("rows{which} fell from {} to {now}", before.value))
        });
        dropped.collect()
    }

    /// Keeps each score of `present` that `run` fell short of by no more than it may, so that noise cannot walk the
    /// baseline down.
    pub fn keep_better_scores(&mut self, present: &Self, run: &Run) {
        for outcome in run.outcomes() {
            let tolerance = outcome.tolerance.unwrap_or(f64::INFINITY);
            for (metric, now) in outcome.metric.iter().flat_map(Scores::values) {
                let key = format!("{}/{metric}", outcome.id);
                if let Some(old) = present.metrics.get(&key)
                    && metric.meets(old.value, now)
                    && metric.holds(now, old.value, tolerance)
                {
                    self.metrics.insert(key, old.clone());
                }
            }
        }
    }

    /// The mutants of one invariant, by id.
    pub fn mutants_of<'a>(&'a self, invariant: &'a str) -> impl Iterator<Item = (&'a str, &'a KnownMutant)> {
        self.mutants.iter().filter_map(move |(key, mutant)| {
            key.rsplit_once('/').filter(|(owner, _)| *owner == invariant).map(|(_, id)| (id, mutant))
        })
    }

    /// For each of its cases that still exists among `present` (ids and fingerprints), the id that it has now.
    pub fn follow<'a>(&'a self, present: impl Iterator<Item = (&'a str, &'a str)>) -> BTreeMap<&'a str, &'a str> {
        let mut now = BTreeMap::new();
        let mut newcomers: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for (id, fingerprint) in present {
            if self.cases.contains_key(id) {
                now.insert(id, id);
            } else if !fingerprint.is_empty() {
                newcomers.entry(fingerprint).or_default().insert(id);
            }
        }
        for (id, case) in &self.cases {
            if !now.contains_key(&**id)
                && let Some(renamed) = newcomers.get_mut(&*case.fingerprint).and_then(BTreeSet::pop_first)
            {
                now.insert(id, renamed);
            }
        }
        now
    }

    /// What this baseline promises and `next` does not.
    pub fn losses(&self, next: &Self) -> Vec<Loss> {
        let mut losses = Vec::new();
        let mut lose = |key: &str, message| losses.push(Loss { key: key.to_owned(), survivor_of: None, message });
        let now = self.follow(next.cases.iter().map(|(id, case)| (&**id, &*case.fingerprint)));
        // The cases of a change in progress come and go with it.
        for (id, old) in self.cases.iter().filter(|(id, _)| id.starts_with("features/")) {
            match now.get(&**id).map(|id| &next.cases[*id]) {
                None => lose(id, format!("case {id} is gone")),
                Some(new) if old.verdict == Verdict::Pass && new.verdict != Verdict::Pass => {
                    lose(id, format!("case {id} passed, and is now {}", crate::text::name(&new.verdict)));
                }
                Some(new) if new.scenarios < old.scenarios => {
                    lose(id, format!("case {id} had {} Examples rows, and has {}", old.scenarios, new.scenarios));
                }
                Some(_) => {}
            }
        }
        let sections = [(&self.measures, &next.measures), (&self.metrics, &next.metrics)];
        for ((name, old), next) in sections.into_iter().flat_map(|(old, next)| old.iter().map(move |it| (it, next))) {
            match next.get(name) {
                None => lose(name, format!("measure {name} ({}) is gone", old.value)),
                Some(new) if old.direction.worsened(old.value, new.value, 0.0) || new.direction != old.direction => {
                    lose(name, format!("measure {name} goes from {} to {}", old.value, new.value));
                }
                Some(_) => {}
            }
        }
        losses.extend(self.added_survivors(next));
        losses
    }

    fn added_survivors(&self, next: &Self) -> Vec<Loss> {
        let gone = self.mutants.iter().filter(|(key, old)| old.survived && !next.mutants.contains_key(*key));
        let mut moved: Vec<&str> = gone.map(|(_, old)| &*old.fingerprint).collect();
        let mut losses = Vec::new();
        for (key, new) in next.mutants.iter().filter(|(_, new)| new.survived) {
            if self.mutants.get(key).is_some_and(|old| old.survived) {
                continue;
            }
            if let Some(position) = moved.iter().position(|fingerprint| *fingerprint == new.fingerprint) {
                moved.swap_remove(position);
                continue;
            }
            let (invariant, id) = key.rsplit_once('/').unwrap_or(("", key));
            let message = format!("mutant {id} in {} becomes a known survivor", new.path);
            losses.push(Loss { key: key.clone(), survivor_of: Some(invariant.to_owned()), message });
        }
        losses
    }
}
