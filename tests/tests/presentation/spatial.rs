//! The spatial resolve, against the reference and against no anti-aliasing.

use glam::{Vec2, Vec3, vec2};
use half::f16;
use rgraph_compiler::{Compiler, Settings};
use rgraph_plan::Schedule;
use rgraph_renderer::{Material, PixelRect, Resolve, Snapshot, Visibility};
use rgraph_tests::gpu;

use crate::fixtures::{add, card, darkness, label, yard};
use crate::stage::{OFF, SIZE, Stage, TAA, UPSCALE};

fn spatial_stage() -> Stage {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    stage.configure(|config| config.resolve = Resolve::Spatial);
    stage
}

fn square_at(stage: &Stage, degrees: f32) -> Snapshot {
    let mut snapshot = darkness(0.0);
    let transform = card(vec2(80.0, 60.0), Vec2::splat(80.0), degrees.to_radians(), 5.0);
    add(&mut snapshot, stage.props.square, transform, Material::unlit(Vec3::ONE));
    snapshot
}

#[test]
fn edges_of_every_slope_come_nearer_the_reference_and_level_ones_stay_sharp() {
    let mut stage = spatial_stage();
    let scenes = [2.0, 5.0, 11.0, 20.0, 27.0, 35.0, 41.0, 44.0, 50.0, 80.0]
        .map(|it| (it, square_at(&stage, it)));
    let smooth = stage.film(scenes.iter().map(|(_, scene)| scene.clone()));
    let level = square_at(&stage, 0.0);
    let sharp = stage.shot(&level);
    stage.set_mode(OFF);
    assert!(sharp.share_differing(&stage.shot(&level), 32.0) == 0.0);
    for ((degrees, scene), smooth) in scenes.iter().zip(smooth) {
        let (reference, jagged) = (stage.reference(scene), stage.shot(scene));
        let gain = smooth.psnr(&reference) - jagged.psnr(&reference);
        println!("{degrees} degrees: {gain:.1} dB over Off");
        assert!(gain > 3.0, "{degrees} degrees: {gain} dB");
    }
}

#[test]
fn it_scales_better_than_a_bilinear_filter_and_is_steady() {
    let mut stage = spatial_stage();
    let scene = yard(stage.props, 0.3, 0.4);
    let reference = stage.reference(&scene);
    stage.set_mode(UPSCALE);
    let [first, second] = [(); 2].map(|()| stage.see(&scene));
    assert!(first.image == second.image && !second.stats.temporal_history_valid);
    stage.set_mode(OFF);
    stage.configure(|config| config.output_extent = second.stats.internal_extent);
    let bilinear = stage.shot(&scene).stretched(SIZE.map(|side| side as usize));
    let [ours, theirs] = [&second.image, &bilinear].map(|image| image.psnr(&reference));
    println!("{ours:.2} dB, against {theirs:.2} dB with a bilinear filter");
    assert!(ours > theirs, "{ours} dB, against {theirs}");
}

#[test]
fn ui_and_what_lies_outside_the_rectangle_are_offs() {
    let mut stage = spatial_stage();
    let rect = PixelRect { x: 31, y: 17, width: 101, height: 83 };
    let scene =
        Snapshot { scene_rect: Some(rect), ui: label("HUD"), ..yard(stage.props, 0.0, 0.0) };
    stage.set_mode(UPSCALE);
    let scaled = stage.shot(&scene);
    stage.set_mode(OFF);
    let off = stage.shot(&scene);
    let inside = |x, y| {
        (31..132).contains(&x) && (17..100).contains(&y) && !((3..93).contains(&x) && y < 49)
    };
    assert!(scaled.enumerate().all(|(x, y, pixel)| inside(x, y) || pixel == off.at(x, y)));
    assert!(scaled.crop(rect, 1).mean_error(&off.crop(rect, 1)) < 5.0);
}

