//! What an editor asks of a shader that may not compile.

use std::sync::Arc;

use crate::external::Sources;
use crate::language::Language;
use crate::{FileName, Files, Location, SourceFile, text};

/// The words after which a name is being declared.
const DECLARERS: [&str; 5] = ["fn", "var", "override", "const", "struct"];

fn sources(files: &mut Files, shader: &FileName) -> Option<Sources> {
    Language::of(shader).ok().filter(|&language| language != Language::Spirv)?;
    Sources::scan(files, shader).ok()
}

/// A shader's file, and all that it may include or import under any defines.
pub fn source_files(files: &mut Files, shader: &FileName) -> Vec<Arc<SourceFile>> {
    sources(files, shader).into_iter().flat_map(|it| it.list).map(|it| it.file).collect()
}

/// Where those files seem to declare `word`, or else first mention it outside a comment.
pub fn find_word(files: &mut Files, shader: &FileName, word: &str) -> Option<Location> {
    let mut first = None;
    for source in sources(files, shader)?.list {
        let mut previous = "";
        for token in text::tokens(&source.code, 0) {
            if token.text == word {
                let place = Location { file: source.file.clone(), range: token.range() };
                let is_typed = source.code[place.range.end..].trim_start().starts_with(':');
                if DECLARERS.contains(&previous) || previous == ">" && is_typed {
                    return Some(place);
                }
                first.get_or_insert(place);
            }
            previous = token.text;
        }
    }
    first
}

/// The first `word` within `place`; all of `place` if it has none.
pub fn word_within(place: &Location, word: &str) -> Location {
    let mut tokens = text::tokens(&place.file.text[..place.range.end], place.range.start);
    let range =
        tokens.find(|token| token.text == word).map_or(place.range.clone(), |it| it.range());
    Location { file: place.file.clone(), range }
}
