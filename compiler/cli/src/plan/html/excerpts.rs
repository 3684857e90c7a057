//! The source lines that the page shows, each stored once.

use std::collections::HashMap;
use std::ops::Range;

use rgraph_spirv::{FileName, Location};
use serde::Serialize;

/// Bytes shown before a place, of it, and after it.
const REACH: usize = 80;

#[derive(Serialize)]
pub struct Excerpt {
    file: String,
    line: usize,
    /// Its line, cut into what stands before it, itself, and what follows.
    text: [String; 3],
}

#[derive(Default)]
pub struct Excerpts {
    list: Vec<Excerpt>,
    files: HashMap<FileName, Seen>,
}

struct Seen {
    line_starts: Vec<usize>,
    places: HashMap<Range<usize>, usize>,
}

impl Excerpts {
    /// The index of the excerpt for `location`.
    pub fn add(&mut self, Location { file, range }: &Location) -> usize {
        let text = &file.text;
        let Seen { line_starts, places } =
            self.files.entry(file.name.clone()).or_insert_with(|| {
                let breaks = rgraph_spirv::line_starts(text.as_bytes(), 0..text.len());
                Seen {
                    line_starts: [0].into_iter().chain(breaks).collect(),
                    places: HashMap::new(),
                }
            });
        *places.entry(range.clone()).or_insert_with(|| {
            let line = line_starts.partition_point(|&start| start <= range.start);
            let (start, end) =
                (line_starts[line - 1], line_starts.get(line).map_or(text.len(), |&at| at));
            let from = text.ceil_char_boundary(range.start.saturating_sub(REACH).max(start));
            let reach = |at: usize| text.floor_char_boundary((at + REACH).min(end));
            let until = range.end.min(reach(range.start));
            let [before, itself, after] =
                [from..range.start, range.start..until, until..reach(until)].map(|it| &text[it]);
            let text =
                [before.trim_start(), itself.trim_end(), after.trim_end()].map(str::to_owned);
            self.list.push(Excerpt { file: file.name.path().display().to_string(), line, text });
            self.list.len() - 1
        })
    }

    pub fn into_list(self) -> Vec<Excerpt> {
        self.list
    }
}
