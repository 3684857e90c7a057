//! The `std/` library, called as another engine's graph would call it.

use rgraph_plan::Schedule;
use rgraph_tests::gpu;

/// Runs `graph`, whose shader is `test.wgsl`, and gives the bytes of `result` after each frame.
fn run(graph: &str, shader: &str, output: [u32; 2], frames: usize) -> Vec<Vec<u8>> {
    let graph = gpu::compile(graph, &[("test.wgsl", shader)], Schedule::Balanced);
    let mut results = Vec::new();
    gpu::with_gpu(&graph, |device| {
        let mut runner = gpu::runner(device, &graph, output);
        for _ in 0..frames {
            gpu::frame(&mut runner, |_| Ok(()));
            results.push(runner.read("result").unwrap());
        }
    });
    results
}

#[test]
fn the_fullscreen_triangle_and_the_mip_chain_average_a_gradient() {
    let graph = |level: &str| {
        format!(
            r#"use "std/mips.rgraph"
            graph Test {{
                extent output
                image chain: R8G8B8A8_UNORM @ output mips all
                export image result: R8G8B8A8_UNORM @ 2x2
                raster Paint {{
                    color chain.mip(0) discard
                    pipeline {{ vertex "std/fullscreen.wgsl" entry fullscreen; fragment "test.wgsl" entry paint }}
                    draw fullscreen
                }}
                call Mips = MipChain(image = chain)
                transfer Show {{ blit chain.mip({level}) to result }}
            }}"#
        )
    };
    // Blue is 1 in one column of each eight, which only a true average finds at an eighth.
    let shader = "@fragment fn paint(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
        return vec4f(uv, f32(u32(at.x) % 8u == 0u), 1.0);
    }";
    for (level, expected) in [
        ("max(mips(chain) - 2, 0)", [[64, 64], [191, 64], [64, 191], [191, 191]]),
        ("mips(chain) - 1", [[128, 128]; 4]),
    ] {
        let result = run(&graph(level), shader, [32, 32], 1).remove(0);
        for (texel, [red, green]) in result.chunks(4).zip(expected) {
            let near = texel
                .iter()
                .zip([red, green, 32, 255])
                .all(|(got, wanted)| got.abs_diff(wanted) <= 2);
            assert!(near, "level {level}: {result:?}");
        }
    }
}

const HDR_GRAPH: &str = r#"use "std/temporal.rgraph"
graph Test {
    extent output
    extent internal = ceil(output / 2)
    buffer settings: TemporalFrame
    image color: R32G32B32A32_SFLOAT @ internal
    image depth: R32_SFLOAT @ internal
    image velocity: R32G32B32A32_SFLOAT @ internal
    history image colors: R16G16B16A16_SFLOAT @ output group past
    history image depths: R32_SFLOAT @ output group past
    export image result: R16G16B16A16_SFLOAT @ output
    compute Scene { shader "test.wgsl"; write settings, color, depth, velocity; push { frame = frame }; dispatch internal }
    call Resolve = TemporalResolve(settings = settings, sceneColor = color, sceneDepth = depth,
        sceneVelocity = velocity, colorHistory = colors, depthHistory = depths, hdr = true)
    call Composite = TemporalComposite(settings = settings, resolved = colors, target = result, hdr = true)
}"#;

/// A flat HDR colour in a rectangle, with a far brighter one around it. Frame 2 has NaNs and
/// infinities in each input.
const HDR_SCENE: &str = r#"#include "std/temporal/velocity.wgsl"
struct TemporalFrame { internalRect: vec4u, outputRect: vec4u, linearDepth: vec4f, jitter: vec2f, jitterVelocity: vec2f, feedback: f32, exposure: f32, sharpness: f32 }
struct Push { frame: u32 }
var<immediate> push: Push;
@group(0) @binding(0) var<storage, read_write> settings: TemporalFrame;
@group(0) @binding(1) var color: texture_storage_2d<rgba32float, write>;
@group(0) @binding(2) var depth: texture_storage_2d<r32float, write>;
@group(0) @binding(3) var velocity: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id == vec3u(0u)) {
        settings = TemporalFrame(vec4u(1u, 1u, 14u, 6u), vec4u(2u, 2u, 28u, 12u), vec4f(0.0, 1.0, -1.0, 1.0), vec2f(0.0), vec2f(0.0), 0.9, 0.0, 0.0);
    }
    let inside = all(id.xy >= vec2u(1u)) && all(id.xy < vec2u(15u, 7u));
    let poison = vec4f(bitcast<f32>(FLOAT_EXPONENT_BITS | (id.y % 2u) << 22u));
    let poisoned = select(0u, id.x, push.frame == 2u);
    let flat = select(vec4f(900.0), vec4f(40.0, 4.0, 0.5, 1.0), inside);
    let moving = encodeVelocity(vec3f(0.03, 0.05, 1.0), vec3f(0.0, 0.0, 1.0), 2.0, 0.0);
    textureStore(color, id.xy, select(flat, poison, poisoned == 3u));
    textureStore(depth, id.xy, select(vec4f(0.5), poison, poisoned == 7u));
    textureStore(velocity, id.xy, select(moving, poison, poisoned == 11u));
}"#;

#[test]
fn the_resolve_keeps_hdr_colour_stays_in_its_rectangle_and_admits_no_nan() {
    for (frame, bytes) in run(HDR_GRAPH, HDR_SCENE, [32, 16], 5).iter().enumerate() {
        for (index, texel) in bytes.chunks(8).enumerate() {
            let channel =
                |n: usize| half::f16::from_le_bytes([texel[2 * n], texel[2 * n + 1]]).to_f32();
            let color = glam::vec3(channel(0), channel(1), channel(2));
            let inside = (2..30).contains(&(index % 32)) && (2..14).contains(&(index / 32));
            let expected = if inside { glam::vec3(40.0, 4.0, 0.5) } else { glam::Vec3::ZERO };
            let near_poison = frame == 2 && (3..11).contains(&(index % 32));
            assert!(
                color.is_finite() && (near_poison || color.abs_diff_eq(expected, 0.1)),
                "frame {frame}, texel {index}: {color}"
            );
        }
    }
}

#[test]
fn the_resolve_refuses_an_engines_motion_that_is_not_declared() {
    for (old, new) in [
        ("velocity: R32G32B32A32_SFLOAT", "velocity: R32G32_SFLOAT"),
        ("depthHistory = depths,", "depthHistory = depths, masked = true,"),
    ] {
        let mut compiler = rgraph_compiler::Compiler::new(Default::default());
        let output = compiler.compile_text("test.rgraph", &HDR_GRAPH.replace(old, new));
        let shown: String = output.diagnostics.iter().map(|it| it.render(false)).collect();
        assert!(shown.contains("rgc::contract"), "{new}: {shown}");
    }
}
