//! Makes up a graph whose results are fully defined, and in which every pass bears on them.

use std::fmt::Write;

use fastrand::Rng;

use super::pool::{Holds, Kind, LEVELS, Life, Pool, Resource, Slice};
use super::{Case, FLAGS, Scale};

/// The words of `sums` that each digest has.
pub const DIGEST_WORDS: u32 = 256;
/// Fragments are shaded slowly on some GPUs, so their delay is this many times shorter.
const FRAGMENT_HASTE: u32 = 16;

/// `A` and `B` of `kit.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Input {
    None,
    Sampled,
    Buffer,
    Layers,
    Storage,
    Depth,
    Uniform,
}

/// `OUT` of `kit.wgsl`.
#[derive(Clone, Copy)]
enum Output {
    WriteImage = 1,
    ModifyImage,
    WriteBuffer,
    ModifyBuffer,
    Atomics,
    Scatter,
    Arguments,
}

struct Generator {
    random: Rng,
    scale: Scale,
    pool: Pool,
    /// How many resources stay open, which decides how many passes are independent.
    width: usize,
    /// How many times rarer than usual are conditions, per-frame push values and long-lived
    /// resources. A calm graph is mostly transients, and commands that are lowered once.
    calm: u32,
    declarations: String,
    body: String,
    passes: u32,
    digested: Vec<String>,
}

/// The graph of a seed.
pub fn generate(seed: u64, scale: Scale) -> Case {
    let mut random = Rng::with_seed(seed);
    let mut it = Generator {
        width: random.usize(6..=6 + scale.passes as usize / 3),
        calm: random.choice([1, 1, 12]).unwrap(),
        random,
        scale,
        pool: Pool { side: scale.side, all: Vec::new(), open: Vec::new() },
        declarations: String::new(),
        body: String::new(),
        passes: 0,
        digested: Vec::new(),
    };
    it.declare(Kind::Buffer, Life::ReadOnly, LEVELS - 1);
    while it.passes < scale.passes {
        match it.random.u32(..12) {
            0..=5 => it.compute(),
            6 | 7 => it.raster(),
            8 | 9 => it.transfer(),
            _ => it.atomics(),
        }
        while it.pool.open.len() > it.width {
            let place = it.random.usize(..it.width / 2);
            it.close(place);
        }
    }
    while !it.pool.open.is_empty() {
        it.close(0);
    }
    let (Generator { declarations, body, pool, digested, .. }, flags) = (it, FLAGS.join("; flag "));
    let words = DIGEST_WORDS * digested.len().max(1) as u32;
    let text = format!(
        "graph Random {{
    param salt: u32 = 0; flag {flags}
    buffer sums: u32[{words}]; readback buffer answer: u32[{words}]
{declarations}    transfer Start {{ fill sums 0 }}
{body}    transfer End {{ copy sums to answer }}
}}
"
    );
    let lasting =
        pool.all.into_iter().filter(|it| matches!(it.life, Life::Output | Life::Persistent));
    Case { seed, text, digested, lasting: lasting.map(|it| (it.name, it.mips)).collect() }
}

impl Generator {
    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    /// Opens a new resource, and returns its first cell.
    fn declare(&mut self, kind: Kind, life: Life, level: u32) -> Slice {
        let resource = self.pool.all.len();
        let name = if life == Life::ReadOnly { "given".into() } else { format!("r{resource}") };
        let (mips, parts) = match kind {
            Kind::Color if self.one_in(3) => {
                (self.random.u32(1..=(LEVELS - level).min(3)), self.random.u32(1..=2))
            }
            Kind::Buffer => (1, self.random.u32(1..=3)),
            _ => (1, 1),
        };
        let history = life == Life::Output && !self.one_in(3);
        let (owner, holds) = match life {
            Life::Transient => ("", Holds::Nothing),
            Life::Output => (if history { "history " } else { "export " }, Holds::Nothing),
            Life::Persistent => ("persistent ", Holds::Unread),
            Life::ReadOnly => ("upload ", Holds::Read),
        };
        let [width, height] = self.pool.size(level);
        let layers = if parts > 1 { format!(" layers {parts}") } else { String::new() };
        let shape = match kind {
            Kind::Color => format!("image {name}: R32_UINT @ {width}x{height} mips {mips}{layers}"),
            Kind::Depth => format!("image {name}: D32_SFLOAT @ {width}x{height}"),
            Kind::Buffer => format!("buffer {name}: u32[{}]", width * height * parts),
        };
        writeln!(self.declarations, "    {owner}{shape}").unwrap();
        let previous =
            history.then(|| (format!("previous({name})"), Life::ReadOnly, Holds::Unread));
        for (name, life, holds) in [(name, life, holds)].into_iter().chain(previous) {
            let cells = vec![holds; (mips * parts) as usize];
            self.pool.open.push(self.pool.all.len());
            self.pool.all.push(Resource { name, kind, life, level, mips, parts, cells });
        }
        Slice { resource, mips: 0..1, parts: 0..1 }
    }

