//! Signed distances.

use glam::{Quat, Vec3, vec3};
use rgraph_graphs::records::ReservoirPart;

use crate::Error;
use crate::error::{check_range, require};
use crate::proposal::{MAX_COORDINATE, check_points};

/// Every step of every ray evaluates them all.
const MAX_PARTS: f64 = 256.0;

/// A signed distance: its parts, each joined to or carved from those before it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// From 1 to 256.
    pub parts: Vec<Part>,
}

/// One term of a [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// What it is, about its own origin.
    pub form: Form,
    /// How far its surface lies outside the form.
    pub rounding: f32,
    /// Where its origin lies in the shape.
    pub center: Vec3,
    /// How it is turned there.
    pub rotation: Quat,
    /// The distance over which it melts into the parts before.
    pub blend: f32,
    /// Whether it takes away from them.
    pub carves: bool,
}

/// The skeleton of a [`Part`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Form {
    /// A box with these half sides. Rounded, it is a ball with none, and a capsule with one.
    Box(Vec3),
    /// A circle of this radius around the y axis. Rounded, it is a torus.
    Ring(f32),
}

impl Part {
    /// A form at the shape's origin.
    pub fn new(form: Form, rounding: f32) -> Self {
        Self {
            form,
            rounding,
            center: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            blend: 0.0,
            carves: false,
        }
    }

    /// A ball.
    pub fn ball(center: Vec3, radius: f32) -> Self {
        Self { center, ..Self::new(Form::Box(Vec3::ZERO), radius) }
    }

    fn size(&self) -> Vec3 {
        match self.form {
            Form::Box(half) => half,
            Form::Ring(radius) => vec3(radius, 0.0, 0.0),
        }
    }

    pub(crate) fn record(&self) -> ReservoirPart {
        ReservoirPart {
            turn: self.rotation.conjugate().to_array(),
            center: self.center.extend(self.blend).to_array(),
            size: self.size().extend(self.rounding).to_array(),
            ring: matches!(self.form, Form::Ring(_)).into(),
            carves: self.carves.into(),
            ..ReservoirPart::default()
        }
    }
}

impl Shape {
    /// The centre and the radius of a ball that holds all of it.
    pub(crate) fn bounds(&self) -> (Vec3, f32) {
        let added = || self.parts.iter().filter(|part| !part.carves);
        let center = added().map(|part| part.center).sum::<Vec3>() / added().count() as f32;
        // Each blend swells the surface by at most a quarter of its width, and all of them
        // together by no more than the widest.
        let swelling = added().map(|part| part.blend / 4.0).sum::<f32>();
        let widest = added().map(|part| part.blend).fold(0.0, f32::max);
        let reach =
            |part: &Part| part.center.distance(center) + part.size().length() + part.rounding;
        (center, added().map(reach).fold(0.0, f32::max) + swelling.min(widest))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_range("the number of its parts", [self.parts.len() as f64], 1.0, MAX_PARTS)?;
        require(!self.parts[0].carves, "its first part has nothing to carve")?;
        self.parts.iter().try_for_each(|part| {
            check_points("a part's centre", [part.center])?;
            let sizes = part.size().to_array().into_iter().chain([part.rounding, part.blend]);
            check_range("a part's size, rounding or blend", sizes, 0.0, MAX_COORDINATE)?;
            require(part.rotation.is_normalized(), "a part's rotation must have length 1")
        })
    }
}
