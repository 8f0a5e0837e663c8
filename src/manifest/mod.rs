//! What a project declares: its invariants, and how its cases are judged.

mod binding;
mod entry;
mod loader;
mod metric;
mod producer;
mod specs;

pub use binding::{Binding, Check, FixtureName, Judge, Judged, Readiness, ScriptedCheck, Web};
pub use entry::{
    Allowance, Budget, Invariant, MeasureCommand, Monotonic, Mutation, MutationScope, Rule, Seeder, Shared, Snapshot,
    Suite, Survivors,
};
pub use loader::Manifest;
pub use metric::Quality;
pub use producer::Producer;
pub use specs::Specs;

#[cfg(test)]
mod tests;
