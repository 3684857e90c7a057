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
    let own = letters(&name);
    // Each letter that only one of the two has takes an edit, and counting them costs far less.
    let may_be_near = |other: u128| {
        (own & !other).count_ones().max((other & !own).count_ones()) as usize <= most_edits
    };
    (known.into_iter())
        .filter(|word| word.len() <= LONGEST && word.len().abs_diff(name.len()) <= most_edits)
        .filter(|word| may_be_near(letters(word)))
        .map(|word| (strsim::osa_distance(&name, &word.to_lowercase()), word))
        .filter(|&(edits, _)| edits <= most_edits)
        .min()
        .map(|(_, word)| word)
}

/// The set of a word's ASCII characters, in lower case.
fn letters(word: &str) -> u128 {
    word.bytes().filter(u8::is_ascii).fold(0, |set, byte| set | 1 << byte.to_ascii_lowercase())
}
