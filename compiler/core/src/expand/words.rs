//! Reads settings that only spaces part, as in `linear clamp compare less_equal`.

use super::misplaced;
use crate::diagnostic::{Outcome, Problem, listed};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind};

pub struct Words<'a> {
    rest: &'a [Expr],
    /// The last word taken, which is what lacks a value if none follows.
    pub last: Span,
}

/// The meaning of `word` in `table`, which messages call `what`.
pub fn meaning<T: Copy>(
    what: &str,
    word: &str,
    span: Span,
    table: &[(&'static str, T)],
) -> Outcome<T> {
    let known = || table.iter().map(|row| row.0);
    table.iter().find(|row| row.0 == word).map(|row| row.1).ok_or_else(|| {
        Problem::unknown(what, word, span, known(), &format!("write {}", listed(known())))
    })
}

impl<'a> Words<'a> {
    pub fn new(words: &'a [Expr], before: Span) -> Self {
        Self { rest: words, last: before }
    }

    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    pub fn peek(&self) -> Option<&'a Expr> {
        self.rest.first()
    }

    /// The next word, or the name of the next call.
    pub fn peek_word(&self) -> Option<&'a str> {
        match &self.peek()?.kind {
            ExprKind::Name(word) => Some(word),
            ExprKind::Call(name, _) => Some(&name.text),
            _ => None,
        }
    }

    pub fn value(&mut self, what: &str) -> Outcome<&'a Expr> {
        let (first, rest) = (self.rest.split_first()).ok_or_else(|| {
            misplaced(format!("expected {what} after this"), self.last, format!("add {what}"))
        })?;
        (self.rest, self.last) = (rest, first.span);
        Ok(first)
    }

    /// Takes the next word if it is `word`.
    pub fn take(&mut self, word: &str) -> bool {
        self.peek().and_then(Expr::word) == Some(word) && self.value(word).is_ok()
    }

    /// Takes the next word if `table` has it.
    pub fn take_any<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|row| self.take(row.0)).map(|row| row.1)
    }

    /// Takes `name(…)` if it is next.
    pub fn take_call(&mut self, name: &str) -> Option<&'a [Expr]> {
        match &self.peek()?.kind {
            ExprKind::Call(called, arguments) if called.text == name => {
                self.value(name).ok().map(|_| &arguments[..])
            }
            _ => None,
        }
    }

    /// The next word, which `table` must have.
    pub fn choice<T: Copy>(&mut self, what: &str, table: &[(&'static str, T)]) -> Outcome<T> {
        let choices = || listed(table.iter().map(|row| row.0));
        let expr = self
            .value(&format!("a {what}"))
            .map_err(|problem| problem.help(format!("add {}", choices())))?;
        match expr.word() {
            Some(word) => meaning(what, word, expr.span, table),
            None => Err(misplaced(
                format!("expected a {what}"),
                expr.span,
                format!("write {}", choices()),
            )),
        }
    }

    /// The error for a next word that is none of `known`.
    pub fn unexpected<'k>(
        &self,
        what: &str,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Problem {
        let help = format!("write {}", listed(known.clone()));
        match (self.peek(), self.peek_word()) {
            (Some(expr), Some(word)) if known.clone().all(|known| known != word) => {
                Problem::unknown(what, word, expr.span, known, &help)
            }
            (expr, _) => misplaced(
                format!("expected a {what}"),
                expr.map_or(self.last, |expr| expr.span),
                help,
            ),
        }
    }

    pub fn finish(self) -> Outcome<()> {
        self.peek().map_or(Ok(()), |extra| {
            Err(misplaced(
                "expected the end of the statement",
                extra.span,
                "remove this, or put a line end or `;` before it",
            ))
        })
    }
}
