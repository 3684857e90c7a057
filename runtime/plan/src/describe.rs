//! Parts of a plan in words, for messages and reports.

use std::fmt;

use crate::{Aspects, Graph, Interval, Layout, Region, Scope, Side, Slice, Variant};

/// Writes `2..5`, or `2..` for one that runs to the end.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.end {
            Self::REST => write!(f, "{}..", self.start),
            end => write!(f, "{}..{end}", self.start),
        }
    }
}

/// Writes `COMPUTE_SHADER (SHADER_STORAGE_WRITE)`.
impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.stages.is_empty() {
            f.write_str("NONE")?;
        }
        bitflags::parser::to_writer(&self.stages, &mut *f)?;
        if !self.access.is_empty() {
            f.write_str(" (")?;
            bitflags::parser::to_writer(&self.access, &mut *f)?;
            f.write_str(")")?;
        }
        Ok(())
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Undefined => "UNDEFINED",
            Self::General => "GENERAL",
            Self::Attachment => "ATTACHMENT",
            Self::ShaderRead => "SHADER_READ_ONLY",
            Self::DepthRead => "DEPTH_STENCIL_READ_ONLY",
            Self::TransferSrc => "TRANSFER_SRC",
            Self::TransferDst => "TRANSFER_DST",
            Self::Present => "PRESENT_SRC",
        })
    }
}

impl Graph {
    /// A slice much as the source spells it: `previous(hzb).mip(1..3)`, `draws.bytes(0..64)`.
    pub fn describe_slice(&self, slice: Slice) -> String {
        let resource = &self[slice.resource];
        let mut text = match slice.side {
            Side::Current => resource.name.clone(),
            Side::Previous => format!("previous({})", resource.name),
        };
        let mut part = |word: &str, interval: Interval, count: Option<u64>| {
            if interval.start > 0 || interval.end < count.unwrap_or(Interval::REST) {
                text += &match interval.end.saturating_sub(interval.start) {
                    1 => format!(".{word}({})", interval.start),
                    _ => format!(".{word}({interval})"),
                };
            }
        };
        match slice.region {
            Region::Image { aspects, mips, layers } => {
                part("mip", mips, resource.image().and_then(|image| self.constant(image.mips)));
                part("layer", layers, resource.image().map(|image| image.layers.into()));
                if aspects != resource.aspects() {
                    text += if aspects == Aspects::STENCIL { ".stencil" } else { ".depth" };
                }
            }
            Region::Bytes(bytes) => {
                let size = (resource.buffer())
                    .and_then(|it| self.constant(it.count)?.checked_mul(it.stride.into()));
                part("bytes", bytes, size);
            }
        }
        text
    }

    /// What selects a variant: `mode = taa, 11 mips`. It is empty if there is no choice.
    pub fn describe_variant(&self, variant: &Variant) -> String {
        let options = (self.options.iter().zip(&variant.options))
            .map(|(option, &value)| format!("{} = {}", option.name, option.values[value as usize]));
        let mips = variant.mip_counts.iter().map(|(_, count)| format!("{count} mips"));
        options.chain(mips).collect::<Vec<_>>().join(", ")
    }
}
