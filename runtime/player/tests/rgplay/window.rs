//! `rgplay --window`, driven through a real X server. Any validation message ends the player, and
//! so fails the test.

use std::fs;
use std::time::Duration;

use rgraph_renderer::Picture;
use serde_json::json;

use crate::desktop::{Desktop, Running};
use crate::tools::*;

const YARD: &str = "yard --size 440x300 --set shadow_size=256";
/// The first column that the panel and its shadow leave alone.
const PAST_PANEL: u32 = 330;
/// A point of each button, beside its text.
const OFF: [u32; 2] = [97, 59];
const TAA: [u32; 2] = [130, 59];
const UPSCALE: [u32; 2] = [165, 59];
const OCCLUSION: [u32; 2] = [209, 103];
const SPATIAL: [u32; 2] = [166, 147];

fn pixel(picture: &Picture, [x, y]: [u32; 2]) -> [u8; 4] {
    picture.rgba.as_chunks().0[(y * picture.extent[0] + x) as usize]
}

fn is_chosen(picture: &Picture, button: [u32; 2]) -> bool {
    matches!(pixel(picture, button), [0..20, 60..130, 100..180, _])
}

fn has_red_text(picture: &Picture) -> bool {
    picture
        .rgba
        .as_chunks()
        .0
        .iter()
        .filter(|it| matches!(it, [200..=255, 0..20, 0..20, _]))
        .count()
        > 50
}

fn choose(desktop: &mut Desktop, name: &str, button @ [x, y]: [u32; 2]) {
    desktop.input(&format!("mousemove {x} {y} click 1"));
    desktop.shows(name, |it| is_chosen(it, button));
}

/// Whether the part beside the panel and above any message is about the same.
fn resembles(a: &Picture, b: &Picture) -> bool {
    let [a, b] = [a, b].map(|it| {
        let extent = [it.extent[0], it.extent[1] / 2];
        Picture { extent, rgba: it.rgba[..(4 * extent[0] * extent[1]) as usize].to_vec() }
    });
    difference(&a, &b, PAST_PANEL).1 < 2.0
}

#[test]
fn it_goes_through_a_resize_a_change_of_mode_a_good_reload_and_bad_ones() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    copy_graphs(folder);
    assert_exits(&mut rgc(folder, "build graphs/off.rgraph -o off.rgplan"), 0, "wrote");
    let mut compiler =
        Running::start(&mut rgc(folder, "build graphs/temporal.rgraph -o taa.rgplan --watch"));
    compiler.expect("watching");
    let arguments = format!("{YARD} --bundle off.rgplan --bundle taa.rgplan --profile a.jsonl");
    let mut desktop = Desktop::open(folder, &arguments);

    let opened = desktop.shows("opened", |it| is_chosen(it, OFF));
    assert_eq!(difference(&opened, &desktop.screenshot(), PAST_PANEL).0, 0);

    // As a dragged corner does, faster than frames come.
    for size in [[1, 1], [700, 90], [33, 500], [500, 320], [481, 341]] {
        desktop.resize(size);
        std::thread::sleep(Duration::from_millis(30));
    }
    let plain = desktop.screenshot();
    assert_eq!(plain.extent, [481, 341]);
    desktop.shows("resized", |it| is_chosen(it, OFF) && resembles(it, &plain));

    choose(&mut desktop, "taa", TAA);
    let smooth = desktop.screenshot();
    assert!(resembles(&smooth, &plain) && smooth != plain);

    swap_red_and_blue(folder);
    desktop.player.expect("reloaded");
    let reloaded = swapped(&plain);
    assert!(!resembles(&reloaded, &plain));
    desktop.shows("reloaded", |it| resembles(it, &reloaded) && !has_red_text(it));

    // A shader that doesn't compile leaves the bundle alone.
    let good = fs::read(folder.join("taa.rgplan")).unwrap();
    assert_exits(&mut rgc(folder, "build graphs/off.rgraph -o swapped.rgplan"), 0, "wrote");
    compiler.expect("watching");
    edit(folder, "shaders/lighting/srgb.wgsl", ".bgr", ".bgq");
    compiler.expect("watching");
    assert!(fs::read(folder.join("taa.rgplan")).unwrap() == good);
    drop(compiler);

    fs::write(folder.join("taa.rgplan"), &good[..good.len() / 2]).unwrap();
    assert!(desktop.player.expect("not reloaded: ").contains("taa.rgplan"));
    desktop
        .shows("refused", |it| has_red_text(it) && is_chosen(it, TAA) && resembles(it, &reloaded));
    // Neither is a good bundle taken beside one that is whole, but of another graph.
    assert_exits(
        &mut rgc(folder, "build graphs/examples/bloom/bloom.rgraph -o taa.rgplan"),
        0,
        "wrote",
    );
    assert!(desktop.player.expect("not reloaded: ").contains("interface"));
    fs::rename(folder.join("swapped.rgplan"), folder.join("off.rgplan")).unwrap();
    assert!(desktop.player.expect("not reloaded: ").contains("interface"));
    assert!(resembles(&desktop.screenshot(), &reloaded));
    choose(&mut desktop, "off", OFF);
    assert!(desktop.screenshot() == plain);

    fs::write(folder.join("taa.rgplan"), &good).unwrap();
    desktop.player.expect("reloaded");
    desktop.shows("repaired", |it| resembles(it, &reloaded) && !has_red_text(it));
    desktop.close();

    let frames = profile(folder);
    let text =
        |field: &str| frames.iter().map(|it| it[field].as_str().unwrap()).collect::<Vec<_>>();
    let mut story: Vec<_> =
        text("effective_temporal_mode").into_iter().zip(text("temporal_reset_reason")).collect();
    story.dedup();
    let (off, kept) = (("off", "unsupported"), ("taa", "none"));
    assert_eq!(story, [off, ("taa", "mode_changed"), kept, ("taa", "shader_reload"), kept, off]);
    for frame in &frames {
        let passes = frame["graph_passes"].as_array().unwrap();
        assert!(passes.iter().any(|it| it["name"] == "Presentation" && it["gpu_ms"].is_f64()));
    }
}

