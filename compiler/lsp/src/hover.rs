//! What a name is: its declaration and comment, and for a resource its size and its passes.

use std::collections::BTreeSet;

use rgraph_compiler::editor::{Kind, ResourceFacts, Span};
use rgraph_compiler::type_text;
use rgraph_plan::{Ownership, Record, Resource, ResourceKind, Size};
use serde_json::{Value, json};

use crate::navigate::GRAPHS;
use crate::workspace::{Outline, Place, Workspace};

/// How many declarations, and how many resources, one hover describes.
const SHOWN: usize = 4;
/// The lines of a declaration, and the passes of a list, that it shows.
const LISTED: usize = 24;

impl Workspace {
    pub fn hover(&mut self, cursor: Place) -> Option<Value> {
        let symbols = self.symbols();
        let name = symbols.at(cursor)?;
        let declared = symbols.declarations(name);
        let mut parts = Vec::new();
        let mut kinds = BTreeSet::new();
        for &place in &declared {
            let outline = symbols.outline_of(place)?;
            let (index, span) = (&outline.index, outline.span(place)?);
            kinds.insert(index.declarations[&span].kind);
            let part = [code_block(index.head(span)), index.doc(span)].join("\n\n");
            if parts.len() < SHOWN && !parts.contains(&part) {
                parts.push(part);
            }
        }
        let has_facts = [Kind::Resource, Kind::Parameter, Kind::Constant, Kind::Record];
        if has_facts.iter().any(|kind| kinds.contains(kind)) {
            parts.extend(self.facts(cursor, &declared));
        }
        let value = parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n");
        let range = self.text(name.file).range(name.range());
        Some(json!({ "contents": { "kind": "markdown", "value": value }, "range": range }))
    }

    /// What each graph that has the cursor's file makes of these declarations.
    fn facts(&mut self, cursor: Place, declared: &BTreeSet<Place>) -> Vec<String> {
        let mut outlines = self.outlines_with(cursor.file);
        outlines.retain(|outline| outline.has_graphs);
        let mut parts = Vec::new();
        for outline in outlines.iter().take(GRAPHS) {
            let (survey, index) = (self.survey(outline), &outline.index);
            let own: Vec<_> = declared.iter().filter_map(|&place| outline.span(place)).collect();
            let given = given_to(outline, own.clone());
            let wholes = || given.iter().filter_map(|name| index.declarations.get(name));
            let resources = (survey.resources.iter())
                .filter(|((statement, _), _)| wholes().any(|it| it.whole == *statement));
            for ((_, name), facts) in resources {
                let file = outline.path.file_name().unwrap_or_default().to_string_lossy();
                let title = match outline.root == cursor.file {
                    true => format!("`{name}`"),
                    false => format!("`{name}` in {}", code_span(&file)),
                };
                parts.push(format!("{title}\n\n{}", describe(facts)));
            }
            let is_record = |name: &&Span| {
                index.declarations.get(name).is_some_and(|it| it.kind == Kind::Record)
            };
            if let Some(&name) = own.iter().find(is_record) {
                let record = survey.records.iter().find(|record| record.name == index.text(name));
                return record.map(describe_record).into_iter().collect();
            }
        }
        if parts.len() > SHOWN {
            parts[SHOWN] = format!("And {} more.", parts.len() - SHOWN);
            parts.truncate(SHOWN + 1);
        }
        parts
    }
}

/// These declarations, and those of all that calls pass for them.
fn given_to(outline: &Outline, mut pending: Vec<Span>) -> BTreeSet<Span> {
    let mut found = BTreeSet::from_iter(pending.clone());
    while let Some(next) = pending.pop() {
        let given = outline.index.arguments.iter().filter(|pair| pair.0 == next).map(|pair| pair.1);
        pending.extend(given.filter(|&name| found.insert(name)));
    }
    found
}

fn describe(facts: &ResourceFacts) -> String {
    let mut lines: Vec<_> =
        facts.forms.iter().map(|(resource, size)| form(resource, *size)).collect();
    lines.dedup();
    lines.truncate(SHOWN);
    if !facts.assumed.is_empty() {
        lines.push(format!("At {}", listed(&facts.assumed)));
    }
    lines.push(format!("Written by {}", listed(&facts.writers)));
    lines.push(format!("Read by {}", listed(&facts.readers)));
    if !facts.previous_readers.is_empty() {
        lines.push(format!("Read in the next frame by {}", listed(&facts.previous_readers)));
    }
    lines.iter().map(|line| format!("- {line}\n")).collect()
}

fn form(resource: &Resource, size: Option<Size>) -> String {
    let mut parts = Vec::new();
    match &resource.kind {
        ResourceKind::Image(image) => {
            parts.push(format!("`{}`", image.format));
            if let Some(size @ Size::Image { extent: [width, height, depth], mips }) = size {
                let depth = if depth > 1 { format!("x{depth}") } else { String::new() };
                parts.push(format!("{width}x{height}{depth}"));
                let counts = [(mips, "mips"), (image.layers, "layers"), (image.samples, "samples")];
                let counts = counts.into_iter().filter(|&(count, _)| count > 1);
                parts.extend(counts.map(|(count, what)| format!("{count} {what}")));
                parts.push(format!(
                    "{:.2} MiB",
                    size.estimate(resource) as f64 / f64::from(1 << 20)
                ));
            }
        }
        ResourceKind::Buffer(buffer) => {
            let element = type_text(&buffer.element);
            parts.push(match size {
                Some(Size::Buffer { bytes }) => {
                    format!("`{element}[{}]`, {bytes} bytes", bytes / u64::from(buffer.stride))
                }
                _ => format!("`{element}[]`"),
            });
        }
        ResourceKind::AccelerationStructure => parts.push("An acceleration structure".to_owned()),
    }
    if matches!(resource.ownership, Ownership::History { .. }) {
        parts.push("in each of two copies".to_owned());
    }
    parts.join(", ")
}

fn describe_record(record: &Record) -> String {
    let offsets = record.fields.iter().map(|field| format!("{} @ {}", field.name, field.offset));
    format!("{} bytes: {}", record.size, listed(&offsets.collect::<Vec<_>>()))
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String, IntoIter: ExactSizeIterator>) -> String {
    let names = names.into_iter();
    let more = names.len().saturating_sub(LISTED);
    let list = names.take(LISTED).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    match more {
        _ if list.is_empty() => "no pass".to_owned(),
        0 => list,
        _ => format!("{list} and {more} more"),
    }
}

/// More backquotes than `text` has in a row, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code_span(text: &str) -> String {
    let (fence, space) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

fn code_block(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().take(LISTED + 1).collect();
    if lines.len() > LISTED {
        lines[LISTED] = "    …";
    }
    let fence = fence(text, 3);
    format!("{fence}rgraph\n{}\n{fence}", lines.join("\n"))
}
