//! Keeps what other compilers made, from one build to the next.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use blake3::{Hash, Hasher, OUT_LEN};

use super::Sources;

/// The SPIR-V of GLSL, HLSL and Slang shaders, so that a later build runs a compiler only where
/// a source, an argument or the compiler has changed. It holds the last result of each command.
/// Clones share their contents.
#[derive(Clone, Debug)]
pub struct ToolCache(Store);

#[derive(Clone, Debug)]
enum Store {
    Memory(Arc<Mutex<HashMap<Hash, Vec<u8>>>>),
    Folder(PathBuf),
}

/// The place of one command's result. An entry is a seal and then the SPIR-V. The seal covers the
/// inputs and the SPIR-V, so an entry that is stale, or was cut short, is just not found.
pub struct Slot {
    store: Store,
    command: Hash,
    inputs: Hash,
}

impl ToolCache {
    /// An empty one, which lasts as long as its clones.
    pub fn in_memory() -> Self {
        Self(Store::Memory(Arc::default()))
    }

    /// The one in `folder`, which is made when there is something to keep. A folder that can't
    /// be written only makes builds slower.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self(Store::Folder(folder.into()))
    }

    /// `candidates` count by their paths alone: a result is kept only if none but `sources` was read.
    pub(super) fn slot(
        &self,
        [command, programs]: [String; 2],
        sources: &Sources,
        candidates: &[PathBuf],
    ) -> Slot {
        let candidates = format!("{candidates:?}");
        let mut inputs = Hasher::new();
        let files = sources.list.iter().map(|source| &source.file);
        let files = files.flat_map(|it| [it.name.path().as_os_str(), it.text.as_ref()]);
        for part in files.chain([command.as_ref(), programs.as_ref(), candidates.as_ref()]) {
            inputs.update(&part.len().to_le_bytes()).update(part.as_encoded_bytes());
        }
        let command = blake3::hash(command.as_bytes());
        Slot { store: self.0.clone(), command, inputs: inputs.finalize() }
    }
}

impl Slot {
    fn seal(&self, spirv: &[u8]) -> Hash {
        blake3::keyed_hash(self.inputs.as_bytes(), spirv)
    }

    pub fn get(&self) -> Option<Vec<u8>> {
        let entry = match &self.store {
            Store::Memory(all) => {
                all.lock().unwrap_or_else(PoisonError::into_inner).get(&self.command)?.clone()
            }
            Store::Folder(folder) => std::fs::read(folder.join(self.command.to_string())).ok()?,
        };
        let (seal, spirv) = entry.split_first_chunk::<OUT_LEN>()?;
        (self.seal(spirv) == *seal).then(|| spirv.to_vec())
    }

    pub fn put(&self, spirv: &[u8]) {
        let entry = [self.seal(spirv).as_bytes(), spirv].concat();
        match &self.store {
            Store::Memory(all) => {
                all.lock().unwrap_or_else(PoisonError::into_inner).insert(self.command, entry);
            }
            Store::Folder(folder) => {
                let path = folder.join(self.command.to_string());
                _ = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(path, entry));
            }
        }
    }
}
