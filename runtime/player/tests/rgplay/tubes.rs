//! `rgplay tubes --mode reservoir`.

use rgraph_renderer::Picture;

use crate::tools::*;

/// The pixels from this column on that have the pink of the tubes.
fn pink(picture: &Picture, from: usize) -> usize {
    let rows = picture.rgba.as_chunks().0.chunks(picture.extent[0] as usize);
    let pixels = rows.flat_map(|row| &row[from..]);
    pixels.filter(|it| matches!(it, [150..=255, 0..130, 160..=255, _])).count()
}

#[test]
fn it_writes_the_picture_and_the_stats_of_its_budget() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "tubes --mode reservoir --size 192x108 --set budget=18432 --frames 3";
    let arguments = format!("{arguments} --out a.png --profile a.jsonl --validate");
    assert_exits(&mut rgplay(folder.path(), &arguments), 0, "a grid of 128x72");
    assert!(pink(&read_png(&folder.path().join("a.png")), 0) > 300);

    let lines = profile(folder.path());
    let reasons = Vec::from_iter(lines.iter().map(|line| &line["temporal_reset_reason"]));
    assert_eq!(reasons, ["first_frame", "none", "none"]);
    assert_eq!(lines[2]["effective_temporal_mode"], "reservoir");
    assert_eq!(lines[2]["probed_nodes"], 9);
    let passes = lines[2]["graph_passes"].as_array().unwrap();
    let update = passes.iter().find(|pass| pass["name"] == "ReservoirHistoryUpdate").unwrap();
    assert!(update["gpu_ms"].as_f64().unwrap() > 0.0);
}

#[test]
fn calls_that_mix_the_modes_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, message) in [
        ("tubes --mode taa", "needs --mode reservoir"),
        ("--set budget=9", "needs --mode reservoir"),
        ("yard --mode reservoir", "only the scene `tubes`"),
        ("--mode reservoir --scale 0.5", "budget"),
        ("--mode reservoir --set feedback=0.5", "doesn't have"),
        ("--mode reservoir --set view=rows", "spatial_aa"),
        ("--mode reservoir --set bloom=2", "from 0 to 1"),
        ("--mode reservoir --set speed=nan", "from 0 to 4"),
    ] {
        assert_exits(&mut rgplay(folder.path(), arguments), 2, message);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn it_plays_in_a_window_through_a_resize() {
    const PAST_PANEL: usize = 330;
    let folder = tempfile::tempdir().unwrap();
    let arguments = "tubes --mode reservoir --size 480x400 --set budget=40000";
    let mut desktop = crate::desktop::Desktop::open(folder.path(), arguments);
    desktop.shows("tubes", |it| pink(it, PAST_PANEL) > 300);
    desktop.resize([620, 460]);
    desktop.shows("tubes-resized", |it| it.extent == [620, 460] && pink(it, 500) > 300);
    desktop.close();
}
