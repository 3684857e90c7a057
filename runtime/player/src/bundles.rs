//! `--bundle`: reads the files as one set, and notices when they change.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::failure::Failure;
use crate::stage::Stage;

/// The renderer's own bundles are a few megabytes at most. Reading stops here.
const MAX_BUNDLE_BYTES: u64 = 256 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(150);

/// Bundles that are all whole, each of another graph.
pub struct Bundles(Vec<Bundle>);

struct Bundle {
    graph: String,
    bytes: Vec<u8>,
}

type Contents = Vec<io::Result<Vec<u8>>>;

fn contents(paths: &[PathBuf]) -> Contents {
    let read = |path: &Path| {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_BUNDLE_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    paths.iter().map(|path| read(path)).collect()
}

fn same(a: &Contents, b: &Contents) -> bool {
    a.iter().zip(b).all(|(a, b)| a.as_ref().ok() == b.as_ref().ok())
}

impl Bundles {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Failure> {
        Self::check(paths, contents(paths))
    }

    /// Checks each here, so that a refusal names its file.
    fn check(paths: &[PathBuf], contents: Contents) -> Result<Self, Failure> {
        let mut bundles = Vec::<Bundle>::new();
        for (path, bytes) in paths.iter().zip(contents) {
            let check = || {
                let bytes = bytes?;
                let graph = rgraph_plan::Graph::from_bundle(&bytes)?.name;
                match paths.iter().zip(&bundles).find(|(_, other)| other.graph == graph) {
                    Some((other, _)) => {
                        Err(format!("{} has the graph `{graph}` too", other.display()).into())
                    }
                    None => Ok(Bundle { graph, bytes }),
                }
            };
            bundles.push(check().map_err(|cause| Failure::Bundle { path: path.clone(), cause })?);
        }
        Ok(Self(bundles))
    }

    /// Why the picture owes nothing to the bundles, if that is so.
    pub fn unused_by(&self, stage: &dyn Stage) -> Option<String> {
        let ([given], running) = (&self.0[..], stage.graph()?) else { return None };
        let given = &given.graph;
        (given != running).then(|| {
            format!("the bundle replaces the {given} graph, but this mode runs the {running} graph")
        })
    }

    /// The stage takes all of them, or stays as it was.
    pub fn give_to(&self, stage: &mut dyn Stage) -> Result<(), Failure> {
        if self.0.is_empty() {
            return Ok(());
        }
        let bundles: Vec<&[u8]> = self.0.iter().map(|it| &*it.bytes).collect();
        // SAFETY: the user names these as code to run, and their hashes show that they are as
        // they were built.
        unsafe { stage.reload(&bundles) }.map_err(|cause| Failure::Reload(cause.into()))
    }

    /// Sends the set, or why there is none, each time that the files have changed and come to
    /// rest. It compares their bytes, so no coarse clock hides a change. Pipes are not watched.
    pub fn watch(&self, paths: &[PathBuf]) -> Receiver<Result<Self, Failure>> {
        let (sender, receiver) = channel();
        if paths.is_empty() || !paths.iter().all(|path| path.is_file()) {
            return receiver;
        }
        let paths = paths.to_vec();
        let mut sent: Contents = self.0.iter().map(|it| Ok(it.bytes.clone())).collect();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(WATCH_INTERVAL);
                let found = contents(&paths);
                if same(&found, &sent) {
                    continue;
                }
                std::thread::sleep(WATCH_INTERVAL);
                let again = contents(&paths);
                if same(&found, &again) {
                    sent = found;
                    if sender.send(Self::check(&paths, again)).is_err() {
                        return;
                    }
                }
            }
        });
        receiver
    }
}
