//! WGSL: valid output, reflection, overrides, places and limits.

use std::sync::Arc;

use rgraph_plan::ShaderStage::{Compute, Fragment, Mesh, Vertex};
use rgraph_plan::{Format, Numeric, ViewType};
use rgraph_spirv::{Constant, FileName, Files, Request, Shaders};
use rspirv::spirv::Capability;

use crate::support::*;

const MAIN: &str = "@compute @workgroup_size(1) fn main()";

fn main_of(source: &str, settings: &[&str]) -> Outcome {
    Project::new(&[("a.wgsl", source)]).main("a.wgsl", settings)
}

const ACCESSES: &str = "\
struct Light { position: vec3f, radius: f32, flags: u32 }
struct Push { a: vec4f, b: u32 }
var<immediate> push: Push;
@group(0) @binding(0) var<storage, read_write> lights: array<Light>;
@group(0) @binding(1) var<storage, read_write> counter: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> sized: array<u32>;
@group(1) @binding(0)
var result: texture_storage_2d_array<rg11b10ufloat, read_write>;
@group(1) @binding(1) var shadow: texture_depth_cube;
@group(1) @binding(2) var compare: sampler_comparison;
@group(1) @binding(3) var ids: texture_multisampled_2d<u32>;
@group(1) @binding(3) var unused: texture_2d<f32>;
fn shade(map: texture_depth_cube) -> f32 {
    return textureSampleCompareLevel(map, compare, lights[0].position, 0.5);
}
@compute @workgroup_size(8, 4, 2)
fn main(@builtin(global_invocation_id) id: vec3u) {
    atomicAdd(&counter, arrayLength(&sized) + push.b + textureLoad(ids, id.xy, 1).x);
    textureStore(result, id.xy, 0, vec4f(shade(shadow)));
}";

#[test]
fn reflection_has_the_real_accesses_and_layouts() {
    let compiled = valid(main_of(ACCESSES, &[]));
    let entry = &compiled.module.entry;
    let expected = [
        "0.0 lights Buffer r--",
        "0.1 counter Buffer rwa",
        "0.2 sized Buffer ---",
        "1.0 result StorageImage -w-",
        "1.1 shadow Image r--",
        "1.2 compare Sampler r--",
        "1.3 ids Image r--",
    ];
    assert_eq!(bindings(entry), expected);
    assert_eq!(entry.workgroup_size, Some([8, 4, 2]));
    assert_eq!(push(entry), "20 Push{a@0:F32x4 b@16:U32}");
    assert_eq!(contents(entry, 0), "[Light{position@0:F32x3 radius@12:F32 flags@16:U32}/32]");
    assert_eq!(contents(entry, 1), "U32");
    let [result, shadow, ids] = [3, 4, 6].map(|index| entry.bindings[index].texels.unwrap());
    assert_eq!(result.format.map(Format::name), Some("B10G11R11_UFLOAT_PACK32"));
    assert_eq!((result.view_type, result.compared), (Some(ViewType::D2Array), false));
    assert_eq!((shadow.view_type, shadow.compared), (Some(ViewType::Cube), true));
    assert_eq!((ids.multisampled, ids.numeric), (true, Numeric::Uint));
    assert_eq!(compiled.declared.last().unwrap().names, ["unused"]);
    assert_eq!(compiled.push_members, ["a", "b"]);
}

#[test]
fn places_point_at_declarations_fields_and_writes() {
    let places = &main_of(ACCESSES, &[]).unwrap().places;
    assert_eq!(place(&places.entry), "a.wgsl:17:main");
    assert_eq!(place(&places.push.as_ref().unwrap().record), "a.wgsl:2:Push");
    assert_eq!(place(&places.bindings[0].record), "a.wgsl:1:Light");
    assert_eq!(place(&places.bindings[0].fields[1].1), "a.wgsl:1:radius");
    assert_eq!(place(&places.bindings[0].write), "nowhere");
    let result = &places.bindings[3];
    assert!(place(&result.declaration).starts_with("a.wgsl:7:@group(1) @binding(0)\nvar result"));
    assert!(place(&result.write).starts_with("a.wgsl:19:textureStore"));
}

