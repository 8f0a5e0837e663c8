//! What ratchet keeps on disk.

pub mod baseline;
pub mod cache;
mod disk;
pub mod results;
pub mod runs;

pub use disk::{StoreError, lock, write_atomically};
