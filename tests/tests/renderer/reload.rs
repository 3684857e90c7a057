//! A reload replaces all the shaders or none.

use rgraph_renderer::TemporalResetReason as Reason;
use rgraph_renderer::{Error, Visibility};

use crate::edited::compile_edited;
use crate::fixtures::{RED, add_card, darkness};
use crate::stage::{OFF, Stage, TAA};

/// A build of `graph` that shows red as blue.
fn swapped(graph: &str) -> Vec<u8> {
    let edit = ("lighting/srgb.wgsl", "saturate(color)", "saturate(color.bgr)");
    compile_edited(graph, &[edit]).graphs[0].to_bundle()
}

fn reload(stage: &mut Stage, bundles: &[&[u8]]) -> Result<(), Error> {
    // SAFETY: the whole ones among the bundles come from the compiler and the shipped sources.
    unsafe { stage.renderer.reload_shaders(bundles) }
}

#[test]
fn a_failed_reload_changes_nothing_and_a_good_one_resets_history() {
    let [off, temporal] = ["off.rgraph", "temporal.rgraph"].map(swapped);
    let foreign = compile_edited("examples/bloom/bloom.rgraph", &[]).graphs[0].to_bundle();
    let mut altered = off.clone();
    altered[off.len() / 2] ^= 1;

    let mut stage = Stage::new(TAA, Visibility::Occlusion);
    stage.configure(|config| config.jitter_phases = std::num::NonZero::new(3));
    let mut snapshot = darkness(0.0);
    add_card(&mut snapshot, stage.props, [80.3, 60.3, 40.0], 5.0, RED);
    let undisturbed = stage.film(vec![snapshot.clone(); 6]);
    stage.shot(&rgraph_renderer::Snapshot { camera_cut: true, ..snapshot.clone() });
    for (bad, expected) in
        [&off[..off.len() - 1], &altered, &foreign, &[]].into_iter().zip(&undisturbed[1..])
    {
        assert!(reload(&mut stage, &[&temporal, bad]).is_err());
        assert!(stage.shot(&snapshot) == *expected);
        assert_eq!(stage.stats().temporal_reset_reason, Reason::None);
    }
    // Good bundles, for which the device has no room.
    let held = stage.renderer.memory_bytes();
    stage.configure(|config| config.memory_limit = Some(held));
    assert!(reload(&mut stage, &[&temporal]).is_err());
    stage.configure(|config| config.memory_limit = None);
    assert!(stage.shot(&snapshot) == undisturbed[5]);

    stage.renderer.render(&snapshot).unwrap();
    reload(&mut stage, &[&off, &temporal]).unwrap();
    assert_eq!(stage.renderer.finish().unwrap().len(), 1, "the frame in flight is not lost");
    for (mode, reason) in
        [(TAA, Reason::ShaderReload), (TAA, Reason::None), (OFF, Reason::Unsupported)]
    {
        stage.set_mode(mode);
        let picture = stage.shot(&snapshot);
        assert_eq!(stage.stats().temporal_reset_reason, reason);
        assert!(picture.at(80, 60).z > 250.0 && picture.pixels.iter().all(|pixel| pixel.x < 2.0));
    }
}
