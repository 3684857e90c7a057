//! What the graph and its renderer refuse, and what that leaves.

use glam::camera::rh::proj::vulkan::orthographic;
use glam::{Mat4, Vec3};
use rgraph_renderer::TemporalResetReason as Reason;
use rgraph_reservoir::*;

use crate::lab::{compile, plain};
use crate::stage::*;

#[test]
fn only_the_owner_may_write_a_row() {
    for edit in [
        ("write tubeProposals as proposals", "write tubeProposals as proposals, row0 unbound"),
        ("write sceneProposals as proposals", "write sceneProposals as proposals, row1 unbound"),
        ("sample resolved, glow", "sample resolved, glow; write row2 unbound"),
        ("use PictureReadback", "use PictureReadback; transfer Wipe { clear row3 (0, 0, 0, 0) }"),
        ("use Presenting", "use Presenting; transfer Wipe { clear resolved (0, 0, 0, 0) }"),
    ] {
        let error = compile("reservoir.rgraph", &[edit], &[]).unwrap_err();
        assert!(
            error.contains("rgc::owner") && error.contains("ReservoirHistoryUpdate"),
            "{error}"
        );
    }
}

fn scene() -> Scene {
    Scene::new(
        Vec3::splat(0.1),
        [
            tube([0.0, 3.0], [48.0, 20.0], DEPTH, 0.4, Vec3::X),
            ball([20.0, 20.0], 6.0, 12.0, Vec3::Y),
        ],
    )
}

#[test]
fn a_refused_frame_has_no_effect() {
    let broken = |change: fn(&mut Scene)| {
        let mut scene = scene();
        change(&mut scene);
        scene
    };
    let refused = [
        (
            broken(|it| it.proposals[1].target = 0.0),
            "proposal 1 of producer 0 is refused: its target is 0",
        ),
        (broken(|it| it.proposals[0].source_pdf = f32::NAN), "its source pdf is NaN"),
        (broken(|it| it.frame.view = Mat4::ZERO), "camera"),
        (
            broken(|it| it.frame.projection = orthographic(-1.0, 1.0, -1.0, 1.0, 0.0, 9.0)),
            "perspective",
        ),
        (broken(|it| it.frame.lighting.fog = f32::INFINITY), "fog"),
    ];
    with_lab(|lab| {
        let [mut troubled, mut calm] = [0, 1].map(|_| lab.renderer(lab.ours(), plain(SIZE)));
        for (bad, cause) in refused {
            let error =
                troubled.render(&bad.frame, &[&(0, bad.proposals)]).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert!(
                troubled.set_config(ReservoirConfig { bloom: f32::NAN, ..plain(SIZE) }).is_err()
            );
            // SAFETY: it is no bundle.
            assert!(unsafe { troubled.reload_shaders(b"none") }.is_err());
            // SAFETY: the bundle was compiled into this binary.
            assert!(unsafe { troubled.reload_shaders(rgraph_graphs::off::BUNDLE) }.is_err());
            assert!(scene().light(&mut troubled) == scene().light(&mut calm), "after {cause}");
        }
    });
}

#[test]
fn history_ends_for_its_reasons_and_the_grid_follows_the_budget_alone() {
    with_lab(|lab| {
        let config = ReservoirConfig { budget: Some(Budget::of(2 * 48 * 32)), ..plain(SIZE) };
        let mut renderer = lab.renderer(lab.ours(), config);
        let wanted = scene().light(&mut renderer).brightness();
        let next = |renderer: &mut ReservoirRenderer, camera_cut| {
            let mut scene = scene();
            scene.frame.camera_cut = camera_cut;
            assert!((scene.light(renderer).brightness() / wanted - 1.0).abs() < 0.08);
            let stats = renderer.finish().unwrap().pop().unwrap().stats;
            (stats.temporal_reset_reason, stats.internal_extent)
        };
        assert_eq!(next(&mut renderer, true), (Reason::CameraCut, SIZE));
        for output_extent in [[144, 96], [15, 10], SIZE] {
            renderer.set_config(ReservoirConfig { output_extent, ..config }).unwrap();
            assert_eq!(next(&mut renderer, false), (Reason::None, SIZE));
        }
        for (candidates, cells, expected) in
            [(4, 48 * 32, (Reason::None, SIZE)), (3, 24 * 16, (Reason::Resize, [24, 16]))]
        {
            let budget = Some(Budget { candidates, cells, ..config.budget() });
            renderer.set_config(ReservoirConfig { budget, ..config }).unwrap();
            assert_eq!(next(&mut renderer, false), expected);
        }
        // SAFETY: the bundle was compiled into this binary.
        unsafe { renderer.reload_shaders(rgraph_graphs::reservoir::BUNDLE) }.unwrap();
        assert_eq!(next(&mut renderer, false).0, Reason::ShaderReload);
    });
}

#[test]
fn a_bundle_that_would_refuse_a_frame_is_refused_itself() {
    let narrower = ("bloom: f32 in 0..=1", "bloom: f32 in 0..=0.125");
    let bundle = compile("reservoir.rgraph", &[narrower], &[]).unwrap().to_bundle();
    with_lab(|lab| {
        let mut renderer = lab.renderer(lab.ours(), ReservoirConfig::new(SIZE));
        // SAFETY: the bundle comes from the compiler and the shipped shaders.
        let error = unsafe { renderer.reload_shaders(&bundle) }.unwrap_err().to_string();
        assert!(error.contains("`bloom` has a narrower range"), "{error}");
        scene().render(&mut renderer);
    });
}

#[test]
fn a_bundle_whose_own_pass_refuses_its_first_frame_is_undone_with_history_kept() {
    let huge = r#"compute Huge { keep; shader "idle.wgsl"; dispatch groups(1, 100000 + frame, 1) }
        use Presenting"#;
    let idle = ("idle.wgsl", "@compute @workgroup_size(1) fn main() {}");
    let bundle = compile("reservoir.rgraph", &[("use Presenting", huge)], &[idle]).unwrap();
    with_lab(|lab| {
        let [mut troubled, mut calm] = [0, 1].map(|_| lab.renderer(lab.ours(), plain(SIZE)));
        for step in 0..3 {
            let mut scene = scene();
            scene.proposals[1].transform *= Mat4::from_translation(Vec3::X * 0.1 * step as f32);
            for _ in 0..step {
                // SAFETY: the bundle comes from the compiler and the shipped shaders.
                unsafe { troubled.reload_shaders(&bundle.to_bundle()) }.unwrap();
            }
            if step > 0 {
                let error = troubled.render(&scene.frame, &[&(0, scene.proposals.clone())]);
                let error = error.unwrap_err().to_string();
                assert!(error.contains("its first frame") && error.contains("Huge"), "{error}");
            }
            assert!(scene.light(&mut troubled) == scene.light(&mut calm), "in frame {step}");
        }
    });
}
