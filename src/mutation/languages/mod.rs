//! The languages that the built-in seeder knows, a file each.

mod c;
mod csharp;
mod go;
mod java;
mod javascript;
mod python;
mod ruby;
mod rust;
pub mod table;

pub use table::Language;

static LANGUAGES: [&Language; 11] = [
    &rust::RUST,
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &go::GO,
    &java::JAVA,
    &c::C,
    &c::CPP,
    &csharp::CSHARP,
    &ruby::RUBY,
];

pub fn of_path(path: &str) -> Option<&'static Language> {
    let (_, extension) = path.rsplit_once('.')?;
    LANGUAGES.into_iter().find(|language| language.extensions.contains(&extension))
}
