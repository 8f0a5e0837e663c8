//! `evaluate`, on which the operations that keep or compare its result are built.

use std::path::Path;

use serde_json::Value;

use super::arguments::{Settings, Subject};
use super::context::Context;
use super::error::Error;
use super::eval_sets;
use super::reply::Reply;
use crate::dataset::{self, Scoring};
use crate::metrics::{Evaluation, Rows, Scores};
use crate::store::results::{Kind, Record};

pub fn evaluate(subject: Subject, context: &mut Context) -> Result<Reply, Error> {
    Ok(Reply::of_evaluation(subject.evaluate(context, 0)?.evaluation))
}

/// Where the rows of one run come from.
pub struct Input<'a> {
    pub path: Option<&'a Path>,
    pub predictions: Option<&'a [Value]>,
    pub ground_truth: Option<&'a [Value]>,
    pub eval_set: Option<Record>,
}

impl Input<'_> {
    /// The scores, and the rows unless there are more than `keep`.
    pub fn score(self, context: &mut Context, scoring: &Scoring, keep: usize) -> Result<(Scores, Option<Rows>), Error> {
        let (name, rows) = match (self.path, self.predictions, self.ground_truth, self.eval_set) {
            (Some(path), None, None, None) if keep == 0 => return Ok((context.open(path)?.score(scoring)?, None)),
            (Some(path), None, None, None) => return Ok(context.open(path)?.score_and_keep(scoring, keep)?),
            (None, Some(predictions), truths @ Some(_), None) => {
                ("the arguments".to_owned(), dataset::inline(truths, predictions)?)
            }
            (path, predictions, None, Some(set)) if path.is_none() || predictions.is_none() => {
                let (name, examples) = (format!("eval set `{}`", set.name), eval_sets::examples(context, &set)?);
                let run = match (path, predictions) {
                    (Some(path), _) => Some(context.open(path)?.predictions(&scoring.columns)?),
                    (_, Some(predictions)) => Some(dataset::inline(None, predictions)?),
                    _ if examples.iter().any(|example| !example.prediction.is_empty()) => None,
                    _ => return Err(Error::Arguments(format!("{name} holds no predictions; give them too"))),
                };
                let name = path.map_or_else(|| name.clone(), |path| format!("{} against {name}", path.display()));
                let paired = run.map(|run| examples.with_predictions(&run)).transpose();
                (name.clone(), paired.map_err(|error| Error::Run(name, error))?.unwrap_or(examples))
            }
            _ => {
                return Err(Error::arguments(
                    "give the rows one way: as a file (path), as predictions and ground_truth, \
                     or as an eval set with or without predictions",
                ));
            }
        };
        Ok((dataset::score_rows(&name, &rows, scoring)?, (rows.len() <= keep).then_some(rows)))
    }
}

pub struct Evaluated {
    pub evaluation: Evaluation,
    pub scoring: Scoring,
    pub rows: Option<Rows>,
}

impl Subject {
    /// Fills in what was not given from the benchmark, if one is named.
    pub fn resolve(mut self, context: &mut Context) -> Result<Self, Error> {
        let keys = [&self.benchmark_id.take(), &self.benchmark_name.take()];
        if let Some(benchmark) = context.find_either(Kind::Benchmark, keys)? {
            let (given, stored): (_, Settings) = (self.settings, serde_json::from_value(benchmark.body.into())?);
            self.settings = Settings {
                measure: given.measure.or(stored.measure),
                bar: given.bar.or(stored.bar),
                eval_set: if given.eval_set.keys() == [&None, &None] { stored.eval_set } else { given.eval_set },
            };
        }
        Ok(self)
    }

    /// Scores the rows without judging them. They are kept unless there are more than `keep`.
    pub fn score(
        &self,
        context: &mut Context,
        scoring: &Scoring,
        keep: usize,
    ) -> Result<(Scores, Option<Rows>), Error> {
        let input = Input {
            path: self.path.as_deref(),
            predictions: self.predictions.as_deref(),
            ground_truth: self.ground_truth.as_deref(),
            eval_set: context.find_either(Kind::EvalSet, self.settings.eval_set.keys())?,
        };
        input.score(context, scoring, keep)
    }

    pub fn evaluate(self, context: &mut Context, keep: usize) -> Result<Evaluated, Error> {
        let subject = self.resolve(context)?;
        let scoring = subject.settings.measure.clone().scoring(subject.columns.clone());
        let gate = subject.settings.bar.gate(&scoring.metrics)?;
        let (scores, rows) = subject.score(context, &scoring, keep)?;
        Ok(Evaluated { evaluation: Evaluation::new(scores, gate, subject.evaluation_profile)?, scoring, rows })
    }
}
