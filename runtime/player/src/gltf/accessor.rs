//! Typed elements of buffers: strided, normalised or sparse.

use gltf::json::accessor::{ComponentType, sparse};
use gltf::json::{self, Index};

use super::document::{Document, get, slice, valid};
use super::error::{Fault, Limit, Result, Within, require, require_count, require_finite};

/// An accessor whose every element is known to lie within its buffer.
pub struct Accessor<'a> {
    index: usize,
    pub count: usize,
    /// Numbers in each element.
    pub width: usize,
    component: ComponentType,
    normalized: bool,
    /// Without it, the elements are zero.
    dense: Option<Elements<'a>>,
    /// The rising numbers of the elements that are replaced, and their values.
    sparse: Option<(Elements<'a>, Elements<'a>)>,
}

#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    component: ComponentType,
}

impl<'a> Elements<'a> {
    fn new(
        (view, stride): (&'a [u8], Option<usize>),
        offset: u64,
        count: u64,
        component: ComponentType,
        width: usize,
    ) -> Result<Self> {
        let size = component.size() * width;
        let stride = stride.filter(|&stride| stride != 0).unwrap_or(size);
        require(stride >= size, "its stride is smaller than an element")?;
        let length = (count.checked_sub(1))
            .map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
        let bytes = slice(view, offset, length).ok_or(Fault::Overrun("buffer view"))?;
        Ok(Self { bytes, stride, component })
    }

    /// A double holds every value of every component type.
    fn number(self, element: usize, lane: usize) -> f64 {
        let (bytes, at) = (self.bytes, element * self.stride + lane * self.component.size());
        let two = || [bytes[at], bytes[at + 1]];
        let four = || [bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]];
        match self.component {
            ComponentType::I8 => bytes[at].cast_signed().into(),
            ComponentType::U8 => bytes[at].into(),
            ComponentType::I16 => i16::from_le_bytes(two()).into(),
            ComponentType::U16 => u16::from_le_bytes(two()).into(),
            ComponentType::U32 => u32::from_le_bytes(four()).into(),
            ComponentType::F32 => f32::from_le_bytes(four()).into(),
        }
    }

    /// Where `wanted` is, among packed and rising scalars.
    fn search(self, wanted: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.bytes.len() / self.stride);
        while low < high {
            let middle = low.midpoint(high);
            match (self.number(middle, 0) as usize).cmp(&wanted) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl<'a> Accessor<'a> {
    pub fn new(document: &'a Document, index: Index<json::Accessor>) -> Result<Self> {
        let json = get("accessor", &document.root.accessors, index.value())?;
        Self::check(document, index.value(), json).within("accessor", index.value())
    }

    fn check(document: &'a Document, index: usize, json: &json::Accessor) -> Result<Self> {
        let component = valid("component type", json.component_type)?.0;
        let width = valid("type", json.type_)?.multiplicity();
        let (count, offset) = (json.count.0, json.byte_offset.map_or(0, |offset| offset.0));
        let dense = match json.buffer_view {
            Some(view) => {
                Some(Elements::new(document.view(view)?, offset, count, component, width)?)
            }
            None => Limit::UNSTORED.check(count).map(|()| None)?,
        };
        let (count, normalized) = (count as usize, json.normalized);
        let mut accessor = Self { index, count, width, component, normalized, dense, sparse: None };
        if let Some(sparse) = &json.sparse {
            accessor.sparse = Some(accessor.check_sparse(document, sparse)?);
        }
        Ok(accessor)
    }

    fn check_sparse(
        &self,
        document: &'a Document,
        sparse::Sparse { count, indices, values, .. }: &sparse::Sparse,
    ) -> Result<(Elements<'a>, Elements<'a>)> {
        let packed = |view, offset, component, width| {
            Elements::new((document.view(view)?.0, None), offset, count.0, component, width)
        };
        let index_type = valid("sparse index type", indices.component_type)?.0;
        let places = packed(indices.buffer_view, indices.byte_offset.0, index_type, 1)?;
        let mut previous = None;
        for index in (0..count.0 as usize).map(|entry| places.number(entry, 0) as usize) {
            if index >= self.count {
                return Err(Fault::OutOfRange { what: "sparse element", index, count: self.count });
            }
            require(previous.replace(index) < Some(index), "its sparse indices do not rise")?;
        }
        Ok((places, packed(values.buffer_view, values.byte_offset.0, self.component, self.width)?))
    }

    /// Refuses an accessor of another length.
    pub fn counting(self, expected: usize) -> Result<Self> {
        require_count("elements", self.count, expected).within("accessor", self.index)?;
        Ok(self)
    }

    fn find(&self, element: usize) -> Option<(Elements<'a>, usize)> {
        let replaced =
            self.sparse.and_then(|(places, values)| Some((values, places.search(element)?)));
        replaced.or(self.dense.map(|dense| (dense, element)))
    }

    /// The chosen elements, which must be below `count`, as `N` finite numbers each.
    pub fn gather<const N: usize>(
        &self,
        elements: impl Iterator<Item = usize>,
    ) -> Result<Vec<[f32; N]>> {
        require_count("components", self.width, N).within("accessor", self.index)?;
        let unit = match self.component {
            ComponentType::I8 => Some(f64::from(i8::MAX)),
            ComponentType::U8 => Some(u8::MAX.into()),
            ComponentType::I16 => Some(i16::MAX.into()),
            ComponentType::U16 => Some(u16::MAX.into()),
            ComponentType::U32 | ComponentType::F32 => None,
        };
        let unit = unit.filter(|_| self.normalized);
        let read = |element: usize| {
            self.find(element).map_or([0.0; N], |(elements, at)| {
                std::array::from_fn(|lane| {
                    let number = elements.number(at, lane);
                    unit.map_or(number, |unit| (number / unit).max(-1.0)) as f32
                })
            })
        };
        let values: Vec<[f32; N]> = elements.map(read).collect();
        require_finite(values.as_flattened()).within("accessor", self.index)?;
        Ok(values)
    }

    pub fn all<const N: usize>(&self) -> Result<Vec<[f32; N]>> {
        self.gather(0..self.count)
    }

    pub fn indices(&self) -> Result<Vec<u32>> {
        use ComponentType::{U8, U16, U32};
        let fits = self.width == 1 && matches!(self.component, U8 | U16 | U32);
        require(fits, "indices must be unsigned scalars").within("accessor", self.index)?;
        let read = |element| self.find(element).map_or(0, |(from, at)| from.number(at, 0) as u32);
        Ok((0..self.count).map(read).collect())
    }
}
