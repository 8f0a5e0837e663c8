//! Copies to run in, so that the user's files are never touched.

mod builds;
pub mod cache;
mod mirror;
mod scratch;
mod snapshot;
mod tree;
mod workspace;

pub use mirror::Mirror;
pub use scratch::Scratch;
pub use snapshot::Snapshot;
pub use tree::Tree;
pub use workspace::Workspace;
