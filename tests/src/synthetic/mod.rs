//! Synthetic graphs for benchmarks: each pass samples two or three earlier images, and writes a
//! new one.

mod twister;

use std::fmt::{self, Write};

use twister::Twister;

/// How the passes depend on one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each reads the one before, which forces the order.
    Chain,
    /// Eight interleaved chains.
    Lanes,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Chain => "chain",
            Self::Lanes => "lanes",
        })
    }
}

/// A pass, and the image that it writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pass {
    /// The image's width and height.
    pub size: [u32; 2],
    /// The image's format.
    pub format: &'static str,
    /// The passes whose images it samples.
    pub reads: Vec<usize>,
}

/// The passes of one graph.
pub fn passes(shape: Shape, count: usize, seed: u32) -> Vec<Pass> {
    const FORMATS: [&str; 4] =
        ["R8_UNORM", "R8G8B8A8_UNORM", "R16G16B16A16_SFLOAT", "R32G32B32A32_SFLOAT"];
    let mut random = Twister::new(seed);
    let (stride, window) = match shape {
        Shape::Chain => (1, 16),
        Shape::Lanes => (8, 32),
    };
    let pass = |at: usize| {
        let divisor = random.choice(&[1, 1, 2, 2, 4, 8]);
        let format = FORMATS[random.choice(&[0, 1, 1, 2, 2, 3])];
        let wanted = at.min(random.choice(&[2, 3]));
        let mut reads = Vec::from_iter(at.checked_sub(stride));
        let others = (at.saturating_sub(window)..at).filter(|it| !reads.contains(it)).collect();
        reads.extend(random.sample(others, wanted - reads.len()));
        Pass { size: [1920 / divisor, 1080 / divisor], format, reads }
    };
    (0..count).map(pass).collect()
}

/// The text of a graph with these passes, all recorded by the host.
pub fn source(passes: &[Pass]) -> String {
    source_with(passes, |at, pass| {
        let samples: String = pass.reads.iter().map(|read| format!("sample i{read}; ")).collect();
        format!("{samples}write i{at}; keep")
    })
}

/// The text of a graph in which pass `N` holds `body(N, …)`, and has the image `iN` to write.
pub fn source_with(passes: &[Pass], body: impl Fn(usize, &Pass) -> String) -> String {
    let mut text = "graph Synthetic {\n".to_owned();
    for (at, pass @ Pass { size: [width, height], format, .. }) in passes.iter().enumerate() {
        writeln!(text, "    image i{at}: {format} @ {width}x{height}").unwrap();
        writeln!(text, "    compute P{at} {{ {} }}", body(at, pass)).unwrap();
    }
    text + "}\n"
}
