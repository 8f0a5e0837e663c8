//! The MCP server: the metrics operations as tools, over stdio.

mod server;
mod tools;

pub use server::{Error, serve};
