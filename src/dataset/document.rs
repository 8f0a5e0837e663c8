//! Reads JSON that is not one row a line: a list of rows, an object around such a list, or an object of columns.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::chunks::ROW_LIMIT;
use super::columns::{Need, Wanted};
use super::error::{Fault, Problem};
use super::json;
use super::objects::Objects;
use super::row::Sink;
use crate::metrics::Place;

/// How far the parser has read.
#[derive(Default)]
struct Progress {
    line_feeds: Cell<u64>,
    /// Bytes since the last whole row or value.
    pending: Cell<usize>,
    last_byte: Cell<u8>,
}

/// serde_json takes one byte at a time from this, so the count of lines is exact.
struct Counted<'a, R> {
    bytes: BufReader<R>,
    progress: &'a Progress,
}

impl<R: Read> Read for Counted<'_, R> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(&byte), Some(slot)) = (self.bytes.fill_buf()?.first(), buffer.first_mut()) else { return Ok(0) };
        self.bytes.consume(1);
        *slot = byte;
        let Progress { line_feeds, pending, last_byte } = self.progress;
        last_byte.set(byte);
        line_feeds.update(|count| count + u64::from(byte == b'\n'));
        pending.update(|count| count + 1);
        if pending.get() > ROW_LIMIT { Err(io::Error::other(Problem::LongRow.to_string())) } else { Ok(1) }
    }
}

/// A list of values, or an object of them as pandas writes. It waits in memory for the other columns.
#[derive(Default)]
struct Column {
    text: String,
    ends: Vec<usize>,
    keys: String,
}

impl Column {
    fn push(&mut self, value: &RawValue) {
        self.text.push_str(value.get());
        self.ends.push(self.text.len());
    }

    fn get(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]]
    }
}

enum Member {
    Scalar(Value),
    Column(Column),
    /// A list of rows, all read by now.
    Rows,
}

struct Document<'a, S> {
    rows: Objects<'a, S>,
    wanted: Wanted<'a>,
    progress: &'a Progress,
    /// serde's errors carry only text, so ours wait here.
    fault: Option<Fault>,
}

pub(super) fn read<S: Sink>(reader: impl Read, wanted: Wanted<'_>, sink: S) -> Result<Vec<S>, Fault> {
    let progress = Progress::default();
    let mut parser =
        serde_json::Deserializer::from_reader(Counted { bytes: BufReader::new(reader), progress: &progress });
    let mut document = Document { rows: Objects::new(wanted, sink), wanted, progress: &progress, fault: None };
    while parser.end().is_err() {
        if let Err(error) = (Part { document: &mut document, name: None }).deserialize(&mut parser) {
            let place = Place::Line(progress.line_feeds.get() + 1);
            return Err(document.fault.unwrap_or_else(|| match error.is_io() {
                true if progress.pending.get() > ROW_LIMIT => Problem::LongRow.at(place),
                true => Problem::Io(error.into()).into(),
                false if !error.is_eof() && matches!(progress.last_byte.get(), b'N' | b'I') => {
                    Problem::NotFinite.at(place)
                }
                false => Problem::json(&error).at(Place::Line(error.line() as u64)),
            }));
        }
    }
    Objects::finish(vec![document.rows])
}

