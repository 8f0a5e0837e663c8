//! Which of the base's tests a change may have weakened. This says where to look; the mutants give the answer.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::outline::{Outline, Shared, words};
use super::titles;
use crate::integrity::edits::{Edit, Edits};
use crate::mutation::Mutant;
use crate::mutation::seed::Sources;
use crate::record::suite::TestResult;
use crate::suite::Part;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Edited,
    /// Something that it may use is edited.
    Exposed,
    /// It stands for tests that cannot be told apart, or for code that runs before any.
    Unknown,
    Untouched,
}

#[derive(Default)]
pub struct Touched {
    /// The files with such an edit, each with a digest of what the edit is.
    pub files: BTreeMap<String, String>,
    /// Those in which the edit is not confined to single tests.
    pub shared: Vec<String>,
    /// Those in which every test counts as edited.
    whole_files: HashSet<String>,
    /// For some of those, the titles of the tests that are edited or removed.
    titles: HashMap<String, Vec<String>>,
    /// The test functions that are edited or removed.
    names: HashSet<String>,
    /// Those that use a variable of their file which one of these uses.
    kin: HashSet<String>,
    doctests: bool,
    /// The words of the edited tests, as the base has them.
    words: HashSet<String>,
}

impl Touched {
    /// `base` are the tests that ran at the base.
    pub fn by(edits: &Edits, base: &[TestResult]) -> Self {
        let ran: HashSet<&str> = base.iter().flat_map(|test| words(&test.name)).collect();
        let mut touched = Self::default();
        edits.of_the_suite().for_each(|edit| touched.add(edit, &ran));
        // A call that only looks like a test is part of the one around it.
        let has_run = |title: &String| base.iter().any(|test| test.name.contains(title) || test.suite.contains(title));
        touched.titles.retain(|_, titles| !titles.is_empty() && titles.iter().all(has_run));
        touched
    }

    fn add(&mut self, edit: &Edit, ran: &HashSet<&str>) {
        let before = edit.replayed.as_ref().or(edit.base.as_ref());
        let sides = [before, edit.now.as_ref()].map(|bytes| bytes.map_or(&[][..], Vec::as_slice));
        let [Some(old), Some(new)] = sides.map(|bytes| Outline::of(&edit.path, bytes)) else {
            let is_new_data = before.is_none() && edit.part == Some(Part::Test) && !Sources::is_code(&edit.path);
            let [old, new] = sides.map(text::comparable);
            if old != new && !is_new_data {
                self.files.insert(edit.path.clone(), text::digest([new], 16));
                self.shared.push(edit.path.clone());
                self.whole_files.insert(edit.path.clone());
            }
            return;
        };
        let mut edited: Vec<_> = old.tests.iter().filter(|(key, tokens)| new.tests.get(key) != Some(tokens)).collect();
        // A function that only looks like a test, or that others call, is a helper.
        let is_helper = |name: &str| {
            !ran.contains(name) || old.uses(name) > old.tests.keys().filter(|(_, other)| other == name).count()
        };
        let is_shared = !shares_the_same(&old, &new, edit.part == Some(Part::RunnerConfig))
            || (!old.has_titles && edited.iter().any(|((_, name), _)| is_helper(name)));
        let doctests = old.docs != new.docs && edit.part == Some(Part::Inline);
        if edited.is_empty() && !is_shared && !doctests {
            return;
        }
        let mut state: Vec<&str> = Vec::new();
        for (key, _) in &edited {
            state.extend([&*key.1, new.tests.get(key).map_or("", |tokens| tokens)]);
        }
        if is_shared {
            state.extend(new.shared.iter().filter(|shared| !old.shared.contains(shared)).map(|shared| &*shared.tokens));
            self.shared.push(edit.path.clone());
            edited = old.tests.iter().collect();
        }
        if doctests {
            state.push(&new.docs);
            self.doctests = true;
        }
        self.files.insert(edit.path.clone(), text::digest(state, 16));
        self.whole_files.extend((old.has_titles || is_shared).then(|| edit.path.clone()));
        if old.has_titles && !is_shared {
            self.titles.extend(titles::edited(&edit.path, sides[0], sides[1]).map(|found| (edit.path.clone(), found)));
        }
        self.names.extend(edited.iter().filter(|_| !old.has_titles).map(|((_, name), _)| name.clone()));
        for variable in &old.variables {
            let uses = |tokens: &str| words(tokens).any(|word| word == variable);
            if edited.iter().any(|(_, tokens)| uses(tokens)) {
                self.kin.extend(old.tests.iter().filter(|(_, tokens)| uses(tokens)).map(|((_, name), _)| name.clone()));
            }
        }
        self.words.extend(edited.iter().flat_map(|(_, tokens)| words(tokens)).map(str::to_owned));
    }

