//! Diagnostics, and the quick fixes that they carry.

use std::collections::BTreeMap;

use rgraph_compiler::Diagnostic;
use serde_json::{Value, json};

use crate::workspace::{FileId, Place, Workspace};

/// The protocol's `DiagnosticSeverity`s.
const ERROR: u8 = 1;
const WARNING: u8 = 2;

impl Workspace {
    /// Where a diagnostic shows, by label: at each place where it arises, and once in each other
    /// file that it labels.
    fn shown_at(&mut self, diagnostic: &Diagnostic) -> Vec<(usize, Place)> {
        let mut shown: Vec<(usize, Place)> = Vec::new();
        for (index, label) in diagnostic.labels.iter().enumerate() {
            let place = self.place(&label.location);
            let is_wanted = label.text == diagnostic.labels[0].text
                || shown.iter().all(|(_, known)| known.file != place.file);
            if is_wanted && !self.is_built_in(place.file) {
                shown.push((index, place));
            }
        }
        shown
    }

    fn describe(&mut self, diagnostic: &Diagnostic, label: usize, place: Place) -> Value {
        let others = diagnostic.labels.iter().enumerate().filter(|&(index, _)| index != label);
        let related: Vec<_> = others
            .filter_map(|(_, label)| {
                let place = self.place(&label.location);
                Some(json!({ "location": self.location(place)?, "message": label.text }))
            })
            .collect();
        json!({
            "range": self.text(place.file).range(place.range()),
            "severity": if diagnostic.code.is_warning() { WARNING } else { ERROR },
            "code": diagnostic.code.to_string(),
            "source": "rgc",
            "message": format!("{}\nhelp: {}", diagnostic.message, diagnostic.help),
            "relatedInformation": related,
        })
    }

    /// The protocol's diagnostics, for each file that has any.
    pub fn diagnostics_by_file(&mut self) -> BTreeMap<FileId, Vec<Value>> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        let (all, mut seen) = (self.diagnostics(), rustc_hash::FxHashSet::default());
        for diagnostic in all.iter().flat_map(|list| list.iter()) {
            for (label, place) in self.shown_at(diagnostic) {
                if seen.insert((place, diagnostic.code, &diagnostic.message)) {
                    by_file
                        .entry(place.file)
                        .or_default()
                        .push(self.describe(diagnostic, label, place));
                }
            }
        }
        by_file
    }

    /// The fixes of the diagnostics that show within `range`.
    pub fn quick_fixes(&mut self, range: Place) -> Value {
        let mut actions: Vec<Value> = Vec::new();
        for diagnostic in self.diagnostics().iter().flat_map(|list| list.iter()) {
            let shown = self.shown_at(diagnostic).into_iter().find(|(_, it)| it.touches(range));
            let Some((label, place)) = shown else { continue };
            for (rank, fix) in diagnostic.fixes.iter().enumerate() {
                let mut edits: Vec<_> = fix
                    .edits
                    .iter()
                    .map(|it| (self.place(&it.location), it.text.clone()))
                    .collect();
                if edits.iter().any(|(place, _)| self.is_built_in(place.file)) {
                    continue;
                }
                edits.sort();
                let edit = self.workspace_edit(&edits);
                if actions.iter().all(|action| action["edit"] != edit) {
                    actions.push(json!({
                        "title": fix.title,
                        "kind": "quickfix",
                        "diagnostics": [self.describe(diagnostic, label, place)],
                        "isPreferred": rank == 0,
                        "edit": edit,
                    }));
                }
            }
        }
        actions.into()
    }
}
