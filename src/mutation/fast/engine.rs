//! What the accelerated path needs from a test runner.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use super::schemata::Site;
use crate::mutation::mutant::Mutant;
use crate::mutation::oracle::{Attempt, Oracle, Trial};
use crate::process::{Ending, Output};
use crate::runners::call::PlainCall;
use crate::sandbox::{Scratch, Workspace};

/// What instrumented code prints as it gives up.
const ENDLESS: &str = "ratchet: step limit";

/// The smallest thing that a runner can run alone, and what it did on unmutated code.
#[derive(Debug, Default, Clone, serde::Deserialize)]
pub struct Test {
    pub name: String,
    pub seconds: f64,
    /// How often it passed a site.
    pub steps: u64,
    /// The numbers of the sites that it reached.
    pub sites: BTreeSet<usize>,
    /// It was seen to wait for a thread, a process or a clock.
    #[serde(default)]
    pub waits: bool,
    /// The most bytes that it was seen to use, if it ran in a process of its own.
    #[serde(skip)]
    pub memory: u64,
    /// It stands for all the tests, and its sites are those that run while the code loads. It comes last.
    #[serde(skip)]
    pub is_everything: bool,
}

impl Test {
    /// Tests that cost about the same are left in their own order, which some depend on.
    pub fn cost_class(&self) -> u32 {
        (self.seconds * 100.0 + 1.0).log2() as u32
    }
}

/// A site's number and one of its arms. Arm 0 runs the original in the way that its mutants are run.
pub type Switch = (usize, usize);

pub enum Answer {
    Passed,
    /// `ran` tests of the selection were started, and the one at `culprit` failed.
    Failed {
        culprit: usize,
        ran: usize,
        /// The test that failed, if the culprit stands for several.
        name: Option<String>,
        log: String,
    },
    /// It took far more steps, memory or time than unmutated code, and not for want of a core.
    Endless {
        ran: usize,
        /// The test that was running, if that is known.
        name: Option<String>,
    },
    /// It ran out of time on a busy machine, say, which only the whole test command may judge.
    Unclear,
}

impl Answer {
    pub fn is_kill(&self) -> bool {
        matches!(self, Self::Failed { .. } | Self::Endless { .. })
    }

    /// For a run that was stopped after `limit`.
    pub fn late(limit: Duration, starvation: Option<Duration>, ran: usize) -> Self {
        if starvation.is_some_and(|waited| waited < limit / 2) {
            Self::Endless { ran, name: None }
        } else {
            Self::Unclear
        }
    }

    /// For a process that ran tests up to `ran` of a selection.
    pub fn of(output: &Output, culprit: usize, ran: usize) -> Self {
        match output.ending {
            Ending::Exit(0) => Self::Passed,
            _ if output.stderr.contains(ENDLESS) => Self::Endless { ran, name: None },
            Ending::OutOfMemory(_) => Self::Endless { ran, name: None },
            Ending::TimedOut(limit) => Self::late(limit, output.starvation, ran),
            ending if ending.is_no_answer() => Self::Unclear,
            _ => Self::Failed { culprit, ran, name: None, log: output.log() },
        }
    }
}

#[derive(Debug, Clone)]
pub enum Finding {
    Decided(Trial),
    /// No selected test failed. The user's own command has the last word.
    Unnoticed(Reach),
    /// Left to the whole test command.
    Open,
}

/// Which tests were run on a mutant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reach {
    None,
    Some,
    All,
}

impl Finding {
    pub fn trial(&self) -> Option<Trial> {
        if let Self::Decided(trial) = self { Some(trial.clone()) } else { None }
    }

    /// Whether it shows that the mutant's code is compiled.
    pub fn is_compiled(&self) -> bool {
        matches!(self, Self::Decided(_)) || self.is_reached_survivor()
    }

    /// Whether tests ran the mutant's code, and passed.
    pub fn is_reached_survivor(&self) -> bool {
        matches!(self, Self::Unnoticed(Reach::Some | Reach::All))
    }
}

pub trait Engine: Sync {
    fn tests(&self) -> &[Test];

    /// Finer reach than `tests` gives, under the names `FILE::TITLE`.
    fn parts(&self) -> Vec<Test> {
        Vec::new()
    }

