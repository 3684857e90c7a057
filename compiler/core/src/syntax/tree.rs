//! The parser's pairs in one flat array, which is far cheaper to walk than pest's own iterators.

use pest::Token;
use pest::iterators::Pair;

use super::Rule;
use crate::source::Span;

#[derive(Clone, Copy)]
struct Entry {
    rule: Rule,
    start: u32,
    end: u32,
    /// The index after its last descendant.
    next: u32,
}

/// The pairs of one file, each before those inside it.
pub struct Tree<'t> {
    pub text: &'t str,
    pub file: u32,
    entries: Vec<Entry>,
}

/// One pair.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub tree: &'t Tree<'t>,
    index: u32,
}

impl<'t> Tree<'t> {
    pub fn new(root: Pair<'t, Rule>, text: &'t str, file: u32) -> Self {
        let tokens = root.tokens();
        let (mut entries, mut open) = (Vec::with_capacity(tokens.len() / 2), Vec::new());
        for token in tokens {
            match token {
                Token::Start { rule, pos } => {
                    open.push(entries.len());
                    entries.push(Entry { rule, start: pos.pos() as u32, end: 0, next: 0 });
                }
                Token::End { pos, .. } => {
                    let next = entries.len() as u32;
                    let entry = &mut entries[open.pop().expect("pest's tokens are balanced")];
                    // A token takes the spaces after it, which are no part of its span.
                    let length =
                        text.as_bytes()[entry.start as usize..pos.pos()].trim_ascii_end().len();
                    (entry.end, entry.next) = (entry.start + length as u32, next);
                }
            }
        }
        Self { text, file, entries }
    }

    pub fn root(&'t self) -> Node<'t> {
        Node { tree: self, index: 0 }
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> Entry {
        self.tree.entries[self.index as usize]
    }

    pub fn rule(self) -> Rule {
        self.entry().rule
    }

    pub fn span(self) -> Span {
        Span { file: self.tree.file, start: self.entry().start, end: self.entry().end }
    }

    pub fn text(self) -> &'t str {
        &self.tree.text[self.entry().start as usize..self.entry().end as usize]
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.child_after(None), move |&child| self.child_after(Some(child)))
    }

    /// The pair inside this one that follows `child`, or with `None` the first.
    pub fn child_after(self, child: Option<Self>) -> Option<Self> {
        let index = child.map_or(self.index + 1, |child| child.entry().next);
        (index < self.entry().next).then_some(Self { index, ..self })
    }
}
