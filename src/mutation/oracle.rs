//! Builds and tests one copy, and says what the result means for a mutant.

use std::io;
use std::path::Path;
use std::time::Duration;

use regex::Regex;

use super::languages::Language;
use crate::process::{self, Ending, Output, Request};
use crate::record::MutantOutcome;
use crate::runners::call::{PlainCall, Runner};
use crate::sandbox::Workspace;

pub struct Oracle {
    pub test: String,
    /// The user's, or the one that goes with a known test command.
    pub build: Option<String>,
    pub has_own_build: bool,
    pub call: Option<PlainCall>,
    pub timeout: Duration,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub build: Duration,
    pub test: Duration,
    pub memory: u64,
}

#[derive(Clone)]
pub struct Attempt {
    pub build: Option<Output>,
    /// None if the build failed.
    pub test: Option<Output>,
}

/// What came of one mutant.
#[derive(Debug, Clone)]
pub struct Trial {
    pub outcome: MutantOutcome,
    pub log: String,
}

/// Why no outcome can be believed.
#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct Untrusted {
    pub why: String,
    /// The end of the output that shows it.
    pub output: String,
}

impl From<io::Error> for Untrusted {
    fn from(error: io::Error) -> Self {
        Self { why: format!("mutation harness could not run: {error}"), output: String::new() }
    }
}

impl Untrusted {
    pub(super) fn shown_by(attempt: &Attempt, why: String) -> Self {
        Self { why, output: attempt.last().tail() }
    }
}

impl Oracle {
    pub fn new(test: &str, build: Option<&str>, root: &Path, timeout: Duration) -> Self {
        let call = PlainCall::parse(test, root);
        let known = call.as_ref().and_then(|call| match call.runner {
            Runner::CARGO if call.arguments.iter().any(|word| word == "--doc") => None,
            Runner::CARGO | Runner::NEXTEST => Some(call.script(&["--no-run"], &[])),
            Runner::GO => Some(call.script(&["-exec", "true"], &[])),
            _ => None,
        });
        Self {
            test: test.to_owned(),
            has_own_build: build.is_some(),
            build: build.map(str::to_owned).or(known),
            call,
            timeout,
        }
    }

    /// The limits for code that is known to be sound.
    pub fn no_limits(&self) -> Limits {
        Limits { build: self.timeout, test: self.timeout, memory: u64::MAX }
    }

    /// Limits that only a mutant gone wrong would meet, given how sound code fared.
    pub fn limits_after(&self, sound: &[Attempt]) -> Limits {
        let longest =
            |outputs: &mut dyn Iterator<Item = &Output>| outputs.map(|output| output.elapsed).max().unwrap_or_default();
        let build = longest(&mut sound.iter().flat_map(|attempt| &attempt.build));
        let test = longest(&mut sound.iter().flat_map(|attempt| &attempt.test));
        let memory = sound
            .iter()
            .flat_map(|attempt| attempt.build.iter().chain(&attempt.test))
            .map(|output| output.peak_memory)
            .max();
        Limits {
            build: self.timeout.min(build * 5 + Duration::from_secs(60)),
            test: self.time_limit(test),
            memory: memory_limit(memory.unwrap_or(0)),
        }
    }

    /// For tests that take `sound` on unmutated code.
    pub fn time_limit(&self, sound: Duration) -> Duration {
        self.timeout.min(sound * 4 + Duration::from_secs(2))
    }

    pub fn attempt(&self, workspace: &Workspace, limits: Limits) -> io::Result<Attempt> {
        let run = |script: &str, timeout| {
            // Printing a backtrace costs more than most tests.
            let request = workspace.request(script, timeout).env("RUST_BACKTRACE", "0");
            process::run(&Request { memory_limit: Some(limits.memory), ..request })
        };
        let build = self.build.as_ref().map(|build| run(build, limits.build)).transpose()?;
        let test = build.as_ref().is_none_or(Output::succeeded).then(|| run(&self.test, limits.test)).transpose()?;
        Ok(Attempt { build, test })
    }
}

/// The memory that only a mutant gone wrong would need, given the most that sound code used.
pub fn memory_limit(peak: u64) -> u64 {
    peak * 3 + (1 << 30)
}

impl Attempt {
    pub fn last(&self) -> &Output {
        self.test.as_ref().or(self.build.as_ref()).expect("one of them ran")
    }

    pub fn passed(&self) -> bool {
        self.test.as_ref().is_some_and(Output::succeeded)
    }

    /// What this attempt means for a mutant in `language`. `sound` is what unmutated code printed.
    pub fn trial(&self, language: Option<&Language>, sound: Option<&Output>) -> Trial {
        // Where the test command builds too, only the compiler's own words tell a refusal from a failed test.
        let is_refusal = |output: &Output| {
            let refusal = language.map(|language| Regex::new(language.refusal).expect("a valid pattern"));
            refusal.is_some_and(|refusal| refusal.is_match(&output.stdout) || refusal.is_match(&output.stderr))
        };
        let outcome = match &self.test {
            None => MutantOutcome::Unviable,
            Some(test) => match test.ending {
                Ending::Exit(0) => MutantOutcome::Survived,
                Ending::Interrupted => MutantOutcome::Unviable,
                Ending::TimedOut(_) | Ending::OutOfMemory(_) => MutantOutcome::Timeout,
                _ if is_refusal(test) && !sound.is_some_and(is_refusal) => MutantOutcome::Unviable,
                _ => MutantOutcome::Killed,
            },
        };
        Trial { outcome, log: self.last().log() }
    }
}
