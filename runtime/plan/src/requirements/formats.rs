//! What a format can be used for.

// The flags are Vulkan's, by name.
#![allow(missing_docs)]

use bitflags::bitflags;

use crate::Usage;

bitflags! {
    /// `VkFormatFeatureFlags2`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FormatFeatures: u64 {
        const SAMPLED_IMAGE = 0x1;
        const STORAGE_IMAGE = 0x2;
        const STORAGE_IMAGE_ATOMIC = 0x4;
        const UNIFORM_TEXEL_BUFFER = 0x8;
        const STORAGE_TEXEL_BUFFER = 0x10;
        const STORAGE_TEXEL_BUFFER_ATOMIC = 0x20;
        const VERTEX_BUFFER = 0x40;
        const COLOR_ATTACHMENT = 0x80;
        const COLOR_ATTACHMENT_BLEND = 0x100;
        const DEPTH_STENCIL_ATTACHMENT = 0x200;
        const BLIT_SRC = 0x400;
        const BLIT_DST = 0x800;
        const SAMPLED_IMAGE_FILTER_LINEAR = 0x1000;
        const TRANSFER_SRC = 0x4000;
        const TRANSFER_DST = 0x8000;
        const SAMPLED_IMAGE_FILTER_MINMAX = 0x1_0000;
        const STORAGE_READ_WITHOUT_FORMAT = 0x8000_0000;
        const STORAGE_WRITE_WITHOUT_FORMAT = 0x1_0000_0000;
        const SAMPLED_IMAGE_DEPTH_COMPARISON = 0x2_0000_0000;
    }
}

impl FormatFeatures {
    /// Each usage of an image, with the feature that it needs.
    const OF_USAGE: [(Usage, Self); 6] = [
        (Usage::TRANSFER_SRC, Self::TRANSFER_SRC),
        (Usage::TRANSFER_DST, Self::TRANSFER_DST),
        (Usage::SAMPLED, Self::SAMPLED_IMAGE),
        (Usage::STORAGE, Self::STORAGE_IMAGE),
        (Usage::COLOR_ATTACHMENT, Self::COLOR_ATTACHMENT),
        (Usage::DEPTH_STENCIL_ATTACHMENT, Self::DEPTH_STENCIL_ATTACHMENT),
    ];

    /// What an image with this usage needs of its format.
    pub fn for_usage(usage: Usage) -> Self {
        Self::OF_USAGE.iter().filter(|row| usage.contains(row.0)).map(|row| row.1).collect()
    }

    /// The usages that an image may have if its format has these features.
    pub fn image_usage(self) -> Usage {
        Self::OF_USAGE.iter().filter(|row| self.contains(row.1)).map(|row| row.0).collect()
    }
}
