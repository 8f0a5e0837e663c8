//! Runs a command in its own process group, watches it, and ends all of it.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, Stdio};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::capture::Capture;
use super::request::{Ending, GIT_LOCATION_VARIABLES, MUTANT_VARIABLES, Output, Request};
use super::{groups, memory};
use crate::interrupt;

/// How often the clock, Ctrl-C and memory are looked at.
const TICK: Duration = Duration::from_millis(25);
/// From TERM to KILL.
const TERM_GRACE: Duration = Duration::from_secs(2);
/// How long output is awaited from a child that outlives the command.
const PIPE_GRACE: Duration = Duration::from_millis(500);
/// Enough to empty the largest pipe, so that what the command itself wrote is read however slow the machine is.
const LAST_READS: usize = 17;

/// The seam through which evaluators run commands.
pub trait Shell: Sync {
    /// `tap` sees all of stdout, whatever the bound on what is kept.
    fn run(&self, request: &Request, tap: &mut dyn FnMut(&[u8])) -> io::Result<Output>;
}

pub struct Bash;

impl Shell for Bash {
    fn run(&self, request: &Request, tap: &mut dyn FnMut(&[u8])) -> io::Result<Output> {
        let mut running = Running::start(request)?;
        let mut output = running.wait(tap)?;
        let leader = running.leader;
        drop(running);
        output.left_a_process = groups::has_stray_since(leader);
        Ok(output)
    }
}

pub fn run(request: &Request) -> io::Result<Output> {
    Bash.run(request, &mut |_| ())
}

/// A started command. Dropping it ends its whole process group.
pub struct Running {
    child: Child,
    leader: Pid,
    pipes: [Option<OwnedFd>; 2],
    captures: [Capture; 2],
    /// Threads that discard what children print after the command has ended.
    drains: Vec<JoinHandle<io::Result<u64>>>,
    started: Instant,
    timeout: Duration,
    memory_limit: Option<u64>,
}

impl Running {
    pub fn start(request: &Request) -> io::Result<Self> {
        let mut command = groups::bash();
        command.args(["-c", "--", &request.script]).current_dir(&request.dir);
        for name in GIT_LOCATION_VARIABLES.into_iter().chain(MUTANT_VARIABLES) {
            command.env_remove(name);
        }
        command.envs(request.env.iter().map(|(name, value)| (name, value)));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(input) = &request.stdin {
            // A file, unlike a pipe, cannot block us when the command does not read it.
            let mut file = tempfile::tempfile()?;
            file.write_all(input.as_bytes())?;
            file.rewind()?;
            command.stdin(file);
        }
        let mut child = groups::start(&mut command)
            .map_err(|error| io::Error::new(error.kind(), format!("cannot start bash: {error}")))?;
        Ok(Self {
            leader: Pid::from_child(&child),
            pipes: [child.stdout.take().map(Into::into), child.stderr.take().map(Into::into)],
            child,
            captures: Default::default(),
            drains: Vec::new(),
            started: Instant::now(),
            timeout: request.timeout,
            memory_limit: request.memory_limit,
        })
    }

    /// Waits for the command itself. Children that it leaves behind live until this value is dropped.
    pub fn wait(&mut self, tap: &mut dyn FnMut(&[u8])) -> io::Result<Output> {
        let mut peak_memory = 0;
        let mut measured = Instant::now();
        let mut pause = Duration::from_micros(20);
        let mut starvation = None;
        let ending = loop {
            if self.pipes.iter().any(Option::is_some) {
                self.read_for(TICK, tap)?;
            } else {
                // The pipes close a moment before the status is there.
                std::thread::sleep(pause);
                pause = TICK.min(pause * 2);
            }
            if let Some(ending) = self.ending()? {
                break ending;
            }
            if self.memory_limit.is_some() && measured.elapsed() > 2 * TICK {
                peak_memory = memory::resident(self.leader).max(peak_memory);
                measured = Instant::now();
            }
            let reason = match self.memory_limit {
                _ if interrupt::requested() => Ending::Interrupted,
                _ if self.started.elapsed() > self.timeout => Ending::TimedOut(self.timeout),
                Some(limit) if peak_memory > limit => Ending::OutOfMemory(limit),
                _ => continue,
            };
            starvation = memory::starvation(self.leader);
            self.stop();
            break reason;
        };
        let elapsed = self.started.elapsed();
        for _ in 0..LAST_READS {
            if self.pipes.iter().any(Option::is_some) {
                self.read_for(TICK, tap)?;
            }
        }
        while self.pipes.iter().any(Option::is_some) && self.started.elapsed() < elapsed + PIPE_GRACE {
            self.read_for(TICK, tap)?;
        }
        // A server that was left running would otherwise block on its log once the pipe is full.
        for pipe in self.pipes.iter_mut().filter_map(Option::take) {
            self.drains.push(std::thread::spawn(|| io::copy(&mut File::from(pipe), &mut io::sink())));
        }
        let [stdout, stderr] = std::mem::take(&mut self.captures).map(Capture::into_text);
        Ok(Output { ending, stdout, stderr, elapsed, peak_memory, starvation, left_a_process: true })
    }

    /// How the command ended, if it has. The process is not reaped, so its group's id cannot pass to a stranger.
    pub fn ending(&self) -> io::Result<Option<Ending>> {
        let status =
            waitid(WaitId::Pid(self.leader), WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT)?;
        Ok(status.map(|status| match status.exit_status() {
            Some(code) => Ending::Exit(code),
            None => Ending::Signal(status.terminating_signal().unwrap_or_default()),
        }))
    }

    /// Takes what output there is, waiting at most `patience` for some.
    pub fn read_for(&mut self, patience: Duration, tap: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        let mut watched: Vec<PollFd> = self.pipes.iter().flatten().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
        match poll(&mut watched, Timespec::try_from(patience).ok().as_ref()) {
            Err(rustix::io::Errno::INTR) => return Ok(()),
            result => result?,
        };
        let ready: Vec<bool> = watched.iter().map(|fd| !fd.revents().is_empty()).collect();
        let open = self.pipes.iter_mut().enumerate().filter(|(_, pipe)| pipe.is_some());
        for ((stream, pipe), _) in open.zip(ready).filter(|(_, ready)| *ready) {
            let mut buffer = [std::mem::MaybeUninit::uninit(); 64 << 10];
            let (bytes, _) = rustix::io::read(pipe.as_ref().expect("it is open"), &mut buffer)?;
            if bytes.is_empty() {
                *pipe = None;
            } else if stream == 0 {
                tap(bytes);
            }
            self.captures[stream].push(bytes);
        }
        Ok(())
    }

    /// TERM, a short wait, then KILL.
    pub fn stop(&mut self) {
        // A signal fails only when the group is gone already.
        let _ = kill_process_group(self.leader, Signal::TERM);
        let asked = Instant::now();
        while self.is_busy() && asked.elapsed() < TERM_GRACE && self.read_for(TICK / 5, &mut |_| ()).is_ok() {}
        let _ = kill_process_group(self.leader, Signal::KILL);
    }

    /// The command, or a child that holds its output, is alive.
    fn is_busy(&self) -> bool {
        matches!(self.ending(), Ok(None))
            || self.pipes.iter().any(Option::is_some)
            || self.drains.iter().any(|drain| !drain.is_finished())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.is_busy() {
            self.stop();
        }
        let _ = kill_process_group(self.leader, Signal::KILL);
        let _ = self.child.wait();
        groups::forget(self.leader);
    }
}
