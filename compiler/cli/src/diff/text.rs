//! The changes for people.

use std::io::{Result, Write};

use super::Difference;
use super::changes::Change;
use crate::terminal::bytes;

pub fn write(out: &mut dyn Write, difference: &Difference) -> Result<()> {
    let plans = &difference.plans;
    let [old, new] = plans.totals;
    let step = |a: String, b: String| if a == b { a } else { format!("{a} -> {b}") };
    let number = |a: usize, b: usize| step(a.to_string(), b.to_string());
    let abi = if difference.abi_changed { "changed" } else { "the same" };
    section(out, &format!("ABI: {abi}"), &difference.abi)?;
    section(out, &format!("Passes: {}", number(old.passes, new.passes)), &plans.passes)?;
    let barriers = number(old.barriers, new.barriers);
    let batches = number(old.barrier_batches, new.barrier_batches);
    section(out, &format!("Barriers: {barriers}; batches: {batches}"), &plans.barriers)?;
    let memory = step(bytes(old.owned_bytes), bytes(new.owned_bytes));
    section(out, &format!("Memory: {memory}"), &plans.memory)
}

fn section(out: &mut dyn Write, title: &str, changes: &[Change]) -> Result<()> {
    writeln!(out, "{title}")?;
    for Change { name, old, new, differs_in, variants } in changes {
        match (old, new) {
            (Some(old), Some(new)) if old == new => {
                write!(out, "  ~ {name}: other {}", differs_in.join(", "))
            }
            (Some(old), Some(new)) => write!(out, "  ~ {name}: {old} -> {new}"),
            (Some(old), None) => write!(out, "  - {name}: {old}"),
            (None, new) => write!(out, "  + {name}: {}", new.as_deref().unwrap_or_default()),
        }?;
        match variants {
            Some(which) => writeln!(out, " ({which})"),
            None => writeln!(out),
        }?;
    }
    Ok(())
}
