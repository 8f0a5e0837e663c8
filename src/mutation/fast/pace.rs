//! Keeps the cores busy while some trials hang.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

/// How many threads to start for each job. All but one of them wait, for a turn or for a trial that hangs.
const THREADS_PER_JOB: usize = 8;

/// Lets `jobs` trials run at once, not counting those that are overdue.
pub struct Turns {
    taken: SyncSender<()>,
    returned: Mutex<Receiver<()>>,
    pub threads: usize,
}

impl Turns {
    pub fn new(jobs: usize) -> Self {
        let (taken, returned) = mpsc::sync_channel(jobs);
        // One job is a promise that no two tests run at once.
        Self { taken, returned: Mutex::new(returned), threads: if jobs > 1 { jobs * THREADS_PER_JOB } else { 1 } }
    }

    /// Waits for a turn and calls `plan`, which gives the work and when it is due. The turn passes on by then.
    pub fn take<R: Send, W: FnOnce() -> R + Send>(&self, plan: impl FnOnce() -> (W, Duration)) -> R {
        self.taken.send(()).expect("the receiver is ours");
        let (work, due) = plan();
        std::thread::scope(|scope| {
            let (working, done) = mpsc::channel::<()>();
            scope.spawn(move || {
                let _ = done.recv_timeout(due);
                self.returned.lock().unwrap().recv()
            });
            let _until_done = working;
            work()
        })
    }
}
