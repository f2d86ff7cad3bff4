use std::process::ExitCode;

fn main() -> ExitCode {
    // SAFETY: no other thread has started yet.
    unsafe { keylab::platform::leave_a_core_for_input() };
    keylab::cli::main()
}
