//! The graphs that the manual shows.

use std::path::Path;

use rgraph_plan::Schedule;

use crate::kit::{Case, files_below, judge};

/// Each fenced block of a page: its language, the number of its line, and its text.
fn blocks(page: &str) -> Vec<(&str, usize, String)> {
    let (mut lines, mut blocks) = (page.lines().zip(1..), Vec::new());
    while let Some((language, number)) =
        lines.find_map(|(line, number)| Some((line.strip_prefix("```")?, number)))
    {
        let text = lines
            .by_ref()
            .take_while(|(line, _)| *line != "```")
            .flat_map(|(line, _)| [line, "\n"]);
        blocks.push((language, number, text.collect()));
    }
    blocks
}

/// Every `rgraph` block is a whole file. A block whose first line is `// NAME` is that file.
#[test]
fn every_graph_in_the_manual_gives_exactly_its_marks() {
    let top = Path::new("..").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = top.chain(files_below(Path::new("../docs")));
    let (root, mut cases) = (tempfile::tempdir().unwrap(), Vec::new());
    for path in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        let (page, folder) =
            (std::fs::read_to_string(&path).unwrap(), root.path().join(path.file_name().unwrap()));
        std::fs::create_dir_all(&folder).unwrap();
        for (language, line, text) in blocks(&page) {
            let name = text.lines().next().and_then(|first| first.strip_prefix("// "));
            if let Some(name) = name.filter(|name| name.contains('.') && !name.contains([' ', '/']))
            {
                std::fs::write(folder.join(name), &text).unwrap();
            }
            if language == "rgraph" {
                cases.push(Case { path: folder.join(format!("line{line}.rgraph")), text });
            }
        }
    }
    assert!(cases.len() >= 7);
    judge(&cases, &[Schedule::Balanced]);
}
