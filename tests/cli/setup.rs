//! `slidescout setup`, into caches of its own.

use crate::common::*;
use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::tempdir;

const WEIGHTS: &str = "sam2.1-hiera-tiny.safetensors";

/// The usual cache, filled, and the runtime in use.
fn usual() -> (PathBuf, PathBuf) {
    let found = json(&slidescout(&["setup", "--json"]).output().unwrap(), 0);
    (found["cache"].as_str().unwrap().into(), found["runtime"].as_str().unwrap().into())
}

fn setup_in(cache: &Path) -> Command {
    let mut command = slidescout(&["setup", "--json"]);
    // Nothing may reach the real hub from here.
    command.env("SLIDESCOUT_CACHE", cache).env("HF_ENDPOINT", "not a hub");
    command
}

#[test]
fn two_at_once_fill_one_cache_from_a_folder_and_damage_is_mended() {
    let (source, cache) = (usual().0, tempdir().unwrap());
    let from_folder = || Running::start(setup_in(cache.path()).arg("--from").arg(&source));
    let succeeds = |setup: Running| drop(json(&setup.wait(), 0));
    [from_folder(), from_folder()].into_iter().for_each(succeeds);

    let case = case(hint_at);
    let mut infer = slidescout(&["infer", "--json", "--preset", "paper"]);
    infer.arg(case.path()).env("SLIDESCOUT_CACHE", cache.path()).env("SLIDESCOUT_OFFLINE", "1");
    assert_eq!(json(&infer.output().unwrap(), 0)["models"], serde_json::json!(["yolo", "sam"]));

    let weights = cache.path().join(WEIGHTS);
    fs::OpenOptions::new().write(true).open(&weights).unwrap().write_all(b"damage").unwrap();
    succeeds(from_folder());
    assert!(fs::read(weights).unwrap() == fs::read(source.join(WEIGHTS)).unwrap());
}

#[test]
fn a_cut_download_is_an_error_that_leaves_no_weights() {
    let (hub, cache) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempdir().unwrap());
    let mut command = setup_in(cache.path());
    command
        .env("HF_ENDPOINT", format!("http://me:hunter2@{}", hub.local_addr().unwrap()))
        .env("NO_PROXY", "127.0.0.1");
    std::thread::spawn(move || {
        let mut client = hub.accept().unwrap().0;
        BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
        client
            .write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 155908064\r\n\r\nthe first few bytes")
            .unwrap();
    });
    let output = command.env("ORT_DYLIB_PATH", usual().1).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(stderr(&output).contains("setup --from"), "{}", stderr(&output));
    assert!(!stderr(&output).contains("hunter2"));
    let left: Vec<_> =
        cache.path().read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(left, [".lock"]);
}

#[test]
fn a_folder_with_the_wrong_weights_is_refused() {
    let (source, cache) = (tempdir().unwrap(), tempdir().unwrap());
    fs::write(source.path().join(WEIGHTS), "something else").unwrap();
    let mut command = setup_in(cache.path());
    assert_refused(
        command.env("ORT_DYLIB_PATH", usual().1).arg("--from").arg(source.path()),
        2,
        &[WEIGHTS, "checksum"],
    );
}

#[test]
fn threads_change_no_result_and_an_absent_provider_is_named() {
    let case = case(hint_at);
    let usual = infer(case.path(), &[]);
    assert_eq!(infer(case.path(), &["--threads", "3"]), usual);

    let absent = if cfg!(windows) { "CoreML" } else { "DirectML" };
    let mut command = slidescout(&["infer", "--json", "--provider", absent]);
    let output = command.arg(case.path()).output().unwrap();
    assert_eq!(json(&output, 0), usual);
    let message = stderr(&output);
    assert!(message.contains(&absent.to_lowercase()) && message.contains("only: cpu"), "{message}");

    assert_refused(&mut slidescout(&["setup", "--provider", "gpu"]), 2, &["--provider", "cuda"]);
    assert_refused(&mut slidescout(&["setup", "--threads", "0"]), 2, &["--threads", "1 to 64"]);
}
