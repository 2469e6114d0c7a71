//! The `goldboard` command.

fn main() -> std::process::ExitCode {
    goldboard::main()
}
