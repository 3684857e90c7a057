//! The records that the graph reads in one frame.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Mat4, Vec2, Vec3};
use rgraph_graphs::records::{
    ReservoirDraw, ReservoirField, ReservoirNode, ReservoirPart, ReservoirView,
};
use rgraph_temporal::temporal_jitter;

use crate::camera::Camera;
use crate::cut::placement;
use crate::lower::{Change, FIRST_FIELD, Field, Fields, settle};
use crate::tiles::{Footprint, RETIRED_SHIFT, SURFACES, TUBES, Tiles};
use crate::tree::Ball;
use crate::{Error, Geometry, Lighting, Mesh, ReservoirConfig};

/// A ball that stands in for a mesh or a shape has this share of its bounds' radius.
const STAND_IN_SIZE: f32 = 0.7;
/// A shape's bounds grow by this factor, so that tracing starts and ends outside it.
const TRACE_ROOM: f32 = 1.01;
/// Sight begins at this distance, or at this share of that within which a whole node lies.
const NEAR: f32 = 1e-3;

/// What the next frame needs to know of this one.
pub(crate) struct Seen {
    pub camera: Camera,
    lighting: Lighting,
    /// The frames for which the view doesn't count as still, after the lighting has changed.
    unsettled: u8,
    /// The cut, with each node's field and the layers in which it shows.
    footprints: Vec<(usize, u32, Footprint)>,
}

pub(crate) struct Tables {
    pub view: ReservoirView,
    pub fields: Vec<ReservoirField>,
    pub nodes: Vec<ReservoirNode>,
    pub parts: Vec<ReservoirPart>,
    pub tiles: Tiles,
    pub entries: Vec<u32>,
    pub draws: Vec<ReservoirDraw>,
    pub seen: Seen,
}

/// What tables are made from.
pub(crate) struct Contents<'a> {
    pub config: &'a ReservoirConfig,
    pub frame: u64,
    pub camera: Camera,
    pub lighting: &'a Lighting,
    pub fields: &'a Fields,
    pub cut: &'a [(usize, usize)],
    /// The last frame, if this one continues it.
    pub last: Option<&'a Seen>,
}

impl Tables {
    pub fn new(
        contents: &Contents<'_>,
        draw: impl Fn(&Arc<Mesh>, usize) -> ReservoirDraw,
    ) -> Result<Self, Error> {
        let Contents { camera, lighting, fields, .. } = *contents;
        let tiles = Tiles::new(camera.grid);
        let mut tables = Self {
            view: contents.view(&tiles),
            fields: contents.field_records(),
            nodes: Vec::new(),
            parts: Vec::new(),
            tiles,
            entries: Vec::new(),
            draws: Vec::new(),
            seen: Seen {
                camera,
                lighting: lighting.clone(),
                unsettled: contents.unsettled(),
                footprints: Vec::new(),
            },
        };
        let mut traced = Vec::new();
        for nodes in contents.cut.chunk_by(|a, b| a.0 == b.0) {
            let id = nodes[0].0;
            let field = fields.get(id).expect("the cut is of these fields");
            tables.add_field(id, field, nodes, &mut traced, &draw);
        }
        tables.entries = tables.tiles.sort(&traced)?;
        if let Some(last) = contents.last {
            tables.mark_changes(fields, last);
        }
        Ok(tables)
    }

