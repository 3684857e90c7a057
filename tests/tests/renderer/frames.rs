//! History, fallback, stats and refusals, from frame to frame.

use glam::camera::rh::proj::vulkan::{perspective, perspective_infinite_reverse};
use glam::{Mat4, Vec3};
use rgraph_renderer::TemporalResetReason as Reason;
use rgraph_renderer::{
    Error, Material, Mesh, PixelRect, Renderer, RendererConfig, Snapshot, TemporalMode, Visibility,
};

use crate::fixtures::{RED, add, darkness, label, wires, yard};
use crate::stage::{OFF, SIZE, Stage, TAA, UPSCALE};

#[test]
fn each_change_refuses_history_for_one_frame_with_its_reason() {
    type Change = fn(&mut Stage, &mut Snapshot);
    let changes: [(Reason, Change); 9] = [
        (Reason::FirstFrame, |_, _| ()),
        (Reason::CameraCut, |_, snapshot| snapshot.camera_cut = true),
        (Reason::ViewChanged, |_, snapshot| snapshot.view_id = 2),
        (Reason::Resize, |stage, _| stage.configure(|config| config.output_extent = [161, 99])),
        (Reason::ScaleChanged, |stage, _| stage.set_mode(UPSCALE)),
        (Reason::ScaleChanged, |stage, _| stage.set_mode(TAA)),
        (Reason::ViewportChanged, |_, snapshot| {
            snapshot.scene_rect = Some(PixelRect::covering([150, 90]))
        }),
        (Reason::ProjectionChanged, |_, snapshot| {
            snapshot.projection = perspective(1.5, 1.3, 0.1, 100.0);
            snapshot.view_projection = snapshot.projection;
        }),
        (Reason::CameraDiscontinuity, |_, snapshot| {
            snapshot.view_projection *= Mat4::from_translation(Vec3::NEG_Z * 6.0)
        }),
    ];
    let mut stage = Stage::new(TAA, Visibility::Occlusion);
    let mut snapshot = wires(stage.props, 0.0);
    for (reason, change) in changes {
        change(&mut stage, &mut snapshot);
        for expected in [reason, Reason::None] {
            stage.shot(&snapshot);
            let stats = stage.stats();
            assert_eq!(
                (stats.temporal_reset_reason, stats.temporal_history_valid),
                (expected, expected == Reason::None)
            );
            assert_eq!(
                (stats.hzb_reset_reason, stats.hzb_history_valid),
                (expected, expected == Reason::None)
            );
            let area = snapshot.scene_rect.map_or(stats.output_extent, |it| [it.width, it.height]);
            let [accepted, rejected] =
                [stats.history_accepted, stats.history_rejected].map(Option::unwrap);
            assert_eq!(accepted + rejected, area[0] * area[1]);
            assert!(if expected == Reason::None { accepted > rejected } else { accepted == 0 });
            snapshot.camera_cut = false;
        }
    }
    for (mode, reason) in
        [(OFF, Reason::Unsupported), (TAA, Reason::ModeChanged), (TAA, Reason::None)]
    {
        stage.set_mode(mode);
        stage.shot(&snapshot);
        assert_eq!(stage.stats().temporal_reset_reason, reason);
    }
}

#[test]
fn the_second_frame_uses_the_first_whatever_else_grows_or_fails_between() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    stage.configure(|config| config.jitter_phases = std::num::NonZero::new(2));
    let still = wires(stage.props, 0.0);
    let cut = Snapshot { camera_cut: true, ..still.clone() };
    let [first, second, alone_first, alone_second] =
        [&still, &still, &cut, &cut].map(|snapshot| stage.shot(snapshot));
    assert!(first == alone_first);
    assert!(second.share_differing(&alone_second, 8.0) > 0.02);

    stage.shot(&cut);
    let mut refused = wires(stage.props, 0.3);
    refused.objects[1].id = refused.objects[0].id;
    assert!(matches!(stage.renderer.render(&refused), Err(Error::DuplicateObject(0))));
    stage.configure(|config| config.output_extent = [65_535; 2]);
    assert!(stage.renderer.render(&wires(stage.props, 0.2)).is_err(), "no device has such images");
    stage.configure(|config| config.output_extent = SIZE);
    let mut grown = still.clone();
    let sphere = stage.renderer.add_mesh(&Mesh::sphere(8)).unwrap();
    (0..100).for_each(|_| {
        add(&mut grown, sphere, Mat4::from_translation(Vec3::Z * 9.0), Material::matte(RED))
    });
    stage.configure(|config| config.visibility = Visibility::Frustum);
    assert!(stage.shot(&grown).share_differing(&second, 2.0) < 0.002);
}

