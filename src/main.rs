//! The `selfplay` command.

fn main() -> std::process::ExitCode {
    selfplay::cli::main()
}
