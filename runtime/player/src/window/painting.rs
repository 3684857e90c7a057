//! Turns egui's output into the triangles and images of a frame's UI.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Primitive, Vertex};
use egui::{ClippedPrimitive, Context, FullOutput, ImageData, TextureId};
use glam::Vec2;
use rgraph_renderer::{Error, PixelRect, Ui, UiImage, UiVertex};

/// The texels stay here too, because egui sends patches.
struct Texture {
    resolution: [usize; 2],
    texels: Vec<[u8; 4]>,
    image: Option<UiImage>,
}

#[derive(Default)]
pub struct Painting {
    textures: HashMap<TextureId, Texture>,
    /// What the last output freed, which it may itself still draw with.
    freed: Vec<TextureId>,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
}

impl Painting {
    pub fn update(&mut self, context: &Context, mut output: FullOutput) -> Result<(), Error> {
        self.freed.drain(..).for_each(|id| _ = self.textures.remove(&id));
        self.freed.extend(output.textures_delta.free.drain());
        for (id, deltas) in output.textures_delta.set.drain() {
            let empty = || Texture { resolution: [0; 2], texels: Vec::new(), image: None };
            let texture = self.textures.entry(id).or_insert_with(empty);
            deltas.iter().for_each(|delta| texture.apply(delta));
            let extent = texture.resolution.map(|side| side as u32);
            texture.image = Some(UiImage::new(extent, texture.texels.as_flattened().to_vec())?);
        }
        self.pixels_per_point = output.pixels_per_point;
        self.primitives = context.tessellate(output.shapes, output.pixels_per_point);
        Ok(())
    }

    pub fn add_to(&self, ui: &mut Ui) {
        let corner = |vertex: Vertex| UiVertex {
            position: Vec2::new(vertex.pos.x, vertex.pos.y) * self.pixels_per_point,
            uv: Vec2::new(vertex.uv.x, vertex.uv.y),
            color: u32::from_be_bytes(vertex.color.to_array()),
        };
        for ClippedPrimitive { clip_rect, primitive } in &self.primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let texture = self.textures.get(&mesh.texture_id);
            let Some(image) = texture.and_then(|it| it.image.as_ref()) else { continue };
            let [x, y, right, bottom] =
                [clip_rect.left(), clip_rect.top(), clip_rect.right(), clip_rect.bottom()]
                    .map(|points| (points * self.pixels_per_point).round() as u32);
            let (width, height) = (right.saturating_sub(x), bottom.saturating_sub(y));
            let triangles = mesh.indices.as_chunks().0.iter();
            let triangles =
                triangles.map(|it| it.map(|index| corner(mesh.vertices[index as usize])));
            ui.triangles(image, PixelRect { x, y, width, height }, triangles);
        }
    }
}

impl Texture {
    fn apply(&mut self, delta: &ImageDelta) {
        let ImageData::Color(patch) = &delta.image;
        let resolution @ [width, height] = delta.image.resolution();
        if delta.is_whole() {
            (self.resolution, self.texels) = (resolution, vec![[0; 4]; width * height]);
        }
        let [x, y] = delta.pos.unwrap_or_default();
        let rows = self.texels.chunks_mut(self.resolution[0].max(1)).skip(y);
        for (row, new) in rows.zip(patch.pixels().chunks(width.max(1))) {
            row.iter_mut().skip(x).zip(new).for_each(|(texel, new)| *texel = new.to_array());
        }
    }
}
