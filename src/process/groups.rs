//! The process groups that are alive, and a watchdog that ends them if ratchet itself is killed.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, RwLock};

use rustix::process::{Pid, getpgid};

/// Its stdin closes when ratchet ends, however that happens. Its stdout is the file that lists the groups.
const WATCHDOG: &str = r#"read -r _; read -r groups <&1; for group in $groups; do kill -KILL -- "-$group"; done"#;

static LIVE: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
/// Held for reading from the start of a process until it is in `LIVE`.
static STARTING: RwLock<()> = RwLock::new(());
static LIST: LazyLock<Option<(File, Child)>> = LazyLock::new(|| {
    let list = tempfile::tempfile().ok()?;
    let mut watchdog = Command::new("bash");
    watchdog.args(["-c", WATCHDOG]).current_dir("/").process_group(0);
    let watchdog = watchdog.stdin(Stdio::piped()).stdout(list.try_clone().ok()?).stderr(Stdio::null()).spawn().ok()?;
    Some((list, watchdog))
});

/// Starts `command` as the leader of a new group.
pub fn start(command: &mut Command) -> io::Result<Child> {
    LazyLock::force(&LIST);
    let _starting = STARTING.read().unwrap();
    let child = command.process_group(0).spawn()?;
    update(|live| live.push(Pid::from_child(&child)));
    Ok(child)
}

pub fn forget(group: Pid) {
    update(|live| live.retain(|other| *other != group));
}

fn update(change: impl FnOnce(&mut Vec<Pid>)) {
    let mut live = LIVE.lock().unwrap();
    change(&mut live);
    if let Some((list, _)) = &*LIST {
        let line: String = live.iter().map(|group| format!("{} ", group.as_raw_pid())).collect();
        // On a full disk the commands still run; only the clean-up after SIGKILL is lost.
        let _ = list.write_all_at(format!("{line}\n").as_bytes(), 0);
    }
}

/// Whether a process younger than `leader` is alive outside our groups, or there is no telling.
pub fn has_stray_since(leader: Pid) -> bool {
    static LOAD: LazyLock<Option<File>> = LazyLock::new(|| File::open("/proc/loadavg").ok());
    let newest = LOAD.as_ref().and_then(|load| {
        let mut line = [0; 128];
        let length = load.read_at(&mut line, 0).ok()?;
        str::from_utf8(&line[..length]).ok()?.split_whitespace().last()?.parse::<i32>().ok()
    });
    let Some(newest) = newest.filter(|newest| *newest >= leader.as_raw_pid()) else { return true };
    let is_stray = |pid: Pid| {
        let live = LIVE.lock().unwrap();
        // A group that the command's children made is younger than the command.
        getpgid(Some(pid)).is_ok_and(|group| group.as_raw_pid() >= leader.as_raw_pid() && !live.contains(&group))
    };
    (leader.as_raw_pid() + 1..=newest).filter_map(Pid::from_raw).any(|pid| {
        is_stray(pid) && {
            let _none_starting = STARTING.write().unwrap();
            is_stray(pid)
        }
    })
}
