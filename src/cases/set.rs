//! All the cases of a project, and which of them a run covers.

use std::collections::HashSet;

use super::case::{Case, cases_of};
use crate::manifest::Specs;
use crate::project::{CHANGES, FEATURES, Project};
use crate::record::Scope;
use crate::source::{self, Source, SourceError};
use crate::{parallel, text};

#[derive(Debug, thiserror::Error)]
pub enum SetError {
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("{0} matches no scenario{1}")]
    NoMatch(String, String),
}

#[derive(Debug, Default, Clone)]
pub struct Filter {
    pub scope: Scope,
    /// Only the held-out cases, or only the others.
    pub holdout: Option<bool>,
}

impl Filter {
    pub fn takes(&self, source: &str, is_holdout: bool) -> bool {
        self.scope.covers(source) && self.holdout.is_none_or(|wanted| wanted == is_holdout)
    }
}

#[derive(Debug)]
pub struct CaseSet {
    /// Those that the filter takes, in order of id.
    pub cases: Vec<Case>,
    pub left_out: Vec<Case>,
    pub warnings: Vec<String>,
}

impl CaseSet {
    pub fn load(project: &Project, filter: &Filter) -> Result<Self, SetError> {
        let mut paths = source::list(&project.root, FEATURES, &["feature"])?;
        if matches!(filter.scope, Scope::Changes | Scope::Change(_)) {
            let is_feature = |path: &String| matches!(path.split('/').collect::<Vec<_>>()[..], [_, _, name, "features", ..] if name != "archive");
            let in_changes = source::list(&project.root, CHANGES, &["feature"])?.into_iter().filter(is_feature);
            paths.extend(in_changes.filter(|path| filter.scope.covers(path.trim_start_matches(".ratchet/"))));
        }
        let read = |path: &String| Source::read(&project.root, path)?.map_or(Ok(Vec::new()), |file| cases_of(&file));
        let (files, specs) = std::thread::scope(|scope| {
            let specs = scope.spawn(|| Specs::load(project));
            (parallel::map_all(&paths, read), specs.join().expect("loading does not panic"))
        });
        let mut all: Vec<Case> = files.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        let specs = specs?;
        all.iter_mut().for_each(|case| case.binding = specs.get(&case.id).cloned());
        all.sort_by_cached_key(Case::sort_key);
        if let Some([first, second]) = all.array_windows().find(|[first, second]| first.id == second.id) {
            let message = format!("its cases have the same ids as those of {}; rename one file", first.source);
            return Err(SourceError::whole_file(&format!(".ratchet/{}", second.source), message).into());
        }
        if let Scope::Path(target) | Scope::Change(target) = &filter.scope
            && !all.iter().any(|case| filter.scope.covers(&case.source))
        {
            let sources = all.iter().map(|case| case.source.trim_start_matches("features/"));
            let flag = if matches!(filter.scope, Scope::Path(_)) { "--path" } else { "--change" };
            return Err(SetError::NoMatch(format!("{flag} {target}"), text::suggestion(target, sources)));
        }
        let warnings = warnings(&all, &specs, &filter.scope);
        let (cases, left_out) = all.into_iter().partition(|case| filter.takes(&case.source, case.is_holdout()));
        Ok(Self { cases, left_out, warnings })
    }
}

fn warnings(cases: &[Case], specs: &Specs, scope: &Scope) -> Vec<String> {
    /// Each takes a look at every case.
    const SUGGESTIONS: usize = 20;
    let ids: HashSet<&str> = cases.iter().map(|case| &*case.id).collect();
    // The cases of a change are loaded only when it is in scope.
    let strays = specs.ids().filter(|id| !ids.contains(id) && (!id.starts_with("changes/") || scope.covers(id)));
    let stray = |(position, id): (usize, &str)| {
        let (path, line) = specs.place(id).expect("it is bound");
        let near = (position < SUGGESTIONS).then(|| meant_by(id, cases));
        let hint = match near.flatten() {
            Some(near) if specs.get(near).is_none() => format!("; did you mean `{near}`?"),
            Some(near) => format!("; the nearest, `{near}`, is bound already"),
            None => String::new(),
        };
        format!("{path}:{}: no case has the id `{id}`{hint}", line.unwrap_or(1))
    };
    let rowless = cases.iter().filter(|case| {
        (case.scenario.is_outline || !case.scenario.examples.is_empty()) && case.scenario.rows().next().is_none()
    });
    let rowless = rowless.map(|case| {
        format!(".ratchet/{}:{}: this Scenario Outline has no Examples rows; add some", case.source, case.scenario.line)
    });
    strays.enumerate().map(stray).chain(rowless).collect()
}

/// The case that a stray binding was most likely written for.
fn meant_by<'a>(id: &str, cases: &'a [Case]) -> Option<&'a str> {
    const COMPARED: usize = 500;
    let (file, slug) = id.rsplit_once('#')?;
    let unlikeliness = |case: &&Case| {
        let (own_file, own_slug) = case.id.rsplit_once('#').unwrap_or_default();
        (case.binding.is_some(), own_slug != slug && own_file != file, own_slug != slug)
    };
    let mut likely: Vec<&Case> = cases.iter().collect();
    likely.sort_by_cached_key(unlikeliness);
    likely.truncate(COMPARED);
    let mut groups = likely.chunk_by(|a, b| a.binding.is_some() == b.binding.is_some());
    groups.find_map(|group| text::nearest(id, group.iter().map(|case| &*case.id)))
}
