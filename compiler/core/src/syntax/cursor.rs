//! Walks the parser's pairs: blocks of statements, and the parts of one statement.

use std::cmp::Ordering;

use super::Rule;
use super::ast::{Block, Keyword, Name, Statement, StatementKind};
use super::expected::expected;
use super::tree::Node;
use crate::diagnostic::{Outcome, Problem, Report};
use crate::limits;
use crate::source::Span;

pub struct Builder<'t, 'r> {
    pub tree: &'t super::Tree<'t>,
    /// How the number of `{` in the text compares with that of `}`.
    pub braces: Ordering,
    pub report: &'r mut Report,
}

/// The parts of one pair. Taking one that marks something missing gives the syntax error.
pub struct Parts<'t> {
    pub whole: Node<'t>,
    head: Option<Node<'t>>,
}

impl<'t> Parts<'t> {
    pub fn of(whole: Node<'t>) -> Self {
        Self { whole, head: whole.child_after(None) }
    }

    pub fn peek(&self) -> Option<Rule> {
        self.head.map(Node::rule)
    }

    fn len(&self) -> usize {
        std::iter::successors(self.head, |&part| self.whole.child_after(Some(part))).count()
    }

    fn advance(&mut self) -> Option<Node<'t>> {
        let node = self.head?;
        self.head = self.whole.child_after(Some(node));
        Some(node)
    }

    /// The next part, if there is one.
    pub fn more(&mut self) -> Outcome<Option<Node<'t>>> {
        let Some(node) = self.advance() else { return Ok(None) };
        expected(node, self.whole).map_or(Ok(Some(node)), Err)
    }

    /// The next part, which the grammar guarantees.
    pub fn next(&mut self) -> Outcome<Node<'t>> {
        Ok(self.more()?.expect("the grammar puts a part, or the mark of its absence, here"))
    }

    /// The next part, if it matched `rule`.
    pub fn take(&mut self, rule: Rule) -> Option<Node<'t>> {
        (self.peek() == Some(rule)).then(|| self.advance())?
    }

    /// Builds from the parts of the next part, all of which `build` must take.
    pub fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let node = self.next()?;
        Parts::of(node).whole(build)
    }

    /// Builds from these parts, then makes sure that no error follows those that `build` took.
    pub fn whole<T>(mut self, build: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let built = build(&mut self)?;
        self.more()?;
        Ok(built)
    }

    /// `build`'s result if any part is left.
    pub fn optional<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        self.peek().map(|_| build(self)).transpose()
    }

    /// `build`'s results until no part is left.
    pub fn all<T>(&mut self, mut build: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut built = Vec::with_capacity(self.len());
        while self.peek().is_some() {
            built.push(build(self)?);
        }
        Ok(built)
    }

    /// [`Parts::nested`] for as long as the next part matched `rule`.
    pub fn each<T>(
        &mut self,
        rule: Rule,
        mut build: impl FnMut(&mut Self, Span) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let mut built = Vec::new();
        while let Some(node) = self.take(rule) {
            let span = node.span();
            built.push(Parts::of(node).whole(|parts| build(parts, span))?);
        }
        Ok(built)
    }

    pub fn name(&mut self) -> Outcome<Name> {
        let node = self.next()?;
        if node.rule() == Rule::word && node.text().len() > limits::NAME_BYTES {
            return Err(Problem::limit(
                "bytes in a name",
                limits::NAME_BYTES,
                node.span(),
                "shorten it",
            ));
        }
        let text =
            if node.rule() == Rule::string { node.text().trim_matches('"') } else { node.text() };
        Ok(Name { text: text.to_owned(), span: node.span() })
    }

    pub fn keyword<K: Keyword>(&mut self) -> Outcome<K> {
        let word = self.next()?.text();
        let known = K::WORDS.iter().find(|(known, _)| *known == word);
        Ok(known.expect("the grammar's keywords are all listed").1)
    }
}

/// Builds one kind of block's statement from its rule and parts.
pub type ItemBuilder<'t, 'r, T> = fn(&mut Builder<'t, 'r>, Rule, &mut Parts<'t>) -> Outcome<T>;

impl<'t, 'r> Builder<'t, 'r> {
    /// The next part as a block.
    pub fn body<T>(
        &mut self,
        parts: &mut Parts<'t>,
        item: ItemBuilder<'t, 'r, T>,
    ) -> Outcome<Block<T>> {
        let node = parts.next()?;
        let mut inside = Parts::of(node);
        if inside.peek() == Some(Rule::want_open) {
            inside.more()?;
        }
        Ok(self.block(node, item))
    }

    pub fn block<T>(&mut self, node: Node<'t>, item: ItemBuilder<'t, 'r, T>) -> Block<T> {
        let mut nodes = Parts::of(node);
        let mut block: Block<T> = Vec::with_capacity(nodes.len());
        while let Some(rule) = nodes.peek().filter(|&rule| rule != Rule::EOI) {
            if self.report.should_stop() {
                break;
            }
            let mut span = nodes.head.unwrap_or(node).span();
            let mut built = nodes.nested(|parts| self.statement(rule, parts, item));
            if rule == Rule::want_close {
                // An `if` or a `for` above may be what lacks it, and have taken in what follows.
                if let Some(Statement {
                    kind: kind @ (StatementKind::If(_) | StatementKind::For(..)),
                    span,
                }) = block.last_mut()
                {
                    let head = Span {
                        end: span.start + 2 + u32::from(matches!(kind, StatementKind::For(..))),
                        ..*span
                    };
                    built = built.map_err(|problem| {
                        problem.label(head, "unless the `}` of this is missing")
                    });
                    *kind = StatementKind::Broken;
                }
            } else if rule == Rule::want_file_item && self.braces.is_lt() {
                // One `}` too many leaves all the rest of its block outside.
                let help = "a `}` too many has closed the graph: remove it";
                built = built.map_err(|problem| {
                    problem.help(help).about(self.tree.file.to_string()).anywhere()
                });
            }
            if nodes.peek() == Some(Rule::want_end) {
                span = nodes.head.map_or(span, |node| span.to(node.span()));
                let end = nodes.more();
                built = built.and_then(|kind| end.map(|_| kind));
            }
            let kind = built.unwrap_or_else(|problem: Problem| {
                self.report.add(problem);
                StatementKind::Broken
            });
            block.push(Statement { kind, span });
        }
        block
    }

    fn statement<T>(
        &mut self,
        rule: Rule,
        parts: &mut Parts<'t>,
        item: ItemBuilder<'t, 'r, T>,
    ) -> Outcome<StatementKind<T>> {
        Ok(match rule {
            Rule::graph_if | Rule::pass_if | Rule::pipeline_if => {
                StatementKind::If(parts.all(|parts| {
                    let has_condition = matches!(parts.peek(), Some(Rule::expr | Rule::want_value));
                    let condition = has_condition.then(|| parts.expr()).transpose()?;
                    Ok((condition, self.body(parts, item)?))
                })?)
            }
            Rule::graph_for | Rule::pass_for => {
                StatementKind::For(parts.name()?, Box::new(parts.expr()?), self.body(parts, item)?)
            }
            _ => StatementKind::Item(item(self, rule, parts)?),
        })
    }
}
