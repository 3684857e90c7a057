//! Gives each resource of a variant its shape and its memory.

use std::sync::Arc;

use ash::vk;
use rgraph_plan::{
    Footprint, Format, Graph, Ownership, Placed, Resource, ResourceId, ResourceKind, Size, Sizes,
    Usage,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Choice;
use super::lasting::{Lasting, Role};
use super::resources::{Entry, Object, Resources, Shape, Stored};
use crate::raw::{self, BufferShape, ImageShape, Memory, MemoryNeeds};
use crate::{Device, Error, InstanceSettings, MemoryLocation, real_format};

pub(super) struct Storage {
    pub resources: Resources,
    pub lasting: Vec<Lasting>,
    pub placed: Placed,
    pub heap_bytes: u64,
}

/// For each image that any variant views in other formats, those formats.
fn view_formats(graph: &Graph) -> FxHashMap<ResourceId, Vec<Format>> {
    let mut all = FxHashMap::<_, Vec<_>>::default();
    for view in graph.passes.iter().flat_map(|pass| &pass.uses).map(|used| used.view) {
        let own = graph[view.slice.resource].image().map(|image| image.format);
        if let Some(format) = view.format.filter(|&format| own.is_some_and(|own| own != format)) {
            let formats = all.entry(view.slice.resource).or_default();
            if let Err(at) = formats.binary_search(&format) {
                formats.insert(at, format);
            }
        }
    }
    all
}

fn shape(
    device: &Device,
    resource: &Resource,
    size: Option<Size>,
    view_formats: Vec<Format>,
    swapchain: Format,
    settings: &InstanceSettings,
) -> Result<Shape, Error> {
    // An export also gets what the host asks for, and what its state and format allow.
    let (needed, offered) = match resource.ownership {
        Ownership::Export { to } => (settings.export_usage, raw::usage_in(to, resource.aspects())),
        _ => (Usage::empty(), Usage::empty()),
    };
    let usage = resource.usage | needed;
    Ok(match (&resource.kind, size) {
        (ResourceKind::Image(image), Some(Size::Image { extent, mips })) => {
            let format = real_format(image.format, swapchain);
            if format == Format::SWAPCHAIN {
                return Err(Error::SwapchainFormat(resource.name.clone()));
            }
            let usage = usage | offered & device.capabilities().format(format).image_usage();
            let (layers, samples, view_type) = (image.layers, image.samples, image.view_type);
            let view_formats = view_formats.into_iter().filter(|&it| it != format).collect();
            Shape::Image(ImageShape {
                format,
                extent,
                mips,
                layers,
                samples,
                view_type,
                usage,
                view_formats,
            })
        }
        (_, Some(Size::Buffer { bytes })) => {
            let location = match resource.ownership {
                Ownership::Upload => MemoryLocation::Upload,
                Ownership::Readback => MemoryLocation::Readback,
                _ => MemoryLocation::Device,
            };
            Shape::Buffer(BufferShape { size: bytes, usage: usage | offered, location })
        }
        _ => Shape::AccelerationStructure,
    })
}

impl Storage {
    /// Takes over from `earlier` whatever has the same size, and the histories and persistent
    /// resources that this variant doesn't touch.
    pub fn new(
        choice: &Choice,
        sizes: &Sizes,
        settings: &InstanceSettings,
        earlier: &[Lasting],
    ) -> Result<Self, Error> {
        let (device, graph) = (choice.program.device(), choice.program.graph());
        let mut resources = Resources(graph.resources.iter().map(|_| None).collect());
        let mut unclaimed: FxHashMap<&str, &Lasting> =
            earlier.iter().map(|it| (it.name.as_str(), it)).collect();
        let (mut formats, mut lasting, mut transients) =
            (view_formats(graph), Vec::new(), Vec::new());
        let mut broken_groups = FxHashSet::default();
        for id in graph[sizes.variant].resources.iter().map(|need| need.resource) {
            let resource = &graph[id];
            let formats = formats.remove(&id).unwrap_or_default();
            let shape =
                shape(device, resource, sizes.get(id), formats, choice.swapchain, settings)?;
            let mut copies = Arc::default();
            if let Some(role) = Role::of(graph, resource) {
                let frames = settings.frames_in_flight;
                let fresh =
                    || Lasting::new(device, &resource.name, role.clone(), shape.clone(), frames);
                lasting.push(match unclaimed.remove(resource.name.as_str()) {
                    Some(old) if old.role == role && old.shape == shape => old.clone(),
                    Some(old)
                        if old.role == role
                            && role.carries_over()
                            && old.shape.holds_the_same_as(&shape) =>
                    {
                        fresh()?.succeeding(old)
                    }
                    old => {
                        broken_groups.extend(old.and_then(|old| old.role.group()));
                        fresh()?
                    }
                });
                copies = lasting[lasting.len() - 1].copies.clone();
            } else if resource.ownership == Ownership::Transient {
                transients.push((id, unbound(device, &resource.name, &shape)?));
            }
            resources.0[id.index()] = Some(Entry::new(shape, copies));
        }
        let declared =
            graph.resources.iter().filter_map(|it| Some((it.name.as_str(), Role::of(graph, it)?)));
        for (name, role) in declared.filter(|(_, role)| role.carries_over()) {
            lasting.extend(unclaimed.remove(name).filter(|old| old.role == role).cloned());
        }
        // A group is valid together or not at all.
        lasting
            .iter_mut()
            .filter(|it| it.role.group().is_some_and(|group| broken_groups.contains(group)))
            .for_each(Lasting::reset);
        let (placed, heap_bytes) = place(device, graph, sizes, &mut transients)?;
        for (id, object) in transients {
            resources[id] = Entry::new(resources[id].shape.clone(), [Stored::new(object)].into());
        }
        Ok(Self { resources, lasting, placed, heap_bytes })
    }
}

fn unbound(device: &Device, name: &str, shape: &Shape) -> Result<Object, Error> {
    match shape {
        Shape::Image(shape) => raw::Image::unbound(device, name, shape).map(Object::Image),
        Shape::Buffer(shape) => raw::Buffer::unbound(device, name, shape).map(Object::Buffer),
        Shape::AccelerationStructure => Err(Error::only_imported(name)),
    }
}

/// Places the transients, verifies the variant as placed, and binds them to their heaps.
fn place(
    device: &Device,
    graph: &Graph,
    sizes: &Sizes,
    transients: &mut [(ResourceId, Object)],
) -> Result<(Placed, u64), Error> {
    let needs: Vec<MemoryNeeds> = transients
        .iter()
        .map(|(_, object)| match object {
            Object::Image(image) => image.needs(),
            Object::Buffer(buffer) => buffer.needs(),
        })
        .collect();
    // Resources share a class while some memory type suits them all.
    let mut classes: Vec<MemoryNeeds> = Vec::new();
    let mut class_of = Vec::new();
    for needs in &needs {
        let types = needs.requirements.memory_type_bits;
        let joins = |class: &MemoryNeeds| {
            let theirs = class.requirements.memory_type_bits;
            // The narrower set must be one that the device gave: an intersection might hold no fast type.
            class.dedicated.is_none()
                && needs.dedicated.is_none()
                && [types, theirs].contains(&(types & theirs))
        };
        let class = classes.iter().position(joins).unwrap_or_else(|| {
            classes.push(*needs);
            classes.len() - 1
        });
        classes[class].requirements.memory_type_bits &= types;
        classes[class].linear &= needs.linear;
        class_of.push(class);
    }
    let footprints: FxHashMap<_, _> = transients
        .iter()
        .zip(&needs)
        .zip(class_of)
        .map(|(((id, _), needs), class)| {
            let vk::MemoryRequirements { mut size, mut alignment, .. } = needs.requirements;
            // A buffer among images takes whole pages, so that it never shares one with an image.
            if needs.linear && !classes[class].linear {
                let page = device.limits().buffer_image_granularity;
                (size, alignment) = (size.next_multiple_of(page), alignment.max(page));
            }
            (*id, Footprint { size, alignment, class: class as u32 })
        })
        .collect();
    let page = device.limits().buffer_image_granularity;
    let largest = device.0.properties.v11.max_memory_allocation_size / page * page;
    let placed = rgraph_plan::place(&graph[sizes.variant], largest, |id| footprints[&id])?;
    graph.verify(sizes.variant, &placed)?;

    let heaps = placed.heaps.iter().map(|heap| {
        let mut needs = classes[heap.class as usize];
        (needs.requirements.size, needs.requirements.alignment) = (heap.size, heap.alignment);
        // SAFETY: the needs are those of this device's resources, placed side by side.
        unsafe { Memory::new(device, "one-frame resources", needs, MemoryLocation::Device) }
            .map(Arc::new)
    });
    let heaps = heaps.collect::<Result<Vec<_>, _>>()?;
    for (id, object) in transients {
        let placement =
            placed.get(*id).expect("the verifier has seen that each transient is placed");
        let heap = heaps[placement.heap as usize].clone();
        // SAFETY: the object is new, and was placed by its own size, alignment and memory types.
        unsafe {
            match object {
                Object::Image(image) => image.bind(heap, placement.offset),
                Object::Buffer(buffer) => buffer.bind(heap, placement.offset),
            }
        }?;
    }
    Ok((placed, heaps.iter().map(|heap| heap.size()).sum()))
}
