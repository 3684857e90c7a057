//! Scenes that upscalers are known to get wrong.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::proj::vulkan::perspective;
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use rgraph_player::scenes::{Scene, aspect};
use rgraph_renderer::{
    AlphaMode, Error, Material, Mesh, MeshId, Object, Renderer, Sky, Snapshot, Sprite, TextureId,
};

/// Whatever could leave a trail is red, as in the built-in scenes.
const RED: Vec3 = vec3(0.9, 0.02, 0.02);
const TEXTURE_SIDE: u32 = 128;

/// Fills a stage for a frame's number.
pub type Script = fn(&mut Stage, f32);

pub struct Scripted {
    script: Script,
    props: Props,
}

#[derive(Clone, Copy)]
struct Props {
    square: MeshId,
    cube: MeshId,
    /// Grey, with detail at every scale.
    plaster: TextureId,
    /// Diagonal wires, with holes between them.
    mesh: TextureId,
    /// White, fading out from its centre.
    puff: TextureId,
}

/// Cards before a camera at the origin. At every depth, the picture is 2 units high.
pub struct Stage {
    snapshot: Snapshot,
    props: Props,
}

impl Scripted {
    pub fn load(renderer: &mut Renderer, script: Script) -> Result<Self, Error> {
        let square = renderer.add_mesh(&Mesh::square())?;
        let cube = renderer.add_mesh(&Mesh::cube())?;
        let mut texture = |at: fn(u32, u32) -> [u8; 4]| {
            let texels = (0..TEXTURE_SIDE.pow(2)).map(|n| at(n % TEXTURE_SIDE, n / TEXTURE_SIDE));
            renderer.add_texture([TEXTURE_SIDE; 2], &texels.flatten().collect::<Vec<_>>())
        };
        let plaster = texture(|x, y| {
            let noise = |level: u32| {
                fastrand::Rng::with_seed(((x >> level) << 16 | (y >> level) << 4 | level).into())
                    .u8(..60)
            };
            let grey = (0..4).map(noise).sum();
            [grey, grey, grey, 255]
        })?;
        let mesh = texture(|x, y| {
            let on_wire = (x + y) % 16 < 3 || (x + TEXTURE_SIDE - y) % 16 < 3;
            [255, 255, 255, 255 * u8::from(on_wire)]
        })?;
        let puff = texture(|x, y| {
            let radius = (vec2(x as f32, y as f32) * 2.0 / TEXTURE_SIDE as f32 - 1.0).length();
            [255, 255, 255, (255.0 * (1.0 - radius)) as u8]
        })?;
        Ok(Self { script, props: Props { square, cube, plaster, mesh, puff } })
    }
}

impl Scene for Scripted {
    fn frame(&mut self, renderer: &mut Renderer, frame: u32) -> Result<Snapshot, Error> {
        let projection = perspective(1.0, aspect(renderer), 0.1, 100.0);
        let mut stage =
            Stage { snapshot: Snapshot::new(Mat4::IDENTITY, projection), props: self.props };
        stage.snapshot.sun.color = Vec3::ZERO;
        (self.script)(&mut stage, frame as f32);
        Ok(stage.snapshot)
    }
}

impl Stage {
    fn place(&self, center: Vec2, size: Vec2, angle: f32, depth: f32) -> Mat4 {
        let unit = depth / self.snapshot.projection.y_axis.y.abs();
        Mat4::from_translation((center * unit).extend(-depth))
            * Mat4::from_rotation_z(angle)
            * Mat4::from_scale((size * unit).extend(1.0))
    }

    fn add(&mut self, transform: Mat4, material: Material) -> &mut Object {
        let id = Some(self.snapshot.objects.len() as u64);
        self.snapshot.objects.push_mut(Object { id, mesh: self.props.square, transform, material })
    }

    fn card(&mut self, center: Vec2, size: Vec2, angle: f32, depth: f32, material: Material) {
        self.add(self.place(center, size, angle, depth), material);
    }

    fn plaster(&self, color: Vec3) -> Material {
        Material { texture: Some(self.props.plaster), ..Material::unlit(color) }
    }

    fn wall(&mut self, brightness: f32) {
        self.card(Vec2::ZERO, Vec2::splat(5.0), 0.1, 9.0, self.plaster(Vec3::splat(brightness)));
    }
}

