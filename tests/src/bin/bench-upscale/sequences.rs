//! What is played: built-in scenes, the cases that upscalers are known to get wrong, and files.

use std::ops::Range;
use std::path::PathBuf;

use clap::ValueEnum;
use rgraph_player::gltf::{AnimationChoice, CameraChoice, Model};
use rgraph_player::scenes::{BuiltIn, Scene};
use rgraph_renderer::Renderer;

use crate::Result;
use crate::scripts::*;

/// The frames that are scored, unless a sequence has its events elsewhere. By then history is
/// full, and the built-in scenes are in motion.
const SCORED: Range<u32> = 48..64;

/// Figures are averaged within each set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Set {
    Tuning,
    /// The resolve must never be tuned on these.
    HeldOut,
    Files,
}

impl Set {
    pub const ALL: [Self; 3] = [Self::Tuning, Self::HeldOut, Self::Files];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tuning => "tuning",
            Self::HeldOut => "held out",
            Self::Files => "files",
        }
    }
}

enum Source {
    BuiltIn(BuiltIn),
    Script(Script),
    File(PathBuf),
}

pub struct Sequence {
    pub name: String,
    pub set: Set,
    pub scored: Range<u32>,
    /// Whether only the moving thing is red, so that its trail can be measured.
    pub has_trail: bool,
    /// Whether the colour is strewn with NaN and infinity.
    pub poisoned: bool,
    /// Whether the upscalers get it as HDR.
    pub hdr: bool,
    /// The texels by which the input images are larger than their viewport.
    pub margin: u32,
    source: Source,
}

impl Sequence {
    fn new(name: &str, set: Set, source: Source) -> Self {
        Self {
            name: name.into(),
            set,
            scored: SCORED,
            has_trail: false,
            poisoned: false,
            hdr: false,
            margin: 0,
            source,
        }
    }

    pub fn built_in(scene: BuiltIn) -> Self {
        let name = scene.to_possible_value().expect("none is skipped");
        Self::new(name.get_name(), Set::Tuning, Source::BuiltIn(scene))
    }

    pub fn file(path: PathBuf) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self::new(&name, Set::Files, Source::File(path))
    }

    /// All that need no file. The built-in scenes that only try a renderer's settings are left out.
    pub fn all() -> Vec<Self> {
        use BuiltIn::*;
        let script = |name, set, script| Self::new(name, set, Source::Script(script));
        let red = |it| Self { has_trail: true, ..it };
        let mut all = Vec::from([Orrery, Wires, Pan, Rigging, Yard, Orbit].map(Self::built_in));
        all.extend(
            [Cube, Door, Emerge, Instances, Translucent, Sprites].map(Self::built_in).map(red),
        );
        all.extend([
            Self { scored: 24..40, ..Self::built_in(Slide) },
            Self { scored: 40..56, ..Self::built_in(Cut) },
            Self { scored: 40..56, ..Self::built_in(Teleport) },
            Self { name: "not-finite".into(), poisoned: true, ..Self::built_in(Orbit) },
            Self { name: "orrery-hdr".into(), hdr: true, ..Self::built_in(Orrery) },
            red(script("vanish", Set::Tuning, vanish)),
            red(script("railing", Set::Tuning, railing)),
            script("shadows", Set::Tuning, shadows),
            red(script("figure", Set::Tuning, figure)),
            red(script("fence", Set::HeldOut, fence)),
            script("pole", Set::HeldOut, pole),
            script("smoke", Set::HeldOut, smoke),
            script("sparks", Set::HeldOut, sparks),
            Self { margin: 37, ..script("viewport", Set::HeldOut, drift) },
            script("whip", Set::HeldOut, whip),
            script("drift", Set::HeldOut, drift),
            Self { hdr: true, ..script("highlights", Set::HeldOut, highlights) },
        ]);
        all
    }

    pub fn load(&self, renderer: &mut Renderer) -> Result<Box<dyn Scene>> {
        Ok(match &self.source {
            Source::BuiltIn(scene) => scene.load(renderer)?,
            Source::Script(script) => Box::new(Scripted::load(renderer, *script)?),
            Source::File(path) => {
                Model::read(path, &CameraChoice::First, &AnimationChoice::Compatible)?
                    .load(renderer)?
            }
        })
    }
}