#[test]
fn a_device_that_lacks_a_capability_renders_off_and_says_why() {
    let mut stage = Stage::new(OFF, Visibility::Direct);
    let snapshot = yard(stage.props, 0.0, 0.0);
    let (off, off_memory) = (stage.shot(&snapshot), stage.stats().memory_bytes);
    stage.set_mode(UPSCALE);
    stage.shot(&snapshot);
    assert_eq!((stage.stats().internal_extent, &stage.stats().fallback_reason), ([108, 81], &None));
    assert!(stage.stats().memory_bytes > off_memory);

    stage.configure(|config| config.allowed_capabilities.formats = false);
    assert!(stage.shot(&snapshot) == off);
    let stats = stage.stats();
    assert_eq!((stats.requested_temporal_mode, stats.effective_temporal_mode), (UPSCALE.0, OFF.0));
    assert_eq!(
        (stats.internal_extent, stats.jitter, stats.memory_bytes),
        (SIZE, [0.0; 2], off_memory)
    );
    assert!(stats.fallback_reason.as_ref().unwrap().contains("format"));
}

#[test]
fn temporal_resources_that_cannot_be_created_leave_off() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    let snapshot = yard(stage.props, 0.0, 0.0);
    let off = stage.shot(&snapshot);
    let enough_for_off = stage.renderer.memory_bytes() + 4096;
    stage.configure(|config| config.memory_limit = Some(enough_for_off));
    stage.set_mode(TAA);
    for _ in 0..2 {
        assert!(stage.shot(&snapshot) == off);
        let stats = stage.stats();
        assert_eq!((stats.requested_temporal_mode, stats.effective_temporal_mode), (TAA.0, OFF.0));
        let reason = stats.fallback_reason.as_ref().unwrap();
        assert!(
            reason.contains("could not be created") && reason.contains("no memory"),
            "{reason}"
        );
    }

    stage.configure(|config| config.memory_limit = None);
    stage.film([snapshot.clone(), snapshot]);
    assert!(stage.stats().temporal_history_valid && stage.stats().fallback_reason.is_none());
}

#[test]
fn frames_overlap_and_each_reports_its_own_passes() {
    let shadows = ["LocalShadowMap", "ShadowMap"].as_slice();
    let culling = ["ResetDraws", "ShadowCull", "MainCull"].as_slice();
    let occlusion = ["MainRaster", "BuildCurrentHZB", "PostCull", "PostRaster", "UI"].as_slice();
    let temporal = ["MainRaster", "TemporalResolve", "TemporalComposite", "UI"].as_slice();
    let mut stage = Stage::new(OFF, Visibility::Direct);
    for (mode, path, passes) in [
        (OFF, Visibility::Direct, [shadows, &["ForwardAndUI"]].concat()),
        (OFF, Visibility::Occlusion, [shadows, culling, occlusion].concat()),
        (TAA, Visibility::Frustum, [shadows, culling, temporal].concat()),
    ] {
        stage.set_mode(mode);
        stage.configure(|config| config.visibility = path);
        let mut finished = Vec::new();
        for frame in 0..5 {
            let snapshot =
                Snapshot { readback: frame == 1, ui: label("x"), ..yard(stage.props, 0.0, 0.0) };
            finished.extend(stage.renderer.render(&snapshot).unwrap());
            assert_eq!(finished.len(), usize::saturating_sub(frame, 1), "two frames are in flight");
        }
        finished.extend(stage.renderer.finish().unwrap());
        assert_eq!(finished.len(), 5);
        assert_eq!(stage.stats(), &finished[4].stats);
        for (index, frame) in finished.iter().enumerate() {
            assert_eq!(frame.picture.is_some(), index == 1);
            let mut names: Vec<&str> =
                frame.stats.graph_passes.iter().map(|pass| &*pass.name).collect();
            let mut expected = passes.clone();
            for (pass, runs) in [
                (
                    "UpdateInstances",
                    path != Visibility::Direct && frame.stats.uploaded_instances > 0,
                ),
                ("Readback", index == 1),
                ("ReadCounts", index == 1 && path != Visibility::Direct),
                ("ResetCounts", index == 1 && mode == TAA),
                ("TemporalCounts", index == 1 && mode == TAA),
            ] {
                expected.extend(runs.then_some(pass));
            }
            names.sort_unstable();
            expected.sort_unstable();
            assert_eq!(names, expected, "frame {index}");
            assert!(frame.stats.graph_passes.iter().all(|pass| pass.gpu_ms.unwrap() >= 0.0));
            assert!(frame.stats.graph_passes.iter().any(|pass| pass.gpu_ms.unwrap() > 0.0));
        }
    }
}