#[test]
fn an_srgb_window_shows_the_picture_and_follows_the_mouse_and_the_keys() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rgplay-0001.png"), "earlier").unwrap();
    let mut desktop =
        Desktop::open(folder.path(), &format!("{YARD} --surface B8G8R8A8_SRGB --out a.png"));
    desktop.shows("srgb", |it| is_chosen(it, OFF));
    let first = desktop.screenshot();
    // A button that has the keyboard's focus leaves the camera its keys.
    desktop.input("key Tab key Tab key Tab");
    desktop.screenshot();
    desktop.input("keydown w");
    desktop.shows("focused", |it| !resembles(it, &first));
    desktop.input("keyup w key r");
    desktop.shows("unfocused", |it| resembles(it, &first));
    // A drag that starts on the panel is not the camera's.
    desktop.input("mousemove 200 200 mousedown 3 mousemove 400 250 mouseup 3 key F1");
    let is_first = |it: &Picture| difference(it, &first, 0).0 <= 1;
    desktop.shows("no-overlay", is_first);

    for (name, start, end) in [
        ("orbit", "mousedown 1 mousemove 260 170 mouseup 1", "sleep 0"),
        ("look", "mousedown 3 mousemove 260 170 mouseup 3", "sleep 0"),
        ("pan", "mousedown 2 mousemove 260 170 mouseup 2", "sleep 0"),
        ("fly", "keydown w", "keyup w"),
        ("zoom", "click 4", "sleep 1"),
    ] {
        desktop.input(&format!("mousemove 200 150 {start}"));
        desktop.shows(name, |it| difference(it, &first, 0).1 > 3.0);
        desktop.input(end);
        desktop.screenshot();
        desktop.input("key r");
        desktop.shows("released", is_first);
    }

    // A minimised window renders nothing, so the key's picture comes only afterwards.
    desktop.set_minimised(true);
    desktop.input("key F12");
    assert_eq!(desktop.player.hears("saved", Duration::from_secs(1)), None);
    desktop.set_minimised(false);
    assert!(desktop.saved() == first);

    desktop.close();
    assert!(read_png(&folder.path().join("a.png")) == first);
    assert_eq!(fs::read_to_string(folder.path().join("rgplay-0001.png")).unwrap(), "earlier");
}

