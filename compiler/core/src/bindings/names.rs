//! Turns the user's names and comments into Rust that means nothing else.

use rustc_hash::{FxHashMap, FxHashSet};

/// Words that can't name an item in some edition.
const KEYWORDS: &[&str] = &[
    "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// How an identifier is spelled.
#[derive(Clone, Copy)]
pub(super) enum Case {
    Snake,
    Camel,
    Upper,
}

/// The words of a name, in lower case: `BuildHZBLevel[2]` is build, hzb, level, 2.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty()) {
        let bytes = run.as_bytes();
        let starts_word = |at: usize| {
            let before_lower = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || before_lower)
        };
        let mut start = 0;
        for end in (1..run.len()).filter(|&at| starts_word(at)).chain([run.len()]) {
            words.push(run[start..end].to_ascii_lowercase());
            start = end;
        }
    }
    words
}

fn spell(name: &str, case: Case) -> String {
    let mut words = words(name);
    if words.first().is_none_or(|first| first.starts_with(|c: char| c.is_ascii_digit())) {
        words.insert(0, "item".into());
    }
    let spelled = match case {
        Case::Snake => words.join("_"),
        Case::Upper => words.join("_").to_ascii_uppercase(),
        Case::Camel => {
            words.iter().map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
        }
    };
    if KEYWORDS.contains(&spelled.as_str()) { spelled + "_" } else { spelled }
}

/// The identifiers of one Rust namespace.
#[derive(Default)]
pub(super) struct Namespace {
    taken: FxHashSet<String>,
    repeats: FxHashMap<String, u32>,
}

impl Namespace {
    pub fn reserving(taken: &[&str]) -> Self {
        Self { taken: taken.iter().map(|&name| name.into()).collect(), ..Self::default() }
    }

    /// A new identifier for `name`, numbered from 2 on if its spelling is taken.
    pub fn claim(&mut self, name: &str, case: Case) -> String {
        let plain = spell(name, case);
        let repeats = self.repeats.entry(plain.clone()).or_insert(1);
        let mut candidate = plain;
        while !self.taken.insert(candidate.clone()) {
            *repeats += 1;
            candidate = spell(&format!("{name} {repeats}"), case);
        }
        candidate
    }
}

/// The `#[doc]` attribute of an item: the user's comment if there is one, or else `fallback`.
/// Markdown and indentation are taken out of play, so that nothing becomes HTML or a doctest.
pub(super) fn doc(comment: &str, fallback: &str) -> String {
    let source = if comment.trim().is_empty() { fallback } else { comment };
    let mut text = String::new();
    for line in source.split(['\n', '\r']) {
        for c in line.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
            if "\\`~<>[]#*_&|".contains(c) {
                text.push('\\');
            }
            text.push(c);
        }
        text.push('\n');
    }
    format!("#[doc = {:?}]", text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_distinct_identifiers() {
        let mut names = Namespace::reserving(&["graph"]);
        let given =
            ["BuildHZBLevel[2]", "type", "Blur.Down", "blur_down", "blurDown", "graph", "", "2d"];
        assert_eq!(
            given.map(|name| names.claim(name, Case::Snake)),
            [
                "build_hzb_level_2",
                "type_",
                "blur_down",
                "blur_down_2",
                "blur_down_3",
                "graph_2",
                "item",
                "item_2d"
            ]
        );
        assert_eq!(names.claim("self", Case::Camel), "Self_");
    }

    #[test]
    fn comments_stay_text() {
        assert_eq!(
            doc("```\r    evil(\"x\") <b>", ""),
            r#"#[doc = "\\`\\`\\`\nevil(\"x\") \\<b\\>"]"#
        );
    }
}
