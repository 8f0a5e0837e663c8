//! `ratchet metrics` and `ratchet mcp`.
