//! `Renderer`, in all of its modes.

use std::num::NonZeroU32;

use glam::{IVec2, Mat4, Vec2, Vec3, vec2, vec3};
use rgraph_graphs::{off, temporal};
use rgraph_host::Gpu;
use rgraph_player::scenes::{BuiltIn, Scene, simulation_time};
use rgraph_quality::Image;
use rgraph_renderer::{
    DebugView, Error, FinishedFrame, Light, Material, Mesh, MeshId, Object, PixelRect, Renderer,
    RendererConfig, Resolve, Snapshot, TemporalMode, TextSize, TextureId, UiImage, UiVertex,
    Visibility,
};

use crate::subject::{Change, Deck, Dice, LIKE_EXTENT, Result, Subject, refused};

const MOST_PROPS: usize = 6;
const VISIBILITIES: [Visibility; 3] =
    [Visibility::Direct, Visibility::Frustum, Visibility::Occlusion];

const CHANGES: &[Change<Forward>] = &[
    ("resize", 4, |it, dice| it.configure(|config| config.output_extent = dice.extent())),
    ("resize to 0", 1, |it, dice| {
        refused(it.configure(|config| config.output_extent = dice.empty_extent()))
    }),
    ("mode and scale", 4, |it, dice| {
        let upscale = (TemporalMode::Upscale, 0.5 + 0.49 * dice.f64());
        let mode = dice.pick(&[(TemporalMode::Off, 1.0), (TemporalMode::Taa, 1.0), upscale]);
        it.configure(|config| (config.temporal_mode, config.render_scale) = mode)
    }),
    ("dynamic resolution", 2, |it, dice| {
        it.configure(|RendererConfig { dynamic_resolution: dynamic, .. }| {
            // No frame meets the first budget, and every frame the second.
            (dynamic.enabled, dynamic.budget_ms) = (dice.bool(), dice.pick(&[0.001, 10_000.0]));
            (dynamic.raise_streak, dynamic.native_captures) = (2, dice.bool());
        })
    }),
    ("visibility", 2, |it, dice| {
        it.configure(|config| config.visibility = dice.pick(&VISIBILITIES))
    }),
    ("resolve and debug view", 1, |it, dice| {
        it.configure(|config| {
            config.resolve = dice.pick(&[Resolve::Temporal, Resolve::Temporal, Resolve::Spatial]);
            config.debug_view = dice.pick(DebugView::ALL);
        })
    }),
    ("shadow size", 1, |it, dice| it.configure(|config| config.shadow_size = dice.u32(64..=160))),
    ("fallback", 1, |it, dice| {
        it.configure(|config| {
            config.allowed_capabilities.compute = dice.u32(..4) > 0;
            config.allow_hzb = dice.u32(..4) > 0;
        })
    }),
    ("cut", 2, |it, _| it.render(|snapshot| snapshot.camera_cut = true).map(drop)),
    ("capture", 2, |it, dice| {
        it.renderer.begin_frame(dice.bool())?;
        it.render(|snapshot| (snapshot.capture, snapshot.readback) = (true, true)).map(drop)
    }),
    ("velocity readback", 1, |it, _| it.render(|snapshot| snapshot.read_velocity = true).map(drop)),
    ("menu", 1, |it, _| it.render(|snapshot| snapshot.ui_only = true).map(drop)),
    ("asset added", 2, |it, dice| it.add_prop(dice)),
    ("asset removed", 2, |it, dice| match it.props.len() {
        0 => Ok(()),
        count => it.remove_prop(dice.usize(..count)),
    }),
    ("other scene", 1, |it, dice| {
        it.busy_frames = dice.u32(1..8);
        Ok(())
    }),
    ("skipped frames", 1, |it, dice| {
        it.clock += dice.u32(1..20);
        Ok(())
    }),
    ("refused frame", 1, |it, _| {
        refused(it.render(|snapshot| snapshot.objects.extend_from_within(..)))
    }),
    ("stale frame", 1, |it, _| {
        let request = it.renderer.begin_frame(false)?.resolve_request();
        it.renderer.invalidate_history();
        it.render(|snapshot| snapshot.resolve_request = Some(request)).map(drop)
    }),
    ("no memory", 1, |it, dice| {
        let limit = it.renderer.memory_bytes() + dice.u64(..1 << 20);
        it.configure(|config| {
            (config.memory_limit, config.output_extent) = (Some(limit), dice.extent())
        })?;
        let failure = it.render(|_| {}).err().filter(|it| !it.to_string().starts_with("no memory"));
        it.configure(|config| config.memory_limit = None)?;
        failure.map_or(Ok(()), Err)
    }),
    ("refused reload", 1, |it, dice| {
        // SAFETY: the only whole bundles are the embedded ones.
        refused(unsafe { it.renderer.reload_shaders(&[&dice.bad_bundle(off::BUNDLE)]) })
    }),
];

