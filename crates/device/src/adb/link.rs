//! The way to one phone through an adb server. Every call has a deadline.

use super::{
    output::Output,
    server::{Server, Socket, read_message, request},
};
use crate::Fault;
use slidescout_core::error::{Error, Result};
use std::{io, path::PathBuf, time::Duration};
use tokio::{io::AsyncReadExt, time::timeout};

/// A cut stream looks like a finished one, and only some streams carry an exit code. This line,
/// with the code after it, ends both doubts.
const END_MARK: &str = "slidescout-end";
/// Larger than any screen.
const MAX_REPLY_BYTES: u64 = 256 << 20;
const INSTALL_TAKES: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Link {
    pub server: Server,
    pub serial: String,
    deadline: Duration,
    has_shell_protocol: bool,
}

/// What a script printed, and the exit code of its last command.
#[derive(Debug, PartialEq)]
pub struct Reply {
    pub text: String,
    pub code: u8,
}

/// Text as one word of a shell's command, whatever it holds.
pub fn quoted(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', "")).map(String::from).unwrap_or_default()
}

pub fn before_mark(output: &[u8]) -> Option<Reply> {
    let output = String::from_utf8_lossy(output);
    let (text, code) = output.rsplit_once(END_MARK)?;
    // Some phones print these before every command's own output.
    let lines = text.lines().filter(|line| !line.starts_with("WARNING: linker:"));
    let text = lines.collect::<Vec<_>>().join("\n").trim().into();
    Some(Reply { text, code: code.strip_suffix('\n')?.trim().parse().ok()? })
}

fn ends_with_mark(output: &[u8]) -> bool {
    before_mark(&output[output.len().saturating_sub(2 * END_MARK.len())..]).is_some()
}

async fn within<T>(deadline: Duration, call: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    let late = || io::Error::other(format!("no answer within {:.1} s", deadline.as_secs_f32()));
    timeout(deadline, call).await.map_err(|_| late())?
}

pub async fn list_devices(server: &Server, deadline: Duration) -> Result<String> {
    within(deadline, server.ask("host:devices")).await.map_err(|cause| {
        Error::Service(format!(
            "no adb server answers at {server}: {cause}. Run `adb start-server`, or set \
             ADB_SERVER_SOCKET to where it listens."
        ))
    })
}

impl Link {
    /// Finds the phone with that serial, or the only one.
    pub async fn open(server: Server, serial: Option<&str>, deadline: Duration) -> Result<Self> {
        let serial = super::listing::choose(&list_devices(&server, deadline).await?, serial)?;
        let mut link = Self { server, serial, deadline, has_shell_protocol: false };
        let features = within(deadline, async {
            read_message(&mut link.connect("host:features").await?).await
        });
        link.has_shell_protocol = features.await.is_ok_and(|all| all.contains("shell_v2"));
        Ok(link)
    }

    /// Leads a fuzzer to this phone.
    pub fn environment(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.server.environment().into_iter().chain([("ANDROID_SERIAL", self.serial.clone())])
    }

    /// For calls that must not hold up a run on a link that may be dead.
    pub fn hurried(&self) -> Self {
        Self { deadline: self.deadline / 4, ..self.clone() }
    }

    fn fault(&self, cause: io::Error) -> Fault {
        let cause = cause.to_string();
        let cause = cause.lines().next().unwrap_or("").trim_end_matches('.');
        let fix = match cause.contains("unauthorized") {
            true => "Unlock it and accept the USB debugging prompt",
            false => "Check its cable and `adb devices`",
        };
        Fault::Link(format!("{} did not answer: {cause}. {fix}.", self.serial))
    }

    pub async fn redial(&self) {
        self.server.redial(&self.serial, self.hurried().deadline).await;
    }

    async fn connect(&self, service: &str) -> io::Result<Socket> {
        // What is typed may be a secret, in a quoting that hides it from `redacted`.
        tracing::trace!(phone = self.serial, service = service.split(" text ").next());
        let mut socket = self.server.connect().await?;
        request(&mut socket, &format!("host:transport:{}", self.serial)).await?;
        request(&mut socket, service).await?;
        Ok(socket)
    }

    /// The socket is our own, and closes if the call is dropped.
    async fn call<T>(
        &self,
        takes: Duration,
        call: impl Future<Output = io::Result<T>>,
    ) -> Result<T, Fault> {
        within(self.deadline + takes, call).await.map_err(|cause| self.fault(cause))
    }

    /// Starts a command whose text has no end.
    pub async fn follow(&self, command: &str) -> Result<Socket, Fault> {
        self.call(Duration::ZERO, self.connect(&format!("exec:{command}"))).await
    }

