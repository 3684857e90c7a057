//! `rgc fmt`.

use std::fs;

use super::{GRAPH, Project};

const UNTIDY: &str = "const A = 1\nconst  B=2 // two";
const NEAT: &str = "const A = 1\nconst B = 2 // two\n";

#[test]
fn check_lists_what_would_change_and_fmt_changes_only_that() {
    let project = Project::new();
    project.write("deep/a.rgraph", UNTIDY);
    let changed = || project.path("frame.rgraph").metadata().unwrap().modified().unwrap();
    let (before, ran) = (changed(), project.rgc("fmt --check ."));
    assert_eq!(
        (ran.status, ran.stdout.replace('\\', "/").trim()),
        (1, "./deep/a.rgraph:2: not formatted")
    );
    assert_eq!(project.read("deep/a.rgraph"), UNTIDY.as_bytes());
    assert_eq!(project.rgc("fmt .").stderr.trim(), "2 files: 1 changed");
    assert_eq!(project.read("deep/a.rgraph"), NEAT.as_bytes());
    assert_eq!((changed(), project.read("frame.rgraph")), (before, GRAPH.into()));
    assert_eq!(project.succeeds("fmt --check ."), "");
}

#[test]
fn a_file_is_replaced_in_one_step() {
    let project = Project::new();
    project.write("deep/a.rgraph", UNTIDY);
    fs::hard_link(project.path("deep/a.rgraph"), project.path("earlier")).unwrap();
    project.succeeds("fmt deep");
    assert_eq!(project.read("earlier"), UNTIDY.as_bytes(), "the old file was written into");
    assert_eq!(project.path("deep").read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_mode_owner_and_group() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let project = Project::new();
    project.write("a.rgraph", UNTIDY);
    let path = project.path("a.rgraph");
    // A user who is not root can only choose among their own groups.
    if chown(&path, Some(12345), Some(23456)).is_err() {
        let groups = project.tool("id", &["-G"]);
        chown(&path, None, groups.split_whitespace().last().unwrap().parse().ok()).unwrap();
    }
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let rights = || path.metadata().map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
    let before = rights();
    project.succeeds("fmt a.rgraph");
    assert_eq!((project.read("a.rgraph"), rights()), (NEAT.into(), before));
}

#[test]
fn every_kind_of_line_end_is_counted() {
    let project = Project::new();
    for end in ["\n", "\r\n", "\r"] {
        project.write("a.rgraph", UNTIDY.replace('\n', end));
        assert_eq!(project.rgc("fmt --check a.rgraph").stdout, "a.rgraph:2: not formatted\n");
        project.write("a.rgraph", [end.as_bytes(), end.as_bytes(), b"\xff"].concat());
        project.fails("fmt a.rgraph", 1, "line 3 is not UTF-8");
    }
}

#[test]
fn a_faulty_file_is_left_as_it_is_and_stops_no_other() {
    let project = Project::new();
    let faulty: [(&str, &[u8], &str); 3] = [
        ("a.rgraph", b"const  = 1", "rgc::syntax"),
        ("b.rgraph", b"// \xff", "line 1 is not UTF-8"),
        ("c.rgraph", UNTIDY.as_bytes(), "read-only"),
    ];
    faulty.iter().for_each(|(name, bytes, _)| project.write(name, bytes));
    let mut permissions = project.path("c.rgraph").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("c.rgraph"), permissions).unwrap();
    project.write("d.rgraph", UNTIDY);
    for (name, bytes, message) in faulty {
        project.fails("fmt .", 1, message);
        assert_eq!(project.read(name), bytes);
    }
    assert_eq!(project.read("d.rgraph"), NEAT.as_bytes());
    project.fails("fmt absent.rgraph", 1, "cannot read absent.rgraph");
    project.fails("fmt - d.rgraph", 2, "stands alone");
}

#[test]
fn a_dash_is_standard_input() {
    let project = Project::new();
    for (arguments, input, status, output) in [
        ("fmt -", UNTIDY, 0, NEAT),
        ("fmt -", "const", 1, ""),
        ("fmt --check -", NEAT, 0, ""),
        ("fmt --check -", UNTIDY, 1, "<stdin>:2: not formatted\n"),
    ] {
        project.write("input", input);
        let input = fs::File::open(project.path("input")).unwrap();
        let ran = project.command(arguments).stdin(input).output().unwrap();
        assert_eq!((ran.status.code(), &ran.stdout[..]), (Some(status), output.as_bytes()));
    }
}
