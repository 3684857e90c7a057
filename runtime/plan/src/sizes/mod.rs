//! From a [`Config`] to one variant and the concrete size of each of its resources.

mod check;
mod values;

use crate::{
    Config, ConfigError, Footprint, Graph, Interval, MAX_SIDE, Number, Ownership, PlaceError,
    Placed, Region, Resource, ResourceId, Variant, VariantId, place,
};
pub(crate) use values::Values;

/// The most bytes of one resource.
pub const MAX_RESOURCE_BYTES: u64 = 1 << 44;
/// With no device to ask, sizes are rounded up to this and offsets aligned to it.
pub const ESTIMATE_ALIGNMENT: u64 = 64 << 10;

/// The concrete size of an image or a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Size {
    Image { extent: [u32; 3], mips: u32 },
    Buffer { bytes: u64 },
}

/// What a [`Config`] selects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes {
    /// The variant that applies.
    pub variant: VariantId,
    /// The value of each expression with per-frame inputs at their defaults: active extents as
    /// allocated, rectangles whole, flags and validity false, frame 0. One that the variant
    /// doesn't read may be meaningless.
    pub values: Vec<Number>,
    resources: Vec<Option<Size>>,
}

/// Why a graph can't be instantiated with a [`Config`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SizeError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("extent `{0}` has no size: the host must give one")]
    MissingExtent(String),
    #[error("the graph has no plan for these options and mip counts")]
    NoVariant,
    #[error("{what} is {value}, but must be a whole number from {min} to {max}")]
    OutOfRange { what: String, value: String, min: u64, max: u64 },
    #[error("image `{image}` would be {size}, but each side is 1 to {MAX_SIDE}")]
    ImageSize { image: String, size: String },
    #[error("image `{image}` has {mips} mip levels, but at {size} it can have {most} at most")]
    TooManyMips { image: String, size: String, mips: u64, most: u32 },
    #[error("cube `{image}` would be {size}, but its faces must be square")]
    CubeNotSquare { image: String, size: String },
    #[error("`{0}` would take more than {max} TiB", max = MAX_RESOURCE_BYTES >> 40)]
    Overflow(String),
    #[error("pass `{pass}` uses {unit} {range} of `{resource}`, which has {size}")]
    PastTheEnd { pass: String, resource: String, unit: &'static str, range: String, size: u64 },
    #[error("pass `{pass}` needs {needed} bytes of `{buffer}`, but has {size}")]
    BufferTooSmall { pass: String, buffer: String, needed: u64, size: u64 },
    #[error("pass `{pass}` copies `{from}` to `{to}`, but their sizes differ")]
    CopyMismatch { pass: String, from: String, to: String },
}

impl Size {
    /// The width, height and depth of one mip level of an image of this `extent`.
    pub fn mip_extent(extent: [u32; 3], level: u32) -> [u32; 3] {
        extent.map(|side| side.checked_shr(level).unwrap_or(0).max(1))
    }

    /// `region`, cut off at the last mip level or byte; `None` if nothing is left.
    pub fn clamp(self, region: Region) -> Option<Region> {
        let cut = |interval: Interval, end: u64| {
            Some(Interval::new(interval.start, interval.end.min(end)))
                .filter(|it| it.start < it.end)
        };
        match (self, region) {
            (Self::Image { mips: count, .. }, Region::Image { aspects, mips, layers }) => {
                Some(Region::Image { aspects, mips: cut(mips, count.into())?, layers })
            }
            (Self::Buffer { bytes }, Region::Bytes(range)) => cut(range, bytes).map(Region::Bytes),
            _ => None,
        }
    }

    /// The memory of one copy with no device to ask: texels times bytes over mips, layers and
    /// samples, rounded up to [`ESTIMATE_ALIGNMENT`].
    pub fn estimate(self, resource: &Resource) -> u64 {
        let bytes = match (self, resource.image()) {
            (Self::Image { extent, mips }, Some(image)) => (0..mips)
                .map(|level| blocks(Self::mip_extent(extent, level), image.format.block()))
                .fold(0, u64::saturating_add)
                .saturating_mul(u64::from(image.format.bytes()) * u64::from(image.layers))
                .saturating_mul(image.samples.into()),
            (Self::Image { .. }, None) => 0,
            (Self::Buffer { bytes }, _) => bytes,
        };
        bytes.checked_next_multiple_of(ESTIMATE_ALIGNMENT).unwrap_or(u64::MAX)
    }
}

/// The number of texel blocks in `extent`.
fn blocks([width, height, depth]: [u32; 3], block: [u32; 2]) -> u64 {
    (u64::from(width.div_ceil(block[0])) * u64::from(height.div_ceil(block[1])))
        .saturating_mul(depth.into())
}

impl Footprint {
    pub(crate) fn estimated(size: u64) -> Self {
        Self { size, alignment: ESTIMATE_ALIGNMENT, class: 0 }
    }
}

impl Sizes {
    /// The size of a resource; `None` if the variant doesn't touch it, and for an acceleration
    /// structure.
    pub fn get(&self, id: ResourceId) -> Option<Size> {
        self.resources.get(id.index()).copied().flatten()
    }

    /// The [estimate](Size::estimate) for one copy of a resource; 0 where it has no size.
    pub fn estimate(&self, graph: &Graph, id: ResourceId) -> u64 {
        self.get(id).map_or(0, |size| size.estimate(&graph[id]))
    }

    /// Places the transients by their estimates, in one heap.
    pub fn place(&self, graph: &Graph) -> Result<Placed, PlaceError> {
        place(&graph[self.variant], u64::MAX, |id| Footprint::estimated(self.estimate(graph, id)))
    }

    /// All that the graph owns: the heaps, and by estimate both copies of each history and one
    /// of each persistent, export, upload and readback resource.
    pub fn owned_bytes(&self, graph: &Graph, placed: &Placed) -> u64 {
        let long_lived = graph[self.variant].resources.iter().map(|need| {
            let copies = match graph[need.resource].ownership {
                Ownership::Transient | Ownership::Import { .. } => 0,
                Ownership::History { .. } => 2,
                _ => 1,
            };
            self.estimate(graph, need.resource) * copies
        });
        long_lived.fold(placed.heap_bytes(), u64::saturating_add)
    }
}

impl Graph {
    /// Picks the variant for `config` and sizes its resources.
    ///
    /// Only what that variant reads is checked: an extent that it doesn't use may be left out.
    ///
    /// # Panics
    /// May panic if the graph doesn't [validate](Self::validate).
    pub fn resolve(&self, config: &Config) -> Result<Sizes, SizeError> {
        config.check(self)?;
        let values = Values::new(self, config);
        let mut candidates =
            (0..).zip(&self.variants).filter(|(_, variant)| variant.options == config.options());
        let fits = |(_, variant): &(u32, &Variant)| {
            (variant.mip_counts.iter()).all(|&(id, count)| values.get(id) == Ok(count.into()))
        };
        let Some((index, variant)) = candidates.clone().find(fits) else {
            // A missing or absurd extent has no mip count, and is the better thing to report.
            if let Some((_, variant)) = candidates.next() {
                variant.mip_counts.iter().try_for_each(|&(id, _)| values.get(id).map(drop))?;
                values.sizes(variant)?;
            }
            return Err(SizeError::NoVariant);
        };
        let resources = values.sizes(variant)?;
        for step in variant.steps.iter().filter(|step| step.part == 0) {
            check::pass(self, &values, &resources, &self[step.pass])?;
        }
        Ok(Sizes { variant: VariantId(index), values: values.numbers, resources })
    }
}
