//! The accelerated path for comparing two sets of tests: what each test reaches, and which tests kill a mutant.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::driver::{drive, engine_for};
use super::engine::{Answer, Finding, Opened, Reach, Setup, Switch, Test};
use super::groups::compatible_groups;
use super::watched::{Names, Watched};
use crate::mutation::cargo;
use crate::mutation::mutant::{Host, Mutant};
use crate::mutation::oracle::Oracle;
use crate::sandbox::{Scratch, Snapshot, Workspace};
use crate::{interrupt, parallel};

/// How long is spent on running tests alone that only a later change may ask about.
const FORESIGHT: Duration = Duration::from_secs(2);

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
    /// The units that have been run with no other before them, and what more they reached so. None if they failed.
    pub alone: BTreeMap<String, Option<BTreeSet<usize>>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Sifted {
    /// By these units together, if they are known. The one that failed comes first.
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

    /// None if the project does not fit the accelerated path. The `urgent` units are sure to be run alone too.
    pub fn reach(&self, workspace: &mut Workspace, mutants: &[Mutant], urgent: Names) -> io::Result<Option<Coverage>> {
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
            let (sites, engine) = (&opened.sites, &*opened.engine);
            let at = |wanted: &dyn Fn(usize) -> bool| {
                let sites = sites.iter().filter(|site| wanted(site.number));
                sites.flat_map(|site| &site.mutants).flat_map(|probe| &members[*probe]).copied().collect()
            };
            let unit = |test: &Test| (test.name.clone(), at(&|site| test.sites.contains(&site)));
            let (tests, started) = (engine.tests(), Instant::now());
            let singles: Vec<_> = tests.iter().enumerate().filter(|(_, test)| !test.is_everything).collect();
            let alone = parallel::map(&mut vec![(); self.jobs], &singles, |(), (index, test)| {
                let more = |sites: BTreeSet<usize>| at(&|site| sites.contains(&site) && !test.sites.contains(&site));
                let is_due = (urgent(&test.name) || started.elapsed() < FORESIGHT) && !interrupt::requested();
                is_due.then(|| (test.name.clone(), engine.reach_alone(*index).map(more)))
            });
            Ok(Coverage {
                units: tests.iter().chain(&engine.parts()).map(unit).collect(),
                watched: at(&|_| true),
                alone: alone.into_iter().flatten().collect(),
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
        preferred: Names,
        memory: Option<&Path>,
    ) -> io::Result<Vec<Sifted>> {
        self.sifting(workspace, mutants, |setup, opened, sifted| {
            let (engine, mut switches) = (&*opened.engine, opened.switches());
            let hopeful: Vec<_> = switches.iter().copied().filter(|(index, _)| hopeful(*index)).collect();
            try_on(&Watched::new(engine, preferred, preferred), setup, &hopeful, memory, sifted)?;
            switches.retain(|(index, _)| !matches!(sifted[*index], Sifted::Killed(_)));
            try_on(&Watched::new(engine, &|_| true, preferred), setup, &switches, memory, sifted)
        })
    }

    /// Tries each mutant on those of the `likely` units that reach it. One that they miss is unnoticed only if all the
    /// tests miss it in their own order too, as a test may check what another has computed.
    pub fn sift_thoroughly(
        &self,
        workspace: &mut Workspace,
        mutants: &[Mutant],
        likely: Names,
        memory: Option<&Path>,
    ) -> io::Result<Vec<Sifted>> {
        self.sifting(workspace, mutants, |setup, opened, sifted| {
            let (engine, switches) = (&*opened.engine, opened.switches());
            try_on(&Watched::new(engine, likely, &|_| false), setup, &switches, memory, sifted)?;
            let finding = |sifted: &Sifted| match sifted {
                Sifted::Unnoticed => Finding::Unnoticed(Reach::Some),
                _ => Finding::Open,
            };
            let mut groups = compatible_groups(mutants, &Vec::from_iter(sifted.iter().map(finding)), |group| group);
            let switches: HashMap<usize, Switch> = switches.into_iter().collect();
            let passes = |group: &[usize]| {
                let switches: Vec<Switch> = group.iter().map(|index| switches[index]).collect();
                matches!(engine.run_whole(&switches), Ok(Answer::Passed))
            };
            let is_sound = LazyCell::new(|| passes(&[]));
            while !groups.is_empty() {
                interrupt::check()?;
                let passed = parallel::map(&mut vec![(); setup.jobs], &groups, |(), group| passes(group));
                for (group, _) in std::mem::take(&mut groups).into_iter().zip(passed).filter(|(_, passed)| !passed) {
                    match group[..] {
                        _ if !*is_sound => group.iter().for_each(|index| sifted[*index] = Sifted::Open),
                        [only] => sifted[only] = Sifted::Killed(Vec::new()),
                        _ => groups.extend(group.chunks(group.len().div_ceil(2)).map(<[usize]>::to_vec)),
                    }
                }
            }
            Ok(())
        })
    }

    /// What the work leaves undecided is open.
    fn sifting(
        &self,
        workspace: &mut Workspace,
        mutants: &[Mutant],
        work: impl FnOnce(&Setup, &Opened, &mut [Sifted]) -> io::Result<()>,
    ) -> io::Result<Vec<Sifted>> {
        let mut sifted = vec![Sifted::Open; mutants.len()];
        self.with_engine(workspace, mutants, |setup, opened| {
            opened.unviable.iter().for_each(|(index, _)| sifted[*index] = Sifted::Unviable);
            work(setup, &opened, &mut sifted)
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

fn try_on(
    watched: &Watched,
    setup: &Setup,
    switches: &[(usize, Switch)],
    memory: Option<&Path>,
    sifted: &mut [Sifted],
) -> io::Result<()> {
    for ((index, switch), finding) in switches.iter().zip(drive(setup, watched, switches, memory, &|_| false)?) {
        sifted[*index] = match finding {
            Finding::Decided(_) => Sifted::Killed(watched.killers_of(*switch)),
            Finding::Unnoticed(_) => Sifted::Unnoticed,
            Finding::Open => Sifted::Open,
        };
    }
    Ok(())
}
