//! Juries, web cases, and projects of the TypeScript tool.

mod compat;
mod jury;
mod presets;
mod web;