impl<S: Sink> Document<'_, S> {
    fn stop<E: de::Error>(&mut self, fault: Fault) -> E {
        self.fault = Some(fault);
        E::custom("stopped")
    }

    fn line(&self) -> u64 {
        self.progress.line_feeds.get() + 1
    }

    fn row(&mut self, value: &RawValue) -> Result<(), Fault> {
        let text = value.get().as_bytes();
        let line = self.line() - memchr::memchr_iter(b'\n', text).count() as u64;
        self.rows.object(text, Place::Line(line))
    }

    fn is_row(&self, value: &RawValue) -> bool {
        json::members(value.get().as_bytes()).is_some_and(|(names, _)| names.iter().any(|name| self.wanted.fits(name)))
    }

    /// An eval set keeps every column. Scoring needs only three.
    fn keeps(&self, name: &str) -> bool {
        self.wanted.need == Need::Truth || self.wanted.fits(name) || Wanted::is_id(name)
    }

    /// An outermost object has either held a list of rows, or is a set of columns, or is itself a row.
    fn object(&mut self, members: Vec<(String, Member)>, line: u64) -> Result<(), Fault> {
        let (mut scalars, mut names, mut columns, mut tables) = (Map::new(), Vec::new(), Vec::new(), Vec::new());
        for (name, member) in members {
            match member {
                Member::Scalar(value) => drop(scalars.insert(name, value)),
                Member::Rows => tables.push(name),
                Member::Column(column) => {
                    names.push(name);
                    columns.push(column);
                }
            }
        }
        match &tables[..] {
            [first, second, ..] => Err(Problem::TwoTables(first.clone(), second.clone()).into()),
            [_] => Ok(()),
            [] if names.iter().any(|name| self.wanted.fits(name)) => self.columns(&names, &columns),
            [] if self.wanted.need == Need::Truth && !names.is_empty() => {
                Err(Problem::NestedInStream.at(Place::Line(line)))
            }
            [] => {
                scalars.extend(names.into_iter().map(|name| (name, Value::Null)));
                self.rows.object(Value::Object(scalars).to_string().as_bytes(), Place::Line(line))
            }
        }
    }

    fn columns(&mut self, names: &[String], columns: &[Column]) -> Result<(), Fault> {
        let picked: Vec<usize> = self.wanted.pick(names)?.into_iter().flatten().collect();
        let (name, first) = (&names[picked[0]], &columns[picked[0]]);
        for (other_name, other) in picked.iter().map(|&index| (names[index].clone(), &columns[index])) {
            if other.ends.len() != first.ends.len() {
                return Err(Problem::Lengths(name.clone(), first.ends.len(), other_name, other.ends.len()).into());
            } else if other.keys != first.keys {
                return Err(Problem::Keys(name.clone(), other_name).into());
            }
        }
        let keys = names.iter().map(|name| format!("{}:", Value::from(name.as_str())));
        let full: Vec<_> = keys.zip(columns).filter(|(_, column)| column.ends.len() == first.ends.len()).collect();
        let mut row = String::new();
        for index in 0..first.ends.len() {
            row.clear();
            for (key, column) in &full {
                row.extend([if row.is_empty() { "{" } else { "," }, key, column.get(index)]);
            }
            row.push('}');
            self.rows.object(row.as_bytes(), Place::Row(index as u64 + 1))?;
        }
        Ok(())
    }
}

/// An outermost value, or the member of an outermost object that has `name`.
struct Part<'d, 'a, S> {
    document: &'d mut Document<'a, S>,
    name: Option<&'d str>,
}

impl<S: Sink> Part<'_, '_, S> {
    fn scalar<E: de::Error>(self, value: impl Into<Value>) -> Result<Member, E> {
        let place = Place::Line(self.document.line());
        self.name
            .map(|_| Member::Scalar(value.into()))
            .ok_or_else(|| self.document.stop(Problem::NotAnObject.at(place)))
    }
}

impl<'de, S: Sink> DeserializeSeed<'de> for Part<'_, '_, S> {
    type Value = Member;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Member, D::Error> {
        self.document.progress.pending.set(0);
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E: de::Error>(self, value: $type) -> Result<Member, E> {
            self.scalar(value)
        })*
    };
}

impl<'de, S: Sink> Visitor<'de> for Part<'_, '_, S> {
    type Value = Member;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("rows or columns")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: de::Error>(self) -> Result<Member, E> {
        self.scalar(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Member, A::Error> {
        let Self { document, name } = self;
        let (mut column, mut holds_rows) = (Column::default(), name.is_none().then_some(true));
        let kept = name.is_some_and(|name| document.keeps(name));
        while let Some(value) = list.next_element::<Box<RawValue>>()? {
            document.progress.pending.set(0);
            if *holds_rows.get_or_insert_with(|| document.is_row(&value)) {
                document.row(&value).map_err(|fault| document.stop(fault))?;
            } else if kept {
                column.push(&value);
            }
        }
        Ok(if holds_rows == Some(true) { Member::Rows } else { Member::Column(column) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Member, A::Error> {
        let Self { document, name } = self;
        let Some(name) = name else {
            let (line, mut members) = (document.line(), Vec::new());
            while let Some(name) = object.next_key::<String>()? {
                let member = object.next_value_seed(Part { document, name: Some(&name) })?;
                members.push((name, member));
            }
            return document.object(members, line).map(|()| Member::Rows).map_err(|fault| document.stop(fault));
        };
        let (mut column, kept) = (Column::default(), document.keeps(name));
        while let Some(key) = object.next_key::<String>()? {
            document.progress.pending.set(0);
            if kept {
                column.keys.extend([&key, "\n"]);
                column.push(&object.next_value::<Box<RawValue>>()?);
            } else {
                object.next_value::<IgnoredAny>()?;
            }
        }
        Ok(Member::Column(column))
    }
}
