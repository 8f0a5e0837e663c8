//! The accelerated path: all mutants in the source at once, behind a switch, and only the tests that reach each one.

mod cargo;
mod driver;
mod engine;
mod groups;
mod inference;
mod node;
mod node_files;
mod pace;
mod pytest;
mod rustc;
mod schemata;
mod server;
mod survey;
mod titles;
mod watched;

pub use driver::{accelerate, fits};
pub use engine::{Finding, Setup};
pub use survey::{Coverage, Sifted, Survey};
