//! Finds graph files, and notices when another program changes a file that was read.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use walkdir::{DirEntry, WalkDir};

/// The files and folders of one workspace folder that are looked at.
pub const MAX_ENTRIES: usize = 500_000;
/// File systems stamp a change with a clock that may lag by this much.
const CLOCK_LAG: Duration = Duration::from_millis(20);

pub fn is_graph(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rgraph"))
}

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
    (paths.filter(|path| is_graph(path) && path.is_file()).collect(), entries.next().is_none())
}

#[derive(Clone, Copy, PartialEq)]
enum Stamp {
    Absent,
    Present(Option<SystemTime>, u64),
    /// It may have changed since it was read.
    Unsure,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file());
    metadata.map_or(Stamp::Absent, |it| Stamp::Present(it.modified().ok(), it.len()))
}

/// The state of each file when it was read, or was looked for in vain.
#[derive(Default)]
pub struct Stamps(FxHashMap<PathBuf, Stamp>);

/// What has happened on disk.
#[derive(Default)]
pub struct Changes {
    pub altered: Vec<PathBuf>,
    /// Whether a file has come or gone, so that a path may lead elsewhere.
    pub paths_differ: bool,
}

impl Stamps {
    /// Notes files of which the new ones were read after `since`.
    pub fn note_read(&mut self, paths: Vec<PathBuf>, since: SystemTime) {
        let during = since - CLOCK_LAG..=SystemTime::now();
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| match stamp(path) {
                Stamp::Present(Some(changed), _) if during.contains(&changed) => Stamp::Unsure,
                Stamp::Absent => Stamp::Unsure,
                known => known,
            });
        }
    }

    pub fn note_missed<'p>(&mut self, paths: impl Iterator<Item = &'p Path>) {
        self.0.extend(paths.map(|path| (path.to_owned(), Stamp::Absent)));
    }

    pub fn changes(&mut self) -> Changes {
        let mut changes = Changes::default();
        self.0.retain(|path, known| {
            let now = stamp(path);
            if now != *known {
                changes.paths_differ |= now == Stamp::Absent || *known == Stamp::Absent;
                changes.altered.push(path.clone());
            }
            now == *known
        });
        changes
    }
}
