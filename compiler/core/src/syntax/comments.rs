//! `/* … */`, which the language lacks but every shader language has.

use std::borrow::Cow;

use rgraph_spirv::blanks;

use crate::diagnostic::{Code, Problem, Report};
use crate::source::Span;

pub const HELP: &str = "a comment starts with `//`, and runs to the end of its line";

/// Reports each block comment, and gives `text` with spaces in its place. So a comment is one
/// error whatever it holds, and what stands beside it is still checked.
pub fn without_block_comments<'t>(text: &'t str, file: u32, report: &mut Report) -> Cow<'t, str> {
    if !text.contains("/*") {
        return text.into();
    }
    let mut code = String::with_capacity(text.len());
    while let Some(found) = text[code.len()..].find(['/', '"']) {
        let start = code.len() + found;
        code.push_str(&text[code.len()..start]);
        let rest = &text[start..];
        if let Some(inside) = rest.strip_prefix("/*") {
            let Some(length) = inside.find("*/") else { break };
            code.extend(blanks(&rest[..length + 4]));
            let span = Span { file, start: start as u32, end: start as u32 + 2 };
            let message = "a graph file has no `/* … */` comments";
            report.add(Problem::new(Code::Syntax, message, span, "this opens one").help(HELP));
            if report.should_stop() {
                break;
            }
            continue;
        }
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find(['\n', '\r']),
            [b'"', ..] => rest[1..].find(['"', '\n', '\r']).map(|inside| inside + 2),
            _ => Some(1),
        };
        code.push_str(&rest[..length.unwrap_or(rest.len())]);
    }
    code.push_str(&text[code.len()..]);
    code.into()
}
