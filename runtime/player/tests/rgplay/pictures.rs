//! What glTF files look like. Most cases probe the picture of [`File::square`]'s camera.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::{Quat, Vec3};
use rgraph_player::gltf::{AnimationChoice, CameraChoice, Model};
use rgraph_renderer::{FinishedFrame, Renderer, RendererConfig, TemporalMode, Visibility};
use serde_json::json;

use crate::file::{CORNERS, File, I16, U8, U16, png, quadrants};

const SIDE: u32 = 64;
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];
const PRIMITIVE: &str = "meshes/0/primitives/0";

type Change = fn(&mut File);

struct Viewer {
    renderer: Renderer,
    folder: tempfile::TempDir,
    animation: AnimationChoice,
    /// The validation layer's messages belong to one device at a time.
    _turn: MutexGuard<'static, ()>,
}

#[derive(PartialEq)]
struct Shot(Vec<[u8; 3]>);

impl Viewer {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let config = RendererConfig {
            visibility: Visibility::Frustum,
            shadow_size: 256,
            validate: true,
            ..RendererConfig::new([SIDE; 2])
        };
        let (renderer, folder) = (Renderer::new(config).unwrap(), tempfile::tempdir().unwrap());
        Self { renderer, folder, animation: AnimationChoice::Compatible, _turn }
    }

    /// Renders these frames, and returns the last.
    fn play(&mut self, path: &Path, frames: &[u32]) -> FinishedFrame {
        let model = Model::read(path, &CameraChoice::First, &self.animation).unwrap();
        let mut scene = model.load(&mut self.renderer).unwrap();
        for &frame in frames {
            let mut snapshot = scene.frame(&mut self.renderer, frame).unwrap();
            snapshot.readback = true;
            snapshot.read_velocity = self.renderer.temporal_mode() != TemporalMode::Off;
            self.renderer.render(&snapshot).unwrap();
        }
        self.renderer.finish().unwrap().pop().unwrap()
    }

    fn shoot_at(&mut self, file: &File, frame: u32) -> Shot {
        Shot::of(self.play(&file.save(self.folder.path()), &[frame]))
    }

    fn shoot(&mut self, file: &File) -> Shot {
        self.shoot_at(file, 0)
    }
}

impl Shot {
    fn of(frame: FinishedFrame) -> Self {
        let rgba = frame.picture.unwrap().rgba;
        Self(rgba.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect())
    }

    /// The pixel at a point of the file's world.
    fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let pixel = |along: f32| ((along + 2.0) / 4.0 * SIDE as f32) as usize;
        self.0[pixel(-y) * SIDE as usize + pixel(x)]
    }

    /// The upper left, upper right, lower left and lower right of the square.
    fn quadrants(&self) -> [[u8; 3]; 4] {
        [(-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)].map(|(x, y)| self.at(x, y))
    }

    /// The left, bottom, right and top of what is red, in the file's world.
    fn red_box(&self) -> Option<[f32; 4]> {
        let world = |pixel: u32| pixel as f32 * 4.0 / SIDE as f32 - 2.0;
        let reds = (0..).zip(&self.0).filter(|(_, pixel)| **pixel == RED);
        reds.map(|(at, _)| (at % SIDE, at / SIDE))
            .map(|(x, y)| [world(x), -world(y + 1), world(x + 1), -world(y)])
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
    }
}

