//! The player and a bundle, copied away from the compiler and the sources.

use std::fs;
use std::io::ErrorKind::ExecutableFileBusy;

use rgraph_plan::Graph;

use crate::tools::*;

#[test]
fn a_copied_player_runs_its_bundle_and_refuses_any_damage() {
    let (sources, export) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let folder = export.path().join("a gäme");
    fs::create_dir(&folder).unwrap();
    copy_graphs(sources.path());
    swap_red_and_blue(sources.path());
    let mut build = rgc(sources.path(), "build graphs/off.rgraph -o");
    assert_exits(build.arg(folder.join("game.rgplan")), 0, "wrote");
    sources.close().unwrap();
    let player = folder.join(program("rgplay").file_name().unwrap());
    fs::copy(program("rgplay"), &player).unwrap();
    // A process that another test forked during the copy may hold it open for a moment.
    while command(&player, &folder, "--version")
        .output()
        .is_err_and(|it| it.kind() == ExecutableFileBusy)
    {}

    let play = |arguments: &str| {
        let common = "--size 160x120 --frames 2 --set shadow_size=128 --validate --out a.png";
        let mut play = command(&player, &folder, &format!("{common} {arguments}"));
        play.env("PATH", "").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        play
    };
    for scene in ["sprites", "yard"] {
        let [embedded, exported] = ["", "--bundle game.rgplan"].map(|bundle| {
            assert_exits(&mut play(&format!("{scene} {bundle}")), 0, "rendered");
            read_png(&folder.join("a.png"))
        });
        assert!(difference(&embedded, &exported, 0).0 > 100, "{scene}");
        assert!(difference(&swapped(&embedded), &exported, 0).0 <= 1, "{scene}");
    }

    let whole = fs::read(folder.join("game.rgplan")).unwrap();
    fs::remove_file(folder.join("a.png")).unwrap();
    let refused = |message| assert_exits(&mut play("yard --bundle game.rgplan"), 1, message);
    let mut lacking = Graph::from_bundle(&whole).unwrap();
    lacking.modules.pop();
    let places = (0..8).map(|eighth| (whole.len() - 1) * eighth / 7);
    let altered = places.clone().map(|at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        bytes
    });
    for bytes in places.map(|at| whole[..at].to_vec()).chain(altered).chain([lacking.to_bundle()]) {
        fs::write(folder.join("game.rgplan"), bytes).unwrap();
        refused("cannot use the bundle game.rgplan");
    }
    fs::remove_file(folder.join("game.rgplan")).unwrap();
    refused("cannot use the bundle game.rgplan");
    assert!(!folder.join("a.png").exists());
}
