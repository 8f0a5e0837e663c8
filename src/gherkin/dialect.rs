//! The keywords of each spoken language. `dialects.json` is Cucumber's; see `dialects.LICENSE`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::scenario::Role;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Feature,
    Rule,
    Background,
    Scenario,
    Outline,
    Examples,
}

#[derive(Clone)]
pub struct Dialect {
    headings: Vec<(String, Heading)>,
    /// Longest first, as one can begin with another. A conjunction has no role of its own.
    steps: Vec<(String, Option<Role>)>,
}

/// A line that begins with a step keyword.
pub struct StepLine<'a> {
    pub keyword: &'a str,
    pub role: Option<Role>,
    pub text: &'a str,
    /// The keyword has the letter case of the dialect.
    pub exact: bool,
}

impl Dialect {
    pub fn english() -> &'static Self {
        static ENGLISH: LazyLock<Dialect> = LazyLock::new(|| Dialect::named("en").expect("it is in the data"));
        &ENGLISH
    }

    pub fn named(language: &str) -> Option<Self> {
        // The data has a language a line, so only that line is parsed.
        let start = format!("\"{language}\":");
        let line = include_str!("dialects.json").lines().find_map(|line| line.strip_prefix(&start))?;
        let words: BTreeMap<String, Vec<String>> = serde_json::from_str(line.trim_end_matches(',')).ok()?;
        let headings = [
            ("feature", Heading::Feature),
            ("rule", Heading::Rule),
            ("background", Heading::Background),
            ("scenario", Heading::Scenario),
            ("scenarioOutline", Heading::Outline),
            ("examples", Heading::Examples),
        ];
        let roles = [("given", Some(Role::Context)), ("when", Some(Role::Action)), ("then", Some(Role::Outcome))];
        let mut steps: Vec<_> = (roles.into_iter().chain([("and", None), ("but", None)]))
            .flat_map(|(key, role)| words[key].iter().map(move |word| (word.clone(), role)))
            .map(|(word, role)| if word == "* " { (word, Some(Role::Unknown)) } else { (word, role) })
            .collect();
        steps.sort_by_key(|(word, _)| std::cmp::Reverse(word.len()));
        let headings = headings.into_iter().flat_map(|(key, kind)| words[key].iter().map(move |w| (w.clone(), kind)));
        Some(Self { headings: headings.collect(), steps })
    }

    /// The heading that `line` is, in any letter case, and its name.
    pub fn heading<'a>(&self, line: &'a str) -> Option<(Heading, &'a str)> {
        let (word, name) = line.split_once(':')?;
        let (_, heading) = self.headings.iter().find(|(keyword, _)| keyword.eq_ignore_ascii_case(word.trim_end()))?;
        Some((*heading, name.trim()))
    }

    pub fn step<'a>(&'a self, line: &'a str) -> Option<StepLine<'a>> {
        self.steps.iter().find_map(|(spelled, role)| {
            let keyword = spelled.trim_end();
            let (start, text) = line.split_at_checked(keyword.len())?;
            let apart = keyword.len() == spelled.len() || text.starts_with(char::is_whitespace);
            (apart && start.eq_ignore_ascii_case(keyword)).then(|| StepLine {
                keyword,
                role: *role,
                text: text.trim(),
                exact: start == keyword,
            })
        })
    }

    /// The keyword that a line of prose was probably meant to begin with. As prose, its scenario would be lost.
    pub fn misspelt_heading(&self, line: &str, feature_is_due: bool) -> Option<&str> {
        let (word, _) = line.split_once(':').filter(|(word, _)| word.len() < 100)?;
        let near = |keyword: &str| strsim::damerau_levenshtein(&word.to_lowercase(), &keyword.to_lowercase());
        let possible = self.headings.iter().filter(|(_, heading)| (*heading == Heading::Feature) == feature_is_due);
        let (keyword, _) = possible.filter(|(k, _)| k.chars().count() >= 7).min_by_key(|(k, _)| near(k))?;
        (1..=keyword.chars().count() / 4).contains(&near(keyword)).then_some(keyword)
    }

    /// The scenario keyword that `line` begins with, though it has no colon.
    pub fn heading_without_colon(&self, line: &str) -> Option<&str> {
        let mut scenarios = self.headings.iter().filter(|(_, heading)| *heading == Heading::Scenario);
        scenarios.find(|(keyword, _)| line.starts_with(keyword)).map(|(keyword, _)| &**keyword)
    }

    /// The step keyword that the first word of `line` is one slip away from.
    pub fn misspelt_step(&self, line: &str) -> Option<&str> {
        const ORDINARY: [&str; 12] =
            ["The", "They", "Them", "Than", "Thin", "Ten", "Teen", "Give", "Gives", "Giver", "Dont", "Dans"];
        let word = line.split_whitespace().next().filter(|word| word.len() < 100 && !ORDINARY.contains(word))?;
        let keywords = self.steps.iter().map(|(keyword, _)| keyword.trim_end());
        keywords
            .filter(|k| k.chars().count() >= 4)
            .find(|keyword| word.starts_with(char::is_uppercase) && strsim::damerau_levenshtein(word, keyword) == 1)
    }
}
