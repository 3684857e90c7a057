//! The meshes and the shapes that stand among the tubes.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, vec2, vec3};
use rgraph_reservoir::{Form, Material, Mesh, Part, Shape, Solid};

/// Where the ringed planet hangs.
const PLANET: Vec3 = vec3(1.9, 3.3, -9.0);
const FLOOR_LEVEL: f32 = -0.12;

fn polished(albedo: Vec3) -> Material {
    Material { gloss: 1.0, ..Material::matte(albedo) }
}

/// Dark, with light that gathers towards the top.
fn tipped(color: Vec3) -> Material {
    Material {
        ramp: [0.0, 0.01, 0.12, 1.0].map(|share| share * color),
        ..polished(vec3(0.05, 0.06, 0.12))
    }
}

/// A pointed prism of six flat sides, from y = 0 to y = 1, whose level is its height.
fn crystal() -> Mesh {
    let mut mesh = Mesh::surface(6, 2, |uv| {
        let [radius, height] = [[0.0, 1.0], [1.0, 0.8], [0.6, 0.0]][(2.0 * uv.y) as usize];
        let (sine, cosine) = (uv.x.fract() * TAU).sin_cos();
        (vec3(radius * sine, height, radius * cosine), Vec3::ZERO)
    });
    mesh.vertices.iter_mut().for_each(|it| it.uv = vec2(0.999 * it.position.y, 0.0));
    mesh
}

/// A body, and how it moves: it turns about its own y axis by `spin` radians a second.
pub struct Prop<G> {
    solid: Solid<G>,
    spin: f64,
}

impl<G> Prop<G> {
    pub fn at(&self, seconds: f64) -> Solid<G> {
        let turn = Mat4::from_rotation_y((self.spin * seconds % f64::from(TAU)) as f32);
        let Solid { key, ref geometry, transform, material } = self.solid;
        Solid { key, geometry: geometry.clone(), transform: transform * turn, material }
    }
}

fn add<G>(
    props: &mut Vec<Prop<G>>,
    geometry: Arc<G>,
    transform: Mat4,
    material: Material,
    spin: f64,
) {
    props.push(Prop {
        solid: Solid { key: props.len() as u64, geometry, transform, material },
        spin,
    });
}

pub fn meshes() -> Vec<Prop<Mesh>> {
    let (mut props, crystal) = (Vec::new(), Arc::new(crystal()));
    let level = Quat::from_rotation_x(-FRAC_PI_2);
    let floor =
        Mat4::from_scale_rotation_translation(Vec3::splat(600.0), level, Vec3::Y * FLOOR_LEVEL);
    let dark = Material::matte(vec3(0.012, 0.012, 0.03));
    add(&mut props, Mesh::square().into(), floor, dark, 0.0);

    let clusters = [
        (-7.6, -9.5, 3.4),
        (-7.2, -3.4, 2.0),
        (-8.5, -17.0, 4.2),
        (7.6, -8.0, 2.6),
        (8.6, -15.0, 3.8),
    ];
    for (x, z, height) in clusters {
        for (lean, share) in [(0.04, 1.0), (0.42, 0.6), (-0.38, 0.45)] {
            let size = height * share * vec3(0.12, 1.0, 0.12);
            let rotation = Quat::from_rotation_z(lean) * Quat::from_rotation_y(z + 3.0 * lean);
            let foot = vec3(x - lean, FLOOR_LEVEL - 0.1, z + 0.5 * lean.abs());
            let transform = Mat4::from_scale_rotation_translation(size, rotation, foot);
            add(&mut props, crystal.clone(), transform, tipped(vec3(0.1, 1.6, 2.6)), 0.0);
        }
    }

    let tilt = Quat::from_rotation_z(0.32) * Quat::from_rotation_x(0.3);
    let glints = Material {
        ramp: [0.5, 3.0, 1.0, 0.5].map(|it| it * vec3(1.0, 0.55, 0.25)),
        ..polished(Vec3::ZERO)
    };
    for (radius, thickness, spin) in [(1.75, 0.012, 0.5), (1.95, 0.005, -0.3)] {
        let transform = Mat4::from_scale_rotation_translation(Vec3::splat(radius), tilt, PLANET);
        add(&mut props, Mesh::torus(thickness, 96, 8).into(), transform, glints, spin);
    }
    props
}

pub fn shapes() -> Vec<Prop<Shape>> {
    let mut props = Vec::new();
    let shape = |parts: &[Part]| Arc::new(Shape { parts: parts.to_vec() });
    let tilted =
        |at: Vec3, lean: f32| Mat4::from_rotation_translation(Quat::from_rotation_z(lean), at);

    // Its frost stands for content that can only be sampled.
    let frost = Material { noise: 0.5, gloss: 0.7, ..Material::matte(vec3(0.3, 0.32, 0.6)) };
    add(&mut props, shape(&[Part::ball(Vec3::ZERO, 1.1)]), tilted(PLANET, 0.32), frost, 0.0);

    let drop = |center: Vec3, radius: f32| Part { blend: 0.45, ..Part::ball(center, radius) };
    let drops = [
        drop(Vec3::ZERO, 0.42),
        drop(vec3(0.62, 0.38, 0.1), 0.26),
        drop(vec3(-0.4, 0.55, -0.3), 0.2),
        drop(vec3(-0.25, -0.55, 0.3), 0.15),
    ];
    add(
        &mut props,
        shape(&drops),
        tilted(vec3(-3.0, 2.7, -5.5), 0.2),
        polished(vec3(0.5, 0.2, 0.4)),
        0.6,
    );

    let hollow = Part { carves: true, blend: 0.05, ..Part::ball(Vec3::ZERO, 0.56) };
    let cage = shape(&[Part::new(Form::Box(Vec3::splat(0.38)), 0.06), hollow]);
    let place = tilted(vec3(4.7, 2.0, -3.6), 0.55);
    add(&mut props, cage, place, polished(vec3(0.35, 0.4, 0.55)), -0.5);
    add(
        &mut props,
        shape(&[Part::ball(Vec3::ZERO, 0.17)]),
        place,
        Material::glowing(vec3(0.8, 5.0, 7.0)),
        0.0,
    );
    props
}
