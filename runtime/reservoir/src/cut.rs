//! Probes some nodes of the contribution tree, and chooses those that the frame draws.

use std::collections::BinaryHeap;

use fastrand::Rng;
use glam::{Affine3A, Vec3};

use crate::camera::Camera;
use crate::lower::{Field, Fields};
use crate::tree::{Ball, Node, Placement};
use crate::{Budget, Geometry};

pub(crate) fn placement(field: &Field, camera: &Camera) -> Placement {
    Placement::new(Affine3A::from_mat4(camera.relative(field.proposal.transform).as_mat4()))
}

/// Adds one random sample each to the estimates of at most `probes` nodes, and says of how many.
pub(crate) fn probe(fields: &mut Fields, camera: &Camera, probes: u32, rng: &mut Rng) -> usize {
    let total: usize = fields.iter().map(|(_, field)| field.nodes.len()).sum();
    let probes = total.min(probes as usize);
    // One from each of as many equal shares of all the nodes, so that none is probed twice.
    let mut shares = rng.fork();
    let share = |n: usize| (n as u64 * total as u64 / probes as u64) as usize;
    let mut picks = (0..probes).map(|n| shares.usize(share(n)..share(n + 1))).peekable();
    let mut first = 0;
    for field in fields.iter_mut() {
        let (end, mut placed) = (first + field.nodes.len(), None);
        while let Some(pick) = picks.next_if(|&pick| pick < end) {
            let placed = placed.get_or_insert_with(|| placement(field, camera));
            let found = contribution(field, &field.nodes[pick - first], placed, camera, rng);
            field.nodes[pick - first].estimate.add(found);
        }
        first = end;
    }
    probes
}

/// How much of a cell, from 0 to 1, a random point of the node lights.
fn contribution(
    field: &Field,
    node: &Node,
    placed: &Placement,
    camera: &Camera,
    rng: &mut Rng,
) -> f32 {
    let (ball, level) = match &field.proposal.geometry {
        Geometry::Tube(points) => {
            let point = &points[rng.usize(node.ends[0]..=node.ends[1])];
            (placed.place(Ball::of(point)), point.level)
        }
        _ => (placed.place(node.bounds), rng.f32()),
    };
    if !camera.may_see(&[ball]) {
        return 0.0;
    }
    let material = &field.proposal.material;
    let color: Vec3 = material.ramp[(3.0 * level).round() as usize] + material.albedo;
    let light = color.max_element() * material.gain / field.proposal.source_pdf;
    let seen = light * camera.cells_spanned(2.0 * ball.radius, ball).min(1.0);
    seen / (1.0 + seen)
}

/// The cut, as field ids and nodes, in order along each tube. It refines the parent whose projected
/// error matters most, until none matters or the budget is spent.
pub(crate) fn choose(fields: &Fields, camera: &Camera, budget: &Budget) -> Vec<(usize, usize)> {
    let placed: Vec<_> = fields.iter().map(|(id, it)| (id, it, placement(it, camera))).collect();
    let nodes: usize = placed.iter().map(|(_, field, _)| field.nodes.len()).sum();
    let fits_all = nodes <= budget.nodes as usize;
    let mut cut = Cut { camera, budget, fits_all, chosen: Vec::new(), open: BinaryHeap::new() };
    for (index, (_, field, placement)) in placed.iter().enumerate() {
        cut.offer(index, field, placement, 0);
    }
    while let Some((_, index, node)) = cut.open.pop() {
        let (_, field, placement) = &placed[index];
        let children = field.nodes[node].children.clone();
        let size = cut.chosen.len() + cut.open.len() + children.len();
        if children.len() > 1 && size > budget.nodes as usize {
            cut.chosen.push((index, node));
        } else {
            children.for_each(|child| cut.offer(index, field, placement, child));
        }
    }
    cut.chosen.sort_unstable_by_key(|&(index, node)| (index, placed[index].1.nodes[node].ends));
    cut.chosen.into_iter().map(|(index, node)| (placed[index].0, node)).collect()
}

struct Cut<'a> {
    camera: &'a Camera,
    budget: &'a Budget,
    /// Whether the budget can't run out, so that the order of refining doesn't matter.
    fits_all: bool,
    chosen: Vec<(usize, usize)>,
    /// Parents that are too wrong. The bits of a positive float sort as it does.
    open: BinaryHeap<(u32, usize, usize)>,
}

