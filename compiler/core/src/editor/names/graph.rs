//! The names in the statements of a graph.

use super::Resolver;
use super::expr::root;
use super::scope::{Space, Tag};
use crate::editor::index::Kind;
use crate::source::Span;
use crate::syntax::ast::*;

impl<'a> Resolver<'a> {
    pub(super) fn graph_item(&mut self, item: &'a GraphItem, span: Span) {
        match item {
            GraphItem::Option { name, choices, default } => {
                let tag = self.choices(choices, default.as_ref(), span);
                self.declare(name, Kind::Option, span, tag);
            }
            GraphItem::Flag(name) => self.declare(name, Kind::Flag, span, Tag::Other),
            GraphItem::Param(param) => {
                self.exprs(param.bounds.iter().chain([&param.default]));
                self.declare(&param.name, Kind::Param, span, Tag::Other);
            }
            GraphItem::Const(name, value) => {
                self.expr(value);
                self.note_argument(name, value);
                self.declare(name, Kind::Constant, span, self.tag(value));
            }
            GraphItem::Extent { label, value, .. } => {
                self.exprs(value);
                self.labelled(label, Kind::Extent, span);
            }
            GraphItem::Rect(name, within) => {
                self.expr(within);
                self.declare(name, Kind::Rect, span, Tag::Other);
            }
            GraphItem::Sampler(name, words) => {
                self.settings("sampler", words);
                self.declare(name, Kind::Sampler, span, Tag::Other);
            }
            GraphItem::Resource(resource) => self.resource(resource, span),
            GraphItem::Call { label, subgraph, arguments, condition } => {
                self.exprs(label.indices.iter().chain(condition.as_deref()));
                self.define(&label.name, Kind::Call, span);
                self.declare_anywhere(Space::Pass, &label.name, Some(&subgraph.text));
                self.call(subgraph, arguments);
            }
            GraphItem::Assert(claim) => self.assertion(claim),
            GraphItem::Uses(list) => {
                self.declare(&list.name, Kind::List, span, Tag::List(list));
                // In case that no pass uses it. Where one does, that decides.
                let was_guessing = std::mem::replace(&mut self.is_guessing, true);
                self.unused_list(list);
                self.is_guessing = was_guessing;
            }
            GraphItem::UseSection(name) => {
                if let Some(FileItem::Section(it)) =
                    self.global(Kind::Section, &name.text, name.span)
                {
                    self.splice(&it.name, &it.body, Self::graph_item);
                }
            }
            GraphItem::Pass(pass) => {
                self.exprs(&pass.label.indices);
                self.define(&pass.label.name, Kind::Pass, span);
                self.declare_anywhere(Space::Pass, &pass.label.name, None);
                self.block(&pass.body, Self::pass_item);
                self.end_pass(false);
            }
        }
    }

