//! What may be typed at a place. A hole is put there, and each stage is asked about it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rgraph_plan::Format;
use rgraph_spirv::{Compiled, FileName, Request};
use rustc_hash::FxHashSet;

use super::index::{Index, Kind};
use crate::Compiler;
use crate::diagnostic::HOLE;
use crate::expand::{FUNCTIONS, PARAMETER_KINDS, usual_types};
use crate::ir::abi::DESCRIPTOR_KINDS;
use crate::syntax::{Wanted, wanted_at_hole};

/// One word that may be typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The word.
    pub text: String,
    /// What it names, if a graph file declares it.
    pub kind: Option<Kind>,
    /// The first line of that declaration.
    pub detail: String,
    /// Its `///` comment.
    pub doc: String,
}

impl Compiler {
    /// The words that may stand in place of `range` in the graph file at `path`, which holds
    /// `text`. `roots` are files that use it, and give its sections and lists their names.
    /// Afterwards the file is as [`Compiler::edit`] with `text` leaves it.
    #[doc(hidden)]
    pub fn complete(
        &mut self,
        roots: &[&Path],
        path: &Path,
        text: &str,
        range: Range<usize>,
    ) -> Vec<Completion> {
        let mut holed = [&text[..range.start], HOLE, &text[range.end..]].concat();
        if holed.len() > crate::limits::SOURCE_BYTES {
            return Vec::new();
        }
        let (wanted, offset) = (wanted_at_hole(&holed, range.start as u32), range.start as u32);
        let is_assigned = |it: &Wanted| matches!(it, Wanted::PushMember | Wanted::ShaderConstant);
        if wanted.iter().any(is_assigned)
            && !text[range.end..].trim_start().starts_with(['=', '.', '['])
        {
            holed.insert_str(range.start + HOLE.len(), " = 0");
        }
        let identity = self.files.identity(&FileName::Disk(path.to_owned()));
        self.edit(path, Some(&holed));
        let mut found = Vec::new();
        for root in roots.iter().filter(|_| !wanted.is_empty()) {
            let index = self.index_with_hole(root, Some((&identity, offset)));
            for wanted in &wanted {
                found.extend(declared(wanted, &index));
                found.extend(self.undeclared(wanted, root, &index).into_iter().map(|text| {
                    Completion { text, kind: None, detail: String::new(), doc: String::new() }
                }));
            }
        }
        self.edit(path, Some(text));
        let mut seen = FxHashSet::default();
        found.retain(|it| !it.text.contains(HOLE) && seen.insert(it.text.clone()));
        found
    }

    /// The shaders of the hole's pass with no defines, since a pass that is being typed may not
    /// get as far as linking.
    fn shaders_at_hole(&mut self, index: &Index) -> Vec<Arc<Compiled>> {
        let words = index.shader_words.iter().filter(|(span, _)| index.text(**span) == HOLE);
        let paths = words.flat_map(|(_, word)| &word.shaders);
        let compile = |file: &FileName| {
            let entries = self.shaders.entry_points(&mut self.files, file, &[]).ok()?;
            let (entry, stage) =
                entries.into_iter().find_map(|(name, stage)| Some((name, stage?)))?;
            let request =
                Request { file: file.clone(), entry, stage, defines: vec![], constants: vec![] };
            self.shaders.compile(&mut self.files, &request).ok()
        };
        paths.filter_map(|path| index.paths.get(path)?.as_ref()).filter_map(compile).collect()
    }

    /// The words that no graph file declares.
    fn undeclared(&mut self, wanted: &Wanted, root: &Path, index: &Index) -> Vec<String> {
        let words: Vec<&str> = match wanted {
            Wanted::Words(words) => words.split_whitespace().collect(),
            Wanted::Value => {
                FUNCTIONS.iter().map(|row| row.0).chain(["true", "false", "frame"]).collect()
            }
            Wanted::Format => Format::all().map(Format::name).collect(),
            Wanted::Type => usual_types().collect(),
            Wanted::ParameterType => PARAMETER_KINDS.iter().map(|row| row.0).collect(),
            Wanted::BindingKind => DESCRIPTOR_KINDS.iter().map(|row| row.0).collect(),
            Wanted::Variable | Wanted::PushMember | Wanted::ShaderConstant => {
                let names = |shader: &Arc<Compiled>| match wanted {
                    Wanted::PushMember => shader.push_members.clone(),
                    Wanted::ShaderConstant => shader.constants.clone(),
                    _ => shader.declared.iter().flat_map(|it| it.names.clone()).collect(),
                };
                return self.shaders_at_hole(index).iter().flat_map(names).collect();
            }
            Wanted::Checked => {
                let edits =
                    self.check(root).into_iter().flat_map(|it| it.fixes).flat_map(|it| it.edits);
                let fills =
                    edits.filter(|it| it.location.file.text[it.location.range.clone()] == *HOLE);
                // Some are forms, such as `bias(constant, slope)`.
                return fills
                    .filter_map(|it| it.text.split('(').next().map(str::to_owned))
                    .collect();
            }
            _ => Vec::new(),
        };
        words.into_iter().map(str::to_owned).collect()
    }
}

fn declared(wanted: &Wanted, index: &Index) -> Vec<Completion> {
    use Kind::*;
    let kinds: &[Kind] = match wanted {
        Wanted::Value => {
            &[Constant, Option, Flag, Param, Extent, Rect, Sampler, Resource, Parameter, LoopIndex]
        }
        Wanted::Target => &[Resource, Sampler, Parameter],
        Wanted::Type | Wanted::Record => &[Record],
        Wanted::Pass => &[Pass, Call],
        Wanted::Set => &[Set],
        Wanted::Layout => &[Layout],
        Wanted::Subgraph => &[Subgraph],
        Wanted::Section => &[Section],
        Wanted::List => &[List],
        _ => &[],
    };
    let mut found: Vec<_> = (index.visible.iter())
        .filter_map(|visible| {
            let (name, kind) = (visible.name, index.declarations.get(&visible.name)?.kind);
            let head = index.head(name).lines().next().unwrap_or_default();
            let fits = match (visible.owner, wanted) {
                (Some(owner), Wanted::PartOf(word)) => index.text(owner) == word,
                (None, Wanted::Format) => kind == Parameter && head.contains(": format"),
                (None, _) => kinds.contains(&kind),
                _ => false,
            };
            fits.then(|| Completion {
                text: index.text(name).to_owned(),
                kind: Some(kind),
                detail: head.to_owned(),
                doc: index.doc(name),
            })
        })
        .collect();
    found.sort_by(|a, b| (&a.text, &a.detail).cmp(&(&b.text, &b.detail)));
    found
}
