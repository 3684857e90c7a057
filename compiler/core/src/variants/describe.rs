//! Names the variants in which a diagnostic arises.

use std::collections::BTreeSet;

use rgraph_plan::{ExprId, GraphOption};

use crate::ir::Choice;

/// Says what sets the failing variants apart, unless they are all.
pub(super) fn describe(
    choices: &[Choice],
    failing: &[usize],
    options: &[GraphOption],
    counts: &[(ExprId, String)],
) -> Option<String> {
    if failing.len() == choices.len() {
        return None;
    }
    let value = |choice: &Choice, axis: usize| match axis.checked_sub(options.len()) {
        None => Some(choice.options[axis]),
        Some(count) => {
            choice.mip_counts.iter().find(|known| known.0 == counts[count].0).map(|known| known.1)
        }
    };
    let phrase = |axis: usize, values: &BTreeSet<u32>| match axis.checked_sub(options.len()) {
        None => format!(
            "{} = {}",
            options[axis].name,
            values
                .iter()
                .map(|&value| options[axis].values[value as usize].as_str())
                .collect::<Vec<_>>()
                .join(" or ")
        ),
        Some(count) => match (values.first(), values.last()) {
            (Some(low), Some(high))
                if values.len() > 2 && values.len() as u32 == high - low + 1 =>
            {
                format!("{} = {low} to {high}", counts[count].1)
            }
            _ => format!(
                "{} = {}",
                counts[count].1,
                values.iter().map(u32::to_string).collect::<Vec<_>>().join(" or ")
            ),
        },
    };
    let axes = 0..options.len() + counts.len();
    let mut phrases: Vec<_> = (axes.clone())
        .filter_map(|axis| {
            let seen: BTreeSet<_> =
                failing.iter().filter_map(|&index| value(&choices[index], axis)).collect();
            let is_narrower = choices
                .iter()
                .filter_map(|choice| value(choice, axis))
                .any(|value| !seen.contains(&value));
            (is_narrower && !seen.is_empty()).then(|| phrase(axis, &seen))
        })
        .collect();
    if phrases.is_empty() {
        phrases.extend(axes.filter_map(|axis| {
            Some(phrase(axis, &BTreeSet::from([value(&choices[failing[0]], axis)?])))
        }));
        phrases.push("among others".to_owned());
    }
    Some(phrases.join(", "))
}
