//! GLSL as source, and as SPIR-V of each version.

use std::collections::BTreeSet;
use std::sync::Arc;

use rgraph_plan::ShaderStage::{self, *};
use rgraph_plan::{Count, Type};
use rgraph_spirv::{FileName, Tools, reflect_spirv};

use crate::support::*;

const TOOLS: [&str; 2] = ["glslc", "glslangValidator"];

/// No variable says `readonly` or `writeonly`.
pub const KERNEL: &str = "#version 450
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int ROWS = 2;
layout(constant_id = 2) const bool WIDE = false;
struct Item { mat4 model; uvec3 ids; };
layout(set = 2, binding = 0) buffer Items { Item items[]; };
layout(set = 0, binding = 0) buffer Result { uint count; float grid[][3]; } result;
layout(set = 0, binding = 1, r32ui) uniform uimage2D heads;
layout(set = 0, binding = 2) uniform sampler2DShadow shadows[ROWS * 10];
layout(set = 0, binding = 3) uniform texture2D measured;
layout(set = 0, binding = 4) uniform sampler nearest;
layout(set = 0, binding = 5) uniform samplerBuffer table;
layout(set = 0, binding = 6, rgba8) uniform imageBuffer texels;
layout(set = 0, binding = 7) uniform View { layout(row_major) mat3x4 turn; float steps[2]; } view;
layout(set = 0, binding = 8) uniform sampler2D unused;
layout(push_constant) uniform Push { layout(offset = 16) vec3 eye; } push;
float lit(sampler2DShadow map) { return textureLod(map, push.eye, 0.0); }
void main() {
    result.grid[1][2] = items[0].model[1].x + lit(shadows[1]) + view.turn[0].x;
    imageAtomicAdd(heads, textureSize(sampler2D(measured, nearest), 0), gl_WorkGroupSize.x);
    if (WIDE) imageStore(texels, 0, texelFetch(table, 0));
}
";

#[test]
fn source_is_reflected_through_each_compiler() {
    for tool in TOOLS {
        let mut project = Project::new(&[("a.comp", KERNEL)]).only(tool);
        let compiled = valid(project.main("a.comp", &["0:16", "ROWS:3", "WIDE:true"]));
        let entry = &compiled.module.entry;
        let expected = [
            "0.0 result Buffer -w-",
            "0.1 heads StorageImage rwa",
            "0.2 shadows CombinedImage[30] r--",
            "0.3 measured Image ---",
            "0.4 nearest Sampler ---",
            "0.5 table TexelBuffer r--",
            "0.6 texels StorageTexelBuffer -w-",
            "0.7 view Uniform r--",
            "2.0 Items Buffer r--",
        ];
        assert_eq!(bindings(entry), expected);
        assert_eq!(entry.workgroup_size, Some([16, 2, 1]));
        assert_eq!(push(entry), "28 Push{eye@16:F32x3}");
        assert_eq!(contents(entry, 0), "Result{count@0:U32 grid@4:[[F32;3/4]/12]}");
        assert_eq!(contents(entry, 7), "View{turn@0:rows3x4/16 steps@64:[F32;2/16]}");
        assert_eq!(contents(entry, 8), "[Item{model@0:mat4x4/16 ids@64:U32x3}/80]");
        let names: Vec<_> = compiled.declared.iter().map(|each| each.names.join("/")).collect();
        for name in ["Items/items", "result/Result", "unused"] {
            assert!(names.contains(&name.into()), "{names:?}");
        }
        let places = &compiled.places;
        assert_eq!(place(&places.entry), "a.comp:18:main");
        assert_eq!(place(&places.push.as_ref().unwrap().fields[0].1), "a.comp:16:eye");
        assert_eq!(place(&places.bindings[0].write), "a.comp:19:result");
        assert_eq!(place(&places.bindings[1].write), "a.comp:20:heads");
        assert!(place(&places.bindings[8].declaration).starts_with("a.comp:6:layout(set = 2"));
        assert_eq!(place(&places.bindings[8].record), "a.comp:5:Item");
        assert_eq!(place(&places.bindings[8].fields[1].1), "a.comp:5:ids");
        assert!(project.main("a.comp", &["ROWS:0.5"]).unwrap_err().message.contains("`i32`"));
        assert!(project.main("a.comp", &["ROWS:0"]).unwrap_err().message.contains("is 0"));
    }
}

