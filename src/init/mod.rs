//! Scaffolds a project. Never prompts, never overwrites.

mod adoption;
pub mod integration;
pub mod manifest;
mod scaffold;

pub use adoption::Adoption;
pub use scaffold::Scaffold;
