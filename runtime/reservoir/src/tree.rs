//! The contribution tree below one proposal. It lasts as long as the geometry does, so a field and
//! a node's index are a stable key.

use std::ops::Range;

use glam::{Affine3A, Vec3};

use crate::{Geometry, TubePoint};

/// A tube whose level is wrong by all of its range looks as wrong as one this many radii astray.
const LEVEL_ERROR: f32 = 4.0;
/// Each probe closes this share of the gap to full confidence.
const PROBE_WEIGHT: f32 = 0.25;
/// However little a node seems to give, its error counts this much.
const LEAST_IMPORTANCE: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ball {
    pub center: Vec3,
    pub radius: f32,
}

impl Ball {
    fn around(balls: impl Iterator<Item = Self> + Clone) -> Self {
        let centers = balls.clone().map(|ball| ball.center);
        let least = centers.clone().reduce(Vec3::min).unwrap_or_default();
        let center = least.midpoint(centers.reduce(Vec3::max).unwrap_or_default());
        let reach = balls.map(|ball| ball.center.distance(center) + ball.radius);
        Self { center, radius: reach.fold(0.0, f32::max) }
    }

    pub fn of(point: &TubePoint) -> Self {
        Self { center: point.position, radius: point.radius }
    }
}

/// From a geometry's space to the eye's.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    transform: Affine3A,
    /// The most that it stretches any length.
    pub scale: f32,
}

impl Placement {
    pub fn new(transform: Affine3A) -> Self {
        // Gershgorin's bound on the largest eigenvalue, which is exact for axes at right angles.
        let products = (transform.matrix3.transpose() * transform.matrix3).abs();
        Self { transform, scale: (products * Vec3::ONE).max_element().sqrt() }
    }

    pub fn place(&self, ball: Ball) -> Ball {
        Ball {
            center: self.transform.transform_point3(ball.center),
            radius: ball.radius * self.scale,
        }
    }
}

/// What probes have found of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Estimate {
    /// From 0, unseen or black, to 1.
    pub contribution: f32,
    /// From 0, never probed, to 1.
    pub confidence: f32,
}

impl Estimate {
    pub fn add(&mut self, probed: f32) {
        self.confidence += PROBE_WEIGHT * (1.0 - self.confidence);
        self.contribution += PROBE_WEIGHT / self.confidence * (probed - self.contribution);
    }

    /// What its error is multiplied by. Until probes say otherwise, it matters in full.
    pub fn importance(self) -> f32 {
        1.0 + self.confidence * (self.contribution.max(LEAST_IMPORTANCE) - 1.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// It holds the node and all below it.
    pub bounds: Ball,
    /// How far it is from what it stands in for. A tube's node is the straight piece between its
    /// ends, and a mesh's or a shape's root is a ball.
    pub error: f32,
    /// The first and the last of a tube's points.
    pub ends: [usize; 2],
    pub children: Range<usize>,
    pub depth: u32,
    pub estimate: Estimate,
}

impl Node {
    fn leaf(bounds: Ball, depth: u32) -> Self {
        Self {
            bounds,
            error: 0.0,
            ends: [0; 2],
            children: 0..0,
            depth,
            estimate: Estimate::default(),
        }
    }

    fn piece(points: &[TubePoint], ends: [usize; 2], depth: u32) -> Self {
        let ([first, last], within) = (ends.map(|end| points[end]), &points[ends[0]..=ends[1]]);
        let span = last.position - first.position;
        let error = |point: &TubePoint| {
            let along =
                (point.position - first.position).dot(span) / span.length_squared().max(1e-30);
            let along = along.clamp(0.0, 1.0);
            let level = first.level + along * (last.level - first.level);
            let radius = first.radius + along * (last.radius - first.radius);
            point.position.distance(first.position + along * span)
                + (point.radius - radius).abs()
                + LEVEL_ERROR * point.radius * (point.level - level).abs()
        };
        let error = within[1..within.len() - 1].iter().map(error).fold(0.0, f32::max);
        Self { error, ends, ..Self::leaf(Ball::around(within.iter().map(Ball::of)), depth) }
    }
}

/// The root is first, and children follow their parents.
pub(crate) fn build(geometry: &Geometry) -> Vec<Node> {
    let bounds = match geometry {
        Geometry::Tube(points) => return halve(points),
        Geometry::Mesh(mesh) => {
            Ball::around(mesh.vertices.iter().map(|it| Ball { center: it.position, radius: 0.0 }))
        }
        Geometry::Shape(shape) => {
            let (center, radius) = shape.bounds();
            Ball { center, radius }
        }
    };
    vec![
        Node { error: bounds.radius, children: 1..2, ..Node::leaf(bounds, 0) },
        Node::leaf(bounds, 1),
    ]
}

fn halve(points: &[TubePoint]) -> Vec<Node> {
    let mut nodes = vec![Node::piece(points, [0, points.len() - 1], 0)];
    let mut next = 0;
    while let Some(&Node { ends: [first, last], depth, .. }) = nodes.get(next) {
        if last - first > 1 {
            let middle = first.midpoint(last);
            nodes[next].children = nodes.len()..nodes.len() + 2;
            let halves = [[first, middle], [middle, last]];
            nodes.extend(halves.map(|ends| Node::piece(points, ends, depth + 1)));
        }
        next += 1;
    }
    nodes
}
