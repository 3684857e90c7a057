//! Broken and unsupported glTF files. No device is needed.

use std::fs;
use std::path::Path;

use rgraph_player::gltf::{AnimationChoice, CameraChoice, Model};
use serde_json::{Value, json};

use crate::file::{File, png, quadrants};

/// Empty if the file is accepted.
fn refusal(path: &Path) -> String {
    let model = Model::read(path, &CameraChoice::First, &AnimationChoice::Compatible);
    model.err().map(|error| error.to_string()).unwrap_or_default()
}

#[track_caller]
fn assert_refused(path: &Path, cause: &str) {
    let said = refusal(path);
    assert!(said.contains(cause), "expected `{cause}`, but got `{said}`");
}

/// A sound file that has one of everything.
fn rich() -> File {
    let mut file = File::square();
    file.texture(&quadrants()).skin().animate(3, "translation", "LINEAR", &[0.0; 9]);
    let (places, values) = (file.view(&[1, 3]), file.view(&[0; 24]));
    let sparse = json!({
        "count": 2, "indices": { "bufferView": places, "componentType": 5121 }, "values": { "bufferView": values },
    });
    file.set(
        "accessors/8",
        json!({ "type": "VEC3", "componentType": 5126, "count": 4, "sparse": sparse }),
    )
    .set("meshes/0/primitives/0/targets/0/POSITION", 8)
    .set(
        "extensions/KHR_lights_punctual/lights/0",
        json!({ "type": "spot", "spot": { "outerConeAngle": 1 } }),
    )
    .set("nodes/1/extensions/KHR_lights_punctual/light", 0);
    file
}

#[test]
fn a_wrong_value_is_refused_with_its_place_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(refusal(&rich().save(folder.path())), "");
    for (path, value, cause) in [
        ("asset/version", json!("1.0"), "only version 2"),
        ("extensionsRequired/0", json!("KHR_draco_mesh_compression"), "KHR_draco_mesh_compression"),
        ("accessors/0/count", json!("four"), "accessors[0].count"),
        ("buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("buffers/0/uri", json!("."), "not a regular file"),
        ("buffers/0/uri", json!("https://example.invalid/a.bin"), "remote"),
        ("buffers/0/uri", json!("data:;base64,AAAA"), "buffer 0: it is cut short: it has 3 of"),
        ("buffers/0/uri", json!("data:;base64,A*"), "base64"),
        ("buffers/0/byteLength", json!(1_u64 << 60), "cut short"),
        ("images/1/uri", json!("gone.png"), "image 1: file"),
        ("images/0/bufferView", json!(0), "image 0: it is neither a PNG nor a JPEG"),
        ("textures/0", json!({}), "texture 0: its PNG or JPEG source is missing"),
        ("bufferViews/0/byteOffset", json!(u64::MAX), "past the end of its buffer"),
        ("bufferViews/0/byteStride", json!(4), "stride"),
        ("accessors/0/count", json!(u64::MAX), "accessor 0: it reaches past the end"),
        ("accessors/0/count", json!(3), "vertex index 3 is out of range: there are 3"),
        ("accessors/0/type", json!("VEC2"), "2 components, but needs 3"),
        ("accessors/1/count", json!(5), "whole triangles"),
        ("accessors/1/componentType", json!(5120), "unsigned"),
        ("accessors/2/count", json!(3), "TEXCOORD_0"),
        ("accessors/8/count", json!(4_000_000_000_u32), "past the limit"),
        ("accessors/8/count", json!(3), "sparse element 3"),
        ("meshes/0/primitives/0/attributes/POSITION", json!(99), "accessor 99 is out of range"),
        ("meshes/0/primitives/0/mode", json!(1), "points and lines"),
        ("nodes/0/children", json!([0]), "cycle"),
        ("nodes/3/children", json!([2]), "cycle"),
        ("nodes/0/children", json!([3]), "two parents"),
        (
            "nodes/0/translation",
            json!([1e39, 0, 0]),
            "node 0: it holds a number that is not finite",
        ),
        ("nodes/2/scale", json!([0, 0, 0]), "no size"),
        ("scenes/0", json!({}), "scene is empty"),
        ("scene", json!(1), "scene 1 is out of range"),
        ("skins/0/joints", json!([2]), "joint 1 is out of range"),
        (
            "animations/0/samplers/0/interpolation",
            json!("CUBICSPLINE"),
            "9 output numbers, but needs 27",
        ),
        ("animations/0/channels/0/target/node", json!(9), "animation 0: channel 0: node 9"),
        ("cameras/0/orthographic/zfar", json!(0), "camera 0: its znear"),
    ] {
        assert_refused(&rich().set(path, value).save(folder.path()), cause);
    }
    let mut file = File::square();
    file.buffer[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_refused(&file.save(folder.path()), "accessor 0: it holds a number that is not finite");
}

#[test]
fn a_whole_jpeg_may_have_stray_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let jpeg = include_bytes!("noise.jpg");
    for (place, at) in
        [("between headers", 20), ("after the scan", jpeg.len() - 2), ("at the end", jpeg.len())]
    {
        let padded = [&jpeg[..at], &[0x20; 16], &jpeg[at..]].concat();
        assert_eq!(refusal(&File::square().texture(&padded).save(folder.path())), "", "{place}");
    }
}

