//! Where a game comes from, and which hosts it may reach. A local one is served on loopback.

use crate::error::{Error, Result};
use axum::{
    Router,
    extract::{Request, State},
    http::{Method, StatusCode, header::HOST},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use std::{
    net::Ipv4Addr,
    path::{Path, PathBuf},
};
use tokio::{net::TcpListener, task::JoinSet};
use tower_http::services::ServeDir;
use url::{Host, Url};

const ANY_HOST: &str = "*";

pub struct Site {
    pub page: Url,
    /// `None` for a game that may reach any host.
    allowed: Option<Vec<String>>,
    _server: JoinSet<std::io::Result<()>>,
}

impl Site {
    /// `address` is a URL, a file or a folder. `root` is the folder to serve.
    pub async fn open(address: &str, root: Option<&Path>, allowed: &[String]) -> Result<Self> {
        let mut server = JoinSet::new();
        let hosts: Vec<String> = allowed.iter().map(|host| checked(host)).collect::<Result<_>>()?;
        let url = Url::parse(address).ok().filter(|_| !Path::new(address).exists());
        let (file, suffix) = match url {
            Some(page) if matches!(page.scheme(), "http" | "https") => {
                return Ok(Self { page, allowed: None, _server: server });
            }
            Some(url) if url.scheme() == "file" => (
                url.to_file_path().unwrap_or(address.into()),
                url[url::Position::AfterPath..].into(),
            ),
            _ => split_query(address),
        };
        let (root, parts) = page_in_root(&file, root)?;
        let busy = |cause| Error::Service(format!("cannot serve the game on loopback: {cause}."));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(busy)?;
        let host = listener.local_addr().map_err(busy)?.to_string();
        let mut page = Url::parse(&format!("http://{host}/{suffix}")).expect("a plain address");
        page.path_segments_mut().expect("it has a path").pop_if_empty().extend(parts);
        let files = Router::new().fallback_service(ServeDir::new(root));
        let files = files.layer(middleware::from_fn_with_state(host, only_the_game));
        server.spawn(axum::serve(listener, files).into_future());
        let is_confined = !hosts.iter().any(|host| host == ANY_HOST);
        Ok(Self { page, allowed: is_confined.then_some(hosts), _server: server })
    }

    /// A local game's is its page's path from `base`, which is the same in every checkout.
    pub fn game_name(address: &str, base: &Path) -> String {
        let (file, query) = split_query(address);
        let Ok((folder, page)) = page_in_root(&file, None) else { return address.into() };
        let (page, base) =
            (folder.join(page.join("/")), base.join(".").canonicalize().unwrap_or_default());
        format!("{}{query}", page.strip_prefix(base).unwrap_or(&page).display())
    }

    /// Our own server is the proxy for every host that is not allowed, and it forwards nothing.
    /// That also holds for WebSockets, WebRTC and other ports of this machine.
    pub fn flags(&self) -> Vec<String> {
        let Some(allowed) = &self.allowed else { return Vec::new() };
        let own = self.page.authority();
        let resolved = allowed.iter().map(|host| format!(", EXCLUDE {host}")).collect::<String>();
        vec![
            format!("--proxy-server=http://{own}"),
            format!("--proxy-bypass-list=<-loopback>;{own};{}", allowed.join(";")),
            format!("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1{resolved}"),
            "--webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
        ]
    }

    pub fn may_reach(&self, url: &Url) -> bool {
        let is_listed =
            |hosts: &Vec<String>| hosts.iter().any(|host| Some(&**host) == url.host_str());
        url.origin() == self.page.origin() || self.allowed.as_ref().is_none_or(is_listed)
    }
}

pub fn checked(host: &str) -> Result<String> {
    match Host::parse(host).map(|host| host.to_string()) {
        Ok(name) if name == ANY_HOST || !name.contains(['*', ',', ';']) => Ok(name),
        _ => Err(Error::Input(format!(
            "--allow-host {host:?} is no host. Give a name such as cdn.example.com, with no scheme \
             or port, or '*' for any."
        ))),
    }
}

/// A file's name may hold `?` and `#` too, so the longest name that exists is taken.
pub fn split_query(address: &str) -> (PathBuf, String) {
    let cuts = address.rmatch_indices(['?', '#']).map(|(index, _)| index);
    let cut =
        [address.len()].into_iter().chain(cuts).find(|&cut| Path::new(&address[..cut]).exists());
    let (file, suffix) = address.split_at(cut.unwrap_or(address.len()));
    (file.into(), suffix.into())
}

/// The folder to serve, and the page's path in it.
pub fn page_in_root(file: &Path, root: Option<&Path>) -> Result<(PathBuf, Vec<String>)> {
    let file = if file.is_dir() { file.join("index.html") } else { file.into() };
    // A page that is a link still has its files beside the link.
    let resolved = file.metadata().and_then(|_| {
        let folder = std::path::absolute(&file)?.with_file_name("").canonicalize()?;
        Ok(folder.join(file.file_name().unwrap_or_default()))
    });
    let page = resolved.map_err(|cause| {
        Error::Input(format!(
            "cannot read {}: {cause}. Give --url an HTML file, a folder with index.html, or an \
             address that begins with http:// or https://.",
            file.display()
        ))
    })?;
    let root = match root {
        Some(root) => root.canonicalize().map_err(|cause| Error::unreadable(root, cause))?,
        None => page.with_file_name(""),
    };
    let inside = page.strip_prefix(&root).ok().filter(|_| root.is_dir()).ok_or_else(|| {
        Error::Input(format!("{} is not in {}. Correct --root.", page.display(), root.display()))
    })?;
    let parts = inside.iter().map(|part| part.to_string_lossy().into_owned()).collect();
    Ok((root, parts))
}

async fn only_the_game(State(own): State<String>, request: Request, next: Next) -> Response {
    let is_ours = request.headers().get(HOST).is_some_and(|host| host == &own);
    if is_ours && request.method() != Method::CONNECT {
        next.run(request).await
    } else {
        StatusCode::FORBIDDEN.into_response()
    }
}