#[test]
fn every_way_to_store_a_square_gives_the_same_picture() {
    let mut viewer = Viewer::new();
    let square = viewer.shoot(&File::square());
    assert_eq!(square.red_box(), Some([-1.0, -1.0, 1.0, 1.0]));
    let ways: [(&str, Change); 9] = [
        ("strip", |file| {
            let indices = file.accessor("SCALAR", U16, 4, &[0, 0, 1, 0, 3, 0, 2, 0]);
            file.set(&format!("{PRIMITIVE}/indices"), indices).set(&format!("{PRIMITIVE}/mode"), 5);
        }),
        ("fan with no indices", |file| {
            file.remove(&format!("{PRIMITIVE}/indices")).set(&format!("{PRIMITIVE}/mode"), 6);
        }),
        ("a few of many vertices", |file| {
            let indices = file.accessor("SCALAR", U8, 6, &[0, 1, 12, 0, 12, 13]);
            let positions = [&CORNERS[..6], &[1e9; 30], &CORNERS[6..]].concat();
            file.attribute("POSITION", "VEC3", &positions)
                .set(&format!("{PRIMITIVE}/indices"), indices);
        }),
        ("normalised and strided", |file| {
            let corners = CORNERS.as_chunks::<3>().0.iter().flat_map(|&[x, y, z]| [x, y, z, 0.5]);
            let bytes: Vec<u8> =
                corners.flat_map(|at| ((at * 32768.0) as i16).to_le_bytes()).collect();
            let index = file.accessor("VEC3", I16, 4, &bytes);
            file.set("accessors/3/normalized", true).set("bufferViews/3/byteStride", 8);
            file.set(&format!("{PRIMITIVE}/attributes/POSITION"), index);
        }),
        ("sparse", |file| {
            let (places, values) = (file.view(&[2, 3]), file.view(&file.buffer.clone()[24..48]));
            file.buffer[24..48].fill(0);
            let indices = json!({ "bufferView": places, "componentType": U8 });
            file.set(
                "accessors/0/sparse",
                json!({ "count": 2, "indices": indices, "values": { "bufferView": values } }),
            );
        }),
        ("mirrored", |file| _ = file.set("nodes/0/scale", [-1, 1, 1])),
        ("the back of two sides", |file| {
            file.set("nodes/0/rotation", [0, 1, 0, 0]).set("materials/0/doubleSided", true);
        }),
        ("a matrix over a child", |file| {
            let matrix = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 6, 0, 0, 1];
            file.set("nodes/2", json!({ "matrix": matrix, "children": [0] }))
                .set("scenes/0/nodes/0", 2);
            file.set("nodes/0/translation", [-3, 0, 0]).set("nodes/0/scale", [0.5; 3]);
        }),
        ("instances", |file| {
            let moves = file.floats("VEC3", &[-0.5, 0.0, 0.0, 0.5, 0.0, 0.0]);
            let scales = file.floats("VEC3", &[0.5, 1.0, 1.0, 0.5, 1.0, 1.0]);
            let attributes = json!({ "TRANSLATION": moves, "SCALE": scales });
            file.set("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes", attributes);
        }),
    ];
    for (name, change) in ways {
        let mut file = File::square();
        change(&mut file);
        assert!(viewer.shoot(&file) == square, "{name}");
    }
    assert_eq!(viewer.shoot(File::square().set("nodes/0/rotation", [0, 1, 0, 0])).red_box(), None);

    let (mut file, folder) = (File::square(), viewer.folder.path().to_owned());
    fs::write(folder.join("é 1.bin"), &file.buffer).unwrap();
    let escaped: String = file.buffer.iter().map(|byte| format!("%{byte:02x}")).collect();
    for uri in ["%C3%A9%201.bin", "é 1.bin", &format!("data:application/octet-stream,{escaped}")] {
        let text =
            format!("\u{feff}{:#}", file.set("buffers/0/uri", uri).json).replace('\n', "\r\n");
        fs::write(folder.join("text.gltf"), text).unwrap();
        assert!(Shot::of(viewer.play(&folder.join("text.gltf"), &[0])) == square, "{uri}");
    }
}

