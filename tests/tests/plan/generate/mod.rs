//! Writes random valid graphs of host-recorded passes.
//!
//! It keeps its own record of what has been written under which condition, and reads only that.

mod passes;

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;

const PRELUDE: &str = "\
subgraph Twice(src: image, dst: image, size: extent) {
    image scratch: R8G8B8A8_UNORM @ size
    compute One { sample src; write scratch }
    compute Two { read scratch; write dst }
}
graph Random {
extent output
extent half = ceil(output / 2)
option fancy: bool = false
flag shot
flag other
param count: u32 = 256";

/// A buffer has four blocks of this many elements, which count as its layers.
const BLOCK: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Guard {
    Always,
    When(&'static str),
    If(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Color,
    Depth,
    DepthStencil,
    Buffer,
    /// A buffer whose size is a param.
    SizedBuffer,
}

struct Resource {
    /// Its name, or `previous(name)`.
    name: String,
    kind: Kind,
    extent: &'static str,
    /// Mips, layers and aspects.
    counts: [u32; 3],
    multisampled: bool,
    writable: bool,
    /// Whether the frame must write all of it.
    owed: bool,
}

/// A resource, and one of its mips, layers and aspects.
type Cell = (usize, [u32; 3]);

#[derive(Clone)]
struct Part {
    resource: usize,
    ranges: [Range<u32>; 3],
}

impl Part {
    fn cells(&self) -> Vec<Cell> {
        let [mips, layers, aspects] = &self.ranges;
        let of_layer = |mip, layer| aspects.clone().map(move |aspect| [mip, layer, aspect]);
        let of_mip = |mip| layers.clone().flat_map(move |layer| of_layer(mip, layer));
        mips.clone().flat_map(of_mip).map(|cell| (self.resource, cell)).collect()
    }
}

/// What an access does to its part.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Reads,
    Writes,
    Modifies,
}

/// How much of an image an access can name.
#[derive(Clone, Copy, PartialEq)]
enum Span {
    Any,
    OneMip,
    /// One layer of the first mip, with all aspects.
    Attachment,
}

pub struct Generator {
    pub rng: Rng,
    lines: Vec<String>,
    resources: Vec<Resource>,
    written: BTreeSet<(Cell, Guard)>,
    /// Passes that every variant has.
    kept: Vec<String>,
    guards: Vec<Guard>,
    /// The pass in hand: its guard, its statements and the cells that it has touched.
    guard: Guard,
    body: Vec<String>,
    touched: BTreeSet<Cell>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut guards = vec![Guard::Always; 9];
        guards.extend(["shot", "!shot", "other"].map(Guard::When));
        guards.extend(["fancy", "!fancy"].map(Guard::If));
        let mut this = Self {
            rng: Rng::with_seed(seed),
            lines: vec![PRELUDE.to_owned()],
            resources: Vec::new(),
            written: BTreeSet::new(),
            kept: Vec::new(),
            guards,
            guard: Guard::Always,
            body: Vec::new(),
            touched: BTreeSet::new(),
        };
        for _ in 0..this.rng.u32(2..12) {
            this.declare();
        }
        for _ in 0..this.rng.u32(2..24) {
            this.statement();
        }
        this
    }

    /// Adds statements after those so far.
    pub fn add(&mut self, text: &str) {
        self.lines.push(text.to_owned());
    }

    /// A part that nothing has written under any condition, with the access that reads it.
    pub fn read_of_unwritten(&mut self) -> Option<String> {
        let part = (0..20)
            .map(|_| self.any_part(Span::Any))
            .collect::<Vec<_>>()
            .into_iter()
            .find(|part| self.written.iter().all(|(cell, _)| !part.cells().contains(cell)))?;
        let verb = if self.is_buffer(&part) { "read" } else { "sample" };
        Some(format!("{verb} {}", self.spell(&part)))
    }

    pub fn finish(mut self) -> String {
        for index in 0..self.resources.len() {
            let part = self.whole(index);
            let done = part.cells().iter().all(|&it| self.written.contains(&(it, Guard::Always)));
            if self.resources[index].owed && !done {
                let operation = self.wipe(&part);
                self.add(&format!("transfer Last{index} {{ {operation} }}"));
            }
        }
        self.lines.join("\n") + "\n}\n"
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn declare(&mut self) {
        use Kind::*;
        let kind =
            self.choose(&[Color, Color, Color, Depth, DepthStencil, Buffer, Buffer, SizedBuffer]);
        let mut owners =
            vec!["", "", "", "", "import", "import", "export", "history", "persistent"];
        let mut states = vec!["general", "sampled", "transfer_src", "transfer_dst"];
        match kind {
            Color => states.push("attachment"),
            Depth | DepthStencil => states.extend(["attachment", "depth_read"]),
            Buffer | SizedBuffer => {
                owners.extend(["upload", "readback"]);
                states.extend(["indirect", "vertex"]);
            }
        }
        let (owner, name) = (self.choose(&owners), format!("r{}", self.resources.len()));
        let extent = self.choose(&["output", "output", "output", "half"]);
        let multisampled =
            owner.is_empty() && !matches!(kind, Buffer | SizedBuffer) && self.one_in(3);
        let mips = if multisampled { 1 } else { self.choose(&[1, 1, 3]) };
        let layers = self.choose(&[1, 1, 2]);
        let image = |format, aspects| {
            let samples = if multisampled { 4 } else { 1 };
            let shape = format!("@ {extent} mips {mips} layers {layers} samples {samples}");
            (format!("image {name}: {format} {shape}"), [mips, layers, aspects])
        };
        let (shape, counts) = match kind {
            Color => image("R8G8B8A8_UNORM", 1),
            Depth => image("D32_SFLOAT", 1),
            DepthStencil => image("D32_SFLOAT_S8_UINT", 2),
            Buffer => (format!("buffer {name}: u32[{}]", 4 * BLOCK), [1, 4, 1]),
            SizedBuffer => (format!("buffer {name}: u32[count]"), [1, 1, 1]),
        };
        if owner == "import" && kind == Color {
            states.push("present");
        }
        let (to, from) = (self.choose(&states), self.choose(&states));
        let from = if self.one_in(4) { "undefined" } else { from };
        let properties = match owner {
            "import" => format!("from {from} to {to}"),
            "export" => format!("to {to}"),
            "history" if self.rng.bool() => "group shared".to_owned(),
            _ => String::new(),
        };
        self.add(format!("{owner} {shape} {properties}").trim());

        let mut sides = vec![(name.clone(), owner != "upload")];
        if owner == "history" {
            sides.push((format!("previous({name})"), false));
            if name == "r0" {
                self.guards.push(Guard::When("!valid(r0)"));
            }
        }
        for (name, writable) in sides {
            let owed = writable && matches!(owner, "export" | "history");
            self.resources.push(Resource {
                name,
                kind,
                extent,
                counts,
                multisampled,
                writable,
                owed,
            });
            if !writable || owner == "persistent" || owner == "import" && from != "undefined" {
                let cells = self.whole(self.resources.len() - 1).cells();
                self.written.extend(cells.into_iter().map(|cell| (cell, Guard::Always)));
            }
        }
    }

    fn whole(&self, resource: usize) -> Part {
        Part { resource, ranges: self.resources[resource].counts.map(|count| 0..count) }
    }

    fn is_buffer(&self, part: &Part) -> bool {
        matches!(self.resources[part.resource].kind, Kind::Buffer | Kind::SizedBuffer)
    }

    fn any_part(&mut self, span: Span) -> Part {
        let resource = self.rng.usize(..self.resources.len());
        let mut part = self.whole(resource);
        for (axis, range) in part.ranges.iter_mut().enumerate() {
            let start = self.rng.u32(range.clone());
            *range = match (axis, span) {
                (0, Span::Attachment) => 0..1,
                (2, Span::Attachment) => continue,
                (0, Span::OneMip) | (1, Span::Attachment) | (2, _) => start..start + 1,
                _ if self.rng.bool() => continue,
                _ => start..self.rng.u32(start..range.end) + 1,
            };
        }
        part
    }

    fn spell(&self, part: &Part) -> String {
        let resource = &self.resources[part.resource];
        let mut text = resource.name.clone();
        for (axis, Range { start, end }) in part.ranges.iter().enumerate() {
            text += &match axis {
                _ if end - start == resource.counts[axis] => continue,
                0 => format!(".mip({start}..{end})"),
                1 if self.is_buffer(part) => format!("[{}..{}]", start * BLOCK, end * BLOCK),
                1 => format!(".layer({start}..{end})"),
                _ => [".depth", ".stencil"][*start as usize].to_owned(),
            };
        }
        text
    }

    /// Finds a part that suits an access of the pass in hand, and notes that access.
    fn pick(&mut self, role: Role, span: Span, suits: impl Fn(&Resource) -> bool) -> Option<Part> {
        for _ in 0..12 {
            let part = self.any_part(span);
            let (resource, cells) = (&self.resources[part.resource], part.cells());
            let has = |&cell: &Cell| {
                [Guard::Always, self.guard].iter().any(|&it| self.written.contains(&(cell, it)))
            };
            if suits(resource)
                && (role == Role::Reads || resource.writable)
                && (role == Role::Writes || cells.iter().all(has))
                && cells.iter().all(|cell| !self.touched.contains(cell))
            {
                if role != Role::Reads {
                    self.written.extend(cells.iter().map(|&cell| (cell, self.guard)));
                }
                self.touched.extend(cells);
                return Some(part);
            }
        }
        None
    }
}
