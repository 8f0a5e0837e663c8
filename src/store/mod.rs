//! What ratchet keeps on disk.

pub mod results;
