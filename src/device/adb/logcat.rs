//! Java crashes, native crashes and ANRs, as the phone logs them.

use super::Link;
use std::time::Duration;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    sync::mpsc,
};

const COMMAND: &str = "logcat -v threadtime -b main -b system -b crash -T 1 \
                       AndroidRuntime:E DEBUG:F ActivityManager:E '*:S'";

pub struct Crash {
    pub kind: &'static str,
    pub process: String,
}

/// Each crash has one line that names its process. Other lines give nothing.
fn parse(line: &str) -> Option<Crash> {
    let (prefix, text) = line.split_once(": ")?;
    let (kind, process) = match prefix.split_whitespace().collect::<Vec<_>>()[..] {
        [.., "E", "AndroidRuntime"] => ("java", text.strip_prefix("Process: ")?.split_once(',')?.0),
        [.., "F", "DEBUG"] => {
            ("native", text.strip_prefix("pid: ")?.split_once(">>> ")?.1.split_once(" <<<")?.0)
        }
        [.., "E", "ActivityManager"] => {
            ("anr", text.strip_prefix("ANR in ")?.split_whitespace().next()?)
        }
        _ => return None,
    };
    Some(Crash { kind, process: process.into() })
}

/// Follows the log until the receiver is dropped.
pub fn follow(link: Link) -> mpsc::Receiver<Crash> {
    let (sender, receiver) = mpsc::channel(64);
    let watcher = sender.clone();
    let read = async move {
        // Each connection repeats the log's last line.
        let mut last_crash = Vec::new();
        loop {
            if let Ok(socket) = link.follow(COMMAND).await {
                let mut lines = BufReader::new(socket).split(b'\n');
                while let Ok(Some(line)) = lines.next_segment().await {
                    if let Some(crash) =
                        parse(&String::from_utf8_lossy(&line)).filter(|_| line != last_crash)
                    {
                        let _ = sender.send(crash).await;
                        last_crash = line;
                    }
                }
            }
            tokio::time::sleep(Duration::from_secs(3)).await;
        }
    };
    tokio::spawn(async move {
        tokio::select! { () = watcher.closed() => {}, () = read => {} }
    });
    receiver
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_crash_is_found_once() {
        let log = "\
--------- beginning of crash
01-02 10:00:00.000  4021  4021 E AndroidRuntime: FATAL EXCEPTION: main
01-02 10:00:00.000  4021  4021 E AndroidRuntime: Process: com.game:play, PID: 4021
01-02 10:00:01.000  5000  5000 E AndroidRuntime: PID: 5000
01-02 10:00:02.000  4100  4120 F libc    : Fatal signal 11 (SIGSEGV), code 1 in tid 4120 (GL), pid 4100 (com.game)
01-02 10:00:02.100  4200  4200 F DEBUG   : pid: 4100, tid: 4120, name: GL  >>> com.game <<<
01-02 10:00:03.000   600   630 E ActivityManager: ANR in com.game (com.game/.Main)
01-02 10:00:04.000  4300  4300 I Chat    : ANR in com.game";
        let found: Vec<_> =
            log.lines().filter_map(parse).map(|c| format!("{} {}", c.kind, c.process)).collect();
        assert_eq!(found, ["java com.game:play", "native com.game", "anr com.game"]);
    }
}
