//! Scaffolds a project. Never prompts, never overwrites.

pub mod integration;
pub mod manifest;
mod scaffold;

pub use scaffold::Scaffold;
