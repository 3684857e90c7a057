//! The names in expressions, types and settings.

use rgraph_plan::Format;

use super::Resolver;
use super::scope::{Space, Tag};
use crate::editor::index::Kind;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Operator, Selector, TypeName};

/// The words of samplers and of pipeline state that a value follows.
const TAKE_VALUES: [&str; 7] =
    ["anisotropy", "bias", "patch_list", "write", "ref", "read_mask", "write_mask"];

/// The name that a reference starts from, as [`Expr::root_name`] finds it.
pub fn root(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Select(base, _) => root(base),
        ExprKind::Call(_, arguments) => root(arguments.first()?),
        _ => expr.word().map(|_| expr),
    }
}

impl<'a> Resolver<'a> {
    /// The span of a lone name takes in the parentheses around it, and comments inside those.
    pub(super) fn name_within(&self, span: Span, name: &str) -> Span {
        let text = self.sources.text(span);
        let mut rest = text;
        loop {
            rest = rest.trim_start_matches(['(', ' ', '\t', '\r', '\n']);
            match rest.find(['\r', '\n']).filter(|_| rest.starts_with("//")) {
                Some(end) => rest = &rest[end..],
                None => return span.part(text.len() - rest.len(), name.len()),
            }
        }
    }

    pub(super) fn exprs(&mut self, all: impl IntoIterator<Item = &'a Expr>) {
        all.into_iter().for_each(|expr| self.expr(expr));
    }

    pub(super) fn expr(&mut self, expr: &'a Expr) {
        self.steps += 1;
        match &expr.kind {
            ExprKind::Number(_) | ExprKind::Size(_) => {}
            ExprKind::Name(name) => drop(self.value(name, self.name_within(expr.span, name))),
            ExprKind::Call(_, members) | ExprKind::Tuple(members) => self.exprs(members),
            ExprKind::Negate(operand) | ExprKind::Not(operand) => self.expr(operand),
            ExprKind::Binary(Operator::Equal | Operator::NotEqual, sides) => {
                let [left, right] = &**sides;
                match [left, right].map(|side| self.tag(side)) {
                    [tag @ Tag::Choice(_), _] => self.compared(left, tag, right),
                    [_, tag @ Tag::Choice(_)] => self.compared(right, tag, left),
                    [tag, _] => self.compared(left, tag, right),
                }
            }
            ExprKind::Binary(_, sides) => self.exprs(&**sides),
            ExprKind::Select(base, selector) => {
                if let (Some(name), Selector::Index(_)) = (base.word(), &**selector)
                    && !self.is_declared(name).1
                {
                    self.resolve_last(Space::Indexed, base);
                }
                self.expr(base);
                self.selector(selector);
            }
        }
    }

    /// `first`, which has `tag`, gives a bare word that it is compared with its meaning.
    fn compared(&mut self, first: &'a Expr, tag: Tag<'a>, second: &'a Expr) {
        self.expr(first);
        match tag {
            Tag::Choice(choices) => {
                match choices.iter().find(|it| Some(&*it.text) == second.word()) {
                    Some(choice) => {
                        self.link(self.name_within(second.span, &choice.text), choice.span)
                    }
                    None => self.expr(second),
                }
            }
            Tag::Format => self.format(second),
            _ => self.expr(second),
        }
    }

    pub(super) fn tag(&self, expr: &'a Expr) -> Tag<'a> {
        match &expr.kind {
            ExprKind::Call(function, _) if function.text == "format" => Tag::Format,
            ExprKind::Name(name) => {
                let mut tags = self.locals(name).0.into_iter().map(|entry| entry.tag);
                tags.find(|tag| !matches!(tag, Tag::Other)).unwrap_or(Tag::Other)
            }
            _ => Tag::Other,
        }
    }

    pub(super) fn format(&mut self, expr: &'a Expr) {
        let is_vulkan = expr.word().and_then(Format::from_name).is_some();
        if !is_vulkan || matches!(self.tag(expr), Tag::Format) {
            self.expr(expr);
        }
    }

    pub(super) fn selector(&mut self, selector: &'a Selector) {
        match selector {
            Selector::Member(_) => {}
            Selector::Index(index) => self.expr(index),
            Selector::Method(name, arguments) if name.text == "view" => {
                arguments.iter().for_each(|argument| self.format(argument))
            }
            Selector::Method(_, arguments) => self.exprs(arguments),
        }
    }

    /// The indices of a path, whose names are no values.
    pub(super) fn indices(&mut self, path: &'a Expr) {
        if let ExprKind::Select(base, selector) = &path.kind {
            self.indices(base);
            self.selector(selector);
        }
    }

    pub(super) fn pass_name(&mut self, path: &'a Expr) {
        self.indices(path);
        self.resolve_last(Space::Pass, path);
    }

    fn resolve_last(&mut self, space: Space, path: &'a Expr) {
        let table = self.scope().table;
        self.later.push((space, path, table, self.is_guessing));
    }

    pub(super) fn type_name(&mut self, ty: &'a TypeName) {
        self.global(Kind::Record, &ty.name.text, ty.name.span);
        self.type_arguments(ty);
    }

    /// All of a type but its first word.
    pub(super) fn type_arguments(&mut self, ty: &'a TypeName) {
        ty.argument.iter().for_each(|argument| self.type_name(argument));
        self.exprs(ty.dimensions.iter().flatten());
    }

    /// The values among the settings that follow `keyword`.
    pub(super) fn settings(&mut self, keyword: &str, words: &'a [Expr]) {
        let mut takes_value = matches!(keyword, "blend" | "mask")
            && words.len() > 1
            && words[0].word() != Some("color");
        for word in words {
            let is_value = std::mem::take(&mut takes_value);
            match &word.kind {
                ExprKind::Call(name, _) if matches!(&*name.text, "color" | "alpha") => {}
                ExprKind::Name(name) if !is_value => takes_value = TAKE_VALUES.contains(&&**name),
                _ => self.expr(word),
            }
        }
    }
}
