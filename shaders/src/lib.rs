//! The `std/` library of rgraph: subgraphs and their WGSL, as one embedded table of files.

/// Each file's name, such as `std/fullscreen.wgsl`, and its text.
pub static FILES: &[(&str, &str)] = &[];

/// The text of the file with this name.
pub fn file(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}
