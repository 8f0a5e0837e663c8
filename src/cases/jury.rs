//! Puts cases to juries of agents, and counts the votes.

use std::path::Path;

use super::bench::{Bench, INTERRUPTED};
use super::case::Case;
use super::fixtures::Slot;
use super::{question, reply};
use crate::agent::{Agent, HOW_TO_CONFIGURE};
use crate::config::Quorum;
use crate::manifest::{Binding, Judged};
use crate::process::{self, Ending, Output, Request};
use crate::progress::Progress;
use crate::record::{Abstention, CaseRecord, Clause, Verdict, Vote};
use crate::{interrupt, parallel, text};

/// The most jurors that sit at once only because one jury is that large.
const WIDEST: usize = 16;

struct Trial<'a> {
    case: &'a Case,
    binding: &'a Binding,
    rubric: Vec<String>,
    prompt: String,
    seats: usize,
    quorum: Quorum,
}

type Ballot = Result<Vote, Abstention>;

/// The record of each case, in order. `jobs` is the user's limit, if there is one.
pub fn judge<'a>(
    bench: &Bench<'a>,
    cases: &[(&'a Case, &'a Binding, &Judged)],
    jobs: Option<usize>,
) -> Vec<CaseRecord> {
    if cases.is_empty() {
        return Vec::new();
    }
    let agent = Agent::configured(bench.config).ok_or_else(|| format!("no agent is configured; {HOW_TO_CONFIGURE}"));
    let command = match agent.and_then(|agent| agent.judging_command()) {
        Ok(command) => command,
        Err(why) => return vec![CaseRecord::unjudged(format!("No jury could sit: {why}.")); cases.len()],
    };
    let trials: Vec<Trial> = (cases.iter())
        .map(|&(case, binding, judged)| {
            let (rubric, (seats, quorum)) = (question::rubric(case, judged), judged.jury.resolve(&bench.config.jury));
            let seats = if rubric.is_empty() { 0 } else { seats };
            Trial { case, binding, prompt: question::prompt(case, judged, &rubric), rubric, seats, quorum }
        })
        .collect();
    let seats: Vec<_> = trials.iter().flat_map(|trial| (1..=trial.seats).map(move |juror| (trial, juror))).collect();
    // A juror waits on a network, so the CPU count is no reason to seat a jury in turns.
    let largest = trials.iter().map(|trial| trial.seats.min(WIDEST)).fold(parallel::cpu_count(), usize::max);
    let progress = Progress::counting("Votes", seats.len());
    let ballots =
        parallel::map(&mut vec![(); jobs.unwrap_or(largest).min(seats.len())], &seats, |(), (trial, juror)| {
            let ballot = poll(bench, &command, trial, *juror);
            progress.step();
            ballot
        });
    let mut ballots = ballots.into_iter();
    trials.iter().map(|trial| count(trial, ballots.by_ref().take(trial.seats).collect())).collect()
}

fn poll<'a>(bench: &Bench<'a>, command: &str, trial: &Trial<'a>, juror: usize) -> Ballot {
    let absent = |reason: String| Abstention { juror, reason, transcript: None };
    if interrupt::requested() {
        return Err(absent(INTERRUPTED.to_owned()));
    }
    let mut slot = Slot::default();
    let timeout = bench.config.timeout_for(trial.binding.timeout);
    let dir = bench.fixtures.pristine(trial.binding, timeout, &mut slot).map_err(absent)?;
    let request = Request { stdin: Some(trial.prompt.clone()), ..bench.request(trial.binding, command, &dir) };
    let output = process::run(&request).map_err(|error| absent(format!("The agent could not run: {error}.")))?;
    let log = format!("--- prompt ---\n{}\n{}", trial.prompt, output.log());
    let transcript = bench.keep(trial.case, &format!("vote-{juror}.log"), log.as_bytes());
    let transcript = Some(transcript.map_err(|error| absent(format!("The transcript was lost: {error}.")))?);
    match hear(&output, &mut slot, &trial.rubric) {
        Ok(clauses) => Ok(Vote { pass: clauses.iter().all(|clause| clause.pass), clauses, transcript }),
        Err(reason) => Err(Abstention { juror, reason, transcript }),
    }
}

/// What the juror found, or why that is no vote.
fn hear(output: &Output, slot: &mut Slot, rubric: &[String]) -> Result<Vec<Clause>, String> {
    match output.ending {
        Ending::Exit(0) => {}
        ending @ Ending::Exit(126 | 127) => {
            return Err(format!("The agent {ending}{}; install it, or {HOW_TO_CONFIGURE}.", output.detail()));
        }
        ending => return Err(format!("The agent {ending}{}", output.detail())),
    }
    let touched = slot.touched().map_err(|error| format!("The agent's copy could not be checked: {error}."))?;
    // Even `git status` rewrites the index.
    let is_given = |path: &&Path| !path.components().any(|part| part.as_os_str() == ".git");
    if let Some(file) = touched.iter().map(|path| &**path).find(is_given) {
        return Err(format!("The agent changed or deleted {}, which it was to judge.", file.display()));
    }
    reply::read(&output.stdout, rubric).ok_or_else(|| "The agent gave no reply that ends in a JSON array.".to_owned())
}

fn count(trial: &Trial, ballots: Vec<Ballot>) -> CaseRecord {
    if trial.rubric.is_empty() {
        let evidence = "There is nothing to judge; give the scenario a Then step, or the binding a `rubric`.".into();
        return CaseRecord::of_one_clause(Clause { clause: "(empty rubric)".to_owned(), pass: false, evidence });
    }
    let abstentions: Vec<Abstention> = ballots.iter().filter_map(|ballot| ballot.clone().err()).collect();
    let votes: Vec<Vote> = ballots.into_iter().flatten().collect();
    // Of the seats, not of the votes cast: an absence must not make a pass easier.
    let needed = if trial.quorum == Quorum::Unanimous { trial.seats } else { trial.seats / 2 + 1 };
    let side = |pass: bool| votes.iter().filter(move |vote| vote.pass == pass);
    let winner =
        [true, false].into_iter().find(|pass| side(*pass).count() >= needed).and_then(|pass| side(pass).next());
    let (verdict, clauses) = match winner {
        Some(vote) => (if vote.pass { Verdict::Pass } else { Verdict::Fail }, vote.clauses.clone()),
        None => {
            let (passed, failed) = (side(true).count(), side(false).count());
            let evidence = format!(
                "{passed} for, {failed} against and {} with no vote; a verdict needs {} on one side.",
                abstentions.len(),
                text::count(needed, "vote")
            );
            (Verdict::Unjudged, vec![Clause { clause: "(jury sub-quorum)".to_owned(), pass: false, evidence }])
        }
    };
    let mut record = CaseRecord { rubric: trial.rubric.clone(), ..CaseRecord::judged(verdict, clauses, votes) };
    for alike in abstentions.chunk_by(|a, b| a.reason == b.reason) {
        let jurors: Vec<String> = alike.iter().map(|absent| absent.juror.to_string()).collect();
        record.reason += &format!("\nNo vote from juror {}: {}", jurors.join(", "), alike[0].reason);
    }
    CaseRecord { abstentions, ..record }
}
