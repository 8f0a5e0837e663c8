//! The one runner that every command goes through.

mod capture;
mod groups;
mod memory;
mod request;
mod running;

pub use memory::starvation;
pub use request::{Ending, GIT_LOCATION_VARIABLES, Output, Request, quote};
pub use running::{Bash, Running, Shell, run};
