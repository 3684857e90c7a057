//! `rgc` in a shell on a terminal: completion and colour.

use crate::Project;

#[test]
fn bash_completes_commands_values_and_codes() {
    let project = Project::new();
    let offered = |words: &str| {
        let script = format!(
            "source <(rgc completions bash); COMP_WORDS=(rgc {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _rgc rgc \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo -n \"${{COMPREPLY[*]}}\""
        );
        project.tool("bash", &["-c", &script])
    };
    assert_eq!(offered("expl"), "explain");
    assert_eq!(offered("check --format s"), "sarif");
    assert_eq!(offered("diff --deny"), "--deny-abi-change");
    assert_eq!(offered("explain abi_"), "abi_set abi_push abi_record");
}

#[test]
fn every_other_shell_gets_a_script() {
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        let script = Project::new().succeeds(&format!("completions {shell}"));
        assert!(script.contains("deny-abi-change"), "{shell}");
    }
}

/// `Project::rgc` checks that no pipe gets any.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_unless_it_refuses() {
    let project = Project::new();
    project.write("bad.rgraph", "graph {");
    let has_colour = |environment: &str, arguments: &str| {
        let line = format!("env -i PATH=\"$PATH\" {environment} rgc {arguments}; true");
        project.tool("script", &["-qc", &line, "/dev/null"]).contains('\x1b')
    };
    for arguments in ["check bad.rgraph", "verify absent.rgplan", "--nonsense"] {
        assert!(has_colour("TERM=xterm", arguments), "{arguments}");
        assert!(!has_colour("TERM=xterm NO_COLOR=1", arguments), "{arguments}");
        assert!(!has_colour("TERM=dumb", arguments), "{arguments}");
    }
    assert!(!has_colour("TERM=xterm", "check bad.rgraph --format github"));
}

/// As on Windows, whose main thread has 1 MiB.
#[test]
fn a_deep_graph_needs_no_large_main_stack() {
    let project = Project::new();
    let (open, sum, close) = ("if true {".repeat(28), "0 + ".repeat(120), "}".repeat(28));
    project.write("deep.rgraph", format!("graph G {{ {open} const a = {sum} 1 {close} }}"));
    project.tool("bash", &["-c", "ulimit -s 256 && rgc check deep.rgraph"]);
}
