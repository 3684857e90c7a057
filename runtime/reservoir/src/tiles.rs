//! Sorts the cut into squares of cells, and marks those in which something has changed.

use glam::{IVec2, Vec2};
use rgraph_graphs::records::ReservoirTile;

use crate::Error;
use crate::camera::{Camera, MARGIN};
use crate::error::check_count;
use crate::tree::Ball;

/// Tiles keep their share of the picture, so that the cost of a sample doesn't follow the grid.
const TILES: f32 = 160.0 * 90.0;
const LEAST_SIDE: u32 = 2;
/// A tile lists what comes within this many cells of it. The whole [`MARGIN`] would make the lists
/// longer the coarser the grid is.
const LISTED_MARGIN: f32 = 0.5;
const MAX_ENTRIES: usize = 1 << 25;

/// The marks of `tiles.wgsl`.
pub(crate) const SURFACES: u32 = 1;
pub(crate) const TUBES: u32 = 2;
pub(crate) const RETIRED_SHIFT: u32 = 2;
const COUNT_SHIFT: u32 = 8;

/// Where in the grid something may be.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    corners: [Vec2; 2],
    /// All of it lies within this distance of the line between these points.
    line: Option<([Vec2; 2], f32)>,
}

impl Footprint {
    /// Of all between two balls. `None` if that is out of view.
    pub fn of(ends: [Ball; 2], camera: &Camera) -> Option<Self> {
        if !camera.may_see(&ends) {
            return None;
        }
        let [Some(a), Some(b)] = ends.map(|ball| camera.outline(ball)) else {
            return Some(Self {
                corners: [Vec2::ZERO, camera.grid.map(|side| side as f32).into()],
                line: None,
            });
        };
        let reach = a[0].distance(a[1]).max(b[0].distance(b[1])) / 2.0;
        Some(Self {
            corners: [a[0].min(b[0]), a[1].max(b[1])],
            line: Some(([a[0].midpoint(a[1]), b[0].midpoint(b[1])], reach)),
        })
    }
}

pub(crate) struct Tiles {
    pub side: u32,
    pub size: IVec2,
    pub records: Vec<ReservoirTile>,
}

impl Tiles {
    pub fn new(grid: [u32; 2]) -> Self {
        let side =
            (((grid[0] as f32 * grid[1] as f32) / TILES).sqrt().round() as u32).max(LEAST_SIDE);
        let size = IVec2::from(grid.map(|cells| cells.div_ceil(side) as i32));
        let empty = ReservoirTile { marks: 1 << COUNT_SHIFT, ..ReservoirTile::default() };
        Self { side, size, records: vec![empty; size.element_product() as usize] }
    }

    /// The tiles within `margin` cells of the footprint.
    fn visit(
        &mut self,
        footprint: &Footprint,
        margin: f32,
        mut with: impl FnMut(&mut ReservoirTile),
    ) {
        let side = self.side as f32;
        let [first, last] = [footprint.corners[0] - margin, footprint.corners[1] + margin]
            .map(|it| (it / side).as_ivec2().clamp(IVec2::ZERO, self.size - 1));
        // Only a slanting piece that spans several tiles both ways can miss some.
        let line = footprint.line.filter(|_| (last - first).min_element() > 0);
        let touches = |x: i32, y: i32| {
            line.is_none_or(|([a, b], reach)| {
                let middle = (IVec2::new(x, y).as_vec2() + 0.5) * side;
                let along = (middle - a).dot(b - a) / a.distance_squared(b).max(1e-12);
                middle.distance(a.lerp(b, along.clamp(0.0, 1.0))) <= reach + margin + 0.75 * side
            })
        };
        for y in first.y..=last.y {
            for x in (first.x..=last.x).filter(|&x| touches(x, y)) {
                with(&mut self.records[(y * self.size.x + x) as usize]);
            }
        }
    }

    pub fn mark(&mut self, footprint: &Footprint, marks: u32) {
        self.visit(footprint, MARGIN, |tile| tile.marks |= marks);
    }

    /// Has each position there count as at least this many candidates.
    pub fn represent(&mut self, footprint: &Footprint, count: u32) {
        self.visit(footprint, MARGIN, |tile| {
            tile.marks =
                tile.marks.max(count << COUNT_SHIFT | tile.marks & ((1 << COUNT_SHIFT) - 1));
        });
    }

    /// The entries: for each tile the indices of its shapes and then of its tubes, in order. Each
    /// node comes with whether it is a tube's.
    pub fn sort(&mut self, nodes: &[(Footprint, bool)]) -> Result<Vec<u32>, Error> {
        // First these two fields count, then they are where the next entry goes, and so they end
        // as the ends of the two ranges.
        fn cursor(tile: &mut ReservoirTile, is_tube: bool) -> &mut u32 {
            if is_tube { &mut tile.end } else { &mut tile.first_tube }
        }
        let mut total = 0;
        for (footprint, is_tube) in nodes {
            self.visit(footprint, LISTED_MARGIN, |tile| {
                *cursor(tile, *is_tube) += 1;
                total += 1;
            });
            check_count("overlaps of a node with a tile", total, MAX_ENTRIES)?;
        }
        let mut next = 0;
        for tile in &mut self.records {
            let (shapes, tubes) = (tile.first_tube, tile.end);
            (tile.first_shape, tile.first_tube, tile.end) = (next, next, next + shapes);
            next += shapes + tubes;
        }
        let mut entries = vec![0; total];
        for ((footprint, is_tube), index) in nodes.iter().zip(0..) {
            self.visit(footprint, LISTED_MARGIN, |tile| {
                let cursor = cursor(tile, *is_tube);
                entries[*cursor as usize] = index;
                *cursor += 1;
            });
        }
        Ok(entries)
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::vulkan::perspective;
    use glam::{Mat4, vec3};

    use super::*;

    #[test]
    fn a_sixteenth_of_the_cells_hardly_lengthens_the_lists() {
        let longest = |grid| {
            let projection = perspective(1.0, 16.0 / 9.0, 0.1, 9.0);
            let camera = Camera::new(Mat4::IDENTITY, projection, grid).unwrap();
            let pieces = (0..10_000).map(|n| {
                let ends = [0, 1].map(|end| Ball {
                    center: vec3((n % 100 + end) as f32 * 0.03, (n / 100) as f32 * 0.01, -5.0),
                    radius: 0.002,
                });
                (Footprint::of(ends, &camera).unwrap(), true)
            });
            let mut tiles = Tiles::new(grid);
            tiles.sort(&Vec::from_iter(pieces)).unwrap();
            tiles.records.iter().map(|tile| tile.end - tile.first_tube).max().unwrap()
        };
        let [fine, coarse] = [[1920, 1080], [480, 270]].map(longest);
        assert!(2 * coarse <= 3 * fine, "{coarse} entries against {fine}");
    }
}
