//! The names of a graph or a call, in all its variants at once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolver;
use crate::editor::index::{Kind, Visible};
use crate::source::Span;
use crate::syntax::ast::{ExprKind, FileItem, Name, Selector, Uses};

/// The declarations of one name that a use is linked to, at most. Twins join the others.
const REACH: usize = 64;

/// As much of a value as decides what a word beside it means.
#[derive(Clone, Copy)]
pub enum Tag<'a> {
    Other,
    Format,
    /// An option, with its choices.
    Choice(&'a [Name]),
    List(&'a Uses),
}

/// Lists and values may share a name.
type Key<'a> = (bool, &'a str);

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    key: Key<'a>,
    pub span: Span,
    pub tag: Tag<'a>,
    presence: Presence,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    /// Every variant that gets here has the name.
    Sure,
    Maybe,
    /// It is in another branch of the same `if`.
    Hidden,
    /// Its loop has ended.
    Gone,
}

/// The names that are declared above their use.
#[derive(Default)]
pub struct Scope<'a> {
    entries: Vec<Entry<'a>>,
    by_key: FxHashMap<Key<'a>, Vec<usize>>,
    pub table: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    /// Passes and calls.
    Pass,
    /// Values with an index, which a later turn of a loop may name above their declaration.
    Indexed,
    Group,
}

