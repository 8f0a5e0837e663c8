//! The `ratchet` binary.

fn main() -> std::process::ExitCode {
    ratchet::cli::main()
}
