//! `kind: monotonic`: a measure that must not get worse than in the baseline.

use super::context::{Context, command_remedy, run_for_stdout};
use crate::manifest::{Invariant, MeasureCommand, Monotonic};
use crate::process::Ending;
use crate::record::{Baseline, Direction, InvariantKind, Outcome, Reading, Run, SCENARIO_COUNT};
use crate::text;

/// A measure that ratchet takes from its own records.
struct Measure {
    name: &'static str,
    of_run: fn(&Run) -> usize,
    of_baseline: fn(&Baseline) -> usize,
}

const MEASURES: [Measure; 1] = [Measure {
    name: SCENARIO_COUNT,
    of_run: |run| run.cases.iter().map(|case| case.scenario_count).sum(),
    of_baseline: |baseline| baseline.cases.values().map(|case| case.scenarios).sum(),
}];

pub fn evaluate(invariant: &Invariant, monotonic: &Monotonic, context: &Context) -> Outcome {
    let Monotonic { measure: name, direction, tolerance, .. } = monotonic;
    let outcome = Outcome::new(&invariant.id, InvariantKind::Monotonic, name.to_string());
    let baseline = context.standing.baseline;
    let (value, before) = match (&monotonic.produce, MEASURES.iter().find(|measure| measure.name == &**name)) {
        (Some(command), _) => match measure(invariant, command, context) {
            Ok(value) => {
                (value, baseline.and_then(|baseline| baseline.measures.get(&**name)).map(|stored| stored.value))
            }
            Err((why, output)) => return outcome.unevaluable(why, command_remedy(&command.run)).with_detail(output),
        },
        (None, Some(known)) => ((known.of_run)(context.run) as f64, baseline.map(|b| (known.of_baseline)(b) as f64)),
        (None, None) => {
            let hint = text::suggestion(name, MEASURES.iter().map(|measure| measure.name));
            let remedy = "Give the invariant a `produce.run` that prints the number.";
            return outcome.unevaluable(format!("unknown measure '{name}'{hint}"), remedy);
        }
    };
    let shown = before.map_or("missing".to_owned(), |before| before.to_string());
    let reading =
        Reading { name: name.to_string(), value, baseline: before, direction: *direction, tolerance: *tolerance };
    let outcome = Outcome { measure: format!("{name}: {value} (baseline {shown})"), reading: Some(reading), ..outcome };
    let Some(before) = before else {
        let why = if baseline.is_some() { "the baseline does not have it yet" } else { "no baseline run" };
        let remedy =
            "Run `ratchet eval baseline` to make this run the baseline, and commit .ratchet/evals/baseline.json.";
        return outcome.unevaluable(format!("baseline measure for '{name}' was missing ({why})"), remedy);
    };
    let sign = match (direction, direction.worsened(before, value, 0.0)) {
        (Direction::Up, false) => '≥',
        (Direction::Up, true) => '<',
        (Direction::Down, false) => '≤',
        (Direction::Down, true) => '>',
    };
    let slack = if *tolerance > 0.0 { format!(" (tolerance {tolerance})") } else { String::new() };
    let evidence = format!("current {value} {sign} baseline {before}{slack}");
    if !direction.worsened(before, value, *tolerance) {
        return outcome.pass(evidence);
    }
    let remedy = format!(
        "Bring {name} back to {before}. If the loss is intended, a maintainer runs `ratchet eval baseline --force`."
    );
    outcome.fail(evidence, remedy)
}

/// The number that the command gives, or why there is none and what it printed.
fn measure(invariant: &Invariant, command: &MeasureCommand, context: &Context) -> Result<f64, (String, String)> {
    let request = context.request(invariant, &command.run);
    let (output, stdout) = run_for_stdout(context.shell, &request)
        .map_err(|error| (format!("measure command could not run: {error}"), String::new()))?;
    let no_number = |why: String| (format!("measure command {why}"), output.tail());
    match output.ending {
        Ending::Exit(status) if command.exit.contains(&status) => {}
        ending @ Ending::Exit(_) => {
            return Err(no_number(format!("{ending}, and `produce.exit` allows {:?}", command.exit)));
        }
        ending => return Err(no_number(ending.to_string())),
    }
    let stdout = text::decode(&stdout);
    let (found, hint) = match &command.pattern {
        None => (stdout.into_owned(), "; print only the number, or capture it with `produce.match`"),
        Some(pattern) => match pattern.last_capture(&text::unix_lines(&stdout), request.timeout) {
            Ok(Some(found)) => (found, "; capture only the number"),
            Ok(None) => return Err(no_number("printed nothing on stdout that `produce.match` matches".to_owned())),
            Err(undecided) => return Err(no_number(format!("gave no number: {undecided}"))),
        },
    };
    let number = found.trim().trim_end_matches('%').parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| no_number(format!("gave {:?}, which is not a number{hint}", text::head(found.trim(), 60))))
}
