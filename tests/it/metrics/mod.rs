//! `ratchet metrics` and `ratchet mcp`.

mod clients;
mod compare;
mod evaluate;
mod input;
mod invariant;
mod mcp;
mod operations;
mod reference;
mod session;
mod store;
