//! File-level declarations. They may stand in any order, so each is resolved on first use.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Expander;
use super::scope::{Activation, words};
use super::value::Value;
use crate::diagnostic::{Code, Outcome, Problem};
use crate::ir::abi::{Element, Layout, Set};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{self, FileItem, Name, StatementKind};

#[derive(Default)]
pub struct Globals<'a> {
    pub consts: Namespace<'a, ast::Expr, Value>,
    pub records: Namespace<'a, ast::Record, Element>,
    pub sets: Namespace<'a, ast::Set, Rc<Set<'a>>>,
    pub layouts: Namespace<'a, ast::Layout, Rc<Layout<'a>>>,
    pub subgraphs: Namespace<'a, ast::Subgraph, ()>,
    pub sections: Namespace<'a, ast::Graph, ()>,
    pub lists: Namespace<'a, ast::Uses, ()>,
    graphs: Namespace<'a, ast::Graph, ()>,
    doubts: FxHashSet<&'a str>,
    doubts_all: bool,
    /// Declarations being resolved inside one another.
    depth: usize,
}

impl Globals<'_> {
    pub fn is_in_doubt(&self, name: &str) -> bool {
        self.doubts_all || self.doubts.contains(name)
    }
}

pub struct Namespace<'a, S, T>(IndexMap<&'a str, (Span, &'a S, State<T>), FxBuildHasher>);

enum State<T> {
    Waiting,
    Resolving,
    Done(Option<T>),
}

impl<S, T> Default for Namespace<'_, S, T> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<'a, S, T> Namespace<'a, S, T> {
    fn add(&mut self, kind: &str, name: &'a Name, syntax: &'a S) -> Outcome<()> {
        let first = self.0.entry(&name.text).or_insert((name.span, syntax, State::Waiting)).0;
        if first != name.span {
            return Err(Problem::duplicate(
                format!("the {kind} `{}`", name.text),
                name.span,
                first,
            ));
        }
        Ok(())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().copied()
    }

    pub fn syntax(&self, name: &str) -> Option<&'a S> {
        self.0.get(name).map(|entry| entry.1)
    }
}

type Select<'a, S, T> = for<'g> fn(&'g mut Globals<'a>) -> &'g mut Namespace<'a, S, T>;

impl<'a, 'r> Expander<'a, 'r> {
    pub(super) fn resolve_globals(&mut self) {
        let unit = self.unit;
        let globals = &mut self.globals;
        globals.doubts_all = self.unit.lacks_a_file;
        for statement in unit.statements() {
            let StatementKind::Item(item) = &statement.kind else {
                // Only its head can have declared a name.
                globals.doubts.extend(words(self.unit.sources.text(statement.span)).take(3));
                continue;
            };
            self.report.take(match item {
                FileItem::Const(name, value) => globals.consts.add("constant", name, value),
                FileItem::Record(record) => globals.records.add("record", &record.name, record),
                FileItem::Set(set) => globals.sets.add("set", &set.name, set),
                FileItem::Layout(layout) => globals.layouts.add("layout", &layout.name, layout),
                FileItem::Subgraph(it) => globals.subgraphs.add("subgraph", &it.name, it),
                FileItem::Section(it) => globals.sections.add("section", &it.name, it),
                FileItem::Uses(list) => globals.lists.add("list", &list.name, list),
                FileItem::Graph(graph) if statement.span.file == 0 => {
                    globals.graphs.add("graph", &graph.name, graph)
                }
                FileItem::Graph(_) | FileItem::Use(_) => Ok(()),
            });
        }
        for statement in unit.statements() {
            let outcome = match &statement.kind {
                _ if self.report.should_stop() => return,
                StatementKind::Item(FileItem::Const(name, _)) => {
                    self.file_const(&name.text, name.span).map(drop)
                }
                StatementKind::Item(FileItem::Record(it)) => self.record(&it.name).map(drop),
                StatementKind::Item(FileItem::Set(it)) => self.set(&it.name).map(drop),
                StatementKind::Item(FileItem::Layout(it)) => self.layout(&it.name).map(drop),
                StatementKind::Item(FileItem::Subgraph(it)) => {
                    self.check_parameters(&it.parameters);
                    Ok(())
                }
                _ => Ok(()),
            };
            self.report.take(outcome);
        }
    }

    pub(super) fn file_const(&mut self, name: &str, span: Span) -> Outcome<Value> {
        self.global("constant", name, span, |globals| &mut globals.consts, Self::eval)
    }

    pub(super) fn record(&mut self, name: &Name) -> Outcome<Element> {
        self.global("record", &name.text, name.span, |all| &mut all.records, Self::build_record)
    }

    pub(super) fn set(&mut self, name: &Name) -> Outcome<Rc<Set<'a>>> {
        self.global("set", &name.text, name.span, |all| &mut all.sets, Self::build_set)
    }

    pub(super) fn layout(&mut self, name: &Name) -> Outcome<Rc<Layout<'a>>> {
        self.global("layout", &name.text, name.span, |all| &mut all.layouts, Self::build_layout)
    }

    fn global<S, T: Clone>(
        &mut self,
        kind: &str,
        name: &str,
        used_at: Span,
        select: Select<'a, S, T>,
        build: fn(&mut Self, &'a S) -> Outcome<T>,
    ) -> Outcome<T> {
        let depth = self.globals.depth;
        let namespace = select(&mut self.globals);
        let Some((index, _, (span, syntax, state))) = namespace.0.get_full_mut(name) else {
            let known: Vec<&'a str> = namespace.0.keys().copied().collect();
            let help = "declare it at the top level, or `use` the file that does";
            return Err(self.unknown(kind, name, used_at, known, help));
        };
        match state {
            State::Done(value) => return value.clone().ok_or(Problem::FOLLOW_ON),
            State::Resolving => {
                let message = format!("the {kind} `{name}` is defined by itself");
                return Err(Problem::new(Code::Cycle, message, used_at, "it is needed here")
                    .label(*span, "to work out this")
                    .help("define it without naming itself"));
            }
            State::Waiting if depth >= limits::NESTING => {
                let help = "move each declaration above those that use it";
                return Err(Problem::limit(
                    "declarations waiting for one another",
                    depth,
                    used_at,
                    help,
                ));
            }
            State::Waiting => *state = State::Resolving,
        }
        let syntax = *syntax;
        self.globals.depth += 1;
        self.activations.push(Activation::default());
        let built = build(self, syntax);
        self.activations.pop();
        self.globals.depth -= 1;
        let value = self.report.take(built);
        select(&mut self.globals).0[index].2 = State::Done(value.clone());
        value.ok_or(Problem::FOLLOW_ON)
    }
}
