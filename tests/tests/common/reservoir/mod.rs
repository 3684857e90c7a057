//! What the tests and the benchmark of the Reservoir graph share: builds of it with edits, and its
//! peers.

pub mod contest;

use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rgraph_compiler::{Compiler, Settings};
use rgraph_host::Gpu;
use rgraph_plan::Graph;
use rgraph_reservoir::{Budget, ReservoirConfig, ReservoirRenderer};
use rgraph_runtime::Program;

/// Old text, which must stand once in the graph's files, and what replaces it.
pub type Edit = (&'static str, &'static str);

const OWNER: &str = "= ReservoirHistoryUpdate(";
const WITH_PEERS: Edit =
    ("use \"producers.rgraph\"", "use \"producers.rgraph\"\nuse \"peers.rgraph\"");
/// A peer writes no rows to show.
const NO_DEBUG: Edit = ("if debug {", "if false {");

fn texts(root: &Path, folder: &Path, found: &mut Vec<(String, String)>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            texts(root, &path, found);
        } else {
            let name = path.strip_prefix(root).unwrap().to_str().unwrap().to_owned();
            found.push((name, fs::read_to_string(path).unwrap()));
        }
    }
}

/// Compiles `file` in a copy of the graph's files, with the edits made and `more` files added.
/// The error is the diagnostics.
pub fn compile(file: &str, edits: &[Edit], more: &[(&str, &str)]) -> Result<Arc<Graph>, String> {
    // From the working folder, so that it also runs away from where it was built.
    let here = std::env::current_dir().unwrap();
    let mut roots = here.ancestors().map(|folder| folder.join("graphs"));
    let root =
        roots.find(|it| it.join("reservoir.rgraph").is_file()).expect("run inside the repository");
    let mut files = Vec::new();
    texts(&root, &root.join("shaders/reservoir"), &mut files);
    for name in ["reservoir.rgraph", "producers.rgraph"] {
        files.push((name.into(), fs::read_to_string(root.join(name)).unwrap()));
    }
    let peers = [
        ("peers.rgraph", include_str!("peers.rgraph")),
        ("peers.wgsl", include_str!("peers.wgsl")),
    ];
    files.extend(peers.iter().chain(more).map(|&(name, text)| (name.into(), text.into())));
    for (old, new) in edits {
        let places: usize = files.iter().map(|(_, text)| text.matches(old).count()).sum();
        assert_eq!(places, 1, "`{old}` must stand once");
        files.iter_mut().for_each(|(_, text)| *text = text.replace(old, new));
    }
    texts(&root, &root.join("shaders/lighting"), &mut files);

    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let settings = Settings { include: vec![root], ..Settings::default() };
    let mut output = Compiler::new(settings).compile(folder.path().join(file));
    if output.has_errors() {
        return Err(output.diagnostics.iter().map(|it| it.render(false)).collect());
    }
    Ok(Arc::new(output.graphs.remove(0)))
}

/// A device, and the programs that are built for it when they are first needed.
pub struct Lab {
    pub gpu: Gpu,
    ours: OnceLock<Program>,
    brute_force: OnceLock<Program>,
}

impl Lab {
    pub fn new(validate: bool) -> Self {
        let gpu = Gpu::new(&ReservoirRenderer::device_settings(validate).unwrap());
        let gpu = gpu.unwrap_or_else(|error| panic!("{error}"));
        Self { gpu, ours: OnceLock::new(), brute_force: OnceLock::new() }
    }

    pub fn edited(&self, edits: &[Edit]) -> Program {
        let graph = compile("reservoir.rgraph", edits, &[]).unwrap_or_else(|it| panic!("{it}"));
        rgraph_tests::gpu::program(self.gpu.device(), &graph)
    }

    pub fn ours(&self) -> &Program {
        self.ours.get_or_init(|| self.edited(&[]))
    }

    /// The resolve with its own tone curve, or, with `linear`, with next to none.
    pub fn taa(&self, linear: bool) -> Program {
        let exposure = if linear { "TAA_EXPOSURE = -6" } else { "TAA_EXPOSURE = 0" };
        self.edited(&[WITH_PEERS, NO_DEBUG, (OWNER, "= Taa("), ("TAA_EXPOSURE = 0", exposure)])
    }

    pub fn renderer(&self, program: &Program, config: ReservoirConfig) -> ReservoirRenderer {
        // SAFETY: the tests' edits leave the graph's inputs and its UI pass alone.
        unsafe { ReservoirRenderer::with_program(&self.gpu, program.clone(), config) }.unwrap()
    }

    /// Averages four samples a pixel in each frame, of every leaf of the tree, until a cut.
    pub fn brute_force(&self, size: [u32; 2]) -> ReservoirRenderer {
        let edits = [WITH_PEERS, NO_DEBUG, (OWNER, "= BruteForce(")];
        let whole = Budget {
            candidates: 4,
            probes: 0,
            depth: 32,
            nodes: 1 << 21,
            tolerance: 0.0,
            cells: size[0] * size[1],
        };
        let config = ReservoirConfig { budget: Some(whole), seed: u64::MAX, ..plain(size) };
        self.renderer(self.brute_force.get_or_init(|| self.edited(&edits)), config)
    }
}

/// The defaults, with no bloom to hide anything.
pub fn plain(size: [u32; 2]) -> ReservoirConfig {
    ReservoirConfig { bloom: 0.0, ..ReservoirConfig::new(size) }
}
