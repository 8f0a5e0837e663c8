//! Completions and the man page, from the definition that gives `--help`.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;

pub fn completions(mut command: Command, shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "ratchet", &mut script);
    String::from_utf8_lossy_owned(script)
}

const EXIT_STATUS: &str = ".SH \"EXIT STATUS\"
.TP\n0\nThe gate passed, or the command did its job.
.TP\n1\nThe gate failed.
.TP\n2\nThe command could not run.
.TP\n130\nIt was interrupted.
";

/// One page, with a section for each command.
pub fn page(command: Command) -> io::Result<String> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let top = Man::new(command.clone()).source(concat!("ratchet ", env!("CARGO_PKG_VERSION")));
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    command.get_subcommands().try_for_each(|command| section(command, &mut page))?;
    Ok(String::from_utf8_lossy_owned(page) + EXIT_STATUS)
}

fn section(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    if command.has_subcommands() {
        return command.get_subcommands().try_for_each(|command| section(command, page));
    }
    let mut parts = Vec::new();
    let is_on_top = |arg: &clap::Arg| matches!(arg.get_id().as_str(), "help" | "directory" | "no_color");
    let man = Man::new(command.clone().mut_args(|arg| if is_on_top(&arg) { arg.hide(true) } else { arg }));
    man.render_description_section(&mut parts)?;
    man.render_options_section(&mut parts)?;
    writeln!(page, ".SH \"{}\"", command.get_bin_name().unwrap_or_default())?;
    let parts = String::from_utf8_lossy(&parts);
    parts.lines().filter(|line| !line.starts_with(".SH")).try_for_each(|line| writeln!(page, "{line}"))
}
