//! A test runner that stays alive, and runs tests on request. Requests and replies are JSON, one a line.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;

use super::engine::{Answer, Test};
use crate::interrupt;
use crate::process::{Request, Running, starvation};

pub struct Server {
    process: Running,
    /// Holds its sockets.
    folder: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    /// The process that runs the tests.
    Started(i32),
    Reach(Test),
    Passed,
    Failed {
        test: Option<String>,
        log: String,
    },
    Endless(Option<String>),
}

impl Server {
    pub fn start(request: Request, folder: PathBuf) -> io::Result<Self> {
        let script = format!("exec >/dev/null 2>&1; {}", request.script);
        Ok(Self { process: Running::start(&Request { script, ..request.env("RATCHET_SERVER", &folder) })?, folder })
    }

    /// Positions in the answer are 0, for the caller to fill in.
    pub fn ask(&self, socket: &str, request: &serde_json::Value, limit: Duration, reach: &mut Vec<Test>) -> Answer {
        self.converse(socket, request, limit, reach).unwrap_or(Answer::Unclear)
    }

    fn converse(
        &self,
        socket: &str,
        request: &serde_json::Value,
        limit: Duration,
        reach: &mut Vec<Test>,
    ) -> io::Result<Answer> {
        let started = Instant::now();
        let may_wait =
            || started.elapsed() < limit && matches!(self.process.ending(), Ok(None)) && !interrupt::requested();
        let mut stream = loop {
            match UnixStream::connect(self.folder.join(socket)) {
                Err(error) if error.kind() != io::ErrorKind::InvalidInput && may_wait() => {
                    std::thread::sleep(Duration::from_millis(5));
                }
                connected => break connected?,
            }
        };
        stream.write_all(format!("{request}\n").as_bytes())?;
        stream.set_read_timeout(Some(Duration::from_millis(50)))?;
        let (mut stream, mut line, mut runner) = (BufReader::new(stream), Vec::new(), None);
        loop {
            match stream.read_until(b'\n', &mut line) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock && may_wait() => continue,
                Err(_) => break,
                Ok(_) => {}
            }
            match serde_json::from_slice(&std::mem::take(&mut line))? {
                Message::Started(pid) => runner = Pid::from_raw(pid),
                Message::Reach(test) => reach.push(test),
                Message::Passed => return Ok(Answer::Passed),
                Message::Endless(name) => return Ok(Answer::Endless { ran: 0, name }),
                Message::Failed { test, log } => {
                    let log = format!("exit code: 1\n\n--- stdout ---\n{log}\n");
                    return Ok(Answer::Failed { culprit: 0, ran: 0, name: test, log });
                }
            }
        }
        let Some(runner) = runner.filter(|_| started.elapsed() >= limit) else { return Ok(Answer::Unclear) };
        let answer = Answer::late(limit, starvation(runner), 0);
        kill_process(runner, Signal::KILL)?;
        Ok(answer)
    }
}
