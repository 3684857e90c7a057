//! Keeps naga, which recurses on its input, within its stack and a time limit.

use std::cell::Cell;
use std::io;
use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::text::{Token, tokens};
use crate::{FileName, ShaderError};

/// Levels of brackets, operators and `else if` in one statement.
const MAX_DEPTH: usize = 4096;
const MAX_BRACKETS: usize = 100;
/// Named things in one shader. They bound the length of a chain of declarations.
const MAX_DECLARATIONS: usize = 32_768;
/// Words and operators in one function, and outside all functions. naga's time grows with the
/// square of their number: it walks all earlier expressions to find the type of a new one.
const MAX_WORDS: usize = 1 << 17;
/// The values in a constant, with those of each constant that it holds.
const MAX_CONSTANT_PARTS: usize = 1 << 20;
/// The values of constants, counted at each use in a function.
const MAX_COPIED_PARTS: usize = 1 << 23;
/// Enough for all of the above in a debug build. Only the pages in use cost memory.
const STACK_BYTES: usize = 512 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A limit in words, and the token that passes it.
pub type Excess = (String, Range<usize>);

/// The offset of the name of each function and struct.
pub type Outline = FxHashMap<String, usize>;

/// The number of values in each constant array or struct.
type Weights<'a> = FxHashMap<&'a str, usize>;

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

/// Checks the limits on code without comments, and outlines it on the way.
pub fn scan(code: &str) -> Result<Outline, Excess> {
    let mut outline = Outline::default();
    let mut constants = Vec::new();
    let (mut outer, mut level) = (Vec::new(), Level::default());
    let (mut previous, mut declarations) = ("", 0);
    let mut words = Words::default();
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
        constants.extend((previous == "const").then_some(token));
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
        previous = token.text;
    }
    count_copies(code, &weigh(code, &constants, &outline)?)?;
    Ok(outline)
}

/// naga copies a constant's whole value at each use, so `const b = array(a, a)` doubles it.
fn weigh<'a>(code: &'a str, names: &[Token<'a>], outline: &Outline) -> Result<Weights<'a>, Excess> {
    let composites = names.iter().filter_map(|name| {
        let declaration = tokens(code, name.start).map(|token| token.text);
        let declaration: Vec<_> = declaration.take_while(|&t| t != ";" && t != "const").collect();
        let value = &declaration[declaration.iter().position(|&text| text == "=")? + 1..];
        let parts = value.windows(2).filter(|pair| matches!(pair[1], "," | ")"));
        (value.first().is_some_and(|&first| first == "array" || outline.contains_key(first)))
            .then(|| (name, parts.map(|pair| pair[0]).collect()))
    });
    let composites: Vec<(&Token, Vec<&str>)> = composites.collect();
    let mut weights = Weights::default();
    // Constants come in any order. Each round sees one level more, and so one doubling.
    for _ in 0..=MAX_CONSTANT_PARTS.ilog2() {
        let mut has_grown = false;
        for (name, parts) in &composites {
            let weight = parts.iter().map(|part| weights.get(part).unwrap_or(&1)).sum();
            if weight > MAX_CONSTANT_PARTS {
                return Err((format!("{MAX_CONSTANT_PARTS} values in one constant"), name.range()));
            }
            has_grown |= weights.insert(name.text, weight) != Some(weight);
        }
        if !has_grown {
            break;
        }
    }
    Ok(weights)
}

/// Even `table[1]` in a function copies all of `table`.
fn count_copies(code: &str, weights: &Weights) -> Result<(), Excess> {
    if weights.is_empty() {
        return Ok(());
    }
    let (mut previous, mut blocks, mut copied) = ("", 0_isize, 0);
    for token in tokens(code, 0) {
        blocks += isize::from(token.text == "{") - isize::from(token.text == "}");
        if blocks > 0 && !matches!(previous, "." | "const") {
            copied += weights.get(token.text).unwrap_or(&0);
        }
        if copied > MAX_COPIED_PARTS {
            let limit = format!("{MAX_COPIED_PARTS} values of constants, counted at each use");
            return Err((limit, token.range()));
        }
        previous = token.text;
    }
    Ok(())
}

type Job = Box<dyn FnOnce() + Send>;

thread_local! {
    /// Starting a thread costs more than compiling a small shader, so each caller keeps one.
    static WORKER: Cell<Option<Sender<Job>>> = const { Cell::new(None) };
}

fn start_worker() -> io::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let thread = std::thread::Builder::new().name("naga".into()).stack_size(STACK_BYTES);
    thread.spawn(move || jobs.into_iter().for_each(|job| job())).map(|_| sender)
}

/// Runs `work` on a thread with a large stack, and turns a panic or a hang into an error.
pub fn run<T: Send + 'static>(
    file: &FileName,
    work: impl FnOnce() -> Result<T, ShaderError> + Send + 'static,
) -> Result<T, ShaderError> {
    let failure = |cause: &str| {
        let message = format!("naga could not compile `{}`: {cause}", file.short());
        ShaderError::new(message, "simplify the shader")
    };
    let worker = WORKER.take().map_or_else(start_worker, Ok);
    let worker = worker.map_err(|error| failure(&format!("its thread did not start ({error})")))?;
    let (sender, receiver) = mpsc::sync_channel(1);
    // If the job can't be sent, its sender is dropped, which shows below.
    drop(worker.send(Box::new(move || drop(sender.send(work())))));
    let result = receiver.recv_timeout(TIME_LIMIT).map_err(|error| match error {
        RecvTimeoutError::Timeout => failure(&format!("it took more than {TIME_LIMIT:?}")),
        RecvTimeoutError::Disconnected => failure("it has a bug that this shader meets"),
    })?;
    WORKER.set(Some(worker));
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_and_the_next_job_runs() {
        let file = FileName::Disk("a.wgsl".into());
        assert!(run::<()>(&file, || panic!("planted")).unwrap_err().message.contains("a bug"));
        assert_eq!(run(&file, || Ok(7)).unwrap(), 7);
    }
}
