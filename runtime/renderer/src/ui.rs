//! Fills and text, drawn over the scene in output pixels.

use std::ops::RangeInclusive;

use glam::{IVec2, Vec2};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use rgraph_graphs::records::Quad;

/// The side of the `glyphs` image in the graphs.
pub(crate) const ATLAS_SIDE: u32 = 512;
/// Latin-1, from the space on. The font lacks a few of these, which stay blank.
const CHARACTERS: RangeInclusive<char> = ' '..='ÿ';

/// A size of the built-in monospaced font.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextSize {
    /// Lines of 16 pixels.
    Small,
    /// Lines of 24 pixels.
    Large,
}

impl TextSize {
    fn raster_height(self) -> RasterHeight {
        match self {
            Self::Small => RasterHeight::Size16,
            Self::Large => RasterHeight::Size24,
        }
    }

    /// The width of each character and the height of a line, in pixels.
    pub fn cell(self) -> IVec2 {
        let height = self.raster_height();
        IVec2::new(get_raster_width(FontWeight::Regular, height) as i32, height.val() as i32)
    }

    /// Each size has one half of the atlas.
    fn place_in_atlas(self, character: char) -> IVec2 {
        let index = character as i32 - *CHARACTERS.start() as i32;
        let columns = ATLAS_SIDE as i32 / self.cell().x;
        let top = self as i32 * ATLAS_SIDE as i32 / 2;
        IVec2::new(index % columns, index / columns) * self.cell() + IVec2::new(0, top)
    }
}

/// A list of things to draw, back to front. Colours are `0xrrggbbaa`, as the display shows them.
#[derive(Clone, Debug, Default)]
pub struct Ui {
    pub(crate) quads: Vec<Quad>,
}

impl Ui {
    /// Adds a rectangle, with corners rounded to `radius`.
    pub fn fill(&mut self, top_left: Vec2, size: Vec2, radius: f32, color: u32) {
        self.quads.push(Quad { radius, glyph: [-1, -1], ..quad(top_left, size, color) });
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

fn quad(top_left: Vec2, size: Vec2, color: u32) -> Quad {
    Quad {
        rect: [top_left.x, top_left.y, size.x, size.y],
        color: color.to_be_bytes().map(|byte| f32::from(byte) / 255.0),
        ..Quad::default()
    }
}

/// The coverage of every glyph, one byte for each texel.
pub(crate) fn glyph_atlas() -> Vec<u8> {
    let side = ATLAS_SIDE as usize;
    let mut atlas = vec![0; side * side];
    for size in [TextSize::Small, TextSize::Large] {
        for character in CHARACTERS {
            let Some(glyph) = get_raster(character, FontWeight::Regular, size.raster_height())
            else {
                continue;
            };
            let corner = size.place_in_atlas(character);
            for (y, row) in glyph.rows().enumerate() {
                let start = (corner.y as usize + y) * side + corner.x as usize;
                atlas[start..start + row.len()].copy_from_slice(row);
            }
        }
    }
    atlas
}
