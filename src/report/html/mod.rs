//! A run as one self-contained page, with no script. The markup is in `templates/`.

mod listing;
mod page;
mod scores;
mod trend;

pub use page::render;
