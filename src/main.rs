fn main() -> std::process::ExitCode {
    // ONNX Runtime's own switch comes too late to stop its uploader and its device id.
    // SAFETY: no other thread has started.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
    slidescout::main()
}