#[test]
fn textures_follow_their_samplers_transforms_and_sets() {
    let mut viewer = Viewer::new();
    let textured = || File::square().texture(&quadrants()).clone();
    assert_eq!(viewer.shoot(&textured()).quadrants(), [RED, GREEN, BLUE, WHITE]);

    let map = "materials/0/pbrMetallicRoughness/baseColorTexture";
    let transform = format!("{map}/extensions/KHR_texture_transform");
    for (wrap, top) in [(10497, [RED, GREEN]), (33071, [GREEN, GREEN]), (33648, [GREEN, RED])] {
        let mut file = textured();
        file.set(&transform, json!({ "offset": [1, 0] }))
            .set("samplers/0/wrapS", wrap)
            .set("samplers/0/wrapT", wrap);
        assert_eq!(viewer.shoot(&file).quadrants()[..2], top, "{wrap}");
    }
    // The extension's own example: a quarter turn shows the lower left quadrant.
    let turned =
        json!({ "offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5] });
    assert_eq!(viewer.shoot(textured().set(&transform, turned)).quadrants(), [BLUE; 4]);
    let mut file = textured();
    file.attribute("TEXCOORD_1", "VEC2", [[0.75, 0.25]; 4].as_flattened())
        .set(&format!("{map}/texCoord"), 1);
    assert_eq!(viewer.shoot(&file).quadrants(), [GREEN; 4]);

    for (image, expected) in [
        (&include_bytes!("blue.jpg")[..], BLUE),
        (include_bytes!("grey.jpg"), [128; 3]),
        (&png([1, 1], png::ColorType::Grayscale, &[64]), [64; 3]),
        (&png([1, 1], png::ColorType::Rgb, &GREEN), GREEN),
    ] {
        let found = viewer.shoot(File::square().texture(image)).at(0.0, 0.0);
        assert!(
            (0..3).all(|at| found[at].abs_diff(expected[at]) <= 2),
            "{found:?} is not {expected:?}"
        );
    }
}

#[test]
fn materials_mask_blend_emit_and_take_vertex_colours() {
    let mut viewer = Viewer::new();
    let sky = viewer.shoot(&File::square()).at(1.5, -0.5);
    let masked =
        viewer.shoot(File::square().texture(&quadrants()).set("materials/0/alphaMode", "MASK"));
    assert_eq!(masked.quadrants(), [RED, GREEN, BLUE, sky]);

    let factor = "materials/0/pbrMetallicRoughness/baseColorFactor";
    let mut file = File::square();
    assert_eq!(viewer.shoot(file.set(factor, [1.0, 0.0, 0.0, 0.5])).at(0.0, 0.0), RED);
    let [red, _, blue] = viewer.shoot(file.set("materials/0/alphaMode", "BLEND")).at(0.0, 0.0);
    assert!(red > sky[0] && (sky[2] / 4..sky[2] - 20).contains(&blue), "{red} {blue} over {sky:?}");

    let mut file = File::square();
    file.set(factor, [1; 4]).attribute("COLOR_0", "VEC3", [[0.0, 1.0, 0.0]; 4].as_flattened());
    assert_eq!(viewer.shoot(&file).at(0.0, 0.0), GREEN);
    let corners = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    let shot = viewer.shoot(file.attribute("COLOR_0", "VEC3", &corners));
    assert!(shot.at(0.5, -0.5) == RED && shot.at(-0.8, 0.8)[2] > shot.at(-0.3, 0.3)[2]);

    let mut file = File::square();
    let dark = viewer.shoot(file.remove("materials/0/extensions")).at(0.0, 0.0);
    let glowing = viewer.shoot(file.set("materials/0/emissiveFactor", [0, 1, 0])).at(0.0, 0.0);
    assert!(dark[1] < 60 && glowing[1] > 200, "{dark:?} {glowing:?}");
}

#[test]
fn animations_interpolate_and_loop() {
    let mut viewer = Viewer::new();
    let moves = [Vec3::ZERO, Vec3::X, Vec3::ZERO].map(|at| at.to_array());
    let slope = [2.0, 0.0, 0.0];
    let spline =
        [[0.0; 3], moves[0], slope, [0.0; 3], moves[1], [0.0; 3], [0.0; 3], moves[2], [0.0; 3]];
    for (interpolation, values, frame, shift) in [
        ("LINEAR", &moves[..], 15, 0.25),
        ("LINEAR", &moves, 120 + 30, 0.5),
        ("STEP", &moves, 59, 0.0),
        ("STEP", &moves, 61, 1.0),
        ("CUBICSPLINE", &spline, 30, 0.75),
    ] {
        let mut file = File::square();
        file.animate(0, "translation", interpolation, values.as_flattened());
        let found = viewer.shoot_at(&file, frame).red_box();
        assert_eq!(found, Some([shift - 1.0, -1.0, shift + 1.0, 1.0]), "{interpolation} {frame}");
    }

    // The second key is negated, and the turn still takes the short way.
    let turns =
        [Quat::IDENTITY, -Quat::from_rotation_z(1.6), Quat::IDENTITY].map(|turn| turn.to_array());
    let mut file = File::square();
    file.set("nodes/0/scale", [1.5, 0.2, 1.0]).animate(
        0,
        "rotation",
        "LINEAR",
        turns.as_flattened(),
    );
    let shot = viewer.shoot_at(&file, 30);
    assert!(shot.at(0.8, 0.8) == RED && shot.at(-0.8, 0.8) != RED);

    // The third animation drives what the first does, so it plays only when it is chosen.
    let mut file = File::square();
    file.animate(0, "translation", "STEP", [[0.5, 0.0, 0.0]; 3].as_flattened())
        .animate(1, "translation", "STEP", [[0.0, 0.5, 5.0]; 3].as_flattened())
        .animate(0, "translation", "STEP", [[-1.0, 0.0, 0.0]; 3].as_flattened())
        .set("animations/2/name", "Left");
    for (choice, [x, y]) in [
        (AnimationChoice::Compatible, [0.5, -0.5]),
        (AnimationChoice::Named("Left".into()), [-1.0, 0.0]),
        (AnimationChoice::Rest, [0.0, 0.0]),
    ] {
        viewer.animation = choice;
        assert_eq!(viewer.shoot(&file).red_box(), Some([x - 1.0, y - 1.0, x + 1.0, y + 1.0]));
    }
}

#[test]
fn skins_and_morphs_deform_with_their_true_motion_and_leave_no_trail() {
    let mut viewer = Viewer::new();
    let rise = [0.0, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 1.0, 0.0];
    let mut skinned = File::square();
    // A skinned mesh ignores its own node.
    skinned.skin().set("nodes/0/translation", [9, 0, 0]).animate(3, "translation", "LINEAR", &rise);
    let mut morphed = File::square();
    let target =
        morphed.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
    morphed.set(&format!("{PRIMITIVE}/targets/0/POSITION"), target).set("meshes/0/weights", [0.25]);
    assert_eq!(viewer.shoot(&morphed).red_box(), Some([-1.0, -1.0, 1.0, 1.25]));
    morphed.animate(0, "weights", "LINEAR", &[0.0, 1.0, 0.0]);
    for file in [&skinned, &morphed] {
        assert_eq!(viewer.shoot_at(file, 30).red_box(), Some([-1.0, -1.0, 1.0, 1.5]));
    }

    // The top edge sinks from y = 2 by a twelfth of a unit a frame, and the bottom one stays.
    let frames: Vec<u32> = (60..=105).step_by(5).collect();
    let (top, pixels_per_unit) = (1.25, SIDE as f32 / 4.0);
    let paths = [Visibility::Direct, Visibility::Frustum, Visibility::Occlusion];
    for (file, visibility) in paths.into_iter().flat_map(|it| [(&skinned, it), (&morphed, it)]) {
        let (temporal_mode, jitter_phases) = (TemporalMode::Taa, std::num::NonZeroU32::new(1));
        let config =
            RendererConfig { temporal_mode, jitter_phases, visibility, ..viewer.renderer.config() };
        viewer.renderer.set_config(config).unwrap();
        let mut frame = viewer.play(&file.save(viewer.folder.path()), &frames);
        let (velocity, motion) = (frame.velocity.take().unwrap(), frame.stats.presentation.motion);
        assert_eq!((motion.deformed_eligible, motion.deformed_exact), (1, 1));
        for row in 14..47 {
            let y = 2.0 - (row as f32 + 0.5 - frame.stats.jitter[1]) / pixels_per_unit;
            let sunk = (y + 1.0) / (top + 1.0) / 12.0 * pixels_per_unit;
            let [right, down, _, trust] = velocity[(row * SIDE + SIDE / 2) as usize];
            let error = (right * SIDE as f32).hypot(down * SIDE as f32 - sunk);
            assert!(error < 0.025 && trust == 1.0, "{visibility}, row {row}: off by {error}");
        }
        let shot = Shot::of(frame);
        let left_behind = &shot.0[..(((2.0 - top) * pixels_per_unit) as usize - 2) * SIDE as usize];
        assert!(left_behind.iter().all(|[red, green, _]| red <= green), "{visibility}");
        assert_eq!(shot.at(0.0, 1.0), RED);
    }
}

#[test]
fn a_primitive_pays_only_for_its_own_joints() {
    let (mut viewer, mut file) = (Viewer::new(), File::square());
    let rise = [0.0, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 1.0, 0.0];
    file.skin().animate(3, "translation", "LINEAR", &rise).remove("skins/0/inverseBindMatrices");
    let expected = viewer.shoot_at(&file, 30);
    let mut skeleton = vec![0; 200];
    (skeleton[150], skeleton[90]) = (2, 3);
    let joints = file.accessor("VEC4", U8, 4, [[150, 90, 255, 7]; 4].as_flattened());
    file.set("skins/0/joints", skeleton).set(&format!("{PRIMITIVE}/attributes/JOINTS_0"), joints);
    assert!(viewer.shoot_at(&file, 30) == expected);

    let path = file.save(viewer.folder.path());
    let model = Model::read(&path, &CameraChoice::First, &viewer.animation).unwrap();
    let snapshot = model.load(&mut viewer.renderer).unwrap().frame(&mut viewer.renderer, 0);
    assert_eq!(snapshot.unwrap().poses[0].palette.len(), 3);
}

#[test]
fn cameras_see_as_the_file_says_and_any_scale_is_framed() {
    let mut viewer = Viewer::new();
    let mut file = File::square();
    let lens = json!({ "yfov": 2.0 * 0.4_f32.atan(), "znear": 0.1 });
    file.set("cameras/0", json!({ "type": "perspective", "perspective": lens }))
        .set("nodes/1/scale", [3; 3]);
    assert_eq!(viewer.shoot(&file).red_box(), Some([-1.0, -1.0, 1.0, 1.0]));
    assert_eq!(viewer.shoot(file.set("cameras/0/perspective/zfar", 4)).red_box(), None);

    let mut file = File::square();
    file.set("scenes/0/nodes", [0]).set("materials/0/doubleSided", true);
    let framed = viewer.shoot(&file).red_box().unwrap();
    assert!(framed.iter().all(|side| (0.6..2.0).contains(&side.abs())), "{framed:?}");
    assert_ne!(viewer.shoot_at(&file, 120).red_box(), Some(framed));
    for scale in [1e-9, 1e9] {
        file.set("nodes/0/scale", [scale; 3]).set("nodes/0/translation", [1e7 * scale; 3]);
        assert_eq!(viewer.shoot(&file).red_box(), Some(framed), "{scale}");
    }
}

#[test]
fn lights_are_exposed_well_whatever_their_units() {
    let mut viewer = Viewer::new();
    let mut file = File::square();
    let daylight = viewer.shoot(file.remove(&format!("{PRIMITIVE}/material"))).at(0.0, 0.0);
    assert!(daylight.iter().all(|channel| (150..240).contains(channel)), "{daylight:?}");

    file.set("nodes/1/extensions/KHR_lights_punctual/light", 0);
    for (kind, reaches_the_corner) in [("directional", true), ("point", true), ("spot", false)] {
        for intensity in [0.01, 50_000.0] {
            let spot = json!({ "innerConeAngle": 0.05, "outerConeAngle": 0.1 });
            let light =
                json!({ "type": kind, "color": [1, 0, 0], "intensity": intensity, "spot": spot });
            let shot = viewer.shoot(file.set("extensions/KHR_lights_punctual/lights/0", light));
            let is_lit = |[red, green, _]: [u8; 3]| red > 180 && green < 140;
            let (center, corner) = (shot.at(0.0, 0.0), shot.at(0.8, 0.8));
            assert!(
                is_lit(center) && is_lit(corner) == reaches_the_corner,
                "{kind}: {center:?} {corner:?}"
            );
        }
    }
}

#[test]
fn a_glowing_bulb_lets_its_light_out() {
    let mut viewer = Viewer::new();
    let mut file = File::square();
    // The bulb lies between the lamp and the square, with its back to the camera.
    let bulb = json!({ "mesh": 1, "translation": [0, 0, 1], "rotation": [0, 1, 0, 0] });
    let lamp = json!({ "translation": [0, 0, 2] });
    let mesh = file.at("meshes/0").clone();
    file.set("materials/0", json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } }))
        .set("meshes/1", mesh)
        .set("meshes/1/primitives/0/material", 1)
        .set("nodes/2", bulb)
        .set("nodes/3", lamp)
        .set("nodes/3/extensions/KHR_lights_punctual/light", 0)
        .set("extensions/KHR_lights_punctual/lights/0", json!({ "type": "point" }))
        .set("scenes/0/nodes", json!([0, 1, 2, 3]));
    let [dull, glowing] = [0, 1].map(|glow| {
        viewer.shoot(file.set("materials/1/emissiveFactor", vec![glow; 3])).at(0.0, 0.0)[0]
    });
    assert!(dull < 60 && glowing > 120, "{dull}, {glowing}");
}
