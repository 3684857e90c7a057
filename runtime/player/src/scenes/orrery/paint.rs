//! The scene's colours, and its textures, which are computed.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2};
use rgraph_renderer::{Error, Material, Renderer, TextureId, srgb};

pub const CREAM: u32 = 0xf3e6cf;
pub const CORAL: u32 = 0xe2583e;
pub const GOLD: u32 = 0xf2b441;
pub const TEAL: u32 = 0x1f8f96;
pub const NAVY: u32 = 0x1f3a5f;

pub fn matte(color: u32) -> Material {
    Material::matte(srgb(color))
}

pub fn brass() -> Material {
    Material { metalness: 0.85, roughness: 0.32, ..matte(0xffc46b) }
}

pub fn textured(texture: TextureId, roughness: f32) -> Material {
    Material { texture: Some(texture), roughness, ..Material::matte(Vec3::ONE) }
}

/// A repeatable number from 0 to 1.
pub fn hash(a: u32, b: u32) -> f32 {
    let mixed =
        (a.wrapping_mul(0x9e37_79b1) ^ b.wrapping_mul(0x85eb_ca6b)).wrapping_add(0x1234_5679);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ (mixed >> 13)).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}

/// The display's red, green and blue, from 0 to 255.
fn channels(color: u32) -> Vec3 {
    Vec3::from_slice(&color.to_be_bytes().map(f32::from)[1..])
}

fn texture(
    renderer: &mut Renderer,
    [width, height]: [u32; 2],
    at: impl Fn(Vec2) -> Vec3,
) -> Result<TextureId, Error> {
    let texels: Vec<u8> = (0..width * height)
        .map(|index| vec2((index % width) as f32, (index / width) as f32))
        .map(|texel| (texel + 0.5) / vec2(width as f32, height as f32))
        .flat_map(|uv| at(uv).extend(255.0).to_array().map(|channel| channel as u8))
        .collect();
    renderer.add_texture([width, height], &texels)
}

/// Rings of tiles: u is a sixteenth of a turn, and v runs from the centre to the rim.
pub fn mosaic(renderer: &mut Renderer) -> Result<TextureId, Error> {
    const RINGS: f32 = 24.0;
    const JOINT: f32 = 0.035;
    texture(renderer, [256, 1024], |uv| {
        let ring = (uv.y * RINGS) as u32;
        let count = (ring / 4 + 1) as f32;
        let cell = vec2(uv.x * count + (ring % 2) as f32 * 0.5, uv.y * RINGS);
        let (column, within) = (cell.x as u32 % count as u32, cell.fract());
        let from_axis = (uv.x - 0.5).abs() * 2.0;
        let diamond = (within - 0.5).abs().element_sum() < 0.5;
        let color = match ring {
            0..11 if from_axis < (11.0 - cell.y) / 6.0 => [GOLD, CREAM][usize::from(uv.x < 0.5)],
            0..11 | 20 => NAVY,
            11 | 14 => CREAM,
            12 | 13 if diamond => CREAM,
            12 | 13 => TEAL,
            15..=18 => 0xd9825b,
            _ => CREAM,
        };
        let edge = within.min(1.0 - within).min_element();
        let shade = if edge < JOINT { 0.72 } else { 0.92 + 0.08 * hash(ring, column) };
        channels(color) * shade
    })
}

/// Upright stripes, for a balloon.
pub fn gores(renderer: &mut Renderer, colors: [u32; 2]) -> Result<TextureId, Error> {
    texture(renderer, [128, 128], |uv| channels(colors[(uv.x * 16.0) as usize % 2]))
}

/// Wavy level bands, for a planet.
pub fn bands(renderer: &mut Renderer, colors: [u32; 2]) -> Result<TextureId, Error> {
    texture(renderer, [128, 128], |uv| {
        let latitude = uv.y + 0.018 * (uv.x * TAU * 3.0 + uv.y * 9.0).sin();
        let wave = (latitude * 31.0).sin() + 0.6 * (latitude * 73.0).sin();
        channels(colors[0]).lerp(channels(colors[1]), (wave * 0.9 + 0.3).clamp(0.0, 1.0))
    })
}
