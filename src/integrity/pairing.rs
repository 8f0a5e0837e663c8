//! Loads the cases on both sides of the change, and says what has become of each of the base's.

use std::collections::{BTreeSet, HashMap};

use super::findings::Weakening;
use super::scenarios::{Pair, lacks};
use super::sides::Sides;
use crate::cases::{Case, cases_of};
use crate::git::GitError;
use crate::manifest::{Binding, Specs};
use crate::parallel;
use crate::project::{FEATURES, SPECS};
use crate::source::{self, Source, SourceError};

/// What the change left alone, read once, and the rest as it was and as it is.
#[derive(Default)]
struct Split<T> {
    same: T,
    before: T,
    after: T,
}

#[derive(Default)]
pub struct Cases {
    cases: Split<Vec<Case>>,
    specs: Split<Specs>,
}

impl Cases {
    /// Also returns the files that the base cannot read. One that cannot be read now has already stopped the run.
    pub fn load(sides: &Sides) -> Result<(Self, Vec<Weakening>), GitError> {
        let (features, specs) = std::thread::scope(|scope| {
            let specs = scope.spawn(|| load_specs(sides));
            (load_features(sides), specs.join().expect("loading does not panic"))
        });
        let ((cases, mut errors), (specs, spec_errors)) = (features?, specs?);
        errors.extend(spec_errors);
        Ok((Self { cases, specs }, errors.iter().filter_map(|error| sides.unreadable(error)).collect()))
    }

    pub fn old_binding(&self, case: &Case) -> Option<&Binding> {
        self.specs.before.get(&case.id).or_else(|| self.specs.same.get(&case.id))
    }

    pub fn new_binding(&self, case: &Case) -> Option<&Binding> {
        self.specs.after.get(&case.id).or_else(|| self.specs.same.get(&case.id))
    }

    /// The file and line that bind the case now, or else the file that bound it.
    pub fn place_of_binding(&self, old: &Case, new: &Case) -> (&str, Option<usize>) {
        let now = self.specs.after.place(&new.id).or_else(|| self.specs.same.place(&new.id));
        now.or_else(|| self.specs.before.place(&old.id).map(|(path, _)| (path, None))).unwrap_or(("", None))
    }

    pub fn pairs(&self) -> Vec<Pair<'_>> {
        let (old, new) = (&self.cases.before, &self.cases.after);
        let keeps_all = |old: &Case, new: &Case| lacks(&old.scenario, &new.scenario).is_empty();
        let is_judged_alike = |old: &Case, new: &Case| match (self.old_binding(old), self.new_binding(new)) {
            (Some(old), Some(new)) => old == new || old.meaning() == new.meaning(),
            (old, _) => old.is_none(),
        };
        let mut matching = Matching { old, new, partner: vec![None; old.len()], taken: vec![false; new.len()] };
        // From the surest sign to the weakest, so that a near match never takes the place of a true one.
        matching.round(|case| vec![&case.id], |old, new| keeps_all(old, new) && is_judged_alike(old, new));
        matching.round(steps, |old, new| keeps_all(old, new) && is_judged_alike(old, new));
        matching.round(|case| vec![&case.id], keeps_all);
        matching.round(steps, keeps_all);
        matching.round(|case| vec![&case.id], |_, _| true);
        matching.round(|case| vec![&case.scenario.name], |_, _| true);
        let moved =
            old.iter().zip(matching.partner).map(|(old, partner)| Pair { old, new: partner.map(|at| &new[at]) });
        self.cases.same.iter().map(|case| Pair { old: case, new: Some(case) }).chain(moved).collect()
    }
}

fn steps(case: &Case) -> Vec<&str> {
    let steps = case.scenario.background.iter().chain(&case.scenario.steps);
    steps.map(|step| &*step.text).chain([""]).collect()
}

