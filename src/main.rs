fn main() -> std::process::ExitCode {
    clbandwidth::cli::main()
}
