fn main() -> std::process::ExitCode {
    a11y_cli::cli::main()
}
