//! The one shape in which every producer says what there is.

use std::sync::Arc;

use glam::{Mat4, Vec3, Vec4};

use crate::error::{check_range, require};
use crate::{Error, Mesh, Shape};

pub(crate) const MAX_COORDINATE: f64 = 1e8;
/// It fits a 16-bit float.
pub(crate) const MAX_LIGHT: f64 = 60000.0;
/// Targets and pdfs lie between this and its reciprocal, so that weights fit a float.
const MAX_DENSITY: f32 = 1e9;
/// With four candidates a cell, a frame then fits beside a full history in a reservoir's count.
const MAX_REPRESENTED: f64 = 64.0;

/// Something that may be seen. The reservoirs decide how much of it is.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// With its producer's key, its identity from frame to frame: its field.
    pub key: u64,
    /// What rays meet. Keep the `Arc` while it doesn't change, and it is not read again.
    pub geometry: Geometry,
    /// From the geometry's space to the world. A tube stays round, and its radius grows by the
    /// longest axis.
    pub transform: Mat4,
    /// Whether its points have moved only as `transform` has since the last frame. Without that, a
    /// surface is reused by the camera's motion alone, and a tube is not reused.
    pub explicit_motion: bool,
    /// The light that it sends.
    pub material: Material,
    /// Its importance: a sample's target is this times its luminance. It decides which sample a
    /// reservoir selects, and not the colour.
    pub target: f32,
    /// The density with which the producer drew it, where 1 is certainty. Its light counts
    /// `1 / source_pdf` times.
    pub source_pdf: f32,
    /// The candidates that each of its samples stands for, from 1 to 64.
    pub represented_candidate_count: u32,
    /// For the debug views.
    pub proposal_kind: ProposalKind,
}

/// What made a proposal. Numbers from 3 are free for other producers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProposalKind(pub u32);

impl ProposalKind {
    /// Rasterised.
    pub const SCENE: Self = Self(0);
    /// Sphere-traced.
    pub const SDF: Self = Self(1);
    /// Found analytically.
    pub const TUBE: Self = Self(2);
}

/// What rays meet. Each kind gives its points a *level* from 0 to 1, which picks their light from
/// [`Material::ramp`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Geometry {
    /// Triangles, seen from both sides. The level is `uv.x`, which repeats. Colours are not used.
    Mesh(Arc<Mesh>),
    /// A signed distance. The level rises from the bottom of its bounds to their top.
    Shape(Arc<Shape>),
    /// A line through two or more points, with round ends.
    Tube(Arc<[TubePoint]>),
}

/// A point on a tube's axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TubePoint {
    /// In the geometry's space.
    pub position: Vec3,
    /// Of the core.
    pub radius: f32,
    /// From 0 to 1.
    pub level: f32,
}

/// How a proposal looks, in linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// What it emits at the levels 0, 1/3, 2/3 and 1.
    pub ramp: [Vec3; 4],
    /// The share of light that it scatters, from 0 to 1.
    pub albedo: Vec3,
    /// How much it mirrors the sky and the lights, from 0 to 1.
    pub gloss: f32,
    /// How much dimmer a tube's rim is than its axis, from 0 to 1.
    pub core: f32,
    /// For stochastic content: each sample is up to this share off its mean, from 0 to 1.
    pub noise: f32,
    /// Multiplies all its light. Unlike the rest, it can fade a tube with no loss of history.
    pub gain: f32,
}

impl Material {
    /// One that only emits, evenly.
    pub fn glowing(color: Vec3) -> Self {
        Self { ramp: [color; 4], albedo: Vec3::ZERO, gloss: 0.0, core: 0.0, noise: 0.0, gain: 1.0 }
    }

    /// One that only scatters.
    pub fn matte(albedo: Vec3) -> Self {
        Self { albedo, ..Self::glowing(Vec3::ZERO) }
    }

