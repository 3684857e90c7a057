//! Builds the statements of a file and of a graph.

use super::Rule;
use super::ast::*;
use super::cursor::{Builder, Parts};
use crate::diagnostic::Outcome;

impl<'t> Builder<'t, '_> {
    pub fn file_item(&mut self, rule: Rule, parts: &mut Parts<'t>) -> Outcome<FileItem> {
        Ok(match rule {
            Rule::use_file => FileItem::Use(parts.name()?),
            Rule::constant => FileItem::Const(parts.name()?, parts.expr()?),
            Rule::record => FileItem::Record(record(parts)?),
            Rule::set => FileItem::Set(set(parts)?),
            Rule::layout => FileItem::Layout(layout(parts)?),
            Rule::uses => FileItem::Uses(self.uses(parts)?),
            Rule::graph => FileItem::Graph(self.graph(parts)?),
            Rule::section => FileItem::Section(self.graph(parts)?),
            _ => FileItem::Subgraph(Subgraph {
                name: parts.name()?,
                parameters: parts.each(Rule::parameter, |parts, _| {
                    let (name, ty) = (parts.name()?, parts.type_name()?);
                    Ok(Parameter { name, ty, default: parts.optional(Parts::expr)? })
                })?,
                body: self.body(parts, Self::graph_item)?,
            }),
        })
    }

    fn graph(&mut self, parts: &mut Parts<'t>) -> Outcome<Graph> {
        Ok(Graph { name: parts.name()?, body: self.body(parts, Self::graph_item)? })
    }

    fn uses(&mut self, parts: &mut Parts<'t>) -> Outcome<Uses> {
        Ok(Uses { name: parts.name()?, body: self.body(parts, Self::pass_item)? })
    }

    fn graph_item(&mut self, rule: Rule, parts: &mut Parts<'t>) -> Outcome<GraphItem> {
        Ok(match rule {
            Rule::pass => GraphItem::Pass(Pass {
                kind: parts.keyword()?,
                label: parts.label()?,
                body: self.body(parts, Self::pass_item)?,
            }),
            Rule::resource => GraphItem::Resource(Box::new(resource(parts)?)),
            Rule::option => GraphItem::Option {
                name: parts.name()?,
                choices: parts.nested(|choices| choices.all(Parts::name))?,
                default: parts.optional(Parts::name)?,
            },
            Rule::flag => GraphItem::Flag(parts.name()?),
            Rule::param => GraphItem::Param(Box::new(Param {
                name: parts.name()?,
                ty: parts.name()?,
                bounds: parts.each(Rule::bounds, |parts, _| parts.expr())?.pop(),
                default: parts.expr()?,
            })),
            Rule::constant => GraphItem::Const(parts.name()?, parts.expr()?),
            Rule::extent => GraphItem::Extent {
                dynamic: parts.take(Rule::dynamic).is_some(),
                label: parts.label()?,
                value: parts.optional(Parts::expr)?,
            },
            Rule::rect => GraphItem::Rect(parts.name()?, parts.expr()?),
            Rule::sampler => GraphItem::Sampler(parts.name()?, parts.words()?),
            Rule::call => GraphItem::Call {
                label: parts.label()?,
                subgraph: parts.name()?,
                arguments: parts
                    .each(Rule::argument, |parts, _| Ok((parts.name()?, parts.expr()?)))?,
                condition: parts.each(Rule::when, |parts, _| parts.expr().map(Box::new))?.pop(),
            },
            Rule::uses => GraphItem::Uses(self.uses(parts)?),
            Rule::use_list => GraphItem::UseSection(parts.name()?),
            _ => GraphItem::Assert(assertion(parts)?),
        })
    }
}

fn assignment(parts: &mut Parts<'_>) -> Outcome<(Name, Expr)> {
    parts.nested(|parts| Ok((parts.name()?, parts.expr()?)))
}

