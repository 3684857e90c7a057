//! Limits on a shader's text, which keep naga within its stack, its memory and its time.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::values::{MAX_CONSTANT_PARTS, count_values};
use crate::text::tokens;

/// Levels of brackets, operators and `else if` in one statement.
const MAX_DEPTH: usize = 4096;
const MAX_BRACKETS: usize = 100;
/// Named things in one shader. They bound the length of a chain of declarations.
const MAX_DECLARATIONS: usize = 32_768;
/// Words and operators in one function, and outside all functions. naga's time grows with the
/// square of their number: it walks all earlier expressions to find the type of a new one.
const MAX_WORDS: usize = 1 << 17;
/// Enough for all of the above in a debug build. Only the pages in use cost memory.
const STACK_BYTES: usize = 512 << 20;
/// A light shader stays below each limit over this, and within so many nested brackets.
const LIGHT_SHARE: usize = 32;
const LIGHT_BRACKETS: usize = 16;

/// What a shader may ask of naga. Nearly all that people write are light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weight {
    Light,
    Heavy,
}

impl Weight {
    /// The stack that is enough for it.
    pub fn stack_bytes(self) -> usize {
        match self {
            Self::Light => 2 * STACK_BYTES / LIGHT_SHARE,
            Self::Heavy => STACK_BYTES,
        }
    }
}

/// A limit in words, and the token that passes it.
pub type Excess = (String, Range<usize>);

/// The offset of the name of each function and struct.
pub type Outline = FxHashMap<String, usize>;

/// An open bracket.
#[derive(Default)]
struct Level {
    /// Operators since the last separator.
    chain: usize,
    /// The depth of the deepest bracket since the last separator.
    inner: usize,
    /// The depth of the deepest part before it.
    deepest: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest.max(self.chain + self.inner)
    }
}

/// The words and operators of the open function, and of all that is outside functions.
#[derive(Default)]
struct Words {
    in_function: bool,
    inside: usize,
    outside: usize,
}

impl Words {
    /// Counts a token before which so many brackets are open.
    fn count(&mut self, token: &str, brackets: usize) {
        match token {
            "fn" if brackets == 0 => (self.in_function, self.inside) = (true, 0),
            "}" if brackets == 1 => self.in_function = false,
            "(" | ")" | "]" | "}" | "," | ";" | ":" | "." | "@" => {}
            _ if self.in_function => self.inside += 1,
            _ => self.outside += 1,
        }
    }
}