    /// Starts a command that prints pictures.
    pub async fn start(&self, command: &str) -> Result<Output, Fault> {
        let service = if self.has_shell_protocol { "shell,v2,raw" } else { "exec" };
        let socket =
            self.call(Duration::ZERO, self.connect(&format!("{service}:{command}"))).await?;
        Ok(Output::new(socket, self.has_shell_protocol))
    }

    /// Replaces `bytes` with all that such a command prints.
    pub async fn fill(&self, bytes: &mut Vec<u8>, command: &str) -> Result<(), Fault> {
        bytes.clear();
        let mut output = self.start(command).await?;
        self.call(Duration::ZERO, output.read(bytes, MAX_REPLY_BYTES)).await
    }

    /// Runs a script to its end, even if the link breaks half way.
    pub async fn script(&self, script: &str, takes: Duration) -> Result<Reply, Fault> {
        self.run(&format!("trap '' HUP PIPE; {script}"), takes).await
    }

    /// A question that may come often, and that is given up with its connection.
    pub async fn ask(&self, command: &str) -> Result<String, Fault> {
        Ok(self.run(command, Duration::ZERO).await?.text)
    }

    /// Reads to the mark and no further. Android's shell keeps a request open for as long as a
    /// subshell runs in the background, whatever its redirections.
    async fn run(&self, script: &str, takes: Duration) -> Result<Reply, Fault> {
        let call = async {
            let socket = self.connect(&format!("exec:{script}; echo {END_MARK} $?")).await?;
            let (mut socket, mut output) = (socket.take(MAX_REPLY_BYTES), Vec::new());
            while !ends_with_mark(&output) && socket.read_buf(&mut output).await? > 0 {}
            Ok(output)
        };
        self.whole(&self.call(takes, call).await?)
    }

    /// Over an earlier install (`-r`), and test-only builds too (`-t`).
    pub async fn install(&self, apk: PathBuf) -> Result<(), Fault> {
        let unreadable = |cause| Fault::Unusable(Error::unreadable(&apk, cause).to_string());
        let mut file = tokio::fs::File::open(&apk).await.map_err(unreadable)?;
        let size = file.metadata().await.map_err(unreadable)?.len();
        let call = async {
            let command = format!("exec:cmd package install -r -t -S {size}");
            let (mut socket, mut answer) = (self.connect(&command).await?, Vec::new());
            // A phone that refuses early stops reading, and has still said why.
            let sent = tokio::io::copy(&mut file, &mut socket).await;
            let read = socket.take(MAX_REPLY_BYTES).read_to_end(&mut answer).await;
            if answer.is_empty() {
                sent.and(read)?;
                return Err(io::Error::other("its reply was cut short"));
            }
            Ok(String::from_utf8_lossy(&answer).trim().to_string())
        };
        match self.call(INSTALL_TAKES, call).await? {
            answer if answer.lines().any(|line| line.trim() == "Success") => Ok(()),
            why => Err(Fault::Unusable(format!("{} refused the APK: {why}", self.serial))),
        }
    }

    fn whole(&self, output: &[u8]) -> Result<Reply, Fault> {
        before_mark(output).ok_or_else(|| self.fault(io::Error::other("its reply was cut short")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_silent_server_ends_every_call_at_its_deadline() {
        let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server::At(silent.local_addr().unwrap().to_string().parse().unwrap());
        let deadline = Duration::from_millis(50);
        let link =
            Link { server: server.clone(), serial: "x".into(), deadline, has_shell_protocol: true };
        let errors = [
            Link::open(server, None, deadline).await.err().unwrap().to_string(),
            link.ask("wm size").await.unwrap_err().to_string(),
            link.script("input tap 1 1", Duration::ZERO).await.unwrap_err().to_string(),
            link.follow("logcat").await.err().unwrap().to_string(),
            link.fill(&mut Vec::new(), "screencap").await.unwrap_err().to_string(),
        ];
        assert!(errors.iter().all(|error| error.contains("no answer within")), "{errors:?}");
    }

    #[test]
    fn a_reply_is_whole_only_with_its_mark_and_code() {
        let whole =
            b"WARNING: linker: libvc1dec.so has text relocations\r\n33\r\nslidescout-end 137\r\n";
        assert_eq!(before_mark(whole), Some(Reply { text: "33".into(), code: 137 }));
        assert!((0..whole.len()).all(|length| before_mark(&whole[..length]).is_none()));
    }

    #[cfg(unix)]
    #[test]
    fn quoted_text_reaches_a_real_shell_as_one_word() {
        for text in [
            "com.game",
            "a b",
            "a;echo b",
            "$(echo a)",
            "`echo a`",
            "it's",
            "\"*\"",
            "a\nb",
            "游戏",
            "",
            "\\",
        ] {
            let script = format!("printf '[%s]' {}", quoted(text));
            let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("[{text}]"));
        }
    }
}
