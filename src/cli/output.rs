//! What a command hands back: text or JSON on stdout, and an exit status.

use std::io::{self, Write};

use serde::Serialize;

use crate::report::paint::{BAD, PLAIN, paint};

/// How a command that was able to run ended. One that was not returns an error, which exits 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Pass = 0,
    Fail = 1,
    Interrupted = 130,
}

impl Exit {
    pub fn from_passed(passed: bool) -> Self {
        if passed { Self::Pass } else { Self::Fail }
    }
}

/// Prints text, with its colours if stdout takes them.
pub fn print(text: &str) -> io::Result<()> {
    write(anstream::stdout().lock(), text.as_bytes())
}

/// Prints one JSON document.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut document = serde_json::to_vec_pretty(value)?;
    document.push(b'\n');
    write(io::stdout().lock(), &document)
}

/// A reader that has gone away is no error, so the exit status stays the verdict.
fn write(mut out: impl Write, bytes: &[u8]) -> io::Result<()> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Says on stderr why a command could not do its job.
pub fn complain(message: &str) {
    let line = format!("{} {}\n", paint(BAD.bold(), "error:"), paint(PLAIN, message));
    // There is nowhere left to report a failure of this write.
    let _ = write(anstream::stderr().lock(), line.as_bytes());
}
