//! How often, and when, other compilers run.

use std::path::Path;

use rgraph_plan::ShaderStage::Compute;
use rgraph_spirv::{FileName, Files, Request, ToolCache, Tools};

use crate::support::*;

const SHADER: &str = "#version 450\n#include \"side.h\"\n\
                      layout(local_size_x = SIDE, local_size_y = ROWS) in;\nvoid main() {}\n";

/// A project whose only compiler is `counting.sh`, before the real `glslc`.
fn counting() -> Project {
    let project = Project::new(&[("a.comp", SHADER), ("lib/side.h", "#define SIDE 2\n")]);
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools/counting.sh");
    std::os::unix::fs::symlink(script, project.path("glslc")).unwrap();
    project.write("path", std::env::var("PATH").unwrap());
    project.write("log", "");
    project.with_own_tools(Tools::default())
}

/// A `<` for each start of the compiler since the last call, and a `>` for each end.
fn runs(project: &Project) -> String {
    let log = std::fs::read_to_string(project.path("log")).unwrap();
    project.write("log", "");
    log
}

#[test]
fn compilers_run_side_by_side_and_once_for_each_text() {
    let mut project = counting();
    let request = |rows: &str, other: &str| Request {
        file: FileName::Disk(project.path("a.comp")),
        entry: "main".into(),
        stage: Compute,
        defines: [("ROWS", rows), ("OTHER", other)]
            .map(|(name, value)| (name.into(), value.parse().unwrap()))
            .into(),
        constants: Vec::new(),
    };
    let requests = [request("1", "1"), request("1", "2"), request("3", "1"), request("0.5", "1")];
    let has_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    if has_cores {
        project.write("meet", "");
    }
    project.shaders.compile_ahead(&mut project.files, &requests);
    let log = runs(&project);
    assert_eq!((log.len(), log.starts_with("<<")), (6, has_cores), "{log}");

    project.shaders.compile_ahead(&mut project.files, &requests);
    let sizes = requests.map(|request| {
        let compiled = project.shaders.compile(&mut project.files, &request);
        compiled.map(|it| it.module.entry.workgroup_size.unwrap()[1]).map_err(|it| it.labels.len())
    });
    assert_eq!(sizes, [Ok(1), Ok(1), Ok(3), Err(1)]);
    assert_eq!(runs(&project), "");
}

/// Builds anew. Gives the workgroup's size, and whether the compiler ran.
fn build(project: &mut Project, cache: &ToolCache, rows: &str) -> ([u32; 3], bool) {
    let tools = Tools { path: Some(project.folder.path().into()), ..Tools::default() };
    project.files = Files::new(project.files.include().to_vec());
    project.shaders = rgraph_spirv::Shaders::with_tools(tools);
    project.shaders.use_cache(cache.clone());
    let compiled = project.main("a.comp", &[&format!("ROWS={rows}")]).unwrap();
    assert!(project.dependencies().iter().any(|it| it.ends_with("side.h")));
    (compiled.module.entry.workgroup_size.unwrap(), !runs(project).is_empty())
}

#[test]
fn a_cache_spares_the_compiler_until_an_input_changes() {
    for on_disk in [false, true] {
        let project = &mut counting();
        let folder = project.path("cache");
        let cache = &if on_disk { ToolCache::in_folder(&folder) } else { ToolCache::in_memory() };
        assert_eq!(build(project, cache, "1"), ([2, 1, 1], true));
        assert_eq!(build(project, cache, "3"), ([2, 3, 1], true));
        assert_eq!(build(project, cache, "1"), ([2, 1, 1], false));
        project.write("lib/side.h", "#define SIDE 4\n");
        assert_eq!(build(project, cache, "1"), ([4, 1, 1], true));
        // This one hides the library's.
        project.write("side.h", "#define SIDE 5\n");
        assert_eq!(build(project, cache, "1"), ([5, 1, 1], true));
        project.write("glslangValidator", "another compiler has been installed");
        assert_eq!(build(project, cache, "1"), ([5, 1, 1], true));
        assert_eq!(build(project, cache, "1"), ([5, 1, 1], false));
        if on_disk {
            let entries: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
            assert_eq!(entries.len(), 2);
            for entry in entries {
                let mut bytes = std::fs::read(&entry).unwrap();
                // The generator's number, without which the module is as good.
                bytes[40] ^= 1;
                std::fs::write(entry, bytes).unwrap();
            }
            assert_eq!(build(project, cache, "1"), ([5, 1, 1], true));
        }
    }
}

#[test]
fn a_cache_keeps_nothing_whose_sources_it_cannot_be_sure_of() {
    let (project, cache) = (&mut counting(), &ToolCache::in_memory());
    // The file is saved after it was read, and before the compiler starts; then that is undone.
    project.write("saved.h", "#define SIDE 7\n");
    assert_eq!(build(project, cache, "1"), ([7, 1, 1], true));
    project.write("lib/side.h", "#define SIDE 2\n");
    assert_eq!(build(project, cache, "1"), ([2, 1, 1], true));

    // Only the compiler finds this include.
    project.write("a.comp", SHADER.replace("#include \"", "#inc\\\nlude \""));
    assert_eq!(build(project, cache, "1"), ([2, 1, 1], true));
    project.write("lib/side.h", "#define SIDE 4\n");
    assert_eq!(build(project, cache, "1"), ([4, 1, 1], true));
}

#[test]
fn a_cache_sees_a_new_file_where_only_some_compilers_look() {
    let extension = "#extension GL_GOOGLE_include_directive : require\n#include \"sub/outer.h\"";
    let project = &mut Project::new(&[
        ("a.comp", &SHADER.replace("#include \"side.h\"", extension)),
        ("sub/outer.h", "#include \"side.h\"\n"),
        ("lib/side.h", "#define SIDE 2\n"),
        ("log", ""),
    ])
    .only("glslangValidator");
    let cache = &ToolCache::in_memory();
    assert_eq!(build(project, cache, "1").0, [2, 1, 1]);
    project.write("side.h", "#define SIDE 5\n");
    assert_eq!(build(project, cache, "1").0, [5, 1, 1]);
}

#[test]
fn without_a_depfile_a_cache_trusts_only_what_the_scan_has_read() {
    let (project, cache) = (&mut counting(), &ToolCache::in_memory());
    project.write("no-depfile", "");
    assert_eq!(build(project, cache, "1"), ([2, 1, 1], true));
    assert_eq!(build(project, cache, "1"), ([2, 1, 1], false));
    // The compiler passes over this one, which the scan takes.
    project.write("side.h", "#define SIDE 9\n");
    project.write("a.comp", SHADER.replace("\"side.h\"", "<side.h>"));
    assert_eq!(build(project, cache, "1"), ([2, 1, 1], true));
    project.write("lib/side.h", "#define SIDE 4\n");
    assert_eq!(build(project, cache, "1"), ([4, 1, 1], true));
}
