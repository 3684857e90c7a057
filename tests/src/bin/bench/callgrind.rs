//! Instruction counts, which don't move with the machine's load.

use std::process::Command;

/// Under [`run`], the instructions of all threads during each call make one count.
#[inline(never)]
pub fn counted(work: &mut dyn FnMut()) {
    work();
    // Callgrind must see this function return, which a tail call would prevent.
    std::hint::black_box(());
}

/// Runs this program with `arguments` under callgrind; `None` if valgrind isn't installed.
pub fn run(arguments: &[String]) -> Option<Vec<f64>> {
    let (folder, marker) = (tempfile::tempdir().unwrap(), std::any::type_name_of_val(&counted));
    let output = Command::new("valgrind")
        .args(["--tool=callgrind", "--quiet"])
        .args([format!("--dump-before={marker}"), format!("--dump-after={marker}")])
        .arg(format!("--callgrind-out-file={}/dump", folder.path().display()))
        .arg(std::env::current_exe().unwrap())
        .args(arguments)
        .output();
    let Ok(output) = output else {
        eprintln!("Instructions are not counted: install valgrind.");
        return None;
    };
    assert!(output.status.success(), "valgrind: {}", String::from_utf8_lossy(&output.stderr));
    // The dumps between those of the calls hold all else that the program did.
    let dumps =
        (1..).map_while(|at| std::fs::read(folder.path().join(format!("dump.{}", 2 * at))).ok());
    let counts: Vec<f64> = dumps
        .map(|dump| {
            let dump = String::from_utf8_lossy(&dump);
            let total = dump.lines().rev().find_map(|line| line.strip_prefix("totals:"));
            total.and_then(|it| it.trim().parse().ok()).expect("a dump ends with its total")
        })
        .collect();
    assert!(!counts.is_empty(), "valgrind did not find `{marker}`: is this binary stripped?");
    Some(counts)
}