    /// Whether one of the parts passes alone, and fails alone under the switch.
    fn part_kills(&self, _switch: Switch, _name: &str) -> io::Result<bool> {
        Ok(false)
    }

    /// What a test reaches with no other before it, where no cache is filled. None if it fails so.
    fn reach_alone(&self, test: usize) -> Option<BTreeSet<usize>> {
        Some(self.tests()[test].sites.clone())
    }

    /// Whether a selection that passes shows that every beginning of it passes too.
    fn runs_in_order(&self) -> bool;

    /// The last word on the tests for a site, which come with the likeliest first. `killer` need not be among them.
    fn arrange(&self, _site: usize, selection: Vec<usize>, _killer: Option<&str>) -> Vec<usize> {
        selection
    }

    /// Runs the selected tests in order until one fails.
    fn run(&self, switches: &[Switch], selection: &[usize]) -> io::Result<Answer>;

    /// Runs all the tests, in their own order and with the state that they share. Positions in the answer mean nothing.
    fn run_whole(&self, switches: &[Switch]) -> io::Result<Answer>;

    fn runs_on_load(&self, site: usize) -> bool {
        self.tests().last().is_some_and(|test| test.is_everything && test.sites.contains(&site))
    }

    /// How much testing is worth it to spare the whole test command a run that fails.
    fn seconds_for_a_rehearsal(&self) -> f64 {
        self.tests().iter().filter(|test| !test.is_everything).map(|test| test.seconds).sum::<f64>() / 4.0
    }
}

pub struct Setup<'a> {
    pub oracle: &'a Oracle,
    pub call: &'a PlainCall,
    pub mutants: &'a [Mutant],
    pub scratch: &'a Scratch,
    pub jobs: usize,
}

/// An engine whose tests pass on the instrumented code.
pub struct Opened<'a> {
    pub engine: Box<dyn Engine + 'a>,
    pub sites: Vec<Site>,
    /// Mutants that the compiler refused, with its words.
    pub unviable: Vec<(usize, String)>,
    /// The run that passed, if it was the whole test command.
    pub whole: Option<Attempt>,
}

impl Opened<'_> {
    /// Each mutant that can be switched on, by its index. Those that may hang come first, to wait while others run.
    pub fn switches(&self) -> Vec<(usize, Switch)> {
        let waiting: Vec<&Test> = self.engine.tests().iter().filter(|test| test.waits).collect();
        let mut sites: Vec<&Site> = self.sites.iter().collect();
        sites.sort_by_cached_key(|site| !waiting.iter().any(|test| test.sites.contains(&site.number)));
        sites
            .iter()
            .flat_map(|site| (1..).zip(&site.mutants).map(|(arm, index)| (*index, (site.number, arm))))
            .collect()
    }
}

/// None if the project does not fit, which leaves every mutant to the whole test command.
pub type Open = for<'a> fn(&'a Setup<'a>, &'a mut Workspace) -> io::Result<Option<Opened<'a>>>;

/// The steps that only a mutant gone wrong would need. `spare` steps take a small part of a second.
pub fn step_limit<'a>(tests: impl Iterator<Item = &'a Test>, spare: u64) -> u64 {
    tests.map(|test| test.steps).sum::<u64>() * 20 + spare
}

/// The value of `RATCHET_SWITCH`, which instrumented code reads.
pub fn switch_variable(switches: &[Switch], step_limit: u64) -> String {
    switches.iter().fold(step_limit.to_string(), |text, (site, arm)| format!("{text} {site} {arm}"))
}

/// Adds a line of a reach file, `site NUMBER`, `micros TIME` or `steps COUNT`, to a test.
pub fn note_reach(test: &mut Test, line: &str) {
    match line.split_once(' ').and_then(|(what, number)| Some((what, number.parse::<u64>().ok()?))) {
        Some(("site", number)) => _ = test.sites.insert(number as usize),
        Some(("micros", time)) => test.seconds = test.seconds.max(time as f64 / 1e6),
        // Only powers of two are written.
        Some((_, count)) => test.steps = test.steps.max(count * 2),
        None => {}
    }
}
