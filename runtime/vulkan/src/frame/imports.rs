//! Takes the host's resources into a frame, after holding them against the graph.

use std::fmt::Debug;

use ash::vk;
use rgraph_plan::{Format, FormatFeatures, Ownership, ResourceId, Side, Size, Usage};

use super::Frame;
use crate::raw::{self, BufferShape, ImageShape};
use crate::setup::resources::{Shape, Target};
use crate::{
    Device, Error, ImportAccelerationStructure, ImportBuffer, ImportImage, Name, Result, kind,
};

fn expect(
    name: &str,
    what: &'static str,
    fits: bool,
    given: impl Debug,
    needed: impl Debug,
) -> Result<()> {
    if fits {
        return Ok(());
    }
    Err(Error::Import {
        name: name.to_owned(),
        what,
        given: format!("{given:?}"),
        needed: format!("{needed:?}"),
    })
}

fn check_image(name: &str, given: &ImportImage, shape: &ImageShape) -> Result<()> {
    let (format, extent) =
        (raw::format(shape.format), Size::mip_extent(given.extent, given.base_mip));
    expect(name, "format", given.format == format, given.format, format)?;
    expect(name, "size", extent == shape.extent, extent, shape.extent)?;
    if let Some([mips, layers, samples]) = given.counts {
        let (mips, layers) =
            (mips.saturating_sub(given.base_mip), layers.saturating_sub(given.base_layer));
        expect(name, "mip count", mips >= shape.mips, mips, shape.mips)?;
        expect(name, "layer count", layers >= shape.layers, layers, shape.layers)?;
        expect(name, "sample count", samples == shape.samples, samples, shape.samples)?;
    }
    if let Some(usage) = given.usage {
        let needed = raw::image_usage(shape.usage);
        expect(name, "usage", usage.contains(needed), usage, needed)?;
    }
    if let Some(flags) = given.flags {
        let needed = shape.flags() & !vk::ImageCreateFlags::EXTENDED_USAGE;
        expect(name, "flags", flags.contains(needed), flags, needed)?;
    }
    Ok(())
}

fn check_buffer(
    device: &Device,
    name: &str,
    given: &ImportBuffer,
    shape: &BufferShape,
    views: impl Iterator<Item = Format>,
) -> Result<()> {
    let whole = given.size != vk::WHOLE_SIZE && given.offset.checked_add(given.size).is_some();
    expect(name, "size", whole && given.size >= shape.size, given.size, shape.size)?;
    if let Some(usage) = given.usage {
        let needed = shape.flags(device);
        expect(name, "usage", usage.contains(needed), usage, needed)?;
        // A view's format must allow all that its buffer was created for.
        for format in views {
            use vk::BufferUsageFlags as Vk;
            for (flag, feature) in [
                (Vk::UNIFORM_TEXEL_BUFFER, FormatFeatures::UNIFORM_TEXEL_BUFFER),
                (Vk::STORAGE_TEXEL_BUFFER, FormatFeatures::STORAGE_TEXEL_BUFFER),
            ] {
                let fits =
                    !usage.contains(flag) || device.capabilities().format(format).contains(feature);
                let needed = format_args!("one without it, to view it as {format} on this device");
                expect(name, "usage", fits, flag, needed)?;
            }
        }
    }
    let limits = device.limits();
    for (usage, alignment) in [
        (Usage::UNIFORM, limits.min_uniform_buffer_offset_alignment),
        (Usage::STORAGE, limits.min_storage_buffer_offset_alignment),
        (Usage::UNIFORM_TEXEL | Usage::STORAGE_TEXEL, limits.min_texel_buffer_offset_alignment),
    ] {
        let aligned = !shape.usage.intersects(usage) || given.offset.is_multiple_of(alignment);
        expect(name, "offset", aligned, given.offset, format_args!("a multiple of {alignment}"))?;
    }
    Ok(())
}

impl Frame<'_> {
    /// The import of this name, if the variant touches it.
    fn import(&self, name: &str) -> Result<Option<ResourceId>> {
        let setup = &*self.instance.setup;
        match setup.directory.resource(name)? {
            Some(id) if !matches!(setup.graph()[id].ownership, Ownership::Import { .. }) => {
                Err(Error::not_a(name, "is not an import"))
            }
            found => Ok(found),
        }
    }

    fn take(&mut self, id: ResourceId, target: Target) -> Result<()> {
        self.instance.setup.resources[id].point(Side::Current, target);
        Ok(())
    }

    /// Gives an imported image. One that only skipped passes use may be left out.
    pub fn import_image<'n>(
        &mut self,
        name: impl Into<Name<'n, kind::Image>>,
        given: ImportImage,
    ) -> Result<()> {
        let name = name.into().as_str();
        let Some(id) = self.import(name)? else { return Ok(()) };
        let shape = self.instance.image_shape(name)?;
        check_image(name, &given, shape)?;
        if let (Some(layout), Some(entry)) = (given.layout, self.instance.setup.graph()[id].entry())
        {
            let needed = raw::layout(entry.layout, shape.format.aspects());
            expect(
                name,
                "layout",
                [layout, vk::ImageLayout::UNDEFINED].contains(&needed),
                layout,
                needed,
            )?;
        }
        let ImportImage { image, base_mip, base_layer, stamp, .. } = given;
        self.take(id, Target { image, base_mip, base_layer, stamp, ..Target::default() })
    }

    /// Gives an imported buffer. One that only skipped passes use may be left out.
    pub fn import_buffer<'n>(
        &mut self,
        name: impl Into<Name<'n, kind::Buffer>>,
        given: ImportBuffer,
    ) -> Result<()> {
        let name = name.into().as_str();
        let Some(id) = self.import(name)? else { return Ok(()) };
        check_buffer(
            self.instance.setup.device(),
            name,
            &given,
            self.instance.buffer_shape(name)?,
            self.instance.setup.views.formats_of(id),
        )?;
        let ImportBuffer { buffer, offset, stamp, .. } = given;
        self.take(id, Target { buffer, offset, stamp, ..Target::default() })
    }

    /// Gives an imported acceleration structure.
    pub fn import_acceleration_structure<'n>(
        &mut self,
        name: impl Into<Name<'n, kind::AccelerationStructure>>,
        given: ImportAccelerationStructure,
    ) -> Result<()> {
        let name = name.into().as_str();
        let Some(id) = self.import(name)? else { return Ok(()) };
        if self.instance.setup.resources[id].shape != Shape::AccelerationStructure {
            return Err(Error::not_a(name, "is not an acceleration structure"));
        }
        self.take(id, Target { structure: given.handle, stamp: given.stamp, ..Target::default() })
    }
}
