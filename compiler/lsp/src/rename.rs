//! Renaming. The edit is tried first, and refused unless it changes the name and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use rgraph_compiler::editor::{Binding, Index, Kind, Span, is_name, is_name_character};
use rgraph_compiler::{Code, Diagnostic};
use rgraph_plan::Module;
use rgraph_spirv::line_at;
use serde_json::Value;

use crate::disk::MAX_ENTRIES;
use crate::workspace::{Outline, Place, Workspace};

/// Why not, for the user.
type Refusal = String;

/// A symbol that can be renamed.
struct Subject {
    name: String,
    places: BTreeSet<Place>,
    /// Those of all graph files that have one of the places.
    outlines: Vec<Rc<Outline>>,
}

/// All that a graph file means, apart from one name.
struct Meaning {
    names: Names,
    diagnostics: Vec<Diagnostic>,
    plans: Vec<(Vec<Module>, String)>,
}

/// Which name means which, with names counted in the order of the text.
type Names = [BTreeSet<[usize; 2]>; 3];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_character(c))
}

impl Workspace {
    /// The name at `cursor`, if it can be renamed.
    pub fn prepare_rename(&mut self, cursor: Place) -> Result<Value, Refusal> {
        let subject = self.subject(cursor)?;
        let name = subject.places.into_iter().find(|name| name.touches(cursor)).unwrap_or(cursor);
        Ok(self.text(name.file).range(name.range()))
    }

    pub fn rename(&mut self, cursor: Place, new: &str) -> Result<Value, Refusal> {
        if !is_name(new) {
            return Err(format!(
                "`{new:.80}` is no name: write letters, digits and `_`, with no digit first"
            ));
        }
        let subject = self.subject(cursor)?;
        let edits = if new == subject.name { Vec::new() } else { self.edits(&subject, new) };
        let meanings = |this: &mut Self| -> Result<Vec<_>, Refusal> {
            let names = [subject.name.as_str(), new];
            subject.outlines.iter().map(|outline| this.meaning(&outline.path, names)).collect()
        };
        let before = meanings(self)?;
        let files: Vec<_> = edits.chunk_by(|a, b| a.0.file == b.0.file).collect();
        for edits in &files {
            let (file, old) = (edits[0].0.file, self.text(edits[0].0.file));
            let path = self.name(file).path().to_owned();
            self.compiler.edit(&path, Some(&applied(old.as_str(), edits)));
        }
        let after = meanings(self);
        files.iter().for_each(|edits| self.restore(edits[0].0.file));
        for ((before, after), outline) in before.iter().zip(&after?).zip(&subject.outlines) {
            if let Some(harm) = before.harm(after) {
                return Err(format!("with the name `{new}`, in {}, {harm}", short(&outline.path)));
            }
        }
        Ok(self.workspace_edit(&edits))
    }

    fn subject(&mut self, cursor: Place) -> Result<Subject, Refusal> {
        if !self.find_graphs() {
            return Err(format!(
                "the workspace has over {MAX_ENTRIES} files, so some uses may be missed: open a smaller folder"
            ));
        }
        let symbols = self.symbols();
        let at =
            symbols.at(cursor).ok_or("only a name that a graph file declares can be renamed")?;
        let name = self.text(at.file).as_str()[at.range()].to_owned();
        let places = symbols.occurrences(at);
        let mut outlines = BTreeMap::new();
        for file in places.iter().map(|place| place.file).collect::<BTreeSet<_>>() {
            if self.is_built_in(file) {
                let file = self.name(file).path().display();
                return Err(format!("`{name}` is part of {file}, which is built in"));
            }
            outlines.extend(self.outlines_with(file).into_iter().map(|it| (it.root, it)));
        }
        for outline in outlines.values() {
            let kind = outline.span(at).and_then(|at| outline.index.declarations.get(&at));
            check_all_uses_are_known(outline, &name, kind.map(|it| it.kind))?;
        }
        Ok(Subject { name, places, outlines: outlines.into_values().collect() })
    }

