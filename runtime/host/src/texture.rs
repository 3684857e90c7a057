//! Plain images in device memory.

use ash::vk;
use rgraph_runtime::ImportImage;
use rgraph_runtime::plan::{
    Aspects, Feature, FormatFeatures, Missing, Size, State, Usage, ViewType,
};
use rgraph_runtime::raw::{self, ImageShape, Owned};

use crate::gpu::SWAPCHAIN_EXTENSION;
use crate::queue::Deferred;
use crate::staging::Picture;
use crate::{DescriptorSource, Error, Gpu, Result};

rgraph_runtime::opaque_debug!(Texture);

const FROM: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const TO: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

/// An image with a view. Writes and reads take their turn among the frames.
pub struct Texture {
    objects: Deferred<(Option<Owned<vk::ImageView>>, raw::Image)>,
    shape: ImageShape,
    layout: vk::ImageLayout,
    import: ImportImage,
}

/// The layout of a state. No image can be brought to `Undefined`, so `General` stands in.
fn layout_of(gpu: &Gpu, shape: &ImageShape, state: State) -> Result<vk::ImageLayout> {
    let aspects = shape.format.aspects();
    let needed = raw::usage_in(state, aspects) - Usage::SAMPLED;
    let fits = match state {
        State::Present if !gpu.capabilities().extensions.contains(SWAPCHAIN_EXTENSION) => {
            return Err(rgraph_runtime::Error::Unsupported(vec![Missing::Extension(
                SWAPCHAIN_EXTENSION,
            )])
            .into());
        }
        State::Sampled => shape.usage.contains(Usage::SAMPLED),
        State::TransferSrc => shape.usage.contains(Usage::TRANSFER_SRC),
        State::Indirect | State::Vertex => false,
        _ => shape.usage.contains(needed),
    };
    if !fits {
        return Err(Error::Transfer(format!(
            "this image of {} can't be in the state {state:?}",
            shape.format
        )));
    }
    let state = if state == State::Undefined { State::General } else { state };
    Ok(raw::layout(state.boundary(aspects).layout, aspects))
}

impl Gpu {
    /// A texture of zeros, in the `general` state.
    pub fn texture(&self, shape: &ImageShape) -> Result<Texture> {
        self.texture_in(shape, State::General)
    }

    /// A texture of zeros that stands in `state` between frames: the `from` and `to` of an import.
    /// `Undefined` is `General`. Besides the shape's usage, it gets all that its format offers.
    pub fn texture_in(&self, shape: &ImageShape, state: State) -> Result<Texture> {
        let &ImageShape { format, extent, mips, layers, samples, view_type, usage, .. } = shape;
        let (device, aspects) = (self.device(), format.aspects());
        if view_type == ViewType::CubeArray && !device.has(Feature::ImageCubeArray) {
            return Err(rgraph_runtime::Error::Unsupported(vec![Missing::Feature(
                Feature::ImageCubeArray,
            )])
            .into());
        }
        let mut offered = self.capabilities().format(format).image_usage();
        if samples > 1 || aspects != Aspects::COLOR {
            offered -= Usage::STORAGE;
        }
        if matches!(view_type, ViewType::D1 | ViewType::D1Array | ViewType::D3) {
            offered -= Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT;
        }
        let usage = usage | offered | Usage::TRANSFER_DST;
        let shape = ImageShape { usage, ..shape.clone() };
        let layout = layout_of(self, &shape, state)?;
        let object = raw::Image::new(device, "host texture", &shape)?;
        let (image, range) = (object.raw(), shape.range());
        let viewed = offered & (Usage::SAMPLED | Usage::STORAGE);
        let view = (!viewed.is_empty()).then(|| {
            let aspect = raw::main_aspect(format);
            // SAFETY: the image is bound, and its shape and usage allow this view.
            unsafe {
                raw::image_view(
                    device,
                    image,
                    view_type,
                    format,
                    range.aspect_mask(raw::aspects(aspect)),
                    viewed,
                )
            }
        });
        let import = ImportImage::new(image, raw::format(format), raw::extent(extent))
            .counts(mips, layers, samples)
            .usage(raw::image_usage(usage))
            .flags(shape.flags())
            .layout(layout);
        let texture = Texture {
            objects: Deferred::new(self, (view.transpose()?, object)),
            shape,
            layout,
            import,
        };
        // SAFETY: the image is new, has the usage for both layouts, and its destruction is deferred.
        unsafe {
            self.transfer(|it| {
                it.transition(image, range, vk::ImageLayout::UNDEFINED, TO);
                if !format.is_compressed() {
                    raw::clear(it.device, it.commands, image, range, vk::ClearValue::default());
                }
                it.transition(image, range, TO, layout);
                Ok(())
            })
        }?;
        for mip in (0..mips).filter(|_| format.is_compressed()) {
            let bytes = raw::packed_bytes(format, aspects, Size::mip_extent(extent, mip), layers);
            texture.write(mip, &vec![0; bytes as usize])?;
        }
        Ok(texture)
    }
}

