//! Where a game comes from, and which hosts it may reach. A local one is served on loopback.

use super::{
    game_files::{GameFiles, Withheld, page_in_root, requested},
    hosting::{self, Needs, archive, container},
};
use axum::{Router, http::StatusCode};
use percent_encoding::percent_decode_str;
use slidescout_core::error::{Error, Result};
use std::{
    net::Ipv4Addr,
    path::{Path, PathBuf},
    sync::Arc,
};
use tempfile::TempDir;
use tokio::{net::TcpListener, task::JoinSet};
use url::{Host, Url};

pub const ANY_HOST: &str = "*";

pub struct Site {
    /// With no user or password, which a page's own requests must not have.
    pub page: Url,
    /// The user and the password, for when the page's server asks.
    login: Option<[String; 2]>,
    files: Option<Arc<GameFiles>>,
    /// `None` for a game that may reach any host.
    allowed: Option<Vec<String>>,
    /// The host and port of our own server.
    own: String,
    /// The globals of an ad's container that the game uses.
    pub container: Vec<&'static str>,
    _server: JoinSet<std::io::Result<()>>,
    _unzipped: Option<TempDir>,
}

impl Site {
    /// `address` is a URL, a page, a zip or a folder. `root` is the folder to serve.
    pub async fn open(address: &str, root: Option<&Path>, allowed: &[String]) -> Result<Self> {
        let hosts: Vec<String> = allowed.iter().map(|host| checked(host)).collect::<Result<_>>()?;
        let url = Url::parse(address).ok().filter(|_| !Path::new(address).exists());
        let (file, suffix) = match url {
            Some(page) if matches!(page.scheme(), "http" | "https") => {
                return Self::remote(page, &[ANY_HOST.into()]).await;
            }
            Some(url) if url.scheme() == "file" => (
                url.to_file_path().unwrap_or(address.into()),
                url[url::Position::AfterPath..].into(),
            ),
            _ => split_query(Path::new(""), address),
        };
        Self::local(GameFiles::find(&file, root)?, &suffix, &hosts).await
    }

    /// `suffix` is the page's query and fragment.
    pub async fn local(files: GameFiles, suffix: &str, allowed: &[String]) -> Result<Self> {
        let (unzipped, files) = match archive::is_zip(&files.page) {
            true => archive::unpack(&files.root.join(&files.page))
                .map(|(folder, files)| (Some(folder), Arc::new(files)))?,
            false => (None, Arc::new(files)),
        };
        let mut site = Self::serve(Some(files.clone()), allowed).await?;
        site._unzipped = unzipped;
        site.page = site.page.join(suffix).unwrap_or(site.page);
        let parts = files.page.iter().map(|part| part.to_string_lossy());
        site.page.path_segments_mut().expect("it has a path").clear().extend(parts);
        Ok(site)
    }

    pub async fn remote(mut page: Url, allowed: &[String]) -> Result<Self> {
        let login = [page.username(), page.password().unwrap_or_default()]
            .map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
        let _ = (page.set_password(None), page.set_username(""));
        let login = Some(login).filter(|login| *login != ["", ""]);
        Ok(Self { page, login, ..Self::serve(None, allowed).await? })
    }

    async fn serve(files: Option<Arc<GameFiles>>, allowed: &[String]) -> Result<Self> {
        let busy = |cause| Error::Service(format!("cannot serve the game on loopback: {cause}."));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(busy)?;
        let own = listener.local_addr().map_err(busy)?.to_string();
        let needs = files.as_deref().map(Needs::of).unwrap_or_default();
        let routes = match &files {
            Some(files) => hosting::routes(&own, files, &needs, !allowed.is_empty()),
            None => Router::new().fallback(async || StatusCode::FORBIDDEN),
        };
        let mut server = JoinSet::new();
        server.spawn(axum::serve(listener, routes).into_future());
        let page = Url::parse(&format!("http://{own}/")).expect("a plain address");
        let allowed =
            Some(allowed.to_vec()).filter(|hosts| !hosts.iter().any(|host| host == ANY_HOST));
        Ok(Self {
            page,
            login: None,
            files,
            allowed,
            own,
            container: needs.container.into_iter().collect(),
            _server: server,
            _unzipped: None,
        })
    }

    /// A local game's is its page's path from `base`, which is the same in every checkout.
    pub fn game_name(address: &str, base: &Path) -> String {
        let (file, query) = split_query(Path::new(""), address);
        let Ok((folder, page)) = page_in_root(&file, None) else { return address.into() };
        let (page, base) = (folder.join(page), base.join(".").canonicalize().unwrap_or_default());
        format!("{}{query}", page.strip_prefix(base).unwrap_or(&page).display())
    }

    /// Only the page's own server gets it, also once it has moved the page to HTTPS.
    pub fn login_for(&self, url: &Url) -> Option<&[String; 2]> {
        let is_upgrade =
            url.host() == self.page.host() && url.scheme() == "https" && url.port().is_none();
        self.login.as_ref().filter(|_| url.origin() == self.page.origin() || is_upgrade)
    }

    /// Why our server will not give the game that file.
    pub fn withheld(&self, url: &Url) -> Option<Withheld> {
        let files = self.files.as_ref().filter(|_| url.origin() == self.page.origin())?;
        hosting::withheld(files, url.path())
    }

    /// What is cut from the front of the addresses of the game's own files.
    pub fn origin(&self) -> String {
        self.page.origin().ascii_serialization() + "/"
    }

    /// The globals of a script that an ad's container would supply, unless the game has its own.
    pub fn container_for(&self, url: &Url) -> Option<&'static [&'static str]> {
        let (globals, is_own) =
            (container::globals_of_script(url)?, url.origin() == self.page.origin());
        let is_there = match &self.files {
            Some(files) if is_own => {
                files.root.join(requested(Path::new(""), url.path())).is_file()
            }
            // No server has this one, which is always the container's.
            _ => self.may_reach(url) && !url.path().ends_with("/mraid.js"),
        };
        (!is_there).then_some(globals)
    }

    pub fn is_local(address: &str) -> bool {
        split_query(Path::new(""), address).0.exists()
    }

    /// An address as it is, or the whole path of a local game, with its query.
    pub fn whole_address(address: &str) -> String {
        let (file, query) = split_query(Path::new(""), address);
        match std::path::absolute(&file) {
            Ok(whole) if file.exists() => format!("{}{query}", whole.display()),
            _ => address.into(),
        }
    }

    /// Our own server is the proxy for every host that is not allowed, and it forwards nothing.
    /// That also holds for WebSockets, WebRTC and other ports of this machine.
    pub fn flags(&self) -> Vec<String> {
        let Some(allowed) = &self.allowed else { return Vec::new() };
        let own = &self.own;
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
pub fn split_query(folder: &Path, address: &str) -> (PathBuf, String) {
    let cuts = address.rmatch_indices(['?', '#']).map(|(index, _)| index);
    let cut =
        [address.len()].into_iter().chain(cuts).find(|&cut| folder.join(&address[..cut]).exists());
    let (file, suffix) = address.split_at(cut.unwrap_or(address.len()));
    (folder.join(file), suffix.into())
}