/// A scene with four samples a pixel, whose velocity has `samples`.
fn multisampled(samples: u32) -> String {
    let text = format!(
        r#"use "std/spatial.rgraph"
        use "std/temporal.rgraph"
        graph Engine {{
            extent output
            upload buffer temporal: TemporalFrame
            upload buffer spatial: SpatialFrame
            image colors: R16G16B16A16_SFLOAT @ output samples 4
            image depths: D32_SFLOAT @ output samples 4
            image color: R16G16B16A16_SFLOAT @ output
            image depth: D32_SFLOAT @ output
            image velocity: R16G16B16A16_SFLOAT @ output samples {samples}
            history image colorHistory: R16G16B16A16_SFLOAT @ output group past
            history image depthHistory: R32_SFLOAT @ output group past
            export image preview: R16G16B16A16_SFLOAT @ output
            raster Scene {{ color colors clear(0) resolve color; depth depths clear(1) resolve depth }}
            raster Velocity {{ color velocity clear(0); depth depth test }}
            call Resolve = TemporalResolve(settings = temporal, sceneColor = color, sceneDepth = depth,
                sceneVelocity = velocity, colorHistory = colorHistory, depthHistory = depthHistory, hdr = true)
            call Preview = SpatialResolve(settings = spatial, sceneColor = color, target = preview, hdr = true)
        }}"#
    );
    let output = Compiler::new(Settings::default()).compile_text("engine.rgraph", &text);
    output.diagnostics.iter().map(|diagnostic| diagnostic.render(false)).collect()
}

#[test]
fn an_msaa_scene_gives_both_resolves_single_samples_or_does_not_compile() {
    assert_eq!(multisampled(1), "");
    assert!(multisampled(4).contains("rgc::extent_mismatch"));
}

const HDR_GRAPH: &str = r#"use "std/spatial.rgraph"
graph Test {
    extent output
    buffer settings: SpatialFrame
    image color: R32G32B32A32_SFLOAT @ 32x32
    export image result: R16G16B16A16_SFLOAT @ output
    compute Scene { shader "test.wgsl"; write settings, color; dispatch 32x32 }
    call Spatial = SpatialResolve(settings = settings, sceneColor = color, target = result, hdr = true)
}"#;

/// A slanted edge between two greens, with a NaN and an infinity, in a rectangle with red around it.
const HDR_SCENE: &str = "struct SpatialFrame { sceneRect: vec4u, outputRect: vec4u, jitter: vec2f }
@group(0) @binding(0) var<storage, read_write> settings: SpatialFrame;
@group(0) @binding(1) var color: texture_storage_2d<rgba32float, write>;
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) at: vec3u) {
    settings = SpatialFrame(vec4u(4, 4, 24, 24), vec4u(2, 2, 36, 36), vec2f(0.4, -0.4));
    var green = select(0.25, 40.0, 5u * at.y > 70u + at.x);
    if at.y == 8u && at.x % 10u == 0u { green = bitcast<f32>(0x7f800000u + at.x / 20u); }
    textureStore(color, at.xy, select(vec4f(900, 0, 0, 1), vec4f(0, green, 0, 1), all(at.xy - 4u < vec2u(24))));
}";

#[test]
fn hdr_keeps_its_range_and_nothing_comes_from_outside_the_rectangle() {
    let graph = gpu::compile(HDR_GRAPH, &[("test.wgsl", HDR_SCENE)], Schedule::Balanced);
    gpu::with_gpu(&graph, |device| {
        let mut runner = gpu::runner(device, &graph, [40, 40]);
        gpu::frame(&mut runner, |_| Ok(()));
        let bytes = runner.read("result").unwrap();
        let channels: Vec<f32> =
            bytes.as_chunks().0.iter().map(|&it| f16::from_le_bytes(it).to_f32()).collect();
        let texels = channels.as_chunks::<4>().0;
        assert!(
            texels.iter().all(|&[red, green, _, alpha]| red == 0.0 && green < 40.1 && alpha == 1.0)
        );
        let green = |x: usize, y: usize| texels[40 * y + x][1];
        assert_eq!([green(1, 20), green(38, 37), green(2, 2)], [0.0, 0.0, 0.25]);
        assert!((green(37, 37) - 40.0).abs() < 0.1);
        // The edge sinks by a fifth of a pixel from each column to the next.
        let rows = |x: usize| {
            (14..38).map(|y| (green(x, y) / (1.0 + green(x, y)) - 0.2) / 0.776).sum::<f32>()
        };
        assert!((10..30).all(|x| (rows(x) - rows(x + 1) - 0.2).abs() < 0.1));
    });
}
