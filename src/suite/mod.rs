//! The project's own tests: which files they are, and a result for each.

mod files;
mod inline;
mod reports;
mod run;
mod sections;

pub use files::{Part, TestFiles};
pub use run::{Ran, explain, how_to_report, is_plain_call, notices_early_exit, run};
pub use sections::put_back_dev_dependencies;
