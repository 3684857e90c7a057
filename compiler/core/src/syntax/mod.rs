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
mod size;
mod tokens;
mod tree;

use std::cmp::Ordering;

use pest::Parser;

use crate::diagnostic::{Code, Problem, Report};
use crate::source::Span;
use ast::{FileItem, Statement, StatementKind};
use comments::without_block_comments;
pub use context::{Wanted, wanted_at_hole};
use cursor::Builder;
pub use format::format;
pub use size::Size;
use size::check_nesting;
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
    if report.should_stop() {
        return None;
    }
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
