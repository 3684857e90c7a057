//! The debug views tell what happened.

use glam::{Vec3, vec3};
use rgraph_quality::Image;
use rgraph_reservoir::DebugLayer::{Front, Surfaces, Tubes};
use rgraph_reservoir::*;

use crate::lab::{Lab, plain};
use crate::stage::*;

const ACCEPTED: [u8; 3] = [0, 153, 51];
const UNSUPPORTED: [u8; 3] = [51; 3];

fn view(
    lab: &Lab,
    shown: DebugView,
    debug_layer: DebugLayer,
    frames: u32,
    scene: impl Fn(f32) -> Scene,
) -> Image {
    let config = ReservoirConfig { debug_view: Some(shown), debug_layer, ..plain(SIZE) };
    let mut renderer = lab.renderer(lab.ours(), config);
    for frame in 0..frames {
        let mut scene = scene(frame as f32);
        scene.frame.readback = true;
        scene.render(&mut renderer);
    }
    Image::of(&renderer.finish().unwrap().pop().unwrap().picture.unwrap())
}

fn color(picture: &Image, x: usize, y: usize) -> [u8; 3] {
    picture.at(x, y).to_array().map(|level| level as u8)
}

/// It covers rows 14 to 17.
fn wide() -> Proposal {
    tube([-90.0, 16.0], [140.0, 16.0], DEPTH, 2.0, Vec3::ONE)
}

fn alone(proposal: Proposal) -> Scene {
    Scene::new(Vec3::splat(0.1), [proposal])
}

#[test]
fn each_reason_for_rejection_is_shown_where_it_applies() {
    let wall = || card([24.0, 16.0], 90.0, 0.0, 20.0, Vec3::Y);
    let front = |x: f32| moved(card([24.0, 16.0], 12.0, 0.0, 5.0, Vec3::X), x, 0.0, 5.0);
    let other = || tube([24.0, -20.0], [24.0, 60.0], 15.0, 5.0, Vec3::X);
    let both = |a, b| Scene::new(Vec3::ZERO, [a, b]);
    type Case<'a> = (&'a str, [u8; 3], DebugLayer, u32, &'a dyn Fn(f32) -> Scene);
    let cases: [Case<'_>; 10] = [
        ("accepted", ACCEPTED, Front, 2, &|_| alone(wide())),
        ("temporal", [51, 102, 255], Front, 1, &|_| alone(wide())),
        ("disocclusion", [255, 0, 0], Front, 2, &|n| both(wall(), front(12.0 * n))),
        ("spatial reuse", [0, 255, 255], Front, 1, &|_| alone(noisy(wall(), 0.5))),
        ("no explicit motion", [255, 255, 0], Front, 3, &|n| {
            alone(Proposal { explicit_motion: false, ..wide() }).panned(n, 0.0)
        }),
        ("occlusion", [255, 153, 0], Tubes, 2, &|n| both(wide(), front(n))),
        ("field mismatch", [255, 0, 255], Front, 2, &|n| {
            Scene::new(Vec3::ZERO, [wall(), front(0.0)].into_iter().take(1 + n as usize))
        }),
        ("support miss", [102, 0, 153], Front, 3, &|n| {
            Scene::new(Vec3::ZERO, [other(), wide()].into_iter().take(if n < 2.0 { 2 } else { 1 }))
        }),
        ("invalid domain", [255, 255, 255], Front, 2, &|n| alone(wide()).panned(30.0 * n, 0.0)),
        ("unsupported", UNSUPPORTED, Tubes, 2, &|_| alone(moved(wide(), 0.0, 3.2, DEPTH))),
    ];
    with_lab(|lab| {
        for (name, wanted, layer, frames, scene) in cases {
            assert_eq!(
                color(&view(lab, DebugView::Rejection, layer, frames, scene), 24, 16),
                wanted,
                "{name}"
            );
        }
    });
}

