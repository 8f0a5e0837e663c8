//! Adds, finds and deletes records. None is ever overwritten: under a name that is used again, the newest counts.

use rusqlite::{OptionalExtension, named_params, params};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::database::{Cause, Error, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Result,
    Baseline,
    Benchmark,
    EvalSet,
    Progress,
    Metric,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Result, Self::Baseline, Self::Benchmark, Self::EvalSet, Self::Progress, Self::Metric];

    pub fn name(self) -> &'static str {
        match self {
            Self::Result => "result",
            Self::Baseline => "baseline",
            Self::Benchmark => "benchmark",
            Self::EvalSet => "eval_set",
            Self::Progress => "progress",
            Self::Metric => "metric",
        }
    }

    /// What its ids start with.
    pub fn prefix(self) -> String {
        format!("{}-", self.name().replace('_', "-"))
    }
}

pub struct NewRecord<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub tags: &'a [String],
    pub body: Value,
    /// Large contents by name, which are read only on request.
    pub parts: Vec<(&'static str, String)>,
}

#[derive(Debug, Clone)]
pub struct Record<Body = Map<String, Value>> {
    pub kind: Kind,
    pub id: String,
    pub name: String,
    pub created_at: String,
    pub tags: Vec<String>,
    pub body: Body,
}

#[derive(Debug, Default)]
pub struct Filter<'a> {
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    /// Part of the name, in any letter case.
    pub query: Option<&'a str>,
    /// A record must have them all.
    pub tags: &'a [String],
    pub limit: Option<u32>,
}

impl Store {
    pub fn add(&mut self, new: NewRecord<'_>) -> Result<Record, Error> {
        let NewRecord { kind, name, tags, body, parts } = new;
        let now = jiff::Timestamp::now();
        // fastrand's seed comes from the clock and the thread, which processes that start together can share.
        let unique = [now.as_nanosecond().to_string(), std::process::id().to_string(), fastrand::u64(..).to_string()];
        let (id, created_at) = (kind.prefix() + &crate::text::digest(unique, 12), format!("{now:.0}"));
        self.write(|transaction| {
            let insert =
                "INSERT INTO records (id, kind, name, created_at, tags_json, body_json) VALUES (?, ?, ?, ?, ?, ?)";
            let values = params![id, kind.name(), name, created_at, serde_json::to_string(tags)?, body.to_string()];
            let seq = transaction.prepare_cached(insert)?.insert(values)?;
            for tag in tags {
                transaction.prepare_cached("INSERT OR IGNORE INTO tags VALUES (?, ?)")?.execute(params![seq, tag])?;
            }
            for (part, content) in &parts {
                transaction
                    .prepare_cached("INSERT INTO parts VALUES (?, ?, ?)")?
                    .execute(params![seq, part, content])?;
            }
            Ok(Record {
                kind,
                id,
                name: name.to_owned(),
                created_at,
                tags: tags.to_vec(),
                body: serde_json::from_value(body)?,
            })
        })
    }

    /// Calls `visit` with each matching record, newest first.
    pub fn each<Body: DeserializeOwned>(
        &mut self,
        kind: Kind,
        filter: &Filter<'_>,
        mut visit: impl FnMut(Record<Body>),
    ) -> Result<(), Error> {
        // Separate statements, because one with optional conditions could use neither index.
        let (key, value) = match (filter.id, filter.name) {
            (Some(id), _) => ("id = :key", id),
            (None, Some(name)) => ("name = :key", name),
            (None, None) => (":key = ''", ""),
        };
        let query = format!(
            "SELECT id, name, created_at, tags_json, body_json FROM records WHERE kind = :kind AND {key}
             AND (:tags = '[]' OR NOT EXISTS (SELECT 1 FROM json_each(:tags) AS wanted
                  WHERE NOT EXISTS (SELECT 1 FROM tags WHERE seq = records.seq AND tag = wanted.value)))
             ORDER BY seq DESC"
        );
        let part_of_name = filter.query.map(str::to_lowercase);
        self.read(|snapshot| {
            let (mut statement, tags) = (snapshot.prepare_cached(&query)?, serde_json::to_string(filter.tags)?);
            let mut rows = statement.query(named_params! {":kind": kind.name(), ":key": value, ":tags": tags})?;
            let mut room = filter.limit.unwrap_or(u32::MAX);
            while room > 0
                && let Some(row) = rows.next()?
            {
                let name: String = row.get(1)?;
                // SQLite folds the case of ASCII letters only.
                if part_of_name.as_ref().is_none_or(|part| name.to_lowercase().contains(part)) {
                    let (tags, body) = (decode(row.get(3)?)?, decode(row.get(4)?)?);
                    visit(Record { kind, id: row.get(0)?, name, created_at: row.get(2)?, tags, body });
                    room -= 1;
                }
            }
            Ok(())
        })
    }

    /// The matching records, newest first.
    pub fn list(&mut self, kind: Kind, filter: &Filter<'_>) -> Result<Vec<Record>, Error> {
        let mut records = Vec::new();
        self.each(kind, filter, |record| records.push(record))?;
        Ok(records)
    }

    pub fn part<T: DeserializeOwned>(&mut self, id: &str, name: &str) -> Result<Option<T>, Error> {
        self.read(|snapshot| {
            let query = "SELECT content FROM parts JOIN records USING (seq) WHERE id = ? AND parts.name = ?";
            snapshot.prepare_cached(query)?.query_row([id, name], |row| row.get(0)).optional()?.map(decode).transpose()
        })
    }

    pub fn delete(&mut self, record: &Record) -> Result<(), Error> {
        self.write(|transaction| Ok(transaction.execute("DELETE FROM records WHERE id = ?", [&record.id]).map(drop)?))
    }

    pub fn count(&mut self, kind: Kind) -> Result<u64, Error> {
        let query = "SELECT count(*) FROM records WHERE kind = ?";
        self.read(|snapshot| Ok(snapshot.query_row(query, [kind.name()], |row| row.get::<_, i64>(0))?.unsigned_abs()))
    }
}

fn decode<T: DeserializeOwned>(json: String) -> Result<T, Cause> {
    Ok(serde_json::from_str(&json)?)
}
