//! A reply as text for a terminal.

use anstyle::{AnsiColor, Style};
use serde_json::Value;

use super::table::{Cell, shorten, table};
use crate::metrics::{Change, Comparison, Evaluation, Matrix, figure, span};
use crate::ops::{Object, Reply, Trend, View};
use crate::text;

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const DOUBT: Style = AnsiColor::Yellow.on_default();
const FAINT: Style = Style::new().dimmed();

pub fn reply(reply: &Reply) -> String {
    if !reply.report.is_empty() {
        return text::printable(&reply.report).into_owned();
    }
    let (mut blocks, mut closing) = (Vec::new(), text::printable(&reply.message).into_owned());
    let mut steps = Vec::new();
    match &reply.view {
        View::Nothing => {}
        View::Evaluation(evaluation) => {
            blocks.push(
                evaluation
                    .profile
                    .entries()
                    .iter()
                    .map(|(name, it)| format!("{name}: {}\n", text::printable(it)))
                    .collect(),
            );
            blocks.extend(evaluation.scores.confusion.iter().flat_map(|matrix| [classes(matrix), confusion(matrix)]));
            blocks.push(scores(evaluation));
            steps = evaluation.next_steps();
            let rows = text::count(evaluation.scores.rows as usize, "row");
            closing = if closing.is_empty() { rows } else { format!("{rows}; {closing}") };
        }
        View::Comparisons(all) => blocks.extend(all.iter().map(|(title, it)| comparison(title, it))),
        View::Table(keys, entries) => {
            let row = |entry: &Object| keys.iter().map(|key| cell(entry.get(*key).unwrap_or(&Value::Null))).collect();
            blocks.push(table(*keys, entries.iter().map(row).collect()));
        }
        View::Fields(fields) => {
            let width = fields.keys().map(String::len).max().unwrap_or(0);
            let filled = fields.iter().map(|(key, value)| (key, plain(value))).filter(|(_, value)| !value.is_empty());
            blocks.push(filled.map(|(key, value)| format!("{key:width$}  {}\n", text::printable(&value))).collect());
        }
        View::Trends(trends) => {
            blocks.push(table(
                ["run", "metric", "trend", "first", "latest", "change", ""],
                trends.iter().map(trend).collect(),
            ));
        }
    }
    let warnings =
        reply.warnings.iter().map(|it| format!("{DOUBT}warning:{DOUBT:#} {}\n", text::printable(&it.message)));
    blocks.push(warnings.chain(steps.iter().map(|step| format!("{FAINT}next:{FAINT:#} {step}\n"))).collect());
    if reply.gates {
        let (word, style) = if reply.passed { ("PASS", GOOD.bold()) } else { ("FAIL", BAD.bold()) };
        closing = format!("{style}{word}{style:#} {closing}");
    }
    blocks.extend((!closing.is_empty()).then(|| closing + "\n"));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn scores(evaluation: &Evaluation) -> String {
    let rows = evaluation.outcomes().map(|(score, met)| {
        let bar = format!("{} {}", score.metric.relation(), evaluation.gate.threshold);
        let outcome = match met {
            Some(true) => Cell::text(format!("meets {bar}")).styled(GOOD),
            Some(false) => Cell::text(format!("misses {bar}")).styled(BAD),
            None => Cell::text("does not gate").styled(FAINT),
        };
        vec![
            Cell::text(score.title()),
            Cell::number(score.value_text(evaluation.gate.threshold)),
            Cell::text(score.interval_text()),
            outcome,
        ]
    });
    table(["metric", "score", "95% interval", "threshold"], rows.collect())
}

fn classes(matrix: &Matrix) -> String {
    let rows = matrix.classes.iter().zip(matrix.headings()).map(|(class, label)| {
        let scores = [class.precision, class.recall, class.f1].map(|score| Cell::number(format!("{score:.4}")));
        [Cell::text(shorten(&label, 40)), Cell::number(class.rows)].into_iter().chain(scores).collect()
    });
    let others =
        (matrix.other_labels > 0).then(|| format!("{FAINT}and {} more labels{FAINT:#}\n", matrix.other_labels));
    table(["label", "rows", "precision", "recall", "f1"], rows.collect()) + &others.unwrap_or_default()
}

/// Long labels would make the columns too wide for a terminal, so then the rows and columns are numbered.
fn confusion(matrix: &Matrix) -> String {
    let labels = matrix.headings();
    let numbered = labels.iter().map(|label| label.chars().count() + 2).sum::<usize>() > 80;
    let rows = matrix.counts.iter().zip(&labels).enumerate().map(|(truth, (counts, label))| {
        let count = |(prediction, &count): (usize, &u64)| match count {
            0 => Cell::number("·").styled(FAINT),
            _ if prediction != truth => Cell::number(count).styled(BAD),
            // The other labels' shared cell holds both right and wrong rows.
            _ if truth == matrix.classes.len() => Cell::number(count),
            _ => Cell::number(count).styled(GOOD),
        };
        let label = if numbered { format!("#{} {}", truth + 1, shorten(label, 24)) } else { label.clone() };
        [Cell::text(label)].into_iter().chain(counts.iter().enumerate().map(count)).collect()
    });
    let columns =
        labels.iter().zip(1..).map(|(label, number)| if numbered { format!("#{number}") } else { label.clone() });
    table(["truth \\ prediction".to_owned()].into_iter().chain(columns), rows.collect())
}

fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, figure(value))
}

