//! Vulkan's formats, by name and value.

mod table;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Aspects, Numeric};
use table::{FORMATS, Row};

/// A `VkFormat`, or the placeholder for the swapchain's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Format(u8);

/// Until instantiation, a swapchain counts as four float channels in four bytes.
static SWAPCHAIN_ROW: Row = Row { name: "swapchain", bytes: 4, block: [1, 1], channels: 4 };

impl Format {
    /// The format that the host fixes at instantiation.
    pub const SWAPCHAIN: Self = Self(0);

    /// Every real format.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..=FORMATS.len() as u8).map(Self)
    }

    /// The format of this name, in any letter case, with or without `VK_FORMAT_`.
    pub fn from_name(name: &str) -> Option<Self> {
        let bare = match name.split_at_checked("VK_FORMAT_".len()) {
            Some((prefix, rest)) if prefix.eq_ignore_ascii_case("VK_FORMAT_") => rest,
            _ => name,
        };
        // Names of one length mostly start alike, so the end tells them apart sooner.
        let is_it = |row: &Row| {
            row.name.len() == bare.len()
                && row
                    .name
                    .bytes()
                    .rev()
                    .zip(bare.bytes().rev())
                    .all(|(a, b)| a.eq_ignore_ascii_case(&b))
        };
        let index = FORMATS.iter().position(is_it).map(|index| Self(index as u8 + 1));
        index.or(is_it(&SWAPCHAIN_ROW).then_some(Self::SWAPCHAIN))
    }

    /// The format with this `VkFormat` value.
    pub fn from_raw(raw: i32) -> Option<Self> {
        (1..=FORMATS.len() as i32).contains(&raw).then_some(Self(raw as u8))
    }

    /// Its `VkFormat` value; `VK_FORMAT_UNDEFINED` for [`Format::SWAPCHAIN`].
    pub fn raw(self) -> i32 {
        i32::from(self.0)
    }

    fn row(self) -> &'static Row {
        usize::from(self.0).checked_sub(1).map_or(&SWAPCHAIN_ROW, |index| &FORMATS[index])
    }

    /// Vulkan's name, without `VK_FORMAT_`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The bytes of one texel, or of one block if it is compressed.
    pub fn bytes(self) -> u32 {
        u32::from(self.row().bytes)
    }

    /// The bytes that one texel or block of one aspect takes in a buffer.
    pub fn aspect_bytes(self, aspect: Aspects) -> u32 {
        match aspect {
            Aspects::STENCIL => 1,
            Aspects::DEPTH if self.name().starts_with("D16") => 2,
            Aspects::DEPTH => 4,
            _ => self.bytes(),
        }
    }

    /// The width and height of a block in texels; 1 by 1 unless it is compressed.
    pub fn block(self) -> [u32; 2] {
        self.row().block.map(u32::from)
    }

    /// Whether it is block-compressed.
    pub fn is_compressed(self) -> bool {
        self.block() != [1, 1]
    }

    /// Whether its colour channels are sRGB-encoded.
    pub fn is_srgb(self) -> bool {
        self.name().contains("_SRGB")
    }

    /// The number of channels.
    pub fn channels(self) -> u32 {
        u32::from(self.row().channels)
    }

    /// Its aspects.
    pub fn aspects(self) -> Aspects {
        match self.0 {
            124..=126 => Aspects::DEPTH,
            127 => Aspects::STENCIL,
            128..=130 => Aspects::DEPTH | Aspects::STENCIL,
            _ => Aspects::COLOR,
        }
    }

    /// What a shader reads from it: from its depth, if it also has stencil.
    pub fn numeric(self) -> Numeric {
        match self.name() {
            _ if self.aspects().contains(Aspects::DEPTH) => Numeric::Float,
            name if name.contains("_UINT") => Numeric::Uint,
            name if name.contains("_SINT") => Numeric::Sint,
            _ => Numeric::Float,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.name().to_owned()
    }
}

/// Text that names no format.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a format")]
pub struct ParseFormatError(String);

impl std::str::FromStr for Format {
    type Err = ParseFormatError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::from_name(name).ok_or_else(|| ParseFormatError(name.to_owned()))
    }
}

impl TryFrom<String> for Format {
    type Error = ParseFormatError;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}
