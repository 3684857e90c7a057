//! naga's errors, as labels on the user's files and in the user's words.

use std::error::Error;

use naga::WithSpan;
use naga::valid::{EntryPointError, ValidationError};

use super::Source;
use crate::{Location, ShaderError, text};

const SHARED_BINDING: &str = "uses two variables with the same group and binding";

/// Words of naga's commonest errors, and what to do about each.
const ADVICE: [(&str, &str); 9] = [
    (SHARED_BINDING, "give one of them another `@binding`"),
    ("`push_constant`", "write `var<immediate>`"),
    ("in the immediate address space", "use vectors, matrices or separate members"),
    (
        "valid destination for a store",
        "only a `var` can be written, and a buffer only with `var<storage, read_write>`",
    ),
    (
        "Binding decoration is missing",
        "put `@group(0) @binding(0)`, with its numbers, on each resource and on nothing else",
    ),
    (
        "forbidden at this stage",
        "`textureSample`, derivatives and `discard` are for fragment shaders, and barriers for compute; `textureSampleLevel` works anywhere",
    ),
    ("Not a global variable", "store to the texture's own variable, not to a parameter"),
    ("can't work with", "convert one side, as in `f32(x)` or `vec2u(x)`"),
    (
        "for address space Uniform",
        "align it to 16 bytes, with `vec4f` elements or `@align(16)`, or use `var<storage>`",
    ),
];

/// How naga prints types, and how WGSL writes them. Each works on the result of those before.
const SPELLINGS: [(&str, &str); 12] = [
    ("Scalar { kind: Float, width: 4 }", "f32"),
    ("Scalar { kind: Float, width: 2 }", "f16"),
    ("Scalar { kind: Uint, width: 4 }", "u32"),
    ("Scalar { kind: Sint, width: 4 }", "i32"),
    ("Scalar { kind: Bool, width: 1 }", "bool"),
    ("Vector { size: Bi, scalar: ", "vec2<"),
    ("Vector { size: Tri, scalar: ", "vec3<"),
    ("Vector { size: Quad, scalar: ", "vec4<"),
    (" })", ">)"),
    ("(of type Scalar(", "(of type "),
    ("))", ")"),
    ("(of type ", "a value (of type "),
];

/// One line, without the numbers by which naga knows things, such as `[12]`.
fn readable(cause: &str) -> String {
    let is_handle = |word: &&str| {
        let inside =
            word.strip_prefix('[').and_then(|rest| rest.trim_end_matches(':').strip_suffix(']'));
        inside.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let words = cause.split_whitespace().map(|word| match is_handle(&word) {
        true if word.ends_with(':') => "its type:",
        true => "",
        false => word,
    });
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match line.contains("(of type ") {
        true => SPELLINGS.iter().fold(line, |line, (naga, wgsl)| line.replace(naga, wgsl)),
        false => line,
    }
}

impl Source {
    fn error(&self, cause: &str, labels: Vec<(Location, String)>, help: String) -> ShaderError {
        let file = labels.first().map_or(&self.name, |(at, _)| &at.file.name).short();
        let cause = readable(cause);
        let help = match ADVICE.iter().find(|(words, _)| cause.contains(words)) {
            Some((_, advice)) => (*advice).to_owned(),
            None if help.is_empty() => "correct the marked WGSL".to_owned(),
            None => help,
        };
        ShaderError { message: format!("`{file}` does not compile: {cause}"), labels, help }
    }

    pub fn unparsable(&self, error: &naga::front::wgsl::ParseError) -> ShaderError {
        let mut help: Vec<String> = error.notes().map(str::to_owned).collect();
        let mut labels = Vec::new();
        for (span, text) in error.labels() {
            let text = if text.is_empty() { "here" } else { text };
            match (self.locate(span), span.to_range()) {
                (Some(at), _) => labels.push((at, text.to_owned())),
                (None, Some(range)) if error.message().starts_with("redefinition") => {
                    let name = self.expanded.code.get(range).unwrap_or_default();
                    help.push(format!(
                        "the pass defines `{name}`; put a default between `#ifndef {name}` and `#endif`"
                    ));
                }
                // An unfinished item runs on into the defines' constants.
                (None, _) => labels.extend(self.expanded.end().map(|at| (at, text.to_owned()))),
            }
        }
        if let Some(rest) = error.message().strip_prefix("no definition in scope for identifier") {
            let name = rest.trim_matches([':', ' ', '`']);
            let words = text::tokens(&self.expanded.code, 0).map(|token| token.text);
            help.push(match text::nearest(name, words.filter(|word| text::is_identifier(word))) {
                Some(similar) if name.len() > 2 => format!("did you mean `{similar}`?"),
                _ => format!(
                    "declare it, `#include` its file, or add `define {name} = …` to the pass"
                ),
            });
        }
        self.error(error.message(), labels, help.join("; "))
    }

    pub fn invalid(&self, error: &WithSpan<ValidationError>) -> ShaderError {
        let mut causes = causes(error.as_inner());
        // The outer causes only say which function or variable it is in, and so do the outer spans.
        let cause = match error.as_inner() {
            ValidationError::EntryPoint {
                name,
                source: EntryPointError::BindingCollision(_),
                ..
            } => format!("`{name}` {SHARED_BINDING}"),
            _ => causes.split_off(causes.len().saturating_sub(2)).join(": "),
        };
        let at = error.spans().filter_map(|(span, _)| self.locate(*span)).last();
        let at = at.or_else(|| match error.as_inner() {
            ValidationError::EntryPoint { name, .. } => self.named(name),
            _ => None,
        });
        self.error(&cause, at.map(|at| (at, "here".into())).into_iter().collect(), String::new())
    }
}

/// An error and what caused it, outermost first.
pub fn causes(error: &dyn Error) -> Vec<String> {
    std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect()
}