    /// In the order of the text. An access that binds by its name keeps its variable with `as`.
    fn edits(&mut self, subject: &Subject, new: &str) -> Vec<(Place, String)> {
        let mut edits = Vec::new();
        for &place in &subject.places {
            let (text, mut renamed) = (self.text(place.file), new.to_owned());
            let mut bindings = subject.outlines.iter().filter_map(|outline| {
                let Binding { end, alias } = outline.index.bindings.get(&outline.span(place)?)?;
                Some((outline.place(*end), alias.map(|alias| outline.place(alias))))
            });
            match bindings.next() {
                Some((end, None)) if end.start == place.end => {
                    renamed += &format!(" as {}", subject.name)
                }
                Some((end, None)) => edits.push((end, format!(" as {}", subject.name))),
                Some((_, Some(alias)))
                    if text.as_str()[alias.range()].split_whitespace().eq(["as", new]) =>
                {
                    let start = text.as_str()[..alias.start].trim_end_matches([' ', '\t']).len();
                    edits.push((Place { start, ..alias }, String::new()));
                }
                _ => {}
            }
            edits.push((place, renamed));
        }
        edits.sort();
        edits
    }

    /// Neither of `names` shows in the result's plans.
    fn meaning(&mut self, root: &Path, names: [&str; 2]) -> Result<Meaning, Refusal> {
        let output = self.compiler.compile(root);
        let mut plans = Vec::new();
        for mut graph in output.graphs {
            let modules = std::mem::take(&mut graph.modules);
            let plan = serde_json::to_string(&graph).map_err(|error| error.to_string())?;
            let kept: Vec<_> =
                words(&plan).map(|it| if names.contains(&it) { "?" } else { it }).collect();
            plans.push((modules, kept.join(" ")));
        }
        Ok(Meaning {
            names: links(&self.compiler.index(root)),
            diagnostics: output.diagnostics,
            plans,
        })
    }
}

impl Meaning {
    fn harm(&self, after: &Self) -> Option<String> {
        let count =
            |all: &[Diagnostic], code: Code| all.iter().filter(|it| it.code == code).count();
        let is_new = |it: &&Diagnostic| {
            count(&after.diagnostics, it.code) > count(&self.diagnostics, it.code)
        };
        match after.diagnostics.iter().rfind(is_new) {
            Some(diagnostic) => Some(diagnostic.message.clone()),
            None if self.names != after.names => {
                Some("a name would mean something else".to_owned())
            }
            None if self.plans != after.plans => Some("the plan would change".to_owned()),
            None => None,
        }
    }
}

fn links(index: &Index) -> Names {
    let pairs = [&index.uses, &index.guesses, &index.twins];
    let used = pairs.iter().flat_map(|pairs| pairs.iter().map(|pair| pair.0));
    let names: BTreeSet<Span> = index.declarations.keys().copied().chain(used).collect();
    let names = Vec::from_iter(names);
    let number = |name| names.partition_point(|&other| other < name);
    pairs.map(|pairs| pairs.iter().map(|&(a, b)| [number(a), number(b)]).collect())
}

fn check_all_uses_are_known(
    outline: &Outline,
    name: &str,
    kind: Option<Kind>,
) -> Result<(), Refusal> {
    let index = &outline.index;
    let line = |span: Span| {
        let file = &index.files()[span.file as usize];
        let (line, _) = line_at(file.text.as_bytes(), span.start as usize);
        format!("{}:{line}", short(file.name.path()))
    };
    if index.is_partial {
        return Err(format!(
            "{} is past a limit, so some uses may be missed",
            short(&outline.path)
        ));
    }
    let mentions = |span: &&Span| words(index.text(**span)).any(|word| word == name);
    if let Some(&broken) = index.broken.iter().filter(mentions).min() {
        return Err(format!(
            "mend the syntax error at {} first: `{name}` stands there",
            line(broken)
        ));
    }
    let pushed = index.shader_words.iter().filter(|(_, word)| word.is_pushed).map(|(span, _)| span);
    match pushed.filter(mentions).min().filter(|_| kind == Some(Kind::Field)) {
        Some(&member) => Err(format!(
            "the `push` at {} names `{name}`, which may be this field or a shader's member",
            line(member)
        )),
        None => Ok(()),
    }
}

fn short(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// `edits` are in order.
fn applied(text: &str, edits: &[(Place, String)]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (place, new) in edits {
        result.extend([&text[done..place.start], new]);
        done = place.end;
    }
    result + &text[done..]
}
