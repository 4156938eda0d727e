//! The adb server's side of the wire protocol, for the one built-in phone.

use super::{
    phone::{Output, Phone},
    shell,
};
use crate::device::adb::read_message;
use std::{io, sync::Arc};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

pub const SERIAL: &str = "arcade-1";
/// Any other number makes the `adb` command kill the server and start its own.
const VERSION: &str = "0029";
const EXIT_PACKET: u8 = 3;

pub async fn serve(listener: TcpListener, phone: Arc<Phone>) {
    while let Ok((socket, _)) = listener.accept().await {
        tokio::spawn(converse(socket, phone.clone()));
    }
}

async fn reply(socket: &mut TcpStream, status: &str, text: &str) -> io::Result<()> {
    socket.write_all(format!("{status}{:04x}{text}", text.len()).as_bytes()).await
}

async fn converse(mut socket: TcpStream, phone: Arc<Phone>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    loop {
        let request = read_message(&mut socket).await?;
        let (service, rest) = request.split_once(':').unwrap_or((&request, ""));
        let options: Vec<&str> = service.split(',').collect();
        if matches!(options[0], "exec" | "shell") {
            return run(socket, phone, rest, options.contains(&"v2")).await;
        }
        let answer = match (service, &rest.split(':').collect::<Vec<_>>()[..]) {
            ("host", ["transport-any"] | ["transport", SERIAL] | ["transport-id", "1"]) => {
                socket.write_all(b"OKAY").await?;
                continue;
            }
            ("host", ["tport", "any"] | ["tport", "serial", SERIAL]) => {
                socket.write_all(&[&b"OKAY"[..], &1u64.to_le_bytes()].concat()).await?;
                continue;
            }
            ("host", ["transport" | "tport", .., other]) | ("host-serial", [other, ..])
                if *other != SERIAL =>
            {
                return reply(&mut socket, "FAIL", &format!("device '{other:.200}' not found"))
                    .await;
            }
            (_, [.., "wait-for-any-device"]) => return socket.write_all(b"OKAYOKAY").await,
            (_, ["version"]) => VERSION.into(),
            (_, ["devices"]) => format!("{SERIAL}\tdevice\n"),
            (_, ["devices-l"]) => format!("{SERIAL:22} device model:Arcade transport_id:1\n"),
            (_, [.., "features"]) => "shell_v2,cmd".into(),
            (_, [.., "get-state"]) => "device".into(),
            (_, [.., "get-serialno"]) => SERIAL.into(),
            _ => {
                return reply(&mut socket, "FAIL", &format!("unknown host service '{rest:.200}'"))
                    .await;
            }
        };
        return reply(&mut socket, "OKAY", &answer).await;
    }
}

fn packet(kind: u8, data: &[u8]) -> Vec<u8> {
    [&[kind][..], &(data.len() as u32).to_le_bytes(), data].concat()
}

async fn run(
    mut socket: TcpStream,
    phone: Arc<Phone>,
    script: &str,
    in_packets: bool,
) -> io::Result<()> {
    socket.write_all(b"OKAY").await?;
    let (output, mut written) = Output::new();
    // A task of its own: a script runs to its end even if the client goes away.
    let script = tokio::spawn(shell::run(phone, script.into(), output));
    let (mut from_client, mut to_client) = socket.split();
    let send = async {
        while let Some((stream, bytes)) = written.recv().await {
            for part in bytes.chunks(1 << 16) {
                to_client
                    .write_all(&if in_packets { packet(stream, part) } else { part.into() })
                    .await?;
            }
        }
        if in_packets {
            to_client.write_all(&packet(EXIT_PACKET, &[script.await?])).await?;
        }
        to_client.shutdown().await?;
        // Closing with the client's input unread would reset the connection, and lose output.
        std::future::pending().await
    };
    // As on a real server, a client that stops sending has hung up.
    let hung_up =
        async { while from_client.read(&mut [0; 256]).await.is_ok_and(|count| count > 0) {} };
    tokio::select! { failed = send => failed, () = hung_up => Ok(()) }
}
