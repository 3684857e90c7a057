//! A bundle that has the renderer's interface, but would refuse one of its frames.

use glam::Mat4;
use rgraph_graphs::temporal;
use rgraph_renderer::{Error, TemporalResetReason, Visibility};

use crate::edited::compile_edited;
use crate::fixtures::yard;
use crate::stage::{OFF, Stage, TAA};

#[test]
fn a_bundle_that_would_refuse_a_frame_is_refused_itself() {
    let mut stage = Stage::new(TAA, Visibility::Frustum);
    stage.configure(|config| config.jitter_phases = std::num::NonZero::new(1));
    let snapshot = yard(stage.props, 0.0, 0.0);
    let misfits = [
        ("../scene.rgraph", "slotCount: u32 =", "slotCount: u32 in 0..=99 =", "slotCount"),
        ("../temporal.rgraph", "in 0.5..=1", "in 0.6..=1", "scale"),
        ("../temporal.rgraph", "u32 in 0..=3", "u32 in 0..3", "debugView"),
        ("../temporal.rgraph", "ceil(output * scale)", "ceil(output * scale * scale)", "internal"),
        (
            "../scene.rgraph",
            "SpriteQuad[spriteCapacity]",
            "SpriteQuad[min(spriteCapacity, 16)]",
            "sprites",
        ),
        ("../ui.rgraph", "@ 512x512", "@ 256x256", "glyphs"),
        ("../ui.rgraph", "when readback", "when readback && readCounts", "pixels"),
    ];
    let undisturbed = stage.film(vec![snapshot.clone(); 1 + misfits.len()]);
    stage.shot(&rgraph_renderer::Snapshot { camera_cut: true, ..snapshot.clone() });
    for ((file, old, new, name), expected) in misfits.into_iter().zip(&undisturbed[1..]) {
        let bundle = compile_edited("temporal.rgraph", &[(file, old, new)]).graphs[0].to_bundle();
        // SAFETY: the bundle comes from the compiler and the shipped shaders.
        let error = unsafe { stage.renderer.reload_shaders(&[&bundle]) }.unwrap_err();
        assert!(matches!(error, Error::Misfit { .. }), "{error}");
        assert!(error.to_string().contains(&format!("`{name}`")), "{error}");
        assert!(stage.shot(&snapshot) == *expected, "{name}");
        assert_eq!(stage.stats().temporal_reset_reason, TemporalResetReason::None);
    }
}

#[test]
fn wider_ranges_and_passes_of_the_graphs_own_fit() {
    let own = "image spare: R8G8B8A8_UNORM @ ceil(output / 3)
        transfer Spare { clear spare (0, 0, 0, 1) }
        transfer Show { when debugView == 4; blit spare to color }
        use UiPass";
    let edits = [
        ("../temporal.rgraph", "u32 in 0..=3", "u32"),
        ("../temporal.rgraph", "output * scale", "scale * output"),
        ("../temporal.rgraph", "use UiPass", own),
    ];
    let output = compile_edited("temporal.rgraph", &edits);
    temporal::graph().unwrap().check_fit(&output.graphs[0], &["hzb"]).unwrap();
}

#[test]
fn a_bundle_whose_own_pass_refuses_its_first_frame_is_undone_with_history_kept() {
    let huge = r#"compute Huge { keep; shader "idle.wgsl"; dispatch groups(1, 100000 + frame, 1) }
        use UiPass"#;
    let [off, temporal] = ["off.rgraph", "temporal.rgraph"].map(|graph| {
        let edits = [
            (&*format!("../{graph}"), "use UiPass", huge),
            ("../idle.wgsl", "", "@compute @workgroup_size(1) fn main() {}"),
        ];
        compile_edited(graph, &edits).graphs[0].to_bundle()
    });
    let mut stage = Stage::new(TAA, Visibility::Occlusion);
    stage.configure(|config| config.jitter_phases = std::num::NonZero::new(1));
    let view = stage.renderer.add_view([8, 8]).unwrap();
    let film = Vec::from_iter((0..4).map(|n| yard(stage.props, 0.02 * n as f32, 0.1 * n as f32)));
    let undisturbed = stage.film(film.clone());
    stage.shot(&rgraph_renderer::Snapshot { camera_cut: true, ..film[0].clone() });

    // Once, twice in a row, and with a child view as the first to meet it.
    let reloads = [&[&temporal][..], &[&temporal, &temporal], &[&off]];
    for ((bundles, snapshot), expected) in
        reloads.into_iter().zip(&film[1..]).zip(&undisturbed[1..])
    {
        // SAFETY: the bundles come from the compiler and the shipped shaders.
        bundles.iter().for_each(|it| unsafe { stage.renderer.reload_shaders(&[it]) }.unwrap());
        let no_camera = rgraph_renderer::Snapshot { projection: Mat4::ZERO, ..snapshot.clone() };
        assert!(matches!(stage.renderer.render(&no_camera), Err(Error::Camera)));
        // This one needs more room than the frames before it.
        let larger = rgraph_renderer::Snapshot { read_velocity: true, ..snapshot.clone() };
        let error = match bundles[0] == &off {
            true => stage.renderer.render_view(view, snapshot).unwrap_err(),
            false => stage.renderer.render(&larger).unwrap_err(),
        };
        assert!(matches!(error, Error::ReloadUndone(_)), "{error}");
        assert!(error.to_string().contains("Huge"), "{error}");
        assert!(stage.shot(snapshot) == *expected);
        assert_eq!(stage.stats().temporal_reset_reason, TemporalResetReason::None);
        assert!(stage.stats().hzb_history_valid);
    }
    stage.renderer.render_view(view, &film[0]).unwrap();
}

#[test]
fn a_lack_of_memory_is_not_held_against_a_reload() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    stage.configure(|config| config.shadow_size = 64);
    let snapshot = yard(stage.props, 0.0, 0.0);
    stage.shot(&snapshot);
    // SAFETY: the bundle was compiled into this binary.
    unsafe { stage.renderer.reload_shaders(&[rgraph_graphs::off::BUNDLE]) }.unwrap();
    let held = stage.renderer.memory_bytes();
    stage.configure(|config| config.memory_limit = Some(held));
    stage.set_mode(TAA);
    stage.shot(&snapshot);
    assert!(stage.stats().fallback_reason.as_ref().unwrap().contains("memory"));
}

#[test]
fn a_bundle_that_refuses_a_size_gives_an_error_and_no_other_mode() {
    let wide = r#"compute Wide { keep; shader "idle.wgsl"; dispatch groups(1, 1 + 100000 * floor(output.width / 200), 1) }
        use UiPass"#;
    let edits = [
        ("../temporal.rgraph", "use UiPass", wide),
        ("../idle.wgsl", "", "@compute @workgroup_size(1) fn main() {}"),
    ];
    let bundle = compile_edited("temporal.rgraph", &edits).graphs[0].to_bundle();
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let snapshot = yard(stage.props, 0.0, 0.0);
    // SAFETY: the bundle comes from the compiler and the shipped shaders.
    unsafe { stage.renderer.reload_shaders(&[&bundle]) }.unwrap();
    stage.shot(&snapshot);
    stage.configure(|config| config.output_extent = [200, 100]);
    let error = stage.renderer.render(&snapshot).unwrap_err();
    assert!(error.is_graphs_refusal() && error.to_string().contains("Wide"), "{error}");
    assert_eq!(stage.renderer.effective_setting().mode(), TAA.0);
}
