//! Renders a stored run.

pub mod annotations;
pub mod brief;
mod diff;
mod format;
mod html;
pub mod json;
mod junit;
mod markdown;
mod markup;
pub mod paint;
mod problems;
mod sarif;
mod scorecard;
mod scores;
mod stryker;
mod summary;
pub mod terminal;
pub mod workflow;

pub use format::{Format, place_in_repository};
pub use problems::{Problem, Topic, problems};
pub use scorecard::Scorecard;
