//! The resources of a graph that is being made up, and which parts of them hold what.

use std::ops::Range;

use fastrand::Rng;

/// An image or a buffer part at level `n` is `side >> n` words wide, and half as high.
pub const LEVELS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Color,
    Depth,
    Buffer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Life {
    Transient,
    /// An export or a history, which each frame must write whole.
    Output,
    Persistent,
    /// An upload, or the previous side of a history.
    ReadOnly,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Nothing,
    /// Data that no pass has read since it was written.
    Unread,
    Read,
}

pub struct Resource {
    pub name: String,
    pub kind: Kind,
    pub life: Life,
    pub level: u32,
    pub mips: u32,
    /// An image's layers, or a buffer's ranges of equal size.
    pub parts: u32,
    /// By mip, then by part.
    pub cells: Vec<Holds>,
}

#[derive(Clone)]
pub struct Slice {
    pub resource: usize,
    pub mips: Range<u32>,
    pub parts: Range<u32>,
}

impl Slice {
    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
        self.resource == other.resource
            && meet(&self.mips, &other.mips)
            && meet(&self.parts, &other.parts)
    }

    pub fn is_one_cell(&self) -> bool {
        self.mips.len() == 1 && self.parts.len() == 1
    }
}

pub struct Pool {
    pub side: u32,
    pub all: Vec<Resource>,
    /// Those that passes may still use.
    pub open: Vec<usize>,
}

impl Pool {
    pub fn size(&self, level: u32) -> [u32; 2] {
        [self.side >> level, self.side >> (level + 1)]
    }

    pub fn words(&self, level: u32) -> u32 {
        self.size(level).iter().product()
    }

    pub fn kind(&self, slice: &Slice) -> Kind {
        self.all[slice.resource].kind
    }

    pub fn level(&self, slice: &Slice) -> u32 {
        self.all[slice.resource].level + slice.mips.start
    }

    /// One thread for each word of the slice's first mip.
    pub fn threads(&self, slice: &Slice) -> [u32; 2] {
        let [width, height] = self.size(self.level(slice));
        [width, height * slice.parts.len() as u32]
    }

    /// Each cell of a resource.
    pub fn cells(&self, resource: usize) -> impl Iterator<Item = Slice> + use<> {
        let Resource { mips, parts, .. } = self.all[resource];
        (0..mips * parts).map(move |at| {
            let (mip, part) = (at / parts, at % parts);
            Slice { resource, mips: mip..mip + 1, parts: part..part + 1 }
        })
    }

    fn indices(&self, slice: &Slice) -> impl Iterator<Item = usize> + use<> {
        let (stride, parts) = (self.all[slice.resource].parts, slice.parts.clone());
        slice
            .mips
            .clone()
            .flat_map(move |mip| parts.clone().map(move |part| (mip * stride + part) as usize))
    }

    pub fn has(&self, slice: &Slice, holds: Holds) -> bool {
        self.indices(slice).any(|at| self.all[slice.resource].cells[at] == holds)
    }

    pub fn mark(&mut self, slice: &Slice, holds: Holds) {
        self.indices(slice).for_each(|at| self.all[slice.resource].cells[at] = holds);
    }

    /// A random slice of an open resource that `fits`, if a few tries find one.
    pub fn find(&self, random: &mut Rng, fits: impl Fn(&Slice) -> bool) -> Option<Slice> {
        const TRIES: usize = 24;
        let mut draw = || {
            let resource = *random.choice(&self.open)?;
            let [mips, parts] = [self.all[resource].mips, self.all[resource].parts].map(|count| {
                let start = random.u32(..count);
                start..if random.bool() { start + 1 } else { random.u32(start + 1..=count) }
            });
            Some(Slice { resource, mips, parts })
        };
        (0..TRIES).filter_map(|_| draw()).find(fits)
    }

    /// The slice in the graph's language.
    pub fn text(&self, slice: &Slice) -> String {
        let resource = &self.all[slice.resource];
        if resource.kind == Kind::Buffer {
            let words = self.words(resource.level);
            return format!(
                "{}[{}..{}]",
                resource.name,
                slice.parts.start * words,
                slice.parts.end * words
            );
        }
        let select = |word: &str, count: u32, range: &Range<u32>| match range.len() {
            _ if count == 1 => String::new(),
            1 => format!(".{word}({})", range.start),
            _ => format!(".{word}({range:?})"),
        };
        let mips = select("mip", resource.mips, &slice.mips);
        format!("{}{mips}{}", resource.name, select("layer", resource.parts, &slice.parts))
    }
}
