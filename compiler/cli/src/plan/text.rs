//! The plan for people.

use std::io::{Result, Write};

use super::report::{BarrierRow, Memory, Needs, Report};
use crate::terminal::{bytes, count};

pub fn write(out: &mut dyn Write, report: &Report) -> Result<()> {
    let variants = count(report.variants, "variant");
    writeln!(out, "graph {}: schedule {}, {variants}", report.graph, report.schedule)?;
    for (name, extent) in &report.extents {
        write!(out, "  extent {name} = {}x{}", extent.size[0], extent.size[1])?;
        if extent.assumed {
            write!(out, " (assumed; set it with --extent {name}=WxH)")?;
        }
        writeln!(out)?;
    }
    for (name, value) in &report.options {
        writeln!(out, "  option {name} = {value}")?;
    }
    for (name, value) in &report.params {
        writeln!(out, "  param {name} = {value}")?;
    }
    passes(out, report)?;
    if !report.culled.is_empty() {
        writeln!(out, "\nCulled, since nothing needs them: {}", report.culled.join(", "))?;
    }
    memory(out, &report.memory)?;
    requirements(out, &report.requirements)
}

fn passes(out: &mut dyn Write, report: &Report) -> Result<()> {
    writeln!(
        out,
        "\n{}, {} ({}, {})",
        count(report.passes.len(), "pass"),
        count(report.barrier_batches, "barrier batch"),
        count(report.image_barriers, "image barrier"),
        count(report.buffer_barriers, "buffer barrier"),
    )?;
    for (number, pass) in (1..).zip(&report.passes) {
        if let Some([src, dst]) = &pass.ordering {
            writeln!(out, "       | all memory: {} has an `after`", pass.name)?;
            writeln!(out, "       |     {src} -> {dst}")?;
        }
        let (before, within) =
            pass.barriers.split_at(pass.barriers.partition_point(|it| it.part == 0));
        before.iter().try_for_each(|it| barrier(out, report, it))?;
        let host = if pass.host_recorded { ", recorded by the host" } else { "" };
        let when = if pass.conditional { ", skipped unless its `when` holds" } else { "" };
        writeln!(out, "{number:>5}  {} {}{host}{when}", pass.kind, pass.name)?;
        for batch in within.chunk_by(|a, b| a.part == b.part) {
            batch.iter().try_for_each(|it| barrier(out, report, it))?;
            writeln!(out, "       transfer {}, from operation {}", pass.name, batch[0].part + 1)?;
        }
    }
    report.epilogue.iter().try_for_each(|it| barrier(out, report, it))
}

fn barrier(out: &mut dyn Write, report: &Report, barrier: &BarrierRow) -> Result<()> {
    let dependency = &report.dependencies[barrier.dependency];
    writeln!(out, "       | {}: {}", barrier.resource, barrier.reason)?;
    write!(out, "       |     {} -> {}", dependency.src, dependency.dst)?;
    match &dependency.transition {
        Some([old, new]) => writeln!(out, ", layout {old} -> {new}"),
        None => writeln!(out),
    }
}

fn memory(out: &mut dyn Write, memory: &Memory) -> Result<()> {
    writeln!(out, "\nMemory, estimated with no device: {} in all", bytes(memory.owned_bytes))?;
    writeln!(
        out,
        "  one-frame resources: heap {}, peak live {}, unshared {}",
        bytes(memory.heap_bytes),
        bytes(memory.peak_live_bytes),
        bytes(memory.unshared_bytes),
    )?;
    table(
        out,
        memory.placements.iter().map(|it| {
            let (offset, life) =
                (bytes(it.offset), format!("{} to {}", it.first_pass, it.last_pass));
            [it.resource.to_owned(), bytes(it.size), format!("at {offset}"), it.shape.clone(), life]
        }),
    )?;
    if !memory.long_lived.is_empty() {
        writeln!(out, "  long-lived resources, each copy (imports are the host's):")?;
    }
    table(
        out,
        (memory.long_lived.iter()).map(|it| {
            [it.resource.to_owned(), bytes(it.size), it.kind.to_owned(), it.shape.clone()]
        }),
    )
}

fn table<const N: usize>(
    out: &mut dyn Write,
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    /// One very long name shouldn't push every row aside.
    const MAX_WIDTH: usize = 48;
    let rows: Vec<_> = rows.collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_WIDTH)
    });
    for row in &rows {
        write!(out, "    ")?;
        for (cell, width) in row[..N - 1].iter().zip(widths) {
            write!(out, "{cell:width$}  ")?;
        }
        writeln!(out, "{}", row[N - 1])?;
    }
    Ok(())
}

fn requirements(out: &mut dyn Write, needs: &Needs) -> Result<()> {
    writeln!(out, "\nRequires Vulkan 1.3")?;
    let lists = [
        ("features", &needs.features),
        ("features if present", &needs.optional_features),
        ("extensions", &needs.extensions),
    ];
    for (label, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        writeln!(out, "  {label}: {}", list.join(", "))?;
    }
    for (format, features) in &needs.formats {
        writeln!(out, "  format {format}: {}", features.join(" | "))?;
    }
    for (limit, value) in &needs.limits {
        writeln!(out, "  limit {limit}: {value}")?;
    }
    for (name, import) in &needs.imports {
        let (usage, stages) = (import.usage.join(" | "), import.first_stages.join(" | "));
        writeln!(out, "  import {name}: usage {usage}, first touched at {stages}")?;
    }
    Ok(())
}
