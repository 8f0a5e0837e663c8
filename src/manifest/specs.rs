//! The spec files, which map case ids to bindings.

use std::collections::BTreeMap;

use super::binding::Binding;
use crate::project::{Project, SPECS};
use crate::source::{self, Source, SourceError};
use crate::yaml::{Document, Node};

#[derive(Debug, Default)]
pub struct Specs {
    sources: Vec<Source>,
    /// Each binding, and the index of its file.
    bindings: BTreeMap<String, (Binding, usize)>,
}

impl Specs {
    pub const EXTENSIONS: [&str; 2] = ["yaml", "yml"];

    pub fn load(project: &Project) -> Result<Self, SourceError> {
        let paths = source::list(&project.root, SPECS, &Self::EXTENSIONS)?;
        Self::parse(
            paths.iter().filter_map(|path| Source::read(&project.root, path).transpose()).collect::<Result<_, _>>()?,
        )
    }

    pub fn parse(sources: Vec<Source>) -> Result<Self, SourceError> {
        let files = crate::parallel::map_all(&sources, |source| {
            let document = Document::parse(source)?;
            let read =
                |(id, node): (&str, Node)| Ok((id.to_owned(), Binding::read(&node.named(format!("case `{id}`")))?));
            entries(&document)?.into_iter().map(read).collect::<Result<Vec<_>, SourceError>>()
        });
        let mut specs = Self { sources, bindings: BTreeMap::new() };
        for (file, bindings) in files.into_iter().enumerate() {
            for (id, binding) in bindings? {
                if let Some((_, first)) = specs.bindings.insert(id.clone(), (binding, file)) {
                    let message =
                        format!("case `{id}` is also bound in {}; keep one binding", specs.sources[first].path);
                    return Err(specs.sources[file].error(specs.place(&id).and_then(|(_, line)| line), message));
                }
            }
        }
        Ok(specs)
    }

    pub fn get(&self, id: &str) -> Option<&Binding> {
        self.bindings.get(id).map(|(binding, _)| binding)
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.bindings.keys().map(String::as_str)
    }

    /// The file and line of a binding.
    pub fn place(&self, id: &str) -> Option<(&str, Option<usize>)> {
        let source = &self.sources[self.bindings.get(id)?.1];
        let is_key = |line: &str| {
            let rest = line.trim_start_matches([' ', '"', '\'']).strip_prefix(id);
            rest.is_some_and(|rest| rest.trim_start_matches([' ', '"', '\'']).starts_with(':'))
        };
        Some((&source.path, source.text.lines().position(is_key).map(|index| index + 1)))
    }
}

/// The bindings of a file, at its top level and under `bindings:`.
fn entries<'a>(document: &'a Document) -> Result<Vec<(&'a str, Node<'a>)>, SourceError> {
    let mut entries = Vec::new();
    for (key, node) in document.root().entries()? {
        match key {
            "bindings" => entries.extend(node.entries()?),
            _ if key.contains('#') => entries.push((key, node)),
            _ => {
                let hint = crate::text::suggestion(key, ["bindings"]);
                return Err(node.error(format!("this is not a case id such as features/cart#total{hint}")));
            }
        }
    }
    Ok(entries)
}
