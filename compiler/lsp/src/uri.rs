//! Between paths and `file:` URIs.

use std::path::{Component, Path, PathBuf, Prefix};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Text as one part of a URI or of a path.
pub fn escaped(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The URI of an absolute path.
pub fn file_uri(path: &Path) -> String {
    let mut uri = "file://".to_owned();
    let part = |name: &std::ffi::OsStr| escaped(&name.to_string_lossy());
    for component in path.components() {
        uri += &match component {
            Component::Prefix(prefix) => match prefix.kind() {
                Prefix::Disk(drive) | Prefix::VerbatimDisk(drive) => format!("/{}:", drive as char),
                Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
                    format!("{}/{}", part(host), part(share))
                }
                _ => format!("/{}", part(prefix.as_os_str())),
            },
            Component::RootDir => continue,
            other => format!("/{}", part(other.as_os_str())),
        };
    }
    uri
}

/// `None` if it is no `file:` URI.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    local_path(uri, cfg!(windows)).map(PathBuf::from)
}

fn local_path(uri: &str, is_windows: bool) -> Option<String> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*rest),
    };
    match (host, is_windows) {
        ("" | "localhost", false) => Some(path.to_owned()),
        ("" | "localhost", true) => Some(path.strip_prefix('/')?.replace('/', "\\")),
        (_, true) => Some(format!("//{host}{path}").replace('/', "\\")),
        (_, false) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_uri_gives_the_path() {
        for (uri, is_windows, path) in [
            ("file:///a%20b/%C3%A4%25.rgraph", false, Some("/a b/ä%.rgraph")),
            ("file:/a/ä.rgraph", false, Some("/a/ä.rgraph")),
            ("file://localhost/a", false, Some("/a")),
            ("file:///c%3A/a/b", true, Some(r"c:\a\b")),
            ("file:///C:/a", true, Some(r"C:\a")),
            ("file://server/share/a", true, Some(r"\\server\share\a")),
            ("untitled:Untitled-1", false, None),
        ] {
            assert_eq!(local_path(uri, is_windows).as_deref(), path, "{uri}");
        }
    }

    #[test]
    fn a_path_comes_back_from_its_uri() {
        let path = std::env::temp_dir().join("a b#?%41").join("größe🙂.rgraph");
        assert_eq!(path_of(&file_uri(&path)), Some(path));
    }
}
