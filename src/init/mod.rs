//! Scaffolds a project. Never prompts, never overwrites.

pub mod manifest;
mod scaffold;

pub use scaffold::Scaffold;
