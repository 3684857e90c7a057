//! The names of file-level declarations.

use super::Resolver;
use super::expr::root;
use super::scope::Tag;
use crate::editor::index::Kind;
use crate::source::Span;
use crate::syntax::ast::{Expr, FileItem, Name, Set, StatementKind};
use crate::unit::Unit;

fn declared_by(item: &FileItem) -> Option<(Kind, &Name)> {
    Some(match item {
        FileItem::Use(_) => return None,
        FileItem::Const(name, _) => (Kind::Constant, name),
        FileItem::Record(it) => (Kind::Record, &it.name),
        FileItem::Set(it) => (Kind::Set, &it.name),
        FileItem::Layout(it) => (Kind::Layout, &it.name),
        FileItem::Graph(it) => (Kind::Graph, &it.name),
        FileItem::Subgraph(it) => (Kind::Subgraph, &it.name),
        FileItem::Section(it) => (Kind::Section, &it.name),
        FileItem::Uses(it) => (Kind::List, &it.name),
    })
}

impl<'a> Resolver<'a> {
    pub(super) fn unit(&mut self, unit: &'a Unit) {
        let items = || {
            unit.statements().filter_map(|statement| match &statement.kind {
                StatementKind::Item(FileItem::Graph(_)) if statement.span.file != 0 => None,
                StatementKind::Item(item) => Some((item, statement.span)),
                _ => None,
            })
        };
        for (item, span) in items() {
            let Some((kind, name)) = declared_by(item) else { continue };
            self.define(name, kind, span);
            let first = self.globals.entry((kind, &name.text)).or_insert((name.span, item)).0;
            self.twin(first, name.span);
        }
        for (item, _) in items() {
            self.in_new_scope(|this| this.file_item(item));
        }
        for statement in unit.statements().filter(|it| matches!(it.kind, StatementKind::Broken)) {
            self.in_new_scope(|this| this.broken(statement.span));
        }
        // What is left may use other leftovers, and so gives them their meaning.
        for kind in [Kind::Subgraph, Kind::Section, Kind::List, Kind::Set] {
            self.is_guessing = kind != Kind::Subgraph;
            for (item, _) in items() {
                let is_left =
                    |(own, name): (Kind, &Name)| own == kind && !self.walked.contains(&name.span);
                if declared_by(item).is_some_and(is_left) {
                    self.in_new_scope(|this| this.unused_item(item));
                }
            }
        }
    }

    /// All that means the same wherever the item is used.
    fn file_item(&mut self, item: &'a FileItem) {
        match item {
            FileItem::Use(path) => drop(self.index.paths.insert(path.span, None)),
            FileItem::Const(_, value) => self.expr(value),
            FileItem::Record(record) => {
                self.exprs(&record.size);
                for field in &record.fields {
                    self.define(&field.name, Kind::Field, field.span);
                    self.type_name(&field.ty);
                    self.exprs(&field.offset);
                }
            }
            FileItem::Set(set) => {
                for binding in &set.bindings {
                    self.expr(&binding.number);
                    self.type_arguments(&binding.kind);
                }
            }
            FileItem::Layout(layout) => {
                for (number, set) in &layout.sets {
                    self.expr(number);
                    self.global(Kind::Set, &set.text, set.span);
                }
                layout.push.iter().for_each(|size| self.push_size(size));
            }
            FileItem::Graph(graph) => self.block(&graph.body, Self::graph_item),
            FileItem::Subgraph(_) | FileItem::Section(_) | FileItem::Uses(_) => {}
        }
    }

    fn push_size(&mut self, size: &'a Expr) {
        let record = size
            .word()
            .and_then(|word| self.global(Kind::Record, word, self.name_within(size.span, word)));
        if record.is_none() {
            self.expr(size);
        }
    }

    fn unused_item(&mut self, item: &'a FileItem) {
        match item {
            FileItem::Subgraph(it) => {
                self.subgraph(it, &vec![None::<Tag<'_>>; it.parameters.len()])
            }
            FileItem::Section(it) => self.splice(&it.name, &it.body, Self::graph_item),
            FileItem::Uses(list) => self.unused_list(list),
            FileItem::Set(set) => self.named_bindings(set),
            _ => {}
        }
    }

    /// Links a use of a layout, and what its sets name.
    pub(super) fn layout(&mut self, name: &str, span: Span) {
        let Some(FileItem::Layout(layout)) = self.global(Kind::Layout, name, span) else { return };
        for (_, set) in &layout.sets {
            if let Some(&(_, FileItem::Set(set))) = self.globals.get(&(Kind::Set, &set.text)) {
                self.named_bindings(set);
            }
        }
    }

    /// Each is looked up in this call, or else in the graph.
    fn named_bindings(&mut self, set: &'a Set) {
        self.walked.insert(set.name.span);
        let here = self.current;
        for binding in &set.bindings {
            let Some(resource) = binding.resource.as_ref().filter(|_| self.step()) else {
                continue;
            };
            let name = root(resource).and_then(Expr::word);
            let (may_be_here, is_here) = name.map_or((false, false), |name| self.is_declared(name));
            for scope in may_be_here.then_some(here).into_iter().chain((!is_here).then_some(0)) {
                self.current = scope;
                self.expr(resource);
                binding.sampler.iter().for_each(|it| _ = self.value(&it.text, it.span));
            }
            self.current = here;
        }
    }
}
