//! One of everything that moves in its own way, on a plaza that the camera drifts past.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::camera::rh::proj::vulkan::perspective;
use glam::camera::rh::view::look_at_mat4;
use glam::{IVec2, Mat4, Quat, Vec2, Vec3, vec2, vec3};
use rgraph_renderer::{
    Error, Influence, Material, Mesh, MeshId, MotionDomain, Object, Pose, Renderer, Skin, Snapshot,
    Sprite, TextSize, TextureId, Ui, srgb,
};

use super::{Scene, aspect, seconds, simulation_time, texture};

const JOINTS: u32 = 6;
const TENTACLE_HEIGHT: f32 = 2.6;
const SPARKS: u32 = 90;
const BRAZIER: Vec3 = vec3(2.3, 0.5, 1.2);
const MONITOR_SIZE: [u32; 2] = [192, 128];
const PANEL_SIZE: [u32; 2] = [160, 80];

pub struct Domains {
    cube: MeshId,
    square: MeshId,
    cylinder: MeshId,
    ring: MeshId,
    tentacle: MeshId,
    flag: MeshId,
    tiles: TextureId,
    stripes: TextureId,
    spark: TextureId,
    monitor: TextureId,
    panel: TextureId,
}

impl Domains {
    pub fn load(renderer: &mut Renderer) -> Result<Self, Error> {
        let (tentacle, skin) = tentacle();
        let grey = |level: u8| [level, level, level, u8::MAX];
        Ok(Self {
            cube: renderer.add_mesh(&Mesh::cube())?,
            square: renderer.add_mesh(&Mesh::square())?,
            cylinder: renderer.add_mesh(&Mesh::cylinder(20))?,
            ring: renderer.add_mesh(&Mesh::torus(0.3, 28, 12))?,
            tentacle: renderer.add_skinned_mesh(&tentacle, &skin)?,
            flag: renderer.add_mesh(&flag(0.0))?,
            tiles: texture(renderer, |x, y| {
                grey(if (x / 4 + y / 4) % 2 == 0 { 205 } else { 245 })
            })?,
            stripes: texture(renderer, |_, y| grey(if y / 6 % 2 == 0 { 255 } else { 130 }))?,
            spark: texture(renderer, |x, y| {
                let nearness = 1.0 - (x as f32 - 31.5).hypot(y as f32 - 31.5) / 32.0;
                [255, 255, 255, (nearness.max(0.0).powi(2) * 255.0) as u8]
            })?,
            monitor: renderer.add_view(MONITOR_SIZE)?,
            panel: renderer.add_view(PANEL_SIZE)?,
        })
    }

    /// All but what the player holds.
    fn world(&self, time: f32, view: Mat4, aspect: f32) -> Snapshot {
        let mut snapshot = Snapshot::new(view, perspective(0.85, aspect, 0.1, 100.0));
        snapshot.sun.shadow_radius = 7.0;
        let matte = |color| Material::matte(srgb(color));
        let still = |material| Material { domain: MotionDomain::StaticWorld, ..material };
        let striped =
            |color| Material { texture: Some(self.stripes), two_sided: true, ..matte(color) };
        let upright = |at, size| placed(at, size, Quat::IDENTITY);

        let floor = placed(Vec3::ZERO, Vec3::splat(14.0), Quat::from_rotation_x(-FRAC_PI_2));
        let (iron, pole) = (still(matte(0x2b3245)), vec3(-3.6, 0.0, -1.0));
        for (mesh, transform, material) in [
            (self.square, floor, still(Material { texture: Some(self.tiles), ..matte(0x8fa3b8) })),
            (self.cylinder, upright(pole, vec3(0.04, 3.0, 0.04)), iron),
            (self.cylinder, upright(BRAZIER.with_y(0.0), vec3(0.3, BRAZIER.y, 0.3)), iron),
            (self.cube, upright(vec3(2.4, 1.75, -2.06), vec3(2.85, 1.95, 0.1)), iron),
            (self.cube, upright(vec3(2.4, 0.4, -2.06), vec3(0.2, 0.8, 0.1)), iron),
        ] {
            snapshot.objects.push(Object { id: None, mesh, transform, material });
        }

        let tumble = Quat::from_rotation_y(1.3 * time) * Quat::from_rotation_x(1.1);
        let ring =
            placed(vec3(-2.2, 1.0 + 0.2 * (2.0 * time).sin(), 1.3), Vec3::splat(0.55), tumble);
        add(
            &mut snapshot,
            self.ring,
            ring,
            Material { metalness: 0.7, roughness: 0.35, ..matte(0xffc46b) },
        );

        let object = add(&mut snapshot, self.tentacle, Mat4::IDENTITY, striped(0x2fc7a5));
        snapshot.poses.push(Pose { object, palette: palette(time), ..Pose::default() });
        let object = add(
            &mut snapshot,
            self.flag,
            Mat4::from_translation(pole.with_y(2.95)),
            striped(0xf0604d),
        );
        snapshot.poses.push(Pose { object, vertices: flag(time).vertices, ..Pose::default() });

        let showing = |texture| Material { texture: Some(texture), ..Material::unlit(Vec3::ONE) };
        let screen = upright(vec3(2.4, 1.75, -2.0), vec3(2.7, 1.8, 1.0));
        add(&mut snapshot, self.square, screen, showing(self.monitor));
        let sway = Quat::from_rotation_y(0.3 + 0.25 * time.sin());
        let panel = placed(vec3(-0.9, 0.55, 2.4), vec3(1.3, 0.65, 1.0), sway);
        add(
            &mut snapshot,
            self.square,
            panel,
            Material { domain: MotionDomain::InWorldGui, ..showing(self.panel) },
        );

        let facing = Quat::from_mat4(&view).inverse();
        snapshot.sprites.extend((0..SPARKS).map(|index| {
            let age = (0.6 * time + index as f32 / SPARKS as f32).fract();
            let drift = Vec2::from_angle(index as f32 * 2.4)
                * (0.1 + 0.5 * age)
                * (index as f32 * 0.37).fract();
            let at = BRAZIER + vec3(drift.x, 1.5 * age, drift.y);
            Sprite {
                transform: placed(at, Vec3::splat(0.34 - 0.26 * age), facing),
                color: vec3(1.0, 0.3 - 0.25 * age, 0.01),
                opacity: 1.0 - age,
                additive: true,
                ..Sprite::new(Some(self.spark), at, Vec2::ONE)
            }
        }));
        snapshot
    }
}

