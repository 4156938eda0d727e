//! An intent filter, and an address that it takes.

use crate::manifest::is_resource;
use std::fmt;

/// Reserved, so an app that loads such an address reaches no one.
pub const NO_HOST: &str = "example.invalid";
/// These name something on the phone, which would have to exist.
const LOCAL_SCHEMES: [&str; 4] = ["file", "content", "package", "android.resource"];
/// A phone's, and a television's.
const LAUNCHERS: [&str; 2] =
    ["android.intent.category.LAUNCHER", "android.intent.category.LEANBACK_LAUNCHER"];

#[derive(Default)]
pub struct IntentFilter {
    pub actions: Vec<String>,
    pub categories: Vec<String>,
    /// The attributes of its `data` elements. Android pools them, whichever element they are in.
    pub data: Vec<(String, String)>,
}

/// Text that a `pathPattern` matches. There `.` is any letter, `*` repeats and `\` escapes.
fn matching(pattern: &str) -> String {
    let (mut letters, mut text) = (pattern.chars(), String::new());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => text.extend(letters.next()),
            '.' if letters.as_str().starts_with('*') => text.push('1'),
            '*' => {}
            _ => text.push(letter),
        }
    }
    text
}

impl IntentFilter {
    /// From the element, name and value of each attribute in it.
    pub(crate) fn of<'a>(attributes: impl Iterator<Item = (&'a str, &'a str, &'a str)>) -> Self {
        let mut filter = Self::default();
        for attribute in attributes {
            match attribute {
                ("action", "name", name) => filter.actions.push(name.into()),
                ("category", "name", name) => filter.categories.push(name.into()),
                ("data", name, value) => filter.data.push((name.into(), value.into())),
                _ => {}
            }
        }
        filter
    }

    pub(crate) fn is_launcher(&self) -> bool {
        self.actions.iter().any(|action| action == "android.intent.action.MAIN")
            && self.categories.iter().any(|name| LAUNCHERS.contains(&&**name))
    }

    pub(crate) fn has_resource(&self) -> bool {
        self.data.iter().any(|(_, value)| is_resource(value))
    }

    fn values(&self, attribute: &str) -> impl Iterator<Item = &str> {
        self.data.iter().filter(move |(name, _)| name == attribute).map(|(_, value)| &**value)
    }

    /// `None` if it takes no link, or none can be made from what the manifest says.
    pub(crate) fn deep_link(&self) -> Option<String> {
        let first = |attribute| self.values(attribute).next();
        let scheme = self.values("scheme").find(|scheme| !LOCAL_SCHEMES.contains(scheme))?;
        if self.has_resource() || first("mimeType").is_some() {
            return None;
        }
        if let Some(part) = first("ssp").or(first("sspPrefix")) {
            return Some(format!("{scheme}:{part}"));
        }
        let host = match first("host") {
            None | Some("*" | "") => NO_HOST.into(),
            Some(host) => host.replacen('*', "www", 1),
        };
        let port = first("port").map(|port| format!(":{port}")).unwrap_or_default();
        // What follows such a prefix is mostly an id.
        let prefixed =
            |prefix: &str| prefix.to_string() + if prefix.ends_with('/') { "1" } else { "" };
        let path = (first("path").map(String::from))
            .or(first("pathPrefix").map(prefixed))
            .or(first("pathPattern").map(matching))
            .or(first("pathSuffix").map(|suffix| format!("1{suffix}")))
            .unwrap_or_default();
        let slash = if path.is_empty() || path.starts_with('/') { "" } else { "/" };
        Some(format!("{scheme}://{host}{port}{slash}{path}"))
    }
}

impl fmt::Display for IntentFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let actions = self.actions.iter().map(|name| format!("action {name}"));
        let categories = self.categories.iter().map(|name| format!("category {name}"));
        let data = self.data.iter().map(|(name, value)| format!("{name} {value}"));
        f.write_str(&actions.chain(categories).chain(data).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_link_is_one_that_the_filter_takes() {
        for (data, link) in [
            ("scheme=pond", Some("pond://example.invalid")),
            ("scheme=file scheme=https host=*.a.b port=81 path=/x", Some("https://www.a.b:81/x")),
            ("scheme=pond host=a pathPrefix=/level/", Some("pond://a/level/1")),
            (r"scheme=pond host=a pathPattern=.*/ab*\.map", Some("pond://a/1/ab.map")),
            ("scheme=pond host=a pathSuffix=.map", Some("pond://a/1.map")),
            ("scheme=pond sspPrefix=open", Some("pond:open")),
            ("scheme=pond host=@7f010000", None),
            ("scheme=https mimeType=image/*", None),
            ("scheme=content", None),
            ("host=a", None),
        ] {
            let pairs = data.split(' ').filter_map(|pair| pair.split_once('='));
            let filter = IntentFilter::of(pairs.map(|(name, value)| ("data", name, value)));
            assert_eq!(filter.deep_link().as_deref(), link, "{data}");
        }
    }
}
