use std::process::ExitCode;

fn main() -> ExitCode {
    keylab::cli::main()
}