#[test]
fn cut_and_huge_images_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (jpeg, whole) = (include_bytes!("noise.jpg"), quadrants());
    assert_eq!(refusal(&File::square().texture(jpeg).save(folder.path())), "");
    for (image, cause) in [
        (&jpeg[..jpeg.len() * 3 / 4], "cut JPEG"),
        (&jpeg[..20], "cut JPEG"),
        (&whole[..whole.len() - 24], "cut PNG"),
        (&png([100_000, 100_000], png::ColorType::Rgba, &[]), "100000 texels along a side"),
    ] {
        assert_refused(&File::square().texture(image).save(folder.path()), cause);
    }

    let mut file = File::square();
    file.texture(&png([16_384; 2], png::ColorType::Rgba, &[]));
    for index in 1..5 {
        let (image, mut primitive) =
            (file.at("images/0").clone(), file.at("meshes/0/primitives/0").clone());
        primitive["material"] = index.into();
        file.set(&format!("images/{index}"), image)
            .set(&format!("textures/{index}/source"), index)
            .set(&format!("materials/{index}/emissiveTexture/index"), index)
            .set(&format!("meshes/0/primitives/{index}"), primitive);
    }
    assert_refused(&file.save(folder.path()), "texels of textures are past the limit");
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut");
    let (mut glb, text) = (File::square().glb(), File::square().json.to_string());
    for (bytes, cause) in [(&glb[..], "cut short"), (text.as_bytes(), "JSON")] {
        for length in 4..bytes.len() {
            fs::write(&path, &bytes[..length]).unwrap();
            assert_refused(&path, cause);
        }
    }
    glb[8..12].fill(0);
    fs::write(&path, glb).unwrap();
    assert_refused(&path, "GLB header");
}

#[test]
fn no_changed_value_makes_the_loader_panic() {
    fn paths(value: &Value, path: &str, found: &mut Vec<String>) {
        let children: Vec<(String, &Value)> = match value {
            Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), child)).collect(),
            Value::Array(list) => {
                list.iter().zip(0..).map(|(child, at)| (at.to_string(), child)).collect()
            }
            _ => Vec::new(),
        };
        for (key, child) in children {
            found.push(format!("{path}{key}"));
            paths(child, &format!("{path}{key}/"), found);
        }
    }
    let (folder, file, mut all) = (tempfile::tempdir().unwrap(), rich(), Vec::new());
    paths(&file.json, "", &mut all);
    let values = [
        json!(0),
        json!(1),
        json!(3),
        json!(u32::MAX),
        json!(-1e38),
        json!("x"),
        json!([]),
        json!(null),
    ];
    let mut refused = 0;
    for path in &all {
        for value in &values {
            let said = refusal(&file.clone().set(path, value.clone()).save(folder.path()));
            refused += usize::from(!said.is_empty());
        }
    }
    assert!(refused > all.len() * values.len() / 2, "only {refused} were refused");
}

#[test]
fn a_very_deep_hierarchy_loads() {
    const DEPTH: usize = 30_000;
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::square());
    let chain = (2..DEPTH).map(|node| json!({ "children": [(node + 1) % DEPTH] }));
    file.at("nodes").as_array_mut().unwrap().extend(chain);
    assert_eq!(refusal(&file.set("scenes/0/nodes/0", 2).save(folder.path())), "");
}

#[test]
fn a_file_as_an_exporter_on_windows_saves_it_loads() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::square());
    fs::create_dir(folder.path().join("mes données")).unwrap();
    fs::write(folder.path().join("mes données/a.bin"), &file.buffer).unwrap();
    file.set("buffers/0/uri", "mes données\\a.bin").set("accessors/0/count", 4.0);
    let text = format!("\u{feff}{:#}", file.json).replace('\n', "\r\n");
    let path = folder.path().join("a.gltf");
    fs::write(&path, &text).unwrap();
    assert_eq!(refusal(&path), "");
    fs::write(&path, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    assert_refused(&path, "nor UTF-8 text");
}
