//! The way to one phone through an adb server. Every call has a deadline.

use super::server::{Server, Socket, request};
use crate::{
    device::Fault,
    error::{Error, Result},
};
use adb_client::{ADBDeviceExt, RustADBError, server_device::ADBServerDevice};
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

async fn within<T>(deadline: Duration, call: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    let late = || io::Error::other(format!("no answer within {:.1} s", deadline.as_secs_f32()));
    timeout(deadline, call).await.map_err(|_| late())?
}

/// Not through `adb_client`: it would start a server, and one odd row fails its whole list.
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
        Ok(Self { server, serial, deadline })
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

    async fn connect(&self, command: &str) -> io::Result<Socket> {
        let mut socket = self.server.connect().await?;
        request(&mut socket, &format!("host:transport:{}", self.serial)).await?;
        request(&mut socket, &format!("exec:{command}")).await?;
        Ok(socket)
    }

    /// Starts a command whose output has no end.
    pub async fn follow(&self, command: &str) -> Result<Socket, Fault> {
        within(self.deadline, self.connect(command)).await.map_err(|cause| self.fault(cause))
    }

    pub async fn bytes(&self, command: &str, takes: Duration) -> Result<Vec<u8>, Fault> {
        let mut output = Vec::new();
        self.fill(&mut output, command, takes).await.map(|()| output)
    }

    /// Replaces `output` with a command's bytes. The socket is our own, and closes if the call is
    /// dropped.
    pub async fn fill(
        &self,
        output: &mut Vec<u8>,
        command: &str,
        takes: Duration,
    ) -> Result<(), Fault> {
        output.clear();
        let call =
            async { self.connect(command).await?.take(MAX_REPLY_BYTES).read_to_end(output).await };
        within(self.deadline + takes, call).await.map(drop).map_err(|cause| self.fault(cause))
    }

    /// Runs a script to its end, even if the link breaks half way.
    pub async fn script(&self, script: &str, takes: Duration) -> Result<Reply, Fault> {
        self.run(&format!("trap '' HUP PIPE; {script}"), takes).await
    }

    /// A question that may come often, and that is given up with its connection.
    pub async fn ask(&self, command: &str) -> Result<String, Fault> {
        Ok(self.run(command, Duration::ZERO).await?.text)
    }

    async fn run(&self, script: &str, takes: Duration) -> Result<Reply, Fault> {
        self.whole(&self.bytes(&format!("{script}; echo {END_MARK} $?"), takes).await?)
    }

    /// A one-off question, through `adb_client`, which keeps standard error apart where it can.
    pub async fn query(&self, command: &str) -> Result<Reply, Fault> {
        let Some(address) = self.server.address() else {
            return self.run(command, Duration::ZERO).await;
        };
        let command = format!("{command}; echo {END_MARK} $?");
        let device = ADBServerDevice::new(self.serial.clone(), Some(address));
        let output = self.on_a_thread(Duration::ZERO, move || {
            let mut output = Vec::new();
            device.shell_command(&command, Some(&mut output), Some(&mut io::sink())).map(|_| output)
        });
        self.whole(&output.await?)
    }

    pub async fn install(&self, apk: PathBuf) -> Result<(), Fault> {
        let device = ADBServerDevice::new(self.serial.clone(), self.server.address());
        let refusal = self.on_a_thread(INSTALL_TAKES, move || match device.install(apk, None) {
            Err(RustADBError::ADBRequestFailed(refusal)) if refusal.contains("INSTALL_") => {
                Ok(Some(refusal))
            }
            other => other.map(|()| None),
        });
        refusal.await?.map_or(Ok(()), |why| {
            Err(Fault::Unusable(format!("{} refused the APK: {}", self.serial, why.trim())))
        })
    }

    /// `adb_client`'s calls cannot be cancelled, so each gets a thread that nobody has to wait for.
    async fn on_a_thread<T: Send + 'static>(
        &self,
        takes: Duration,
        call: impl FnOnce() -> adb_client::Result<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let (reply, answer) = tokio::sync::oneshot::channel();
        let call = async {
            let work = move || {
                drop(reply.send(call().map_err(|cause| io::Error::other(cause.to_string()))))
            };
            std::thread::Builder::new().spawn(work)?;
            answer.await.map_err(io::Error::other)?
        };
        within(self.deadline + takes, call).await.map_err(|cause| self.fault(cause))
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
        let link = Link { server: server.clone(), serial: "x".into(), deadline };
        let errors = [
            Link::open(server, None, deadline).await.err().unwrap().to_string(),
            link.query("wm size").await.unwrap_err().to_string(),
            link.script("input tap 1 1", Duration::ZERO).await.unwrap_err().to_string(),
            link.follow("logcat").await.err().unwrap().to_string(),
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
