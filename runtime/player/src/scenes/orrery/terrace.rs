//! The terrace: its floor, its arcade, and the wires above it. None of it moves.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec3, vec3};
use rgraph_renderer::{Error, Material, Mesh, Object, Renderer, srgb};

use super::paint::{self, CORAL, CREAM, GOLD, TEAL, matte};
use super::shapes::{add_rod, lathe, object, placed, polar, smooth_surface};

const FLOOR_RADIUS: f32 = 7.0;
const ARCADE_RADIUS: f32 = 6.4;
const COLUMN_HEIGHT: f32 = 2.7;
const COLUMNS: u32 = 9;
/// Where the first column stands and how far apart they are, in turns.
const FIRST_COLUMN: f32 = 0.29;
const COLUMN_STEP: f32 = 0.0575;
/// Where the festoons meet, above the orrery.
pub const MAST_TOP: Vec3 = vec3(0.0, 6.1, 0.0);
/// Where the two lamps stand, in turns, and how far out and up their bulbs are.
pub const LAMPS: [(f32, f32, f32); 2] = [(0.19, 5.3, 2.3), (0.85, 5.5, 2.3)];

fn column_turns(index: f32) -> f32 {
    FIRST_COLUMN + index * COLUMN_STEP
}

fn at_column(index: u32, height: f32) -> Vec3 {
    polar(column_turns(index as f32), ARCADE_RADIUS, height)
}

pub fn load(renderer: &mut Renderer) -> Result<Vec<Object>, Error> {
    let mosaic = paint::textured(paint::mosaic(renderer)?, 0.42);
    let bulb = Material::unlit(srgb(0xfff1c4));
    let (mut iron, mut bulbs) = (railings(), Mesh::default());
    let mut flags = [Mesh::default(), Mesh::default(), Mesh::default()];
    add_festoons(&mut iron, &mut bulbs, &mut flags);
    add_lamps(&mut iron, &mut bulbs);
    let [pots, trees] = cypresses();

    let mut parts = vec![
        (floor(), mosaic),
        (stonework(), matte(CREAM)),
        (iron, Material { roughness: 0.5, ..matte(0x232a38) }),
        (bulbs, bulb),
        (pots, matte(0xc4643f)),
        (trees, matte(0x3f7048)),
    ];
    let cloth =
        [CORAL, GOLD, TEAL].map(|color| Material { two_sided: true, unlit: 0.35, ..matte(color) });
    parts.extend(flags.into_iter().zip(cloth));
    parts.iter().map(|(mesh, material)| object(renderer, mesh, *material)).collect()
}

fn floor() -> Mesh {
    let mut floor =
        Mesh::surface(96, 12, |uv| (polar(uv.x.fract(), uv.y * FLOOR_RADIUS, 0.0), Vec3::Y));
    floor.vertices.iter_mut().for_each(|vertex| vertex.uv.x *= 16.0);
    floor
}

fn stonework() -> Mesh {
    let steps = [[7.0, 0.0], [7.0, -0.25], [7.5, -0.25], [7.5, -0.5], [8.0, -0.5], [8.0, -1.2]];
    let mut stone = lathe(96, &steps);
    let top = COLUMN_HEIGHT;
    let column = lathe(
        16,
        &[
            [0.0, top],
            [0.27, top],
            [0.27, top - 0.1],
            [0.15, top - 0.28],
            [0.18, 0.34],
            [0.25, 0.24],
            [0.25, 0.14],
            [0.31, 0.14],
            [0.31, 0.0],
        ],
    );
    for index in 0..COLUMNS {
        stone.append(&column, Mat4::from_translation(at_column(index, 0.0)));
    }
    for index in 0..COLUMNS - 1 {
        stone.append(&arch(index), Mat4::IDENTITY);
    }
    stone
}

/// The wall above one opening, with its cornice.
fn arch(index: u32) -> Mesh {
    const HALF_DEPTH: f32 = 0.17;
    const PIER: f32 = 0.07;
    const RISE: f32 = 0.95;
    const WALL_TOP: f32 = COLUMN_HEIGHT + RISE + 0.3;
    // The underside: a pier, a half circle, a pier.
    let underside = |u: f32| {
        let angle = ((u * 20.0 - 1.0) / 18.0).clamp(0.0, 1.0) * PI;
        let piers = (u * 20.0).min(1.0) + (u * 20.0 - 19.0).max(0.0);
        (PIER * piers + (0.5 - PIER) * (1.0 - angle.cos()), COLUMN_HEIGHT + RISE * angle.sin())
    };
    let section = |bottom: f32| {
        let (wall, cornice, top) = (HALF_DEPTH, HALF_DEPTH + 0.1, WALL_TOP + 0.12);
        [
            [cornice, top],
            [cornice, WALL_TOP],
            [wall, WALL_TOP],
            [wall, bottom],
            [-wall, bottom],
            [-wall, WALL_TOP],
            [-cornice, WALL_TOP],
            [-cornice, top],
            [cornice, top],
        ]
    };
    let mut arch = Mesh::default();
    for side in 0..8 {
        let strip = smooth_surface(20, 1, |uv| {
            let (along, bottom) = underside(uv.x);
            let [from, to] =
                [side, side + 1].map(|corner| glam::Vec2::from(section(bottom)[corner]));
            let point = from.lerp(to, uv.y);
            polar(column_turns(index as f32 + along), ARCADE_RADIUS + point.x, point.y)
        });
        arch.append(&strip, Mat4::IDENTITY);
    }
    for (end, facing) in
        [(0, -0.25), (COLUMNS - 2, 0.25)].into_iter().filter(|(end, _)| *end == index)
    {
        let column = end + u32::from(facing > 0.0);
        let turn = Mat4::from_rotation_y(column_turns(column as f32) * TAU);
        let middle = at_column(column, (COLUMN_HEIGHT + WALL_TOP + 0.16) / 2.0);
        let size = vec3(0.36, WALL_TOP + 0.16 - COLUMN_HEIGHT, 0.56);
        arch.append(&Mesh::cube(), Mat4::from_translation(middle) * turn * Mat4::from_scale(size));
    }
    arch
}

