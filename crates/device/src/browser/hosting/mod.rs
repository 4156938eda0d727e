//! Serving a build as its makers expect: their headers, their container, and from a zip.

pub mod archive;
pub mod container;
mod encoding;

use super::game_files::{GameFiles, INDEX, Withheld, requested};
use axum::{
    Router,
    extract::{Request, State},
    http::{
        HeaderValue, Method, StatusCode,
        header::{CONTENT_ENCODING, CONTENT_TYPE, HOST, RANGE},
    },
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use encoding::{Asked, Compressed};
use regex::bytes::Regex;
use std::{
    collections::BTreeSet,
    path::Path,
    sync::{Arc, LazyLock},
};
use tower_http::services::ServeDir;

/// Threaded Godot and Unity builds start only in a page that is isolated by these.
const ISOLATION: [(&str, &str); 2] = [
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-embedder-policy", "credentialless"),
];

static INFLATER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"new DecompressionStream|pako\.(inflate|ungzip)|gunzipSync")
        .expect("the pattern is sound")
});

/// What a build's own text says that it needs.
#[derive(Default)]
pub struct Needs {
    /// The globals of an ad's container.
    pub container: BTreeSet<&'static str>,
    has_inflater: bool,
    is_unity: bool,
}

impl Needs {
    pub fn of(files: &GameFiles) -> Self {
        let mut needs = Self::default();
        let named = files.named_by_page(|text| {
            needs.container.extend(container::globals_used_in(text));
            needs.has_inflater |= INFLATER.is_match(text);
        });
        needs.is_unity = named.iter().any(|file| file.to_string_lossy().ends_with(".loader.js"));
        needs
    }
}

struct Host {
    /// Our own host and port.
    address: String,
    files: Arc<GameFiles>,
    is_isolated: bool,
    by_name: Asked,
}

/// Isolation keeps out other hosts' frames, so a game that may have some gets it only if it has
/// WebAssembly.
pub fn routes(
    address: &str,
    files: &Arc<GameFiles>,
    needs: &Needs,
    reaches_others: bool,
) -> Router {
    let is_wasm = |file: &std::path::PathBuf| file.to_string_lossy().contains(".wasm");
    let is_isolated = !reaches_others || files.all().iter().any(is_wasm);
    let unpacks = needs.has_inflater && !needs.is_unity;
    let by_name = if unpacks { Asked::ByGameWithInflater } else { Asked::ByName };
    let host = Host { address: address.into(), files: files.clone(), is_isolated, by_name };
    Router::new()
        .fallback_service(ServeDir::new(&files.root))
        .layer(middleware::from_fn_with_state(Arc::new(host), serve))
}

pub fn withheld(files: &GameFiles, address: &str) -> Option<Withheld> {
    let path = requested(Path::new(""), address);
    files.withheld(&path).or_else(|| files.withheld(&path.join(INDEX)))
}

async fn serve(State(host): State<Arc<Host>>, mut request: Request, next: Next) -> Response {
    let is_ours = request.headers().get(HOST).is_some_and(|name| name == &host.address);
    if !is_ours || request.method() == Method::CONNECT {
        return StatusCode::FORBIDDEN.into_response();
    }
    let asked = request.uri().path().to_string();
    let mut address = asked.clone();
    let on_disk = |address: &str| host.files.root.join(requested(Path::new(""), address));
    if !on_disk(&address).exists()
        && let Some(packed) = (encoding::ENDINGS.iter())
            .map(|ending| format!("{address}.{ending}"))
            .find(|packed| on_disk(packed).is_file())
        && let Ok(uri) = packed.parse()
    {
        (*request.uri_mut(), address) = (uri, packed);
    }
    if withheld(&host.files, &address).is_some() {
        return StatusCode::NOT_FOUND.into_response();
    }
    let file = on_disk(&address);
    let compressed =
        Compressed::of(&file, if address == asked { host.by_name } else { Asked::WithoutEnding });
    if compressed.is_some() {
        request.headers_mut().remove(RANGE);
    }
    let mut response = next.run(request).await;
    let (is_found, headers) = (response.status().is_success(), response.headers_mut());
    if let Some(Compressed { encoding, content_type }) = compressed.filter(|_| is_found) {
        headers.extend(encoding.map(|name| (CONTENT_ENCODING, HeaderValue::from_static(name))));
        if let Ok(kind) = HeaderValue::from_str(&content_type) {
            headers.insert(CONTENT_TYPE, kind);
        }
    } else if headers.get(CONTENT_TYPE).is_some_and(|kind| kind == "text/html") && is_utf8(&file) {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
    }
    for (name, value) in ISOLATION.into_iter().filter(|_| host.is_isolated) {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A page that does not name its encoding would be read as Windows-1252.
fn is_utf8(page: &Path) -> bool {
    let file = if page.is_dir() { page.join(INDEX) } else { page.into() };
    std::fs::read_to_string(file).is_ok()
}
