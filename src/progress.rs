//! The progress bar on stderr, drawn only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::text;

/// One stage of a run. The bar is cleared when this is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// A stage with a known number of steps.
    pub fn counting(what: &str, steps: usize) -> Self {
        Self::draw(ProgressBar::new(steps as u64), "{spinner} {msg} [{bar:24}] {pos}/{len} {elapsed}", what)
    }

    pub fn waiting(what: &str) -> Self {
        Self::draw(ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}", what)
    }

    fn draw(bar: ProgressBar, template: &str, what: &str) -> Self {
        if !bar.is_hidden() {
            bar.set_style(ProgressStyle::with_template(template).expect("a valid template").progress_chars("=> "));
            bar.set_message(text::printable(what).into_owned());
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self(bar)
    }

    pub fn step(&self) {
        self.0.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