#[test]
fn every_version_and_byte_order_reflects_alike_and_spirq_agrees() {
    let project = Project::new(&[("a.comp", KERNEL)]);
    let reflect = |bytes: &[u8]| {
        let file = FileName::Disk("a.spv".into());
        reflect_spirv(&file, bytes, &[]).unwrap().remove(0).module
    };
    let build = |options: &[&str]| {
        let arguments = [&["-V", "a.comp", "-o", "a.spv"], options].concat();
        run("glslangValidator", &arguments, project.folder.path());
        std::fs::read(project.path("a.spv")).unwrap()
    };
    let first = reflect(&build(&[]));
    for minor in 1..=6 {
        let bytes = build(&["--target-env", &format!("spirv1.{minor}"), "-g"]);
        let swapped: Vec<u8> =
            bytes.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
        assert_eq!(reflect(&bytes).entry, first.entry, "SPIR-V 1.{minor}");
        assert_eq!(reflect(&swapped), reflect(&bytes));
    }
    assert_eq!(reflect(&build(&["-gVS"])).entry, first.entry);
    let stripped = reflect(&build(&["-g0"]));
    assert_eq!(bindings(&stripped.entry)[1], "0.1  StorageImage rwa");

    // spirq misses uses through calls and texel pointers, so it is asked for every variable.
    let second = spirq::ReflectConfig::new().spv(&first.spirv[..]).ref_all_rscs(true).reflect();
    let second = second.unwrap();
    let theirs = second[0].vars.iter().filter_map(|variable| {
        let spirq::var::Variable::Descriptor { desc_bind: at, nbind, ty, .. } = variable else {
            return None;
        };
        let members = ty.as_struct().into_iter().flat_map(|block| &block.members);
        let offsets: Vec<_> = members.map(|member| member.offset.unwrap() as u32).collect();
        Some((at.set(), at.bind(), *nbind, offsets))
    });
    let ours = first.entry.bindings.iter().map(|binding| {
        let offsets = match &binding.contents {
            Some(Type::Record(record)) => record.fields.iter().map(|field| field.offset).collect(),
            other => other.iter().map(|_| 0).collect(),
        };
        let count = if let Count::Fixed(count) = binding.count { count } else { 1 };
        (binding.set, binding.binding, count, offsets)
    });
    assert_eq!(ours.chain([(0, 8, 1, vec![])]).collect::<BTreeSet<_>>(), theirs.collect());
}

fn stage(
    file: &str,
    stage: ShaderStage,
    extensions: &[&str],
    body: &str,
) -> Arc<rgraph_plan::Module> {
    let lines = extensions.iter().map(|name| format!("#extension GL_EXT_{name} : require\n"));
    let source = format!("#version 460\n{}{body}", lines.collect::<String>());
    valid(Project::new(&[(file, &source)]).compile(file, "main", stage, &[])).module.clone()
}

#[test]
fn device_addresses_bindless_arrays_and_ray_queries() {
    let extensions = ["buffer_reference", "nonuniform_qualifier", "ray_query"];
    let body = "layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { Node next; float value; };
        layout(push_constant) uniform Push { uint index; Node first; } push;
        layout(binding = 0) uniform sampler2D maps[];
        layout(binding = 1) uniform accelerationStructureEXT scene;
        layout(binding = 2) buffer Lists { Node nodes[]; } lists[4];
        void main() {
            rayQueryEXT query;
            rayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0.1, vec3(1), 9.0);
            lists[1].nodes[0].value = texelFetch(maps[nonuniformEXT(push.index)], ivec2(0), 0).x;
            push.first.next.value = 1.0;
        }";
    let module = stage("a.comp.glsl", Compute, &extensions, body);
    let expected = [
        "0.0 maps CombinedImage[] r--",
        "0.1 scene AccelerationStructure r--",
        "0.2 lists Buffer[4] r--",
    ];
    assert_eq!(bindings(&module.entry), expected);
    assert_eq!(push(&module.entry), "16 Push{index@0:U32 first@8:U64}");
    assert_eq!(contents(&module.entry, 2), "[U64/8]");
    assert!(module.extensions.contains(&"SPV_KHR_ray_query".into()));
}

