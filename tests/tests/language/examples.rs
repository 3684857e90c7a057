//! The graphs of `graphs/examples`, run with validation.

use std::sync::Arc;

use rgraph_host::Runner;
use rgraph_plan::Schedule;
use rgraph_runtime::InstanceSettings;
use rgraph_tests::gpu;

use crate::kit::{compiler, rendered};

const ODD: [u32; 2] = [213, 119];

/// Runs an example at a size, with some settings.
type Run<'r> = &'r dyn Fn([u32; 2], &[(&str, &str)]) -> Runner;

fn with_example(name: &str, test: impl FnOnce(Run<'_>)) {
    let mut output =
        compiler(Schedule::Balanced).compile(format!("../graphs/examples/{name}/{name}.rgraph"));
    assert!(output.diagnostics.is_empty(), "{}", rendered(&output));
    let graph = Arc::new(output.graphs.remove(0));
    graph.verify_all().unwrap();
    gpu::with_gpu(&graph, |gpu| {
        let program = gpu::program(gpu.device(), &graph);
        test(&|size, values| {
            let config = gpu::config(&graph, size, values);
            let mut runner =
                Runner::new(gpu, &program, &config, InstanceSettings::default()).unwrap();
            for _ in 0..2 {
                gpu::frame(&mut runner, |_| Ok(()));
            }
            runner
        });
    });
}

fn pixels(mut runner: Runner) -> Vec<[u8; 4]> {
    runner.read("color").unwrap().as_chunks().0.to_vec()
}

#[test]
fn bloom_spreads_each_tubes_colour_and_fades_with_distance() {
    with_example("bloom", |run| {
        let [sharp, soft] =
            ["0", "0.3"].map(|strength| pixels(run(ODD, &[("strength", strength)])));
        let at = |picture: &[[u8; 4]], x: u32, y: u32| picture[(x + y * ODD[0]) as usize];
        assert_eq!(at(&sharp, 106, 59), at(&sharp, 106, 0), "the ring's middle is bare wall");
        let [red, _, blue, _] = at(&soft, 106, 59);
        assert!(blue > at(&sharp, 106, 59)[2] + 50 && blue > red);
        let above = [30, 20, 10, 0].map(|y| at(&soft, 106, y)[2]);
        assert!(above.is_sorted_by(|near, far| near > far), "{above:?}");
        // A single pixel is its own glow.
        let [sharp, soft] =
            ["0", "1"].map(|strength| pixels(run([1, 1], &[("strength", strength)]))[0]);
        assert!(sharp[2] > 0 && sharp.iter().zip(soft).all(|(a, b)| a.abs_diff(b) <= 1));
    });
}

#[test]
fn occlusion_darkens_corners_and_leaves_open_faces() {
    with_example("deferred", |run| {
        let [flat, shaded] = ["false", "true"].map(|ssao| pixels(run(ODD, &[("ssao", ssao)])));
        let darkening: Vec<_> =
            flat.iter().zip(&shaded).map(|(a, b)| i32::from(a[1]) - i32::from(b[1])).collect();
        let share = |test: fn(&&i32) -> bool| {
            darkening.iter().filter(test).count() as f64 / darkening.len() as f64
        };
        assert_eq!(share(|&&steps| steps < -1), 0.0);
        assert!(share(|&&steps| steps > 20) > 0.1 && share(|&&steps| steps < 3) > 0.1);
        let [flat, shaded] =
            ["false", "true"].map(|ssao| pixels(run([1, 1], &[("ssao", ssao)]))[0]);
        assert!(flat[0] > 100 && flat == shaded, "one pixel has nothing to hide behind");
    });
}

#[test]
fn the_indirect_draw_has_the_seeds_that_are_in_view() {
    with_example("indirect", |run| {
        let mut small = run(ODD, &[("radius", "0.4"), ("seeds", "100")]);
        assert_eq!(gpu::read(&mut small, "command"), [4, 100, 0, 0]);
        let picture = pixels(small);
        let drawn = picture.iter().filter(|&pixel| *pixel != picture[0]).count() as f64;
        // The seeds fill about 47% of the flower, and their edges touch some more.
        let flower = std::f64::consts::PI * (0.4 * f64::from(ODD[1])).powi(2);
        assert!((0.4..0.65).contains(&(drawn / flower)), "{}", drawn / flower);
        // A square picture of side 1 shows 1 / (0.64 pi) of a flower of radius 0.8.
        let seen = gpu::read(&mut run([1, 1], &[]), "command")[1];
        assert!((1194..1300).contains(&seen), "{seen}");
    });
}

#[test]
fn the_lanterns_light_the_scene_and_the_overlay_keeps_to_its_corner() {
    const SIZE: [u32; 2] = [96, 54];
    with_example("lanterns", |run| {
        let mean_bin = |runner: &mut Runner| {
            let histogram = gpu::read(runner, "histogram");
            assert_eq!(histogram.iter().sum::<u32>(), SIZE[0] * SIZE[1] / 4);
            let sum: u32 = histogram.iter().zip(0..).map(|(count, bin)| count * bin).sum();
            f64::from(sum) / f64::from(SIZE[0] * SIZE[1] / 4)
        };
        let mut bare = run(SIZE, &[("overlay", "false")]);
        let (usual, bright) =
            (mean_bin(&mut bare), mean_bin(&mut run(SIZE, &[("lampPower", "10")])));
        assert!(bright > usual + 0.5, "{usual}, then {bright}");

        let (bare, covered) = (pixels(bare), pixels(run(SIZE, &[])));
        let at = |x: u32, y: u32| bare[(x + y * SIZE[0]) as usize];
        assert!(at(29, 19).iter().all(|&channel| channel > 220), "the sun is {:?}", at(29, 19));
        assert!(at(85, 2)[2] > at(85, 2)[0], "the sky is {:?}", at(85, 2));
        let changed: Vec<u32> = (0..SIZE[0] * SIZE[1])
            .filter(|&at| bare[at as usize] != covered[at as usize])
            .collect();
        assert!(changed.len() > 100, "{}", changed.len());
        assert!(changed.iter().all(|at| at % SIZE[0] > 70 && at / SIZE[0] > 42));
    });
}