/// Checks the limits on code without comments, and outlines and weighs it on the way.
pub fn scan(code: &str) -> Result<(Outline, Weight), Excess> {
    let mut outline = Outline::default();
    let mut named = Vec::new();
    let (mut outer, mut level) = (Vec::new(), Level::default());
    let (mut previous, mut declarations) = ("", 0);
    let (mut words, mut is_light) = (Words::default(), true);
    for token in tokens(code, 0) {
        words.count(token.text, outer.len());
        match token.text {
            "(" | "[" | "{" => outer.push(std::mem::take(&mut level)),
            ")" | "]" | "}" => {
                let depth = level.depth();
                level = outer.pop().unwrap_or_default();
                level.inner = level.inner.max(depth + 1);
                level.chain += usize::from(token.text == "]");
            }
            "else" | "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | ">" | "!" | "~"
            | "." => {
                level.chain += 1;
            }
            "if" if previous == "else" => {}
            "," | ";" | "if" | "fn" | "while" | "switch" | "case" => {
                level = Level { deepest: level.depth(), ..Level::default() };
            }
            "const" | "alias" | "override" | "struct" => declarations += 1,
            "var" if outer.is_empty() => declarations += 1,
            _ => {}
        }
        if let "fn" | "struct" = previous {
            declarations += usize::from(previous == "fn");
            outline.insert(token.text.to_owned(), token.start);
        }
        named.extend(matches!(previous, "const" | "struct" | "alias").then_some((previous, token)));
        let excess = match () {
            () if outer.len() > MAX_BRACKETS => Some((MAX_BRACKETS, "nested brackets")),
            () if level.depth() > MAX_DEPTH => Some((MAX_DEPTH, "levels in one statement")),
            () if declarations > MAX_DECLARATIONS => Some((MAX_DECLARATIONS, "declarations")),
            () if words.inside > MAX_WORDS => {
                Some((MAX_WORDS, "words and operators in one function"))
            }
            () if words.outside > MAX_WORDS => {
                Some((MAX_WORDS, "words and operators outside functions"))
            }
            () => None,
        };
        if let Some((limit, what)) = excess {
            return Err((format!("{limit} {what}"), token.range()));
        }
        is_light &= outer.len() <= LIGHT_BRACKETS
            && level.depth() <= MAX_DEPTH / LIGHT_SHARE
            && words.inside.max(words.outside) <= MAX_WORDS / LIGHT_SHARE;
        previous = token.text;
    }
    let values = count_values(code, &named)?;
    is_light &= declarations <= MAX_DECLARATIONS / LIGHT_SHARE
        && values <= MAX_CONSTANT_PARTS / LIGHT_SHARE;
    Ok((outline, if is_light { Weight::Light } else { Weight::Heavy }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{FileName, Files, Request, Shaders};

    /// A stack that is too small ends the whole test program.
    #[test]
    fn the_deepest_light_shader_of_each_kind_fits_its_stack() {
        let main = |body: String| format!("@compute @workgroup_size(1) fn main() {{ {body} }}");
        let chain = |count: usize, link: &dyn Fn(usize, usize) -> String| -> String {
            (0..count).rev().map(|n| link(n + 1, n)).collect()
        };
        let nested = |n: usize, open: &str, inner: &str, close: &str| {
            format!("{}{inner}{}", open.repeat(n), close.repeat(n))
        };
        let kinds: [&dyn Fn(usize) -> String; 11] = [
            &|n| main(format!("var a = 1.0; a = {};", nested(n, "abs(", "a", ")"))),
            &|n| main(format!("var a = 1; {}", nested(n, "for (; a > 0; a--) {", "", "}"))),
            &|n| main(format!("var a = 1; a = {}a;", "a + ".repeat(n))),
            &|n| main(format!("var a = true; a = {}a;", "a && ".repeat(n))),
            &|n| main(format!("var a = true; a = {}a;", "!".repeat(n))),
            &|n| main(format!("var a = vec2f(); a = a{};", ".yx".repeat(n))),
            &|n| main(format!("var a = true; {} {{}}", "if a {} else ".repeat(n))),
            &|n| {
                let lets: String = (0..n).map(|n| format!("let a{} = -a{n};", n + 1)).collect();
                main(format!("var a0 = 1; {lets} a0 = a{n};"))
            },
            &|n| {
                let calls = chain(n, &|a, b| format!("fn f{a}() {{ f{b}(); }}"));
                format!("{calls} fn f0() {{}} {}", main(format!("f{n}();")))
            },
            &|n| {
                let aliases = chain(n, &|a, b| format!("alias T{a} = T{b};"));
                format!("{aliases} alias T0 = f32; {}", main(format!("var a: T{n};")))
            },
            &|n| {
                let overrides = chain(n, &|a, b| format!("override c{a} = -c{b};"));
                format!("{overrides} override c0 = 1; {}", main(format!("var a = c{n};")))
            },
        ];
        for kind in kinds {
            let is_light = |&n: &usize| matches!(scan(&kind(n)), Ok((_, Weight::Light)));
            let deepest = Vec::from_iter(1..=MAX_WORDS / LIGHT_SHARE).partition_point(is_light);
            assert!((10..MAX_WORDS / LIGHT_SHARE).contains(&deepest), "{}", kind(1));
            let (mut files, file) = (Files::default(), FileName::Disk("deep.wgsl".into()));
            files.provide(file.clone(), &kind(deepest));
            let (entry, stage) = ("main".into(), rgraph_plan::ShaderStage::Compute);
            let request = Request { file, entry, stage, defines: vec![], constants: vec![] };
            Shaders::default().compile(&mut files, &request).unwrap();
        }
    }
}
