//! Text to syntax tree. `rgraph.pest` is the grammar; the rest builds the tree from its pairs.

pub mod ast;
mod comments;
mod context;
mod cursor;
mod expected;
mod expr;
mod format;
mod items;
mod pass;
mod tokens;
mod tree;

use std::cmp::Ordering;

use pest::Parser;

use crate::diagnostic::{Code, Outcome, Problem, Report};
use crate::limits;
use crate::source::Span;
use ast::{FileItem, Statement, StatementKind};
use comments::without_block_comments;
pub use context::{Wanted, wanted_at_hole};
use cursor::Builder;
pub use format::format;
use tree::Tree;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "syntax/rgraph.pest"]
    pub struct Grammar;
}

use grammar::{Grammar, Rule};

/// Parses a file. A statement with a syntax error is reported, and kept as `Broken`.
pub fn parse(text: &str, file: u32, report: &mut Report) -> ast::Block<FileItem> {
    let whole = Span { file, start: 0, end: text.len() as u32 };
    let unread = || vec![Statement { kind: StatementKind::Broken, span: whole }];
    let text = without_block_comments(text, file, report);
    parse_tree(&text, file, report).map_or_else(unread, |(_, block)| block)
}

/// The same, with the pairs that it was built from. `None` if the text is past a limit.
fn parse_tree<'t>(
    text: &'t str,
    file: u32,
    report: &mut Report,
) -> Option<(Tree<'t>, ast::Block<FileItem>)> {
    let whole = check_nesting(text, file).and_then(|braces| {
        let rule = match braces {
            Ordering::Equal => Rule::file,
            Ordering::Greater => Rule::unclosed_file,
            Ordering::Less => Rule::unopened_file,
        };
        // The grammar accepts any text, so only the parser's own resource guards can fail.
        let pair = Grammar::parse(rule, text).ok().and_then(|mut pairs| pairs.next());
        pair.map(|pair| (pair, braces)).ok_or_else(|| {
            let start = Span { file, start: 0, end: 0 };
            Problem::new(Code::Limit, "the file is too involved to parse", start, "in this file")
                .help("nest blocks and brackets less deeply")
        })
    });
    let (pair, braces) = report.take(whole)?;
    let tree = Tree::new(pair, text, file);
    let mut block = Builder { tree: &tree, braces, report }.block(tree.root(), Builder::file_item);
    adopt_strays(&mut block);
    Some((tree, block))
}

/// What is not understood below a graph may be statements that were meant for it.
fn adopt_strays(block: &mut ast::Block<FileItem>) {
    let mut above = None;
    for Statement { kind, span } in block {
        match kind {
            StatementKind::Item(FileItem::Graph(graph)) => above = Some(&mut graph.body),
            StatementKind::Item(FileItem::Subgraph(subgraph)) => above = Some(&mut subgraph.body),
            StatementKind::Broken => above
                .iter_mut()
                .for_each(|body| body.push(Statement { kind: StatementKind::Broken, span: *span })),
            _ => above = None,
        }
    }
}

/// The parser recurses at each bracket, so their depth is bounded before it runs. Compares the
/// number of `{` with that of `}`.
fn check_nesting(text: &str, file: u32) -> Outcome<Ordering> {
    let mut open = 0_isize;
    let bytes = text.as_bytes();
    let (mut blocks, mut brackets, mut angles, mut at) = (0_usize, 0_usize, 0_usize, 0);
    let line_end = |from: usize, quote: u8| {
        let ends = |byte: &u8| [b'\n', b'\r', quote].contains(byte);
        bytes[from..].iter().position(ends).map_or(bytes.len(), |length| from + length)
    };
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'/' if bytes.get(at + 1) == Some(&b'/') => at = line_end(at, b'\n') - 1,
            b'"' => {
                at = Some(line_end(at + 1, b'"'))
                    .filter(|&end| bytes.get(end) == Some(&b'"'))
                    .unwrap_or(at)
            }
            b'{' => (open, blocks, brackets) = (open + 1, blocks + 1, 0),
            b'}' => (open, blocks, brackets) = (open - 1, blocks.saturating_sub(1), 0),
            b'(' | b'[' => brackets += 1,
            b')' | b']' => brackets = brackets.saturating_sub(1),
            b'<' => angles += 1,
            // None of these stands between the `<`s of one type.
            b'\n' | b'\r' | b';' | b'&' | b'|' | b',' | b'>' => angles = 0,
            _ => {}
        }
        if blocks.max(brackets).max(angles) > limits::NESTING {
            let span = Span { file, start: at as u32, end: at as u32 + 1 };
            let help =
                "close the brackets above, or name the inner part with `const` or `subgraph`";
            return Err(Problem::limit("brackets inside one another", limits::NESTING, span, help));
        }
        at += 1;
    }
    Ok(open.cmp(&0))
}
