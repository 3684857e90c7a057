//! The orrery itself: a glowing sun in turning rings, and planets on arms.

use std::f32::consts::TAU;

use glam::{Mat4, Vec3, vec3};
use rgraph_renderer::{Error, Material, Mesh, Object, Renderer, srgb};

use super::paint::{self, CORAL, CREAM, GOLD, NAVY, TEAL, brass, matte};
use super::shapes::{add_rod, lathe, object, placed, polar};
use super::terrace::MAST_TOP;

pub const SUN_CENTER: Vec3 = vec3(0.0, 2.75, 0.0);
const SUN_RADIUS: f32 = 0.5;
/// Each turning ring's radius, tilt in radians, and turns a second.
const RINGS: [(f32, f32, f32); 3] = [(0.8, 1.15, 0.11), (1.02, -0.75, -0.07), (1.24, 0.4, 0.045)];
/// The ring that stands still and carries the mast.
const MERIDIAN_RADIUS: f32 = 1.46;

struct Planet {
    colors: [u32; 2],
    radius: f32,
    orbit: f32,
    height: f32,
    /// Where it starts, in turns.
    start: f32,
    ringed: bool,
}

const PLANETS: [Planet; 4] = [
    Planet {
        colors: [CORAL, 0xf59a6b],
        radius: 0.24,
        orbit: 2.0,
        height: 1.75,
        start: 0.93,
        ringed: false,
    },
    Planet {
        colors: [TEAL, 0xbfeee0],
        radius: 0.36,
        orbit: 2.65,
        height: 2.0,
        start: 0.27,
        ringed: false,
    },
    Planet {
        colors: [GOLD, CREAM],
        radius: 0.42,
        orbit: 3.4,
        height: 1.9,
        start: 0.79,
        ringed: true,
    },
    Planet {
        colors: [0x3c5fc4, 0x9dbcf5],
        radius: 0.3,
        orbit: 4.0,
        height: 1.55,
        start: 0.085,
        ringed: false,
    },
];

pub struct Machine {
    fixed: Vec<Object>,
    rings: Vec<Object>,
    /// Each planet's arm and globe.
    planets: Vec<[Object; 2]>,
}

impl Machine {
    pub fn load(renderer: &mut Renderer) -> Result<Self, Error> {
        let plinth = lathe(
            48,
            &[[0.0, 0.42], [0.85, 0.42], [0.92, 0.34], [0.92, 0.16], [1.12, 0.16], [1.12, 0.0]],
        );
        let mut sun = Mesh::default();
        sun.append(&Mesh::sphere(40), placed(SUN_CENTER, Vec3::splat(SUN_RADIUS)));
        let glow = Material { unlit: 0.8, roughness: 0.3, ..Material::unlit(srgb(0xffdf8a)) };
        let fixed = vec![
            object(renderer, &plinth, Material { roughness: 0.3, ..matte(NAVY) })?,
            object(renderer, &frame(), brass())?,
            object(renderer, &sun, glow)?,
        ];
        let rings = (RINGS.iter())
            .map(|&(radius, ..)| object(renderer, &studded_ring(radius), brass()))
            .collect::<Result<_, _>>()?;
        let mut planets = Vec::new();
        for (index, planet) in PLANETS.iter().enumerate() {
            let surface = paint::textured(paint::bands(renderer, planet.colors)?, 0.35);
            let arm = object(renderer, &arm(planet, 0.62 + 0.13 * (3 - index) as f32), brass())?;
            planets.push([arm, object(renderer, &Mesh::sphere(32), surface)?]);
        }
        Ok(Self { fixed, rings, planets })
    }

    pub fn pose(&self, time: f32, objects: &mut Vec<Object>) {
        objects.extend(&self.fixed);
        for (ring, (_, tilt, speed)) in self.rings.iter().zip(RINGS) {
            let turn =
                Mat4::from_rotation_y(time * speed * TAU + 0.6) * Mat4::from_rotation_z(tilt);
            objects.push(Object { transform: Mat4::from_translation(SUN_CENTER) * turn, ..*ring });
        }
        for ([arm, globe], planet) in self.planets.iter().zip(&PLANETS) {
            // Kepler's third law.
            let orbit =
                Mat4::from_rotation_y((planet.start + 0.14 * time / planet.orbit.powf(1.5)) * TAU);
            let spin = Mat4::from_rotation_z(0.35) * Mat4::from_rotation_y(time * 0.9);
            let place = placed(polar(0.0, planet.orbit, planet.height), Vec3::splat(planet.radius));
            objects.push(Object { transform: orbit, ..*arm });
            objects.push(Object { transform: orbit * place * spin, ..*globe });
        }
    }
}

/// The stem, the meridian ring and the mast.
fn frame() -> Mesh {
    let bottom = SUN_CENTER.y - MERIDIAN_RADIUS;
    let stem = [
        [0.06, bottom],
        [0.2, bottom - 0.1],
        [0.13, bottom - 0.2],
        [0.15, 0.56],
        [0.5, 0.48],
        [0.56, 0.42],
    ];
    let mut frame = lathe(24, &stem);
    let upright = Mat4::from_rotation_y(0.35) * Mat4::from_rotation_x(TAU / 4.0);
    frame.append(&studded_ring(MERIDIAN_RADIUS), Mat4::from_translation(SUN_CENTER) * upright);
    add_rod(&mut frame, &[Vec3::Y * bottom, SUN_CENTER - Vec3::Y * SUN_RADIUS], 0.02);
    add_rod(&mut frame, &[SUN_CENTER + Vec3::Y * MERIDIAN_RADIUS, MAST_TOP], 0.035);
    frame.append(&Mesh::sphere(16), placed(MAST_TOP, Vec3::splat(0.12)));
    frame
}

/// A ring with fine marks around its outside.
fn studded_ring(radius: f32) -> Mesh {
    const MARKS: u32 = 36;
    let mut ring = Mesh::default();
    ring.append(&Mesh::torus(0.04 / radius, 64, 8), Mat4::from_scale(Vec3::splat(radius)));
    for mark in 0..MARKS {
        let length = if mark % 3 == 0 { 0.15 } else { 0.09 };
        let ends = [radius, radius + length].map(|out| polar(mark as f32 / MARKS as f32, out, 0.0));
        add_rod(&mut ring, &ends, 0.008);
    }
    ring
}

/// The arm that leaves the stem at `height` and carries a planet, with its stay and its rings.
fn arm(planet: &Planet, height: f32) -> Mesh {
    let mut arm = Mesh::default();
    let (elbow, globe) =
        (polar(0.0, planet.orbit, height), polar(0.0, planet.orbit, planet.height));
    add_rod(&mut arm, &[Vec3::Y * height, elbow, globe], 0.024);
    arm.append(&Mesh::sphere(12), placed(elbow, Vec3::splat(0.06)));
    arm.append(&Mesh::cylinder(20), placed(Vec3::Y * (height - 0.045), vec3(0.22, 0.09, 0.22)));
    add_rod(&mut arm, &[elbow.lerp(Vec3::Y * height, 0.25), elbow.lerp(globe, 0.5)], 0.007);
    for radius in
        [1.4, 1.58, 1.76].map(|share| share * planet.radius).into_iter().filter(|_| planet.ringed)
    {
        let tilt =
            Mat4::from_rotation_z(-0.4) * Mat4::from_scale(vec3(radius, radius * 0.4, radius));
        arm.append(&Mesh::torus(0.04, 48, 6), Mat4::from_translation(globe) * tilt);
    }
    arm
}