#[test]
fn varyings_are_given_by_location_in_every_stage() {
    let body = "layout(location = 0) in mat2x3 turn; layout(location = 4) in dvec3 far;
        layout(location = 1) out Block { vec2 uv[2]; layout(location = 6, component = 2) uint id; } o;
        void main() { gl_Position = vec4(0); }";
    let entry = &stage("a.vert", Vertex, &[], body).entry;
    let inputs = ["0.0 turn F32x3", "1.0 turn F32x3", "4.0 far F64x2", "5.0 far F64x1"];
    assert_eq!(varyings(&entry.inputs), inputs);
    assert_eq!(varyings(&entry.outputs), ["1.0 uv F32x2", "2.0 uv F32x2", "6.2 id U32x1"]);

    let body = "layout(vertices = 3) out; layout(location = 0) in vec2 a[];
        layout(location = 0) out vec2 b[]; layout(location = 1) patch out float c[2];
        void main() { gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position; }";
    let control = &stage("a.tesc", TessellationControl, &[], body).entry;
    assert_eq!(varyings(&control.inputs), ["0.0 a F32x2"]);
    assert_eq!(varyings(&control.outputs), ["0.0 b F32x2", "1.0 c F32x1", "2.0 c F32x1"]);
    let body = "layout(triangles) in; layout(location = 0) in vec2 b[];
        layout(location = 1) patch in float c[2]; void main() {}";
    assert_eq!(stage("a.tese", TessellationEvaluation, &[], body).entry.inputs, control.outputs);

    let body = "layout(triangles) in; layout(points, max_vertices = 1) out;
        layout(location = 0) in vec2 a[]; void main() {}";
    assert_eq!(stage("a.geom", Geometry, &[], body).entry.inputs, control.inputs);
    let body = "layout(local_size_x = 32) in; layout(triangles, max_vertices = 64, max_primitives = 9) out;
        layout(location = 0) out vec2 a[]; void main() { SetMeshOutputsEXT(0, 0); }";
    let mesh = &stage("a.mesh", Mesh, &["mesh_shader"], body).entry;
    assert_eq!((&mesh.outputs, mesh.workgroup_size), (&control.inputs, Some([32, 1, 1])));
    let body = "layout(local_size_y = 4) in; void main() { EmitMeshTasksEXT(1, 1, 1); }";
    assert_eq!(stage("a.task", Task, &["mesh_shader"], body).entry.workgroup_size, Some([1, 4, 1]));

    let body = "#extension GL_NV_mesh_shader : require
        taskNV out Task { uint first; } task; void main() { task.first = 1; }";
    assert!(stage("a.task", Task, &[], body).entry.outputs.is_empty());

    let body = "layout(input_attachment_index = 0, binding = 0) uniform subpassInput under;
        layout(location = 0) out vec4 color; layout(location = 0, index = 1) out vec4 weight;
        void main() { color = subpassLoad(under); if (color.a < 0.5) discard; }";
    let fragment = &stage("a.glsl", Fragment, &[], body).entry;
    assert_eq!(varyings(&fragment.outputs), ["0.0 color F32x4"]);
    assert_eq!(bindings(fragment), ["0.0 under InputAttachment r--"]);
}

#[test]
fn nested_descriptor_arrays_are_multiplied_out() {
    let source = "#version 450
        layout(constant_id = 0) const bool WIDE = false;
        layout(binding = 0) uniform sampler2D maps[WIDE ? 5 : 3][2];
        void main() { textureLod(maps[1][1], vec2(0), 0.0); }";
    let mut project = Project::new(&[("a.comp", source)]).only("glslangValidator");
    let mut of = |constants| bindings(&project.main("a.comp", constants).unwrap().module.entry);
    assert_eq!(of(&[]), ["0.0 maps CombinedImage[6] r--"]);
    assert_eq!(of(&["WIDE:true"]), ["0.0 maps CombinedImage[10] r--"]);
}

