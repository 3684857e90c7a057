//! What lies around the terrace: the sea, far hills, and balloons.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec2, Vec3, vec3};
use rgraph_renderer::{Error, Material, Mesh, Object, Renderer};

use super::paint::{self, CORAL, CREAM, GOLD, NAVY, TEAL, hash, matte};
use super::shapes::{add_rod, object, placed, polar, smooth_surface};

const SEA_LEVEL: f32 = -0.9;
/// Each balloon's colours, place and size.
const BALLOONS: [([u32; 2], Vec3, f32); 3] = [
    ([CORAL, CREAM], vec3(28.0, 11.0, -32.0), 2.2),
    ([TEAL, CREAM], vec3(-19.0, 13.0, -52.0), 2.0),
    ([GOLD, NAVY], vec3(42.0, 20.0, -72.0), 1.9),
];

pub struct Seascape {
    fixed: Vec<Object>,
    /// Each balloon's envelope and basket.
    balloons: Vec<[Object; 2]>,
}

impl Seascape {
    pub fn load(renderer: &mut Renderer) -> Result<Self, Error> {
        let distant = |material| Material { casts_shadow: false, ..material };
        let fixed = vec![
            object(renderer, &sea(), distant(Material { roughness: 0.2, ..matte(0x0b6a86) }))?,
            object(renderer, &hills(), distant(matte(0x4f5578)))?,
        ];
        let basket = object(renderer, &basket(), distant(matte(0x5b3b28)))?;
        let mut balloons = Vec::new();
        for (colors, ..) in BALLOONS {
            let cloth =
                Material { unlit: 0.2, ..paint::textured(paint::gores(renderer, colors)?, 0.7) };
            balloons.push([object(renderer, &envelope(), distant(cloth))?, basket]);
        }
        Ok(Self { fixed, balloons })
    }

    pub fn pose(&self, time: f32, objects: &mut Vec<Object>) {
        objects.extend(&self.fixed);
        for (parts, (_, home, size)) in self.balloons.iter().zip(BALLOONS) {
            let drift = vec3((time * 0.08).sin() * 6.0, (time * 0.4 + home.x).sin() * 0.5, 0.0);
            let transform =
                placed(home + drift, Vec3::splat(size)) * Mat4::from_rotation_y(time * 0.1);
            objects.extend(parts.map(|part| Object { transform, ..part }));
        }
    }
}

/// Flat, with a swell in its normals that dies away with distance.
fn sea() -> Mesh {
    Mesh::surface(120, 56, |uv| {
        let radius = 7.8 * (uv.y * uv.y * 3.0 + uv.y * 1.3).exp();
        let point = polar(uv.x.fract(), radius, SEA_LEVEL);
        let swell =
            (radius * 2.4 + (uv.x * TAU * 9.0).sin() * 1.6).sin() * 0.045 * (1.0 - uv.y).powi(2);
        (point, polar(uv.x, swell, 1.0).normalize())
    })
}

fn hills() -> Mesh {
    const COUNT: u32 = 15;
    let mut hills = Mesh::default();
    for index in 0..COUNT {
        let phase = hash(index, 0) * TAU;
        let hill = smooth_surface(36, 8, |uv: Vec2| {
            let angle = uv.x * TAU;
            let ridges = 0.2 * (angle * 3.0 + phase).sin() + 0.1 * (angle * 7.0 - phase).sin();
            polar(
                uv.x.fract(),
                uv.y * (1.0 + ridges),
                (1.0 - uv.y).powf(1.3)
                    + 0.06 * (uv.y * 9.0 + angle * 2.0).sin() * uv.y * (1.0 - uv.y) * 4.0,
            )
        });
        let distance = 120.0 + 130.0 * hash(index, 1);
        let turns = (index as f32 + hash(index, 2)) / COUNT as f32;
        let (width, height) = (0.2 + 0.16 * hash(index, 3), 0.035 + 0.055 * hash(index, 4));
        hills.append(
            &hill,
            placed(polar(turns, distance, SEA_LEVEL - 0.2), vec3(width, height, width) * distance),
        );
    }
    hills
}

fn envelope() -> Mesh {
    smooth_surface(32, 16, |uv| {
        let angle = uv.y * PI * 0.92;
        let taper = (uv.y * 2.0 - 1.0).max(0.0).powi(2);
        polar(uv.x.fract(), angle.sin() * (1.0 - 0.2 * taper), angle.cos() - 0.4 * taper)
    })
}

fn basket() -> Mesh {
    let mut basket = Mesh::default();
    basket.append(&Mesh::cube(), placed(Vec3::Y * -1.78, vec3(0.22, 0.16, 0.22)));
    for turns in [0.125, 0.375, 0.625, 0.875] {
        add_rod(&mut basket, &[polar(turns, 0.14, -1.7), polar(turns, 0.2, -1.3)], 0.006);
    }
    basket
}
