//! The `std/` library of rgraph: subgraphs and their WGSL, as one embedded table of files.
//!
//! A graph reaches it with `use "std/temporal.rgraph"`, and needs no dependency on this crate. A tool
//! that wants the text calls [`file()`], or walks [`FILES`].

macro_rules! files {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../", $name))),)*]
    };
}

/// Each file's name, such as `std/fullscreen.wgsl`, and its text.
pub static FILES: &[(&str, &str)] = files![
    "std/fullscreen.wgsl",
    "std/mips.rgraph",
    "std/spatial.rgraph",
    "std/spatial/edges.wgsl",
    "std/spatial/scale.wgsl",
    "std/spatial/smooth.wgsl",
    "std/spatial/source.wgsl",
    "std/temporal.rgraph",
    "std/temporal/blend.wgsl",
    "std/temporal/cell.wgsl",
    "std/temporal/clip.wgsl",
    "std/temporal/color.wgsl",
    "std/temporal/composite.wgsl",
    "std/temporal/counts.wgsl",
    "std/temporal/engine.rgraph",
    "std/temporal/estimate.wgsl",
    "std/temporal/frame.wgsl",
    "std/temporal/history.wgsl",
    "std/temporal/hold.wgsl",
    "std/temporal/marks.wgsl",
    "std/temporal/motion.wgsl",
    "std/temporal/policy.wgsl",
    "std/temporal/resolve.wgsl",
    "std/temporal/samples.wgsl",
    "std/temporal/surfaces.wgsl",
    "std/temporal/velocity.wgsl",
];

/// The text of the file with this name.
pub fn file(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn count_listed(name: &str) -> usize {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        let Ok(entries) = path.read_dir() else {
            assert!(file(name).is_some(), "{name} is missing from FILES");
            return 1;
        };
        entries
            .map(|entry| count_listed(&format!("{name}/{}", entry.unwrap().file_name().display())))
            .sum()
    }

    #[test]
    fn the_table_lists_each_file_of_the_folder_once() {
        assert_eq!(count_listed("std"), FILES.len());
    }
}
