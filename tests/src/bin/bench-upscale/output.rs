//! The figures as JSON lines, or as tables with the verdict on each target.

use serde_json::json;

use crate::footage::Space;
use crate::fsr2::Flip;
use crate::report::Bound::{AtLeast, AtMost, Under};
use crate::report::Report;
use crate::sequences::Set;
use crate::{cost, quality};

pub struct Results<'a> {
    pub device: String,
    pub size: [u32; 2],
    pub conventions: Vec<(Flip, f64)>,
    pub quality: Vec<quality::Row<'a>>,
    pub cost: Vec<cost::Row>,
}

fn cost_name(row: &cost::Row) -> &'static str {
    if row.space == Space::Linear { "cost-hdr" } else { "cost" }
}

fn worst(figures: impl Iterator<Item = f64>) -> Option<f64> {
    figures.reduce(f64::max)
}

impl Results<'_> {
    pub fn print_json(&self) {
        for (flip, loss) in &self.conventions {
            eprintln!("with {flip:?} flipped, FSR 2 loses {loss:.2} dB");
        }
        for row in &self.quality {
            let [ours, mut fsr2] = [row.ours, row.fsr2].map(|figures| {
                let mut side = json!(figures.scores);
                side["trail"] = json!(figures.trail);
                side
            });
            fsr2["setup"] = json!(row.fsr2_setup);
            let line = json!({
                "sequence": row.sequence.name, "set": row.sequence.set.name(), "scale": row.scale,
                "input": row.input, "output": self.size, "ours": ours, "fsr2": fsr2,
            });
            println!("{line}");
        }
        for row in &self.cost {
            let [ours, fsr2] = [row.ours, row.fsr2]
                .map(|cost| json!({ "gpu_ms": cost.gpu_ms, "memory_mib": cost.memory_mib }));
            let line = json!({
                "sequence": cost_name(row), "device": self.device,
                "input": row.input, "output": row.output, "ours": ours, "fsr2": fsr2,
            });
            println!("{line}");
        }
    }

    pub fn print_tables(&self) {
        println!("On {}\n", self.device);
        let mut report = Report::new(false);
        if !self.conventions.is_empty() {
            let rows =
                self.conventions.iter().map(|(flip, loss)| (format!("{flip:?}"), [Some(*loss)]));
            report.table("FSR 2 with a convention flipped", ["dB lost"], &rows.collect::<Vec<_>>());
        }
        Set::ALL.into_iter().for_each(|set| self.report_quality(&mut report, set));
        self.report_cost(&mut report);
        report.finish();
    }

    fn report_quality(&self, report: &mut Report, set: Set) {
        let rows: Vec<_> = self.quality.iter().filter(|row| row.sequence.set == set).collect();
        if rows.is_empty() {
            return;
        }
        let table = rows.iter().map(|row| {
            let [ours, fsr2] = [row.ours, row.fsr2].map(|it| {
                let scores = [
                    it.scores.psnr,
                    100.0 * it.scores.flip,
                    it.scores.flicker,
                    it.scores.sharpness,
                ];
                scores.map(Some).into_iter().chain([it.trail.map(|frames| frames as f64)])
            });
            let cells: Vec<_> = ours.zip(fsr2).flat_map(<[_; 2]>::from).collect();
            (format!("{} {}", row.sequence.name, row.scale), std::array::from_fn(|at| cells[at]))
        });
        let (name, [width, height]) = (set.name(), self.size);
        report.table(
            &format!("Quality at {width}x{height}, {name}: ours, then FSR 2's best"),
            ["PSNR", "FSR", "FLIP %", "FSR", "flicker", "FSR", "sharp", "FSR", "trail", "FSR"],
            &table.collect::<Vec<_>>(),
        );

        let leads = || rows.iter().map(|row| row.ours.scores.psnr - row.fsr2.scores.psnr);
        let ratio = |of: fn(quality::Figures) -> f64| {
            let sums =
                rows.iter().fold((0.0, 0.0), |sum, it| (sum.0 + of(it.ours), sum.1 + of(it.fsr2)));
            Some(sums.0 / sums.1)
        };
        let trails = rows.iter().filter_map(|row| row.ours.trail).map(|frames| frames as f64);
        for (what, measured, bound) in [
            ("PSNR over FSR's, mean", Some(leads().sum::<f64>() / rows.len() as f64), AtLeast(1.0)),
            ("PSNR over FSR's, at worst", leads().reduce(f64::min), AtLeast(-0.3)),
            ("mean FLIP over FSR's", ratio(|it| it.scores.flip), Under(1.0)),
            ("mean flicker over FSR's", ratio(|it| it.scores.flicker), Under(1.0)),
            ("longest trail", worst(trails), AtMost(1.0)),
        ] {
            report.target(&format!("{name}: {what}"), measured, bound);
        }
    }

    fn report_cost(&self, report: &mut Report) {
        if self.cost.is_empty() {
            return;
        }
        let time = |row: &cost::Row| Some(row.ours.gpu_ms? / row.fsr2.gpu_ms?);
        let memory = |row: &cost::Row| row.ours.memory_mib / row.fsr2.memory_mib;
        let table = self.cost.iter().map(|row| {
            let cost::Row { input: [a, b], output: [c, d], ours, fsr2, .. } = row;
            let cells = [
                ours.gpu_ms,
                fsr2.gpu_ms,
                time(row),
                Some(ours.memory_mib),
                Some(fsr2.memory_mib),
                Some(memory(row)),
            ];
            (format!("{} {a}x{b} to {c}x{d}", cost_name(row)), cells)
        });
        report.table(
            "GPU time and memory",
            ["ms", "FSR", "ratio", "MiB", "FSR", "ratio"],
            &table.collect::<Vec<_>>(),
        );
        let slowest = worst(self.cost.iter().filter_map(time));
        report.target("GPU time over FSR's, at worst, on a real GPU", slowest, AtMost(0.5));
        report.target(
            "Memory over FSR's, at worst",
            worst(self.cost.iter().map(memory)),
            AtMost(0.55),
        );
    }
}