    fn add_field(
        &mut self,
        id: usize,
        field: &Field,
        cut: &[(usize, usize)],
        traced: &mut Vec<(Footprint, bool)>,
        draw: impl Fn(&Arc<Mesh>, usize) -> ReservoirDraw,
    ) {
        let (camera, geometry) = (self.seen.camera, &field.proposal.geometry);
        let placed = placement(field, &camera);
        for node in cut.iter().map(|&(_, node)| &field.nodes[node]) {
            let mut record = ReservoirNode { field: id as u32, ..ReservoirNode::default() };
            let Ball { center, radius } = node.bounds;
            let stands_in = !node.children.is_empty();
            let ends = match geometry {
                Geometry::Tube(points) => {
                    record.levels = node.ends.map(|end| points[end].level);
                    node.ends.map(|end| Ball::of(&points[end]))
                }
                _ => {
                    [Ball {
                        center,
                        radius: radius * if stands_in { STAND_IN_SIZE } else { TRACE_ROOM },
                    }; 2]
                }
            };
            let ends = ends.map(|ball| placed.place(ball));
            let Some(footprint) = Footprint::of(ends, &camera) else { continue };
            let farthest = ends.map(|ball| ball.center.length() + ball.radius);
            self.view.near = self.view.near.min(NEAR * farthest[0].max(farthest[1]).max(1e-9));
            // A surface that changes also changes what is seen of tubes.
            let layers = if geometry.is_tube() { TUBES } else { SURFACES | TUBES };
            self.seen.footprints.push((id, layers, footprint));
            if let count @ 2.. = field.proposal.represented_candidate_count {
                self.tiles.represent(&footprint, count);
            }
            match geometry {
                Geometry::Mesh(mesh) if !stands_in => {
                    self.draws.push(draw(mesh, id));
                    continue;
                }
                Geometry::Shape(shape) if !stands_in => {
                    record.levels = [center.y - radius, center.y + radius];
                    record.first_part = self.parts.len() as u32;
                    record.part_count = shape.parts.len() as u32;
                    self.parts.extend(shape.parts.iter().map(|part| part.record()));
                }
                _ => {}
            }
            [record.a, record.b] = ends.map(|ball| ball.center.extend(ball.radius).to_array());
            self.nodes.push(record);
            traced.push((footprint, geometry.is_tube()));
        }
    }

    fn mark_changes(&mut self, fields: &Fields, last: &Seen) {
        let change = |id| fields.get(id).map_or(Change::Retired, |field| field.change);
        // Unless the view is still, all of it is examined anyway.
        let still = self.view.still != 0;
        for &(id, layers, ref footprint) in &last.footprints {
            match change(id) {
                Change::Retired => self.tiles.mark(footprint, layers | layers << RETIRED_SHIFT),
                Change::Stirred if still => self.tiles.mark(footprint, layers),
                _ => {}
            }
        }
        for (id, layers, footprint) in &self.seen.footprints {
            if still && change(*id) != Change::None {
                self.tiles.mark(footprint, *layers);
            }
        }
    }
}

