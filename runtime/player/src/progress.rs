//! Messages and progress, on standard error.

use std::fmt;
use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

const TERMINAL_INTERVAL: Duration = Duration::from_millis(200);
/// A log gets its first line after this long, and ever fewer later.
const LOG_INTERVAL: Duration = Duration::from_secs(5);
const LONGEST_LOG_INTERVAL: Duration = Duration::from_secs(60);

/// Prints a line. If nobody reads it, the run goes on.
pub fn tell(message: fmt::Arguments<'_>) {
    _ = writeln!(stderr(), "{message}");
}

/// How far a run has come: one line that changes on a terminal, occasional lines elsewhere, and
/// nothing for a short run.
pub struct Progress {
    total: u32,
    on_terminal: bool,
    started: Instant,
    /// When the next report is due, counted from the start.
    due: Duration,
    /// The length of the line that the terminal shows.
    shown: usize,
}

impl Progress {
    pub fn new(total: u32) -> Self {
        let on_terminal = stderr().is_terminal();
        let due = if on_terminal { TERMINAL_INTERVAL } else { LOG_INTERVAL };
        Self { total, on_terminal, started: Instant::now(), due, shown: 0 }
    }

    pub fn advance_to(&mut self, done: u32) {
        match self.report(done, self.started.elapsed()) {
            Some(line) if self.on_terminal => self.overwrite(&line),
            Some(line) => tell(format_args!("{line}")),
            None => {}
        }
    }

    fn report(&mut self, done: u32, elapsed: Duration) -> Option<String> {
        if elapsed < self.due || done == self.total {
            return None;
        }
        let for_log = (elapsed / 2).clamp(LOG_INTERVAL, LONGEST_LOG_INTERVAL);
        self.due = elapsed + if self.on_terminal { TERMINAL_INTERVAL } else { for_log };
        let left = elapsed.as_secs_f64() * f64::from(self.total - done) / f64::from(done);
        Some(format!("frame {done} of {}, about {} s left", self.total, left.ceil()))
    }

    fn overwrite(&mut self, line: &str) {
        _ = write!(stderr(), "{line:0$}\r", self.shown);
        self.shown = line.len();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown > 0 {
            self.overwrite("");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_gets_nothing_of_a_short_run_and_a_few_lines_of_a_long_one() {
        let lines = |seconds: u32| -> Vec<String> {
            let mut progress = Progress::new(100);
            (progress.on_terminal, progress.due) = (false, LOG_INTERVAL);
            let elapsed = |done: u32| Duration::from_secs(1) * seconds * done / 100;
            (1..=100).filter_map(|done| progress.report(done, elapsed(done))).collect()
        };
        assert_eq!(lines(4), [""; 0]);
        assert_eq!(lines(100)[0], "frame 5 of 100, about 95 s left");
        assert!((4..=10).contains(&lines(100).len()));
    }
}