    /// Finishes the open resource at `place`: writes what it lacks, and digests what is unread.
    fn close(&mut self, place: usize) {
        let resource = self.pool.open.remove(place);
        for cell in self.pool.cells(resource) {
            if self.pool.all[resource].life == Life::Output && self.pool.has(&cell, Holds::Nothing)
            {
                self.compute_into(&cell);
            }
            if self.pool.has(&cell, Holds::Unread) {
                let input = match self.pool.kind(&cell) {
                    Kind::Color => Input::Sampled,
                    Kind::Depth => Input::Depth,
                    Kind::Buffer => Input::Buffer,
                };
                let first = DIGEST_WORDS * self.digested.len() as u32;
                self.digested.push(self.pool.text(&cell));
                let read = self.access(&cell, input, "a");
                let sums = format!("modify sums[{first}..{}] as dst", first + DIGEST_WORDS);
                let work =
                    format!("define A = {}; {read}{sums}; push {{ in_order = 1 }}", input as u32);
                self.dispatch(&work, Output::Atomics, self.pool.threads(&cell), None);
            }
        }
    }

    /// A place to write: part of an open resource that `fits`, or a new one.
    fn target(
        &mut self,
        kind: Kind,
        level: Option<u32>,
        fits: impl Fn(&Pool, &Slice) -> bool,
    ) -> Slice {
        let pool = &self.pool;
        let found = pool.find(&mut self.random, |it| {
            pool.kind(it) == kind
                && pool.all[it.resource].life != Life::ReadOnly
                && (kind == Kind::Buffer || it.is_one_cell())
                && level.is_none_or(|level| level == pool.level(it))
                // It can be overwritten with nothing lost, or else modified.
                && !(pool.has(it, Holds::Nothing) && pool.has(it, Holds::Unread))
                && fits(pool, it)
        });
        found.filter(|_| self.random.bool()).unwrap_or_else(|| self.fresh(kind, level))
    }

    fn fresh(&mut self, kind: Kind, level: Option<u32>) -> Slice {
        let life = match self.random.u32(..10 * self.calm) {
            0 | 1 if kind != Kind::Depth => Life::Output,
            2 if kind != Kind::Depth => Life::Persistent,
            _ => Life::Transient,
        };
        let level = level.unwrap_or_else(|| self.random.u32(..LEVELS));
        self.declare(kind, life, level)
    }

    /// Something written that `fits` and lies outside `taken`; if possible, not yet read.
    fn source(&mut self, taken: &[Slice], fits: impl Fn(&Pool, &Slice) -> bool) -> Option<Slice> {
        let pool = &self.pool;
        let usable = |it: &Slice| {
            !pool.has(it, Holds::Nothing)
                && fits(pool, it)
                && !taken.iter().any(|other| other.overlaps(it))
        };
        let unread = pool.find(&mut self.random, |it| usable(it) && pool.has(it, Holds::Unread));
        unread.filter(|_| self.random.bool()).or_else(|| pool.find(&mut self.random, usable))
    }

    fn access(&mut self, slice: &Slice, input: Input, variable: &str) -> String {
        let mut text = self.pool.text(slice);
        let verb = match input {
            Input::Buffer | Input::Storage => "read",
            Input::Uniform => {
                let resource = &self.pool.all[slice.resource];
                let first = slice.parts.start * self.pool.words(resource.level);
                text = format!("{}[{first}..{}]", resource.name, first + 4);
                "uniform"
            }
            _ => "sample",
        };
        // A uniform is too little of it to count.
        if input != Input::Uniform {
            self.pool.mark(slice, Holds::Read);
        }
        format!("{verb} {text} as {variable}; ")
    }

