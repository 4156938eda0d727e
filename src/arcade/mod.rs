//! Built-in games, on a built-in phone that speaks the adb protocol.

pub mod games;
mod phone;
pub mod screens;
mod server;
mod shell;

pub use phone::Status;
pub use server::SERIAL;

use crate::error::{Error, Result};
use games::Title;
use phone::Phone;
use std::{
    net::{Ipv4Addr, SocketAddrV4},
    sync::Arc,
};
use tokio::{net::TcpListener, task::JoinSet};

/// An adb server on loopback with one phone. It stops when dropped.
pub struct Arcade {
    pub address: SocketAddrV4,
    phone: Arc<Phone>,
    _tasks: JoinSet<()>,
}

impl Arcade {
    /// Port 0 takes any free one.
    pub async fn start(title: Title, port: u16, with_monkey: bool) -> Result<Self> {
        let taken = |cause| {
            Error::Service(format!("cannot listen on port {port}: {cause}. Choose another --port."))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(taken)?;
        let address =
            SocketAddrV4::new(Ipv4Addr::LOCALHOST, listener.local_addr().map_err(taken)?.port());
        let (phone, mut tasks) = (Arc::new(Phone::new(title, with_monkey)), JoinSet::new());
        tasks.spawn(server::serve(listener, phone.clone()));
        if with_monkey {
            tasks.spawn(phone.clone().run_monkey());
        }
        Ok(Self { address, phone, _tasks: tasks })
    }

    pub fn status(&self) -> Status {
        self.phone.status()
    }

    /// Leads a fuzzer to this server, whichever adb library it uses.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let host = self.address.ip().to_string();
        vec![
            ("ADB_SERVER_SOCKET", format!("tcp:{}", self.address)),
            ("ANDROID_ADB_SERVER_ADDRESS", host.clone()),
            ("ANDROID_ADB_SERVER_HOST", host),
            ("ANDROID_ADB_SERVER_PORT", self.address.port().to_string()),
        ]
    }
}
