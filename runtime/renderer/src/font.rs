//! The built-in font, and its atlas.

use std::ops::RangeInclusive;

use glam::IVec2;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

/// The side of the `glyphs` image in the graphs.
pub(crate) const ATLAS_SIDE: u32 = 512;

/// Latin-1, from the space on. The font lacks a few of these, which stay blank.
pub(crate) const CHARACTERS: RangeInclusive<char> = ' '..='ÿ';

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
    pub(crate) fn place_in_atlas(self, character: char) -> IVec2 {
        let index = character as i32 - *CHARACTERS.start() as i32;
        let columns = ATLAS_SIDE as i32 / self.cell().x;
        let top = self as i32 * ATLAS_SIDE as i32 / 2;
        IVec2::new(index % columns, index / columns) * self.cell() + IVec2::new(0, top)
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
