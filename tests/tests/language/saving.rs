//! Files as editors save them.

use std::path::Path;

use rgraph_plan::Schedule;

use crate::kit::{Case, compiler, files_below, rendered};

type Change = fn(&str) -> String;

const CHANGES: [Change; 4] = [
    |text| format!("\u{feff}{text}"),
    |text| text.replace('\n', "\r\n"),
    |text| text.replace("    ", "\t"),
    |text| text.trim_end().to_owned(),
];

const LONE_CR: Change = |text| text.replace('\n', "\r");

#[test]
fn a_bom_crlf_tabs_and_no_last_newline_give_the_same_bundle() {
    for example in ["bloom", "deferred", "indirect"] {
        let bundle = |change: Change| {
            let folder = tempfile::tempdir().unwrap();
            for path in files_below(&Path::new("../graphs/examples").join(example)) {
                let text = change(&std::fs::read_to_string(&path).unwrap());
                std::fs::write(folder.path().join(path.file_name().unwrap()), text).unwrap();
            }
            let output = compiler(Schedule::Balanced)
                .compile(folder.path().join(format!("{example}.rgraph")));
            assert!(output.diagnostics.is_empty(), "{}", rendered(&output));
            output.graphs[0].to_bundle()
        };
        let all: Change =
            |text| CHANGES.iter().rev().fold(text.to_owned(), |text, change| change(&text));
        let clean = bundle(str::to_owned);
        assert!(bundle(all) == clean, "{example}");
        // What a lone CR means in GLSL is up to its compiler.
        assert!(example == "indirect" || bundle(LONE_CR) == clean, "{example}");
    }
}

#[test]
fn nor_do_they_change_a_diagnostic() {
    let mut compiler = compiler(Schedule::Balanced);
    for case in Case::all(&["bad", "syntax"]) {
        let mut summary = |text: &str| -> Vec<_> {
            let diagnostics = compiler.compile_text(&case.path, text).diagnostics;
            diagnostics.into_iter().map(|it| (it.labels[0].line_column().0, it.message)).collect()
        };
        let clean = summary(&case.text);
        for change in CHANGES.into_iter().chain([LONE_CR]) {
            assert_eq!(summary(&change(&case.text)), clean, "{}", case.path.display());
        }
    }
}

#[test]
fn paths_as_written_on_windows_give_the_same_bundle() {
    let graph = r#"use "parts/size.rgraph"
        use "std/mips.rgraph"
        graph G {
            export buffer list: u32[SIZE]
            export buffer other: u32[SIZE]
            export buffer third: u32[SIZE]
            compute P { shader "parts/fill.wgsl"; write list; dispatch count SIZE }
            compute Q { shader "parts/fill.comp"; write other; dispatch count SIZE }
            compute R { shader "parts/fill.hlsl"; write third; dispatch count SIZE }
        }"#;
    let shader = r#"#include "../parts/value.wgsl"
        #include "std/temporal/velocity.wgsl"
        @group(0) @binding(0) var<storage, read_write> list: array<u32>;
        @compute @workgroup_size(1) fn main() { list[0] = VALUE; }"#;
    let glsl = r#"#version 450
        #extension GL_GOOGLE_include_directive : require
        #include "../parts/value.h"
        layout(binding = 0) writeonly buffer Other { uint other[]; };
        void main() { other[0] = VALUE; }"#;
    let hlsl = r#"#include "../parts/value.h"
        RWStructuredBuffer<uint> third;
        [numthreads(1, 1, 1)] void main() { third[0] = VALUE; }"#;
    let [forward, backward] = ["/", "\\"].map(|separator| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("parts")).unwrap();
        for (name, text) in [
            ("g.rgraph", graph),
            ("parts/size.rgraph", "const SIZE = 1"),
            ("parts/fill.wgsl", shader),
            ("parts/value.wgsl", "const VALUE = 7u;"),
            ("parts/fill.comp", glsl),
            ("parts/fill.hlsl", hlsl),
            ("parts/value.h", "#define VALUE \\\n 7u\n"),
        ] {
            std::fs::write(folder.path().join(name), text.replace('/', separator)).unwrap();
        }
        let output = compiler(Schedule::Balanced).compile(folder.path().join("g.rgraph"));
        assert!(output.diagnostics.is_empty(), "{}", rendered(&output));
        output.graphs[0].to_bundle()
    });
    assert!(forward == backward);
}
