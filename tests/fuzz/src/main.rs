//! Feeds libFuzzer's inputs to the target that `RGRAPH_FUZZ_TARGET` names.

#![no_main]

#[path = "../../src/fuzz/mod.rs"]
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("RGRAPH_FUZZ_TARGET").as_deref() {
        Ok("source") => targets::source::run,
        Ok("spirv") => targets::spirv::run,
        Ok("bundle") => targets::bundle::run,
        _ => panic!("set RGRAPH_FUZZ_TARGET to source, spirv or bundle"),
    });

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));
