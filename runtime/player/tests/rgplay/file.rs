//! Makes small glTF files.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

/// A square of side 2, facing +z, counter-clockwise from its lower left corner.
pub const CORNERS: [f32; 12] = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl File {
    /// Node 0 shows an unlit red square, whose accessors are positions (0), indices (1) and
    /// UVs (2). Node 1 is a camera that sees from -2 to 2 along x and y.
    pub fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0, 1] }],
            "nodes": [{ "mesh": 0 }, { "camera": 0, "name": "Front", "translation": [0, 0, 5] }],
            "cameras": [{
                "type": "orthographic",
                "orthographic": { "xmag": 2, "ymag": 2, "znear": 0, "zfar": 10 },
            }],
            "meshes": [{ "primitives": [{
                "attributes": { "POSITION": 0, "TEXCOORD_0": 2 }, "indices": 1, "material": 0,
            }] }],
            "materials": [{
                "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] },
                "extensions": { "KHR_materials_unlit": {} },
            }],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.floats("VEC3", &CORNERS);
        file.accessor("SCALAR", U8, 6, &[0, 1, 2, 0, 2, 3]);
        file.floats("VEC2", &[0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        file
    }

    /// The value at a path such as `nodes/0/mesh`. A number one past a list's end adds to it.
    pub fn at(&mut self, path: &str) -> &mut Value {
        path.split('/').fold(&mut self.json, |value, step| match step.parse::<usize>() {
            Ok(index) => {
                if value.is_null() {
                    *value = json!([]);
                }
                let list = value.as_array_mut().unwrap();
                list.resize(list.len().max(index + 1), Value::Null);
                &mut list[index]
            }
            Err(_) => &mut value[step],
        })
    }

    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> &mut Self {
        *self.at(path) = value.into();
        self
    }

    pub fn remove(&mut self, path: &str) -> &mut Self {
        let (parent, key) = path.rsplit_once('/').unwrap();
        self.at(parent).as_object_mut().unwrap().remove(key).unwrap();
        self
    }

    fn push(&mut self, list: &str, value: Value) -> usize {
        let index = self.json[list].as_array().map_or(0, Vec::len);
        self.set(&format!("{list}/{index}"), value);
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.set("buffers/0/byteLength", self.buffer.len());
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let accessor =
            json!({ "bufferView": view, "type": kind, "componentType": component, "count": count });
        self.push("accessors", accessor)
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            _ => kind[3..].parse().unwrap(),
        };
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        self.accessor(kind, F32, numbers.len() / width, &bytes)
    }

    /// Gives the square's one primitive an attribute.
    pub fn attribute(&mut self, name: &str, kind: &str, numbers: &[f32]) -> &mut Self {
        let accessor = self.floats(kind, numbers);
        self.set(&format!("meshes/0/primitives/0/attributes/{name}"), accessor)
    }

    /// Makes the square white, with this PNG or JPEG as its colour texture.
    pub fn texture(&mut self, image: &[u8]) -> &mut Self {
        let view = self.view(image);
        self.set("images/0", json!({ "bufferView": view }))
            .set("textures/0", json!({ "source": 0, "sampler": 0 }))
            .set("samplers/0", json!({ "magFilter": 9728 }))
            .set("materials/0/pbrMetallicRoughness", json!({ "baseColorTexture": { "index": 0 } }))
    }

    /// Adds an animation whose keyframes are at 0, 1 and 2 seconds.
    pub fn animate(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        values: &[f32],
    ) -> &mut Self {
        let kind = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", &[0.0, 1.0, 2.0]), self.floats(kind, values));
        let animation = json!({
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
        });
        self.push("animations", animation);
        self
    }

    /// Binds the square's lower corners to node 2, and its upper ones to node 3.
    pub fn skin(&mut self) -> &mut Self {
        let joints = self.accessor("VEC4", U8, 4, [[0, 1, 0, 0]; 4].as_flattened());
        let (lower, upper) = ([1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]);
        let binds = [glam::Mat4::IDENTITY, glam::Mat4::from_translation(glam::Vec3::NEG_Y)];
        let binds = self.floats("MAT4", binds.map(|bind| bind.to_cols_array()).as_flattened());
        self.attribute("WEIGHTS_0", "VEC4", [lower, lower, upper, upper].as_flattened())
            .set("meshes/0/primitives/0/attributes/JOINTS_0", joints)
            .set("nodes/0/skin", 0)
            .set("nodes/2", json!({ "children": [3] }))
            .set("nodes/3", json!({ "translation": [0, 1, 0] }))
            .set("scenes/0/nodes/2", 2)
            .set("skins/0", json!({ "joints": [2, 3], "inverseBindMatrices": binds }))
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let json = self.json.to_string().into_bytes().into();
        gltf::Glb { header, json, bin: Some((&self.buffer).into()) }.to_vec().unwrap()
    }

    pub fn save(&self, folder: &Path) -> PathBuf {
        let path = folder.join("scene.glb");
        fs::write(&path, self.glb()).unwrap();
        path
    }
}

pub fn png(extent: [u32; 2], color: png::ColorType, texels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, extent[0], extent[1]);
    encoder.set_color(color);
    let mut writer = encoder.write_header().unwrap();
    // Without texels, the file only claims its size.
    match texels {
        [] => writer.write_chunk(png::chunk::IDAT, &[]).unwrap(),
        _ => writer.write_image_data(texels).unwrap(),
    }
    drop(writer);
    bytes
}

/// Red and green above blue and a transparent white.
pub fn quadrants() -> Vec<u8> {
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]];
    png([2, 2], png::ColorType::Rgba, texels.as_flattened())
}
