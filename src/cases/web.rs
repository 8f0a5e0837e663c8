//! Judges a web case: starts the app, waits until it is ready, runs the spec, and stops the app.

use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::bench::{Bench, INTERRUPTED};
use super::case::Case;
use super::fixtures::Slot;
use super::playwright::{self, Played};
use crate::manifest::{Binding, Readiness, Web};
use crate::process::{self, Ending, Output, Request, Running, quote};
use crate::record::{CaseRecord, Clause, WebArtifacts};
use crate::{interrupt, text};

const BETWEEN_PROBES: Duration = Duration::from_millis(250);
/// Playwright needs Node anyway, and its client knows redirects and TLS.
const GET: &str = "fetch(process.argv[1]).then(
  reply => { console.error('status', reply.status); process.exit(reply.ok ? 0 : 1) },
  error => { console.error(error.cause?.code ?? error.message); process.exit(1) })";

pub fn judge<'a>(bench: &Bench<'a>, case: &Case, binding: &'a Binding, web: &Web) -> CaseRecord {
    if interrupt::requested() {
        return CaseRecord::unjudged(INTERRUPTED);
    }
    let mut slot = Slot::default();
    let judged = bench.fixtures.pristine(binding, bench.config.timeout_for(binding.timeout), &mut slot).map(|dir| {
        let visit = Visit { bench, case, binding, web, dir: &dir };
        visit.judge().unwrap_or_else(|error| CaseRecord::unjudged(format!("The web case could not run: {error}.")))
    });
    if interrupt::requested() { CaseRecord::unjudged(INTERRUPTED) } else { judged.unwrap_or_else(CaseRecord::unjudged) }
}

struct Visit<'a> {
    bench: &'a Bench<'a>,
    case: &'a Case,
    binding: &'a Binding,
    web: &'a Web,
    dir: &'a Path,
}