fn record(parts: &mut Parts<'_>) -> Outcome<Record> {
    let name = parts.name()?;
    let size = (parts.peek() == Some(Rule::expr)).then(|| parts.expr()).transpose()?;
    let fields = parts.each(Rule::field, |parts, span| {
        let (name, ty) = (parts.name()?, parts.type_name()?);
        Ok(Field { name, ty, offset: parts.optional(Parts::expr)?, span })
    })?;
    Ok(Record { name, size, fields, span: parts.whole.span() })
}

fn set(parts: &mut Parts<'_>) -> Outcome<Set> {
    let host = parts.take(Rule::host).is_some();
    let name = parts.name()?;
    let bindings = parts.each(Rule::set_binding, |parts, span| {
        Ok(SetBinding {
            number: parts.expr()?,
            kind: parts.type_name()?,
            resource: parts.optional(Parts::expr)?,
            sampler: parts.optional(|parts| parts.nested(Parts::name))?,
            span,
        })
    })?;
    Ok(Set { name, host, bindings })
}

fn layout(parts: &mut Parts<'_>) -> Outcome<Layout> {
    let mut layout =
        Layout { name: parts.name()?, sets: Vec::new(), push: Vec::new(), reflects: false };
    while let Some(rule) = parts.peek() {
        match rule {
            Rule::layout_set => {
                layout.sets.push(parts.nested(|set| Ok((set.expr()?, set.name()?)))?)
            }
            Rule::layout_reflect => layout.reflects = parts.take(rule).is_some(),
            _ => layout.push.push(parts.nested(Parts::expr)?),
        }
    }
    Ok(layout)
}

fn resource(parts: &mut Parts<'_>) -> Outcome<Resource> {
    let ownership = match parts.peek() {
        Some(Rule::ownership) => parts.keyword()?,
        _ => Ownership::Transient,
    };
    let rule = parts.peek();
    let (label, shape) = parts.nested(|parts| {
        let label = parts.label()?;
        let shape = match rule {
            Some(Rule::image) => Shape::Image { format: parts.expr()?, extent: parts.expr()? },
            Some(Rule::buffer) => Shape::Buffer(parts.type_name()?),
            _ => Shape::AccelerationStructure,
        };
        Ok((label, shape))
    })?;
    let properties = parts.all(|parts| {
        let node = parts.next()?;
        let (rule, span) = (node.rule(), node.span());
        let property = Parts::of(node).whole(|parts| {
            Ok(match rule {
                Rule::all_mips | Rule::mips => Property::Mips(parts.optional(Parts::expr)?),
                Rule::layers => Property::Layers(parts.expr()?),
                Rule::samples => Property::Samples(parts.expr()?),
                Rule::cube => Property::Cube,
                Rule::initial => Property::Initial(parts.arguments()?),
                Rule::owner => Property::Owner(parts.expr()?),
                Rule::group => Property::Group(parts.name()?),
                Rule::from_state => Property::From(parts.name()?),
                _ => Property::To(parts.name()?),
            })
        })?;
        Ok((property, span))
    })?;
    Ok(Resource { ownership, label, shape, properties })
}

fn assertion(parts: &mut Parts<'_>) -> Outcome<Assert> {
    if parts.peek() == Some(Rule::memory) {
        return parts.nested(|parts| {
            let amount = parts.expr()?;
            let unit_bytes = match parts.next()?.text() {
                "KiB" => 1 << 10,
                "MiB" => 1 << 20,
                "GiB" => 1 << 30,
                _ => 1,
            };
            Ok(Assert::Memory { amount, unit_bytes, settings: parts.all(assignment)? })
        });
    }
    let subject = parts.expr()?;
    Ok(match parts.peek() {
        Some(Rule::before) => Assert::Before(subject, parts.nested(Parts::expr)?),
        Some(Rule::independent) => Assert::Independent(subject, parts.nested(Parts::name)?),
        _ => Assert::Holds(subject),
    })
}
