//! The conditions of `#if` and its kin.

use std::cmp::Ordering;

use rgraph_plan::Number;

use crate::cache::Defines;
use crate::{Constant, text};

pub const HELP: &str = "write `#ifdef NAME`, `#if NAME`, `#if !NAME` or `#if NAME == 2`; \
                        join the last three with `&&` and `||`";

type Comparison = fn(Ordering) -> bool;

/// Those of two characters come first, so that `<=` isn't taken for `<`.
const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Ordering::is_eq),
    ("!=", Ordering::is_ne),
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
];

/// Whether the condition of this directive holds; `None` if it is malformed.
pub fn holds(directive: &str, condition: &str, defines: &Defines) -> Option<bool> {
    if let "ifdef" | "ifndef" = directive {
        let wanted = directive == "ifdef";
        return text::is_identifier(condition).then(|| defines.contains_key(condition) == wanted);
    }
    condition.split("||").try_fold(false, |any, terms| {
        let all = terms.split("&&").try_fold(true, |all, term| Some(all & test(term, defines)?));
        Some(any | all?)
    })
}

fn test(term: &str, defines: &Defines) -> Option<bool> {
    for (sign, compare) in COMPARISONS {
        if let Some((left, right)) = term.split_once(sign) {
            return Some(compare(value(left, defines)?.cmp(&value(right, defines)?)));
        }
    }
    let negated = term.trim_start().strip_prefix('!');
    Some(value(negated.unwrap_or(term), defines)?.is_true() != negated.is_some())
}

/// As in C, a name that is not defined is 0.
fn value(operand: &str, defines: &Defines) -> Option<Number> {
    let operand = operand.trim();
    if text::is_identifier(operand) && !matches!(operand, "true" | "false") {
        return Some(defines.get(operand).map_or(Number::ZERO, |value| value.number()));
    }
    operand.parse().ok().map(Constant::number)
}
