//! What each name of a graph file, and of those that it uses, stands for.

use std::sync::Arc;

use rgraph_spirv::{FileName, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{Sources, Span};

/// What a declaration declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Kind {
    Constant,
    Record,
    Field,
    Set,
    Layout,
    Graph,
    Subgraph,
    Section,
    List,
    Option,
    Choice,
    Flag,
    Param,
    Extent,
    Rect,
    Sampler,
    Resource,
    /// Of a subgraph.
    Parameter,
    LoopIndex,
    Pass,
    Call,
    Pipeline,
    /// Of histories.
    Group,
}

/// The statement or member that declares a name.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    /// What it declares.
    pub kind: Kind,
    /// All of it.
    pub whole: Span,
}

/// An access that is paired with a shader's variable by name.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    /// The end of what it accesses, where an `as` may go.
    pub end: Span,
    /// Its `as`, from the keyword to the end of the variable's name. With none, the variable has
    /// the resource's name.
    pub alias: Option<Span>,
}

/// A name that a shader declares.
#[derive(Clone, Debug, Default)]
pub struct ShaderWord {
    /// The paths of the shaders that may declare it.
    pub shaders: Vec<Span>,
    /// Whether it names a member of a push block.
    pub is_pushed: bool,
}

/// A name that may be typed at some place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Visible {
    pub name: Span,
    /// The name of the call, subgraph or option that it is a part of.
    pub owner: Option<Span>,
}

/// The names of all branches and all subgraphs, whether or not a variant has them.
#[derive(Debug, Default)]
pub struct Index {
    pub(super) sources: Sources,
    /// By the span of the declared name.
    pub declarations: FxHashMap<Span, Declaration>,
    /// Each use of a name, with a declaration that it means in some variant, call or splice.
    pub uses: FxHashSet<(Span, Span)>,
    /// The same in statements with a syntax error, and in sections, lists and sets that nothing
    /// here uses: another file may give these another meaning.
    pub guesses: FxHashSet<(Span, Span)>,
    /// Declarations that make one name, as those in the branches of an `if` do.
    pub twins: FxHashSet<(Span, Span)>,
    /// The declarations of parameters, each with that of a resource that a call gives it.
    pub arguments: FxHashSet<(Span, Span)>,
    /// By the span of the resource's or the sampler's name.
    pub bindings: FxHashMap<Span, Binding>,
    /// By the span of the name.
    pub shader_words: FxHashMap<Span, ShaderWord>,
    /// Each quoted path, with the file that it leads to.
    pub paths: FxHashMap<Span, Option<FileName>>,
    /// The statements with a syntax error.
    pub broken: FxHashSet<Span>,
    /// Whether a limit kept some text from being looked at.
    pub is_partial: bool,
    pub(super) visible: FxHashSet<Visible>,
}

impl Index {
    /// The files that [`Span::file`] counts, the root first.
    pub fn files(&self) -> &[Arc<SourceFile>] {
        self.sources.all()
    }

    /// The text at `span`.
    pub fn text(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    /// The declaration of the name at `name`, without the statements of its block.
    pub fn head(&self, name: Span) -> &str {
        use Kind::*;
        let Declaration { kind, whole } = self.declarations[&name];
        let text = self.text(whole);
        match kind {
            Graph | Subgraph | Section | List | LoopIndex | Pass | Pipeline => {
                text.split('{').next().unwrap_or(text).trim_end()
            }
            _ => text,
        }
    }

    /// The `///` comment of the name that is declared at `name`.
    pub fn doc(&self, name: Span) -> String {
        self.sources.doc(self.declarations[&name].whole)
    }
}