    /// Up to two inputs, outside what the pass has `taken`.
    fn inputs(&mut self, mut taken: Vec<Slice>) -> String {
        let first = self.source(&taken, |_, _| true).filter(|_| !self.one_in(8));
        let a = first.as_ref().map_or(Input::None, |it| match self.pool.kind(it) {
            Kind::Color if it.parts.len() > 1 => Input::Layers,
            Kind::Color if it.is_one_cell() && self.one_in(3) => Input::Storage,
            Kind::Color => Input::Sampled,
            Kind::Depth => Input::Depth,
            Kind::Buffer if self.one_in(5) => Input::Uniform,
            Kind::Buffer => Input::Buffer,
        });
        taken.extend(first.clone());
        let second = self.source(&taken, |pool, it| {
            pool.kind(it) == Kind::Buffer || pool.kind(it) == Kind::Color && it.parts.len() == 1
        });
        let second = second.filter(|_| !self.one_in(3));
        let b = second.as_ref().map_or(Input::None, |it| match self.pool.kind(it) {
            Kind::Buffer => Input::Buffer,
            _ => Input::Sampled,
        });
        let mut text = format!("define A = {}; define B = {}; ", a as u32, b as u32);
        for (slice, input, variable) in [(first, a, "a"), (second, b, "b")] {
            text.extend(slice.map(|slice| self.access(&slice, input, variable)));
        }
        text
    }

    /// Whether a pass must, or happens to, build on what its target holds.
    fn keeps(&mut self, target: &Slice) -> bool {
        self.pool.has(target, Holds::Unread)
            || !self.pool.has(target, Holds::Nothing) && self.one_in(3)
    }

    /// A condition, now and then, for a pass that leaves nothing unwritten if it is skipped.
    fn when(&mut self, targets: &[Slice]) -> String {
        if targets.iter().any(|it| self.pool.has(it, Holds::Nothing)) || !self.one_in(3 * self.calm)
        {
            return String::new();
        }
        let not = if self.random.bool() { "!" } else { "" };
        format!("when {not}{}; ", self.random.choice(FLAGS).unwrap())
    }

    fn pass(&mut self, kind: &str, statements: &str) {
        writeln!(self.body, "    {kind} P{} {{ {statements} }}", self.passes).unwrap();
        self.passes += 1;
    }

    fn push(&mut self, [width, height]: [u32; 2], haste: u32) -> String {
        let salt = if self.one_in(self.calm) { "salt" } else { "0" };
        let delay = (self.scale.delay / haste) >> self.random.u32(..5);
        format!(
            "push {{ size = {width}x{height}, salt = {salt}, tag = {}, delay = {delay} }}",
            self.passes
        )
    }

    fn dispatch(
        &mut self,
        work: &str,
        output: Output,
        threads: [u32; 2],
        indirect: Option<String>,
    ) {
        let count = indirect.unwrap_or_else(|| format!("{}x{}", threads[0], threads[1]));
        let (push, output) = (self.push(threads, 1), output as u32);
        self.pass(
            "compute",
            &format!(
                r#"shader "kit.wgsl"; define OUT = {output}; {work}; {push}; dispatch {count}"#
            ),
        );
    }

    /// Adds a pass that works out arguments, now and then. They are persistent, so that no
    /// removed barrier can hand the GPU endless work from another resource's bytes.
    fn indirect(&mut self) -> Option<String> {
        self.one_in(3).then(|| {
            let (name, inputs) = (format!("arguments{}", self.passes), self.inputs(Vec::new()));
            writeln!(self.declarations, "    persistent buffer {name}: u32[4]").unwrap();
            self.dispatch(&format!("{inputs}write {name} as dst"), Output::Arguments, [4, 1], None);
            format!("indirect {name}")
        })
    }

    fn compute(&mut self) {
        let kind = if self.one_in(3) { Kind::Buffer } else { Kind::Color };
        let target = self.target(kind, None, |_, _| true);
        self.compute_into(&target);
    }

