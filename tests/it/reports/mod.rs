//! Report formats, CI, shards and hooks.

mod formats;
mod github;
mod hooks;
mod page;
mod projects;
mod scaffolds;
mod scores;
mod shards;
pub mod tools;
