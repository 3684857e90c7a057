//! Reads what compilers print: their errors, and the files that they read.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::lines::lines;
use crate::text::tokens;

/// How many errors of one compilation are kept.
const MAX_MESSAGES: usize = 16;
/// How many spaces a path in a depfile may hold.
const MAX_PATH_WORDS: usize = 32;
const GIVING_UP: [&str; 4] =
    ["compilation terminated", "No code generated", "import failed", "preceded by another token"];

/// A place as compilers write it. Lines and columns count from 1.
#[derive(Debug, PartialEq, Eq)]
pub struct Position<'a> {
    pub path: &'a str,
    pub line: usize,
    pub column: Option<usize>,
}

/// One error.
#[derive(Debug, PartialEq, Eq)]
pub struct Message<'a> {
    pub text: &'a str,
    pub position: Option<Position<'a>>,
}

/// The errors in a log of glslang, glslc, DXC or Slang.
pub fn errors(log: &str) -> Vec<Message<'_>> {
    let mut messages = Vec::new();
    let mut lines = log.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(mut message) = error(line) else { continue };
        if let Some(place) = lines.peek().and_then(|next| next.trim_start().strip_prefix("--> ")) {
            message.position = position(place).map(|(position, _)| position);
            // Slang quotes the line, and says more under it than in its heading.
            let mut under = lines.clone().take(4).filter_map(|line| line.split_once("^ "));
            message.text = under.next().map_or(message.text, |(_, remark)| remark.trim());
        }
        // What a compiler says once it has given up only follows from the errors before.
        if !messages.is_empty() && GIVING_UP.iter().any(|words| line.contains(words)) {
            break;
        }
        messages.push(message);
    }
    messages.truncate(MAX_MESSAGES);
    messages
}

fn error(line: &str) -> Option<Message<'_>> {
    let is_error = |text: &str| text.starts_with("error") || text.starts_with("fatal error");
    let after_heading = |text| str::split_once(text, ':').map_or(text, |(_, rest)| rest);
    let (position, text) = match (line.strip_prefix("ERROR: "), position(line)) {
        (Some(rest), _) => position(rest).map_or((None, rest), |(at, text)| (Some(at), text)),
        (None, Some((at, rest))) if is_error(rest) => (Some(at), after_heading(rest)),
        _ if is_error(line) => (None, after_heading(line)),
        _ => (None, line.split_once(": error: ")?.1),
    };
    let text = text.trim();
    Some(Message { text: text.strip_prefix("'' :").unwrap_or(text).trim_start(), position })
}

/// Reads `path:line`, `path:line:column` or `path(line)`, and gives the text after it.
fn position(text: &str) -> Option<(Position<'_>, &str)> {
    fn number(text: &str) -> Option<(usize, &str)> {
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let rest = rest.strip_prefix(')').unwrap_or(rest);
        Some((digits.parse().ok()?, if rest.is_empty() { rest } else { rest.strip_prefix(':')? }))
    }
    text.match_indices([':', '(']).find_map(|(end, _)| {
        let (line, rest) = number(&text[end + 1..])?;
        let (column, rest) = number(rest).map_or((None, rest), |(at, rest)| (Some(at), rest));
        Some((Position { path: &text[..end], line, column }, rest.trim_start()))
    })
}

/// The bytes of `source` that a message is about: the token at its column, or the one that it
/// quotes first, or else the line.
pub fn range(source: &str, position: &Position, message: &str) -> Range<usize> {
    let source = source.trim_end();
    let mut all: Vec<_> = source.split_inclusive('\n').collect();
    // Slang counts a lone CR as a line end, and glslang does not.
    if all.len() < position.line {
        all = lines(source).collect();
    }
    let lines = all.into_iter().take(position.line.max(1));
    let (start, line) = lines.fold((0, ""), |(start, last), line| (start + last.len(), line));
    let quoted = message.split('\'').nth(1);
    let token = tokens(line, 0).find(|token| match position.column {
        Some(column) => token.range().end >= column,
        None => Some(token.text) == quoted,
    });
    let whole = line.len() - line.trim_start().len()..line.trim_end().len();
    let range = token.map_or(whole, |token| token.range());
    start + range.start.min(range.end)..start + range.end
}

/// The files that a Makefile rule depends on; `None` if one of them can't be made out. Some
/// compilers escape the spaces in a path and some don't, so words are joined until they name a file.
pub fn prerequisites(rule: &str) -> Option<Vec<PathBuf>> {
    let rule = rule.replace("\r\n", "\n");
    let mut list = rule.split_once(": ")?.1.replace("\\\n", " ").replace("$$", "$");
    for special in [" ", "#", ":", "[", "]", "\\"] {
        list = list.replace(&format!("\\{special}"), special);
    }
    let mut paths = Vec::new();
    let mut pending: Vec<&str> = Vec::new();
    for word in list.trim().split([' ', '\n', '\r']) {
        if pending.len() > MAX_PATH_WORDS {
            break;
        } else if !(pending.is_empty() && word.is_empty()) {
            pending.push(word);
        }
        if Path::new(&pending.join(" ")).is_file() {
            paths.push(std::mem::take(&mut pending).join(" ").into());
        }
    }
    pending.is_empty().then_some(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_goes_on_after_either_kind_of_line_end() {
        for end in ["\n", "\r\n"] {
            let rule = format!("out: Cargo.toml \\{end}  src/lib.rs{end}");
            assert_eq!(prerequisites(&rule), Some(vec!["Cargo.toml".into(), "src/lib.rs".into()]));
        }
    }

    #[test]
    fn a_line_is_found_whether_or_not_the_compiler_counts_lone_returns() {
        for (line, column) in [(3, Some(2)), (1, None)] {
            let position = Position { path: "a", line, column };
            assert_eq!(range("a\rb\r oops;\r", &position, "'oops' is unknown"), 5..9);
        }
    }

    #[test]
    fn each_compilers_errors_are_read() {
        for (log, path, column) in [
            (
                "ERROR: a b.comp:5: bad\nERROR: a b.comp:5: '' : compilation terminated",
                "a b.comp",
                None,
            ),
            ("a.comp:5: error: bad\n1 error generated.", "a.comp", None),
            ("C:\\x (2)\\a.hlsl:5:9: error: bad\n  x;\n  ^", "C:\\x (2)\\a.hlsl", Some(9)),
            ("a.hlsl:1:1: warning: no\na.hlsl:5:9: fatal error: bad", "a.hlsl", Some(9)),
            ("a.slang(5): error 30015: bad", "a.slang", None),
            ("error[E1]: vague\n --> a.slang:5:9\n  |\n5 | x\n  | ^^ bad\n--'", "a.slang", Some(9)),
        ] {
            let position = Some(Position { path, line: 5, column });
            assert_eq!(errors(log), [Message { text: "bad", position }], "{log}");
        }
    }
}
