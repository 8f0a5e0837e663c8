//! Tells which tests a kill depends on.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;

use super::engine::{Answer, Engine, Switch, Test};

pub type Names<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// An engine with some of its tests out of sight, which notes the tests that had run when a mutant died. Any of them
/// may have prepared what the last one checks.
pub struct Watched<'a> {
    engine: &'a dyn Engine,
    tests: Vec<Test>,
    /// A kill by one of these is worth another run to show that it needs none of the others.
    preferred: Names<'a>,
    killers: Mutex<HashMap<Switch, Vec<String>>>,
    /// Whether a test passes alone, in the way that it is run for code that runs on load, or for other code.
    controls: Mutex<HashMap<(usize, bool), bool>>,
}

impl<'a> Watched<'a> {
    pub fn new(engine: &'a dyn Engine, in_sight: Names, preferred: Names<'a>) -> Self {
        let mut tests = engine.tests().to_vec();
        tests.iter_mut().filter(|test| !in_sight(&test.name)).for_each(|test| test.sites.clear());
        Self { engine, tests, preferred, killers: Mutex::default(), controls: Mutex::default() }
    }

    /// The one that failed comes first.
    pub fn killers_of(&self, switch: Switch) -> Vec<String> {
        self.killers.lock().unwrap().remove(&switch).unwrap_or_default()
    }

    fn kills_alone(&self, switch: Switch, name: &str) -> io::Result<bool> {
        let Some(test) = self.tests.iter().position(|test| test.name == name) else {
            return self.engine.part_kills(switch, name);
        };
        let key = (test, self.engine.runs_on_load(switch.0));
        let known = self.controls.lock().unwrap().get(&key).copied();
        let control = || self.engine.run(&[(switch.0, 0)], &[test]).map(|answer| matches!(answer, Answer::Passed));
        let passes = known.map_or_else(control, Ok)?;
        self.controls.lock().unwrap().insert(key, passes);
        Ok(passes && self.engine.run(&[switch], &[test])?.is_kill())
    }
}

impl Engine for Watched<'_> {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn runs_in_order(&self) -> bool {
        self.engine.runs_in_order()
    }

    fn arrange(&self, site: usize, selection: Vec<usize>, killer: Option<&str>) -> Vec<usize> {
        if self.runs_on_load(site) { self.engine.arrange(site, selection, killer) } else { selection }
    }

    fn run(&self, switches: &[Switch], selection: &[usize]) -> io::Result<Answer> {
        let answer = self.engine.run(switches, selection)?;
        let [switch @ (_, 1..)] = *switches else { return Ok(answer) };
        let name_at = |position: usize| &self.tests[selection[position]].name;
        let (culprit, ran) = match &answer {
            Answer::Failed { name, culprit, ran, .. } => (name.as_ref().or(Some(name_at(*culprit))), *ran),
            Answer::Endless { name, ran } => (name.as_ref(), *ran),
            Answer::Passed | Answer::Unclear => return Ok(answer),
        };
        let others = (0..ran).map(name_at).filter(|name| Some(*name) != culprit);
        let mut killers: Vec<String> = culprit.into_iter().chain(others).cloned().collect();
        if let Some(culprit) = culprit.filter(|name| (self.preferred)(name))
            && !killers.iter().all(|name| (self.preferred)(name))
            && self.kills_alone(switch, culprit)?
        {
            killers.truncate(1);
        }
        self.killers.lock().unwrap().insert(switch, killers);
        Ok(answer)
    }

    fn run_whole(&self, switches: &[Switch]) -> io::Result<Answer> {
        self.engine.run_whole(switches)
    }
}
