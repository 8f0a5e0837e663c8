//! Where mutants come from.

pub mod agent;
mod choice;
mod faults;
mod noise;
mod sources;
mod walk;

pub use choice::choose;
pub use sources::{Sources, Wanted};
pub use walk::seed;