/// The names of a scope that may be used anywhere in it; each call with its subgraph.
pub type Table<'a> = FxHashMap<(Space, &'a str), Vec<(Span, Option<&'a str>)>>;

impl<'a> Scope<'a> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// What `key` may mean here, and whether it is sure to mean one of those.
    fn find(&self, key: Key<'a>) -> (Vec<Entry<'a>>, bool) {
        let all = self.by_key.get(&key).into_iter().flatten().rev().take(REACH);
        let found: Vec<_> =
            all.map(|&at| self.entries[at]).filter(|it| it.presence != Presence::Hidden).collect();
        let is_sure = found.iter().any(|entry| entry.presence == Presence::Sure);
        (found, is_sure)
    }

    /// Hides what was declared since `start`, and gives the names that the branch surely has.
    pub fn end_branch(&mut self, start: usize) -> FxHashSet<Key<'a>> {
        let mut sure = FxHashSet::default();
        for entry in self.entries[start..].iter_mut().filter(|it| it.presence != Presence::Gone) {
            sure.extend((entry.presence == Presence::Sure).then_some(entry.key));
            entry.presence = Presence::Hidden;
        }
        sure
    }

    pub fn end_branches(&mut self, start: usize, branches: &[FxHashSet<Key<'a>>]) {
        let mut counts = FxHashMap::<_, usize>::default();
        branches.iter().flatten().for_each(|key| *counts.entry(key).or_default() += 1);
        for entry in self.entries[start..].iter_mut().filter(|it| it.presence != Presence::Gone) {
            let is_in_all = counts.get(&entry.key) == Some(&branches.len());
            entry.presence = if is_in_all { Presence::Sure } else { Presence::Maybe };
        }
    }

    /// Values last for one turn. Lists stay, if there is a turn.
    pub fn end_loop(&mut self, start: usize) {
        for entry in self.entries[start..].iter_mut().filter(|it| it.presence != Presence::Gone) {
            let (is_list, _) = entry.key;
            entry.presence = if is_list { Presence::Maybe } else { Presence::Gone };
            self.by_key.get_mut(&entry.key).filter(|_| !is_list).map(Vec::pop);
        }
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn scope(&mut self) -> &mut Scope<'a> {
        &mut self.scopes[self.current]
    }

    pub(super) fn in_new_scope(&mut self, walk: impl FnOnce(&mut Self)) {
        self.scopes.push(Scope { table: self.tables.len(), ..Scope::default() });
        self.tables.push(Table::default());
        let outer = std::mem::replace(&mut self.current, self.scopes.len() - 1);
        walk(self);
        self.scopes.pop();
        self.current = outer;
    }

    pub(super) fn declare(&mut self, name: &'a Name, kind: Kind, whole: Span, tag: Tag<'a>) {
        self.define(name, kind, whole);
        let (key, scope) = ((kind == Kind::List, name.text.as_str()), self.scope());
        let places = scope.by_key.entry(key).or_default();
        let earlier = places.last().map(|&at| scope.entries[at].span);
        places.push(scope.entries.len());
        scope.entries.push(Entry { key, span: name.span, tag, presence: Presence::Sure });
        earlier.into_iter().for_each(|earlier| self.twin(earlier, name.span));
    }

    pub(super) fn declare_anywhere(
        &mut self,
        space: Space,
        name: &'a Name,
        callee: Option<&'a str>,
    ) {
        let table = self.scope().table;
        let all = self.tables[table].entry((space, &name.text)).or_default();
        let earlier = all.last().map(|known| known.0);
        all.push((name.span, callee));
        earlier.into_iter().for_each(|earlier| self.twin(earlier, name.span));
    }

    pub(super) fn locals(&self, name: &'a str) -> (Vec<Entry<'a>>, bool) {
        self.scopes[self.current].find((false, name))
    }

    /// Whether `name` is a value here in some variant, and whether in all.
    pub(super) fn is_declared(&self, name: &'a str) -> (bool, bool) {
        let (found, is_sure) = self.locals(name);
        let is_global = self.globals.contains_key(&(Kind::Constant, name));
        (is_global || !found.is_empty(), is_global || is_sure)
    }

    /// Links a use of a value. Returns whether there is one of that name.
    pub(super) fn value(&mut self, name: &'a str, span: Span) -> bool {
        let (found, is_sure) = self.locals(name);
        found.iter().for_each(|entry| self.link(span, entry.span));
        is_sure || self.global(Kind::Constant, name, span).is_some() || !found.is_empty()
    }

    /// Links a use of a list, and gives all that it may mean.
    pub(super) fn lists(&mut self, name: &'a Name) -> Vec<&'a Uses> {
        let (found, is_sure) = self.scope().find((true, &name.text));
        let mut lists = Vec::new();
        for entry in found {
            self.link(name.span, entry.span);
            lists.extend(if let Tag::List(list) = entry.tag { Some(list) } else { None });
        }
        if !is_sure
            && let Some(FileItem::Uses(list)) = self.global(Kind::List, &name.text, name.span)
        {
            lists.push(list);
        }
        lists
    }

    pub(super) fn resolve_later(&mut self) {
        for (space, expr, table, is_guess) in std::mem::take(&mut self.later) {
            self.is_guessing = is_guess;
            self.follow(space, &expr.kind, expr.span, table);
        }
    }

    /// Links each name of a path such as `Bloom.Down[2]`. Gives the tables of what it calls.
    fn follow(&mut self, space: Space, path: &'a ExprKind, span: Span, table: usize) -> Vec<usize> {
        let (tables, name, span) = match path {
            ExprKind::Name(name) => (vec![table], name, self.name_within(span, name)),
            ExprKind::Select(base, selector) => {
                let tables = self.follow(space, &base.kind, base.span, table);
                let Selector::Member(name) = &**selector else { return tables };
                (tables, &name.text, name.span)
            }
            _ => return Vec::new(),
        };
        let declared = tables.iter().filter_map(|&table| self.tables[table].get(&(space, name)));
        let found: Vec<_> = declared.flatten().take(REACH).copied().collect();
        found.iter().for_each(|&(declared, _)| self.link(span, declared));
        found.iter().filter_map(|(_, callee)| self.callees.get(callee.as_ref()?).copied()).collect()
    }

    /// Notes the names of this scope, if the hole is in `statement`.
    pub(super) fn note_scope(&mut self, statement: Span) {
        let holds = |hole: Span| {
            hole.file == statement.file && (statement.start..statement.end).contains(&hole.start)
        };
        let scope = &self.scopes[self.current];
        if !self.hole.is_some_and(holds) {
            return;
        }
        self.hole_tables.insert(scope.table);
        self.steps += scope.len() as u64;
        let is_present = |it: &&Entry<'_>| matches!(it.presence, Presence::Sure | Presence::Maybe);
        for entry in scope.entries.iter().filter(is_present) {
            self.index.visible.insert(Visible { name: entry.span, owner: None });
            if let Tag::Choice(choices) = entry.tag {
                let owner = Some(entry.span);
                self.index
                    .visible
                    .extend(choices.iter().map(|it| Visible { name: it.span, owner }));
            }
        }
    }

    /// Notes the names that the hole sees wherever in its scope it is.
    pub(super) fn note_unscoped_names(&mut self) {
        let visible = &mut self.index.visible;
        for &(name, item) in self.globals.values().filter(|_| self.hole.is_some()) {
            visible.insert(Visible { name, owner: None });
            if let FileItem::Subgraph(subgraph) = item {
                let names = subgraph.parameters.iter().map(|parameter| parameter.name.span);
                visible.extend(names.map(|part| Visible { name: part, owner: Some(name) }));
            }
        }
        for &(name, callee) in
            self.hole_tables.iter().flat_map(|&it| self.tables[it].values()).flatten()
        {
            visible.insert(Visible { name, owner: None });
            let inner =
                callee.and_then(|callee| self.callees.get(callee)).map(|&it| &self.tables[it]);
            let passes =
                inner.into_iter().flatten().filter(|((space, _), _)| *space == Space::Pass);
            visible.extend(passes.map(|(_, all)| Visible { name: all[0].0, owner: Some(name) }));
        }
    }
}
