//! Image views and texel buffer views: made once for the graph's resources, and kept in a small
//! cache for the host's.

use ash::vk;
use rgraph_plan::{Format, Graph, Region, ResourceId, Usage, View, ViewType};
use rustc_hash::FxHashMap;

use super::resources::{Entry, Resources, Target};
use crate::import::fresh_stamp;
use crate::raw::{self, Owned};
use crate::{Device, Error};

/// Views of one import that are kept besides those of frames in flight: a swapchain's worth.
const SPARE_VIEWS: usize = 8;

/// A view, whichever copy of its resource it shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    resource: ResourceId,
    region: Region,
    view_type: Option<ViewType>,
    format: Format,
}

enum Handle {
    Image(Owned<vk::ImageView>),
    Texels(Owned<vk::BufferView>),
}

/// A view of one object.
pub(crate) struct Made {
    handle: Handle,
    /// The stamp of the object.
    object: u64,
    /// Its own.
    pub stamp: u64,
    last_frame: u64,
}

impl Made {
    pub fn image(&self) -> vk::ImageView {
        match &self.handle {
            Handle::Image(view) => **view,
            Handle::Texels(_) => vk::ImageView::null(),
        }
    }

    pub fn texels(&self) -> vk::BufferView {
        match &self.handle {
            Handle::Texels(view) => **view,
            Handle::Image(_) => vk::BufferView::null(),
        }
    }
}

pub(crate) struct Views {
    ids: FxHashMap<Key, usize>,
    all: Vec<(Key, Vec<Made>)>,
    of_import: FxHashMap<ResourceId, Vec<usize>>,
    device: Device,
    swapchain: Format,
    cache_size: usize,
}

impl Views {
    pub fn new(device: &Device, swapchain: Format, frames_in_flight: usize) -> Self {
        let (device, cache_size) = (device.clone(), frames_in_flight + SPARE_VIEWS);
        Self {
            ids: FxHashMap::default(),
            all: Vec::new(),
            of_import: FxHashMap::default(),
            device,
            swapchain,
            cache_size,
        }
    }

    fn key(&self, view: &View) -> Option<Key> {
        let format = crate::real_format(view.format?, self.swapchain);
        Some(Key {
            resource: view.slice.resource,
            region: view.slice.region,
            view_type: view.view_type,
            format,
        })
    }

    /// Makes the view for each copy of its resource. A plain buffer needs none.
    pub fn add(
        &mut self,
        graph: &Graph,
        resources: &Resources,
        view: &View,
    ) -> Result<Option<usize>, Error> {
        let Some(key) = self.key(view) else { return Ok(None) };
        if let Some(&id) = self.ids.get(&key) {
            return Ok(Some(id));
        }
        let (entry, name, id) =
            (&resources[key.resource], &graph[key.resource].name, self.all.len());
        if entry.is_empty(key.region) {
            return Err(Error::empty_range(name));
        }
        if entry.buffer().is_some() {
            let bytes = entry.bytes(key.region);
            let texels = (bytes.end - bytes.start) / u64::from(key.format.bytes());
            let most = self.device.limits().max_texel_buffer_elements;
            Error::within(texels, most, "maxTexelBufferElements", || {
                format!("the texel count of `{name}`")
            })?;
        } else if view_usage(&self.device, entry, key.format).is_empty() {
            return Ok(None);
        }
        let made = entry.copies.iter().map(|copy| make(&self.device, key, entry, &copy.target));
        let mut made = made.collect::<Result<Vec<_>, _>>()?;
        if made.is_empty() {
            made.reserve(self.cache_size);
            self.of_import.entry(key.resource).or_default().push(id);
        }
        self.all.push((key, made));
        self.ids.insert(key, id);
        Ok(Some(id))
    }

    pub fn get(&self, id: usize, target: &Target) -> Option<&Made> {
        self.all[id].1.iter().find(|made| made.object == target.stamp)
    }

    pub fn find(&self, view: &View, target: &Target) -> Option<&Made> {
        self.get(*self.ids.get(&self.key(view)?)?, target)
    }

    /// The formats in which the graph views an import.
    pub fn formats_of(&self, import: ResourceId) -> impl Iterator<Item = Format> {
        self.of_import.get(&import).into_iter().flatten().map(|&view| self.all[view].0.format)
    }

    /// Takes a view out, so that it can outlive the others.
    pub fn take(&mut self, view: &View) -> Vec<Made> {
        let id = self.key(view).and_then(|key| self.ids.get(&key));
        id.map(|&id| std::mem::take(&mut self.all[id].1)).unwrap_or_default()
    }

    /// Sees that every view of an import exists for the object that it stands for.
    ///
    /// # Safety
    /// That object is alive, and has the entry's shape.
    pub unsafe fn admit(&mut self, id: ResourceId, entry: &Entry) -> Result<(), Error> {
        let target = entry.target(rgraph_plan::Side::Current);
        for &view in self.of_import.get(&id).filter(|_| target.is_present()).into_iter().flatten() {
            let (key, cache) = &mut self.all[view];
            if cache.iter().any(|made| made.object == target.stamp) {
                continue;
            }
            let made = make(&self.device, *key, entry, target)?;
            // Each frame in flight holds one, so the least recently used is idle.
            let full = cache.len() >= self.cache_size;
            match cache.iter_mut().min_by_key(|made| made.last_frame).filter(|_| full) {
                Some(oldest) => *oldest = made,
                None => cache.push(made),
            }
        }
        Ok(())
    }

    /// Notes that `frame` holds the views of its imports.
    pub fn submitted(&mut self, resources: &Resources, frame: u64) {
        for (&id, views) in &self.of_import {
            let object = resources[id].target(rgraph_plan::Side::Current).stamp;
            for &view in views {
                let held = self.all[view].1.iter_mut().filter(|made| made.object == object);
                held.for_each(|made| made.last_frame = frame);
            }
        }
    }
}

/// The part of an image's usage that a view in `format` can have.
fn view_usage(device: &Device, entry: &Entry, format: Format) -> Usage {
    let usage = entry.image().map_or(Usage::empty(), |shape| shape.usage);
    let viewable = device.capabilities().format(format).image_usage()
        - Usage::TRANSFER_SRC
        - Usage::TRANSFER_DST;
    usage & viewable
}

fn make(device: &Device, key: Key, entry: &Entry, target: &Target) -> Result<Made, Error> {
    let handle = if let Some(view_type) = key.view_type {
        let (range, usage) =
            (target.place(entry.range(key.region)), view_usage(device, entry, key.format));
        // SAFETY: the image is alive with the entry's shape: ours, or vouched for by the host.
        Handle::Image(unsafe {
            raw::image_view(device, target.image, view_type, key.format, range, usage)
        }?)
    } else {
        let (bytes, texel) = (entry.bytes(key.region), u64::from(key.format.bytes()));
        let info = vk::BufferViewCreateInfo::default()
            .buffer(target.buffer)
            .format(raw::format(key.format))
            .offset(target.offset + bytes.start)
            .range((bytes.end - bytes.start) / texel * texel);
        // SAFETY: as above; `add` has checked the range.
        Handle::Texels(unsafe { Owned::new(device, device.raw().create_buffer_view(&info, None)) }?)
    };
    Ok(Made { handle, object: target.stamp, stamp: fresh_stamp(), last_frame: 0 })
}
