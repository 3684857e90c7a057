//! `rgc new`.

use crate::{Project, blocks};

#[test]
fn the_commands_of_a_new_projects_readme_work() {
    let project = Project(tempfile::tempdir().unwrap());
    project.succeeds("new .");
    project.succeeds("check . --deny-warnings");
    project.succeeds("fmt --check .");
    let readme = String::from_utf8(project.read("README.md")).unwrap();
    for line in blocks(&readme).flat_map(|(_, text)| text.lines()) {
        project.succeeds(&line.strip_prefix("rgc ").unwrap().replace("640x360", "64x36"));
    }
    assert!(project.read("frame.png").starts_with(b"\x89PNG"));

    let lit_after = |frames: u32| {
        let run = "run frame.rgplan --extent output=64x36 --validate --output color=color.bin";
        project.succeeds(&format!("{run} --frames {frames}"));
        project.read("color.bin").chunks(4).filter(|texel| texel[0] > 128).count()
    };
    let (dot, trail) = (lit_after(1), lit_after(30));
    assert!(dot > 0 && trail > 3 * dot, "{dot} red pixels, then {trail}");
}

#[test]
fn nothing_is_replaced_or_left_behind() {
    let project = Project::new();
    project.succeeds("new deep/er");
    project.succeeds("check deep/er");
    project.write("mine/README.md", "mine");
    project.fails("new mine", 1, "README.md: it exists already");
    assert_eq!(project.path("mine").read_dir().unwrap().count(), 1);
    assert_eq!(project.read("mine/README.md"), b"mine");
    project.fails("new frame.rgraph", 1, "frame.rgraph: it exists already");
}

#[test]
fn a_comment_of_another_language_gets_a_hint_and_no_false_error() {
    let project = Project(tempfile::tempdir().unwrap());
    project.succeeds("new .");
    let graph = String::from_utf8(project.read("frame.rgraph")).unwrap();
    for comment in ["/* x */", "/* x", "#", "--"] {
        let line = format!("{comment} write ligts");
        project.write("frame.rgraph", graph.replace("write lights", &line));
        for call in ["check .", "fmt ."] {
            let errors = project.rgc(call).stderr;
            assert!(errors.contains("a comment starts with `//`"), "{errors}");
            assert!(!errors.contains("read_before_write"), "{errors}");
        }
    }
}