#[test]
fn each_control_reaches_the_renderer() {
    let folder = tempfile::tempdir().unwrap();
    let mut desktop = Desktop::open(folder.path(), &format!("{YARD} --profile a.jsonl"));
    desktop.shows("controls", |it| is_chosen(it, OFF));
    choose(&mut desktop, "upscale", UPSCALE);
    choose(&mut desktop, "occlusion", OCCLUSION);
    // The left end of the scale's slider, which acts while it is held.
    desktop.input("mousemove 95 81 mousedown 1");
    desktop.screenshot();
    desktop.input("mouseup 1");
    let plain = desktop.screenshot();
    // The list of debug views, and its second entry.
    desktop.input("mousemove 140 169 click 1");
    desktop.shows("debug-views", |it| is_chosen(it, [180, 194]));
    desktop.input("mousemove 140 215 click 1");
    desktop.shows("velocity", |it| !resembles(it, &plain) && !is_chosen(it, [180, 215]));
    choose(&mut desktop, "spatial", SPATIAL);
    desktop.input("mousemove 100 125 click 1");
    desktop.screenshot();
    desktop.shows("dynamic", |it| !is_chosen(it, SPATIAL));
    desktop.close();

    let frames = profile(folder.path());
    assert!(frames.iter().any(|it| it["internal_extent"] == json!([220, 150])));
    let last = frames.last().unwrap();
    for (field, value) in [
        ("/effective_temporal_mode", json!("upscale")),
        ("/visibility", json!("occlusion")),
        ("/presentation/resolve", json!("spatial")),
        ("/presentation/controller/active", json!(true)),
    ] {
        assert_eq!(last.pointer(field), Some(&value), "{field}");
    }
}

#[test]
fn the_controls_follow_a_scene_that_changes_the_mode() {
    let folder = tempfile::tempdir().unwrap();
    let mut desktop = Desktop::open(folder.path(), "changes --size 320x120 --set shadow_size=64");
    for (name, button) in [("changes-taa", TAA), ("changes-upscale", UPSCALE), ("changes-off", OFF)]
    {
        desktop.shows(name, |it| is_chosen(it, button));
    }
    desktop.close();
}

#[test]
fn a_bundle_that_refuses_its_first_frame_or_a_later_one_gives_way_to_the_last_good_one() {
    let folder = tempfile::tempdir().unwrap();
    let build =
        || assert_exits(&mut rgc(folder.path(), "build graphs/off.rgraph -o a.rgplan"), 0, "wrote");
    copy_graphs(folder.path());
    build();
    let mut desktop = Desktop::open(folder.path(), &format!("{YARD} --bundle a.rgplan"));
    let before = desktop.shows("before-refusal", |it| is_chosen(it, OFF));
    swap_red_and_blue(folder.path());
    let idle = "@compute @workgroup_size(1) fn main() {}";
    std::fs::write(folder.path().join("graphs/idle.wgsl"), idle).unwrap();
    let huge =
        r#"compute Huge { keep; shader "idle.wgsl"; dispatch groups(1, 100000 + frame, 1) }"#;
    edit(folder.path(), "off.rgraph", "use Presenting", &format!("{huge}\nuse Presenting"));
    build();
    assert!(desktop.player.expect("not reloaded: ").contains("Huge"));
    desktop.shows("gave-way", |it| has_red_text(it) && resembles(it, &before));

    // Two in a row that refuse only a wider picture.
    for (old, new) in [("100000 + frame", "1 + 100000 * floor(output.width / 450)"), ("450", "460")]
    {
        edit(folder.path(), "off.rgraph", old, new);
        build();
        desktop.player.expect("reloaded");
    }
    desktop.resize([480, 300]);
    (0..2).for_each(|_| assert!(desktop.player.expect("not reloaded: ").contains("Huge")));
    desktop.shows("gave-way-wide", |it| it.extent[0] == 480 && has_red_text(it));
    desktop.resize([440, 300]);
    desktop.shows("gave-way-later", |it| it.extent == before.extent && resembles(it, &before));

    // The newer takes the size and refuses the frame. The older can't be given that size.
    for (old, new) in [("/ 460)", "/ 470)"), ("/ 470)", "/ 470) + min(frame, 1)")] {
        edit(folder.path(), "off.rgraph", old, new);
        build();
        desktop.player.expect("reloaded");
    }
    desktop.resize([480, 300]);
    assert!(desktop.player.expect("not reloaded: ").contains("Huge"));
    desktop.shows("gave-way-twice", |it| it.extent[0] == 480 && has_red_text(it));
    desktop.close();
}

#[test]
fn an_interrupt_ends_the_run_with_its_files_even_while_it_is_minimised() {
    for (signal, minimised) in [("INT", false), ("TERM", true)] {
        let folder = tempfile::tempdir().unwrap();
        let arguments = format!("{YARD} --out a.png --profile a.jsonl");
        let mut desktop = Desktop::open(folder.path(), &arguments);
        let shown = desktop.screenshot();
        desktop.set_minimised(minimised);
        desktop.interrupt(signal);
        assert!(read_png(&folder.path().join("a.png")) == shown);
        assert!(profile(folder.path()).len() > 1);
    }
}
