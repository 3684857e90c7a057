//! Completion of words, and of paths.

use std::collections::BTreeSet;
use std::path::Path;

use rgraph_compiler::editor::{Completion, Kind, is_name_character};
use serde_json::{Value, json};

use crate::navigate::GRAPHS;
use crate::workspace::{Place, Workspace};

/// The protocol's `CompletionItemKind`s.
#[derive(Clone, Copy)]
enum Icon {
    Function = 3,
    Field = 5,
    Variable = 6,
    Interface = 8,
    Module = 9,
    Keyword = 14,
    File = 17,
    Folder = 19,
    EnumMember = 20,
    Constant = 21,
    Struct = 22,
}

fn icon(kind: Option<Kind>) -> Icon {
    match kind {
        None => Icon::Keyword,
        Some(Kind::Constant | Kind::Option | Kind::LoopIndex) => Icon::Constant,
        Some(Kind::Record) => Icon::Struct,
        Some(Kind::Field) => Icon::Field,
        Some(Kind::Set | Kind::Layout) => Icon::Interface,
        Some(Kind::Section | Kind::List | Kind::Graph) => Icon::Module,
        Some(Kind::Subgraph | Kind::Pass | Kind::Call | Kind::Pipeline) => Icon::Function,
        Some(Kind::Choice) => Icon::EnumMember,
        Some(_) => Icon::Variable,
    }
}

impl Workspace {
    pub fn complete(&mut self, cursor: Place) -> Option<Value> {
        let document = self.documents.get(&cursor.file)?;
        let (path, lines) = (document.path.clone(), document.text.clone());
        let (before, after) = lines.as_str().split_at(cursor.start);
        let line: Vec<_> = before.rsplit(['\r', '\n']).next()?.split('"').collect();
        if line.iter().step_by(2).any(|code| code.contains("//")) {
            return None;
        }
        if line.len() % 2 == 0 {
            let typed = line[line.len() - 1];
            let folder = typed.trim_end_matches(|c| c != '/');
            let range = cursor.start - (typed.len() - folder.len())..cursor.start;
            let item = |name: String| {
                let icon = if name.ends_with('/') { Icon::Folder } else { Icon::File };
                json!({ "label": name, "kind": icon as u8, "textEdit": lines.edit(range.clone(), &name) })
            };
            return Some(self.entries(&path, folder).into_iter().map(item).collect());
        }
        let start = before.trim_end_matches(is_name_character).len();
        let end = lines.as_str().len() - after.trim_start_matches(is_name_character).len();
        if before[start..].starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let mut outlines = self.outlines_with(cursor.file);
        outlines.retain(|outline| outline.has_graphs || outline.root == cursor.file);
        let roots: Vec<_> = outlines.iter().take(GRAPHS).map(|outline| &*outline.path).collect();
        let found = self.compiler.complete(&roots, &path, lines.as_str(), start..end);
        let item = |(rank, Completion { text, kind, detail, doc })| {
            let mut item = json!({
                "label": text,
                "kind": icon(kind) as u8,
                "sortText": format!("{rank:06}"),
                "textEdit": lines.edit(start..cursor.start, &text),
            });
            if kind.is_some() {
                item["detail"] = detail.into();
                item["documentation"] = doc.into();
            }
            item
        };
        Some(found.into_iter().enumerate().map(item).collect())
    }

    /// What a path that starts with `folder` may go on with, in the file at `from`.
    fn entries(&self, from: &Path, folder: &str) -> BTreeSet<String> {
        let built_in = rgraph_shaders::FILES.iter().filter_map(|(name, _)| {
            name.strip_prefix(folder)?.split_inclusive('/').next().map(str::to_owned)
        });
        let bases = from.parent().into_iter().chain(self.include.iter().map(|it| &**it));
        let listed =
            bases.filter(|_| !folder.starts_with("std/")).flat_map(|it| it.join(folder).read_dir());
        let on_disk = listed.flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok().filter(|it| !it.starts_with('.'))?;
            Some(name + if entry.path().is_dir() { "/" } else { "" })
        });
        built_in.chain(on_disk).collect()
    }
}