fn comparison(title: &str, comparison: &Comparison) -> String {
    let rows = comparison.differences.iter().map(|difference| {
        let test = difference.significance;
        let outcome = match difference.change {
            Change::Better => Cell::text("better").styled(GOOD),
            Change::Worse => Cell::text("worse").styled(BAD),
            Change::Unclear => Cell::text(if test.is_some() { "within chance" } else { "" }).styled(FAINT),
        };
        vec![
            Cell::text(difference.metric.name()),
            Cell::number(figure(difference.reference)),
            Cell::number(figure(difference.score)),
            Cell::number(signed(difference.delta)),
            Cell::text(difference.interval.map(span).unwrap_or_default()),
            Cell::number(test.map(|test| figure(test.p_value)).unwrap_or_default()),
            Cell::text(test.map_or("", |test| test.test)),
            outcome,
        ]
    });
    let table = table(["metric", "before", "after", "change", "95% interval", "p", "test", ""], rows.collect());
    let flips = comparison.rows.as_ref().map(|rows| {
        let places: Vec<String> = rows.first_broken.iter().map(ToString::to_string).collect();
        let more = if rows.broken as usize > places.len() { ", ..." } else { "" };
        let list = if places.is_empty() { String::new() } else { format!("broken: {}{more}\n", places.join(", ")) };
        let broken = text::count(rows.broken as usize, "row");
        format!("{broken} broken, {} fixed (paired by {})\n{list}", rows.fixed, rows.paired_by)
    });
    format!("{}\n{table}{}", text::printable(title), flips.unwrap_or_default())
}

fn trend(trend: &Trend) -> Vec<Cell> {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let Trend { run_name, metric_name, scores, change, direction } = trend;
    let (low, high) = scores.iter().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    let height = |score: f64| if high > low { ((score - low) / (high - low) * 7.0).round() as usize } else { 3 };
    let style = match *direction {
        "improving" => GOOD,
        "worsening" => BAD,
        _ => Style::new(),
    };
    vec![
        Cell::text(run_name),
        Cell::text(metric_name),
        Cell::text(
            scores[scores.len().saturating_sub(60)..].iter().map(|&score| BARS[height(score)]).collect::<String>(),
        ),
        Cell::number(figure(scores[0])),
        Cell::number(figure(scores[scores.len() - 1])),
        Cell::number(signed(*change)),
        Cell::text(direction).styled(style),
    ]
}

fn cell(value: &Value) -> Cell {
    if value.is_number() { Cell::number(plain(value)) } else { Cell::text(plain(value)) }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.to_owned(),
        Value::Number(number) => number.as_f64().filter(|_| number.is_f64()).map_or_else(|| number.to_string(), figure),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| format!("{key} {}", plain(value))).collect::<Vec<_>>().join(", ")
        }
    }
}
