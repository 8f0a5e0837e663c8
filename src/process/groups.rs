//! The process groups that are alive, and a watchdog that ends them if ratchet itself is killed.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, RwLock};

use rustix::fs::{Access, access};
use rustix::process::Pid;

/// Its stdin closes when ratchet ends, however that happens. Its stdout is the file that lists the groups.
const WATCHDOG: &str = r#"read -r _; read -r groups <&1; for group in $groups; do kill -KILL -- "-$group"; done"#;

static LIVE: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
/// Held for reading from the start of a process until it is in `LIVE`.
static STARTING: RwLock<()> = RwLock::new(());
static LIST: LazyLock<Option<(File, Child)>> = LazyLock::new(|| {
    let list = tempfile::tempfile().ok()?;
    let mut watchdog = bash();
    watchdog.args(["-c", WATCHDOG]).current_dir("/").process_group(0);
    let watchdog = watchdog.stdin(Stdio::piped()).stdout(list.try_clone().ok()?).stderr(Stdio::null()).spawn().ok()?;
    Some((list, watchdog))
});

/// bash, found once. Given a bare name, each start would search `PATH`, and fork if a request changes it.
pub fn bash() -> Command {
    static FOUND: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let folders = std::env::var_os("PATH")?;
        let is_program = |path: &PathBuf| path.is_absolute() && path.is_file() && access(path, Access::EXEC_OK).is_ok();
        std::env::split_paths(&folders).map(|folder| folder.join("bash")).find(is_program)
    });
    let mut command = Command::new(FOUND.as_deref().unwrap_or("bash".as_ref()));
    command.arg0("bash");
    command
}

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
    let leader = leader.as_raw_pid();
    let is_stray = |pid| {
        let live = LIVE.lock().unwrap();
        // A group or session that the command's children made is younger than the command.
        // SAFETY: these calls take and return numbers. rustix's own forms assume that no group is 0, as the kernel's is.
        unsafe {
            let group = libc::getpgid(pid);
            (group >= leader && !live.iter().any(|own| own.as_raw_pid() == group))
                && (libc::getsid(pid) == libc::getsid(0) || libc::getsid(pid) >= leader)
        }
    };
    (leader + 1..=newest).any(|pid| {
        is_stray(pid) && {
            let _none_starting = STARTING.write().unwrap();
            is_stray(pid)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_for_strays_gets_past_the_kernels_own_threads() {
        let mut stray = Command::new("sleep").arg("600").process_group(0).spawn().unwrap();
        let found = has_stray_since(Pid::INIT);
        stray.kill().and_then(|()| stray.wait()).unwrap();
        assert!(found);
    }
}
