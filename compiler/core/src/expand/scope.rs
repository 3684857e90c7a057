//! Names in a graph. A call sees only its own and the file's; one without an index lasts for
//! one turn of its loop; `if` opens no scope.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Expander;
use super::value::Value;
use crate::diagnostic::{Outcome, Problem, nearest};
use crate::ir::Term;
use crate::source::Span;
use crate::syntax::ast::{self, Label, Name};
use crate::unit::library_file_with;

/// The words of a statement that was not understood which may be slips for a resource's name.
const WORDS_GUESSED: usize = 16;

/// The graph, or one call of a subgraph.
#[derive(Default)]
pub struct Activation<'a> {
    /// What stands before the names of its passes and resources: `Label.`.
    pub prefix: String,
    /// The calls that led here, outermost first.
    pub calls: Rc<[Span]>,
    /// The name of the graph or subgraph.
    origin: Option<Span>,
    /// The `when`s of those calls together, if they have any.
    pub condition: Option<Term>,
    /// What the branches of each `if` so far declare, whether this variant takes them or not.
    pub conditional: Vec<&'a Name>,
    values: Symbols,
    /// The turns of loops inside one another, each with its index.
    turns: Vec<(i64, Symbols)>,
    lists: FxHashMap<&'a str, &'a ast::Uses>,
    /// The words of statements that were not understood, which they may have declared.
    doubts: FxHashSet<&'a str>,
    /// Whether a section is missing, which may have declared any name.
    pub doubts_all: bool,
}

/// A value is `None` where its declaration failed.
type Symbols = FxHashMap<String, (Option<Value>, Span)>;

impl<'a> Activation<'a> {
    pub fn new(origin: Span, prefix: String, calls: Rc<[Span]>) -> Self {
        Self { prefix, calls, origin: Some(origin), ..Self::default() }
    }

    /// Makes it that of the graph named at `origin`, with no names yet.
    pub fn restart(&mut self, origin: Span) {
        self.values.clear();
        let values = std::mem::take(&mut self.values);
        *self = Self { values, origin: Some(origin), ..Self::default() };
    }

    fn symbols(&self) -> impl Iterator<Item = &Symbols> {
        self.turns.iter().rev().map(|(_, symbols)| symbols).chain([&self.values])
    }

    fn find(&self, name: &str) -> Option<&(Option<Value>, Span)> {
        self.symbols().find_map(|symbols| symbols.get(name))
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

impl<'a> Expander<'a, '_> {
    pub(super) fn activation(&self) -> &Activation<'a> {
        &self.activations[self.activations.len() - 1]
    }

