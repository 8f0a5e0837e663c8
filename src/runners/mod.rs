//! What ratchet knows about each test runner: how to recognise a call of it, and how to get a result for each test.

mod adapter;
pub mod call;
mod cargo;
mod go;
mod jest;
pub mod junit;
mod list;
mod mocha;
mod nextest;
mod node;
mod pytest;
mod recognition;
mod tape;
mod vitest;

pub use adapter::{Adapter, ReportError, Written};
pub use list::{ADAPTERS, adapter_of, names};
