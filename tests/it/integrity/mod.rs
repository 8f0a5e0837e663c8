//! A change against its base, and `kind: suite`.

mod adoption;
mod base;
mod causes;
mod edits;
mod gate_files;
mod go;
mod harness;
mod javascript;
mod junit;
mod places;
mod protection;
mod python;
mod replay;
mod rust;