    pub(super) fn activation_mut(&mut self) -> &mut Activation<'a> {
        let innermost = self.activations.len() - 1;
        &mut self.activations[innermost]
    }

    pub(super) fn enter_turn(&mut self, index: i64) {
        self.activation_mut().turns.push((index, Symbols::default()));
    }

    pub(super) fn leave_turn(&mut self) {
        self.activation_mut().turns.pop();
    }

    pub(super) fn qualified(&self, name: &str) -> String {
        [&self.activation().prefix, name].concat()
    }

    /// The name in the plan of what is declared here as `key`.
    pub(super) fn plan_name(&self, key: &str) -> String {
        let mut name = self.qualified(key);
        if !key.ends_with(']') {
            name.extend(self.activation().turns.iter().map(|(index, _)| format!("[{index}]")));
        }
        name
    }

    /// A label with its indices worked out: `Reduce[2]`.
    pub(super) fn key(&mut self, label: &'a Label) -> Outcome<String> {
        let mut key = label.name.text.clone();
        for index in &label.indices {
            key += &format!("[{}]", self.integer(index)?);
        }
        Ok(key)
    }

    pub(super) fn declare(&mut self, name: &Name, value: Outcome<Value>) -> Outcome<()> {
        self.declare_key(name.text.clone(), name.span, value)
    }

    /// Declares `key`, even if its value failed: its uses then fail quietly.
    pub(super) fn declare_key(
        &mut self,
        key: String,
        span: Span,
        value: Outcome<Value>,
    ) -> Outcome<()> {
        let activation = self.activation_mut();
        if let Some(&(_, first)) = activation.find(&key) {
            return Err(Problem::duplicate(format!("the name `{key}`"), span, first));
        }
        let symbols = match activation.turns.last_mut() {
            Some((_, symbols)) if !key.ends_with(']') => symbols,
            _ => &mut activation.values,
        };
        symbols.insert(key, (value.as_ref().ok().cloned(), span));
        value.map(drop)
    }

    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.activation().find(name).is_some() || self.globals.consts.contains(name)
    }

    pub(super) fn declaration_of(&self, name: &str) -> Option<Span> {
        self.activation().find(name).map(|&(_, span)| span)
    }

    /// The value of a name in the graph or call, if it has one.
    pub(super) fn local(&self, name: &str) -> Option<&Value> {
        self.activation().find(name)?.0.as_ref()
    }

    pub(super) fn visible_names(&self) -> impl Iterator<Item = &str> {
        let locals = self.activation().symbols().flat_map(|symbols| symbols.keys());
        locals.map(String::as_str).chain(self.globals.consts.names())
    }

    pub(super) fn look_up(&mut self, name: &str, span: Span) -> Outcome<Value> {
        if let Some((value, _)) = self.activation().find(name) {
            return value.clone().ok_or(Problem::FOLLOW_ON);
        }
        if self.globals.consts.contains(name) {
            return self.file_const(name, span);
        }
        let is_above = |declared: &&&Name| declared.text == name && declared.span < span;
        if let Some(skipped) = self.activation().conditional.iter().find(is_above) {
            let problem = self.unknown(
                "name",
                name,
                span,
                [],
                "put this under the same `if`, or declare it in every branch",
            );
            return Err(problem.label(skipped.span, "only other variants declare it"));
        }
        let problem =
            self.unknown("name", name, span, self.visible_names(), "declare it above this line");
        Err(match self.activations[0].find(name) {
            Some(&(_, outside)) => problem
                .label(outside, "this is outside the subgraph")
                .help("a subgraph sees only its parameters and what its file declares: pass it in"),
            None => problem,
        })
    }

    /// [`Problem::unknown`], unless a statement that was not understood may have declared it.
    pub(super) fn unknown<'k>(
        &self,
        kind: &str,
        name: &str,
        span: Span,
        known: impl IntoIterator<Item = &'k str>,
        otherwise: &str,
    ) -> Problem {
        let root = words(name).next().unwrap_or(name);
        let activation = self.activation();
        if activation.doubts_all
            || activation.doubts.contains(root)
            || self.globals.is_in_doubt(root)
        {
            return Problem::FOLLOW_ON;
        }
        // One declaration mends every use in a graph or a subgraph.
        let problem = Problem::unknown(kind, name, span, [], otherwise)
            .about(format!("{:?} {kind} {root}", activation.origin))
            .anywhere();
        if self.report.has(&problem) {
            return problem;
        }
        match library_file_with(name).filter(|_| matches!(kind, "type" | "subgraph")) {
            Some(file) => problem.help(format!("add `use \"{file}\"` at the top level")),
            None => problem.guess(name, known, otherwise),
        }
    }

    /// Notes that the statement at `span` was left out, so that nothing is blamed for its absence.
    pub(super) fn doubt(&mut self, span: Span) {
        let text = self.unit.sources.text(span);
        self.excuse(span);
        for word in words(text).take(WORDS_GUESSED) {
            if let Some(list) = self.known_list(word) {
                list.body.iter().for_each(|statement| self.excuse(statement.span));
            } else if !self.is_declared(word) && !self.activation().doubts.contains(word) {
                self.steps += self.visible_names().count() as u64 / WORDS_GUESSED as u64;
                self.excuse_nearest(word);
            }
        }
        self.names.doubts.extend(words(text).map(str::to_owned));
        self.activation_mut().doubts.extend(words(text));
    }

    /// Excuses the resource that `name` is a slip for. Returns whether there is one.
    pub(super) fn excuse_nearest(&mut self, name: &str) -> bool {
        let meant = nearest(name, self.visible_names()).and_then(|meant| self.local(meant));
        let Some(&Value::Resource(meant)) = meant else { return false };
        self.frame.excused.insert(meant.slice.resource);
        true
    }

    /// Notes that the resources named at `span` may have been meant to be written there.
    pub(super) fn excuse(&mut self, span: Span) {
        self.frame.note_gap();
        for word in words(self.unit.sources.text(span)) {
            self.steps += 1;
            if let Some(&Value::Resource(target)) = self.local(word) {
                self.frame.excused.insert(target.slice.resource);
            }
        }
    }

    pub(super) fn declare_list(&mut self, list: &'a ast::Uses) -> Outcome<()> {
        match self.activation_mut().lists.insert(&list.name.text, list) {
            Some(first) if first.name.span != list.name.span => {
                let what = format!("the list `{}`", list.name.text);
                Err(Problem::duplicate(what, list.name.span, first.name.span))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn section(&mut self, name: &Name) -> Outcome<&'a ast::Block<ast::GraphItem>> {
        let section = self.globals.sections.syntax(&name.text).map(|section| &section.body);
        section.ok_or_else(|| {
            let (known, help) =
                (self.globals.sections.names(), "declare it as `section NAME { … }`");
            let problem = self.unknown("section", &name.text, name.span, known, help);
            self.frame.note_gap();
            self.frame.lost_writes = usize::MAX / 2;
            self.activation_mut().doubts_all = true;
            problem
        })
    }

    fn known_list(&self, name: &str) -> Option<&'a ast::Uses> {
        self.activation().lists.get(name).copied().or_else(|| self.globals.lists.syntax(name))
    }

    pub(super) fn list(&self, name: &Name) -> Outcome<&'a ast::Uses> {
        let local = &self.activation().lists;
        self.known_list(&name.text).ok_or_else(|| {
            let known = local.keys().copied().chain(self.globals.lists.names());
            self.unknown("list", &name.text, name.span, known, "declare it as `uses NAME { … }`")
        })
    }
}
