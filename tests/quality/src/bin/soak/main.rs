//! `./x soak`: a long run of random changes, after which memory and pictures are as before.

mod checks;
mod forward;
mod reservoir;
mod subject;
mod upscaler;

use std::alloc::System;
use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::Instant;

use clap::{Parser, value_parser};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::checks::Checks;
use crate::subject::{Dice, Result, Subject};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Whose turn it is, in the order of `subjects`. Raster work costs the most to soak.
const TURNS: [usize; 8] = [0, 1, 0, 0, 2, 0, 0, 0];
const LONGEST_TURN: u32 = 200;
/// A run goes on after a frame that fails, since it has more to tell.
const MOST_FAILURES: u32 = 200;
/// The most of `--seconds` that goes to good reloads, which build pipelines.
const RELOAD_SHARE: f64 = 0.15;

/// Plays the renderer, the reservoir renderer and the upscaler by turns, with frames in flight
/// and random changes between them. At intervals it brings each to the same state and measures it.
///
/// The exit status is 1 if a frame fails, memory grows or a picture changes. The environment
/// variable RGRAPH_DEVICE picks the device.
#[derive(Debug, Parser)]
#[command(name = "soak")]
struct Arguments {
    /// The frames to submit, besides those of the checks
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// Stops after about this long, and judges the frames so far
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    seconds: Option<u32>,
    /// The same seed gives the same changes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The mean number of frames from one change to the next
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = value_parser!(u32).range(1..))]
    calm: u32,
    /// The greatest width or height of a picture
    #[arg(long, value_name = "PIXELS", default_value_t = 128, value_parser = value_parser!(u32).range(2..=4096))]
    side: u32,
    /// How many good bundles to reload
    #[arg(long, value_name = "N", default_value_t = 30)]
    reloads: u32,
    /// How often to measure, besides at the start
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    checks: u32,
    /// Runs under the validation layer, and fails on any of its messages
    #[arg(long)]
    validate: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match soak(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn soak(arguments: &Arguments) -> Result<()> {
    let mut run = Run::new(arguments)?;
    let gpu = run.subjects[0].gpu();
    println!("Soaking {}, {}, with the seed {}.\n", gpu.name(), gpu.driver(), arguments.seed);
    let mut checks = Checks::first(&mut run.subjects, run.started)?;
    for check in 1..=arguments.checks {
        run.play_until(f64::from(check) / f64::from(arguments.checks))?;
        checks.add(&mut run.subjects, run.frames.iter().sum())?;
    }
    run.report();
    let verdict = checks.judge(run.frames.iter().sum());
    run.subjects.into_iter().try_for_each(Subject::close)?;
    verdict?;
    if run.failures > 0 {
        return Err(format!("{} frames failed", run.failures).into());
    }
    let silent = if arguments.validate { ", and validation was silent" } else { "" };
    println!("Passed: memory is flat, the pictures are as at the start{silent}.");
    Ok(())
}

struct Run<'a> {
    arguments: &'a Arguments,
    subjects: [Box<dyn Subject>; 3],
    dice: Dice,
    started: Instant,
    /// The number of turns that have begun, and the frames left of the last.
    turn: (usize, u32),
    /// What each subject has had.
    frames: [u32; 3],
    seconds: [f64; 3],
    /// The good reloads that have come due, and the time that they took.
    reloads: (u32, f64),
    failures: u32,
    /// How often each kind of change was made.
    changes: BTreeMap<(&'static str, &'static str), u32>,
}

impl<'a> Run<'a> {
    fn new(arguments: &'a Arguments) -> Result<Self> {
        Ok(Self {
            arguments,
            started: Instant::now(),
            subjects: [
                Box::new(forward::Forward::new(arguments.validate)?),
                Box::new(reservoir::Reservoir::new(arguments.validate)?),
                Box::new(upscaler::Engine::new(arguments.validate)?),
            ],
            dice: Dice::new(arguments.seed, arguments.side),
            turn: (0, 0),
            frames: [0; 3],
            seconds: [0.0; 3],
            reloads: (0, 0.0),
            failures: 0,
            changes: BTreeMap::new(),
        })
    }

    fn time_allowed(&self) -> f64 {
        self.arguments.seconds.map_or(f64::INFINITY, f64::from)
    }

    /// The share of the frames, or of the time, that has gone.
    fn progress(&self) -> f64 {
        let frames = f64::from(self.frames.iter().sum::<u32>()) / f64::from(self.arguments.frames);
        frames.max(self.started.elapsed().as_secs_f64() / self.time_allowed())
    }

    fn play_until(&mut self, share: f64) -> Result<()> {
        // A slow start must not leave the first checks with nothing between them.
        let mut least = (self.arguments.frames / self.arguments.checks / 4).min(LONGEST_TURN);
        while self.progress() < share || least > 0 {
            least = least.saturating_sub(1);
            let (frame, mut last) = (self.frames.iter().sum::<u32>(), "nothing");
            if let Err(error) = self.step(&mut last) {
                eprintln!("error: frame {frame}, after {last}: {error}");
                self.failures += 1;
                if self.failures == MOST_FAILURES {
                    return Err("too many frames have failed".into());
                }
            }
        }
        Ok(())
    }

    /// One frame, and perhaps a change before it, which is named in `last`.
    fn step(&mut self, last: &mut &'static str) -> Result<()> {
        let Arguments { frames, calm, reloads, .. } = *self.arguments;
        if self.turn.1 == 0 {
            let longest = (frames / 16).clamp(1, LONGEST_TURN);
            self.turn = (self.turn.0 + 1, self.dice.u32(longest.div_ceil(2)..=longest));
        }
        self.turn.1 -= 1;
        if f64::from(self.reloads.0) + 0.5 < self.progress().min(1.0) * f64::from(reloads) {
            *last = "a reload";
            self.reload()?;
        }
        let (at, started) = (TURNS[self.turn.0 % TURNS.len()], Instant::now());
        let subject = &mut self.subjects[at];
        if self.dice.u32(..calm) == 0 {
            let (name, change) = subject.draw(&mut self.dice);
            *last = name;
            *self.changes.entry((subject.name(), name)).or_default() += 1;
            subject.change(change, &mut self.dice)?;
        }
        subject.frame()?;
        self.frames[at] += 1;
        self.seconds[at] += started.elapsed().as_secs_f64();
        Ok(())
    }

    fn reload(&mut self) -> Result<()> {
        let (number, spent) = self.reloads;
        self.reloads.0 += 1;
        let started = Instant::now();
        if spent <= RELOAD_SHARE * self.progress() * self.time_allowed() {
            // The renderer has two graphs, and the reservoir renderer one.
            let subject = &mut self.subjects[usize::from(number % 3 == 2)];
            subject.reload()?;
            *self.changes.entry((subject.name(), "good reload")).or_default() += 1;
        }
        self.reloads.1 += started.elapsed().as_secs_f64();
        Ok(())
    }

    fn report(&self) {
        println!();
        for (at, subject) in self.subjects.iter().enumerate() {
            let own = self.changes.iter().filter(|((name, _), _)| *name == subject.name());
            let changes: Vec<String> =
                own.map(|((_, change), count)| format!("{change} {count}")).collect();
            let (name, frames, seconds) = (subject.name(), self.frames[at], self.seconds[at]);
            println!("{name}: {frames} frames in {seconds:.1} s; {}", changes.join(", "));
        }
        let (done, wanted) = (self.frames.iter().sum::<u32>(), self.arguments.frames);
        println!("{done} of {wanted} frames. Good reloads took {:.1} s.\n", self.reloads.1);
    }
}
