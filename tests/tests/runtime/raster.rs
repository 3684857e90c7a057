//! Attachments, pipeline state and draws.

use rgraph_tests::gpu::*;

use crate::{graph, graph_with, nothing};

#[test]
fn samples_are_resolved() {
    let graph = graph(
        r#"
        image many: R8G8B8A8_UNORM @ output samples 4
        image depths: D32_SFLOAT @ output samples 4
        export image color: R8G8B8A8_UNORM @ output
        export image depth: D32_SFLOAT @ output
        raster Draw {
            color many clear(0, 0, 0, 0) resolve color
            depth depths clear(1) resolve depth
            pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry half_covered }
            push { value = 200, depth = 0.25 }
            draw fullscreen
        }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 1]);
        frame(&mut runner, nothing);
        frame(&mut runner, nothing);
        assert_eq!(runner.read("color").unwrap(), [100; 8]);
        assert_eq!(read(&mut runner, "depth"), [0.25_f32.to_bits(); 2]);
    });
}

#[test]
fn depth_and_stencil_have_layouts_of_their_own() {
    let graph = graph(
        r#"
        rect left in output
        image both: D32_SFLOAT_S8_UINT @ output
        export image result: R32_UINT @ output
        export buffer marks: u32[1]
        raster Mark {
            depth both clear(1)
            stencil both clear(3)
            area left
            pipeline { vertex "draw.wgsl" entry cover; stencil always pass replace ref 7 }
            push { depth = 0.5 }
            draw fullscreen
        }
        raster Masked {
            color result clear(9, 0, 0, 0)
            depth both test
            stencil both load
            sample both as depths
            pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry percent; stencil equal ref 7 pass increment }
            draw fullscreen
        }
        transfer Marks { copy both.stencil to marks }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [4, 1]);
        for _ in 0..2 {
            frame(&mut runner, |frame| {
                frame.set_rect("left", rgraph_runtime::Rect { x: 0, y: 0, width: 2, height: 1 })
            });
        }
        assert_eq!(read(&mut runner, "result"), [50, 50, 9, 9]);
        assert_eq!(runner.read("marks").unwrap(), [8, 8, 3, 3]);
    });
}

#[test]
fn indexed_indirect_draws_blend() {
    let graph = graph_with(
        "record Corner { position: vec2 }\nrecord Command { indices: u32, instances: u32, first: u32, base: i32, firstInstance: u32 }",
        r#"
        option how: direct | all | counted = direct
        upload buffer corners: Corner[4]
        upload buffer order: u32[3]
        upload buffer commands: Command[3]
        upload buffer wanted: u32[1]
        export image result: R8_UNORM @ output
        raster Draw {
            color result clear(0, 0, 0, 0)
            vertices corners
            indices order
            pipeline { vertex "draw.wgsl" entry place; fragment "draw.wgsl" entry fraction; input Corner; blend additive }
            push { value = 10 }
            if how == direct { draw 3 instances 5 }
            if how == all { draw indirect commands }
            if how == counted { draw indirect commands count wanted }
        }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 2]);
        for (how, sum) in [("direct", 50), ("all", 70), ("counted", 30)] {
            runner.instance_mut().configure(&config(&graph, [2, 2], &[("how", how)])).unwrap();
            frame(&mut runner, |frame| {
                frame.upload("corners")?.copy_from_slice(&[
                    [0.0_f32, 0.0],
                    [-1.0, -1.0],
                    [3.0, -1.0],
                    [-1.0, 3.0],
                ]);
                frame.upload("order")?.copy_from_slice(&[1_u32, 2, 3]);
                if frame.instance().uses("commands") {
                    frame
                        .upload("commands")?
                        .copy_from_slice(&[1, 2, 4].map(|instances| [3_u32, instances, 0, 0, 0]));
                }
                if frame.instance().uses("wanted") {
                    frame.upload("wanted")?[0] = 2_u32;
                }
                Ok(())
            });
            assert_eq!(runner.read("result").unwrap(), [sum; 4], "{how}");
        }
    });
}

