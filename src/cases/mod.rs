//! Cases: finding them, choosing them and judging them.

mod bench;
mod case;
mod deterministic;
mod fixtures;
mod judging;
mod jury;
mod playwright;
mod question;
mod reply;
mod set;
mod web;

pub use case::{Case, cases_of};
pub use deterministic::{CheckResult, run_check};
pub use judging::{Judging, record_without_running};
pub use set::{CaseSet, Filter, SetError};
