//! Definitions and references.

use std::collections::BTreeSet;

use rgraph_spirv::find_word;
use serde_json::Value;

use crate::workspace::{Outline, Place, Workspace};

/// How many of the graphs that use a file are compiled for one answer about it.
pub const GRAPHS: usize = 8;

impl Workspace {
    /// What the graph declares for the name at `cursor`.
    pub fn declarations(&mut self, cursor: Place) -> Vec<Place> {
        let symbols = self.symbols();
        symbols.at(cursor).into_iter().flat_map(|name| symbols.declarations(name)).collect()
    }

    /// The same, and then what shaders do; for a path, its file.
    pub fn definitions(&mut self, cursor: Place) -> Vec<Place> {
        let mut found = self.declarations(cursor);
        let outlines = self.outlines_with(cursor.file);
        for outline in &outlines {
            let mut paths = outline.index.paths.iter();
            if let Some((_, file)) = paths.find(|(span, _)| outline.place(**span).touches(cursor)) {
                return file.iter().map(|file| Place::new(self.id(file), 0..0)).collect();
            }
        }
        let is_shader_word = |outline: &Outline| {
            outline.index.shader_words.keys().any(|&span| outline.place(span).touches(cursor))
        };
        if !found.is_empty() && !outlines.iter().any(|outline| is_shader_word(outline)) {
            return found;
        }
        let mut in_shaders = BTreeSet::new();
        for outline in outlines.iter().filter(|outline| outline.has_graphs).take(GRAPHS) {
            let survey = self.survey(outline);
            let targets = survey.targets.iter().filter(|it| outline.place(it.0).touches(cursor));
            in_shaders.extend(targets.map(|(_, location)| self.place(location)));
        }
        // No variant has linked this, so there is only the shader's text to go by.
        if in_shaders.is_empty() {
            for outline in outlines.iter().take(GRAPHS) {
                in_shaders.extend(self.mentions(outline, cursor));
            }
        }
        found.extend(in_shaders);
        found
    }

    fn mentions(&mut self, outline: &Outline, cursor: Place) -> Vec<Place> {
        let (index, mut found) = (&outline.index, Vec::new());
        let words =
            index.shader_words.iter().filter(|(span, _)| outline.place(**span).touches(cursor));
        for (&span, word) in words {
            for shader in word.shaders.iter().filter_map(|path| index.paths.get(path)?.as_ref()) {
                let location = find_word(self.compiler.files(), shader, index.text(span));
                found.extend(location.map(|location| self.place(&location)));
            }
        }
        found
    }

    pub fn references(&mut self, cursor: Place, with_declarations: bool) -> Vec<Place> {
        self.find_graphs();
        let symbols = self.symbols();
        let all = symbols.at(cursor).into_iter().flat_map(|name| symbols.occurrences(name));
        all.filter(|&name| with_declarations || symbols.outline_of(name).is_none()).collect()
    }

    pub fn locations(&mut self, places: Vec<Place>) -> Value {
        places.into_iter().filter_map(|place| self.location(place)).collect()
    }
}
