//! `ratchet metrics` and `ratchet mcp`.

mod clients;
mod compare;
mod evaluate;
mod input;
mod mcp;
mod operations;
mod reference;
mod session;
mod store;
