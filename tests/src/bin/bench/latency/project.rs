//! A folder with a frame of real shaders, of any length.

use std::cell::Cell;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub const GRAPH: &str = "frame.rgraph";
/// Passes of the small, the usual and the large frame.
const PASSES: [usize; 3] = [4, 48, 480];
const PASSES_PER_SHADER: usize = 4;

/// The names and texts of a language's files.
pub struct Language {
    ending: &'static str,
    shader: &'static str,
    include: (&'static str, &'static str),
}

pub const WGSL: Language = Language {
    ending: "wgsl",
    shader: include_str!("filter.wgsl"),
    include: ("color.wgsl", include_str!("color.wgsl")),
};
pub const GLSL: Language = Language {
    ending: "comp",
    shader: include_str!("filter.comp"),
    include: ("color.glsl", include_str!("color.glsl")),
};

pub struct Project {
    folder: TempDir,
    language: &'static Language,
    /// The number in the last shader that was written, which sets it apart from all others.
    serial: Cell<u32>,
}

/// Each pass filters the one before and an earlier one. Of the four variants, `sharp` changes a
/// shader and `debug` adds a pass.
fn graph(passes: usize, ending: &str) -> String {
    let mut text = "graph Frame {
    option sharp: bool = false
    option debug: bool = false
    param gain: f32 in 0..=4 = 1
    extent output
    extent half = ceil(output / 2)

    image i0: R16G16B16A16_SFLOAT @ output
    transfer Start { clear i0 (1, 1, 1, 1) }
"
    .to_owned();
    for at in 1..=passes {
        let (kind, extent) = match at {
            _ if at == passes => ("export ", "output"),
            _ => ("", ["output", "half"][at / 3 % 2]),
        };
        let shader = (at - 1) / PASSES_PER_SHADER;
        let define = if shader == 0 { "\n        define SHARP = sharp" } else { "" };
        let (near, far) = (at - 1, at.saturating_sub(2 + at % 7));
        write!(
            text,
            "
    {kind}image i{at}: R16G16B16A16_SFLOAT @ {extent}
    compute Filter{at} {{
        shader \"filter{shader}.{ending}\"{define}
        sample i{near} as near, i{far} as far
        write i{at} as result
        push {{ gain = gain * 0.5 }}
        dispatch {extent}
    }}
"
        )
        .unwrap();
    }
    text + "
    if debug {
        export image seen: R16G16B16A16_SFLOAT @ output
        transfer Show { blit i1 to seen }
    }
}
"
}

impl Project {
    /// The three sizes. Their shaders are the same in each run with the same `seed`.
    pub fn all(language: &'static Language, seed: u32) -> [Self; 3] {
        PASSES.map(|passes| {
            let serial = Cell::new(seed + 100 * passes as u32);
            let project = Self { folder: tempfile::tempdir().unwrap(), language, serial };
            project.write(GRAPH, &graph(passes, language.ending));
            project.write(language.include.0, language.include.1);
            (0..passes / PASSES_PER_SHADER).for_each(|shader| project.edit_shader(shader));
            project
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn graph(&self) -> PathBuf {
        self.folder().join(GRAPH)
    }

    pub fn shader(&self, number: usize) -> String {
        format!("filter{number}.{}", self.language.ending)
    }

    /// Saves a shader with code that it never had.
    pub fn edit_shader(&self, number: usize) {
        let serial = self.serial.replace(self.serial.get() + 1).to_string();
        self.write(&self.shader(number), &self.language.shader.replace("1234", &serial));
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.folder().join(name), text).unwrap();
    }
}
