//! `rgc reflect`, and shaders of several languages in one run.

use std::process::Command;

use serde_json::{Value, json};

const CULL: &str = "struct Sphere { center: vec3f, radius: f32 }
struct Push { count: u32 }
var<immediate> push: Push;
@group(0) @binding(0) var<storage> spheres: array<Sphere>;
@group(0) @binding(1) var<storage, read_write> visible: atomic<u32>;
override side = 64u;
@compute @workgroup_size(side)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < push.count && spheres[id.x].radius > 0.0 { atomicAdd(&visible, 1u); }
}
#if DEBUG
@fragment fn show(@location(2) uv: vec2f) -> @location(0) vec4f { return uv.xyxy; }
#endif
";

/// The exit status, and both outputs.
fn reflect(name: &str, source: &str, options: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), source).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_rgc"));
    command.current_dir(&folder).arg("reflect").args(options).args(["--", name]);
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

fn entries(name: &str, source: &str, options: &[&str]) -> Vec<Value> {
    let (status, text) = reflect(name, source, &[options, &["--format", "json"]].concat());
    assert_eq!(status, 0, "{text}");
    serde_json::from_str::<Value>(&text).unwrap()["entry_points"].as_array().unwrap().clone()
}

#[test]
fn reflect_prints_what_the_manual_shows() {
    let expected = "\
compute main, workgroup 64x1x1
  push 4 bytes
      count: u32 @ 0
  0.0 spheres: buffer<Sphere[]>, stride 16, reads
      center: vec3 @ 0
      radius: f32 @ 12
  0.1 visible: buffer<u32>, atomics
";
    assert_eq!(reflect("cull.wgsl", CULL, &[]), (0, expected.into()));
}

#[test]
fn reflect_gives_every_entry_point_as_json() {
    let all = entries("cull.wgsl", CULL, &["--define", "DEBUG", "--constant", "side=8"]);
    let pick =
        |value: &Value, keys: &[&str]| Value::from_iter(keys.iter().map(|k| value[k].clone()));
    let keys = ["name", "stage", "push_size", "workgroup_size"];
    assert_eq!(pick(&all[0], &keys), json!(["main", "compute", 4, [8, 1, 1]]));
    assert_eq!(pick(&all[1], &keys), json!(["show", "fragment", 0, null]));
    let keys = ["name", "set", "binding", "kind", "stride"];
    assert_eq!(pick(&all[0]["bindings"][0], &keys), json!(["spheres", 0, 0, "buffer", 16]));
    assert_eq!(pick(&all[1]["inputs"][0], &["location", "type"]), json!([2, "vec2"]));
    assert_eq!(entries("cull.wgsl", CULL, &["-DDEBUG=1", "--entry", "show"]), all[1..]);
    assert_eq!(entries("cull.wgsl", CULL, &["-DDEBUG=1", "--stage", "fragment"]), all[1..]);
}

#[test]
fn reflect_asks_for_a_stage_that_the_source_leaves_open() {
    let glsl = "#version 450\nvoid main() {}\n";
    assert_eq!(entries("-o a.vert", glsl, &[])[0]["stage"], "vertex");
    assert_eq!(entries("a.glsl", glsl, &["--stage", "fragment"])[0]["stage"], "fragment");
    let (status, text) = reflect("a.glsl", glsl, &[]);
    assert!(status == 2 && text.contains("--stage"), "{text}");
    let hlsl = "float4 vs() : SV_Position { return 0; }\nfloat4 ps() : SV_Target { return 1; }";
    let (status, text) = reflect("a.hlsl", hlsl, &[]);
    assert!(status == 2 && text.contains("--entry vs|ps"), "{text}");
    assert_eq!(entries("a.hlsl", hlsl, &["--entry", "ps", "--stage", "fragment"])[0]["name"], "ps");
}

#[test]
fn reflect_reports_wrong_input_and_wrong_calls() {
    for (name, source, options, status, words) in [
        ("a.wgsl", "fn f() { g(); }", &[][..], 1, "a.wgsl:1:10"),
        ("a.wgsl", "fn f() { g(); }", &["--format", "json"], 1, "\"rgc::shader\""),
        ("a.spv", "text", &[], 1, "is not SPIR-V"),
        ("a.wgsl", CULL, &["--entry", "mian"], 1, "did you mean `entry main`"),
        ("a.wgsl", CULL, &["--constant", "sid=1"], 2, "no constant `sid`"),
        ("a.wgsl", CULL, &["--define", "A=b"], 2, "not a number"),
    ] {
        let (found, text) = reflect(name, source, options);
        assert!(found == status && text.contains(words), "{found}: {text}");
    }
}

#[test]
fn glsl_slang_and_wgsl_share_one_record_on_a_device() {
    let folder = tempfile::tempdir().unwrap();
    let graph = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/languages/chain.rgraph");
    let mut command = Command::new(env!("CARGO_BIN_EXE_rgc"));
    command.current_dir(&folder).args(["run", graph, "--validate", "--output", "result=a.bin"]);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let bytes = std::fs::read(folder.path().join("a.bin")).unwrap();
    let result: Vec<f32> = bytes.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect();
    assert_eq!(result, [0.0, 0.0, 0.0, 0.0, 10.0, 7.5]);
}

#[test]
fn a_second_build_takes_glsl_and_slang_from_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let graph = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/languages/chain.rgraph");
    // A compiler needs a temporary folder, so none can run without one.
    let build = |temporary: &str, options: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rgc"));
        command.current_dir(&folder).args(["build", graph, "-o", "a.rgplan"]).args(options);
        command.envs(["TMPDIR", "TMP"].map(|name| (name, folder.path().join(temporary))));
        let is_built = command.output().unwrap().status.success();
        is_built.then(|| std::fs::read(folder.path().join("a.rgplan")).unwrap())
    };
    let first = build("", &["--cache", "kept"]).unwrap();
    assert!(build("missing", &[]).is_none());
    assert!(build("missing", &["--cache", "kept"]) == Some(first));
}
