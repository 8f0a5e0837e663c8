//! What ratchet asks of the `git` program.

mod base;
mod change;
mod repo;

pub use base::find_base;
pub use change::{Change, ChangedFile};
pub use repo::{GitError, Repo};
