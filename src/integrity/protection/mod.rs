//! `mutant-lost`: measures whether a change's tests still notice the faults that the base's did.

mod contest;
mod faults;
mod measure;
mod memory;
mod old_tests;
mod outline;
mod plan;
mod touched;
mod wording;

pub use measure::{Known, measure};
