//! A diagnostic in the making.

use std::fmt::Display;

use rgraph_spirv::Location;

use super::{Code, Suggestion, guesses};
use crate::source::Span;

pub type Outcome<T> = Result<T, Problem>;

/// A fault to report, or, if empty, the consequence of one that was reported already.
#[derive(Clone, Debug)]
#[must_use]
pub struct Problem(pub(super) Option<Box<Details>>);

#[derive(Clone, Debug)]
pub(super) struct Details {
    pub code: Code,
    pub message: String,
    pub help: String,
    pub labels: Vec<(Place, String)>,
    pub identity: Identity,
    pub suggestions: Vec<Suggestion>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Place {
    Graph(Span),
    Shader(Location),
}

/// Problems of one code and identity are one diagnostic, however many loop turns, calls and
/// variants raise them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    pub span: Option<Span>,
    pub subject: String,
}

impl Problem {
    /// Reports nothing: its cause was reported.
    pub const FOLLOW_ON: Self = Self(None);

    pub fn new(
        code: Code,
        message: impl Into<String>,
        span: Span,
        remark: impl Into<String>,
    ) -> Self {
        Self(Some(Box::new(Details {
            code,
            message: message.into(),
            help: String::new(),
            labels: vec![(Place::Graph(span), remark.into())],
            identity: Identity { span: Some(span), subject: String::new() },
            suggestions: Vec::new(),
        })))
    }

    /// `what` is past the limit `most`.
    pub fn limit(what: &str, most: impl Display, span: Span, help: &str) -> Self {
        let message = format!("too many {what}: the limit is {most}");
        Self::new(Code::Limit, message, span, "this goes past it").help(help)
    }

    /// `name` is not among the `known` ones of its kind.
    pub fn unknown<'a>(
        kind: &str,
        name: &str,
        span: Span,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> Self {
        Self::new(Code::UnknownName, format!("there is no {kind} `{name}`"), span, "not found")
            .guess(name, known, otherwise)
    }

    /// Helps with the `known` word that `name` is a slip for, or else with `otherwise`.
    pub fn guess<'a>(
        self,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> Self {
        let words = guesses(name, known);
        self.help(did_you_mean(&words, otherwise)).respell(name, &words)
    }

    /// Suggests each of `words` in place of `name`.
    pub fn respell(self, name: &str, words: &[&str]) -> Self {
        self.suggest(
            words.iter().map(|&new| Suggestion::Word { old: name.into(), new: new.into() }),
        )
    }

    pub fn suggest(self, suggestions: impl IntoIterator<Item = Suggestion>) -> Self {
        self.edit(|details| details.suggestions.extend(suggestions))
    }

    /// Suggests `text` in place of `span`.
    pub fn fix(self, title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        self.suggest([Suggestion::Replace { title: title.into(), span, text: text.into() }])
    }

    /// `what` stands at `span` and at `first`.
    pub fn duplicate(what: impl Display, span: Span, first: Span) -> Self {
        Self::new(Code::DuplicateName, format!("{what} is given twice"), span, "again here")
            .label(first, "first here")
            .help("rename or remove one of them")
    }

    fn edit(mut self, change: impl FnOnce(&mut Details)) -> Self {
        if let Some(details) = &mut self.0 {
            change(details);
        }
        self
    }

    fn place(self, place: Place, remark: String) -> Self {
        self.edit(|details| {
            if details.labels.iter().all(|(known, _)| *known != place) {
                details.labels.push((place, remark));
            }
        })
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.edit(|details| details.help = help.into())
    }

    pub fn label(self, span: Span, remark: impl Into<String>) -> Self {
        self.place(Place::Graph(span), remark.into())
    }

    /// Adds the calls through which its statement was reached.
    pub fn within_calls(self, calls: &[Span]) -> Self {
        // The innermost ones, and the one in the graph itself.
        let shown = calls.iter().rev().take(3).chain(calls.first());
        shown.fold(self, |problem, &call| problem.label(call, "in this call"))
    }

    /// Labels a place in a shader, if its source is known.
    pub fn in_shader(self, location: Option<&Location>, remark: impl Into<String>) -> Self {
        match location {
            Some(location) => self.place(Place::Shader(location.clone()), remark.into()),
            None => self,
        }
    }

    /// Tells it apart from other problems of its code at its place.
    pub fn about(self, subject: impl Into<String>) -> Self {
        self.edit(|details| details.identity.subject = subject.into())
    }

    /// Makes it one diagnostic with all others about the same subject, wherever they arise.
    pub fn anywhere(self) -> Self {
        self.edit(|details| details.identity.span = None)
    }

    pub fn code(&self) -> Option<Code> {
        self.0.as_ref().map(|details| details.code)
    }
}

/// The known word that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Keeps a file with thousands of errors and thousands of names from costing their product.
    const CANDIDATES: usize = 1000;
    // A word with all its letters changed is no slip.
    let most_edits = name.len().div_ceil(3).min(name.len().saturating_sub(1));
    rgraph_plan::nearest(name, most_edits, known.into_iter().take(CANDIDATES))
}

pub fn did_you_mean(guesses: &[&str], otherwise: &str) -> String {
    guesses.first().map_or(otherwise.to_owned(), |word| format!("did you mean `{word}`?"))
}

/// "`a`, `b` or `c`".
pub fn listed<T: Display>(words: impl IntoIterator<Item = T>) -> String {
    let mut words: Vec<_> = words.into_iter().map(|word| format!("`{word}`")).collect();
    match words.pop() {
        Some(last) if !words.is_empty() => format!("{} or {last}", words.join(", ")),
        last => last.unwrap_or_default(),
    }
}
