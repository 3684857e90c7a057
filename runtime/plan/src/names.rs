//! Names that a graph lacks, and the known ones that they may be slips for.

use std::fmt;

/// A name that the graph lacks. It displays the nearest known name, or else the known ones.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct UnknownName {
    /// What was looked for, such as "option".
    pub kind: &'static str,
    /// The name that was asked for.
    pub name: String,
    /// The names that there are.
    pub known: Vec<String>,
}

impl UnknownName {
    /// The error for a `kind` of thing called `name` that is not among `known`.
    pub fn new<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut known: Vec<_> = known.into_iter().map(str::to_owned).collect();
        known.sort_unstable();
        known.dedup();
        Self { kind, name: name.to_owned(), known }
    }
}

/// More names than this are no help in a message.
const MAX_LISTED: usize = 20;

pub(crate) fn quoted(names: &[String]) -> String {
    let listed: Vec<_> = names.iter().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    listed.join(", ") + if names.len() > MAX_LISTED { ", …" } else { "" }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no {} `{}`", self.kind, self.name)?;
        let known = self.known.iter().map(String::as_str);
        match nearest(&self.name, self.name.len().div_ceil(3), known) {
            Some(known) => write!(f, ": did you mean `{known}`?"),
            None if self.known.is_empty() => write!(f, ", nor any other"),
            None => write!(f, ": choose from {}", quoted(&self.known)),
        }
    }
}

/// The known word that is fewest edits from `name`, and no more than `most_edits`, in any case.
#[doc(hidden)]
pub fn nearest<'a>(
    name: &str,
    most_edits: usize,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    /// Comparing two words takes the product of their lengths.
    const LONGEST: usize = 128;
    let name = name.to_lowercase();
    let mut own = [0; 128];
    letters(&name).for_each(|letter| own[letter] = u8::saturating_add(own[letter], 1));
    let own_count = letters(&name).count();
    // Each letter that has no partner in the other word takes an edit, and pairing costs far less.
    let may_be_near = |word: &str| {
        let (mut unpaired, mut pairs, mut count) = (own, 0, 0);
        for letter in letters(word) {
            let is_paired = unpaired[letter] > 0;
            unpaired[letter] -= u8::from(is_paired);
            (pairs, count) = (pairs + usize::from(is_paired), count + 1);
        }
        own_count.max(count) - pairs <= most_edits
    };
    (known.into_iter())
        .filter(|word| word.len() <= LONGEST && word.len().abs_diff(name.len()) <= most_edits)
        .filter(|word| may_be_near(word))
        .map(|word| (strsim::osa_distance(&name, &word.to_lowercase()), word))
        .filter(|&(edits, _)| edits <= most_edits)
        .min()
        .map(|(_, word)| word)
}

/// A word's ASCII characters, in lower case.
fn letters(word: &str) -> impl Iterator<Item = usize> {
    word.bytes().filter(u8::is_ascii).map(|byte| byte.to_ascii_lowercase().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_tests_rule_out_no_word_that_is_near() {
        let spell = |n: usize| -> String {
            let digits = std::iter::successors(Some(n), |n| Some(n / 4)).take_while(|&n| n > 1);
            digits.map(|n| ['a', 'B', 'b', '_'][n % 4]).collect()
        };
        let words = Vec::from_iter((0..300).map(spell));
        for (a, b) in words.iter().flat_map(|a| words.iter().map(move |b| (a, b))) {
            let edits = strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase());
            assert!(nearest(a, edits, [&**b]).is_some(), "{a} and {b}");
            assert!(edits == 0 || nearest(a, edits - 1, [&**b]).is_none(), "{a} and {b}");
        }
    }
}
