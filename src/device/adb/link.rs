//! The way to one phone through an adb server. Every call has a deadline.

use crate::{
    device::Fault,
    error::{Error, Result},
};
use adb_client::{ADBDeviceExt, server_device::ADBServerDevice};
use std::{
    io,
    net::{SocketAddr, SocketAddrV4, ToSocketAddrs},
    time::Duration,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

/// `adb_client` loses exit codes, and a cut stream looks like a finished one. This ends both.
const END_MARK: &str = "slidescout-end";
/// Larger than any screen.
const MAX_REPLY_BYTES: u64 = 256 << 20;

/// Where the `adb` command would look for its server.
pub fn server_address(variable: impl Fn(&str) -> Option<String>) -> Result<SocketAddrV4> {
    let variable = |name| variable(name).filter(|value| !value.is_empty());
    let (named, address) = match variable("ADB_SERVER_SOCKET") {
        Some(socket) => match socket.strip_prefix("tcp:") {
            Some(port) if !port.contains(':') => ("ADB_SERVER_SOCKET", format!("127.0.0.1:{port}")),
            Some(address) => ("ADB_SERVER_SOCKET", address.into()),
            None => {
                return Err(Error::Input(format!(
                    "ADB_SERVER_SOCKET is {socket}. Write it as tcp:HOST:PORT."
                )));
            }
        },
        None => {
            let host = variable("ANDROID_ADB_SERVER_ADDRESS").unwrap_or("127.0.0.1".into());
            let port = variable("ANDROID_ADB_SERVER_PORT").unwrap_or("5037".into());
            ("ANDROID_ADB_SERVER_ADDRESS or ANDROID_ADB_SERVER_PORT", format!("{host}:{port}"))
        }
    };
    let version_4 = |found| if let SocketAddr::V4(found) = found { Some(found) } else { None };
    address.to_socket_addrs().ok().and_then(|mut all| all.find_map(version_4)).ok_or_else(|| {
        Error::Input(format!("{address} is not an IPv4 host and port. Correct {named}."))
    })
}

#[derive(Clone)]
pub struct Link {
    pub server: SocketAddrV4,
    pub serial: String,
    deadline: Duration,
}

async fn request(socket: &mut TcpStream, service: &str) -> io::Result<()> {
    if service.len() > 0xffff {
        return Err(io::Error::other("the request is too long for adb"));
    }
    socket.write_all(format!("{:04x}{service}", service.len()).as_bytes()).await?;
    let mut status = [0; 4];
    socket.read_exact(&mut status).await?;
    match &status {
        b"OKAY" => Ok(()),
        b"FAIL" => Err(io::Error::other(read_message(socket).await?)),
        _ => Err(io::Error::other("the reply is not in adb's protocol")),
    }
}

/// Four hex digits of length, then text: the form of requests and of replies.
pub async fn read_message(socket: &mut TcpStream) -> io::Result<String> {
    let mut digits = [0; 4];
    socket.read_exact(&mut digits).await?;
    let length =
        usize::from_str_radix(&String::from_utf8_lossy(&digits), 16).map_err(io::Error::other)?;
    let mut text = vec![0; length];
    socket.read_exact(&mut text).await?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

async fn within<T>(deadline: Duration, call: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    let late = || io::Error::other(format!("no answer within {:.1} s", deadline.as_secs_f32()));
    timeout(deadline, call).await.map_err(|_| late())?
}

impl Link {
    /// Finds the phone with that serial, or the only one.
    pub async fn open(
        server: SocketAddrV4,
        serial: Option<&str>,
        deadline: Duration,
    ) -> Result<Self> {
        // Not through `adb_client`: it would start a server, and one odd row fails its whole list.
        let list = within(deadline, async {
            let mut socket = TcpStream::connect(server).await?;
            request(&mut socket, "host:devices").await?;
            read_message(&mut socket).await
        });
        let list = list.await.map_err(|cause| {
            Error::Service(format!(
                "no adb server answers at {server}: {cause}. Run `adb start-server`, or set \
                 ADB_SERVER_SOCKET to where it listens."
            ))
        })?;
        Ok(Self { server, serial: super::listing::choose(&list, serial)?, deadline })
    }

    /// For calls that must not hold up a run on a link that may be dead.
    pub fn hurried(&self) -> Self {
        Self { deadline: self.deadline / 4, ..self.clone() }
    }

    fn fault(&self, cause: io::Error) -> Fault {
        Fault::Link(format!(
            "{} did not answer: {cause}. Check its cable and `adb devices`.",
            self.serial
        ))
    }

    async fn connect(&self, command: &str) -> io::Result<TcpStream> {
        let mut socket = TcpStream::connect(self.server).await?;
        socket.set_nodelay(true)?;
        request(&mut socket, &format!("host:transport:{}", self.serial)).await?;
        request(&mut socket, &format!("exec:{command}")).await?;
        Ok(socket)
    }

    /// Starts a command whose output has no end.
    pub async fn follow(&self, command: &str) -> Result<TcpStream, Fault> {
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

    /// Runs a script to its end, even if the link breaks half way. Gives what it printed.
    pub async fn script(&self, script: &str, takes: Duration) -> Result<String, Fault> {
        let output =
            self.bytes(&format!("trap '' HUP PIPE; {script}; echo {END_MARK}"), takes).await?;
        self.before_mark(&output)
    }

    /// A one-off question, through `adb_client`.
    pub async fn query(&self, command: &str) -> Result<String, Fault> {
        let device = ADBServerDevice::new(self.serial.clone(), Some(self.server));
        let (command, (reply, answer)) =
            (format!("{command}; echo {END_MARK}"), tokio::sync::oneshot::channel());
        // Its calls cannot be cancelled, so each gets a thread that nobody has to wait for.
        std::thread::spawn(move || {
            let mut output = Vec::new();
            let result = device.shell_command(&command, Some(&mut output), Some(&mut io::sink()));
            let _ = reply
                .send(result.map(|_| output).map_err(|cause| io::Error::other(cause.to_string())));
        });
        let output = within(self.deadline, async { answer.await.map_err(io::Error::other)? }).await;
        self.before_mark(&output.map_err(|cause| self.fault(cause))?)
    }

    fn before_mark(&self, output: &[u8]) -> Result<String, Fault> {
        let output = String::from_utf8_lossy(output);
        let whole = output.trim_end().strip_suffix(END_MARK).map(|text| text.trim().to_string());
        whole.ok_or_else(|| self.fault(io::Error::other("its reply was cut short")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(variables: &[(&str, &str)]) -> Result<String> {
        let lookup =
            |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, v)| v.to_string());
        server_address(lookup).map(|found| found.to_string())
    }

    #[test]
    fn the_server_is_found_as_adb_finds_it() {
        let port = ("ANDROID_ADB_SERVER_PORT", "6000");
        assert_eq!(address(&[]).unwrap(), "127.0.0.1:5037");
        assert_eq!(
            address(&[port, ("ANDROID_ADB_SERVER_ADDRESS", "127.0.0.9")]).unwrap(),
            "127.0.0.9:6000"
        );
        assert_eq!(
            address(&[port, ("ADB_SERVER_SOCKET", "tcp:localhost:7000")]).unwrap(),
            "127.0.0.1:7000"
        );
        assert_eq!(address(&[("ADB_SERVER_SOCKET", "tcp:7001")]).unwrap(), "127.0.0.1:7001");
        assert!(address(&[("ADB_SERVER_SOCKET", "localabstract:adb")]).is_err());
        assert!(address(&[("ANDROID_ADB_SERVER_PORT", "many")]).is_err());
    }

    #[tokio::test]
    async fn a_silent_server_ends_every_call_at_its_deadline() {
        let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let SocketAddr::V4(server) = silent.local_addr().unwrap() else { unreachable!() };
        let deadline = Duration::from_millis(50);
        let link = Link { server, serial: "x".into(), deadline };
        let errors = [
            Link::open(server, None, deadline).await.err().unwrap().to_string(),
            link.query("wm size").await.unwrap_err().to_string(),
            link.script("input tap 1 1", Duration::ZERO).await.unwrap_err().to_string(),
            link.follow("logcat").await.unwrap_err().to_string(),
        ];
        assert!(errors.iter().all(|error| error.contains("no answer within")), "{errors:?}");
    }
}
