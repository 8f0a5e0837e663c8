//! What ratchet asks of the `git` program.

mod base;
mod change;
mod hidden;
mod listing;
mod repo;

pub use base::find_base;
pub use change::{Change, ChangedFile};
pub use listing::lacks_base;
pub use repo::{GitError, Repo};