/// An alpha-tested fence, with a card moving before it and one behind it.
pub fn fence(stage: &mut Stage, frame: f32) {
    stage.wall(1.0);
    let x = 0.03 * (frame - 56.0);
    stage.card(vec2(x, 0.4), Vec2::splat(0.5), 0.3, 7.0, Material::unlit(RED));
    stage.card(vec2(-x, -0.4), Vec2::splat(0.5), 0.6, 3.0, Material::unlit(RED));
    let wires = Material {
        texture: Some(stage.props.mesh),
        alpha_mode: AlphaMode::Mask { cutoff: 0.5 },
        ..Material::unlit(Vec3::splat(0.7))
    };
    for (x, y) in [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)] {
        stage.card(vec2(x, y), Vec2::ONE, 0.0, 5.0, wires);
    }
}

/// Bright wires on a dark ground, which are taken away at frame 52.
pub fn vanish(stage: &mut Stage, frame: f32) {
    stage.wall(0.02);
    for n in (0..8).map(|n| n as f32).filter(|_| frame < 52.0) {
        let size = vec2(0.004 + 0.001 * n, 1.6);
        stage.card(vec2(0.25 * n - 0.9, 0.0), size, 0.07 * n, 5.0, Material::unlit(RED));
    }
}

/// Still bars, from half a pixel to three wide, with red things passing behind them.
pub fn railing(stage: &mut Stage, frame: f32) {
    stage.wall(0.6);
    for (y, speed) in [(0.55, 0.008), (0.0, -0.025), (-0.55, 0.06)] {
        let center = vec2(speed * (frame - 56.0), y);
        stage.card(center, Vec2::splat(0.35), 0.4, 7.5, Material::unlit(RED));
    }
    for n in (0..40).map(|n| n as f32) {
        let size = vec2(0.004 * (1.0 + n % 6.0), 1.8);
        let material = Material::unlit(Vec3::splat(0.05 + 0.3 * (n % 3.0)));
        stage.card(vec2(0.06 * n - 1.2, 0.0), size, 0.01 * n, 5.0, material);
    }
}

/// Light that changes with no motion to tell of it, under a slow pan: shadows that sweep a wall,
/// and a panel that blinks.
pub fn shadows(stage: &mut Stage, frame: f32) {
    let wall = Material { texture: Some(stage.props.plaster), ..Material::matte(Vec3::ONE) };
    stage.card(Vec2::ZERO, Vec2::splat(4.0), 0.1, 6.0, wall);
    for (y, speed) in [(0.6, 0.004), (0.1, -0.015), (-0.4, 0.04)] {
        let center = vec2(speed * (frame - 56.0) - 0.6, y);
        stage.card(center, vec2(0.3, 0.35), 0.5, 5.0, Material::matte(vec3(0.1, 0.3, 0.6)));
    }
    let glow = if frame % 12.0 < 6.0 { 0.3 } else { 1.0 };
    stage.card(vec2(0.8, -0.7), Vec2::splat(0.3), 0.0, 5.9, stage.plaster(Vec3::splat(glow)));
    stage.snapshot.sun.color = Vec3::splat(3.0);
    stage.snapshot.sun.direction = vec3(-1.5, 0.2, 1.0).normalize();
    stage.snapshot.view_projection *= Mat4::from_rotation_y(0.0011 * (frame - 56.0));
}

/// Thin dark poles that move fast before a bright sky.
pub fn pole(stage: &mut Stage, frame: f32) {
    stage.snapshot.sky = Sky { zenith: Vec3::ONE, horizon: Vec3::splat(2.0), ..Sky::default() };
    for n in (0..4).map(|n| n as f32) {
        let center = vec2(0.047 * (frame - 56.0) + 0.4 * n - 0.6, 0.0);
        let size = vec2(0.008 + 0.006 * n, 1.8);
        stage.card(center, size, 0.05 * n, 4.0, Material::unlit(Vec3::splat(0.01)));
    }
}

/// Soft, blended particles that rise before a wall.
pub fn smoke(stage: &mut Stage, frame: f32) {
    stage.wall(1.0);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let age = (random.f32() + frame / 90.0).fract();
        let center = vec2((random.f32() - 0.5) * (0.4 + 2.0 * age), 1.8 * age - 0.9);
        stage.snapshot.sprites.push(Sprite {
            transform: stage.place(center, Vec2::splat(0.05 + 0.5 * age), 0.0, 5.0),
            color: vec3(1.0, 0.8, 0.5).lerp(Vec3::splat(0.2), age.sqrt()),
            opacity: 1.0 - age,
            ..Sprite::new(Some(stage.props.puff), Vec3::ZERO, Vec2::ONE)
        });
    }
}

