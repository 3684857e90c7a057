//! Keeps naga, which recurses on its input, within its stack and a time limit.

use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::text::{Token, tokens};
use crate::{FileName, ShaderError};

/// Levels of brackets, operators and `else if` in one statement.
const MAX_DEPTH: usize = 1024;
const MAX_BRACKETS: usize = 100;
/// Named things in one shader. They bound the length of a chain of declarations.
const MAX_DECLARATIONS: usize = 32_768;
/// The tokens of a constant, with those of each array and struct constant that it holds whole.
const MAX_CONSTANT_TOKENS: usize = 1 << 20;
/// Enough for all of the above in a debug build. Only the pages in use cost memory.
const STACK_BYTES: usize = 512 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);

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

/// Checks the limits on code without comments, and outlines it on the way.
pub fn scan(code: &str) -> Result<Outline, Excess> {
    let mut outline = Outline::default();
    let mut constants = Constants::default();
    let (mut outer, mut level) = (Vec::new(), Level::default());
    let (mut previous, mut declarations) = ("", 0);
    for token in tokens(code, 0) {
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
            _ => {}
        }
        if let "fn" | "struct" = previous {
            declarations += usize::from(previous == "fn");
            outline.insert(token.text.to_owned(), token.start);
        }
        let excess = match () {
            () if outer.len() > MAX_BRACKETS => Some((MAX_BRACKETS, "nested brackets")),
            () if level.depth() > MAX_DEPTH => Some((MAX_DEPTH, "levels in one statement")),
            () if declarations > MAX_DECLARATIONS => Some((MAX_DECLARATIONS, "declarations")),
            () if constants.weigh(previous, token) > MAX_CONSTANT_TOKENS => {
                Some((MAX_CONSTANT_TOKENS, "tokens in one constant, with those that it holds"))
            }
            () => None,
        };
        if let Some((limit, what)) = excess {
            return Err((format!("{limit} {what}"), token.range()));
        }
        previous = token.text;
    }
    Ok(outline)
}

/// naga copies a constant's whole value at each use, so `const b = array(a, a)` doubles it.
#[derive(Default)]
struct Constants<'a> {
    weights: FxHashMap<&'a str, usize>,
    /// The constant whose declaration is being read.
    current: Option<(&'a str, usize)>,
}

impl<'a> Constants<'a> {
    /// The weight so far of the constant that `token` is part of.
    fn weigh(&mut self, previous: &str, token: Token<'a>) -> usize {
        match (&mut self.current, token.text) {
            (None, name) if matches!(previous, "const" | "let") => self.current = Some((name, 0)),
            (Some((name, weight)), ";") => {
                self.weights.insert(name, *weight);
                self.current = None;
            }
            (Some((_, weight)), "," | ")") => *weight += self.weights.get(previous).unwrap_or(&1),
            _ => {}
        }
        self.current.map_or(0, |(_, weight)| weight)
    }
}

/// Runs `work` on a thread with a large stack, and turns a panic or a hang into an error.
pub fn run<T: Send + 'static>(
    file: &FileName,
    work: impl FnOnce() -> Result<T, ShaderError> + Send + 'static,
) -> Result<T, ShaderError> {
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().name("naga".into()).stack_size(STACK_BYTES);
    let cause = match thread.spawn(move || drop(sender.send(work()))) {
        Err(error) => format!("its thread did not start ({error})"),
        Ok(_) => match receiver.recv_timeout(TIME_LIMIT) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => format!("it took more than {TIME_LIMIT:?}"),
            Err(RecvTimeoutError::Disconnected) => "it has a bug that this shader meets".into(),
        },
    };
    let message = format!("naga could not compile `{}`: {cause}", file.short());
    Err(ShaderError::new(message, "simplify the shader"))
}
