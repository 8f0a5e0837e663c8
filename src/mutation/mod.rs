//! Seeds faults in copies of the project, and sees whether its tests notice.

mod accelerated;
mod bench;
mod cargo;
mod conclusion;
mod fast;
mod known;
pub mod languages;
mod mutant;
mod oracle;
mod probes;
mod replay;
pub mod seed;

pub use accelerated::Acceleration;
pub use bench::Bench;
pub use conclusion::conclude;
pub use fast::{Coverage, Sifted, Survey, fits as can_accelerate};
pub use known::Known;
pub use mutant::{Host, Mutant, SourceFile};
pub use oracle::{Attempt, Limits, Oracle, Trial, Untrusted};
pub use replay::{ReplayError, replay};
