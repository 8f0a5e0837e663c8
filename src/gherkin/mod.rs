//! Gherkin: the official language, plus prose lines that continue a step.

mod dialect;
mod parser;
mod scenario;

pub use parser::parse;
pub use scenario::{Examples, Feature, Role, Scenario, Step};
