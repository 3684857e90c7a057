//! Counts the values in constants and structs, which a short text can make vast.

use rustc_hash::{FxHashMap, FxHashSet};

use super::guard::Excess;
use crate::text::{Token, tokens};

/// The values in a constant or a struct, with those of each one that it holds.
pub const MAX_CONSTANT_PARTS: usize = 1 << 20;
/// A struct of no more values than this is not worth counting.
const SMALL_STRUCT: usize = 64;
/// The values of constants and structs, counted at each use.
const MAX_COPIED_PARTS: usize = 1 << 23;

/// The number of values in each constant array or struct, and in each large type of struct.
type Weights<'a> = FxHashMap<&'a str, usize>;

/// Those that are declared and those that are copied. `named` has the name of each constant, struct
/// and alias, after its keyword.
pub fn count_values<'a>(code: &'a str, named: &[(&str, Token<'a>)]) -> Result<usize, Excess> {
    let weights = weigh(code, named)?;
    Ok(weights.values().sum::<usize>() + count_copies(code, &weights)?)
}

/// What a constant, a struct or an alias is made of, unless it is plainly a number or a vector.
fn parts_of<'a>(
    code: &'a str,
    (keyword, name): &(&str, Token<'a>),
    types: &FxHashSet<&str>,
) -> Option<Vec<&'a str>> {
    let words = tokens(code, name.range().end).map(|token| token.text);
    let words = words.take_while(|&it| !matches!(it, ";" | "}" | "const" | "struct" | "alias"));
    let words: Vec<_> = words.skip_while(|&it| it != "=" && it != "{").chain([";"]).collect();
    let is_end = |word: &str| matches!(word, "," | ")" | ">" | ";");
    let parts = words.windows(3).filter(|three| !is_end(three[1]) && is_end(three[2]));
    let builds = words.iter().any(|&it| it == "array" || types.contains(it));
    let renames = words.iter().filter(|&&it| !matches!(it, "=" | "(" | ")" | ";")).count() == 1;
    let is_name = |word: &&str| word.starts_with(|first: char| !first.is_ascii_digit());
    // A member is one value, whatever else has its name.
    let parts: Vec<_> = parts.map(|three| if three[0] == "." { "." } else { three[1] }).collect();
    (*keyword != "const" || builds || renames && parts.iter().all(is_name)).then_some(parts)
}

/// naga copies a constant's whole value at each use, so `const b = array(a, a)` doubles it. So does
/// `struct B { x: A, y: A }`, whose fields it walks.
fn weigh<'a>(code: &'a str, named: &[(&str, Token<'a>)]) -> Result<Weights<'a>, Excess> {
    let types = named.iter().filter(|it| it.0 != "const").map(|it| it.1.text).collect();
    let composites = named.iter().filter_map(|it| Some((it.1, parts_of(code, it, &types)?)));
    let composites: Vec<(Token, Vec<&str>)> = composites.collect();
    let mut weights = Weights::default();
    // Constants come in any order. Each round sees one level more, and so one doubling.
    for _ in 0..=MAX_CONSTANT_PARTS.ilog2() {
        let mut has_grown = false;
        for (name, parts) in &composites {
            let weight = parts.iter().map(|part| weights.get(part).unwrap_or(&1)).sum();
            if weight > MAX_CONSTANT_PARTS {
                let limit = format!("{MAX_CONSTANT_PARTS} values in one constant or struct");
                return Err((limit, name.range()));
            }
            has_grown |= weights.insert(name.text, weight) != Some(weight);
        }
        if !has_grown {
            break;
        }
    }
    weights.retain(|name, weight| *weight > if types.contains(name) { SMALL_STRUCT } else { 1 });
    Ok(weights)
}

/// Even `table[1]` in a function copies all of `table`.
fn count_copies(code: &str, weights: &Weights) -> Result<usize, Excess> {
    if weights.is_empty() {
        return Ok(0);
    }
    let (mut previous, mut blocks, mut copied) = ("", 0_isize, 0);
    for token in tokens(code, 0) {
        blocks += isize::from(token.text == "{") - isize::from(token.text == "}");
        if (blocks > 0 || previous == ":") && !matches!(previous, "." | "const") {
            copied += weights.get(token.text).unwrap_or(&0);
        }
        if copied > MAX_COPIED_PARTS {
            let limit =
                format!("{MAX_COPIED_PARTS} values of constants and structs, counted at each use");
            return Err((limit, token.range()));
        }
        previous = token.text;
    }
    Ok(copied)
}
