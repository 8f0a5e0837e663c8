//! The accelerated path for comparing two sets of tests: what each test reaches, and which tests kill a mutant.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::Path;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::driver::{drive, engine_for};
use super::engine::{Answer, Engine, Finding, Opened, Setup, Switch, Test};
use crate::mutation::cargo;
use crate::mutation::mutant::{Host, Mutant};
use crate::mutation::oracle::Oracle;
use crate::record::MutantOutcome;
use crate::sandbox::{Scratch, Snapshot, Workspace};

#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub oracle: &'a Oracle,
    pub scratch: &'a Scratch,
    pub jobs: usize,
}

/// Mutants are known by their indexes.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Coverage {
    /// Each thing that the runner can run alone, and the mutants that it reaches.
    pub units: Vec<(String, BTreeSet<usize>)>,
    /// The mutants whose reach was watched.
    pub watched: BTreeSet<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Sifted {
    /// By one of these units. The likeliest comes first.
    Killed(Vec<String>),
    Unviable,
    Unnoticed,
    /// Left to the whole test command.
    Open,
}

impl Survey<'_> {
    /// A new copy, set up for many builds. `built` is another, whose dependencies it need not build again.
    pub fn workspace(&self, snapshot: &Snapshot, built: Option<&Workspace>) -> io::Result<Workspace> {
        let mut workspace = Workspace::new(snapshot, self.scratch)?;
        cargo::prepare(self.oracle, &mut workspace, built)?;
        Ok(workspace)
    }

    /// None if the project does not fit the accelerated path.
    pub fn reach(&self, workspace: &mut Workspace, mutants: &[Mutant]) -> io::Result<Option<Coverage>> {
        // A site needs only one arm to be watched, and one that changes nothing always builds.
        let (mut probes, mut members) = (Vec::new(), Vec::<Vec<usize>>::new());
        let mut sites = HashMap::new();
        for (index, mutant) in mutants.iter().enumerate() {
            let (range, code) = match (&mutant.host, mutant.file.language) {
                (Some(Host::Expression(range) | Host::Statement(range)), _) => {
                    (range.clone(), &mutant.file.bytes[range.clone()])
                }
                (Some(Host::Insertion), Some(language)) => (mutant.range.clone(), language.nothing.as_bytes()),
                _ => continue,
            };
            let probe = *sites.entry((&mutant.file.path, range.clone())).or_insert_with(|| {
                probes.push(Mutant { range, replacement: code.to_vec(), ..mutant.clone() });
                members.push(Vec::new());
                probes.len() - 1
            });
            members[probe].push(index);
        }
        self.with_engine(workspace, &probes, |_, opened| {
            let at = |wanted: &dyn Fn(usize) -> bool| {
                let sites = opened.sites.iter().filter(|site| wanted(site.number));
                sites.flat_map(|site| &site.mutants).flat_map(|probe| &members[*probe]).copied().collect()
            };
            let unit = |test: &Test| (test.name.clone(), at(&|site| test.sites.contains(&site)));
            Ok(Coverage {
                units: opened.engine.tests().iter().chain(&opened.engine.parts()).map(unit).collect(),
                watched: at(&|_| true),
            })
        })
    }

    /// Tries each mutant on the tests that reach it. One that is `hopeful` is first tried on the `preferred` units
    /// alone. `memory` is a file in which the tests that killed are kept from run to run.
    pub fn sift(
        &self,
        workspace: &mut Workspace,
        mutants: &[Mutant],
        hopeful: impl Fn(usize) -> bool,
        preferred: impl Fn(&str) -> bool,
        memory: Option<&Path>,
    ) -> io::Result<Vec<Sifted>> {
        let mut sifted = vec![Sifted::Open; mutants.len()];
        self.with_engine(workspace, mutants, |setup, opened| {
            opened.unviable.iter().for_each(|(index, _)| sifted[*index] = Sifted::Unviable);
            for is_first in [true, false] {
                let mut switches = opened.switches();
                switches.retain(
                    |(index, _)| {
                        if is_first { hopeful(*index) } else { !matches!(sifted[*index], Sifted::Killed(_)) }
                    },
                );
                let watched = Watched::new(&*opened.engine, |name| !is_first || preferred(name));
                let found = drive(setup, &watched, &switches, memory, &|_| false)?;
                for ((index, switch), finding) in switches.into_iter().zip(found) {
                    sifted[index] = match finding {
                        Finding::Decided(trial) if trial.outcome == MutantOutcome::Unviable => Sifted::Unviable,
                        Finding::Decided(_) => Sifted::Killed(watched.killers_of(switch)),
                        Finding::Unnoticed(_) => Sifted::Unnoticed,
                        Finding::Open => Sifted::Open,
                    };
                }
            }
            Ok(())
        })?;
        Ok(sifted)
    }

    fn with_engine<T>(
        &self,
        workspace: &mut Workspace,
        mutants: &[Mutant],
        work: impl FnOnce(&Setup, Opened) -> io::Result<T>,
    ) -> io::Result<Option<T>> {
        let Self { oracle, scratch, jobs } = *self;
        let (Some(open), Some(call), false) = (engine_for(oracle), &oracle.call, mutants.is_empty()) else {
            return Ok(None);
        };
        let setup = Setup { oracle, call, mutants, scratch, jobs };
        workspace.reset()?;
        open(&setup, workspace)?.map(|opened| work(&setup, opened)).transpose()
    }
}

/// An engine with some of its tests out of sight, which notes the tests that had run when a mutant died.
struct Watched<'a> {
    engine: &'a dyn Engine,
    tests: Vec<Test>,
    killers: Mutex<HashMap<Switch, Vec<String>>>,
}

impl<'a> Watched<'a> {
    fn new(engine: &'a dyn Engine, in_sight: impl Fn(&str) -> bool) -> Self {
        let mut tests = engine.tests().to_vec();
        tests.iter_mut().filter(|test| !in_sight(&test.name)).for_each(|test| test.sites.clear());
        Self { engine, tests, killers: Mutex::default() }
    }

    fn killers_of(&self, switch: Switch) -> Vec<String> {
        self.killers.lock().unwrap().remove(&switch).unwrap_or_default()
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
        let names = |ran: usize| selection[..ran].iter().map(|test| self.tests[*test].name.clone()).collect::<Vec<_>>();
        let killers = match &answer {
            Answer::Failed { name: Some(name), .. } | Answer::Endless { name: Some(name), .. } => vec![name.clone()],
            Answer::Failed { culprit, ran, log, .. } => {
                let mut killers = names(*ran);
                killers.swap(0, *culprit);
                // Of files that ran in one process, the stack trace names the one that failed.
                let is_traced = |file: &String| log.contains(&format!("/{file}:"));
                if !self.engine.runs_in_order() && killers.iter().any(is_traced) {
                    killers.retain(is_traced);
                }
                killers
            }
            Answer::Endless { ran, .. } => names(*ran),
            Answer::Passed | Answer::Unclear => return Ok(answer),
        };
        self.killers.lock().unwrap().extend(switches.first().map(|switch| (*switch, killers)));
        Ok(answer)
    }
}
