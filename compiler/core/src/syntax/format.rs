//! The formatter. It decides spaces and indentation; where lines break is mostly the author's.

use std::path::Path;
use std::sync::Arc;

use rgraph_spirv::{FileName, SourceFile};

use super::tokens::{Begins, Token, tokens};
use super::{Rule, Size, parse_tree, without_block_comments};
use crate::diagnostic::{Code, Diagnostic, Problem, Report};
use crate::source::{Sources, Span, line_end};

const INDENT: &str = "    ";

/// Lays out the text of a graph file, which diagnostics call `path`. It keeps every comment, a
/// byte-order mark and the kind of line end. A text with a syntax error is refused.
///
/// ```
/// let text = "graph G\n{\n\textent  half=ceil( 64x64/2 ) // small\n}";
/// let neat = rgraph_compiler::format("g.rgraph", text).unwrap();
/// assert_eq!(neat, "graph G {\n    extent half = ceil(64x64 / 2) // small\n}\n");
/// ```
pub fn format(path: impl AsRef<Path>, text: &str) -> Result<String, Vec<Diagnostic>> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut report = Report::default();
    if let Some(neat) = formatted(body, &mut report) {
        return Ok([&text[..text.len() - body.len()], &neat].concat());
    }
    let (mut sources, name) = (Sources::default(), FileName::Disk(path.as_ref().to_owned()));
    sources.add(Arc::new(SourceFile { name, text: body.to_owned() }));
    Err(report.finish(&sources))
}

fn formatted(text: &str, report: &mut Report) -> Option<String> {
    let start = Span { file: 0, start: 0, end: 0 };
    report.take(Size::default().add(text, start))?;
    let text = &*without_block_comments(text, 0, report);
    let (tree, _) = parse_tree(text, 0, report).filter(|_| report.raised() == 0)?;
    let before = tokens(tree.root());
    let mut printer = Printer { line_end: line_end(text), ..Printer::default() };
    printer.print(&before);
    report.take(Size::default().add(&printer.out, start))?;
    // The result replaces the user's file, so the parser must read it as it read that.
    let (again, _) = parse_tree(&printer.out, 0, report)?;
    if !meaning(&before).eq(meaning(&tokens(again.root()))) {
        let message = "this file cannot be formatted without changing its meaning";
        let problem = Problem::new(Code::Syntax, message, start, "left as it is");
        return report.take(Err(problem.help("this is a fault in rgc: please report it")));
    }
    Some(printer.out)
}

fn meaning<'t>(tokens: &[Token<'t>]) -> impl Iterator<Item = (&'t str, Option<[Rule; 2]>)> {
    let kept = tokens.iter().filter(|token| token.text != ";");
    kept.map(|token| (token.text, (!token.is_comment()).then_some([token.rule, token.parent])))
}

/// A bracket that is not closed yet.
#[derive(Clone, Copy)]
struct Open {
    /// The indentation of its closer, if that starts a line.
    indent: usize,
    is_block: bool,
    is_one_line: bool,
}

#[derive(Default)]
struct Printer<'t> {
    out: String,
    line_end: &'static str,
    open: Vec<Open>,
    /// The last token written that is no comment, and whether it started its line.
    last: Option<(Token<'t>, bool)>,
    /// Whether a comment ends the current line.
    is_commented: bool,
    /// Whether nothing but a comment on its line has followed an opening bracket.
    is_at_top: bool,
    /// The current line's indentation.
    indent: usize,
    /// Comments on lines of their own, which are indented like the code below them.
    comments: Vec<Token<'t>>,
}