impl Scene for Domains {
    fn frame(&mut self, renderer: &mut Renderer, frame: u32) -> Result<Snapshot, Error> {
        let time = seconds(frame);
        let circling = Quat::from_rotation_y(0.4 * time - 1.0) * vec3(0.0, 3.6, 6.0);
        let remote = look_at_mat4(circling, Vec3::Y, Vec3::Y);
        renderer.render_view(self.monitor, &self.world(time, remote, 1.5))?;
        renderer.render_view(self.panel, &Snapshot::ui_only(panel(frame)))?;

        let view = look_at_mat4(vec3(0.8 * (0.5 * time).sin(), 2.0, 6.6), Vec3::Y * 1.2, Vec3::Y);
        let mut snapshot = self.world(time, view, aspect(renderer));
        snapshot.time = Some(simulation_time(frame));
        // A lance, so long that it would end in the floor if it had the world's depths.
        let bob = Vec2::from_angle(3.0 * time) * 0.015;
        let held = view.inverse()
            * placed((vec2(0.42, -0.2) + bob).extend(-0.7), Vec3::ONE, Quat::from_rotation_x(-1.8));
        for (mesh, along, size, color) in [
            (self.cylinder, -0.4, vec3(0.035, 6.4, 0.035), 0x7a4bd1),
            (self.ring, 0.3, Vec3::splat(0.07), 0xffc46b),
        ] {
            let material = Material {
                domain: MotionDomain::ViewModel,
                casts_shadow: false,
                ..Material::matte(srgb(color))
            };
            add(
                &mut snapshot,
                mesh,
                held * placed(Vec3::Y * along, size, Quat::IDENTITY),
                material,
            );
        }
        Ok(snapshot)
    }
}

fn placed(at: Vec3, size: Vec3, turn: Quat) -> Mat4 {
    Mat4::from_scale_rotation_translation(size, turn, at)
}

/// Adds an object whose id is its place in the list, and gives that place.
fn add(snapshot: &mut Snapshot, mesh: MeshId, transform: Mat4, material: Material) -> usize {
    let place = snapshot.objects.len();
    snapshot.objects.push(Object { id: Some(place as u64), mesh, transform, material });
    place
}

/// A cone on the origin, each of whose vertices lies between two joints of a chain.
fn tentacle() -> (Mesh, Skin) {
    let mesh = Mesh::surface(16, 30, |uv| {
        let (sine, cosine) = (uv.x.fract() * TAU).sin_cos();
        let outward = vec3(sine, 0.0, cosine);
        (outward * 0.4 * uv.y.powf(0.7) + Vec3::Y * TENTACLE_HEIGHT * (1.0 - uv.y), outward)
    });
    let influences = mesh.vertices.iter().flat_map(|vertex| {
        let along = (1.0 - vertex.uv.y) * (JOINTS - 1) as f32;
        let below = (along as u32).min(JOINTS - 2);
        [below, below + 1]
            .map(|joint| Influence { joint, weight: 1.0 - (along - joint as f32).abs() })
    });
    let skin = Skin { influences: influences.collect() };
    (mesh, skin)
}

fn palette(time: f32) -> Vec<Mat4> {
    let bend = |parent: &mut Mat4, joint: u32| {
        let pivot = Mat4::from_translation(
            Vec3::Y * TENTACLE_HEIGHT * (joint as f32 - 0.5) / (JOINTS - 1) as f32,
        );
        let angle = 0.09 * joint as f32 * (2.2 * time - 0.8 * joint as f32).sin();
        *parent *= pivot * Mat4::from_rotation_z(angle) * pivot.inverse();
        Some(*parent)
    };
    (0..JOINTS).scan(Mat4::IDENTITY, bend).collect()
}

/// It hangs from the origin, and flies along x.
fn flag(time: f32) -> Mesh {
    let at = |uv: Vec2| {
        let wave = 0.22 * uv.x * (7.0 * uv.x + 2.0 * uv.y - 5.0 * time).sin();
        vec3(1.9 * uv.x, -1.1 * uv.y + 0.3 * wave, wave)
    };
    Mesh::surface(24, 10, |uv| {
        let [along, down] = [Vec2::X, Vec2::Y].map(|axis| at(uv + 0.01 * axis) - at(uv));
        (at(uv), down.cross(along).normalize())
    })
}

fn panel(frame: u32) -> Ui {
    let (mut ui, size) = (Ui::default(), Vec2::from(PANEL_SIZE.map(|side| side as f32)));
    ui.fill(Vec2::ZERO, size, 0.0, 0x101a2cff);
    ui.text(
        IVec2::new(12, 10),
        TextSize::Large,
        0xf6f1e6ff,
        &format!("tick {:04}", frame % 10_000),
    );
    ui.fill(vec2(12.0, 50.0), vec2(16.0 + (frame % 120) as f32, 16.0), 8.0, 0xf2b441ff);
    ui
}
