//! Damaged and oversized SPIR-V.

use rgraph_spirv::{FileName, reflect_spirv};

use crate::assembly::{compile, module};
use crate::support::*;

fn refusal(bytes: &[u8]) -> String {
    compile(bytes, &[]).unwrap_err().message
}

#[test]
fn a_module_that_is_cut_short_or_padded_is_refused() {
    let bytes = assemble(&module("", "", "OpCopyMemory %a %b", ""));
    let file = FileName::Disk("a.spv".into());
    assert_eq!(reflect_spirv(&file, &bytes, &[]).unwrap().len(), 2);
    for length in 0..bytes.len() {
        assert!(reflect_spirv(&file, &bytes[..length], &[]).is_err(), "{length} bytes");
    }
    assert!(refusal(&[&bytes[..], &[0; 4]].concat()).contains("is empty or runs past the end"));
    assert!(refusal(b"#version 450\n").contains("is not SPIR-V"));
    let with = |at: usize, byte: u8| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
    assert!(refusal(&with(5, 7)).contains("is SPIR-V 1.7"));
    assert!(refusal(&with(15, 0xff)).contains("limit of 4194303 ids"));
}

#[test]
fn a_module_has_only_so_many_entry_points() {
    let more = "OpEntryPoint Vertex %other \"more\"\n".repeat(1023) + "OpExecutionMode";
    let text = module("", "", "", "").replace("OpExecutionMode", &more);
    assert!(refusal(&assemble(&text)).contains("limit of 1024 entry points"));
}

/// A module whose `main` loads a push block of the type `%T`.
fn pushing(decorations: &str, types: &str) -> Vec<u8> {
    let globals = format!(
        "{types}\n%pT = OpTypePointer PushConstant %T\n%push = OpVariable %pT PushConstant"
    );
    assemble(&module(decorations, &globals, "%all = OpLoad %T %push", ""))
}

#[test]
fn faults_in_types_and_references_are_named() {
    let offset = "OpMemberDecorate %T 0 Offset 0";
    for (decorations, types, cause) in [
        (offset, "%T = OpTypeStruct %T", "not made of earlier types"),
        (offset, "%T = OpTypeStruct %nothing", "undefined id"),
        (offset, "%T = OpTypeStruct %one", "not made of earlier types"),
        (offset, "%T = OpTypeStruct %Image", "invalid OpTypeImage"),
        (offset, "%V = OpTypeVector %f32 99\n%T = OpTypeStruct %V", "invalid OpTypeVector"),
        (offset, "%A = OpTypeArray %f32 %two\n%T = OpTypeStruct %A", "no ArrayStride"),
        (offset, "%A = OpTypeArray %f32 %zero\n%T = OpTypeStruct %A", "array is 0"),
        ("", "%T = OpTypeStruct %f32", "no Offset"),
        ("", "%T = OpTypeInt 16 0", "not a struct"),
    ] {
        let message = refusal(&pushing(decorations, types));
        assert!(message.contains(cause), "{types}: {message}");
    }
    let globals = "%free = OpVariable %pBlock StorageBuffer";
    let unbound = assemble(&module("", globals, "OpCopyMemory %a %free", ""));
    assert!(refusal(&unbound).contains("no descriptor set"));
}

#[test]
fn exponential_and_deep_types_are_refused() {
    for (levels, members, cause) in [(50, 2, "262144 fields"), (5000, 1, "64 levels")] {
        let (mut decorations, mut types) = (String::new(), "%S0 = OpTypeFloat 16".to_owned());
        for level in 1..=levels {
            let name = if level == levels { "T".into() } else { format!("S{level}") };
            types +=
                &format!("\n%{name} = OpTypeStruct{}", format!(" %S{}", level - 1).repeat(members));
            decorations
                .extend((0..members).map(|m| format!("OpMemberDecorate %{name} {m} Offset 0\n")));
        }
        assert!(refusal(&pushing(&decorations, &types)).contains(cause));
    }
}

#[test]
fn a_call_graph_with_exponentially_many_paths_is_walked_once() {
    let function = |n: usize, body: String| {
        format!(
            "%f{n} = OpFunction %void None %Main\n%l{n} = OpLabel\n{body}\nOpReturn\nOpFunctionEnd\n"
        )
    };
    let call = |result: &str, n: usize| format!("%{result}{n} = OpFunctionCall %void %f{n}\n");
    let functions: String =
        (100..5000).map(|n| function(n, call("x", n + 1) + &call("y", n + 1))).collect();
    let functions = functions + &function(5000, "OpCopyMemory %a %a".into());
    let compiled = compile(&assemble(&module("", "", &call("x", 100), &functions)), &[]).unwrap();
    assert_eq!(bindings(&compiled.module.entry), ["1.0 a Buffer rw-"]);
}