impl Contents<'_> {
    fn last_camera(&self) -> Camera {
        self.last.map_or(self.camera, |last| last.camera)
    }

    fn unsettled(&self) -> u8 {
        self.last.map_or(0, |last| settle(last.unsettled, last.lighting != *self.lighting))
    }

    fn field_records(&self) -> Vec<ReservoirField> {
        // The sky is so far that only a turn of the camera moves it.
        let sky = ReservoirField {
            to_previous: Mat4::IDENTITY.to_cols_array_2d(),
            target_scale: 1.0,
            source_pdf: 1.0,
            represented_candidate_count: 1,
            explicit_motion: 1,
            ..ReservoirField::default()
        };
        // Samples of the last frame may name a field that has gone.
        let named = self.last.iter().flat_map(|last| &last.footprints).map(|it| it.0 + 1).max();
        let count = self.fields.id_limit().max(named.unwrap_or(FIRST_FIELD));
        let record = |id| self.fields.get(id).map_or(sky, |field| self.field_record(field));
        (0..count).map(record).collect()
    }

    fn field_record(&self, field: &Field) -> ReservoirField {
        let (proposal, material) = (&field.proposal, &field.proposal.material);
        let from_local = self.camera.relative(proposal.transform);
        let before =
            self.last_camera().relative(field.previous_transform.unwrap_or(proposal.transform));
        let to_local = from_local.inverse();
        // With no history, a field's first frame lacks nothing.
        let is_explicit =
            field.previous_transform.is_some() || self.last.is_none() && proposal.explicit_motion;
        ReservoirField {
            from_local: from_local.as_mat4().to_cols_array_2d(),
            to_local: to_local.as_mat4().to_cols_array_2d(),
            to_previous: (before * to_local).as_mat4().to_cols_array_2d(),
            ramp: material.ramp.map(|color| color.extend(0.0).to_array()),
            albedo: material.albedo.extend(material.gloss).to_array(),
            gain: material.gain,
            core: material.core,
            noise: material.noise,
            target_scale: proposal.target,
            source_pdf: proposal.source_pdf,
            represented_candidate_count: proposal.represented_candidate_count,
            proposal_kind: proposal.proposal_kind.0,
            explicit_motion: is_explicit.into(),
        }
    }

    fn view(&self, tiles: &Tiles) -> ReservoirView {
        let Self { config, camera, lighting, frame, .. } = *self;
        let candidates = config.budget().candidates;
        // One shift for all of a seed's positions makes each uniform, and keeps them spread.
        let mut rng = Rng::with_seed(config.seed);
        let shift = if config.seed == 0 { Vec2::ZERO } else { Vec2::new(rng.f32(), rng.f32()) };
        let subpixel = |candidate: usize| {
            // Each candidate has a column of the cell to itself, and they are spread down it too.
            let first = 0.5 - temporal_jitter(frame, config.jitter_phases);
            let across = (first.x + candidate as f32) / candidates as f32;
            let place =
                (Vec2::new(across, first.y + [0.0, 0.5, 0.25, 0.75][candidate]) + shift).fract();
            [place.x, place.y, 0.0, 0.0]
        };
        let wide = |color: Vec3| color.extend(0.0).to_array();
        let light = |index: usize| lighting.lights.get(index);
        let from_eye = |position: Vec3| (position.as_dvec3() - camera.eye).as_vec3();
        ReservoirView {
            to_cells: camera.cells_from_position().to_cols_array_2d(),
            previous_to_cells: self.last_camera().cells_from_position().to_cols_array_2d(),
            to_ray: camera.ray_from_cells().to_cols_array_2d(),
            subpixels: std::array::from_fn(subpixel),
            zenith: wide(lighting.zenith),
            horizon: lighting.horizon.extend(lighting.fog).to_array(),
            ground: wide(lighting.ground),
            sun_direction: wide(lighting.sun_direction.normalize_or_zero()),
            sun_color: wide(lighting.sun_color),
            light_positions: std::array::from_fn(|n| {
                wide(light(n).map_or(Vec3::ZERO, |it| from_eye(it.position)))
            }),
            light_colors: std::array::from_fn(|n| wide(light(n).map_or(Vec3::ZERO, |it| it.color))),
            grid: camera.grid,
            tile_side: tiles.side,
            tile_columns: tiles.size.x as u32,
            candidate_count: candidates,
            light_count: lighting.lights.len() as u32,
            seed: Rng::with_seed(rng.u64(..) ^ frame).u32(..),
            still: self.last.is_some_and(|it| it.camera == camera && self.unsettled() == 0).into(),
            cell_angle: camera.cell_angle,
            near: NEAR,
            ..ReservoirView::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::vulkan::perspective;

    use super::*;
    use crate::lower::tests::{lower, wave};
    use crate::{Proposal, ProposalKind};

    #[test]
    fn target_pdf_count_and_kind_survive_lowering() {
        let proposal = Proposal {
            target: 0.123_456_79,
            source_pdf: 3.3e-7,
            represented_candidate_count: 37,
            proposal_kind: ProposalKind(u32::MAX),
            ..wave(1, 1.0)
        };
        let mut fields = Fields::default();
        lower(&mut fields, vec![proposal]).unwrap();
        let contents = Contents {
            config: &ReservoirConfig::new([8, 8]),
            frame: 0,
            camera: Camera::new(Mat4::IDENTITY, perspective(1.0, 1.0, 0.1, 9.0), [8, 8]).unwrap(),
            lighting: &Lighting::default(),
            fields: &fields,
            cut: &[(FIRST_FIELD, 0)],
            last: None,
        };
        let tables = Tables::new(&contents, |_, _| unreachable!()).unwrap();
        let it = tables.fields[tables.nodes[0].field as usize];
        assert_eq!(
            (it.target_scale, it.source_pdf, it.represented_candidate_count, it.proposal_kind),
            (0.123_456_79, 3.3e-7, 37, u32::MAX)
        );
    }
}