#[test]
fn stages_have_varyings_and_only_their_own_capabilities() {
    let source = "enable f16;
        struct Out { @builtin(position) at: vec4f, @location(3) @interpolate(flat) id: vec2u }
        @vertex fn vs(@location(1) uv: vec2f) -> Out { return Out(uv.xyxy, vec2u()); }
        @fragment fn fs(input: Out) -> @location(0) vec4h { return vec4h(input.at); }";
    let mut project = Project::new(&[("a.wgsl", source)]);
    let vs = valid(project.compile("a.wgsl", "vs", Vertex, &[]));
    let fs = valid(project.compile("a.wgsl", "fs", Fragment, &[]));
    assert_eq!(varyings(&vs.module.entry.inputs), ["1.0 uv F32x2"]);
    assert_eq!(varyings(&vs.module.entry.outputs), ["3.0 id U32x2"]);
    assert_eq!(fs.module.entry.inputs, vs.module.entry.outputs);
    assert_eq!(vs.module.capabilities, [Capability::Shader as u32]);
    assert!(fs.module.capabilities.contains(&(Capability::Float16 as u32)));
    assert!(!fs.module.capabilities.contains(&(Capability::StorageInputOutput16 as u32)));
    assert_eq!(place(&vs.places.inputs[0]), "a.wgsl:3:uv");
    assert_eq!(place(&fs.places.inputs[0]), "a.wgsl:2:id");
    assert_eq!(place(&fs.places.outputs[0]), "a.wgsl:4:@location(0) vec4h");
    let module = rspirv::dr::load_bytes(&vs.module.spirv).unwrap();
    assert!(module.all_inst_iter().all(|each| each.class.opname != "FNegate"), "Y is flipped");
}

#[test]
fn workgroup_memory_has_no_layout_even_for_types_that_buffers_share() {
    let source = format!(
        "struct Item {{ m: mat3x3f, list: array<u32, 3> }}
        @group(0) @binding(0) var<storage, read_write> items: array<Item, 4>;
        var<workgroup> tile: array<Item, 4>;
        var<workgroup> counts: array<atomic<u32>, 4>;
        {MAIN} {{
            tile = items;
            tile[1].list = items[0].list;
            var copy = tile[atomicAdd(&counts[1], 1u)];
            items[2] = copy;
            items = workgroupUniformLoad(&tile);
        }}"
    );
    // Older versions of spirv-val don't know this rule.
    let module = rspirv::dr::load_bytes(&valid(main_of(&source, &[])).module.spirv).unwrap();
    let ids = |operands: &[rspirv::dr::Operand]| -> Vec<u32> {
        operands.iter().filter_map(|operand| operand.id_ref_any()).collect()
    };
    let mut reached = Vec::new();
    for ty in module.types_global_values.iter().rev().filter(|each| each.class.opcode.is_type()) {
        let is_workgroup = ty.operands.contains(&rspirv::spirv::StorageClass::Workgroup.into());
        if is_workgroup || reached.contains(&ty.result_id.unwrap()) {
            reached.extend(ids(&ty.operands));
        }
    }
    assert!(reached.len() > 5);
    assert!(!module.debug_names.iter().any(|name| name.operands.contains(&"Item".into())));
    assert!(module.annotations.iter().all(|each| !reached.contains(&ids(&each.operands)[0])));
}

#[test]
fn split_matrices_and_bare_values_are_seen_whole() {
    let source = format!(
        "struct View {{ a: f32, m: mat3x2f, @align(16) list: array<mat2x2f, 2> }}
        @group(0) @binding(0) var<uniform> view: View;
        @group(0) @binding(1) var<uniform> bare: mat4x2f;
        struct Tail {{ count: u32, items: array<vec3f> }}
        @group(0) @binding(2) var<storage, read_write> tail: Tail;
        var<immediate> gain: f32;
        {MAIN} {{ tail.items[0].x = view.m[1].x + bare[2].y + gain; }}"
    );
    let entry = &valid(main_of(&source, &[])).module.entry;
    assert_eq!(contents(entry, 0), "View{a@0:F32 m@8:mat3x2/8 list@32:[mat2x2/8;2/16]}");
    assert_eq!(contents(entry, 1), "mat4x2/8");
    assert_eq!(contents(entry, 2), "Tail{count@0:U32 items@16:[F32x3/16]}");
    assert_eq!(push(entry), "4 {gain@0:F32}");
}

