//! The names in the statements of a pass and of a pipeline.

use super::Resolver;
use super::expr::root;
use crate::editor::index::{Binding, Kind};
use crate::source::Span;
use crate::syntax::ast::*;

/// How many shaders a word is looked for in.
const SHADERS: usize = 16;

/// What waits for the end of a pass, when its shaders are known.
#[derive(Default)]
pub struct Notes {
    shaders: Vec<Span>,
    /// Each with whether it names a member of a push block.
    words: Vec<(Span, bool)>,
    bindings: Vec<(Span, Binding)>,
}

impl<'a> Resolver<'a> {
    /// With no shader, a pass binds nothing by name, unless it `may_get_shaders`.
    pub(super) fn end_pass(&mut self, may_get_shaders: bool) {
        let Notes { shaders, words, bindings } = std::mem::take(&mut self.pass);
        if may_get_shaders || !shaders.is_empty() {
            self.index.bindings.extend(bindings);
        }
        for (span, is_pushed) in words {
            self.shader_word(span, &shaders);
            self.index.shader_words.entry(span).or_default().is_pushed = is_pushed;
        }
    }

    fn shader_word(&mut self, span: Span, shaders: &[Span]) {
        let known = &mut self.index.shader_words.entry(span).or_default().shaders;
        for shader in shaders.iter().take(SHADERS) {
            if known.len() < SHADERS && !known.contains(shader) {
                known.push(*shader);
            }
        }
    }

    pub(super) fn unused_list(&mut self, list: &'a Uses) {
        self.splice(&list.name, &list.body, Self::pass_item);
        self.end_pass(true);
    }

    pub(super) fn pass_item(&mut self, item: &'a PassItem, span: Span) {
        match item {
            PassItem::Access(kind, list) => list.iter().for_each(|it| self.accessed(*kind, it)),
            PassItem::Attachment(attachment) => {
                self.exprs([&attachment.target].into_iter().chain(&attachment.resolve));
                if let Load::Clear(values) = &attachment.load {
                    self.exprs(values);
                }
            }
            PassItem::Transfer(transfer) => match &**transfer {
                Transfer::Clear(target, values) => self.exprs([target].into_iter().chain(values)),
                Transfer::Fill(a, b) | Transfer::Copy(a, b) | Transfer::Blit(a, b, _) => {
                    self.exprs([a, b])
                }
            },
            PassItem::Keep => {}
            PassItem::When(value) | PassItem::Area(value) => self.expr(value),
            PassItem::After(passes) => passes.iter().for_each(|pass| self.pass_name(pass)),
            PassItem::UseList(name) => {
                for list in self.lists(name) {
                    self.splice(&list.name, &list.body, Self::pass_item);
                }
            }
            PassItem::Shader(entry) => self.entry(entry),
            PassItem::Setup(setup) => self.setup(setup),
            PassItem::Pipeline(label, body) => {
                if let Some(label) = label {
                    self.exprs(&label.indices);
                    self.define(&label.name, Kind::Pipeline, span);
                }
                self.block(body, Self::pipeline_item);
            }
            PassItem::Dispatch(amount) | PassItem::Draw(amount) => match &**amount {
                Amount::Host => {}
                Amount::Groups(counts) => self.exprs(counts),
                Amount::Indirect { commands, count } => {
                    self.exprs([commands].into_iter().chain(count))
                }
                Amount::Count(count) => self.expr(count),
                Amount::Direct { size, instances } => self.exprs(size.iter().chain(instances)),
            },
        }
    }

    fn accessed(&mut self, kind: AccessKind, accessed: &'a Accessed) {
        use AccessKind::*;
        self.expr(&accessed.target);
        let mut is_by_name = !matches!(kind, Indirect | Vertices | Indices | Build);
        let mut alias = None;
        for (modifier, span) in &accessed.modifiers {
            match modifier {
                Modifier::As(label) => {
                    self.exprs(&label.indices);
                    self.pass.words.push((label.name.span, false));
                    alias = Some(*span);
                }
                Modifier::At(..) | Modifier::Unbound => is_by_name = false,
                Modifier::With(sampler) => drop(self.value(&sampler.text, sampler.span)),
                Modifier::Only(selectors) => selectors.iter().for_each(|it| self.selector(it)),
                Modifier::Partial | Modifier::Unordered | Modifier::In(_) => {}
            }
        }
        if let Some(name) = self.root_span(&accessed.target).filter(|_| is_by_name) {
            self.pass.bindings.push((name, Binding { end: accessed.target.span.after(), alias }));
            self.pass.words.extend(alias.is_none().then_some((name, false)));
        }
    }

    fn root_span(&self, reference: &Expr) -> Option<Span> {
        root(reference).and_then(|root| Some(self.name_within(root.span, root.word()?)))
    }

    fn pipeline_item(&mut self, item: &'a PipelineItem, _: Span) {
        match item {
            PipelineItem::Stage(_, entry) => self.entry(entry),
            PipelineItem::Setup(setup) => self.setup(setup),
            PipelineItem::Input { ty, .. } => self.type_name(ty),
            PipelineItem::State(keyword, words) => self.settings(&keyword.text, words),
        }
    }

    fn entry(&mut self, Entry { path, entry }: &Entry) {
        self.index.paths.insert(path.span, None);
        self.pass.shaders.push(path.span);
        entry.iter().for_each(|entry| self.shader_word(entry.span, &[path.span]));
    }

    fn setup(&mut self, setup: &'a Setup) {
        match setup {
            Setup::Layout(name) => self.layout(&name.text, name.span),
            Setup::Define(name, value) | Setup::Constant(name, value) => {
                self.pass.words.push((name.span, false));
                self.expr(value);
            }
            Setup::Push(members) => {
                for (path, value) in members {
                    self.pushed(path);
                    self.indices(path);
                    self.expr(value);
                }
            }
        }
    }

    fn pushed(&mut self, path: &Expr) {
        match &path.kind {
            ExprKind::Select(base, selector) => {
                self.pushed(base);
                if let Selector::Member(name) = &**selector {
                    self.pass.words.push((name.span, true));
                }
            }
            _ => self.pass.words.push((path.span, true)),
        }
    }
}