#[test]
fn without_pass_times_the_passes_are_still_listed() {
    let _turn = rgraph_tests::gpu::take_turn();
    let config = RendererConfig { shadow_size: 64, validate: true, ..RendererConfig::new(SIZE) };
    let mut renderer = Renderer::new(RendererConfig { pass_times: false, ..config }).unwrap();
    renderer.render(&darkness(0.0)).unwrap();
    let passes = &renderer.finish().unwrap()[0].stats.graph_passes;
    assert_eq!(passes.iter().map(|pass| pass.gpu_ms).collect::<Vec<_>>(), [None; 3]);
}

#[test]
fn bad_input_is_refused_and_odd_input_renders() {
    let mut stage = Stage::new(TAA, Visibility::Frustum);
    let (good, renderer) = (yard(stage.props, 0.0, 0.0), &mut stage.renderer);
    let mut refusal = |change: fn(&mut Snapshot)| {
        let mut snapshot = good.clone();
        change(&mut snapshot);
        renderer.render(&snapshot).unwrap_err()
    };
    assert!(matches!(refusal(|s| s.view_projection = Mat4::NAN), Error::Camera));
    assert!(matches!(
        refusal(|s| s.projection = perspective_infinite_reverse(1.0, 1.0, 0.1)),
        Error::ReversedDepth
    ));
    assert!(matches!(
        refusal(|s| s.scene_rect = Some(PixelRect::covering([161, 1]))),
        Error::SceneRect { .. }
    ));
    assert!(matches!(refusal(|s| s.sun.direction = Vec3::ZERO), Error::Sun));
    assert!(matches!(refusal(|s| s.lights[1].range = 0.0), Error::Light(1)));
    assert!(matches!(refusal(|s| s.sky.fog_distance = 0.0), Error::FogDistance(_)));
    assert!(matches!(
        refusal(|s| s.objects[1].material.color = Vec3::NAN),
        Error::Material { object: 1, field: "color", .. }
    ));
    assert!(matches!(
        refusal(|s| s.objects[0].material.opacity = 2.0),
        Error::Material { object: 0, field: "opacity", .. }
    ));
    assert!(matches!(renderer.add_texture([4, 4], &[0; 5]), Err(Error::TextureSize { .. })));
    let starved = rgraph_renderer::RendererConfig { memory_limit: Some(1000), ..renderer.config() };
    assert!(matches!(renderer.set_config(starved), Err(Error::MemoryLimit { .. })));
    assert!(matches!(
        renderer.set_temporal_mode(TemporalMode::Upscale, f64::NAN),
        Err(Error::Scale(_))
    ));
    assert!(matches!(
        renderer.add_mesh(&Mesh { indices: vec![0, 1, 4], ..Mesh::square() }),
        Err(Error::IndexOutOfRange { .. })
    ));
    assert!(matches!(
        renderer.add_mesh(&Mesh { indices: vec![0, 1], ..Mesh::square() }),
        Err(Error::PartialTriangle(2))
    ));
    assert!(
        renderer.add_texture([2, 2], &[0; 15]).is_err()
            && renderer.add_texture([0, 2], &[]).is_err()
    );
    assert_eq!((renderer.temporal_mode(), renderer.stats()), (TemporalMode::Taa, None));

    assert_eq!(stage.shot(&darkness(0.0)).brightness(), 0.0);
    let mut odd = good.clone();
    odd.objects[1].transform = Mat4::NAN;
    odd.objects[2].mesh = stage.renderer.add_mesh(&Mesh::default()).unwrap();
    odd.objects[3].transform = Mat4::from_scale(Vec3::ZERO);
    odd.lights = vec![good.lights[0]; 5];
    for extent in [SIZE, [1, 1]] {
        stage.configure(|config| config.output_extent = extent);
        assert!(stage.last([odd.clone(), odd.clone()]).brightness() > 40.0);
    }
}
