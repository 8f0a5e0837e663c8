//! How much memory a command's processes hold.

use rustix::process::Pid;

/// Resident bytes of the group that `leader` leads and of its descendants, which a runner may put in other groups.
pub fn resident(leader: Pid) -> u64 {
    let all = processes();
    let mut family = vec![i64::from(leader.as_raw_pid())];
    let mut bytes = 0;
    for [pid, parent, group, size] in all {
        if family.contains(&parent) || group == family[0] {
            family.push(pid);
            bytes += size.unsigned_abs();
        }
    }
    bytes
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
    let listing = listing.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let numbers: Vec<i64> = listing.split_whitespace().filter_map(|number| number.parse().ok()).collect();
    numbers.chunks_exact(4).map(|row| [row[0], row[1], row[2], row[3] * 1024]).collect()
}
