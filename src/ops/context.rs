//! What an operation may reach: files and the store.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::error::Error;
use crate::dataset::Source;
use crate::store::results::{Filter, Kind, NewRecord, Record, Store};
use crate::text;

const DATA_ENDINGS: [&str; 5] = ["csv", "tsv", "json", "jsonl", "ndjson"];

/// Which files a caller may have read.
pub enum Access {
    /// Any that the user can read, and `-` for standard input.
    Unconfined,
    /// Data files in this folder or below it. Relative paths start there.
    Below(PathBuf),
}

pub struct Context {
    pub access: Access,
    pub store: Store,
    /// The operations on offer.
    pub operations: Vec<&'static str>,
    /// Whether the store may be used at all.
    pub stateful: bool,
}

impl Context {
    pub(super) fn open(&self, path: &Path) -> Result<Source<'static>, Error> {
        let name = path.display().to_string();
        let root = match &self.access {
            Access::Unconfined if name == "-" => return Ok(Source::new("standard input", io::stdin())),
            Access::Unconfined => return Ok(Source::open(&name, path)?),
            Access::Below(root) => root,
        };
        // An error lists a file's first line as its columns, which for `.env` would be a secret.
        let is_data =
            |file: &Path| file.extension().is_some_and(|end| DATA_ENDINGS.iter().any(|e| end.eq_ignore_ascii_case(e)));
        let real = root.join(path).canonicalize().ok();
        // Some clients start servers in `/`, which is nobody's project.
        match real.filter(|real| real.starts_with(root) && root.parent().is_some() && real.is_file() && is_data(real)) {
            Some(real) => Ok(Source::open(&name, &real)?),
            None => Err(Error::Arguments(format!(
                "{name}: not a data file ({}) inside the project {}; move it there, or start the server with -C",
                DATA_ENDINGS.join(", "),
                root.display()
            ))),
        }
    }

    /// The record with this id or, failing that, the newest with this name.
    pub(super) fn find(&mut self, kind: Kind, key: &str) -> Result<Record, Error> {
        let what = kind.name().replace('_', " ");
        if !self.stateful {
            return Err(Error::Arguments(format!("a stateless server keeps no {what}; pass the data itself")));
        }
        for (id, name) in [(Some(key), None), (None, Some(key))] {
            if let Some(record) =
                self.store.list(kind, &Filter { id, name, limit: Some(1), ..Filter::default() })?.pop()
            {
                return Ok(record);
            }
        }
        let recent = self.store.list(kind, &Filter { limit: Some(200), ..Filter::default() })?;
        let suggestion = text::suggestion(key, recent.iter().map(|record| record.name.as_str()));
        Err(Error::NotFound { what, key: key.to_owned(), suggestion })
    }

    /// [`find`](Self::find) for operations that take an id or a name.
    pub(super) fn find_either(&mut self, kind: Kind, keys: [&Option<String>; 2]) -> Result<Option<Record>, Error> {
        match keys {
            [Some(_), Some(_)] => Err(Error::Arguments(format!("give {0}_id or {0}_name, not both", kind.name()))),
            [Some(key), None] | [None, Some(key)] => self.find(kind, key).map(Some),
            [None, None] => Ok(None),
        }
    }

    pub(super) fn add(
        &mut self,
        kind: Kind,
        (name, tags): (&str, &[String]),
        body: Value,
        parts: Vec<(&'static str, String)>,
    ) -> Result<Record, Error> {
        if name.trim().is_empty() {
            return Err(Error::arguments("the name is empty; give one to find the record by"));
        }
        Ok(self.store.add(NewRecord { kind, name, tags, body, parts })?)
    }

    /// A part that every record of its kind has.
    pub(super) fn part<T: serde::de::DeserializeOwned>(&mut self, record: &Record, name: &str) -> Result<T, Error> {
        let gone = || Error::NotFound { what: name.to_owned(), key: record.id.clone(), suggestion: String::new() };
        self.store.part(&record.id, name)?.ok_or_else(gone)
    }
}
