//! Cuts a stream into chunks of whole rows and hands them to threads.
//!
//! The cuts depend on the bytes alone, never on the threads or on how reads return, so neither can change a score.

use std::io::{self, Read};
use std::sync::Mutex;
use std::{panic, thread};

use super::error::{Fault, Problem};
use crate::metrics::Place;

pub(super) const ROW_LIMIT: usize = 16 << 20;

#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    pub threads: usize,
    pub chunk_bytes: usize,
}

impl Plan {
    /// Chunks fit a core's own cache.
    pub const SERIAL: Self = Self { threads: 1, chunk_bytes: 256 << 10 };

    /// Reading is serial, so more than eight threads would only add their tables of labels to the memory.
    pub fn parallel() -> Self {
        Self { threads: thread::available_parallelism().map_or(1, usize::from).min(8), ..Self::SERIAL }
    }
}

/// Whole rows, each ending in a line feed, unless the last has an open quote.
pub(super) struct Chunk<'a> {
    pub bytes: &'a [u8],
    pub first_line: u64,
    pub index: u64,
}

pub(super) struct Chunks<R, F> {
    reader: R,
    /// Finds the end of the last whole row.
    boundary: F,
    /// The start of a row that the last chunk did not finish.
    carried: Vec<u8>,
    line: u64,
    index: u64,
    ended: bool,
}

/// Reads until `buffer` is full or the stream ends.
fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

impl<R: Read + Send, F: Fn(&[u8]) -> Option<usize> + Send> Chunks<R, F> {
    pub fn new(reader: R, first_line: u64, boundary: F) -> Self {
        Self { reader, boundary, carried: Vec::new(), line: first_line, index: 0, ended: false }
    }

    fn next<'a>(&mut self, buffer: &'a mut Vec<u8>, size: usize) -> Result<Option<Chunk<'a>>, Fault> {
        if self.ended {
            return Ok(None);
        }
        let mut filled = self.carried.len();
        let mut wanted = (filled + size).min(ROW_LIMIT + 1);
        buffer.resize(wanted, 0);
        buffer[..filled].copy_from_slice(&self.carried);
        let end = loop {
            filled += fill(&mut self.reader, &mut buffer[filled..])?;
            if filled < wanted {
                self.ended = true;
                buffer[filled] = b'\n';
                filled += 1;
                break filled;
            }
            match (self.boundary)(buffer) {
                Some(end) => break end,
                None if wanted > ROW_LIMIT => return Err(Problem::LongRow.at(Place::Line(self.line))),
                None => wanted = (2 * wanted).min(ROW_LIMIT + 1),
            }
            buffer.resize(wanted, 0);
        };
        self.carried.clear();
        self.carried.extend_from_slice(&buffer[end..filled]);
        let chunk = Chunk { bytes: &buffer[..end], first_line: self.line, index: self.index };
        self.line += memchr::memchr_iter(b'\n', chunk.bytes).count() as u64;
        self.index += 1;
        Ok(Some(chunk))
    }

    /// Has workers from `new` take the chunks, and returns them; or the fault that comes first in the stream.
    pub fn share<W: Send>(
        self,
        plan: Plan,
        new: impl Fn() -> W + Sync,
        take: impl Fn(&mut W, &Chunk<'_>) -> Result<(), Fault> + Sync,
    ) -> Result<Vec<W>, Fault> {
        let shared = Mutex::new(self);
        let lock = || shared.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let work = |on_second_chunk: &mut dyn FnMut()| {
            let (mut worker, mut buffer) = (new(), Vec::new());
            let failure = loop {
                let mut chunks = lock();
                let index = chunks.index;
                let chunk = match chunks.next(&mut buffer, plan.chunk_bytes) {
                    Ok(Some(chunk)) => chunk,
                    Ok(None) => return Ok(worker),
                    Err(fault) => {
                        chunks.ended = true;
                        return Err((index, fault));
                    }
                };
                drop(chunks);
                if index == 1 {
                    on_second_chunk();
                }
                if let Err(fault) = take(&mut worker, &chunk) {
                    break (index, fault);
                }
            };
            lock().ended = true;
            Err(failure)
        };
        let mut outcomes = Vec::new();
        thread::scope(|scope| {
            // Small files are done before a thread could start. If one cannot start, the others do its share.
            let mut helpers = Vec::new();
            let helper = || thread::Builder::new().spawn_scoped(scope, || work(&mut || {})).ok();
            outcomes.push(work(&mut || helpers.extend((1..plan.threads).filter_map(|_| helper()))));
            outcomes
                .extend(helpers.into_iter().map(|it| it.join().unwrap_or_else(|panic| panic::resume_unwind(panic))));
        });
        outcomes.sort_by_key(|outcome| outcome.as_ref().err().map(|(index, _)| *index));
        outcomes.into_iter().map(|outcome| outcome.map_err(|(_, fault)| fault)).collect()
    }
}
