//! The single tests in the files of a kept Node process, which spare a mutant the rest of a slow file.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Mutex;

use super::engine::{Answer, Switch, Test, note_reach};

/// Between the title of a group and that of a test in it.
const JOINT: &str = " > ";
/// Picking tests costs a run or two, so it has to save this many seconds.
const WORTH_PICKING: f64 = 0.03;
/// How many tests that killed nearby are tried alone.
const GUESSES: usize = 3;

/// A test, and the index of its file.
pub type Picked<'a> = (usize, &'a Test);
/// Runs the tests in a process that loads only their files.
pub type Run<'a> = &'a dyn Fn(&[Switch], &[Picked]) -> io::Result<Answer>;

#[derive(Default)]
pub struct Titles {
    /// For each file. A test's sites include those that its file and its groups reach before it.
    pub of_files: Vec<Vec<Test>>,
    /// Each kill by a test that ran alone, with its file and title.
    kills: Mutex<Vec<(Switch, usize, String)>>,
    /// Whether sets of tests pass unmutated, with nothing else around them.
    controls: Mutex<HashMap<Vec<(usize, String)>, bool>>,
}

/// Reads a reach file in which a line `test TITLE`, in JSON, opens the lines of each test.
pub fn read(reach: &str) -> Vec<Test> {
    let (mut own, mut title) = (BTreeMap::<String, Test>::new(), String::new());
    for line in reach.lines() {
        match line.strip_prefix("test ") {
            Some(written) => title = serde_json::from_str(written).unwrap_or_default(),
            None => note_reach(own.entry(title.clone()).or_default(), line),
        }
    }
    let with_groups = |(title, test): (&String, &Test)| {
        let groups = title.match_indices(JOINT).map(|(end, _)| &title[..end]).chain([""]);
        let mut test = Test { name: title.clone(), ..test.clone() };
        test.sites.extend(groups.filter_map(|group| own.get(group)).flat_map(|group| &group.sites));
        test
    };
    own.iter().map(with_groups).collect()
}

impl Titles {
    /// A kill by one of the tests that killed nearest to the site, with the position of its file among `files`.
    pub fn guess(&self, switches: &[Switch], files: &[usize], run: Run) -> io::Result<Option<(usize, Answer)>> {
        let [(site, _)] = *switches else { return Ok(None) };
        let mut kills = self.kills.lock().unwrap().clone();
        kills.reverse();
        kills.sort_by_key(|((other, _), ..)| other.abs_diff(site));
        let (reaching, mut tried) = (self.reaching(switches, files), Vec::new());
        for (_, file, title) in kills {
            let found = reaching.iter().position(|(other, test)| *other == file && test.name == title);
            let Some(found) = found.filter(|found| tried.len() < GUESSES && !tried.contains(found)) else { continue };
            tried.push(found);
            if let Some(answer) = self.kill(switches, &[reaching[found]], run)? {
                return Ok(files.iter().position(|other| *other == file).map(|position| (position, answer)));
            }
        }
        Ok(None)
    }

    /// What the tests that reach the sites say. None if they do not stand alone, so the files are to be run whole.
    pub fn pick(&self, switches: &[Switch], files: &[usize], run: Run) -> io::Result<Option<Answer>> {
        let reaching = self.reaching(switches, files);
        if files.iter().any(|file| reaching.iter().all(|(other, _)| other != file)) {
            return Ok(None);
        }
        let answer = run(switches, &reaching)?;
        let culprit = match &answer {
            Answer::Passed => return Ok(Some(answer)),
            Answer::Endless { .. } => return Ok(self.stand_alone(&reaching, run)?.then_some(answer)),
            Answer::Failed { name, .. } => reaching.iter().find(|(_, test)| Some(&test.name) == name.as_ref()),
            Answer::Unclear => None,
        };
        // One test's control serves many kills.
        let Some(culprit) = culprit else { return Ok(None) };
        self.kill(switches, &[*culprit], run)
    }

    pub fn kills_alone(&self, switch: Switch, (file, test): Picked, run: Run) -> io::Result<bool> {
        let is_known = self.kills.lock().unwrap().contains(&(switch, file, test.name.clone()));
        Ok(is_known || self.kill(&[switch], &[(file, test)], run)?.is_some())
    }

    pub fn all(&self) -> impl Iterator<Item = Picked<'_>> {
        self.of_files.iter().enumerate().flat_map(|(file, tests)| tests.iter().map(move |test| (file, test)))
    }

    /// If just one of `files` has a test of this title.
    pub fn file_with(&self, title: &str, files: &[usize]) -> Option<usize> {
        let mut found = files.iter().filter(|file| self.of_files[**file].iter().any(|test| test.name == title));
        found.next().copied().filter(|_| found.next().is_none())
    }

    pub fn are_slow(&self, files: &[usize]) -> bool {
        let tests = files.iter().flat_map(|file| &self.of_files[*file]).filter(|test| !test.name.is_empty());
        tests.map(|test| test.seconds).sum::<f64>() > WORTH_PICKING
    }

    fn reaching(&self, switches: &[Switch], files: &[usize]) -> Vec<Picked<'_>> {
        let tests = files.iter().flat_map(|file| self.of_files[*file].iter().map(|test| (*file, test)));
        let reaches = |test: &Test| switches.iter().any(|(site, _)| test.sites.contains(site));
        tests.filter(|(_, test)| !test.name.is_empty() && reaches(test)).collect()
    }

    fn kill(&self, switches: &[Switch], test: &[Picked; 1], run: Run) -> io::Result<Option<Answer>> {
        let answer = run(switches, test)?;
        let kills = answer.is_kill() && self.stand_alone(test, run)?;
        self.kills.lock().unwrap().extend(kills.then(|| (switches[0], test[0].0, test[0].1.name.clone())));
        Ok(kills.then_some(answer))
    }

    fn stand_alone(&self, tests: &[Picked], run: Run) -> io::Result<bool> {
        let key: Vec<_> = tests.iter().map(|(file, test)| (*file, test.name.clone())).collect();
        let known = self.controls.lock().unwrap().get(&key).copied();
        let passes = known.map_or_else(|| run(&[], tests).map(|answer| matches!(answer, Answer::Passed)), Ok)?;
        self.controls.lock().unwrap().insert(key, passes);
        Ok(passes)
    }
}
