//! Fills, lines, text and triangles, drawn over the scene in output pixels.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};
use rgraph_graphs::records::{Quad, UiCorner};
use rgraph_temporal::PixelRect;

use crate::font::CHARACTERS;
use crate::{Error, TextSize};

/// What a fill and a line have in place of a glyph.
const FILL: [i32; 2] = [-1; 2];
const LINE: [i32; 2] = [-2; 2];
/// Gizmos are cut at the near plane, and at twice the view's size, where their ends don't show.
const GIZMO_PLANES: [Vec4; 5] = [
    Vec4::Z,
    Vec4::new(1.0, 0.0, 0.0, 2.0),
    Vec4::new(-1.0, 0.0, 0.0, 2.0),
    Vec4::new(0.0, 1.0, 0.0, 2.0),
    Vec4::new(0.0, -1.0, 0.0, 2.0),
];

/// A list of things to draw, back to front. Colours are `0xrrggbbaa`, as the display shows them.
#[derive(Clone, Debug, Default)]
pub struct Ui {
    pub(crate) quads: Vec<Quad>,
    gizmos: Vec<Gizmo>,
    pub(crate) corners: Vec<UiCorner>,
    pub(crate) meshes: Vec<UiMesh>,
}

/// A picture for [`Ui::triangles`]. Clones share it. A renderer uploads it when it is first drawn,
/// and frees its copy after the last clone is dropped. To change a picture, make another.
#[derive(Clone, Debug)]
pub struct UiImage(pub(crate) Arc<Texels>);

#[derive(Debug)]
pub(crate) struct Texels {
    pub extent: [u32; 2],
    pub rgba: Vec<u8>,
}

impl UiImage {
    /// Takes display-referred texels of four bytes, row by row, with their alpha multiplied in.
    pub fn new(extent: [u32; 2], rgba: Vec<u8>) -> Result<Self, Error> {
        Error::check_texels(extent, &rgba)?;
        Ok(Self(Arc::new(Texels { extent, rgba })))
    }
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UiVertex {
    /// In output pixels.
    pub position: Vec2,
    /// From 0 to 1 across the image, which is filtered linearly.
    pub uv: Vec2,
    /// Multiplies the image. It is `0xrrggbbaa`, with the alpha multiplied in.
    pub color: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct UiMesh {
    pub image: UiImage,
    pub clip: PixelRect,
    pub corners: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Gizmo {
    ends: [Vec3; 2],
    width: f32,
    color: u32,
}

impl Ui {
    /// Adds a rectangle, with corners rounded to `radius`.
    pub fn fill(&mut self, top_left: Vec2, size: Vec2, radius: f32, color: u32) {
        self.quads.push(Quad { radius, glyph: FILL, ..quad(top_left, size, color) });
    }

    /// Adds a smooth line with round ends.
    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: u32) {
        self.quads.push(line(from, to, width, color));
    }

    /// Adds a line between two points of the world, `width` pixels wide. Gizmos lie over the
    /// scene, inside its rectangle, and under the rest of the UI.
    pub fn gizmo(&mut self, from: Vec3, to: Vec3, width: f32, color: u32) {
        self.gizmos.push(Gizmo { ends: [from, to], width, color });
    }

    /// Adds textured triangles, of which only the part inside `clip` shows. Triangles lie over
    /// the rest of the UI.
    pub fn triangles(
        &mut self,
        image: &UiImage,
        clip: PixelRect,
        triangles: impl IntoIterator<Item = [UiVertex; 3]>,
    ) {
        let first = self.corners.len();
        self.corners.extend(triangles.into_iter().flatten().map(|vertex| UiCorner {
            position: vertex.position.to_array(),
            uv: vertex.uv.to_array(),
            color: vertex.color.swap_bytes(),
            ..UiCorner::default()
        }));
        self.meshes.push(UiMesh { image: image.clone(), clip, corners: first..self.corners.len() });
    }

    /// The gizmos that an unjittered camera shows, as lines in its rectangle.
    pub(crate) fn project_gizmos(&self, view_projection: Mat4, rect: PixelRect) -> Vec<Quad> {
        let corner = Vec2::new(rect.x as f32, rect.y as f32);
        let project = |gizmo: &Gizmo| {
            let ends = gizmo.ends.map(|end| view_projection * end.extend(1.0));
            let [from, to] = (GIZMO_PLANES.into_iter().try_fold(ends, cut)?)
                .map(|clip| corner + (clip.xy() / clip.w * 0.5 + 0.5) * rect.size());
            (from + to).is_finite().then(|| line(from, to, gizmo.width, gizmo.color))
        };
        self.gizmos.iter().filter_map(project).collect()
    }

    /// Adds text, which may have several lines. A character beyond Latin-1 shows as `?`.
    pub fn text(&mut self, top_left: IVec2, size: TextSize, color: u32, text: &str) {
        let cell = size.cell().as_vec2();
        for (row, line) in text.lines().enumerate() {
            for (column, character) in line.chars().enumerate().filter(|(_, c)| !c.is_whitespace())
            {
                let shown = if CHARACTERS.contains(&character) { character } else { '?' };
                let corner = top_left.as_vec2() + Vec2::new(column as f32, row as f32) * cell;
                let glyph = size.place_in_atlas(shown).to_array();
                self.quads.push(Quad { glyph, ..quad(corner, cell, color) });
            }
        }
    }
}

/// The part of a segment that lies before a plane.
fn cut([from, to]: [Vec4; 2], plane: Vec4) -> Option<[Vec4; 2]> {
    let (start, end) = (plane.dot(from), plane.dot(to));
    let crossing = || from.lerp(to, start / (start - end));
    match (start >= 0.0, end >= 0.0) {
        (true, true) => Some([from, to]),
        (true, false) => Some([from, crossing()]),
        (false, true) => Some([crossing(), to]),
        (false, false) => None,
    }
}

fn line(from: Vec2, to: Vec2, width: f32, color: u32) -> Quad {
    Quad { radius: width / 2.0, glyph: LINE, ..quad(from, to - from, color) }
}

fn quad(top_left: Vec2, size: Vec2, color: u32) -> Quad {
    Quad {
        rect: [top_left.x, top_left.y, size.x, size.y],
        color: color.to_be_bytes().map(|byte| f32::from(byte) / 255.0),
        ..Quad::default()
    }
}
