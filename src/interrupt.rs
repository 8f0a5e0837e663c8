//! Ctrl-C, as a flag that long work looks at.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on INT, TERM and HUP ask for an orderly stop, so that children end and scratch folders go.
pub fn catch() -> io::Result<()> {
    let signals = [SIGINT, SIGTERM].into_iter().chain((!runs_under_nohup()).then_some(SIGHUP));
    signals.into_iter().try_for_each(|signal| signal_hook::flag::register(signal, REQUESTED.clone()).map(drop))
}

fn runs_under_nohup() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// An error once a stop is requested, for long work on files.
pub fn check() -> io::Result<()> {
    if requested() { Err(io::Error::other("the run was interrupted")) } else { Ok(()) }
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
