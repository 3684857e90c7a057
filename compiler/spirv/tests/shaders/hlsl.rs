//! HLSL and Slang.

use rgraph_plan::ShaderStage::{Compute, Fragment, Vertex};
use rgraph_spirv::{Compiled, Declared, FileName};

use crate::support::*;

const SHADERS: &str = "#include \"item.h\"
[[vk::binding(0, 2)]] StructuredBuffer<Item> items;
[[vk::binding(1)]] RWStructuredBuffer<uint> counts;
[[vk::binding(2)]] RWStructuredBuffer<uint> copies;
[[vk::binding(3)]] cbuffer Frame { float4 tint; float2 jitter; };
[[vk::binding(4)]] Texture2D<float4> albedo;
[[vk::binding(5)]] SamplerState bilinear;
struct Push { float4 a; uint b; };
[[vk::push_constant]] ConstantBuffer<Push> push;
float4 fetch(Texture2D<float4> map, float2 uv) { return map.SampleLevel(bilinear, uv, 0); }
[numthreads(SIDE, 1, 1)]
void reduce(uint3 id : SV_DispatchThreadID) {
    InterlockedAdd(counts[0], push.b);
    copies[id.x] = uint(items[id.x].model[0][1] + tint.x);
}
float4 shade(float2 uv : TEXCOORD0) : SV_Target0 { return fetch(albedo, uv); }
";
const ITEM: &str =
    "struct Item { float4x4 model; float3x4 narrow; row_major float3x4 rows; float list[4]; };\n";

#[test]
fn hlsl_and_slang_give_the_layouts_that_the_author_wrote() {
    for (file, tool) in
        [("a.hlsl", "glslangValidator"), ("a.hlsl", "slangc"), ("a.slang", "slangc")]
    {
        let mut project = Project::new(&[(file, SHADERS), ("lib/item.h", ITEM)]).only(tool);
        let compiled = valid(project.compile(file, "reduce", Compute, &["SIDE=64"]));
        let entry = &compiled.module.entry;
        let expected = [
            "0.1 counts Buffer rwa",
            "0.2 copies Buffer -w-",
            "0.3 Frame Uniform r--",
            "2.0 items Buffer r--",
        ];
        assert_eq!(bindings(entry), expected, "{tool}");
        assert_eq!((&*entry.name, entry.workgroup_size), ("reduce", Some([64, 1, 1])));
        assert!(push(entry).starts_with("20 ") && push(entry).ends_with("{a@0:F32x4 b@16:U32}"));
        assert_eq!(contents(entry, 0), "[U32/4]");
        assert_eq!(contents(entry, 2), "Frame{tint@0:F32x4 jitter@16:F32x2}");
        let item =
            "Item{model@0:mat4x4/16 narrow@64:mat4x3/16 rows@128:rows4x3/16 list@176:[F32;4/4]}";
        assert_eq!(contents(entry, 3), format!("[{item}/192]"));
        let has_name = |each: &&Declared| each.names.contains(&"counts".into());
        assert_eq!(compiled.declared.iter().filter(has_name).count(), 1);
        assert_eq!(project.dependencies(), [file, "lib/item.h"]);
        assert!(!contains(&compiled.module.spirv, "shaders"));

        let places = &compiled.places;
        assert_eq!(place(&places.entry), format!("{file}:12:reduce"));
        assert_eq!(place(&places.bindings[1].write), format!("{file}:14:copies"));
        assert!(place(&places.bindings[3].declaration).starts_with(&format!("{file}:2:[[vk::")));
        assert_eq!(place(&places.bindings[3].fields[1].1), "item.h:1:narrow");

        let compiled = valid(project.compile(file, "shade", Fragment, &["SIDE=1"]));
        let entry = &compiled.module.entry;
        assert_eq!(bindings(entry), ["0.4 albedo Image r--", "0.5 bilinear Sampler r--"]);
        assert_eq!((entry.inputs.len(), entry.outputs.len()), (1, 1));
        assert_eq!(place(&compiled.places.inputs[0]), format!("{file}:16:uv"));

        let error = project.compile(file, "reduse", Compute, &["SIDE=1"]).unwrap_err();
        assert!(error.help.starts_with("did you mean `entry reduce`?"), "{tool}: {error}");
        let error = project.compile(file, "reduce", Vertex, &["SIDE=1"]).unwrap_err();
        assert!(error.message.contains("has the stage compute"));
        let error = project.compile(file, "reduce", Compute, &[]).unwrap_err();
        assert!(labels(&error)[0].starts_with(&format!("{file}:11:")), "{tool}: {error:?}");
    }
}

