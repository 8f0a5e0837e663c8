//! Keeps the cores busy while some trials hang.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

/// How many threads to start for each job. All but one of them wait, for a turn or for a trial that hangs.
const THREADS_PER_JOB: usize = 16;
const DUE: Duration = Duration::from_millis(40);
/// How often in a row a core must be idle for an overdue trial to count as asleep.
const CALM_LOOKS: usize = 4;

/// Lets `jobs` trials run at once, not counting those that are overdue and asleep.
pub struct Turns {
    taken: SyncSender<()>,
    returned: Mutex<Receiver<()>>,
    jobs: usize,
    pub threads: usize,
}

impl Turns {
    pub fn new(jobs: usize) -> Self {
        let (taken, returned) = mpsc::sync_channel(jobs);
        // One job is a promise that no two tests run at once.
        Self { taken, returned: Mutex::new(returned), jobs, threads: if jobs > 1 { jobs * THREADS_PER_JOB } else { 1 } }
    }

    /// Waits for a turn to do the work.
    pub fn take<R>(&self, work: impl FnOnce() -> R) -> R {
        self.taken.send(()).expect("the receiver is ours");
        std::thread::scope(|scope| {
            let (working, done) = mpsc::channel::<()>();
            scope.spawn(move || {
                let goes_on = |time| done.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
                let mut calm = if goes_on(DUE) { 0 } else { CALM_LOOKS };
                while calm < CALM_LOOKS && goes_on(Duration::from_millis(5)) {
                    calm = if has_idle_core(self.jobs) { calm + 1 } else { 0 };
                }
                self.returned.lock().unwrap().recv()
            });
            let _until_done = working;
            work()
        })
    }
}

/// Among as many as there are jobs. False where the system does not say.
fn has_idle_core(jobs: usize) -> bool {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let running = load.split([' ', '/']).nth(3).and_then(|count| count.parse::<usize>().ok());
    // This thread is one of them.
    running.is_some_and(|running| running <= jobs.min(crate::parallel::cpu_count()))
}