/// A lattice of thin diagonals between the columns.
fn railings() -> Mesh {
    const BARS: u32 = 7;
    let mut iron = Mesh::default();
    for index in 0..COLUMNS - 1 {
        let at =
            |share: f32, height| at_column(index, height).lerp(at_column(index + 1, height), share);
        for height in [0.15, 1.0] {
            add_rod(&mut iron, &[at(0.0, height), at(1.0, height)], 0.022);
        }
        for bar in 0..BARS {
            let [left, right] = [bar, bar + 1].map(|n| n as f32 / BARS as f32);
            add_rod(&mut iron, &[at(left, 0.15), at(right, 1.0)], 0.008);
            add_rod(&mut iron, &[at(right, 0.15), at(left, 1.0)], 0.008);
        }
    }
    iron
}

/// Sagging wires from the mast to the arcade, with bulbs and flags by turns.
fn add_festoons(iron: &mut Mesh, bulbs: &mut Mesh, flags: &mut [Mesh; 3]) {
    const SPANS: u32 = 14;
    const SAG: f32 = 0.55;
    let bulb = Mesh::sphere(8);
    for index in 0..COLUMNS {
        let anchor = at_column(index, COLUMN_HEIGHT + 1.4);
        let at =
            |share: f32| MAST_TOP.lerp(anchor, share) - Vec3::Y * SAG * 4.0 * share * (1.0 - share);
        let points: Vec<Vec3> = (0..=SPANS).map(|span| at(span as f32 / SPANS as f32)).collect();
        add_rod(iron, &points, 0.007);
        for (span, pair) in points.windows(2).enumerate().skip(2) {
            if index % 2 == 1 {
                bulbs.append(&bulb, placed(pair[0] - Vec3::Y * 0.05, Vec3::splat(0.045)));
            } else {
                let tip = pair[0].lerp(pair[1], 0.4) - Vec3::Y * 0.36;
                let flag =
                    smooth_surface(1, 1, |uv| pair[0].lerp(pair[1], uv.x * 0.75).lerp(tip, uv.y));
                flags[(span + index as usize) % 3].append(&flag, Mat4::IDENTITY);
            }
        }
    }
}

fn add_lamps(iron: &mut Mesh, bulbs: &mut Mesh) {
    let foot = lathe(12, &[[0.03, 0.5], [0.07, 0.42], [0.08, 0.08], [0.18, 0.0]]);
    let shade = lathe(12, &[[0.0, 0.3], [0.06, 0.22], [0.25, 0.06], [0.0, 0.16]]);
    for (turns, radius, height) in LAMPS {
        let (base, bulb) = (polar(turns, radius + 0.45, 0.0), polar(turns, radius, height));
        let crook = (0..=8).map(|step| {
            let (sine, cosine) = (step as f32 / 8.0 * PI).sin_cos();
            polar(turns, radius + 0.225 * (1.0 + cosine), height + 0.3 + 0.225 * sine)
        });
        add_rod(iron, &[base].into_iter().chain(crook).collect::<Vec<_>>(), 0.026);
        iron.append(&foot, Mat4::from_translation(base));
        iron.append(&shade, Mat4::from_translation(bulb));
        bulbs.append(&Mesh::sphere(12), placed(bulb, Vec3::splat(0.11)));
    }
}

/// The pots, and the trees in them.
fn cypresses() -> [Mesh; 2] {
    let pot = lathe(
        16,
        &[
            [0.0, 0.5],
            [0.34, 0.5],
            [0.34, 0.56],
            [0.4, 0.56],
            [0.4, 0.46],
            [0.36, 0.44],
            [0.26, 0.0],
        ],
    );
    let tree = smooth_surface(28, 28, |uv| {
        let tufts = (uv.x * TAU * 7.0 + (uv.y * 23.0).sin() * 2.0).sin() * (uv.y * 44.0).sin();
        polar(
            uv.x.fract(),
            (uv.y.powf(1.5) * PI).sin().max(0.0).powf(0.6) * (0.4 + 0.035 * tufts),
            1.0 - uv.y,
        )
    });
    let mut meshes = [Mesh::default(), Mesh::default()];
    for (turns, height) in [(0.245, 2.6), (0.795, 2.9)] {
        meshes[0].append(&pot, Mat4::from_translation(polar(turns, ARCADE_RADIUS, 0.0)));
        meshes[1].append(&tree, placed(polar(turns, ARCADE_RADIUS, 0.48), vec3(1.0, height, 1.0)));
    }
    meshes
}
