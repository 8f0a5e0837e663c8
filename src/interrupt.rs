//! Ctrl-C, as a flag that long work looks at.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on INT, TERM and HUP ask for an orderly stop, so that children end and scratch folders go.
pub fn catch() -> io::Result<()> {
    [SIGINT, SIGTERM, SIGHUP].into_iter().try_for_each(|s| signal_hook::flag::register(s, REQUESTED.clone()).map(drop))
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
