//! `ReservoirRenderer`.

use std::num::{NonZeroU32, NonZeroUsize};

use glam::{Mat4, Vec3, vec2, vec3};
use rgraph_graphs::reservoir::BUNDLE;
use rgraph_host::Gpu;
use rgraph_player::tubes::Tubes;
use rgraph_quality::Image;
use rgraph_reservoir::{
    Budget, DebugView, Material, Producer, ReservoirConfig, ReservoirFrame, ReservoirRenderer,
    TubeField,
};

use crate::subject::{Change, Deck, Dice, LIKE_EXTENT, Result, Subject, refused};

const COLUMNS: NonZeroUsize = NonZeroUsize::new(4).expect("it is not zero");

const CHANGES: &[Change<Reservoir>] = &[
    ("resize", 3, |it, dice| it.configure(|config| config.output_extent = dice.extent())),
    ("resize to 0", 1, |it, dice| {
        refused(it.configure(|config| config.output_extent = dice.empty_extent()))
    }),
    ("budget", 1, |it, dice| {
        let budget = Budget::of(dice.u32(1..4000));
        it.configure(|config| config.budget = dice.bool().then_some(budget))
    }),
    ("debug view", 1, |it, dice| {
        it.configure(|config| config.debug_view = dice.bool().then(|| dice.pick(DebugView::ALL)))
    }),
    ("producers", 2, |it, dice| {
        it.shown = [(); 3].map(|()| dice.bool());
        Ok(())
    }),
    ("cut", 1, |it, _| it.render(|frame| frame.camera_cut = true)),
    ("capture", 1, |it, _| it.render(|frame| frame.readback = true)),
    ("refused frame", 1, |it, _| refused(it.render(|frame| frame.view = Mat4::ZERO))),
    ("refused reload", 1, |it, dice| {
        // SAFETY: the only whole bundles are the embedded ones.
        refused(unsafe { it.renderer.reload_shaders(&dice.bad_bundle(BUNDLE)) })
    }),
];

pub struct Reservoir {
    renderer: ReservoirRenderer,
    scene: Tubes,
    /// Far fewer tubes than the scene's own.
    field: TubeField,
    /// Whether the tubes, the meshes and the shapes are there.
    shown: [bool; 3],
    clock: u32,
    deck: Deck,
}

fn like_config(validate: bool) -> ReservoirConfig {
    ReservoirConfig {
        validate,
        jitter_phases: NonZeroU32::MIN,
        ..ReservoirConfig::new(LIKE_EXTENT)
    }
}

impl Reservoir {
    pub fn new(validate: bool) -> Result<Self> {
        let renderer = ReservoirRenderer::new(like_config(validate))?;
        let material = Material::glowing(vec3(2.0, 0.4, 1.0));
        let mut field = TubeField::new(0, COLUMNS, vec2(8.0, 2.0), 0.08, material);
        field.step = Vec3::NEG_Z;
        (0..COLUMNS.get()).for_each(|at| field.write(at, &[0.1, 0.8, 0.3, 0.2 * at as f32, 0.5]));
        let (clock, deck) = Default::default();
        Ok(Self { renderer, scene: Tubes::new(), field, shown: [true; 3], clock, deck })
    }

    fn configure(&mut self, change: impl FnOnce(&mut ReservoirConfig)) -> Result<()> {
        let mut config = self.renderer.config();
        change(&mut config);
        Ok(self.renderer.set_config(config)?)
    }

    fn render(&mut self, change: impl FnOnce(&mut ReservoirFrame)) -> Result<()> {
        let seconds = f64::from(self.clock) / 60.0;
        self.clock += 1;
        self.field.offset = seconds;
        let mut frame = self.scene.frame(seconds, self.renderer.config().output_extent);
        change(&mut frame);
        let [_, meshes, shapes] = self.scene.producers();
        let all = [&self.field, meshes, shapes].into_iter().zip(self.shown);
        let producers: Vec<&dyn Producer> =
            all.filter_map(|(producer, shown)| shown.then_some(producer)).collect();
        self.renderer.render(&frame, &producers)?;
        Ok(())
    }
}

impl Subject for Reservoir {
    fn name(&self) -> &'static str {
        "ReservoirRenderer"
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
        self.render(|_| {})
    }

    fn reload(&mut self) -> Result<()> {
        // SAFETY: it is the embedded bundle.
        Ok(unsafe { self.renderer.reload_shaders(BUNDLE) }?)
    }

    fn settle(&mut self) -> Result<Vec<Image>> {
        (self.shown, self.clock) = ([true; 3], 0);
        // Another grid, since capacities then start again.
        let like = like_config(false);
        let debug_view = Some(DebugView::Count);
        self.renderer.set_config(ReservoirConfig { debug_view, output_extent: [8, 8], ..like })?;
        self.frame()?;
        self.renderer.set_config(like)?;
        (0..3).try_for_each(|_| self.render(|frame| frame.readback = true))?;
        let picture = self.renderer.finish()?.pop().and_then(|frame| frame.picture);
        self.renderer.set_config(ReservoirConfig::new(LIKE_EXTENT))?;
        Ok(vec![Image::of(&picture.ok_or("a picture is missing")?).box_filtered(4)])
    }

    /// Each frame draws other random numbers.
    fn noise(&self) -> f64 {
        1.0
    }

    fn close(self: Box<Self>) -> Result<()> {
        Ok(self.renderer.close()?)
    }
}
