//! The loaders, the cases, the invariants, the verdict and the stores, through the binary.

mod baseline;
mod cases;
mod cli;
mod commands;
mod example;
mod faults;
mod features;
mod formats;
mod garbled;
mod interrupts;
mod invariants;
mod isolation;
mod limits;
mod loaders;
mod manual;
mod never_green;
mod project;
mod runs;
mod saved_files;