/// Things that come and go together.
struct Prop {
    id: u64,
    mesh: MeshId,
    texture: TextureId,
    icon: UiImage,
    at: Vec3,
}

pub struct Forward {
    renderer: Renderer,
    /// A plain scene, and one with poses, sprites and child views.
    scenes: [Box<dyn Scene>; 2],
    /// The frames that the second has left.
    busy_frames: u32,
    props: Vec<Prop>,
    clock: u32,
    reloads: usize,
    deck: Deck,
}

fn like_config(validate: bool) -> RendererConfig {
    let jitter_phases = Some(NonZeroU32::MIN);
    RendererConfig { validate, jitter_phases, shadow_size: 128, ..RendererConfig::new(LIKE_EXTENT) }
}

impl Forward {
    pub fn new(validate: bool) -> Result<Self> {
        let mut renderer = Renderer::new(like_config(validate))?;
        let scenes = [BuiltIn::Orbit.load(&mut renderer)?, BuiltIn::Domains.load(&mut renderer)?];
        let (busy_frames, props, clock, reloads, deck) = Default::default();
        Ok(Self { renderer, scenes, busy_frames, props, clock, reloads, deck })
    }

    fn configure(&mut self, change: impl FnOnce(&mut RendererConfig)) -> Result<()> {
        let mut config = self.renderer.config();
        change(&mut config);
        Ok(self.scenes.iter_mut().try_for_each(|it| it.configure(&mut self.renderer, config))?)
    }

    fn add_prop(&mut self, dice: &mut Dice) -> Result<()> {
        if self.props.len() == MOST_PROPS {
            self.remove_prop(0)?;
        }
        let extent = [dice.u32(1..48), dice.u32(1..48)];
        let texel = |_| [dice.u8(..), dice.u8(..), dice.u8(..), u8::MAX];
        let texels: Vec<u8> = (0..extent[0] * extent[1]).flat_map(texel).collect();
        let texture = if dice.u32(..4) == 0 {
            let view = self.renderer.add_view(extent)?;
            self.renderer.render_view(view, &Snapshot::flat(Vec2::ONE, Vec3::X))?;
            view
        } else {
            self.renderer.add_texture(extent, &texels)?
        };
        self.props.push(Prop {
            id: dice.u64(1 << 32..),
            mesh: self.renderer.add_mesh(&Mesh::sphere(dice.u32(4..12)))?,
            texture,
            icon: UiImage::new(extent, texels)?,
            at: vec3(4.0 * dice.f32() - 2.0, 0.5 + dice.f32(), 2.0),
        });
        Ok(())
    }

    fn remove_prop(&mut self, at: usize) -> Result<()> {
        let Prop { mesh, texture, .. } = self.props.remove(at);
        self.renderer.remove_mesh(mesh)?;
        Ok(self.renderer.remove_texture(texture)?)
    }