impl Texture {
    /// Its handle.
    pub fn raw(&self) -> vk::Image {
        self.objects.1.raw()
    }

    /// A view of all of it, or of its depth; null if shaders can't read its format.
    pub fn view(&self) -> vk::ImageView {
        self.objects.0.as_deref().copied().unwrap_or_default()
    }

    /// The layout of its state.
    pub fn layout(&self) -> vk::ImageLayout {
        self.layout
    }

    /// What it was created with.
    pub fn shape(&self) -> &ImageShape {
        &self.shape
    }

    /// The device memory that it takes.
    pub fn memory_bytes(&self) -> u64 {
        self.objects.1.memory_bytes()
    }

    /// All of it, for a frame.
    pub fn import(&self) -> ImportImage {
        self.import
    }

    /// Its view, for a descriptor set.
    pub fn descriptor(&self) -> DescriptorSource<'_> {
        DescriptorSource::Texture(self)
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.objects.gpu
    }

    fn picture(&self) -> Picture<'_> {
        Picture { image: self.raw(), shape: &self.shape, layout: self.layout }
    }

    /// Writes all layers of one mip level, tightly packed, after all frames so far and before
    /// the next. It doesn't wait.
    pub fn write(&self, mip: u32, bytes: &[u8]) -> Result<()> {
        // SAFETY: frames leave it in its layout, and its destruction is deferred.
        unsafe { self.gpu().write_level(self.gpu().commands()?, self.picture(), mip, bytes) }
            .map(drop)
    }

    /// Waits for all frames so far, and returns all layers of one mip level, tightly packed.
    pub fn read(&self, mip: u32) -> Result<Vec<u8>> {
        // SAFETY: it is alive, and frames leave it in its layout.
        unsafe { self.gpu().read_level(self.picture(), mip) }
    }

    /// Brings it back to its own state after a frame that imported it `to` another.
    ///
    /// # Safety
    /// The last frame that was submitted with it left it in `state`.
    pub unsafe fn restore(&self, state: State) -> Result<()> {
        let left = if state == State::Undefined {
            vk::ImageLayout::UNDEFINED
        } else {
            layout_of(self.gpu(), &self.shape, state)?
        };
        // SAFETY: the caller vouches for the old layout, and its destruction is deferred.
        unsafe {
            self.gpu().transfer(|it| {
                it.transition(self.raw(), self.shape.range(), left, self.layout);
                Ok(())
            })
        }
        .map(drop)
    }

    /// Fills each further mip level from the one before, filtered linearly if the format allows.
    pub fn generate_mips(&self) -> Result<()> {
        let (image, shape, all) = (self.raw(), &self.shape, self.shape.range());
        let offered = self.gpu().capabilities().format(shape.format);
        let lacking =
            (FormatFeatures::BLIT_SRC | FormatFeatures::BLIT_DST | FormatFeatures::TRANSFER_SRC)
                - offered;
        if shape.mips == 1 {
            return Ok(());
        } else if !lacking.is_empty() {
            return Err(rgraph_runtime::Error::Unsupported(vec![Missing::Format(
                shape.format,
                lacking,
            )])
            .into());
        }
        let linear = offered.contains(FormatFeatures::SAMPLED_IMAGE_FILTER_LINEAR)
            && shape.format.aspects() == Aspects::COLOR;
        let filter = if linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let corners = |mip| raw::corners(Size::mip_extent(shape.extent, mip));
        // SAFETY: each level is in the layout that its blit names, and the format allows blits.
        let submitted = unsafe {
            self.gpu().transfer(|it| {
                it.transition(image, all, self.layout, TO);
                for mip in 0..shape.mips {
                    it.transition(image, all.base_mip_level(mip).level_count(1), TO, FROM);
                    if mip + 1 < shape.mips {
                        let region = vk::ImageBlit {
                            src_subresource: raw::level(all, mip),
                            src_offsets: corners(mip),
                            dst_subresource: raw::level(all, mip + 1),
                            dst_offsets: corners(mip + 1),
                        };
                        it.device.cmd_blit_image(
                            it.commands,
                            image,
                            FROM,
                            image,
                            TO,
                            &[region],
                            filter,
                        );
                    }
                }
                it.transition(image, all, FROM, self.layout);
                Ok(())
            })
        };
        submitted.map(drop)
    }
}