impl Visit<'_> {
    fn request(&self, script: &str) -> Request {
        self.bench.request(self.binding, script, self.dir)
    }

    fn judge(&self) -> io::Result<CaseRecord> {
        self.lend_packages()?;
        if let Some(url) = &self.web.readiness.url {
            let before = self.probe(Duration::from_secs(5))?;
            if before.ending == Ending::Exit(127) {
                return Ok(CaseRecord::unjudged("Web cases need `node` on PATH; install Node 26."));
            }
            if before.succeeded() {
                return Ok(CaseRecord::unjudged(format!(
                    "Something answered at {url} before the app was started, so the spec would test that instead. \
                     Stop it, or give the app another port."
                )));
            }
        }
        let mut app = Running::start(&Request { timeout: Duration::MAX, ..self.request(&self.web.start) })?;
        let crash = OnceLock::new();
        let played = std::thread::scope(|scope| {
            let visitor = scope.spawn(|| match self.await_readiness(&crash)? {
                Ok(()) => playwright::play(self.request(&playwright::command(&self.web.spec, self.dir))).map(Ok),
                Err(why) => Ok(Err(why)),
            });
            // An app whose output nobody reads would block once the pipe is full.
            while !visitor.is_finished() {
                app.read_for(BETWEEN_PROBES / 10, &mut |_| ())?;
                // `start` may put the app in the background and exit 0.
                if let Some(ending) = app.ending()?.filter(|ending| *ending != Ending::Exit(0)) {
                    crash.get_or_init(|| ending);
                }
            }
            visitor.join().expect("a visit does not panic")
        })?;
        app.stop();
        let app = app.wait(&mut |_| ())?;
        Ok(match (played, crash.get()) {
            (Ok(played), crash) => self.record(&played, crash, &app),
            (Err(why), _) => CaseRecord {
                command: Some(self.web.start.to_string()),
                ..self.failure(why, &app, self.save(None, &app))
            },
        })
    }

    /// Node looks for packages in the folders above, where a fixture in the project would find the project's.
    fn lend_packages(&self) -> io::Result<()> {
        let packages = self.bench.project.path("node_modules");
        let link = self.dir.with_file_name("node_modules");
        if self.binding.fixture.is_some() && packages.is_dir() && !link.exists() {
            std::os::unix::fs::symlink(packages, link)?;
        }
        Ok(())
    }

    fn probe(&self, timeout: Duration) -> io::Result<Output> {
        let script = match &self.web.readiness {
            Readiness { url: Some(url), .. } => format!("node -e {} -- {}", quote(GET), quote(url.trim())),
            Readiness { command, .. } => command.as_deref().unwrap_or("false").to_owned(),
        };
        process::run(&Request { timeout, ..self.request(&script) })
    }

    /// The inner error says why the app is not ready.
    fn await_readiness(&self, crash: &OnceLock<Ending>) -> io::Result<Result<(), String>> {
        let Readiness { url, command, timeout_ms } = &self.web.readiness;
        let (started, limit) = (Instant::now(), Duration::from_millis(timeout_ms.get()));
        loop {
            let probe = self.probe(limit.saturating_sub(started.elapsed()).max(4 * BETWEEN_PROBES))?;
            if let Some(ending) = crash.get() {
                return Ok(Err(format!("the app {ending} before it was ready")));
            }
            if probe.succeeded() {
                return Ok(Ok(()));
            }
            if started.elapsed() >= limit || interrupt::requested() {
                let (limit, sign) = (text::duration(limit), url.as_deref().or(command.as_deref()).unwrap_or_default());
                return Ok(Err(format!("the app was not ready within {limit} ({}){}", sign.trim(), probe.detail())));
            }
            std::thread::sleep(BETWEEN_PROBES);
        }
    }

    fn record(&self, played: &Played, crash: Option<&Ending>, app: &Output) -> CaseRecord {
        let output = &played.output;
        let why = match crash {
            _ if played.never_began() => {
                return CaseRecord::unjudged(format!(
                    "Playwright could not be started; install @playwright/test in the project or the fixture{}",
                    output.detail()
                ));
            }
            Some(ending) => format!("the app {ending} while the spec ran"),
            None if !output.succeeded() => {
                let error = played.first_error().map(|error| format!(": {}", text::head(&text::printable(error), 500)));
                format!("Playwright {}{}", output.ending, error.unwrap_or_else(|| output.detail()))
            }
            None if played.ran_no_test() => "Playwright ran no test; every one was skipped".to_owned(),
            None => {
                let evidence = "the spec passed".to_owned();
                let artifacts = Some(self.attachments(played)).filter(|kept| *kept != WebArtifacts::default());
                let clause = Clause { clause: self.clause(), pass: true, evidence };
                return CaseRecord { artifacts, ..CaseRecord::of_one_clause(clause) };
            }
        };
        let record = self.failure(why, if crash.is_some() { app } else { output }, self.save(Some(played), app));
        CaseRecord { command: Some(playwright::command(&self.web.spec, self.dir)), ..record }
    }

    fn clause(&self) -> String {
        format!("Playwright spec '{}' exits zero", self.web.spec)
    }

    fn failure(&self, evidence: String, output: &Output, artifacts: WebArtifacts) -> CaseRecord {
        let record = CaseRecord::of_one_clause(Clause { clause: self.clause(), pass: false, evidence });
        CaseRecord { output: Some(output.tail()).filter(|tail| !tail.is_empty()), artifacts: Some(artifacts), ..record }
    }

    fn save(&self, played: Option<&Played>, app: &Output) -> WebArtifacts {
        let app_log = self.bench.keep(self.case, "app.log", format!("{}{}", app.stdout, app.stderr).as_bytes()).ok();
        WebArtifacts { app_log, ..played.map(|played| self.attachments(played)).unwrap_or_default() }
    }

    fn attachments(&self, played: &Played) -> WebArtifacts {
        let keep = |name| {
            let file = played.attachment(name)?;
            self.bench.keep(self.case, file.file_name()?.to_str()?, &std::fs::read(&file).ok()?).ok()
        };
        WebArtifacts { trace: keep("trace"), screenshot: keep("screenshot"), app_log: None }
    }
}