#[test]
fn binding_arrays_declare_what_they_need() {
    for (size, spelled) in [(", 6", "[6]"), ("", "[]")] {
        let source = format!(
            "enable wgpu_binding_array;
            @group(0) @binding(0) var maps: binding_array<texture_2d<f32>{size}>;
            @group(0) @binding(1) var levels: binding_array<texture_storage_2d<r32float, write>, 3>;
            struct Row {{ items: array<u32> }}
            @group(0) @binding(2) var<storage, read_write> rows: binding_array<Row, 2>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{
                textureStore(levels[1], id.xy, textureLoad(maps[id.x], id.xy, 0));
                rows[id.y].items[id.x] = 1u;
            }}"
        );
        let module = &valid(main_of(&source, &[])).module;
        let maps = format!("0.0 maps Image{spelled} r--");
        let expected = [&maps, "0.1 levels StorageImage[3] -w-", "0.2 rows Buffer[2] -w-"];
        assert_eq!(bindings(&module.entry), expected);
        let has = |capability: Capability| module.capabilities.contains(&(capability as u32));
        assert!(has(Capability::SampledImageArrayNonUniformIndexing));
        assert!(!has(Capability::StorageImageArrayDynamicIndexing));
        assert_eq!(has(Capability::RuntimeDescriptorArray), size.is_empty());
    }
}

#[test]
fn subgroups_ray_queries_and_mesh_stages_compile() {
    let source = "enable wgpu_ray_query; enable wgpu_mesh_shader;
        @group(0) @binding(0) var scene: acceleration_structure;
        @group(0) @binding(1) var<storage, read_write> hits: u32;
        @compute @workgroup_size(32) fn main() {
            var query: ray_query;
            rayQueryInitialize(&query, scene, RayDesc(0u, 255u, 0.1, 9.0, vec3f(), vec3f(1.0)));
            hits = subgroupAdd(u32(rayQueryProceed(&query)));
        }
        struct Vertex { @builtin(position) at: vec4f, @location(2) uv: vec2f }
        struct Triangle { @builtin(triangle_indices) indices: vec3u }
        struct Meshlet {
            @builtin(vertices) vertices: array<Vertex, 3>,
            @builtin(primitives) triangles: array<Triangle, 1>,
            @builtin(vertex_count) vertex_count: u32,
            @builtin(primitive_count) triangle_count: u32,
        }
        var<workgroup> meshlet: Meshlet;
        @mesh(meshlet) @workgroup_size(3) fn build() { meshlet.vertex_count = 3u; }";
    let mut project = Project::new(&[("a.wgsl", source)]);
    let entry = &valid(project.main("a.wgsl", &[])).module.entry;
    assert_eq!(bindings(entry), ["0.0 scene AccelerationStructure r--", "0.1 hits Buffer -w-"]);
    let entry = &valid(project.compile("a.wgsl", "build", Mesh, &[])).module.entry;
    assert_eq!((entry.outputs.len(), entry.outputs[0].location), (1, 2));
    assert_eq!(entry.workgroup_size, Some([3, 1, 1]));
}

#[test]
fn every_kind_of_access_gives_valid_spirv() {
    let mut project = Project::new(&[("a.wgsl", include_str!("accesses.wgsl"))]);
    let file = rgraph_spirv::FileName::Disk(project.path("a.wgsl"));
    let entries = project.shaders.entry_points(&mut project.files, &file, &[]).unwrap();
    assert_eq!(entries.len(), 4);
    for (entry, stage) in entries {
        valid(project.compile("a.wgsl", &entry, stage.unwrap(), &[]));
    }
}

#[test]
fn a_store_past_the_end_of_a_buffer_is_skipped_and_not_moved() {
    let source = "@group(0) @binding(0) var<storage, read_write> list: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) { list[i] = i; }";
    let module = rspirv::dr::load_bytes(&valid(main_of(source, &[])).module.spirv).unwrap();
    let has = |name: &str| module.all_inst_iter().any(|each| each.class.opname == name);
    assert!(has("ArrayLength") && has("BranchConditional") && !has("ExtInst"));
}

#[test]
fn common_slips_get_plain_words_and_advice() {
    for (body, message, help) in [
        ("var count = 1u; let b = cuont;", "`cuont`", "did you mean `count`?"),
        ("let b = RADIUS;", "`RADIUS`", "`define RADIUS = …`"),
        (
            "var a = 1u; var b = vec2f(); let c = a & b;",
            "(of type u32) and a value (of type vec2<f32>)",
            "convert",
        ),
        ("list[0] = 1u;", "The pointer doesn't", "read_write"),
    ] {
        let source =
            format!("@group(0) @binding(0) var<storage> list: array<u32>; {MAIN} {{ {body} }}");
        let error = main_of(&source, &[]).unwrap_err();
        assert!(
            error.message.contains(message) && error.help.contains(help),
            "{error}: {}",
            error.help
        );
    }
}