    fn choices(&mut self, choices: &'a [Name], default: Option<&Name>, span: Span) -> Tag<'a> {
        let is_number = |choice: &Name| choice.text.starts_with(|c: char| c.is_ascii_digit());
        let words: Vec<_> = choices.iter().map(|choice| choice.text.as_str()).collect();
        if matches!(words[..], ["bool"] | ["false", "true"]) || choices.iter().all(is_number) {
            return Tag::Other;
        }
        for choice in choices.iter().filter(|choice| !is_number(choice)) {
            self.define(choice, Kind::Choice, span);
            if let Some(default) = default.filter(|default| default.text == choice.text) {
                self.link(default.span, choice.span);
            }
        }
        Tag::Choice(choices)
    }

    fn labelled(&mut self, label: &'a Label, kind: Kind, span: Span) {
        self.exprs(&label.indices);
        if label.indices.is_empty() {
            return self.declare(&label.name, kind, span, Tag::Other);
        }
        self.define(&label.name, kind, span);
        self.declare_anywhere(Space::Indexed, &label.name, None);
    }

    fn resource(&mut self, resource: &'a Resource, span: Span) {
        match &resource.shape {
            Shape::Image { format, extent } => {
                self.format(format);
                self.expr(extent);
            }
            Shape::Buffer(ty) => self.type_name(ty),
            Shape::AccelerationStructure => {}
        }
        for (property, at) in &resource.properties {
            match property {
                Property::Mips(count) => self.exprs(count),
                Property::Layers(count) | Property::Samples(count) => self.expr(count),
                Property::Initial(values) => self.exprs(values),
                Property::Owner(owner) => self.pass_name(owner),
                Property::Group(name) => {
                    self.define(name, Kind::Group, *at);
                    self.declare_anywhere(Space::Group, name, None);
                }
                Property::Cube | Property::From(_) | Property::To(_) => {}
            }
        }
        // A history with no `group` is in one of its own name, which others may join.
        let has_group = resource.properties.iter().any(|it| matches!(it.0, Property::Group(_)));
        if resource.ownership == Ownership::History && !has_group {
            self.declare_anywhere(Space::Group, &resource.label.name, None);
        }
        self.labelled(&resource.label, Kind::Resource, span);
    }

    /// Notes that `name` stands for a part of the resource that `value` starts from, if any.
    fn note_argument(&mut self, name: &Name, value: &'a Expr) {
        let is_measure =
            |expr: &Expr| matches!(&expr.kind, ExprKind::Call(it, _) if it.text != "previous");
        let given = root(value).filter(|_| !is_measure(value)).and_then(Expr::word);
        for entry in given.map(|given| self.locals(given).0).unwrap_or_default() {
            self.index.arguments.insert((name.span, entry.span));
        }
    }

    fn call(&mut self, name: &'a Name, arguments: &'a [(Name, Expr)]) {
        let Some(FileItem::Subgraph(subgraph)) = self.global(Kind::Subgraph, &name.text, name.span)
        else {
            return self.exprs(arguments.iter().map(|(_, value)| value));
        };
        let parameters = &subgraph.parameters;
        self.steps += (parameters.len() * arguments.len()) as u64;
        if !self.step() {
            return;
        }
        let mut tags = vec![None; parameters.len()];
        for (argument, value) in arguments {
            let Some(at) = parameters.iter().position(|it| it.name.text == argument.text) else {
                self.expr(value);
                continue;
            };
            self.link(argument.span, parameters[at].name.span);
            self.note_argument(&parameters[at].name, value);
            tags[at] = Some(self.argument(&parameters[at], value));
        }
        // Another call inside the same one of the graph finds the same, but for its options.
        if self.current == 0 {
            self.called.clear();
        }
        let option = |tag: &Option<Tag<'_>>| match tag {
            Some(Tag::Choice(choices)) => Some(choices[0].span),
            _ => None,
        };
        if self.called.insert((subgraph.name.span, tags.iter().map(option).collect())) {
            self.in_new_scope(|this| this.subgraph(subgraph, &tags));
        }
    }

    fn argument(&mut self, parameter: &Parameter, value: &'a Expr) -> Tag<'a> {
        if parameter.ty.name.text == "format" {
            self.format(value);
            return Tag::Format;
        }
        self.expr(value);
        self.tag(value)
    }

    /// `given` has the tag of each argument that the call gives.
    pub(super) fn subgraph(&mut self, subgraph: &'a Subgraph, given: &[Option<Tag<'a>>]) {
        let table = self.scope().table;
        self.callees.entry(&subgraph.name.text).or_insert(table);
        for (parameter, given) in subgraph.parameters.iter().zip(given) {
            let whole = parameter.name.span.to(parameter.ty.span);
            let whole = parameter.default.as_ref().map_or(whole, |value| whole.to(value.span));
            self.note_scope(whole);
            self.type_arguments(&parameter.ty);
            let default = parameter.default.as_ref().map(|value| self.argument(parameter, value));
            let own = if parameter.ty.name.text == "format" { Tag::Format } else { Tag::Other };
            self.declare(&parameter.name, Kind::Parameter, whole, given.or(default).unwrap_or(own));
        }
        self.splice(&subgraph.name, &subgraph.body, Self::graph_item);
    }

    fn assertion(&mut self, claim: &'a Assert) {
        match claim {
            Assert::Holds(condition) => self.expr(condition),
            Assert::Before(first, second) => {
                self.pass_name(first);
                self.pass_name(second);
            }
            Assert::Independent(subject, input) => {
                self.value(&input.text, input.span);
                let (may_be_value, is_value) =
                    subject.root_name().map_or((false, false), |name| self.is_declared(name));
                if may_be_value {
                    self.expr(subject);
                }
                if !is_value {
                    self.pass_name(subject);
                }
            }
            Assert::Memory { amount, settings, .. } => {
                self.expr(amount);
                for (name, value) in settings {
                    self.value(&name.text, name.span);
                    self.expr(value);
                }
            }
        }
    }
}
