//! Pass conditions, and the patterns in them.

mod pass;
mod pattern;

pub use pass::{Condition, Watcher};
pub use pattern::{Pattern, Undecided, WHOLE_LIMIT};