#[test]
fn overrides_are_baked_and_typed() {
    let source = "@id(7) override side: u32 = 4; override tall = false; override gain: f32;
        override elsewhere: i32;
        var<workgroup> tile: array<f32, side>;
        @compute @workgroup_size(side, select(1, 2, tall)) fn main() { tile[0] = gain; }";
    let mut project = Project::new(&[("a.wgsl", source)]);
    let mut size = |settings| valid(project.main("a.wgsl", settings)).module.entry.workgroup_size;
    assert_eq!(size(&["gain:0.5", "absent:1"]), Some([4, 1, 1]));
    assert_eq!(size(&["gain:1", "side:16", "tall:true", "elsewhere:-1"]), Some([16, 2, 1]));
    assert_eq!(size(&["gain:1", "7:9"]), Some([9, 1, 1]));
    for wrong in ["side:1.5", "side:-1", "side:4294967296", "side:true", "tall:1", "gain:true"] {
        let error = project.main("a.wgsl", &["gain:1", wrong]).unwrap_err();
        assert!(error.message.contains("has the type"), "{wrong}: {error}");
    }
    assert!(project.main("a.wgsl", &["gain:1", "side:0"]).is_err());
    let error = project.main("a.wgsl", &[]).unwrap_err();
    assert_eq!(error.message, "the override `gain` has no value");
    assert!(labels(&error)[0].starts_with("a.wgsl:1:override gain"));
}

#[test]
fn only_what_a_file_has_changes_its_result() {
    let source =
        "override n = 1u;\n#if WIDE > 2\n#endif\n@compute @workgroup_size(n, ROWS) fn main() {}";
    let mut project = Project::new(&[("a.wgsl", source)]);
    let first = project.main("a.wgsl", &["ROWS=2"]).unwrap();
    let mut is_same = |settings| Arc::ptr_eq(&first, &project.main("a.wgsl", settings).unwrap());
    assert!(is_same(&["ROW=3", "ROWS=2", "m:5"]));
    assert!(is_same(&["ROWS=2", "WIDE=1"]));
    assert!(!is_same(&["ROWS=3"]));
    assert!(!is_same(&["ROWS=2", "n:2"]));
}

#[test]
fn a_wrong_entry_point_names_the_right_ones() {
    let source =
        "@compute @workgroup_size(1) fn blur() {}\n@compute @workgroup_size(1) fn copy() {}";
    let mut project = Project::new(&[("a.wgsl", source)]);
    let error = project.compile("a.wgsl", "blurr", Compute, &[]).unwrap_err();
    assert_eq!(error.message, "`a.wgsl` has no entry point `blurr`");
    assert_eq!(
        error.help,
        "did you mean `entry blur`? its compute entry points are `blur`, `copy`"
    );
    let error = project.compile("a.wgsl", "copy", Vertex, &[]).unwrap_err();
    assert_eq!(error.message, "`copy` of `a.wgsl` has the stage compute, and not vertex");
    assert_eq!(labels(&error), ["a.wgsl:2:copy"]);
    assert!(project.main("none.wgsl", &[]).unwrap_err().message.starts_with("cannot read"));
    assert!(project.main("a.txt", &[]).unwrap_err().message.contains("language"));
}

#[test]
fn one_entry_point_may_not_use_a_binding_twice() {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> a: u32;
        @group(0) @binding(0) var<storage> b: u32;
        {MAIN} {{ a = b; }}"
    );
    assert!(labels(&main_of(&source, &[]).unwrap_err())[0].starts_with("a.wgsl:2:"));
}

