//! What ratchet keeps on disk.

pub mod baseline;
mod disk;
pub mod results;
pub mod runs;

pub use disk::{StoreError, is_newer, lock, write_atomically};
