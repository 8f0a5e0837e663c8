//! What a feature file says.

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Feature {
    pub name: String,
    pub scenarios: Vec<Scenario>,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Scenario {
    pub name: String,
    pub line: usize,
    /// With those of its feature and rule.
    pub tags: Vec<String>,
    /// The Background steps of its feature, then of its rule.
    pub background: Vec<Step>,
    pub steps: Vec<Step>,
    pub is_outline: bool,
    pub examples: Vec<Examples>,
}

/// The part that a step plays. `And` and `But` play that of the step before them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Context,
    Action,
    Outcome,
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub keyword: String,
    pub role: Role,
    pub text: String,
    pub line: usize,
    pub table: Vec<Vec<String>>,
    pub docstring: Option<String>,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Examples {
    pub tags: Vec<String>,
    /// The first row is the header.
    pub table: Vec<Vec<String>>,
}

impl Scenario {
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    /// Each Examples row that is not tagged `@skip`, as pairs of column and value.
    pub fn rows(&self) -> impl Iterator<Item = Vec<(&str, &str)>> {
        let live = self.examples.iter().filter(|examples| !examples.tags.iter().any(|tag| tag == "@skip"));
        live.filter_map(|examples| examples.table.split_first()).flat_map(|(header, rows)| {
            rows.iter().map(move |row| header.iter().zip(row).map(|(name, value)| (&**name, &**value)).collect())
        })
    }

    /// How many scenarios Cucumber would run.
    pub fn count(&self) -> usize {
        if self.examples.is_empty() { 1 } else { self.rows().count() }
    }
}