/// White specks, from half a pixel to three wide, on a dim wall under a slow pan.
pub fn highlights(stage: &mut Stage, frame: f32) {
    stage.wall(0.2);
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..150 {
        let center = 2.0 * vec2(random.f32(), random.f32()) - 1.0;
        let size = Vec2::splat(0.004 + 0.02 * random.f32());
        stage.card(center, size, 0.5, 8.9, Material::unlit(Vec3::ONE));
    }
    stage.snapshot.view_projection *= Mat4::from_rotation_y(0.0015 * (frame - 56.0));
}

/// A turn so fast that a tenth of the picture comes from off screen in every frame.
pub fn whip(stage: &mut Stage, frame: f32) {
    for side in 0..4 {
        let wall = stage.place(Vec2::ZERO, vec2(3.7, 1.5), 0.1, 6.0);
        stage.add(Mat4::from_rotation_y(side as f32 * FRAC_PI_2) * wall, stage.plaster(Vec3::ONE));
    }
    stage.snapshot.view_projection *= Mat4::from_rotation_y(0.13 * frame);
}

/// Slanted edges, whose anti-aliasing must survive a camera that moves sideways and forwards.
pub fn drift(stage: &mut Stage, frame: f32) {
    stage.wall(0.3);
    for n in (0..9).map(|n| n as f32) {
        let center = vec2(0.7 * (n % 3.0 - 1.0), 0.6 * ((n / 3.0).floor() - 1.0));
        let material = Material::unlit(vec3(0.9, 0.1 * n, 0.9 - 0.1 * n));
        stage.card(center, vec2(0.5, 0.3), 0.04 + 0.09 * n, 4.0 + 0.4 * n, material);
    }
    let moved = (frame - 56.0) * vec3(0.011, 0.004, 0.02);
    stage.snapshot.view_projection *= Mat4::from_translation(moved);
}

/// Small additive sparks that fly before a dim wall.
pub fn sparks(stage: &mut Stage, frame: f32) {
    stage.wall(0.15);
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..120 {
        let age = (random.f32() + frame / 50.0).fract();
        let thrown = vec2(2.0 * random.f32() - 1.0, 2.4 + random.f32());
        let center = thrown * age - vec2(0.0, 0.8 + 2.0 * age * age);
        stage.snapshot.sprites.push(Sprite {
            transform: stage.place(center, Vec2::splat(0.02 + 0.06 * random.f32()), 0.0, 5.0),
            color: vec3(1.0, 0.6, 0.2),
            opacity: 1.0 - age,
            additive: true,
            ..Sprite::new(Some(stage.props.puff), Vec3::ZERO, Vec2::ONE)
        });
    }
}

/// A slow orbit of a lit, red figure that walks on the spot.
pub fn figure(stage: &mut Stage, frame: f32) {
    let floor = Mat4::from_rotation_x(-FRAC_PI_2) * Mat4::from_scale(Vec3::splat(12.0));
    stage.add(floor, Material { unlit: 0.0, ..stage.plaster(Vec3::ONE) });
    let swing = 0.6 * (0.1 * frame).sin();
    let (leg, arm) = (vec3(0.15, 0.85, 0.17), vec3(0.09, 0.7, 0.1));
    for (joint, size, angle) in [
        (vec3(0.0, 1.82, 0.0), Vec3::splat(0.25), 0.1 * swing),
        (vec3(0.0, 1.52, 0.0), vec3(0.42, 0.68, 0.22), 0.0),
        (vec3(-0.12, 0.87, 0.0), leg, swing),
        (vec3(0.12, 0.87, 0.0), leg, -swing),
        (vec3(-0.28, 1.5, 0.0), arm, -swing),
        (vec3(0.28, 1.5, 0.0), arm, swing),
    ] {
        let hanging = Mat4::from_scale(size) * Mat4::from_translation(Vec3::NEG_Y * 0.5);
        let transform = Mat4::from_translation(joint) * Mat4::from_rotation_x(angle) * hanging;
        stage.add(transform, Material::matte(RED)).mesh = stage.props.cube;
    }
    stage.snapshot.sun.color = Vec3::splat(1.5);
    stage.snapshot.view_projection *= Mat4::from_translation(vec3(0.0, -1.0, -2.6))
        * Mat4::from_rotation_x(0.2)
        * Mat4::from_rotation_y(0.006 * frame + 0.5);
}
