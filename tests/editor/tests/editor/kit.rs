//! A small project, the repository's own graphs, and answers as text.

use std::path::{Path, PathBuf};

use rgraph_compiler::{Compiler, Settings};
use rgraph_editor_tests::Editor;
use serde_json::Value;
use walkdir::WalkDir;

pub const MAIN: &str = "main.rgraph";
pub const PARTS: &str = "lib/parts.rgraph";
pub const SHADER: &str = "lib/blur.wgsl";
pub const COMMON: &str = "lib/common.wgsl";

pub const PROJECT: &[(&str, &str)] = &[
    (
        MAIN,
        r#"use "lib/parts.rgraph"

graph Main {
    option quality: low | high = high
    param scale: ratio in 0.5..=1 = 0.5
    extent output
    extent half = ceil(output * scale)
    import image source: R8G8B8A8_UNORM @ output
    /// The *first* step.
    image small: R16G16B16A16_SFLOAT @ half
    export image result: R16G16B16A16_SFLOAT @ output owner Soften.Up
    sampler bilinear: linear clamp

    compute Down {
        shader "lib/blur.wgsl" entry blur
        sample source
        sampler bilinear
        write small as halved
        constant taps = TAPS
        push { gain = 2 }
        dispatch half
    }
    call Soften = Blur(src = small, dst = result, filter = bilinear, mode = quality)
    use Inspect
    assert Down before Soften.Up
}
"#,
    ),
    (
        PARTS,
        r#"const TAPS = 3
record Light { position: vec3, color: vec4 }

subgraph Blur(src: image, dst: image, filter: sampler, mode: const) {
    compute Up {
        shader "blur.wgsl" entry blur
        sample src as source
        sampler filter as bilinear
        write dst as halved
        if mode == high { constant taps = TAPS }
        dispatch extent(dst)
    }
}

section Inspect {
    compute Look { sample result; keep }
}
"#,
    ),
    (
        "other.rgraph",
        r#"use "lib/parts.rgraph"
graph Other {
    import image result: R8_UNORM @ 8x8
    use Inspect
}
"#,
    ),
    (
        SHADER,
        r#"#include "common.wgsl"
// source, halved and blur are all below.
struct Push { gain: f32 }
var<immediate> push: Push;
override taps: u32 = 1;
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(2) var halved: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    let color = textureSampleLevel(source, bilinear, vec2f(id.xy), 0.0);
    textureStore(halved, id.xy, color * push.gain * f32(taps) * WEIGHT);
}
"#,
    ),
    (COMMON, "const WEIGHT = 0.5;\n@group(0) @binding(1) var bilinear: sampler;\n"),
];

pub fn project() -> Editor {
    let editor = Editor::with_files(PROJECT);
    assert_eq!(problems(&editor), [""; 0]);
    editor
}

pub fn is_thorough() -> bool {
    std::env::var_os("EDITOR_TESTS").is_some_and(|value| value == "all")
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Every `.rgraph` file below a folder of the repository.
pub fn graph_files(folder: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(repository().join(folder)).sort_by_file_name().into_iter();
    let own = entries.filter_entry(|it| {
        let name = it.file_name().to_str().unwrap();
        it.depth() == 0 || !name.starts_with('.') && name != "target" && name != "node_modules"
    });
    let paths = own.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "rgraph")).collect()
}

/// Where the language's cases find their shaders.
pub fn case_shaders() -> PathBuf {
    repository().join("tests/tests/language/shaders")
}

pub fn compiler() -> Compiler {
    Compiler::new(Settings { include: vec![case_shaders()], ..Settings::default() })
}

/// `file:line text`, with the line counted from 1.
pub fn shown(editor: &Editor, name: &str, range: &Value) -> String {
    let line = range["start"]["line"].as_u64().unwrap() + 1;
    let short = name.rsplit('/').next().unwrap();
    format!("{short}:{line} {}", &editor.text(name)[editor.range(name, range)]).trim().to_owned()
}

pub fn locations(editor: &Editor, answer: &Value) -> Vec<String> {
    let show = |it: &Value| shown(editor, &editor.name(it["uri"].as_str().unwrap()), &it["range"]);
    let mut all: Vec<_> = answer.as_array().unwrap().iter().map(show).collect();
    all.sort();
    all
}

/// `code file:line text` of all that is published.
pub fn problems(editor: &Editor) -> Vec<String> {
    let all =
        editor.diagnostics.iter().flat_map(|(name, list)| list.iter().map(move |it| (name, it)));
    all.map(|(name, it)| {
        format!(
            "{} {}",
            &it["code"].as_str().unwrap()["rgc::".len()..],
            shown(editor, name, &it["range"])
        )
    })
    .collect()
}
