//! A rolling 2D buffer, drawn as one tube for each column.

use std::num::NonZeroUsize;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, vec3};

use crate::{Geometry, Material, Producer, ProducerError, Proposal, TubePoint};

/// A ring of columns, such as a spectrum's history. Logical column `n` shows the physical column
/// `(first + n * stride + offset) mod N`.
///
/// The physical column is the proposal's key. So a tube keeps its history as it scrolls, its motion
/// comes from the offset, and no two columns are ever taken for one surface.
#[derive(Clone, Debug)]
pub struct TubeField {
    /// See [`Producer::key`].
    pub key: u64,
    /// The physical column that logical column 0 shows at offset 0.
    pub first: usize,
    /// The physical columns from one logical column to the next.
    pub stride: NonZeroUsize,
    /// The number of logical columns.
    pub shown: usize,
    /// How far the buffer has rolled, in physical columns. Its fraction slides the tubes.
    pub offset: f64,
    /// From one logical column to the next, in the field's space.
    pub step: Vec3,
    /// From the field's space to the world.
    pub transform: Mat4,
    /// See [`Proposal::explicit_motion`].
    pub explicit_motion: bool,
    /// A point's value is its level.
    pub material: Material,
    /// A column runs along x over `size.x`, about 0. A value of 1 lifts it by `size.y`.
    size: Vec2,
    radius: f32,
    columns: Vec<Option<Arc<[TubePoint]>>>,
}

impl TubeField {
    /// A ring of this many empty columns, all shown, one unit apart along -z. A column spans
    /// `size.x` along x, and a value of 1 lifts it by `size.y`.
    pub fn new(
        key: u64,
        columns: NonZeroUsize,
        size: Vec2,
        radius: f32,
        material: Material,
    ) -> Self {
        Self {
            key,
            first: 0,
            stride: NonZeroUsize::MIN,
            shown: columns.get(),
            offset: 0.0,
            step: Vec3::NEG_Z,
            transform: Mat4::IDENTITY,
            explicit_motion: true,
            material,
            size,
            radius,
            columns: vec![None; columns.get()],
        }
    }

    /// Fills physical column `column mod N` with evenly spaced values. Fewer than two empty it.
    pub fn write(&mut self, column: usize, values: &[f32]) {
        let points = values.iter().enumerate().map(|(row, &value)| {
            let along = row as f32 / (values.len() - 1) as f32 - 0.5;
            let position = vec3(along * self.size.x, value * self.size.y, 0.0);
            TubePoint { position, radius: self.radius, level: value.clamp(0.0, 1.0) }
        });
        let physical = column % self.columns.len();
        self.columns[physical] = (values.len() >= 2).then(|| points.collect());
    }

    /// The physical column that a logical one shows.
    pub fn physical(&self, logical: usize) -> usize {
        let count = self.columns.len() as u128;
        let rolled = self.offset.floor().rem_euclid(count as f64) as u128;
        let strides = logical as u128 * (self.stride.get() as u128 % count);
        ((self.first as u128 + strides + rolled) % count) as usize
    }
}

impl Producer for TubeField {
    fn key(&self) -> u64 {
        self.key
    }

    fn propose(&self, proposals: &mut Vec<Proposal>) -> Result<(), ProducerError> {
        if !self.offset.is_finite() {
            return Err(format!("the tube field's offset is {}", self.offset).into());
        }
        let slide = (self.offset - self.offset.floor()) / self.stride.get() as f64;
        for logical in 0..self.shown {
            let physical = self.physical(logical);
            if logical > 0 && physical == self.physical(0) {
                let shown = self.shown;
                return Err(
                    format!("{shown} columns are shown, but they repeat after {logical}").into()
                );
            }
            let Some(points) = self.columns[physical].clone() else { continue };
            let place = self.step * (logical as f64 - slide) as f32;
            proposals.push(Proposal {
                transform: self.transform * Mat4::from_translation(place),
                explicit_motion: self.explicit_motion,
                ..Proposal::new(physical as u64, Geometry::Tube(points), self.material)
            });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field() -> TubeField {
        let columns = NonZeroUsize::new(10).unwrap();
        let mut field = TubeField::new(0, columns, Vec2::ONE, 0.1, Material::glowing(Vec3::ONE));
        (0..10).for_each(|column| field.write(column, &[0.0, 1.0]));
        field
    }

    fn placed(field: &TubeField) -> Result<Vec<(u64, f32)>, ProducerError> {
        let mut proposals = Vec::new();
        field.propose(&mut proposals)?;
        Ok(proposals.iter().map(|it| (it.key, -it.transform.w_axis.z)).collect())
    }

    #[test]
    fn a_column_is_keyed_by_its_place_in_the_ring_and_slides_with_the_offset() {
        let stride = NonZeroUsize::new(2).unwrap();
        let at = |offset| placed(&TubeField { first: 3, stride, shown: 3, offset, ..field() });
        assert_eq!(at(4.0).unwrap(), [(7, 0.0), (9, 1.0), (1, 2.0)]);
        assert_eq!(at(4.5).unwrap(), [(7, -0.25), (9, 0.75), (1, 1.75)]);
        assert_eq!(at(6.0).unwrap(), [(9, 0.0), (1, 1.0), (3, 2.0)]);
        assert_eq!(at(-4.5).unwrap(), [(8, -0.25), (0, 0.75), (2, 1.75)]);
    }

    #[test]
    fn a_column_shown_twice_and_an_offset_that_is_no_number_are_refused() {
        let error = placed(&TubeField { shown: usize::MAX, ..field() }).unwrap_err();
        assert!(error.to_string().contains("repeat after 10"), "{error}");
        assert!(placed(&TubeField { offset: f64::NAN, ..field() }).is_err());
    }
}
