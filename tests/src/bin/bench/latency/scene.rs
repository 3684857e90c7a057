//! glTF files of any size: bumpy, textured tiles on a plane.

use glam::{Vec3, vec2};
use rgraph_runtime::bytemuck::cast_slice;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const FILE: &str = "scene.gltf";
/// Textures of the small, the usual and the large file.
const TEXTURES: [usize; 3] = [1, 10, 100];
const TEXTURE_SIDE: u32 = 512;
const MESHES_PER_TEXTURE: usize = 10;
const NODES_PER_MESH: usize = 3;
/// Quads along each side of a mesh.
const QUADS: u32 = 16;
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Gives the number of a new accessor, of elements with `width` four-byte components.
    fn add(&mut self, bytes: &[u8], component: u32, width: usize) -> usize {
        let (number, offset) = (self.views.len(), self.bytes.len());
        self.bytes.extend(bytes);
        self.views.push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() }));
        let (count, kind) = (bytes.len() / 4 / width, ["SCALAR", "VEC2", "VEC3"][width - 1]);
        self.accessors.push(
            json!({ "bufferView": number, "componentType": component, "count": count, "type": kind }),
        );
        number
    }

    fn mesh(&mut self, number: usize) -> Value {
        let side = QUADS + 1;
        let cells = (0..side * side).map(|at| vec2((at % side) as f32, (at / side) as f32));
        let uvs: Vec<_> = cells.map(|cell| cell / QUADS as f32).collect();
        let height = |x: f32| 0.1 * (6.0 * x + number as f32).sin();
        let points: Vec<_> = uvs.iter().map(|uv| Vec3::new(uv.x, height(uv.x), uv.y)).collect();
        let corners = (0..QUADS * QUADS).map(|quad| quad + quad / QUADS);
        let indices: Vec<_> =
            corners.flat_map(|at| [0, side, 1, 1, side, side + 1].map(|it| at + it)).collect();
        let position = self.add(cast_slice(&points), FLOAT, 3);
        let ends = [Vec3::min, Vec3::max].map(|end| points.iter().copied().reduce(end).unwrap());
        self.accessors[position]["min"] = json!(ends[0].to_array());
        self.accessors[position]["max"] = json!(ends[1].to_array());
        json!({ "primitives": [{
            "attributes": {
                "POSITION": position,
                "NORMAL": self.add(cast_slice(&vec![Vec3::Y; uvs.len()]), FLOAT, 3),
                "TEXCOORD_0": self.add(cast_slice(&uvs), FLOAT, 2),
            },
            "indices": self.add(cast_slice(&indices), UNSIGNED_INT, 1),
            "material": number / MESHES_PER_TEXTURE,
        }] })
    }
}

/// A gradient with grain, which packs about as well as a photograph.
fn picture() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(0);
    let texels = (0..TEXTURE_SIDE * TEXTURE_SIDE).flat_map(|at| {
        [at % TEXTURE_SIDE, at / TEXTURE_SIDE, 128].map(|it| (it / 4) as u8 + random.u8(..16))
    });
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, TEXTURE_SIDE, TEXTURE_SIDE);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&Vec::from_iter(texels)).unwrap();
    bytes
}

fn write(textures: usize, picture: &[u8]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let mut buffer = Buffer::default();
    let meshes: Vec<_> = (0..textures * MESHES_PER_TEXTURE).map(|at| buffer.mesh(at)).collect();
    let count = meshes.len() * NODES_PER_MESH;
    let row = count.isqrt();
    let nodes = (0..count)
        .map(|at| json!({ "mesh": at % meshes.len(), "translation": [at % row, 0, at / row] }));
    let each = |item: fn(usize) -> Value| Vec::from_iter((0..textures).map(item));
    let root = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": Vec::from_iter(0..count) }],
        "nodes": Vec::from_iter(nodes),
        "meshes": meshes,
        "materials":
            each(|at| json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": at } } })),
        "textures": each(|at| json!({ "source": at })),
        "images": each(|at| json!({ "uri": format!("{at}.png") })),
        "buffers": [{ "uri": "scene.bin", "byteLength": buffer.bytes.len() }],
        "bufferViews": buffer.views,
        "accessors": buffer.accessors,
    });
    (0..textures).for_each(|at| save(&format!("{at}.png"), picture));
    save("scene.bin", &buffer.bytes);
    save(FILE, root.to_string().as_bytes());
    folder
}

/// A folder for each size.
pub fn all() -> [TempDir; 3] {
    let picture = picture();
    TEXTURES.map(|textures| write(textures, &picture))
}