struct Matching<'a> {
    old: &'a [Case],
    new: &'a [Case],
    partner: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Matching<'_> {
    /// Pairs each lone case with the first free one that has all of its `keys` and `fits`.
    fn round(&mut self, keys: impl Fn(&Case) -> Vec<&str>, fits: impl Fn(&Case, &Case) -> bool) {
        let mut index: HashMap<&str, Vec<usize>> = HashMap::new();
        for at in (0..self.new.len()).filter(|at| !self.taken[*at]) {
            keys(&self.new[at]).into_iter().for_each(|key| index.entry(key).or_default().push(at));
        }
        // The smallest candidate first, or a case could take the longer twin of the one that it has become.
        index.values_mut().for_each(|list| {
            list.sort_by_key(|at| (self.new[*at].scenario.steps.len(), self.new[*at].scenario.count()))
        });
        for (old, partner) in self.old.iter().zip(&mut self.partner).filter(|(_, partner)| partner.is_none()) {
            let lists = keys(old).into_iter().map(|key| index.get(key).map_or(&[][..], Vec::as_slice));
            let candidates = lists.min_by_key(|list| list.len()).unwrap_or_default();
            *partner = candidates.iter().copied().find(|at| !self.taken[*at] && fits(old, &self.new[*at]));
            partner.iter().for_each(|at| self.taken[*at] = true);
        }
    }
}

type Sources = Split<Vec<Result<Source, SourceError>>>;

fn sources(sides: &Sides, folder: &str, extensions: &[&str]) -> Result<Sources, GitError> {
    let root = &sides.change.repo.root;
    let present = source::list(root, folder, extensions).unwrap_or_default();
    let past = sides.base_files(folder).filter(|path| source::has_extension(path, extensions));
    let all: BTreeSet<&str> = past.chain(present.iter().map(String::as_str)).collect();
    let is_present = |path: &str| present.binary_search_by(|other| other.as_str().cmp(path)).is_ok();
    let (touched, same): (Vec<&str>, Vec<&str>) = all.iter().partition(|path| !is_present(path) || sides.touched(path));
    let read = |paths: &[&str]| paths.iter().filter_map(|path| Source::read(root, path).transpose()).collect();
    let before = touched.iter().zip(sides.before(&touched)?).filter(|(path, _)| sides.base_has(path));
    let before = before.filter_map(|(path, bytes)| Some(Source::new(path, &bytes?))).collect();
    Ok(Split { same: read(&same), before, after: read(&touched) })
}

fn load_features(sides: &Sides) -> Result<(Split<Vec<Case>>, Vec<SourceError>), GitError> {
    let Split { same, before, after } = sources(sides, FEATURES, &["feature"])?;
    let mut errors = Vec::new();
    let [same, before, after] = [same, before, after].map(|files| {
        let parsed = parallel::map_all(&files, |file| cases_of(file.as_ref().map_err(SourceError::clone)?));
        parsed.into_iter().filter_map(|cases| cases.map_err(|error| errors.push(error)).ok()).flatten().collect()
    });
    Ok((Split { same, before, after }, errors))
}

fn load_specs(sides: &Sides) -> Result<(Split<Specs>, Vec<SourceError>), GitError> {
    let Split { same, before, after } = sources(sides, SPECS, &Specs::EXTENSIONS)?;
    let parse = |files: &mut Vec<Result<Source, SourceError>>| {
        let mut errors = Vec::new();
        let mut files: Vec<Source> = files.drain(..).filter_map(|file| file.map_err(|e| errors.push(e)).ok()).collect();
        // One broken file must not hide the bindings of the others.
        loop {
            match Specs::parse(files.clone()) {
                Ok(specs) => return (specs, errors),
                Err(error) => {
                    files.retain(|file| file.path != error.path);
                    errors.push(error);
                }
            }
        }
    };
    let mut parsed = parallel::each(&mut [same, before, after], parse).into_iter();
    let [(same, _), (before, errors), (after, _)] = std::array::from_fn(|_| parsed.next().expect("three"));
    Ok((Split { same, before, after }, errors))
}
