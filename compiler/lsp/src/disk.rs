//! Finds the graph files of a workspace.

use std::path::{Path, PathBuf};

use rgraph_compiler::editor::is_graph_file;
use walkdir::{DirEntry, WalkDir};

/// The files and folders of one workspace folder that are looked at.
pub const MAX_ENTRIES: usize = 500_000;

/// The graph files down to `depth` below `folder`, and whether they are all.
pub fn graphs_below(folder: &Path, depth: usize) -> (Vec<PathBuf>, bool) {
    let is_foreign = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0
            && entry.file_type().is_dir()
            && (name.starts_with('.')
                || name == "node_modules"
                || entry.path().join("CACHEDIR.TAG").exists())
    };
    let mut entries =
        WalkDir::new(folder).max_depth(depth).into_iter().filter_entry(|it| !is_foreign(it));
    let paths = entries.by_ref().take(MAX_ENTRIES).flatten().map(DirEntry::into_path);
    (paths.filter(|path| is_graph_file(path) && path.is_file()).collect(), entries.next().is_none())
}
