//! What a user waits for, on a small input, a usual one, and one ten times as large.

mod commands;
mod device;
mod editor;
mod project;
mod scene;

use std::time::{Duration, Instant};

pub use commands::build_script;

use crate::median;
use crate::report::{Bound::AtMost, Report};

/// The most that ten times the input may cost, as a multiple. Sorting and caches take a little.
const GROWTH: f64 = 12.0;

/// A row's milliseconds for each size.
type Times = [f64; 3];

#[derive(Default)]
struct Table(Vec<(String, [Option<f64>; 4])>);

impl Table {
    fn add(&mut self, name: &str, [small, usual, large]: Times) {
        self.0.push((name.to_owned(), [small, usual, large, large / usual].map(Some)));
    }

    /// A row for what has only one size.
    fn add_one(&mut self, name: &str, ms: f64) {
        self.0.push((name.to_owned(), [None, Some(ms), None, None]));
    }

    /// The target names each row that grows too fast, or else the one that grows fastest.
    fn report(self, title: &str, report: &mut Report) {
        report.table(title, ["small, ms", "usual, ms", "ten times, ms", "over usual"], &self.0);
        let mut growths: Vec<_> =
            self.0.iter().filter_map(|(name, [.., growth])| Some((name, (*growth)?))).collect();
        growths.sort_by(|a, b| b.1.total_cmp(&a.1));
        let too_fast = growths.iter().filter(|(_, growth)| *growth > GROWTH).count();
        for (name, growth) in growths.into_iter().take(too_fast.max(1)) {
            report.target(&format!("{name}: ten times over usual"), Some(growth), AtMost(GROWTH));
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// The median of what `run` says it took: of nine runs if they are quick, and of one if it is slow.
fn sample(mut run: impl FnMut() -> Duration) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    let goes_on = |runs: usize| match runs {
        0 => true,
        1..3 => start.elapsed() < Duration::from_secs(2),
        _ => runs < 9 && start.elapsed() < Duration::from_millis(300),
    };
    while goes_on(times.len()) {
        times.push(milliseconds(run()));
    }
    median(times)
}

/// All of it. It needs `rgc` and `rgplay` beside this program, and a GLSL compiler.
pub fn measure(report: &mut Report) {
    let mut table = Table::default();
    commands::measure(&mut table);
    editor::measure(&mut table);
    table.report("Commands, the build script and the language server", report);
    measure_device(report);
}

/// What a running program waits for. It needs no other program and no file.
pub fn measure_device(report: &mut Report) {
    let mut table = Table::default();
    let device = device::measure_runtime(&mut table);
    device::measure_renderer(&mut table);
    table.report(&format!("In a program, on {device}"), report);
}
