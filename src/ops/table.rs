//! The list of operations, from which both the subcommands and the tools are made.

use schemars::{Schema, SchemaGenerator};
use serde::Deserialize;

use super::about::{self, Nothing};
use super::arguments::{Search, Subject};
use super::context::Context;
use super::error::Error;
use super::reply::{Object, Reply};
use super::{baselines, benchmarks, eval_sets, evaluate, progress, reports, results, runs};

/// What an operation does to the store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It can do without one.
    Stateless,
    Reads,
    Adds,
    Deletes,
}

pub struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    pub effect: Effect,
    pub schema: fn(SchemaGenerator) -> Schema,
    pub parse: fn(&Object) -> Result<Request, serde_json::Error>,
}

macro_rules! operations {
    ($($variant:ident $name:literal $effect:ident, $run:path[$arguments:ty], $about:literal;)*) => {
        /// An operation with its arguments.
        #[derive(Debug, clap::Subcommand)]
        pub enum Request {
            $(#[command(about = $about)] $variant(Box<$arguments>),)*
        }

        pub static TABLE: &[Entry] = &[$(Entry {
            name: $name,
            about: $about,
            effect: Effect::$effect,
            schema: SchemaGenerator::into_root_schema_for::<$arguments>,
            parse: |arguments| Box::<$arguments>::deserialize(arguments).map(Request::$variant),
        }),*];

        impl Request {
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
                }
            }

            pub fn run(self, context: &mut Context) -> Result<Reply, Error> {
                match self {
                    $(Self::$variant(arguments) => Ok($run(*arguments, context)?.succeeded($name)),)*
                }
            }
        }
    };
}

operations! {
    Evaluate "evaluate" Stateless, evaluate::evaluate[Subject],
        "Score predictions against the ground truth, and gate on a threshold";
    BatchEvaluate "batch_evaluate" Stateless, runs::batch_evaluate[runs::BatchEvaluate],
        "Score several runs and gate on their mean, weighted by rows";
    Compare "compare" Stateless, runs::compare[runs::Runs],
        "Compare runs row by row with the first; fails if one is worse by more than chance";
    Summarize "summarize" Stateless, runs::summarize[runs::Summarize],
        "Give the mean, spread, best and worst of each metric over given or stored results";
    Report "report" Reads, reports::report[results::ResultKey],
        "Write a Markdown report of a stored result";
    StoreResult "store_result" Adds, results::store[results::StoreResult],
        "Evaluate, and store the result with its rows";
    GetResult "get_result" Reads, results::get[results::ResultKey],
        "Show a stored result";
    ListResults "list_results" Reads, results::list[Search],
        "List stored results, newest first";
    DeleteResult "delete_result" Deletes, results::delete[results::DeleteResult],
        "Delete a stored result";
    StoreBenchmark "store_benchmark" Adds, benchmarks::store[benchmarks::StoreBenchmark],
        "Store metrics, a threshold and perhaps an eval set under a name, for evaluate to use";
    GetBenchmark "get_benchmark" Reads, benchmarks::get[benchmarks::GetBenchmark],
        "Show a stored benchmark";
    ListBenchmarks "list_benchmarks" Reads, benchmarks::list[Search],
        "List stored benchmarks, newest first";
    CreateEvalSet "create_eval_set" Adds, eval_sets::create[eval_sets::CreateEvalSet],
        "Store examples with their ground truth under a name, for evaluate to use";
    GetEvalSet "get_eval_set" Reads, eval_sets::get[eval_sets::GetEvalSet],
        "Show a stored eval set; as JSON, with its rows";
    ListEvalSets "list_eval_sets" Reads, eval_sets::list[Search],
        "List stored eval sets, newest first";
    TrackProgress "track_progress" Adds, progress::track[progress::TrackProgress],
        "Record one score of a run";
    GetProgress "get_progress" Reads, progress::get[progress::GetProgress],
        "Show the latest recorded scores, oldest first, with their trend";
    ComputeBaseline "compute_baseline" Adds, baselines::compute[baselines::ComputeBaseline],
        "Evaluate, and store the result as a named baseline";
    CompareToBaseline "compare_to_baseline" Reads, baselines::compare[baselines::CompareToBaseline],
        "Score predictions, and fail if any score is worse than a stored baseline's";
    AddMetric "add_metric" Adds, about::add_metric[about::AddMetric],
        "Record a custom metric for discovery; it is never run";
    ListMetrics "list_metrics" Stateless, about::list_metrics[Nothing],
        "List the built-in and the recorded metrics";
    ExportReport "export_report" Reads, reports::export[reports::ExportReport],
        "Export one stored result, or many, as Markdown, JSON or CSV";
    ImportEvalData "import_eval_data" Adds, eval_sets::import[eval_sets::ImportEvalData],
        "Store an eval set from CSV, TSV, JSON or JSON Lines";
    Stats "stats" Reads, about::stats[Nothing],
        "Count what is stored";
    Info "info" Reads, about::info[Nothing],
        "Show the version, formats, metrics and operations";
    Health "health" Reads, about::health[Nothing],
        "Show the store's path, mode and counts, changing nothing";
    ListPatterns "list_patterns" Reads, about::list_patterns[Nothing],
        "List the safeguards that apply";
}
