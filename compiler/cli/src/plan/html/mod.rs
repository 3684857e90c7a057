//! The viewer: one page that holds its style, its script and the plans as JSON.

mod excerpts;
mod variant;

use std::io::{Result, Write};

use rgraph_compiler::SourceMap;
use rgraph_plan::{Config, Graph};
use serde::Serialize;
use serde_json::json;

use crate::input::estimate;
use crate::profile::Profile;
use excerpts::Excerpts;
use variant::View;

/// Once this many bytes of plans are written, further variants are left out.
const MAX_PLAN_BYTES: usize = 32 << 20;

const MARKUP: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPTS: [&str; 9] = [
    include_str!("page/elements.js"),
    include_str!("page/plan.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/memory.js"),
    include_str!("page/lifetimes.js"),
    include_str!("page/tables.js"),
    include_str!("page/details.js"),
    include_str!("page/main.js"),
];

/// The page opens on the first of `configs`. `maps` is empty for a bundle.
pub fn write(
    out: &mut dyn Write,
    graph: &Graph,
    configs: &[Config],
    maps: &[SourceMap],
    profile: Option<&Profile>,
) -> Result<()> {
    out.write_all(MARKUP.replace("/* page.css */", STYLE).as_bytes())?;
    let (mut excerpts, mut written) = (Excerpts::default(), 0);
    for config in configs {
        if written > MAX_PLAN_BYTES {
            break;
        }
        let values: Vec<_> = config.options().iter().map(u32::to_string).collect();
        let id = format!("variant-{}", values.join("-"));
        written += match estimate(graph, config) {
            Ok((sizes, placed)) => {
                let map = maps.get(sizes.variant.index());
                data(out, &id, &View::new(graph, config, (&sizes, &placed), map, &mut excerpts))
            }
            Err(failure) => data(out, &id, &json!({ "error": failure.message() })),
        }?;
    }
    let page = json!({
        "graph": graph.name,
        "doc": graph.doc,
        "options": graph.options,
        "chosen": configs.first().map(Config::options),
        "excerpts": excerpts.into_list(),
        "profile": profile,
    });
    data(out, "page", &page)?;
    writeln!(out, "<script>\n\"use strict\";\n{}</script>", SCRIPTS.join("\n"))
}

/// JSON with no `<`, so that no name can end its element. Gives its length.
fn data(out: &mut dyn Write, id: &str, value: &impl Serialize) -> Result<usize> {
    let text = serde_json::to_string(value)?.replace('<', "\\u003c");
    writeln!(out, "<script type=\"application/json\" id=\"{id}\">{text}</script>")?;
    Ok(text.len())
}