#[test]
fn slang_modules_parameter_blocks_pointers_and_constants() {
    let source = "import my_tools;
        struct Material { float4x4 turns[2]; Texture2D map; RWTexture2D<float> result; };
        ParameterBlock<Material> material;
        [[vk::binding(0, 3)]] Texture2D unused;
        [vk::constant_id(4)] const uint side = 8;
        [shader(\"compute\")] [numthreads(side, 1, 1)]
        void main(uniform float* data, uniform uint index) {
            material.result[uint2(0)] = twice(data[index]) + material.turns[index][0][0];
        }
        [shader(\"fragment\")] float4 paint() : SV_Target { return 1; }";
    let tools = "float twice(float x) { return FACTOR * x; }";
    let mut project = Project::new(&[("a.slang", source), ("lib/my-tools.slang", tools)]);
    let compiled = valid(project.main("a.slang", &["FACTOR=2.5", "side:32"]));
    let entry = &compiled.module.entry;
    assert_eq!(
        bindings(entry),
        ["1.0 material Uniform r--", "1.2 material.result StorageImage -w-"]
    );
    assert_eq!(contents(entry, 0), "[mat4x4/16;2/64]");
    assert!(push(entry).starts_with("12 ") && push(entry).ends_with("{data@0:U64 index@8:U32}"));
    assert_eq!(entry.workgroup_size, Some([32, 1, 1]));
    assert!(compiled.declared.iter().any(|each| each.names == ["unused"]));
    assert!(
        compiled
            .declared
            .iter()
            .any(|each| each.names == ["material.result", "result", "material_result"])
    );
    assert_eq!(project.dependencies(), ["a.slang", "lib/my-tools.slang"]);
    assert_eq!(labels(&project.main("a.slang", &[]).unwrap_err()), ["my-tools.slang:1:FACTOR"]);
    let file = FileName::Disk(project.path("a.slang"));
    let entries = project.shaders.entry_points(&mut project.files, &file, &[]).unwrap();
    assert_eq!(entries, [("main".into(), Some(Compute)), ("paint".into(), Some(Fragment))]);
}

fn slot_of(compiled: &Compiled, name: &str) -> Option<u32> {
    let answers = |each: &&Declared| each.names.iter().any(|known| known == name);
    compiled.declared.iter().find(answers).map(|each| each.binding)
}

#[test]
fn counters_and_loose_uniforms_have_names_that_a_graph_can_spell() {
    let source = "[[vk::binding(4)]] AppendStructuredBuffer<uint> list;
        uniform uint seed;
        [numthreads(1, 1, 1)] void main() { list.Append(seed); }";
    for tool in ["glslangValidator", "slangc"] {
        let compiled = valid(Project::new(&[("a.hlsl", source)]).only(tool).main("a.hlsl", &[]));
        let used = |name| {
            let slot = slot_of(&compiled, name);
            let found = compiled.module.entry.bindings.iter().find(|it| Some(it.binding) == slot);
            found.map(|it| (it.writes, it.atomics))
        };
        let found = ["list", "list_counter", "Globals"].map(used);
        assert_eq!(found, [(true, false), (true, true), (false, false)].map(Some), "{tool}");
    }
}

/// DXC's conventions, in a module that carries its generator number.
#[test]
fn what_dxc_writes_is_read_in_the_terms_of_its_source() {
    let mut bytes = assemble(include_str!("dxc.spvasm"));
    bytes[8..12].copy_from_slice(&(14_u32 << 16).to_le_bytes());
    let compiled = crate::assembly::compile(&bytes, &[]).unwrap();
    let entry = &compiled.module.entry;
    let expected =
        ["0.0 $Globals Uniform r--", "0.1 list Buffer -w-", "0.2 counter.var.list Buffer rwa"];
    assert_eq!(bindings(entry), expected);
    assert_eq!(contents(entry, 0), "$Globals{narrow@0:mat4x3/16}");
    assert_eq!(contents(entry, 1), "[F32/4]");
    let slots = ["Globals", "list", "list_counter"].map(|name| slot_of(&compiled, name));
    assert_eq!(slots, [0, 1, 2].map(Some));
}

/// A script stands in for a compiler that hangs or crashes.
#[cfg(unix)]
#[test]
fn a_compiler_that_hangs_or_dies_is_reported() {
    use std::os::unix::fs::symlink;
    let source = "[numthreads(1, 1, 1)] void main() {}";
    for (script, seconds, cause) in [
        ("hang", 0, "dxc was stopped"),
        ("die", 60, "out of memory"),
        ("idle", 60, "cannot read what dxc made"),
    ] {
        let time_limit = std::time::Duration::from_secs(seconds);
        let tools = rgraph_spirv::Tools { path: None, time_limit };
        let mut project = Project::new(&[("a.hlsl", source)]).with_own_tools(tools);
        let script = format!("{}/tests/tools/{script}.sh", env!("CARGO_MANIFEST_DIR"));
        symlink(script, project.path("dxc")).unwrap();
        let error = project.main("a.hlsl", &[]).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}