/// Where the device has no mesh shaders, the variant is refused by name.
#[test]
fn mesh_shaders_draw_where_the_device_has_them() {
    const MESH: &str = "#version 460
        #extension GL_EXT_mesh_shader : require
        layout(local_size_x = 1) in;
        layout(triangles, max_vertices = 3, max_primitives = 1) out;
        void main() {
            SetMeshOutputsEXT(3, 1);
            for (int at = 0; at < 3; at++) gl_MeshVerticesEXT[at].gl_Position = vec4(at == 1 ? 3 : -1, at == 2 ? 3 : -1, 0, 1);
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
        }";
    let text = r#"graph Test {
        upload buffer commands: u32[3]
        export image result: R8_UNORM @ 1x1
        raster Direct { color result clear(0, 0, 0, 0); use Mesh; draw groups(2, 1, 1) }
        raster Indirect { color result load; use Mesh; draw indirect commands }
    }
    uses Mesh {
        pipeline { mesh "cover.mesh"; fragment "draw.wgsl" entry fraction; blend additive }
        push { value = 10 }
    }"#;
    let graph = compile(
        text,
        &[("cover.mesh", MESH), ("draw.wgsl", include_str!("draw.wgsl"))],
        Default::default(),
    );
    with_device(Default::default(), rgraph_plan::Requirements::of(&graph), |gpu| {
        let made = rgraph_host::Runner::new(
            gpu,
            &program(gpu.device(), &graph),
            &config(&graph, [1, 1], &[]),
            Default::default(),
        );
        if !gpu.device().has(rgraph_plan::Feature::MeshShader) {
            return crate::assert_refused(made, "the feature meshShader");
        }
        let mut runner = made.unwrap();
        frame(&mut runner, |frame| {
            frame.upload("commands").map(|it| it.copy_from_slice(&[3_u32, 1, 1]))
        });
        assert_eq!(runner.read("result").unwrap(), [50]);
    });
}

#[test]
fn an_output_that_no_stage_reads_is_no_fault() {
    let shader = "struct Corner { @builtin(position) at: vec4f, @location(0) spare: f32 }
        @vertex fn corner() -> Corner { return Corner(); }
        @fragment fn shade() -> @location(0) vec4u { return vec4u(); }";
    let text = r#"graph Test {
        export image result: R32_UINT @ 1x1
        raster Draw {
            color result clear(3, 0, 0, 0)
            pipeline { vertex "own.wgsl" entry corner; fragment "own.wgsl" entry shade }
            draw 3
        }
    }"#;
    let graph = compile(text, &[("own.wgsl", shader)], Default::default());
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "result"), [3]);
    });
}

#[test]
fn attachments_keep_their_own_masks_after_a_pass_with_none() {
    let shader = "struct Both { @location(0) a: vec4u, @location(1) b: vec4u }
        @fragment fn main() -> Both { return Both(vec4u(7), vec4u(7)); }";
    let text = r#"graph Test {
        image depths: D32_SFLOAT @ 1x1
        export image a: R32_UINT @ 1x1; export image b: R32_UINT @ 1x1
        raster Depth { depth depths clear(1); pipeline { vertex "draw.wgsl" entry cover }; draw 0 }
        raster Both {
            color a clear(1, 0, 0, 0); color b clear(1, 0, 0, 0); depth depths load
            pipeline { vertex "draw.wgsl" entry cover; fragment "own.wgsl"; mask 0 none }
            draw fullscreen
        }
    }"#;
    let files = [("own.wgsl", shader), ("draw.wgsl", include_str!("draw.wgsl"))];
    let graph = compile(text, &files, Default::default());
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        frame(&mut runner, nothing);
        assert_eq!([read(&mut runner, "a"), read(&mut runner, "b")], [[1], [7]]);
    });
}
