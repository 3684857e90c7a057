//! Works out the commands of clears, fills, copies and blits.

use ash::vk;
use rgraph_plan::{Aspects, Format, Size, Slice, Transfer};

use super::command::Call;
use super::lower::Lowering;
use crate::{Error, raw};

/// One mip level of a slice.
struct Level {
    image: vk::Image,
    format: Format,
    layers: vk::ImageSubresourceLayers,
    active: [u32; 3],
    allocated: [u32; 3],
}

impl Lowering<'_> {
    pub(super) fn transfer(&mut self, operation: &Transfer) {
        match *operation {
            Transfer::Clear { image: slice, value } => {
                let (image, range) = self.resources.subresources(slice);
                let value = value.map(|channel| self.values[channel]);
                let clear = self.level(slice, 0).map(|level| {
                    Call::Clear(
                        image,
                        range,
                        raw::clear_value(level.format, level.aspects(), value),
                    )
                });
                self.call(Ok(clear.unwrap_or(Call::Nothing)));
            }
            Transfer::Fill { buffer, value } => {
                self.call(self.fill(buffer, raw::wrapping(self.values[value]) as u32))
            }
            Transfer::Copy { from, to } => {
                match (self.level(from, 0), self.level(to, 0)) {
                    (Some(_), Some(_)) => {
                        for level in 0.. {
                            let Some((from, to)) =
                                self.level(from, level).zip(self.level(to, level))
                            else {
                                break;
                            };
                            self.call(self.copy_level(&from, &to));
                        }
                    }
                    (Some(level), None) => {
                        self.call(self.packed(&level, to).map(|(buffer, region)| {
                            Call::CopyToBuffer(level.image, buffer, region)
                        }));
                    }
                    (None, Some(level)) => {
                        self.call(self.packed(&level, from).map(|(buffer, region)| {
                            Call::CopyToImage(buffer, level.image, region)
                        }));
                    }
                    (None, None) => self.call(self.copy_bytes(from, to)),
                }
            }
            Transfer::Blit { from, to, filter } => {
                let blit =
                    self.level(from, 0).zip(self.level(to, 0)).map(|(from, to)| Call::Blit {
                        images: [from.image, to.image],
                        levels: [from.layers, to.layers],
                        extents: [from.active, to.active],
                        filter: vk::Filter::from_raw(filter as i32),
                    });
                self.call(Ok(blit.unwrap_or(Call::Nothing)));
            }
        }
    }

    /// A level of a slice, counted from its first; `None` past its last, and for a buffer.
    fn level(&self, slice: Slice, level: u32) -> Option<Level> {
        let entry = &self.resources[slice.resource];
        let (shape, own) = (entry.image()?, entry.range(slice.region));
        let active = self.values.extent(self.graph[slice.resource].image()?.active);
        let (image, range) = self.resources.subresources(slice);
        (level < own.level_count && own.layer_count > 0).then(|| Level {
            image,
            format: shape.format,
            layers: raw::level(range, level),
            active: Size::mip_extent(active, own.base_mip_level + level),
            allocated: Size::mip_extent(shape.extent, own.base_mip_level + level),
        })
    }

    fn fill(&self, slice: Slice, word: u32) -> Result<Call, Error> {
        let (entry, mut span) = (&self.resources[slice.resource], self.holding(slice, 0, 4)?);
        // The graph's own buffers are padded to whole words.
        let ends_buffer =
            entry.buffer().is_some_and(|shape| entry.bytes(slice.region).end == shape.size);
        if ends_buffer && !entry.copies.is_empty() {
            span.range = span.range.next_multiple_of(4);
        }
        match span.range {
            0 => Ok(Call::Nothing),
            bytes if bytes.is_multiple_of(4) => Ok(Call::Fill(span, word)),
            bytes => Err(self.refuse(format!(
                "a fill takes whole 32-bit words, and this one has {bytes} bytes"
            ))),
        }
    }

    fn copy_bytes(&self, from: Slice, to: Slice) -> Result<Call, Error> {
        let (source, target) = (self.resources.span(from), self.resources.span(to));
        if source.range != target.range {
            let [from, to] = [from, to].map(|slice| &self.graph[slice.resource].name);
            return Err(self.refuse(format!(
                "it copies {} bytes of `{from}` to {} bytes of `{to}`",
                source.range, target.range
            )));
        }
        let region = vk::BufferCopy {
            src_offset: source.offset,
            dst_offset: target.offset,
            size: source.range,
        };
        Ok(if region.size == 0 {
            Call::Nothing
        } else {
            Call::CopyBuffer(source.buffer, target.buffer, region)
        })
    }

    fn copy_level(&self, from: &Level, to: &Level) -> Result<Call, Error> {
        let blocks = |format: Format, [width, height, depth]: [u32; 3]| {
            [width.div_ceil(format.block()[0]), height.div_ceil(format.block()[1]), depth]
        };
        let (needed, room) = (blocks(from.format, from.active), blocks(to.format, to.allocated));
        if needed.iter().zip(room).any(|(&side, room)| side > room)
            || from.format.bytes() != to.format.bytes()
        {
            let (source, target) = (from.format, to.format);
            return Err(self.refuse(format!(
                "{:?} texels of {source} don't fit {:?} of {target}",
                from.active, to.allocated
            )));
        }
        let region = vk::ImageCopy::default()
            .src_subresource(from.layers)
            .dst_subresource(to.layers)
            .extent(from.whole_blocks());
        Ok(Call::CopyImage(from.image, to.image, region))
    }

    /// The region that copies between a level and a buffer that holds it tightly packed.
    fn packed(
        &self,
        level: &Level,
        buffer: Slice,
    ) -> Result<(vk::Buffer, vk::BufferImageCopy), Error> {
        let aspect = level.aspects();
        let bytes = raw::packed_bytes(level.format, aspect, level.active, level.layers.layer_count);
        let alignment = if aspect == Aspects::COLOR { level.format.bytes() } else { 4 };
        let span =
            self.holding(buffer, usize::try_from(bytes).unwrap_or(usize::MAX), alignment.into())?;
        let region = vk::BufferImageCopy::default()
            .buffer_offset(span.offset)
            .image_subresource(level.layers);
        Ok((span.buffer, region.image_extent(level.whole_blocks())))
    }
}

impl Level {
    fn aspects(&self) -> Aspects {
        Aspects::from_bits_truncate(self.layers.aspect_mask.as_raw() as u8)
    }

    /// The active size, out to the edge of a compressed block or of the image.
    fn whole_blocks(&self) -> vk::Extent3D {
        let [block_width, block_height] = self.format.block();
        let block = [block_width, block_height, 1];
        raw::extent(std::array::from_fn(|axis| {
            self.active[axis].next_multiple_of(block[axis]).min(self.allocated[axis])
        }))
    }
}
