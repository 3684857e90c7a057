//! Descriptor sets and pipeline layouts.

use std::rc::Rc;

use rgraph_plan::{Count, DescriptorKind, Effect, Side, Type};

use super::value::Value;
use super::{Expander, misplaced, out_of_range};
use crate::diagnostic::{Code, Outcome, Problem, listed};
use crate::ir::abi::{
    DESCRIPTOR_ALIGNMENT, DESCRIPTOR_KINDS, Layout, Push, Set, SetBinding, kind_word,
};
use crate::ir::{Named, Target};
use crate::limits;
use crate::syntax::ast;

impl<'a> Expander<'a, '_> {
    pub(super) fn build_set(&mut self, syntax: &'a ast::Set) -> Outcome<Rc<Set<'a>>> {
        let built: Vec<_> = (syntax.bindings.iter())
            .map(|binding| {
                let binding = self.set_binding(binding, syntax.host);
                self.report.take(binding)
            })
            .collect();
        let mut bindings =
            built.into_iter().collect::<Option<Vec<_>>>().ok_or(Problem::FOLLOW_ON)?;
        bindings.sort_by_key(|binding| binding.number);
        if let Some([first, second]) = bindings.array_windows().find(|[a, b]| a.number == b.number)
        {
            return Err(Problem::duplicate(
                format!("binding {}", first.number),
                second.syntax.span,
                first.syntax.span,
            ));
        }
        Ok(Rc::new(Set { syntax, bindings }))
    }

    fn set_binding(&mut self, syntax: &'a ast::SetBinding, host: bool) -> Outcome<SetBinding<'a>> {
        let number = self.bounded(&syntax.number, "a binding's number", 0, u16::MAX.into())?;
        let ty = &syntax.kind;
        let words = || DESCRIPTOR_KINDS.iter().map(|row| row.0);
        let word = ty.name.text.strip_prefix("uniform_").unwrap_or(&ty.name.text);
        let Some(&(_, kind)) = DESCRIPTOR_KINDS.iter().find(|row| row.0 == word) else {
            let help = format!("write {}", listed(words()));
            return Err(Problem::unknown(
                "kind of binding",
                &ty.name.text,
                ty.name.span,
                words(),
                &help,
            ));
        };
        let element = match &ty.argument {
            Some(argument) if matches!(kind, DescriptorKind::Buffer | DescriptorKind::Uniform) => {
                Some(self.element(argument)?)
            }
            Some(argument) => {
                return Err(misplaced(
                    format!("`{word}` takes no `<…>`"),
                    argument.span,
                    "only `buffer` and `uniform` do",
                ));
            }
            None => None,
        };
        let most = if host { 1 << 24 } else { limits::ARRAY_LENGTH };
        let count = match &ty.dimensions[..] {
            [] => Count::One,
            [None] => Count::Unsized,
            [Some(length)] => Count::Fixed(self.bounded(length, "an array's length", 1, most)?),
            _ => {
                return Err(misplaced(
                    "a binding has one dimension at most",
                    ty.span,
                    "multiply the lengths",
                ));
            }
        };
        Ok(SetBinding { syntax, number, kind, count, element })
    }

    pub(super) fn build_layout(&mut self, syntax: &'a ast::Layout) -> Outcome<Rc<Layout<'a>>> {
        let mut layout =
            Layout { name: &syntax.name, sets: Vec::new(), push: None, reflects: syntax.reflects };
        let raised = self.report.raised();
        for (number, name) in &syntax.sets {
            let outcome = self.layout_set(&mut layout, number, name);
            self.report.take(outcome);
        }
        if let [first, second, ..] = &syntax.push[..] {
            return Err(Problem::duplicate("`push`", second.span, first.span));
        }
        layout.push = syntax.push.first().map(|size| self.layout_push(size)).transpose()?;
        if self.report.raised() > raised { Err(Problem::FOLLOW_ON) } else { Ok(Rc::new(layout)) }
    }

    fn layout_set(
        &mut self,
        layout: &mut Layout<'a>,
        number: &'a ast::Expr,
        name: &ast::Name,
    ) -> Outcome<()> {
        let index = self.bounded(number, "a set's number", 0, limits::SETS - 1)? as usize;
        let span = number.span.to(name.span);
        layout.sets.resize(layout.sets.len().max(index + 1), None);
        match layout.sets[index].replace((self.set(name)?, span)) {
            Some((_, first)) => Err(Problem::duplicate(format!("set {index}"), span, first)),
            None => Ok(()),
        }
    }

    fn layout_push(&mut self, size: &'a ast::Expr) -> Outcome<Push> {
        let span = size.span;
        let (bytes, record) = match size.word().filter(|word| self.globals.records.contains(word)) {
            Some(word) => {
                let record = self.record(&ast::Name { text: word.to_owned(), span })?;
                let Type::Record(fields) = &record.ty else { return Err(Problem::FOLLOW_ON) };
                (fields.size.next_multiple_of(4), Some(record))
            }
            None => (self.bounded(size, "a push block's size", 0, u32::MAX)?, None),
        };
        if bytes > limits::PUSH_BYTES || !bytes.is_multiple_of(4) {
            let help = format!("write a multiple of 4, at most {}", limits::PUSH_BYTES);
            return Err(out_of_range(
                format!("a push block cannot have {bytes} bytes"),
                span,
                help,
            ));
        }
        Ok(Push { size: bytes, record, span })
    }

    /// Looks up what the layout's sets name: in this call, or else in the graph.
    pub(super) fn named_bindings(&mut self, layout: &Layout<'a>) -> Rc<[Named]> {
        /// Bindings that cost about as much to look through as one statement does to expand.
        const BINDINGS_PER_STEP: usize = 16;
        self.steps +=
            (layout.sets.iter().flatten().map(|(set, _)| set.bindings.len()).sum::<usize>()
                / BINDINGS_PER_STEP) as u64;
        (layout.bindings())
            .filter_map(|(number, set, binding)| {
                let expr = binding.syntax.resource.as_ref()?;
                let is_here = expr.root_name().is_some_and(|name| self.is_declared(name));
                let calls =
                    self.activations.split_off(if is_here { self.activations.len() } else { 1 });
                let contents = self.named_contents(set, binding, expr);
                self.activations.extend(calls);
                let (slot, span) = ((number, binding.number), binding.syntax.span);
                let mut named = Named { slot, kind: binding.kind, contents, span };
                if let Err(problem) = self.check_named(&named) {
                    named.contents = Err(problem);
                }
                Some(named)
            })
            .collect()
    }

    /// Holds what a binding names to the rules of an access that a pass lists.
    fn check_named(&self, named: &Named) -> Outcome<()> {
        use DescriptorKind::*;
        let Ok((Some(target), sampler)) = named.contents else { return Ok(()) };
        let wanted = match named.kind {
            Uniform | Buffer | TexelBuffer | StorageTexelBuffer => "a buffer",
            AccelerationStructure => "an acceleration structure",
            _ => "an image",
        };
        self.expect_kind(target, wanted, kind_word(named.kind), named.span)?;
        match named.kind {
            // Its format may come from the buffer's elements, which linking works out.
            TexelBuffer => self.expect_aligned(target, DESCRIPTOR_ALIGNMENT, named.span),
            _ => {
                let access = named.access(Some(target), sampler, Effect::Read, named.span);
                self.check_target(&access, target, named.span)
            }
        }
    }

    fn named_contents(
        &mut self,
        set: &Set<'a>,
        binding: &SetBinding<'a>,
        expr: &'a ast::Expr,
    ) -> Outcome<(Option<Target>, Option<rgraph_plan::SamplerId>)> {
        let sampler = binding
            .syntax
            .sampler
            .as_ref()
            .map(|name| self.sampler(&name.text, name.span))
            .transpose()?;
        let target = match self.eval(expr)? {
            Value::Sampler(id) if binding.kind == DescriptorKind::Sampler => {
                return Ok((None, Some(id)));
            }
            other if binding.kind == DescriptorKind::Sampler => {
                return Err(other.mismatch("a sampler", expr.span));
            }
            Value::Resource(target) => target.one_aspect(),
            other => return Err(other.mismatch("an image or a buffer", expr.span)),
        };
        let resource = &self.tables[target.slice.resource];
        let is_history = matches!(resource.ownership, rgraph_plan::Ownership::History { .. })
            || target.slice.side == Side::Previous;
        if set.syntax.host && is_history {
            let message = format!("a host set cannot name the history `{}`", resource.name);
            let problem =
                Problem::new(Code::AbiSet, message, expr.span, "its view changes each frame");
            return Err(self
                .with_declaration(problem, target)
                .help("bind it in a set that the graph writes: one without `host`"));
        }
        Ok((Some(target), sampler))
    }
}
