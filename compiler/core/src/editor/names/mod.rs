//! Resolves names by the rules of `expand`, but in all the text: expanding skips the branches
//! that no variant takes, the subgraphs that nothing calls, and all that follows a fault.

mod expr;
mod file;
mod graph;
mod pass;
mod scope;

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Declaration, Index, Kind};
use crate::expand::words;
use crate::limits;
use crate::source::{Sources, Span};
use crate::syntax::ast::{Block, Expr, FileItem, Name, StatementKind};
use crate::unit::Unit;
use scope::{Scope, Space, Table, Tag};

struct Resolver<'a> {
    sources: &'a Sources,
    index: Index,
    globals: FxHashMap<(Kind, &'a str), (Span, &'a FileItem)>,
    /// The graph, then the calls inside one another.
    scopes: Vec<Scope<'a>>,
    /// The one in which names are looked up.
    current: usize,
    /// One for each scope that there has been.
    tables: Vec<Table<'a>>,
    /// The table of each subgraph.
    callees: FxHashMap<&'a str, usize>,
    /// Names that may be declared further down, each with its table and whether it is a guess.
    later: Vec<(Space, &'a Expr, usize, bool)>,
    /// The sections, lists and subgraphs being walked inside one another.
    inside: Vec<Span>,
    /// All that have been, and the sets whose bindings have been looked up.
    walked: FxHashSet<Span>,
    /// The subgraphs walked for the graph's current call, with the options that they were given.
    called: FxHashSet<(Span, Vec<Option<Span>>)>,
    pass: pass::Notes,
    is_guessing: bool,
    nesting: usize,
    steps: u64,
    hole: Option<Span>,
    /// The tables of the scopes that the hole is in.
    hole_tables: FxHashSet<usize>,
}

/// With a `hole`, it also notes the names that are visible there.
pub fn resolve(unit: &Unit, hole: Option<Span>) -> Index {
    let mut resolver = Resolver {
        sources: &unit.sources,
        index: Index::default(),
        globals: FxHashMap::default(),
        scopes: Vec::new(),
        current: 0,
        tables: Vec::new(),
        callees: FxHashMap::default(),
        later: Vec::new(),
        inside: Vec::new(),
        walked: FxHashSet::default(),
        called: FxHashSet::default(),
        pass: pass::Notes::default(),
        is_guessing: false,
        nesting: 0,
        steps: 0,
        hole,
        hole_tables: FxHashSet::default(),
    };
    resolver.unit(unit);
    resolver.resolve_later();
    resolver.note_unscoped_names();
    resolver.index
}

type Visit<'a, T> = fn(&mut Resolver<'a>, &'a T, Span);

impl<'a> Resolver<'a> {
    fn define(&mut self, name: &Name, kind: Kind, whole: Span) {
        self.index.declarations.insert(name.span, Declaration { kind, whole });
    }

    fn link(&mut self, used: Span, declared: Span) {
        let links = if self.is_guessing { &mut self.index.guesses } else { &mut self.index.uses };
        links.insert((used, declared));
    }

    fn twin(&mut self, first: Span, second: Span) {
        if first != second {
            self.index.twins.insert((first, second));
        }
    }

    /// Links a use of a file-level name.
    fn global(&mut self, kind: Kind, name: &str, span: Span) -> Option<&'a FileItem> {
        let &(declared, item) = self.globals.get(&(kind, name))?;
        self.link(span, declared);
        Some(item)
    }

    /// Counts work. Returns whether there may be more.
    fn step(&mut self) -> bool {
        self.steps += 1;
        let goes_on = self.steps <= limits::STEPS && self.nesting <= 4 * limits::NESTING;
        self.index.is_partial |= !goes_on;
        goes_on
    }

    fn block<T>(&mut self, block: &'a Block<T>, visit: Visit<'a, T>) {
        self.nesting += 1;
        for statement in block {
            if !self.step() {
                break;
            }
            self.note_scope(statement.span);
            match &statement.kind {
                StatementKind::Item(item) => visit(self, item, statement.span),
                StatementKind::If(branches) => self.branches(branches, visit),
                StatementKind::For(name, range, body) => {
                    self.expr(range);
                    let start = self.scope().len();
                    self.declare(name, Kind::LoopIndex, statement.span, Tag::Other);
                    self.block(body, visit);
                    self.scope().end_loop(start);
                }
                StatementKind::Broken => self.broken(statement.span),
            }
        }
        self.nesting -= 1;
    }

    fn branches<T>(&mut self, branches: &'a [(Option<Expr>, Block<T>)], visit: Visit<'a, T>) {
        let start = self.scope().len();
        let mut declared = Vec::new();
        for (condition, body) in branches {
            condition.iter().for_each(|condition| self.expr(condition));
            let first = self.scope().len();
            self.block(body, visit);
            declared.push(self.scope().end_branch(first));
        }
        if branches.last().is_some_and(|(condition, _)| condition.is_some()) {
            declared.push(FxHashSet::default());
        }
        self.scope().end_branches(start, &declared);
    }

    /// Walks the body of the section, list or subgraph that is declared at `name`.
    fn splice<T>(&mut self, name: &Name, body: &'a Block<T>, visit: Visit<'a, T>) {
        if !self.inside.contains(&name.span) {
            self.walked.insert(name.span);
            self.inside.push(name.span);
            self.block(body, visit);
            self.inside.pop();
        }
    }

    /// Takes each word of a statement with a syntax error for the likeliest thing of its name.
    fn broken(&mut self, span: Span) {
        use Kind::*;
        self.index.broken.insert(span);
        let (text, was_guessing) = (self.sources.text(span), self.is_guessing);
        self.is_guessing = true;
        for word in words(text) {
            let at = span.part(word.as_ptr().addr() - text.as_ptr().addr(), word.len());
            if self.step() && !self.value(word, at) {
                let kinds = [Record, Subgraph, Section, List, Layout, Set];
                kinds.into_iter().find_map(|kind| self.global(kind, word, at));
            }
        }
        self.is_guessing = was_guessing;
    }
}