    fn check(&self) -> Result<(), Error> {
        check_range(
            "a colour of its ramp",
            self.ramp.into_iter().flat_map(<[f32; 3]>::from),
            0.0,
            MAX_LIGHT,
        )?;
        check_range("its albedo", self.albedo.to_array(), 0.0, 1.0)?;
        check_range("its gloss", [self.gloss], 0.0, 1.0)?;
        check_range("its core", [self.core], 0.0, 1.0)?;
        check_range("its noise", [self.noise], 0.0, 1.0)?;
        check_range("its gain", [self.gain], 0.0, MAX_LIGHT)
    }
}

impl Proposal {
    /// One that is certain, stands for one candidate, and has explicit motion.
    pub fn new(key: u64, geometry: Geometry, material: Material) -> Self {
        let proposal_kind = match geometry {
            Geometry::Mesh(_) => ProposalKind::SCENE,
            Geometry::Shape(_) => ProposalKind::SDF,
            Geometry::Tube(_) => ProposalKind::TUBE,
        };
        Self {
            key,
            geometry,
            transform: Mat4::IDENTITY,
            explicit_motion: true,
            material,
            target: 1.0,
            source_pdf: 1.0,
            represented_candidate_count: 1,
            proposal_kind,
        }
    }

    /// Checks all but the geometry.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let [least, most] = [MAX_DENSITY.recip(), MAX_DENSITY].map(f64::from);
        check_range("its target", [self.target], least, most)?;
        check_range("its source pdf", [self.source_pdf], least, most)?;
        let count = [self.represented_candidate_count];
        check_range("its represented candidate count", count, 1.0, MAX_REPRESENTED)?;
        let numbers = self.transform.to_cols_array();
        check_range("a number of its transform", numbers, -MAX_COORDINATE, MAX_COORDINATE)?;
        let is_affine = self.transform.row(3).abs_diff_eq(Vec4::W, 1e-5);
        let has_inverse = self.transform.as_dmat4().inverse().as_mat4().is_finite();
        require(is_affine && has_inverse, "its transform must be affine and have an inverse")?;
        self.material.check()
    }
}

impl Geometry {
    pub(crate) fn is_tube(&self) -> bool {
        matches!(self, Self::Tube(_))
    }

    /// Whether the two are equal, which a shared `Arc` shows at no cost.
    pub(crate) fn is(&self, other: &Self) -> bool {
        fn same<T: PartialEq + ?Sized>(a: &Arc<T>, b: &Arc<T>) -> bool {
            Arc::ptr_eq(a, b) || a == b
        }
        match (self, other) {
            (Self::Mesh(a), Self::Mesh(b)) => same(a, b),
            (Self::Shape(a), Self::Shape(b)) => same(a, b),
            (Self::Tube(a), Self::Tube(b)) => same(a, b),
            _ => false,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Mesh(mesh) => {
                let corners =
                    mesh.vertices.iter().flat_map(|it| [it.position, it.normal, it.uv.extend(0.0)]);
                check_points("a number of a vertex", corners)?;
                require(
                    mesh.indices.len().is_multiple_of(3),
                    "its indices make no whole triangles",
                )?;
                let known = mesh.indices.iter().all(|&it| (it as usize) < mesh.vertices.len());
                require(known, "an index lies past its last vertex")
            }
            Self::Shape(shape) => shape.check(),
            Self::Tube(points) => {
                require(points.len() >= 2, "a tube needs two points")?;
                check_points("a point's position", points.iter().map(|it| it.position))?;
                let radii = points.iter().map(|it| it.radius);
                check_range("a point's radius", radii, 0.0, MAX_COORDINATE)?;
                check_range("a point's level", points.iter().map(|it| it.level), 0.0, 1.0)
            }
        }
    }
}

pub(crate) fn check_points(
    what: &'static str,
    points: impl IntoIterator<Item = Vec3>,
) -> Result<(), Error> {
    let numbers = points.into_iter().flat_map(<[f32; 3]>::from);
    check_range(what, numbers, -MAX_COORDINATE, MAX_COORDINATE)
}
