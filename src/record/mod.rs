//! What is stored about a run, as plain data.

mod baseline;
mod case;
mod integrity;
mod invariant;
mod mutant;
mod run;
pub mod suite;

pub use baseline::{Baseline, BaselineCase, BaselineMeasure, Loss};
pub use case::{
    Abstention, BindingKind, CaseEntry, CaseRecord, Clause, RecordSource, Skip, StepEntry, Verdict, Vote, WebArtifacts,
};
pub use integrity::{Base, Finding, FindingRule, Integrity, LostMutant};
pub use invariant::{Bar, Direction, InvariantGate, InvariantKind, Outcome, Reading, SCENARIO_COUNT, Status};
pub use mutant::{Excuse, KnownMutant, MutantOutcome, MutantRecord, MutationSummary, Span};
pub use run::{Contribution, Contributor, Diff, FORMAT_VERSION, Overall, Part, Run, Scope, Selection, Shard};
