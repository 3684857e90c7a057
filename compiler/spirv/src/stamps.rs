//! Notices when another program changes a file that was read.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

/// File systems stamp a change with a clock that may lag by this much.
const CLOCK_LAG: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq)]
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
#[derive(Debug, Default)]
pub struct Stamps(FxHashMap<PathBuf, Stamp>);

/// What has happened on disk.
#[derive(Debug, Default)]
pub struct Changes {
    /// The files that are no longer as they were.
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

    /// Notes paths at which there was no file.
    pub fn note_missed<'p>(&mut self, paths: impl Iterator<Item = &'p Path>) {
        self.0.extend(paths.map(|path| (path.to_owned(), Stamp::Absent)));
    }

    /// Takes `path`, and each file noted so far, as it is now: they are about to be read.
    pub fn renew(&mut self, path: &Path) {
        self.0.insert(path.to_owned(), Stamp::Unsure);
        self.0.iter_mut().for_each(|(path, known)| *known = stamp(path));
    }

    /// Whether every file is as it was.
    pub fn are_current(&self) -> bool {
        self.0.iter().all(|(path, known)| stamp(path) == *known)
    }

    /// The files that are not, which are then forgotten.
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
