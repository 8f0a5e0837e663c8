//! A scenario with an id, and perhaps a binding.

use std::collections::{HashMap, HashSet};

use crate::config::Config;
use crate::gherkin::{self, Scenario};
use crate::manifest::Binding;
use crate::record::{CaseEntry, Skip, StepEntry};
use crate::source::{Source, SourceError};
use crate::text;

#[derive(Debug, Clone)]
pub struct Case {
    pub id: String,
    /// The feature file, from `.ratchet/`.
    pub source: String,
    pub feature: String,
    pub scenario: Scenario,
    pub binding: Option<Binding>,
}

/// The cases of one feature file, not yet bound.
pub fn cases_of(file: &Source) -> Result<Vec<Case>, SourceError> {
    let feature = gherkin::parse(file)?;
    let source = file.path.strip_prefix(".ratchet/").unwrap_or(&file.path);
    let stem = source.rsplit_once('.').map_or(source, |(stem, _)| stem);
    let slugs = unique_slugs(feature.scenarios.iter().map(|scenario| &*scenario.name));
    let case = |(scenario, slug)| Case {
        id: format!("{stem}#{slug}"),
        source: source.to_owned(),
        feature: feature.name.clone(),
        scenario,
        binding: None,
    };
    Ok(feature.scenarios.into_iter().zip(slugs).map(case).collect())
}

fn unique_slugs<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let mut taken = HashSet::new();
    let unique = |name: &str| {
        let slug = slug(name);
        let repeat = repeats.entry(slug.clone()).or_default();
        loop {
            *repeat += 1;
            let candidate = if *repeat == 1 { slug.clone() } else { format!("{slug}-{repeat}") };
            if taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    };
    names.map(unique).collect()
}

fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let has_ascii = name.contains(|c: char| c.is_ascii_alphanumeric());
    let kept = |c: char| if has_ascii { c.is_ascii_alphanumeric() } else { c.is_alphanumeric() };
    let words: Vec<&str> = name.split(|c| !kept(c)).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "scenario".to_owned() } else { words.join("-") }
}

impl Case {
    pub fn is_holdout(&self) -> bool {
        self.scenario.has_tag("@holdout")
    }

    pub fn skip(&self, config: &Config) -> Option<Skip> {
        if self.scenario.has_tag("@skip") {
            return Some(Skip::Tag(self.source.clone()));
        }
        config.skip_pattern(&self.id).map(|pattern| Skip::Config(pattern.to_owned()))
    }

    /// The same for the same steps, rows and binding, wherever they stand and whatever they are called.
    pub fn fingerprint(&self) -> String {
        let scenario = &self.scenario;
        let steps = scenario.background.iter().chain(&scenario.steps);
        let steps: Vec<_> = steps.map(|step| (&step.text, &step.table, &step.docstring)).collect();
        let mut rows: Vec<_> = scenario.rows().collect();
        rows.sort();
        let content = serde_json::to_string(&(steps, rows)).expect("plain data");
        text::digest([content, self.binding.as_ref().map(Binding::meaning).unwrap_or_default()], 16)
    }

    pub fn step_entries(&self) -> Vec<StepEntry> {
        self.scenario
            .steps
            .iter()
            .map(|step| StepEntry { keyword: step.keyword.clone(), text: step.text.clone() })
            .collect()
    }

    pub fn entry(&self) -> CaseEntry {
        CaseEntry {
            id: self.id.clone(),
            feature: self.feature.clone(),
            scenario: self.scenario.name.clone(),
            source: self.source.clone(),
            steps: self.step_entries(),
            binding_kind: self.binding.as_ref().map(Binding::kind),
            line: self.scenario.line,
            holdout: self.is_holdout(),
            scenario_count: self.scenario.count(),
            fingerprint: self.fingerprint(),
        }
    }

    /// Orders ids as a dictionary does: punctuation, digits, then letters whatever their case.
    pub(super) fn sort_key(&self) -> (Vec<u32>, Vec<bool>) {
        let weight = |c: char| match " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$".find(c) {
            Some(position) => position as u32,
            None => 64 + u32::from(c.to_ascii_lowercase()),
        };
        (self.id.chars().map(weight).collect(), self.id.chars().map(char::is_uppercase).collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn slugs_are_ascii_where_a_name_has_any() {
        let names = ["Café 日本", "日本 語", "?!", "Same", "Same", "Same 2"];
        assert_eq!(unique_slugs(names.into_iter()), ["caf", "日本-語", "scenario", "same", "same-2", "same-2-2"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn no_two_scenarios_share_an_id(names in prop::collection::vec("a?( [23]){0,2}", 0..12)) {
            let slugs = unique_slugs(names.iter().map(String::as_str));
            prop_assert_eq!(slugs.iter().collect::<HashSet<_>>().len(), names.len());
        }
    }
}