impl Cut<'_> {
    fn offer(&mut self, index: usize, field: &Field, placement: &Placement, at: usize) {
        let node = &field.nodes[at];
        let bounds = placement.place(node.bounds);
        if !self.camera.may_see(&[bounds]) {
            return;
        }
        let error = self.camera.cells_spanned(node.error * placement.scale, bounds);
        let is_too_wrong = error > self.budget.tolerance && node.depth < self.budget.depth;
        if !is_too_wrong {
            self.chosen.push((index, at));
        } else if self.fits_all {
            node.children.clone().for_each(|child| self.offer(index, field, placement, child));
        } else {
            self.open.push(((error * node.estimate.importance()).to_bits(), index, at));
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Mat4;
    use glam::camera::rh::proj::vulkan::perspective;

    use super::*;
    use crate::lower::tests::{lower, wave};
    use crate::{Mesh, Proposal};

    fn camera() -> Camera {
        Camera::new(Mat4::IDENTITY, perspective(1.0, 1.0, 0.1, 10.0), [1000, 1000]).unwrap()
    }

    fn lowered(proposals: Vec<Proposal>) -> Fields {
        let mut fields = Fields::default();
        lower(&mut fields, proposals).unwrap();
        fields
    }

    #[test]
    fn bounds_hold_all_below_them() {
        let fields = lowered(vec![wave(1, 1.0)]);
        let field = fields.iter().next().unwrap().1;
        let Geometry::Tube(points) = &field.proposal.geometry else { unreachable!() };
        assert_eq!(field.nodes.len(), 127);
        for Node { bounds, ends, .. } in &field.nodes {
            for point in &points[ends[0]..=ends[1]] {
                assert!(point.position.distance(bounds.center) + point.radius <= bounds.radius);
            }
        }
    }

    #[test]
    fn any_cut_covers_the_tube_once_and_a_larger_one_is_nearer() {
        let fields = lowered(vec![wave(1, 1.0)]);
        let mut last_error = f32::MAX;
        for nodes in [1, 4, 8, 16, 32, 64] {
            let cut = choose(&fields, &camera(), &Budget { nodes, ..Budget::of(1 << 20) });
            assert!(cut.len() <= nodes as usize && cut.len() > nodes as usize / 2);
            let cut = cut.iter().map(|&(id, node)| &fields.get(id).unwrap().nodes[node]);
            let mut covered = Vec::from_iter(cut.clone().flat_map(|it| it.ends[0]..it.ends[1]));
            covered.sort();
            assert_eq!(covered, Vec::from_iter(0..64));
            let error = cut.map(|node| node.error).fold(0.0, f32::max);
            assert!(error < last_error, "{nodes} nodes");
            last_error = error;
        }
        assert_eq!(
            choose(&fields, &camera(), &Budget { depth: 3, ..Budget::of(1 << 20) }).len(),
            8
        );
    }

    #[test]
    fn a_budget_that_is_just_enough_gives_the_cut_of_an_ample_one() {
        let far = Proposal { transform: Mat4::from_translation(Vec3::Z * -900.0), ..wave(2, 1.0) };
        let fields = lowered(vec![wave(1, 1.0), far]);
        let ample = choose(&fields, &camera(), &Budget::of(1 << 20));
        assert!((65..128).contains(&ample.len()), "{}", ample.len());
        let enough = Budget { nodes: ample.len() as u32, ..Budget::of(1 << 20) };
        assert_eq!(choose(&fields, &camera(), &enough), ample);
    }

    #[test]
    fn what_is_far_is_its_parent_and_what_is_behind_is_nothing() {
        let at = |z: f32, proposal: Proposal| {
            let transform = Mat4::from_translation(Vec3::Z * z);
            choose(
                &lowered(vec![Proposal { transform, ..proposal }]),
                &camera(),
                &Budget::of(1 << 20),
            )
        };
        let cube = Proposal { geometry: Geometry::Mesh(Mesh::cube().into()), ..wave(1, 1.0) };
        assert_eq!(at(-1e5, wave(1, 1.0)), [(2, 0)]);
        assert_eq!(at(20.0, wave(1, 1.0)), []);
        assert_eq!((at(-5.0, cube.clone()), at(-1e5, cube)), (vec![(2, 1)], vec![(2, 0)]));
    }

    #[test]
    fn probes_are_bounded_and_steer_the_cut_to_what_is_bright() {
        let mut fields = lowered(vec![wave(1, 0.001), wave(2, 10.0)]);
        let budget = Budget { nodes: 48, ..Budget::of(1 << 20) };
        let bright = |fields: &Fields| {
            choose(fields, &camera(), &budget).iter().filter(|(id, _)| *id == 3).count()
        };
        assert_eq!(bright(&fields), 24);
        let mut rng = Rng::with_seed(1);
        assert_eq!(probe(&mut fields, &camera(), 20, &mut rng), 20);
        let nodes = fields.iter().flat_map(|(_, field)| &field.nodes);
        assert_eq!(nodes.filter(|node| node.estimate.confidence > 0.0).count(), 20);
        for _ in 0..200 {
            // The estimates outlast each new lowering.
            lower(&mut fields, vec![wave(1, 0.001), wave(2, 10.0)]).unwrap();
            probe(&mut fields, &camera(), 20, &mut rng);
        }
        assert!(bright(&fields) >= 32, "{}", bright(&fields));
    }
}
