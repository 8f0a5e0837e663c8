//! The spec files, which map case ids to bindings.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use super::binding::Binding;
use crate::project::{Project, SPECS};
use crate::source::{self, Source, SourceError};
use crate::yaml::{Document, Node};

#[derive(Debug, Default)]
pub struct Specs {
    sources: Vec<Source>,
    /// Each binding, and the index of its file.
    bindings: BTreeMap<String, (Binding, usize)>,
    /// For each file, the line of each key that could be a case id.
    lines: OnceLock<Vec<HashMap<String, usize>>>,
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
        let mut specs = Self { sources, ..Self::default() };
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
        let file = self.bindings.get(id)?.1;
        let lines = self.lines.get_or_init(|| self.sources.iter().map(key_lines).collect());
        Some((&self.sources[file].path, lines[file].get(id).copied()))
    }
}

fn key_lines(source: &Source) -> HashMap<String, usize> {
    let key = |(number, line): (usize, &str)| {
        let slug = line.find('#')?;
        let key = &line[..slug + line[slug..].find(':')?];
        Some((key.trim_matches([' ', '"', '\'']).to_owned(), number))
    };
    (1..).zip(source.text.lines()).filter_map(key).collect()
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