    fn compute_into(&mut self, target: &Slice) {
        let (verb, modifier, output) = match (self.pool.kind(target), self.keeps(target)) {
            (Kind::Buffer, true) if self.one_in(3) => ("write", " partial", Output::Scatter),
            (Kind::Buffer, true) => ("modify", "", Output::ModifyBuffer),
            (Kind::Buffer, false) => ("write", "", Output::WriteBuffer),
            (_, true) => ("modify", "", Output::ModifyImage),
            (_, false) => ("write", "", Output::WriteImage),
        };
        let (when, inputs) =
            (self.when(std::slice::from_ref(target)), self.inputs(vec![target.clone()]));
        let work = format!("{when}{inputs}{verb} {}{modifier} as dst", self.pool.text(target));
        self.dispatch(&work, output, self.pool.threads(target), None);
        self.pool.mark(target, Holds::Unread);
    }

    /// A few passes that add to one range, in any order.
    fn atomics(&mut self) {
        let target = self.target(Kind::Buffer, None, |_, _| true);
        let text = self.pool.text(&target);
        if self.pool.has(&target, Holds::Nothing) {
            self.pass("transfer", &format!("fill {text} {}", self.passes));
            self.pool.mark(&target, Holds::Unread);
        }
        for _ in 0..self.random.u32(1..=3) {
            let (indirect, when) = (self.indirect(), self.when(std::slice::from_ref(&target)));
            let work = format!(
                "{when}{}modify {text} unordered as dst",
                self.inputs(vec![target.clone()])
            );
            let threads = self.pool.size(self.random.u32(..LEVELS));
            self.dispatch(&work, Output::Atomics, threads, indirect);
            self.pool.mark(&target, Holds::Unread);
        }
    }

    fn raster(&mut self) {
        let indirect = self.indirect();
        let color = self.target(Kind::Color, None, |_, _| true);
        let level = self.pool.level(&color);
        let depth = (!self.one_in(3)).then(|| self.target(Kind::Depth, Some(level), |_, _| true));
        let targets = Vec::from_iter([color.clone()].into_iter().chain(depth.clone()));
        let mut text = self.when(&targets) + &self.inputs(targets);
        let load = match self.keeps(&color) {
            true => "load",
            // Only then is every texel sure to be drawn.
            false if depth.is_none() && indirect.is_none() => "discard",
            false => "clear(7)",
        };
        write!(text, "color {} {load}; ", self.pool.text(&color)).unwrap();
        self.pool.mark(&color, Holds::Unread);
        if let Some(depth) = depth {
            let (load, holds) = match self.keeps(&depth) {
                true if self.random.bool() => ("test", Holds::Read),
                true => ("load", Holds::Unread),
                false => ("clear(0.75)", Holds::Unread),
            };
            write!(text, "depth {} {load}; ", self.pool.text(&depth)).unwrap();
            self.pool.mark(&depth, holds);
        }
        let push = self.push(self.pool.size(level), FRAGMENT_HASTE);
        let count = indirect.unwrap_or_else(|| (3 * self.random.u32(1..=5)).to_string());
        let pipeline =
            r#"pipeline { vertex "kit.wgsl" entry corner; fragment "kit.wgsl" entry shade }"#;
        self.pass("raster", &format!("{text}{pipeline}; {push}; draw {count}"));
    }

    fn transfer(&mut self) {
        let mut operations = Vec::new();
        // A pass's operations may build on one another.
        for _ in 0..self.random.u32(1..=3) {
            let source =
                self.source(&[], |pool, it| it.is_one_cell() && pool.kind(it) != Kind::Depth);
            let source = source.filter(|_| !self.one_in(5));
            let kind = if self.random.bool() { Kind::Buffer } else { Kind::Color };
            let blit = kind == Kind::Color
                && source.as_ref().is_some_and(|it| self.pool.kind(it) == kind)
                && self.random.bool();
            let level = source.as_ref().filter(|_| !blit).map(|it| self.pool.level(it));
            let target = self.target(kind, level, |pool, it| {
                let apart = source.as_ref().is_none_or(|source| !source.overlaps(it));
                it.is_one_cell() && apart && !pool.has(it, Holds::Unread)
            });
            let (to, value) = (self.pool.text(&target), self.random.u16(..));
            operations.push(match &source {
                Some(from) if blit => format!("blit {} to {to} nearest", self.pool.text(from)),
                Some(from) => format!("copy {} to {to}", self.pool.text(from)),
                None if kind == Kind::Buffer => format!("fill {to} {value}"),
                None => format!("clear {to} ({value}, 0, 0, 0)"),
            });
            source.inspect(|source| self.pool.mark(source, Holds::Read));
            self.pool.mark(&target, Holds::Unread);
        }
        self.pass("transfer", &operations.join("; "));
    }
}