#[test]
fn the_views_show_the_reservoirs_own_numbers() {
    let weighted = Proposal {
        target: 8.0,
        source_pdf: 0.5,
        represented_candidate_count: 4,
        proposal_kind: ProposalKind(4),
        ..wide()
    };
    // A level of 255 for a logarithm, and for a heat.
    let log = |value: f32| 255.0 * (0.5 + value.log2() / 16.0);
    let heat =
        |share: f32| 255.0 * (3.0 * share - vec3(0.0, 1.0, 2.0)).clamp(Vec3::ZERO, Vec3::ONE);
    with_lab(|lab| {
        for (shown, frames, wanted) in [
            (DebugView::Proposal, 2, vec3(log(16.0), log(4.0), 204.0)),
            (DebugView::Stats, 2, vec3(log(8.0), log(16.0), log(2.0))),
            (DebugView::Count, 3, heat(25f32.log2() / 9.0)),
            (DebugView::Overlap, 1, heat(0.0)),
            (DebugView::Overlap, 2, heat(1.0)),
            (DebugView::Shift, 1, vec3(255.0, 0.0, 0.0)),
            (DebugView::Shift, 2, vec3(0.0, 153.0, 51.0)),
            (DebugView::SpatialAa, 1, heat(1.0)),
            (DebugView::SpatialAa, 64, heat(0.375)),
            (DebugView::Flicker, 1, heat(1.0)),
            (DebugView::Flicker, 2, heat(0.0)),
            (DebugView::Recovery, 2, vec3(0.0, 0.0, 255.0)),
        ] {
            let found = view(lab, shown, Front, frames, |_| alone(weighted.clone())).at(24, 16);
            assert!(
                found.abs_diff_eq(wanted, 1.5),
                "{shown} in frame {frames}: {found}, not {wanted}"
            );
        }
        for (frames, wanted) in [(1, [255; 3]), (4, [0; 3])] {
            let sky = view(lab, DebugView::SpatialAa, Front, frames, |_| alone(wide()));
            assert_eq!(color(&sky, 24, 4), wanted);
        }
        let passing = view(lab, DebugView::Recovery, Surfaces, 3, |n| {
            alone(moved(wide(), 0.0, 5.0 * n - 5.0, DEPTH))
        });
        assert_eq!(color(&passing, 24, 16), [0, 255, 0]);
    });
}

#[test]
fn the_count_is_capped() {
    // A frame counts 128 beside a history of 512, so it has a fifth of the light.
    let heavy = || Proposal {
        represented_candidate_count: 64,
        ..card([24.0, 16.0], 90.0, 0.0, DEPTH, Vec3::ONE)
    };
    with_lab(|lab| {
        let mut renderer = lab.renderer(lab.ours(), plain(SIZE));
        let film = Vec::from_iter((0..30).map(|_| alone(noisy(heavy(), 1.0)).light(&mut renderer)));
        // Two samples are off by a third, on average.
        let step = film[29].mean_error(&film[28]);
        assert!((0.06..0.08).contains(&step), "{step}");
    });
}

#[test]
fn no_two_views_are_alike() {
    let scene = |frame: f32| {
        let color = Vec3::splat(if frame < 2.0 { 0.2 } else { 0.3 });
        let wall = noisy(card([12.0, 16.0], 22.0, 0.3, 14.0, color), 0.5);
        let thin = tube([0.0, 3.0], [48.0, 20.0], DEPTH, 0.7, Vec3::X);
        Scene::new(Vec3::splat(0.1), [wall, moved(thin, 0.0, 1.3 * frame, DEPTH)])
    };
    with_lab(|lab| {
        let views: Vec<_> = DebugView::ALL
            .iter()
            .map(|&shown| (shown, view(lab, shown, Front, 3, scene)))
            .collect();
        for (n, (a, first)) in views.iter().enumerate() {
            assert!(first.contrast() > 0.0, "{a} is blank");
            for (b, second) in &views[n + 1..] {
                // Row 3 is row 2 with its weight applied, which every row's view does.
                assert_eq!(
                    first.mean_error(second) < 0.01,
                    (*a, *b) == (DebugView::Row2, DebugView::Row3),
                    "{a} and {b}"
                );
            }
        }
    });
}
