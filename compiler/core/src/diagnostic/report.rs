//! Collects the problems of a compilation: each once, with the variants that have it.

use indexmap::IndexMap;

use super::problem::{Details, Identity, Place};
use super::{Code, Diagnostic, Label, Outcome, Problem};
use crate::limits;
use crate::source::Sources;

#[derive(Debug, Default)]
pub struct Report {
    entries: IndexMap<(Code, Identity), Entry>,
    variant: Option<usize>,
    raised: usize,
    at_limit: bool,
}

#[derive(Debug)]
struct Entry {
    details: Details,
    variants: Vec<usize>,
}

impl Report {
    pub fn add(&mut self, problem: Problem) {
        /// How many more places one shared fault points at.
        const LABELS: usize = 8;
        self.raised += usize::from(!problem.code().is_some_and(Code::is_warning));
        let Some(details) = problem.0 else { return };
        self.at_limit |= details.code == Code::Limit;
        let key = (details.code, details.identity.clone());
        let first = details.labels[0].clone();
        let entry =
            self.entries.entry(key).or_insert(Entry { details: *details, variants: Vec::new() });
        let labels = &mut entry.details.labels;
        if labels.len() < LABELS && labels.iter().all(|(place, _)| *place != first.0) {
            labels.push(first);
        }
        if entry.variants.last() != self.variant.as_ref() {
            entry.variants.extend(self.variant);
        }
    }

    /// Whether this would only add to a diagnostic that there is already.
    pub fn has(&self, problem: &Problem) -> bool {
        problem.0.as_ref().is_some_and(|details| {
            self.entries.contains_key(&(details.code, details.identity.clone()))
        })
    }

    /// Reports a failure, and hands on a success.
    pub fn take<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|problem| self.add(problem)).ok()
    }

    /// How many errors were raised, repeats and follow-ons included.
    pub fn raised(&self) -> usize {
        self.raised
    }

    /// Whether a limit was passed, so that all work should end.
    pub fn should_stop(&self) -> bool {
        self.at_limit
            || self.raised > limits::REPEATS && !self.entries.is_empty()
            || self.raised > 0 && self.entries.len() >= limits::DIAGNOSTICS
    }

    pub fn enter_variant(&mut self, index: usize) {
        self.variant = Some(index);
    }

    /// Ends a graph's variants. `describe` says which they are, unless they are all.
    pub fn leave_variants(&mut self, describe: impl Fn(&[usize]) -> Option<String>) {
        self.variant = None;
        for entry in self.entries.values_mut().filter(|entry| !entry.variants.is_empty()) {
            if let Some(which) = describe(&std::mem::take(&mut entry.variants)) {
                entry.details.message += &format!(" (when {which})");
            }
        }
    }

    /// The diagnostics, in the order of the text.
    pub fn finish(self, sources: &Sources) -> Vec<Diagnostic> {
        let mut all: Vec<_> = self.entries.into_values().map(|entry| entry.details).collect();
        all.sort_by_key(|details| match details.labels[0].0 {
            Place::Graph(span) => Some(span),
            Place::Shader(_) => None,
        });
        let label = |(place, text): (Place, String)| Label {
            location: match place {
                Place::Graph(span) => sources.locate(span),
                Place::Shader(location) => location,
            },
            text,
        };
        // Cutting the list must never hide that there was an error.
        let mut room = [limits::DIAGNOSTICS; 2];
        all.retain(|details| {
            let room = &mut room[usize::from(details.code.is_warning())];
            std::mem::replace(room, room.saturating_sub(1)) > 0
        });
        (all.into_iter())
            .map(|Details { code, message, help, labels, suggestions, .. }| {
                // Each place where one fault arises has the first label's remark.
                let places: Vec<_> = (labels.iter())
                    .filter_map(|(place, remark)| match place {
                        Place::Graph(span) if *remark == labels[0].1 => Some(*span),
                        _ => None,
                    })
                    .collect();
                // The author of an assertion knows best what to do when it fails.
                let own = places.first().filter(|_| matches!(code, Code::Contract | Code::Order));
                let own = own.map(|&span| sources.doc(span).replace('\n', " "));
                let help = own.filter(|text| !text.is_empty()).unwrap_or(help);
                let fixes = suggestions.into_iter().filter_map(|it| it.resolve(&places, sources));
                let labels = labels.into_iter().map(label).collect();
                Diagnostic { code, message, help, labels, fixes: fixes.collect() }
            })
            .collect()
    }
}
