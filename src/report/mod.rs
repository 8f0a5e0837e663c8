//! Renders a stored run.

pub mod json;
pub mod paint;
mod problems;
mod scorecard;
pub mod terminal;

pub use problems::{Problem, Topic, problems};
pub use scorecard::Scorecard;
