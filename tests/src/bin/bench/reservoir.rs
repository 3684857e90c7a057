//! The Reservoir graph on the scene `tubes`: its picture, its time and its memory.

#[path = "../../../tests/common/reservoir/mod.rs"]
mod lab;

use rgraph_player::tubes::Tubes;
use rgraph_quality::{Image, Scores};
use rgraph_reservoir::{Budget, ReservoirConfig, ReservoirStats};

use self::lab::contest::{Shot, frames};
use self::lab::{Lab, plain};
use crate::median;
use crate::report::{Bound, Report};

const FULL: [u32; 2] = [1920, 1080];
const MIB: f64 = (1 << 20) as f64;
const REFERENCE_SAMPLES: u32 = 256;

/// A software device gets small pictures and few frames, and holds no time against a target.
struct Bench<'a> {
    lab: Lab,
    report: &'a mut Report,
    size: [u32; 2],
    timed_frames: u32,
}

pub fn measure_cost(report: &mut Report) {
    let mut bench = Bench::new(report);
    bench.cost();
    bench.budgets();
}

pub fn measure_picture(report: &mut Report) {
    let mut bench = Bench::new(report);
    bench.scrolling();
    bench.still();
}

/// A thread for each item. Filming and FLIP wait on the CPU.
fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(items.iter().map(|item| scope.spawn(|| work(item))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// The medians of a run.
struct Times {
    stats: Vec<ReservoirStats>,
    passes: Vec<(String, f64)>,
}

impl Times {
    fn of(&self, prefixes: &[&str]) -> f64 {
        let named = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
        self.passes.iter().filter(|(name, _)| named(name)).map(|(_, ms)| ms).sum()
    }
}

const UPDATE: &[&str] = &["ReservoirHistoryUpdate"];
const PROBING: &[&str] = &["Lower", "Meshes", "Shapes", "Carry", "Tubes", "Support"];

impl<'a> Bench<'a> {
    fn new(report: &'a mut Report) -> Self {
        let lab = Lab::new(false);
        let (size, timed_frames) =
            if lab.gpu.is_software() { ([256, 144], 9) } else { ([960, 540], 15) };
        Self { lab, report, size, timed_frames }
    }

    /// The runs take turns frame by frame, since a GPU that has little to do lowers its clock.
    fn time<const N: usize>(&self, runs: [(Shot, ReservoirConfig); N]) -> [Times; N] {
        let mut runs = runs.map(|(shot, config)| {
            (shot, Tubes::new(), self.lab.renderer(self.lab.ours(), config), Vec::new(), Vec::new())
        });
        for frame in 0..self.timed_frames * 4 / 3 {
            for (shot, scene, renderer, stats, timings) in &mut runs {
                let staged = shot.stage(scene, frame.into());
                renderer.render(&staged, &scene.producers()).unwrap();
                let finished = renderer.finish().unwrap();
                if frame >= self.timed_frames / 3 {
                    stats.extend(finished.into_iter().map(|it| it.stats));
                    let passes = renderer.instance().unwrap().timings();
                    timings.push(Vec::from_iter(
                        passes.map(|it| (it.name.to_owned(), it.gpu_ms.unwrap_or(0.0))),
                    ));
                }
            }
        }
        runs.map(|(.., stats, timings)| {
            let pass = |(n, (name, _)): (usize, &(String, f64))| {
                (name.clone(), median(timings.iter().map(|it| it[n].1)))
            };
            Times { stats, passes: timings[0].iter().enumerate().map(pass).collect() }
        })
    }

    fn cost(&mut self) {
        let size = if self.lab.gpu.is_software() { self.size } else { FULL };
        let shots = [
            Shot::all(size, 0.0),
            Shot::all(size, 1.0),
            Shot { orbit: 0.002, ..Shot::all(size, 1.0) },
        ];
        let times = self.time(shots.map(|shot| (shot, ReservoirConfig::new(size))));
        let row = |name: &str, of: &dyn Fn(&Times) -> f64| {
            (name.to_owned(), times.each_ref().map(|it| Some(of(it))))
        };
        let steps = times[0]
            .passes
            .iter()
            .map(|(name, _)| name.as_str())
            .filter(|it| it.starts_with(UPDATE[0]));
        let names = PROBING.iter().copied().chain(steps).chain(["PixelSupport", "Glow", "Tonemap"]);
        let mut rows = Vec::from_iter(names.map(|name| row(name, &|it| it.of(&[name]))));
        rows.push(row("The update", &|it| it.of(UPDATE)));
        rows.push(row("The frame", &|it| it.of(&[""])));
        rows.push(row("CPU", &|it| median(it.stats.iter().map(|it| it.cpu_ms))));
        let title = format!(
            "Reservoir, ms at {}x{} on {} ({})",
            size[0],
            size[1],
            self.lab.gpu.name(),
            self.lab.gpu.driver()
        );
        self.report.table(&title, ["still", "scrolling", "orbiting"], &rows);

        // One frame of an empty scene allocates the rows, on any device.
        let mut renderer = self.lab.renderer(self.lab.ours(), ReservoirConfig::new(FULL));
        renderer.render(&Shot::all(FULL, 0.0).stage(&mut Tubes::new(), 0.0), &[]).unwrap();
        let instance = renderer.instance().unwrap();
        let shape = instance.image_shape("row3").unwrap();
        let cells = f64::from(shape.extent[0] * shape.extent[1]);
        let row = cells * 16.0 * f64::from(shape.layers);
        // Each row is written once and read once, and so are the cells. The update also reads a
        // scene's proposal and a tube's evidence for each candidate, and the support, and writes the picture.
        let candidates = f64::from(Budget::for_extent(FULL).candidates);
        let traffic = 8.0 * row + cells * (candidates * (32.0 + 16.0) + 6.0 * 8.0);
        let figures = [
            ("The rows: three, and two of row 3", 5.0 * row),
            ("The whole graph, which shares memory", instance.memory_bytes() as f64),
            ("The update's traffic in a frame", traffic),
        ];
        self.report.table(
            "Reservoir at 1920x1080",
            ["MiB"],
            &figures.map(|(name, bytes)| (name.into(), [Some(bytes / MIB)])),
        );
        self.report.target(
            "Reservoir rows at 1920x1080, MiB",
            Some(5.0 * row / MIB),
            Bound::AtMost(800.0),
        );
        let slowest = times.iter().map(|it| it.of(UPDATE)).fold(0.0, f64::max);
        self.report.target(
            "Reservoir update at 1920x1080, ms",
            (size == FULL).then_some(slowest),
            Bound::AtMost(1.5),
        );
    }

    fn still(&mut self) {
        let (shot, numbers) = (Shot::all(self.size, 0.0), [0, 1, 7, 31, 63, 127, 255]);
        let reference = shot.references(&self.lab, &[0], 8 * REFERENCE_SAMPLES).remove(0);
        let film = shot.film(self.lab.renderer(self.lab.ours(), plain(self.size)), &numbers, 1);
        let psnr = Vec::from_iter(film.iter().map(|picture| picture.psnr(&reference)));
        let rows =
            numbers.iter().zip(&psnr).map(|(n, &psnr)| (format!("frame {}", n + 1), [Some(psnr)]));
        self.report.table(
            &format!("Reservoir, still, at {:?}", self.size),
            ["PSNR"],
            &Vec::from_iter(rows),
        );
        self.report.target(
            "Reservoir, still: dB from frame 1 to 32",
            Some(psnr[3] - psnr[0]),
            Bound::AtLeast(6.0),
        );
        let least_later = psnr[4..].iter().copied().fold(f64::MAX, f64::min);
        self.report.target(
            "Reservoir, still: dB from frame 32 on",
            Some(least_later - psnr[3]),
            Bound::AtLeast(0.0),
        );
    }

    fn scrolling(&mut self) {
        let (lab, taas) = (&self.lab, [false, true].map(|linear| self.lab.taa(linear)));
        let scrolling = Shot::all(self.size, 1.0);
        let shots = [
            ("scrolling", scrolling),
            ("four times as fast", Shot { speed: 4.0, ..scrolling }),
            ("orbiting", Shot { orbit: 0.002, ..scrolling }),
        ];
        let later = frames(44..48, 1);
        let numbers = [&[0], &later[..]].concat();
        let contest = |&(name, shot): &(&str, Shot)| {
            let references = shot.references(lab, &numbers, REFERENCE_SAMPLES);
            let score = |film: &[Image]| Scores::of(film, &references[1..]);
            side_by_side(&[2, 1], |&samples| {
                let film =
                    shot.film(lab.renderer(lab.ours(), shot.with_candidates(samples)), &numbers, 1);
                let ours = score(&film[1..]);
                let taa =
                    side_by_side(&taas, |taa| score(&shot.film_taa(lab, taa, &later, samples)));
                let figures = [
                    film[0].psnr(&references[0]),
                    ours.psnr,
                    taa[0].psnr,
                    taa[1].psnr,
                    ours.flip,
                    taa[0].flip.min(taa[1].flip),
                    ours.flicker,
                    taa[0].flicker.min(taa[1].flicker),
                ];
                (format!("{name}, {samples} a pixel"), figures)
            })
        };
        let contests = side_by_side(&shots, contest);
        for (name, [first, ours, curved, linear, ..]) in &contests[0] {
            let what = format!("Reservoir, {name}: dB over");
            self.report.target(&format!("{what} frame 1"), Some(ours - first), Bound::AtLeast(2.0));
            self.report.target(
                &format!("{what} TAA"),
                Some(ours - curved.max(*linear)),
                Bound::AtLeast(0.0),
            );
        }
        let rows =
            Vec::from_iter(contests.into_iter().flatten().map(|(name, it)| (name, it.map(Some))));
        let columns = [
            "frame 1",
            "PSNR",
            "TAA",
            "linear TAA",
            "FLIP",
            "TAA's FLIP",
            "flicker",
            "TAA's flicker",
        ];
        self.report.table(
            &format!("Reservoir, frames 45 to 48, at {:?}", self.size),
            columns,
            &rows,
        );
    }

    fn budgets(&mut self) {
        let large = if self.lab.gpu.is_software() { self.size } else { FULL };
        let samples: [u32; 5] =
            std::array::from_fn(|halvings| (2 * large[0] * large[1]) >> halvings);
        let at =
            |size, samples| ReservoirConfig { budget: Some(Budget::of(samples)), ..plain(size) };
        let sizes = [large.map(|side| side / 3), large, large.map(|side| 2 * side)];
        let run = |n: usize| (Shot::all(sizes[n / 5], 1.0), at(sizes[n / 5], samples[n % 5]));
        let times = self.time::<15>(std::array::from_fn(run));
        let times = times.as_chunks::<5>().0;
        let row = |(n, &samples): (usize, &u32)| {
            let [small, usual, huge] = [0, 1, 2].map(|size| times[size][n].of(PROBING));
            let tree = median(times[1][n].stats.iter().map(|it| it.probe_ms));
            let figures = [small, usual, huge, tree, times[1][n].of(&[""])];
            (format!("{samples} samples"), figures.map(Some))
        };
        let rows = Vec::from_iter(samples.iter().enumerate().map(row));
        let columns = ["output / 3", "output", "output x 2", "tree, CPU", "the frame"];
        self.report.table(
            &format!("Reservoir, ms of probing by budget, output {large:?}"),
            columns,
            &rows,
        );
        let pass =
            |&name: &&str| (name.to_owned(), times[1].each_ref().map(|it| Some(it.of(&[name]))));
        self.report.table(
            "Reservoir, ms of each probing pass by share of the budget",
            ["1", "1/2", "1/4", "1/8", "1/16"],
            &Vec::from_iter(PROBING.iter().map(pass)),
        );
        let halvings = times.iter().flat_map(|it| it[..4].windows(2));
        let worst = halvings.map(|it| it[1].of(PROBING) / it[0].of(PROBING)).fold(0.0, f64::max);
        let what = "Reservoir, probing at half the budget, the worst of three halvings";
        self.report.target(what, (large == FULL).then_some(worst), Bound::AtMost(0.65));

        let shot = Shot::all(large, 1.0);
        let reference = shot.references(&self.lab, &[31], REFERENCE_SAMPLES).remove(0);
        let program = self.lab.ours();
        let rows = side_by_side(&samples, |&samples| {
            let film = shot.film(self.lab.renderer(program, at(large, samples)), &[31], 1);
            (format!("{samples} samples"), [Some(film[0].psnr(&reference))])
        });
        self.report.table("Reservoir, frame 32 of scrolling by budget", ["PSNR"], &rows);
    }
}