    fn snapshot(&mut self) -> std::result::Result<Snapshot, Error> {
        let scene = &mut self.scenes[usize::from(self.busy_frames > 0)];
        let mut snapshot = scene.frame(&mut self.renderer, self.clock)?;
        snapshot.time = Some(simulation_time(self.clock));
        let whole = PixelRect::covering(self.renderer.config().output_extent);
        for (place, &Prop { id, mesh, texture, ref icon, at }) in self.props.iter().enumerate() {
            let transform = Mat4::from_translation(at) * Mat4::from_scale(Vec3::splat(0.3));
            let material = Material { texture: Some(texture), ..Material::matte(Vec3::ONE) };
            snapshot.objects.push(Object { id: Some(id), mesh, transform, material });
            let (position, color, casts_shadow) = (at + Vec3::Y, Vec3::ONE, false);
            snapshot.lights.push(Light { position, color, range: 3.0, cone: None, casts_shadow });
            let corner = |uv: Vec2| {
                let position = 8.0 * (uv + vec2(place as f32, 0.0));
                UiVertex { position, uv, color: u32::MAX }
            };
            snapshot.ui.triangles(icon, whole, [[Vec2::ZERO, Vec2::X, Vec2::Y].map(corner)]);
        }
        snapshot.ui.text(IVec2::new(0, 8), TextSize::Small, u32::MAX, &self.clock.to_string());
        Ok(snapshot)
    }

    fn render(&mut self, change: impl FnOnce(&mut Snapshot)) -> Result<Vec<FinishedFrame>> {
        let mut snapshot = self.snapshot()?;
        change(&mut snapshot);
        (self.clock, self.busy_frames) = (self.clock + 1, self.busy_frames.saturating_sub(1));
        Ok(self.renderer.render(&snapshot)?)
    }

    /// The second frame of the busy scene, from a cut.
    fn shot(&mut self) -> Result<Image> {
        (self.clock, self.busy_frames) = (0, 2);
        self.render(|snapshot| (snapshot.camera_cut, snapshot.read_velocity) = (true, true))?;
        self.render(|snapshot| snapshot.readback = true)?;
        let picture = self.renderer.finish()?.pop().and_then(|frame| frame.picture);
        Ok(Image::of(&picture.ok_or("a picture is missing")?))
    }
}

impl Subject for Forward {
    fn name(&self) -> &'static str {
        "Renderer"
    }

    fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    fn draw(&mut self, dice: &mut Dice) -> (&'static str, usize) {
        self.deck.draw(CHANGES, dice)
    }

    fn change(&mut self, change: usize, dice: &mut Dice) -> Result<()> {
        CHANGES[change].2(self, dice)
    }

    fn frame(&mut self) -> Result<()> {
        self.render(|_| {}).map(drop)
    }

    fn reload(&mut self) -> Result<()> {
        self.reloads += 1;
        let bundle = [off::BUNDLE, temporal::BUNDLE][self.reloads % 2];
        // SAFETY: it is an embedded bundle.
        Ok(unsafe { self.renderer.reload_shaders(&[bundle]) }?)
    }

    fn settle(&mut self) -> Result<Vec<Image>> {
        self.configure(|config| *config = like_config(config.validate))?;
        // They push out all others.
        let mut dice = Dice::new(0, 2);
        (0..MOST_PROPS).try_for_each(|_| self.add_prop(&mut dice))?;
        // The scene's views show each other's last pictures.
        self.shot()?;
        let (off, taa) = ((TemporalMode::Off, 1.0), (TemporalMode::Taa, 1.0));
        let modes = [off, off, off, taa, taa, (TemporalMode::Upscale, 0.67)];
        let mut pictures = Vec::new();
        for (mode, &visibility) in modes.into_iter().zip(VISIBILITIES.iter().cycle()) {
            self.configure(|config| {
                ((config.temporal_mode, config.render_scale), config.visibility) =
                    (mode, visibility);
            })?;
            pictures.push(self.shot()?);
        }
        self.configure(|config| config.jitter_phases = None)?;
        Ok(pictures)
    }

    fn close(self: Box<Self>) -> Result<()> {
        Ok(self.renderer.close()?)
    }
}
