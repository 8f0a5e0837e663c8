//! `mutant-lost`: measures whether a change's tests still notice the faults that the base's did.

mod contest;
mod faults;
mod measure;
mod memory;
mod outline;
mod plan;
mod reach;
mod referee;
mod replay;
#[cfg(test)]
mod tests;
mod titles;
mod touched;
mod wording;

pub use measure::{Known, measure};
pub use replay::replay;