#[test]
fn deep_and_huge_input_is_refused() {
    let many = |text: &str| text.repeat(50_000);
    let doubling: String =
        (0..28).rev().map(|n| format!("const c{} = array(c{n}, c{n});", n + 1)).collect();
    let aliases: String = (0..50_000).map(|n| format!("alias T{n} = T{};", n + 1)).collect();
    let chain = |levels: usize, link: &str| -> String {
        let link = |n: usize| link.replace('#', &(n + 1).to_string()).replace('%', &n.to_string());
        (0..levels).map(link).collect()
    };
    let structs = |levels| chain(levels, "struct S# { a: S%, b: S% }") + "alias S0 = f32;";
    for source in [
        chain(28, "const c# = (array(c%, (c%)));") + "const c0 = 1;",
        chain(28, "const c# = array(d%, d%); const d# = c#;") + "const d0 = 1;",
        chain(28, "alias A# = array<A%, 2>; const c# = A#(c%, c%);")
            + "alias A0 = i32; const c0 = 1;",
        structs(28),
        structs(20) + &chain(100, "var<private> v#: S20;"),
        format!("{MAIN} {{ let a = {}1{}; }}", many("("), many(")")),
        format!("{MAIN} {{ var a = 1; a = {}a; }}", many("a + ")),
        format!("{MAIN} {{ let a = {}true; }}", many("!")),
        format!("{MAIN} {{ var a = vec2f(); a = a{}; }}", many(".xy")),
        format!("{MAIN} {{ {} {{}} }}", many("if true {} else ")),
        format!("{MAIN} {}{}", many("{"), many("}")),
        format!("alias T = {}f32{};", many("array<"), many(">")),
        format!("const c0 = 1.0; {doubling} {MAIN} {{ var a = c28; }}"),
        aliases,
        " ".repeat(5 << 20),
        format!("{MAIN} {{ var a = 1; {} }}", "a = a + a;".repeat(27_000)),
        format!("fn f() {{}} {}", "const_assert 1 + 1 == 2;".repeat(19_000)),
        format!(
            "const T = array({}); fn f() {{ {} }}",
            "1u,".repeat(2000),
            "_ = T[1];".repeat(4200)
        ),
        (0..17_000).map(|n| format!("var<private> a{n}: u32; fn f{n}() {{}}")).collect(),
    ] {
        let error = main_of(&source, &[]).unwrap_err();
        assert!(error.message.contains("past the limit"), "{}: {error}", &source[..70]);
    }
}

#[test]
fn input_just_inside_the_limits_compiles() {
    let calls: String = (0..2000).map(|n| format!("fn f{n}() {{ f{}(); }}", n + 1)).collect();
    let source = format!(
        "{calls} fn f2000() {{}} const TABLE = array({});
        {MAIN} {{ var a = TABLE[1].x; a = {}a; {} {{ f0(); }} }}",
        "vec2f(-0.5, 1.5), ".repeat(2000),
        "a + ".repeat(4000),
        "if a > 1.0 {} else ".repeat(1300),
    );
    assert_eq!(main_of(&source, &[]).unwrap().module.entry.name, "main");
}

#[test]
fn compiling_ahead_changes_no_result_and_no_message() {
    let good = "override k = 1u; @compute @workgroup_size(N, k) fn main() {}
        @compute @workgroup_size(1) fn other() {}";
    let heavy = format!("{MAIN} {{ var a = 1; a = {}a; }}", "a + ".repeat(500));
    let sources = [
        ("good.wgsl", good),
        ("heavy.wgsl", &heavy),
        ("bad.wgsl", "fn ("),
        ("lost.wgsl", "#include \"x\""),
    ];
    let mut requests = Vec::new();
    for ((name, _), n) in sources.iter().flat_map(|it| (0..12_u32).map(move |n| (it, n))) {
        let number = |name: &str, value: u32| (name.to_owned(), Constant::Number(value.into()));
        requests.push(Request {
            file: FileName::Disk(name.into()),
            entry: ["main", "other", "absent"][n as usize % 3].into(),
            stage: Compute,
            defines: vec![number("N", 1 + n % 2), number("UNUSED", n)],
            constants: vec![number("k", n / 4)],
        });
    }
    let [ahead, serial] = [&requests[..], &[]].map(|early| {
        let (mut files, mut shaders) = (Files::default(), Shaders::default());
        sources
            .iter()
            .for_each(|(name, text)| _ = files.provide(FileName::Disk(name.into()), text));
        shaders.compile_ahead(&mut files, early);
        let texts = shaders.wgsl().len();
        let results = requests.iter().map(|it| shaders.compile(&mut files, it));
        let results =
            results.map(|it| it.map(|it| it.module.clone()).map_err(|it| format!("{it:?}")));
        (texts, Vec::from_iter(results))
    });
    assert_eq!((ahead.0, serial.0), (2, 0));
    assert!(ahead.1 == serial.1 && ahead.1.iter().flatten().count() > 8);
}

#[test]
fn a_member_is_not_taken_for_the_constant_of_its_name() {
    let lights = "alias Rgb = vec3f; struct Light { color: Rgb }
        const key = Light(Rgb(1)); const fill = Light(Rgb(0.5));";
    for value in ["Rgb(max(key.color, fill.color))", "array(key.color, fill.color)"] {
        main_of(&format!("{lights} const color = {value}; {MAIN} {{ var a = color; }}"), &[])
            .unwrap();
    }
}
