//! A lost device, a full disk, and no memory on the device or the host, for `rgplay` and `rgc run`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::file::File;
use crate::tools::{assert_exits, program, rgc, rgplay};

const FILES: &str = "--size 16x16 --frames 40 --out a.png --profile a.jsonl";

fn earlier_files() -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("mes données ").tempdir().unwrap();
    for name in ["a.png", "a.jsonl"] {
        fs::write(folder.path().join(name), "earlier").unwrap();
    }
    folder
}

/// `rgplay`, under these options of `ulimit`.
fn limited(folder: &Path, limit: &str, arguments: &str) -> Command {
    let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).arg(program("rgplay")).current_dir(folder);
    shell
}

#[track_caller]
fn assert_untouched(folder: &Path) {
    let files = folder.read_dir().unwrap().map(|it| fs::read(it.unwrap().path()).unwrap());
    assert_eq!(Vec::from_iter(files), [b"earlier"; 2]);
}

#[test]
fn a_device_that_is_lost_or_full_ends_the_run_with_the_cause() {
    let (folder, tools) = (earlier_files(), tempfile::tempdir().unwrap());
    let (folder, tools) = (folder.path(), tools.path());
    let build = ["-shared", "-fPIC", "tests/rgplay/failing_loader.c", "-ldl", "-o"];
    assert_exits(Command::new("cc").args(build).arg(tools.join("libvulkan.so.1")), 0, "");
    let real = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().unwrap().stdout;
    let real = String::from_utf8(real).unwrap();
    let others = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let libraries = [tools.to_owned()].into_iter().chain(std::env::split_paths(&others));
    let libraries = std::env::join_paths(libraries).unwrap();
    assert_exits(&mut rgc(tools, "new ."), 0, "");

    for (fault, count, cause) in [
        ("LOSE_AFTER", "0", "device has been lost"),
        ("LOSE_AFTER", "24", "device has been lost"),
        ("FILL_AFTER", "0", "no memory for"),
    ] {
        let mut run = rgc(folder, "run --extent output=8x8 --frames 40 --output color=a.png");
        run.args(["--profile", "a.jsonl"]).arg(tools.join("frame.rgraph"));
        for mut command in [
            run,
            rgplay(folder, &format!("wires --mode taa --set shadow_size=64 {FILES}")),
            rgplay(folder, &format!("--mode reservoir {FILES}")),
        ] {
            command.env("LD_LIBRARY_PATH", &libraries).env("REAL_LOADER", real.trim());
            assert_exits(command.env(fault, count), 1, cause);
            assert_untouched(folder);
        }
    }
}

#[test]
fn a_profile_that_fills_the_disk_ends_the_run_at_once() {
    let folder = earlier_files();
    // A limit on the size of files would also hit Mesa 26's lavapipe, whose memory is one.
    let files = FILES.replace("40", "4000000000").replace("a.jsonl", "/dev/full");
    let mut command = rgplay(folder.path(), &format!("wires --set shadow_size=64 {files}"));
    assert_exits(&mut command, 1, "cannot write /dev/full: No space left");
    assert_untouched(folder.path());
}

#[test]
fn with_little_memory_a_large_file_is_refused_for_its_limit_or_else_for_memory() {
    const GIB: u64 = 1 << 30;
    let folder = tempfile::tempdir().unwrap();
    fs::File::create(folder.path().join("big")).unwrap().set_len(3 * GIB).unwrap();
    let [mut fits, mut buffers, mut images, mut triangles] = [(); 4].map(|()| File::square());
    let big = json!({ "uri": "big", "byteLength": 3 * GIB });
    fits.set("buffers/1", big.clone());
    buffers.set("buffers/1", big.clone()).set("buffers/2", big);
    images.texture(&[]).set("images", json!([{ "uri": "big" }, { "uri": "big" }]));
    images.set("textures/1/source", 1).set("materials/0/emissiveTexture/index", 1);
    images.set("materials/0/emissiveFactor", json!([1, 1, 1]));
    triangles
        .set("accessors/3", json!({ "type": "VEC3", "componentType": 5126, "count": 3 << 20 }));
    triangles.set("meshes/0/primitives", vec![json!({ "attributes": { "POSITION": 3 } }); 33]);
    for (file, cause) in [
        (fits, "out of memory"),
        (buffers, "bytes of buffers are past the limit"),
        (images, "bytes of images are past the limit"),
        (triangles, "triangles are past the limit"),
    ] {
        file.save(folder.path());
        assert_exits(&mut limited(folder.path(), "-v 2097152", "scene.glb"), 1, cause);
    }
}
