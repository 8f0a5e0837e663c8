//! Tests that need no file and no process.

mod arithmetic;
mod labels;
mod results;

use super::{Error, Example, Losses, Metric, Options, Place, Rows, Scores, Tally, number};

/// Rows written as `TRUTH,PREDICTION` or `TRUTH,PREDICTION,ID`, with spaces between them.
fn rows(written: &str) -> Rows {
    let example = |(line, row)| {
        let mut cells = str::split(row, ',');
        let [truth, prediction, id] = std::array::from_fn(|_| cells.next().unwrap_or_default());
        Example { id, truth, prediction, place: Place::Line(line) }
    };
    (1..).zip(written.split_whitespace()).map(example).collect()
}

/// Each row is counted apart and then merged, as the pieces of a large file are.
fn tally(rows: &Rows) -> Tally {
    let mut all = Tally::default();
    for row in rows.iter() {
        let mut labels = Tally::default().labels;
        let [truth, prediction] = [row.truth, row.prediction].map(|text| labels.text(text, row.place));
        labels.count(truth, prediction, 1);
        all.labels.merge(labels);
        if let (Some(truth), Some(prediction)) = (number(row.truth), number(row.prediction)) {
            all.losses.merge(&Losses::of(&[truth], &[prediction]));
        }
    }
    all
}

fn scored(written: &str, metrics: &[Metric]) -> Result<Scores, Error> {
    Scores::new(tally(&rows(written)), metrics, &Options::default())
}
