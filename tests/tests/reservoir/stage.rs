//! Small scenes that are laid out in pixels, and conditions on their linear light.

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use glam::camera::rh::proj::vulkan::perspective;
use glam::{Mat4, Vec3, vec3};
use rgraph_quality::Image;
use rgraph_reservoir::*;
use rgraph_runtime::Program;

use crate::lab::{Edit, Lab, plain};

pub const SIZE: [u32; 2] = [48, 32];
/// In pixels.
const FOCAL_LENGTH: f32 = 200.0;
/// Where things are, unless they are before or behind others.
pub const DEPTH: f32 = 10.0;

/// Runs `test` on the one device, under validation.
pub fn with_lab(test: impl FnOnce(&Lab)) {
    static LAB: OnceLock<Lab> = OnceLock::new();
    let _turn = rgraph_tests::gpu::take_turn();
    let lab = LAB.get_or_init(|| Lab::new(true));
    test(lab);
    lab.gpu.check_validation().unwrap();
}

/// One build of the graph, and the bounds that it has missed.
pub struct Trial<'a> {
    pub lab: &'a Lab,
    pub program: &'a Program,
    missed: Vec<String>,
}

/// `condition` holds, and misses a bound with the given name once the edits are made.
pub fn holds_but_for(condition: fn(&mut Trial<'_>), faults: &[(&[Edit], &str)]) {
    holds_with_but_for(&[], condition, faults);
}

/// The same, of the graph with the edits `always` made.
pub fn holds_with_but_for(
    always: &[Edit],
    condition: fn(&mut Trial<'_>),
    faults: &[(&[Edit], &str)],
) {
    with_lab(|lab| {
        let missed = |program: &Program| {
            let mut trial = Trial { lab, program, missed: Vec::new() };
            condition(&mut trial);
            trial.missed.join("\n")
        };
        let ours = if always.is_empty() { missed(lab.ours()) } else { missed(&lab.edited(always)) };
        assert!(ours.is_empty(), "{ours}");
        let programs =
            Vec::from_iter(faults.iter().map(|(edits, _)| lab.edited(&[always, edits].concat())));
        for (program, (edits, bound)) in programs.iter().zip(faults) {
            println!("with {edits:?}:");
            assert!(missed(program).contains(bound), "{bound} still holds with {edits:?}");
        }
    });
}

impl Trial<'_> {
    pub fn expect(&mut self, what: &str, figure: impl Into<f64>, bounds: RangeInclusive<f64>) {
        let figure = figure.into();
        let line = format!("{what} is {figure:.4}, for {bounds:?}");
        println!("{line}");
        if !bounds.contains(&figure) {
            self.missed.push(line);
        }
    }

    pub fn renderer(&self) -> ReservoirRenderer {
        self.lab.renderer(self.program, plain(SIZE))
    }

    /// The light of each of these frames.
    pub fn film(&self, frames: Range<u32>, scene: impl Fn(f32) -> Scene) -> Vec<Image> {
        let mut renderer = self.renderer();
        let mut film =
            Vec::from_iter((0..frames.end).map(|n| scene(n as f32).light(&mut renderer)));
        film.split_off(frames.start as usize)
    }

    pub fn reference(&self, scene: &Scene, samples: u32) -> Image {
        let mut renderer = self.lab.brute_force(SIZE);
        (1..samples / 4).for_each(|_| scene.render(&mut renderer));
        scene.light(&mut renderer)
    }
}

#[derive(Clone)]
pub struct Scene {
    pub frame: ReservoirFrame,
    pub proposals: Vec<Proposal>,
}

impl Scene {
    /// Proposals are keyed by their places in the list.
    pub fn new(sky: Vec3, proposals: impl IntoIterator<Item = Proposal>) -> Self {
        let [width, height] = SIZE.map(|side| side as f32);
        let projection =
            perspective(2.0 * (height / 2.0 / FOCAL_LENGTH).atan(), width / height, 0.1, 100.0);
        let frame = ReservoirFrame {
            lighting: Lighting::even(sky),
            ..ReservoirFrame::new(Mat4::IDENTITY, projection)
        };
        Self {
            frame,
            proposals: proposals
                .into_iter()
                .zip(0..)
                .map(|(it, key)| Proposal { key, ..it })
                .collect(),
        }
    }

    /// Moves the camera so that what is at `DEPTH` goes this many pixels right and down.
    pub fn panned(mut self, x: f32, y: f32) -> Self {
        self.frame.view = slide(x, y, DEPTH);
        self
    }

    pub fn render(&self, renderer: &mut ReservoirRenderer) {
        renderer.render(&self.frame, &[&(0, self.proposals.clone())]).unwrap();
    }

    pub fn light(&self, renderer: &mut ReservoirRenderer) -> Image {
        self.render(renderer);
        Image {
            width: renderer.config().output_extent[0] as usize,
            pixels: renderer.read_resolved().unwrap(),
        }
    }
}

/// The world's length of a pixel at this depth.
pub fn pixel(depth: f32) -> f32 {
    depth / FOCAL_LENGTH
}

/// The point that is seen here, from the picture's top left corner.
pub fn at(x: f32, y: f32, depth: f32) -> Vec3 {
    vec3(
        (x - SIZE[0] as f32 / 2.0) * pixel(depth),
        (SIZE[1] as f32 / 2.0 - y) * pixel(depth),
        -depth,
    )
}

pub fn slide(x: f32, y: f32, depth: f32) -> Mat4 {
    Mat4::from_translation(vec3(x, -y, 0.0) * pixel(depth))
}

pub fn moved(proposal: Proposal, x: f32, y: f32, depth: f32) -> Proposal {
    Proposal { transform: slide(x, y, depth) * proposal.transform, ..proposal }
}

pub fn tube(from: [f32; 2], to: [f32; 2], depth: f32, radius: f32, color: Vec3) -> Proposal {
    let point = |[x, y]: [f32; 2]| TubePoint {
        position: at(x, y, depth),
        radius: radius * pixel(depth),
        level: 0.0,
    };
    Proposal::new(0, Geometry::Tube([from, to].map(point).into()), Material::glowing(color))
}

/// A square that faces the eye, turned by `angle`.
pub fn card([x, y]: [f32; 2], side: f32, angle: f32, depth: f32, color: Vec3) -> Proposal {
    let transform = Mat4::from_translation(at(x, y, depth))
        * Mat4::from_rotation_z(angle)
        * Mat4::from_scale(Vec3::splat(side * pixel(depth)));
    Proposal {
        transform,
        ..Proposal::new(0, Geometry::Mesh(Mesh::square().into()), Material::glowing(color))
    }
}

pub fn ball([x, y]: [f32; 2], radius: f32, depth: f32, color: Vec3) -> Proposal {
    let shape = Shape { parts: vec![Part::ball(at(x, y, depth), radius * pixel(depth))] };
    Proposal::new(0, Geometry::Shape(shape.into()), Material::glowing(color))
}

pub fn noisy(proposal: Proposal, noise: f32) -> Proposal {
    Proposal { material: Material { noise, ..proposal.material }, ..proposal }
}

/// The greatest figure of any pixel in any picture. One that is no number counts as infinite.
pub fn worst(film: &[Image], figure: impl Fn(usize, usize, Vec3) -> f32) -> f32 {
    let pixels = film.iter().flat_map(Image::enumerate);
    pixels
        .map(|(x, y, light)| if light.is_finite() { figure(x, y, light) } else { f32::INFINITY })
        .fold(0.0, f32::max)
}
