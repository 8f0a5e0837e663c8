//! `mutant-lost`: test edits with no bug beside them.

mod edits;
mod reports;
mod samples;
mod state;
mod whole_runs;
