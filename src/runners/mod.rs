//! What ratchet knows about each test runner.

pub mod call;
