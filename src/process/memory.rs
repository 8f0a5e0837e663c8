//! What a command's processes get of the machine.

use std::time::Duration;

use rustix::process::Pid;

pub fn resident(leader: Pid) -> u64 {
    family(leader).iter().map(|(_, bytes)| bytes).sum()
}

/// The longest that one of the family's threads has had to wait for a core. None if the system does not say.
pub fn starvation(leader: Pid) -> Option<Duration> {
    let threads = family(leader).into_iter().filter_map(|(pid, _)| std::fs::read_dir(format!("/proc/{pid}/task")).ok());
    let waited = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').nth(1)?.parse().ok()
    };
    threads.flatten().flatten().filter_map(waited).max().map(Duration::from_nanos)
}

/// Id and resident bytes of `leader`, its group, and its descendants, which a runner may put in other groups.
fn family(leader: Pid) -> Vec<(i64, u64)> {
    let leader = i64::from(leader.as_raw_pid());
    let mut family: Vec<(i64, u64)> = Vec::new();
    for [pid, parent, group, size] in processes() {
        if pid == leader || group == leader || family.iter().any(|(other, _)| *other == parent) {
            family.push((pid, size.unsigned_abs()));
        }
    }
    family
}

/// Id, parent, group and resident bytes of each process, in order of id.
#[cfg(target_os = "linux")]
fn processes() -> Vec<[i64; 4]> {
    let read = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let field = |index: usize| fields.get(index)?.parse::<i64>().ok();
        Some([pid, field(1)?, field(2)?, field(21)? * rustix::param::page_size() as i64])
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
fn processes() -> Vec<[i64; 4]> {
    let listing = std::process::Command::new("ps").args(["-A", "-o", "pid=,ppid=,pgid=,rss="]).output();
    let listing = listing.map(|output| String::from_utf8_lossy_owned(output.stdout)).unwrap_or_default();
    let numbers: Vec<i64> = listing.split_whitespace().filter_map(|number| number.parse().ok()).collect();
    numbers.chunks_exact(4).map(|row| [row[0], row[1], row[2], row[3] * 1024]).collect()
}
