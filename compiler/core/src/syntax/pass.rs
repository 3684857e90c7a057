//! Builds the statements of a pass and of a pipeline.

use super::Rule;
use super::ast::*;
use super::cursor::{Builder, Parts};
use crate::diagnostic::{Code, Outcome, Problem};

impl<'t> Builder<'t, '_> {
    pub fn pass_item(&mut self, rule: Rule, parts: &mut Parts<'t>) -> Outcome<PassItem> {
        let transfer = |operation| PassItem::Transfer(Box::new(operation));
        Ok(match rule {
            Rule::access => PassItem::Access(parts.keyword()?, parts.all(accessed)?),
            Rule::attachment => PassItem::Attachment(Box::new(attachment(parts)?)),
            Rule::clear => transfer(Transfer::Clear(parts.expr()?, parts.arguments()?)),
            Rule::fill => transfer(Transfer::Fill(parts.expr()?, parts.expr()?)),
            Rule::copy => transfer(Transfer::Copy(parts.expr()?, parts.expr()?)),
            Rule::blit => {
                transfer(Transfer::Blit(parts.expr()?, parts.expr()?, parts.optional(Parts::name)?))
            }
            Rule::keep => PassItem::Keep,
            Rule::when => PassItem::When(Box::new(parts.expr()?)),
            Rule::after => PassItem::After(parts.all(Parts::expr)?),
            Rule::area => PassItem::Area(Box::new(parts.expr()?)),
            Rule::use_list => PassItem::UseList(parts.name()?),
            Rule::shader => PassItem::Shader(Box::new(entry(parts)?)),
            Rule::dispatch => PassItem::Dispatch(Box::new(amount(parts)?)),
            Rule::draw => PassItem::Draw(Box::new(amount(parts)?)),
            Rule::pipeline => {
                let label =
                    (parts.peek() == Some(Rule::label)).then(|| parts.label()).transpose()?;
                PassItem::Pipeline(label.map(Box::new), self.body(parts, Self::pipeline_item)?)
            }
            _ => PassItem::Setup(Box::new(setup(rule, parts)?)),
        })
    }

    fn pipeline_item(&mut self, rule: Rule, parts: &mut Parts<'t>) -> Outcome<PipelineItem> {
        Ok(match rule {
            Rule::stage => PipelineItem::Stage(parts.keyword()?, entry(parts)?),
            Rule::input => PipelineItem::Input {
                ty: parts.type_name()?,
                per_instance: parts.take(Rule::per_instance).is_some(),
            },
            Rule::state => PipelineItem::State(parts.name()?, parts.words()?),
            _ => PipelineItem::Setup(setup(rule, parts)?),
        })
    }
}

fn entry(parts: &mut Parts<'_>) -> Outcome<Entry> {
    Ok(Entry { path: parts.name()?, entry: parts.optional(Parts::name)? })
}

fn setup(rule: Rule, parts: &mut Parts<'_>) -> Outcome<Setup> {
    Ok(match rule {
        Rule::use_layout => Setup::Layout(parts.name()?),
        Rule::push => Setup::Push(
            parts.all(|parts| parts.nested(|parts| Ok((parts.expr()?, parts.expr()?))))?,
        ),
        _ => match parts.next()?.text() {
            "define" => Setup::Define(parts.name()?, parts.expr()?),
            _ => Setup::Constant(parts.name()?, parts.expr()?),
        },
    })
}

fn accessed(parts: &mut Parts<'_>) -> Outcome<Accessed> {
    let node = parts.next()?;
    let span = node.span();
    Parts::of(node).whole(|parts| {
        let target = parts.expr()?;
        let modifiers = parts.all(|parts| {
            let node = parts.next()?;
            let (rule, span) = (node.rule(), node.span());
            Ok((Parts::of(node).whole(|parts| modifier(rule, parts))?, span))
        })?;
        Ok(Accessed { target, modifiers, span })
    })
}

fn modifier(rule: Rule, parts: &mut Parts<'_>) -> Outcome<Modifier> {
    let slot = |parts: &mut Parts<'_>| {
        let digits = parts.name()?;
        digits.text.parse().map_err(|_| {
            Problem::new(Code::Range, "no set or binding is so high", digits.span, "out of range")
                .help("write the numbers that `rgc reflect` shows for the variable")
        })
    };
    Ok(match rule {
        Rule::bind_as => Modifier::As(parts.label()?),
        Rule::bind_at => Modifier::At(slot(parts)?, slot(parts)?),
        Rule::unbound => Modifier::Unbound,
        Rule::partial => Modifier::Partial,
        Rule::unordered => Modifier::Unordered,
        Rule::with => Modifier::With(parts.name()?),
        Rule::only => Modifier::Only(parts.selectors()?),
        _ => Modifier::In(parts.all(Parts::name)?),
    })
}

fn attachment(parts: &mut Parts<'_>) -> Outcome<Attachment> {
    let (kind, target) = (parts.keyword()?, parts.expr()?);
    let load = match parts.peek() {
        Some(Rule::load_clear) => Load::Clear(parts.nested(Parts::arguments)?),
        _ => match parts.next()?.text() {
            "load" => Load::Keep,
            "discard" => Load::Discard,
            _ => Load::Test,
        },
    };
    Ok(Attachment { kind, target, load, resolve: parts.optional(Parts::expr)? })
}

fn amount(parts: &mut Parts<'_>) -> Outcome<Amount> {
    Ok(match parts.peek() {
        Some(Rule::host) => parts.next().map(|_| Amount::Host)?,
        Some(Rule::groups) => Amount::Groups(parts.nested(Parts::arguments)?),
        Some(Rule::count) => Amount::Count(parts.nested(Parts::expr)?),
        Some(Rule::indirect) => parts.nested(|parts| {
            Ok(Amount::Indirect { commands: parts.expr()?, count: parts.optional(Parts::expr)? })
        })?,
        _ => Amount::Direct {
            size: parts.take(Rule::fullscreen).is_none().then(|| parts.expr()).transpose()?,
            instances: parts.optional(Parts::expr)?,
        },
    })
}
