//! Tests of mutation.

mod accelerated;
mod agent;
mod evidence;
mod harness;
mod known;
mod notes;
mod samples;
mod scope;
mod toolchains;
mod traps;
mod untouched;
