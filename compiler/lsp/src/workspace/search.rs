//! Keeps the workspace in step with the disk.

use std::path::Path;
use std::time::{Instant, SystemTime};

use rgraph_spirv::FileName;

use super::{Known, Workspace};
use crate::disk;

/// How many times as long as a search took the next one that nothing asks for waits.
const SEARCH_PAUSE: u32 = 100;

impl Workspace {
    /// Looks for graph files in the workspace's folders, and beside the open files. Returns whether
    /// it has seen all.
    pub fn find_graphs(&mut self) -> bool {
        let started = Instant::now();
        let deep =
            self.folders.iter().chain(&self.include).map(|folder| (folder.clone(), usize::MAX));
        let beside =
            self.documents.values().filter_map(|it| Some((it.path.parent()?.to_owned(), 1)));
        let folders: Vec<_> = deep.chain(beside).collect();
        let cut_short = folders.iter().filter(|(folder, depth)| !self.add_graphs(folder, *depth));
        let is_complete = cut_short.count() == 0;
        self.next_search = started + started.elapsed() * SEARCH_PAUSE;
        is_complete
    }

    /// Looks for graph files that other programs have made or moved, if that is due. Returns
    /// whether there are any.
    pub fn find_new_graphs(&mut self) -> bool {
        let known = self.roots.len();
        if Instant::now() >= self.next_search {
            self.find_graphs();
        }
        self.roots.len() > known
    }

    pub(super) fn add_graphs(&mut self, folder: &Path, depth: usize) -> bool {
        let (paths, is_complete) = disk::graphs_below(folder, depth);
        for path in paths {
            let id = self.id(&FileName::Disk(path.clone()));
            self.roots.entry(id).or_insert_with(|| {
                self.symbols = None;
                (path, Known::default())
            });
        }
        is_complete
    }

    /// Takes in what other programs have changed. Returns whether there was anything.
    pub fn look_at_disk(&mut self) -> bool {
        let since = std::mem::replace(&mut self.last_look, SystemTime::now());
        self.stamps.note_read(self.compiler.dependencies(), since);
        self.stamps.note_missed(self.compiler.files().missed());
        let mut changes = self.stamps.changes();
        if changes.paths_differ {
            self.roots.retain(|id, (path, _)| self.documents.contains_key(id) || path.is_file());
            self.start_afresh();
            return true;
        }
        changes.altered.retain(|path| {
            let id = self.id(&FileName::Disk(path.clone()));
            !self.documents.contains_key(&id)
        });
        for path in &changes.altered {
            self.compiler.edit(path, None);
            self.forget_results();
        }
        !changes.altered.is_empty()
    }
}