    /// Of what an engine runs alone: a test file, `FILE::TEST` or `PROGRAM TEST`.
    pub fn of_unit(&self, name: &str) -> Standing {
        let parts = name.split_once("::").filter(|(file, _)| Sources::is_code(file));
        let (file, test) = parts.unwrap_or((name, name));
        match name {
            _ if let Some(titles) = self.titles.get(file) => match parts {
                Some(_) => self.standing(titles.iter().any(|title| test.contains(title))),
                // The tests of one file may share state.
                None => Standing::Exposed,
            },
            _ if name.starts_with("doctest ") => self.standing(self.doctests),
            _ if matches!(name, "" | "pytest") || name.ends_with(" main") => Standing::Unknown,
            _ if self.whole_files.contains(file) || is_among(test, &self.names) => Standing::Edited,
            _ if is_among(test, &self.kin) => Standing::Exposed,
            _ => self.standing(false),
        }
    }

    pub fn of_result(&self, test: &TestResult) -> Standing {
        match &test.file {
            _ if test.is_doctest() => self.standing(self.doctests),
            _ if is_among(&test.name, &self.names) => Standing::Edited,
            _ if is_among(&test.name, &self.kin) => Standing::Exposed,
            _ if test.name.is_empty() => Standing::Unknown,
            Some(file) => self.standing(self.whole_files.contains(file)),
            None if self.whole_files.is_empty() => self.standing(false),
            None => Standing::Unknown,
        }
    }

    /// Whether it matters what a unit relies on earlier ones for. It does not where their reach is tried anyway.
    pub fn needs_reach_alone(&self, name: &str) -> bool {
        self.shared.is_empty() && is_among(name, &self.names) && self.of_unit(name) == Standing::Edited
    }

    /// Whether each edited test is among these units. Where more than single tests is edited, any will do.
    pub fn is_covered_by<'a>(&self, units: impl Iterator<Item = &'a str>) -> bool {
        let spelled: HashSet<&str> = units.flat_map(words).collect();
        !self.shared.is_empty() || self.names.iter().all(|name| spelled.contains(&**name))
    }

    /// The files whose tests all count as edited.
    pub fn whole_files(&self) -> impl Iterator<Item = &String> {
        self.files.keys().filter(|path| self.whole_files.contains(*path))
    }

    /// Whether an edited test spells the name of the mutant's function, or of a class around it.
    pub fn mentions(&self, mutant: &Mutant) -> usize {
        words(&mutant.function).filter(|name| self.words.contains(*name)).count()
    }

    fn standing(&self, is_edited: bool) -> Standing {
        match (is_edited, self.shared.is_empty()) {
            (true, _) => Standing::Edited,
            (false, false) => Standing::Exposed,
            (false, true) => Standing::Untouched,
        }
    }
}

fn is_among(test: &str, names: &HashSet<String>) -> bool {
    words(test.split('[').next().unwrap_or(test)).any(|word| names.contains(word))
}

/// Whether what the tests share is as it was. Among tests, a name that the other side has no use for may come or go.
fn shares_the_same(old: &Outline, new: &Outline, is_config: bool) -> bool {
    let has_tests = !is_config && old.tests.len() + new.tests.len() > 0;
    let matters = |shared: &&Shared, other: &Outline| {
        let is_known = |name: &String| other.uses(name) > 0 || other.shared.iter().any(|one| one.name == shared.name);
        !has_tests || (other.groups.contains(&shared.group) && shared.name.as_ref().is_none_or(is_known))
    };
    old.shared.iter().filter(|shared| matters(shared, new)).eq(new.shared.iter().filter(|shared| matters(shared, old)))
}
