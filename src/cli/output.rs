//! What a command hands back: text or JSON on stdout, and an exit status.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use crate::report::paint::{BAD, PLAIN, paint};
use crate::report::{json, workflow};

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
    let text = inert(text);
    // Stripped on the way out, a long text would cost a system call for each line.
    let plain = anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never;
    print_verbatim(&if plain { anstream::adapter::strip_str(&text).to_string().into() } else { text })
}

/// Prints a document as it is. It must hold nothing that a CI runner would obey, unless that is meant.
pub fn print_verbatim(document: &str) -> io::Result<()> {
    write(io::stdout().lock(), document.as_bytes())
}

/// The same on stderr.
pub fn say_verbatim(lines: &str) -> io::Result<()> {
    write(io::stderr().lock(), lines.as_bytes())
}

fn inert(text: &str) -> Cow<'_, str> {
    if workflow::is_on_github() { workflow::defuse(text).into() } else { text.into() }
}

/// Prints one JSON document.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print_verbatim(&json::document(value)?)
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
    let _ = write(anstream::stderr().lock(), inert(&line).as_bytes());
}