impl<'t> Printer<'t> {
    fn print(&mut self, tokens: &[Token<'t>]) {
        let one_line = one_line_blocks(tokens);
        let (mut breaks, mut had_semicolon) = (0, false);
        for (index, &token) in tokens.iter().enumerate() {
            breaks += token.breaks;
            if token.text == ";" && !parts_doc_comment(tokens, index) {
                had_semicolon = true;
                continue;
            }
            let token = Token { breaks: std::mem::take(&mut breaks), ..token };
            if !token.is_comment() {
                self.code(token, std::mem::take(&mut had_semicolon), one_line[index]);
            } else if token.breaks > 0 || self.out.is_empty() {
                self.comments.push(token);
            } else {
                self.out.extend([" ", token.text]);
                self.is_commented = true;
            }
        }
        self.write_comments(0);
        if !self.out.is_empty() {
            self.out += self.line_end;
        }
    }

    /// The indentation of statements here, or of values in brackets.
    fn depth(&self) -> usize {
        self.open.last().map_or(0, |open| open.indent + 1)
    }

    fn code(&mut self, token: Token<'t>, follows_semicolon: bool, is_one_line: bool) {
        let (inner, depth) = (self.open.last().copied(), self.depth());
        let is_tall = inner.is_none_or(|open| open.is_block && !open.is_one_line);
        let (last, last_began) = self.last.map_or(("", false), |(last, began)| (last.text, began));
        let is_else = token.text == "else" && token.rule != Rule::word;
        let is_closer = matches!(token.text, "}" | ")" | "]");
        let breaks = match token.text {
            _ if self.is_commented || !self.comments.is_empty() => token.breaks.max(1),
            "{" => 0,
            "}" => usize::from(is_tall && last != "{"),
            _ if is_else && last_began => 0,
            _ if is_tall && last == "{" => 1,
            _ if is_tall && (follows_semicolon || token.begins == Some(Begins::Statement)) => {
                token.breaks.max(1)
            }
            _ => token.breaks,
        };
        if breaks > 0 {
            let continues = inner.is_none_or(|open| open.is_block)
                && !(token.begins.is_some() || is_else || matches!(token.text, "{" | "}" | ";"));
            let indent = depth + usize::from(continues);
            self.write_comments(indent);
            match is_closer {
                true => self.start_line(1, depth - 1),
                false => self.start_line(breaks, indent),
            }
        } else if let Some((last, _)) = self.last {
            if follows_semicolon && token.begins.is_some() && !matches!(last.text, "{" | ",") {
                self.out.push(';');
            }
            if are_spaced(last, token) {
                self.out.push(' ');
            }
        }
        self.out += token.text;
        self.last = Some((token, breaks > 0));
        self.is_at_top = matches!(token.text, "{" | "(" | "[");
        if self.is_at_top {
            let is_block = token.text == "{";
            let indent = if is_block { depth } else { self.indent };
            self.open.push(Open { indent, is_block, is_one_line });
        } else if is_closer {
            self.open.pop();
        }
    }

    fn write_comments(&mut self, indent: usize) {
        for comment in std::mem::take(&mut self.comments) {
            self.start_line(comment.breaks, indent);
            self.out += comment.text;
        }
    }

    /// Leaves one blank line at most, and none at the top of a block or a file.
    fn start_line(&mut self, breaks: usize, indent: usize) {
        let most = if self.out.is_empty() { 0 } else { 2 - usize::from(self.is_at_top) };
        self.out.extend(std::iter::repeat_n(self.line_end, breaks.min(most)));
        self.out.extend(std::iter::repeat_n(INDENT, indent));
        (self.indent, self.is_at_top, self.is_commented) = (indent, false, false);
    }
}

/// For each token, whether it is a `{` whose `}` stands on the same line.
fn one_line_blocks(tokens: &[Token<'_>]) -> Vec<bool> {
    let (mut found, mut open, mut line) = (vec![false; tokens.len()], Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        line += token.breaks;
        if token.text == "{" {
            open.push((index, line));
        } else if let Some((opener, first)) = open.pop_if(|_| token.text == "}") {
            found[opener] = first == line;
        }
    }
    found
}

/// Whether this `;` is all that keeps a `///` comment from documenting the next statement.
fn parts_doc_comment(tokens: &[Token<'_>], index: usize) -> bool {
    let is_doc = |token: &Token<'_>| token.text.starts_with("///");
    let starts_line = index == 0 || tokens[index].breaks > 0;
    let mut rest = tokens[index + 1..].iter().take_while(|token| token.breaks == 0);
    starts_line
        && (tokens[..index].last().is_some_and(is_doc)
            || rest.find(|token| token.text != ";").is_some_and(is_doc))
}

fn are_spaced(first: Token<'_>, second: Token<'_>) -> bool {
    match (first.text, second.text) {
        ("{", "}") | ("(" | "[" | "." | ".." | "..=", _) => false,
        (_, ")" | "]" | "," | ":" | "." | ".." | "..=") => false,
        _ if matches!(first.rule, Rule::negate | Rule::not) => false,
        ("<", _) if first.rule == Rule::type_name => false,
        (_, "<" | ">") => second.rule != Rule::type_name,
        (_, "(") => second.rule == Rule::tuple || second.parent == Rule::clear,
        (_, "[") => second.parent == Rule::only,
        _ => true,
    }
}
