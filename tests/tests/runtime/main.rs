//! The executor and the host crate, on a real or a software device with validation.

mod commands;
mod descriptors;
mod driver;
mod failures;
mod frames;
mod histories;
mod host;
mod imports;
mod raster;
mod recording;
mod released;
mod requirements;
mod setups;

use std::fmt::Display;
use std::sync::Arc;

use rgraph_host::HostFrame;
use rgraph_plan::{Format, Graph, Schedule};

/// A graph with the host extent `output` and this body, after `declarations`.
fn graph_with(declarations: &str, body: &str) -> Arc<Graph> {
    let text = format!("{declarations}\ngraph Test {{\nextent output\n{body}\n}}");
    let files = [("kit.wgsl", include_str!("kit.wgsl")), ("draw.wgsl", include_str!("draw.wgsl"))];
    rgraph_tests::gpu::compile(&text, &files, Schedule::Balanced)
}

fn graph(body: &str) -> Arc<Graph> {
    graph_with("", body)
}

fn format(name: &str) -> Format {
    Format::from_name(name).unwrap()
}

fn nothing(_: &mut HostFrame<'_>) -> rgraph_runtime::Result<()> {
    Ok(())
}

#[track_caller]
fn assert_refused<T>(result: Result<T, impl Display>, words: &str) {
    let message = result.err().expect("it should have been refused").to_string();
    assert!(message.contains(words), "`{message}` doesn't say `{words}`");
}
