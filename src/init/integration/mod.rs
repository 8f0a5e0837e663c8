//! Puts the gate into a CI job, an agent's loop and an editor.

mod ci;
mod hook;
mod schema;

pub use ci::Ci;
pub use hook::{HookError, add_hook};
pub use schema::{Schema, add_schemas};