#[test]
fn ray_tracing_stages_are_reflected() {
    let body = "layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(location = 0) rayPayloadEXT vec4 hit; layout(shaderRecordEXT) buffer Record { float far; };
        void main() { traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0.1, vec3(1), far, 0); }";
    for (file, kind) in [("a.rgen", RayGeneration), ("a.rchit", ClosestHit), ("a.rmiss", Miss)] {
        let entry = &stage(file, kind, &["ray_tracing"], body).entry;
        assert_eq!(bindings(entry), ["0.0 scene AccelerationStructure r--"]);
    }
    let any_hit =
        stage("a.rahit", AnyHit, &["ray_tracing"], "void main() { ignoreIntersectionEXT; }");
    assert!(any_hit.entry.bindings.is_empty());
}

const INCLUDING: &str = "#version 450\n#extension GL_GOOGLE_include_directive : require\n\
                         #include \"sub/near.h\"\nlayout(local_size_x = SIDE) in;\nvoid main() {}\n";

fn including(tool: &str, save: fn(&str) -> String, far: &str) -> Project {
    let near = save("#include \"far.h\"\n");
    let files =
        [("-a b.comp", &*save(INCLUDING)), ("sub/near.h", &near), ("lib/far.h", &save(far))];
    Project::new(&files).only(tool)
}

#[test]
fn includes_and_defines_reach_the_compiler_however_files_are_saved() {
    let far = "#if WIDE\n#define SIDE 9-LESS\n#endif\n";
    for tool in TOOLS {
        let mut clean = including(tool, str::to_owned, far);
        let compiled = valid(clean.main("-a b.comp", &["WIDE=true", "LESS=-2"]));
        assert_eq!(compiled.module.entry.workgroup_size, Some([11, 1, 1]));
        assert_eq!(clean.dependencies(), ["-a b.comp", "lib/far.h", "sub/near.h"]);
        assert!(!contains(&compiled.module.spirv, "shaders"));
        let again = clean.main("-a b.comp", &["WIDE=true", "LESS=-2", "OTHER=1"]).unwrap();
        assert!(Arc::ptr_eq(&compiled, &again));
        let other = clean.main("-a b.comp", &["WIDE=true", "LESS=1"]).unwrap();
        assert_eq!(other.module.entry.workgroup_size, Some([8, 1, 1]));

        let mut saved =
            including(tool, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")), far);
        assert_eq!(
            saved.main("-a b.comp", &["WIDE=true", "LESS=-2"]).unwrap().module,
            compiled.module
        );
        assert_eq!(saved.dependencies(), clean.dependencies());
    }
}

#[test]
fn compiler_errors_become_labels() {
    for tool in TOOLS {
        for save in [str::to_owned, |text: &str| format!("\u{feff}{text}")] {
            let mut project =
                including(tool, save, "#define SIDE 1\nint f() { return missing; }\n");
            let error = project.main("-a b.comp", &[]).unwrap_err();
            assert_eq!(
                error.message,
                "`far.h` does not compile: 'missing' : undeclared identifier"
            );
            assert_eq!(labels(&error), ["far.h:2:missing"], "{tool}");
            assert_eq!(project.dependencies().len(), 3);
        }
    }
}

#[test]
fn wrong_requests_are_refused_before_any_compiler_runs() {
    let mut project = Project::new(&[("a.comp", KERNEL)]).with_own_tools(Tools::default());
    let error = project.main("a.comp", &[]).unwrap_err();
    assert_eq!(error.message, "`a.comp` needs glslc or glslang or glslangValidator on PATH");
    assert!(error.help.contains("glslang-tools"));
    assert!(project.compile("a.comp", "blur", Compute, &[]).unwrap_err().help.contains("`main`"));
    assert!(project.compile("a.comp", "main", Vertex, &[]).unwrap_err().message.contains("stage"));
    assert!(
        project.main("a.comp", &["A -o x=1"]).unwrap_err().message.contains("name of a define")
    );
}
