//! How near each upscaler comes to the reference.

use std::path::Path;

use rgraph_host::Gpu;
use rgraph_plan::State;
use rgraph_player::scenes::BuiltIn;
use rgraph_quality::{Image, Region, Scores, trail};

use crate::contender::{Contender, Job, Ours, run};
use crate::footage::{RGBA8, RGBA16F, Shot, Space, Studio, shown, texture};
use crate::fsr2::{Flip, Fsr2, Setup};
use crate::sequences::Sequence;
use crate::{Arguments, Result};

/// Red beyond the other channels, in levels of 255, that counts as a stain.
const STAIN: f32 = 2.0;
/// The output pixels that an anti-aliased edge may reach past the reference's.
const EDGE_REACH: usize = 3;
/// FSR's sharpening: off, and over its range.
const SHARPNESS: [Option<f32>; 4] = [None, Some(0.0), Some(0.5), Some(1.0)];
/// FSR's manual clamps its mask to the first. It asks for alpha, which is often near the second.
const MASK_LIMITS: [f32; 2] = [0.9, 0.5];

#[derive(Clone, Copy)]
pub struct Figures {
    pub scores: Scores,
    pub trail: Option<usize>,
}

/// One sequence at one scale.
pub struct Row<'a> {
    pub sequence: &'a Sequence,
    pub scale: f64,
    pub input: [u32; 2],
    pub ours: Figures,
    /// The best of each figure, over all of FSR's runs.
    pub fsr2: Figures,
    /// The run with the best PSNR, in words.
    pub fsr2_setup: String,
}

/// One upscaler's run through a sequence. It is ours if there is no setup for FSR.
#[derive(Clone, Copy)]
struct Entry {
    setup: Option<Setup>,
    mask_limit: Option<f32>,
}

/// The scored frames of each entry. All get the same shots.
fn play(
    gpu: &Gpu,
    sequence: &Sequence,
    shots: &[Shot],
    output: [u32; 2],
    entries: &[Entry],
) -> Result<Vec<Vec<Image>>> {
    let [bytes, halves] = [RGBA8, RGBA16F].map(|it| texture(gpu, it, output, State::General));
    let (bytes, halves) = (bytes?, halves?);
    let mut contenders: Vec<Box<dyn Contender>> = Vec::new();
    let mut films = vec![Vec::new(); entries.len()];
    for (shot, frame) in shots.iter().zip(0..) {
        let (geometry, poison) = (shot.geometry(gpu)?, sequence.poisoned.then_some(frame));
        for (index, &Entry { setup, mask_limit }) in entries.iter().enumerate() {
            let ours = if sequence.hdr { Space::Hdr } else { Space::Display };
            let space = setup.map_or(ours, |setup| setup.space);
            let mask = mask_limit.map(|most| shot.mask(gpu, most)).transpose()?;
            let color = &shot.color(gpu, space, poison)?;
            let target = if setup.is_some() || sequence.hdr { &halves } else { &bytes };
            let job = Job { shot, color, geometry: &geometry, mask: mask.as_ref(), target };
            if frame == 0 {
                contenders.push(match setup {
                    Some(setup) => Box::new(Fsr2::new(gpu, job, setup)?),
                    None => Box::new(Ours::new(gpu, job, space.range())?),
                });
            }
            run(gpu, &mut *contenders[index], job, None)?;
            if sequence.scored.contains(&frame) {
                films[index].push(shown(target, space)?);
            }
        }
    }
    Ok(films)
}

/// Ours, and then every way in which FSR might do best.
fn entries(hdr: bool, reactive: bool) -> Vec<Entry> {
    let mut entries = vec![Entry { setup: None, mask_limit: reactive.then_some(1.0) }];
    let limits = if reactive { &MASK_LIMITS.map(Some)[..] } else { &[None] };
    let spaces = if hdr { [Space::Hdr; 2] } else { [Space::Display, Space::Linear] };
    for (space, auto_exposure) in spaces.into_iter().zip([false, true]) {
        for sharpness in SHARPNESS {
            let setup = Some(Setup { space, auto_exposure, sharpness, flip: None });
            entries.extend(limits.iter().map(|&mask_limit| Entry { setup, mask_limit }));
        }
    }
    entries
}

impl Figures {
    fn of(sequence: &Sequence, film: &[Image], references: &[Image]) -> Self {
        let red = |images: &[Image], reach| -> Vec<_> {
            images.iter().map(|image| Region::red(image, STAIN).grown(reach)).collect()
        };
        Self {
            scores: Scores::of(film, references),
            trail: sequence.has_trail.then(|| trail(&red(film, 0), &red(references, EDGE_REACH))),
        }
    }

    /// The better of each figure. The sharpness goes with the PSNR.
    fn best(self, other: Self) -> Self {
        let (a, b) = (self.scores, other.scores);
        let nearer = if a.psnr >= b.psnr { a } else { b };
        Self {
            scores: Scores {
                flip: a.flip.min(b.flip),
                flicker: a.flicker.min(b.flicker),
                ..nearer
            },
            trail: self.trail.min(other.trail),
        }
    }
}

/// The reference, ours and FSR side by side, in the middle of the scored frames.
fn save_sheet(path: &Path, films: [&[Image]; 3]) -> Result<()> {
    let sheet = Image::sheet(&films.map(|film| film[film.len() / 2].clone()), films.len());
    Ok(sheet.save(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

/// A row for each scale.
pub fn measure<'a>(
    gpu: &Gpu,
    arguments: &Arguments,
    sequence: &'a Sequence,
) -> Result<Vec<Row<'a>>> {
    let mut studio = Studio::new(arguments.size, arguments.our_settings)?;
    let mut scene = sequence.load(&mut studio.renderer)?;
    let references = sequence.scored.clone().map(|frame| studio.reference(&mut *scene, frame));
    let references = references.collect::<Result<Vec<_>>>()?;
    let mut rows = Vec::new();
    for &scale in &arguments.scale {
        let mut shots = studio.film(&mut *scene, scale, sequence.scored.end)?;
        for shot in &mut shots {
            shot.extent = shot.input.map(|side| side + sequence.margin);
        }
        let entries = entries(sequence.hdr, shots.iter().any(Shot::is_reactive));
        let films = play(gpu, sequence, &shots, arguments.size, &entries)?;
        let figures: Vec<_> =
            films.iter().map(|it| Figures::of(sequence, it, &references)).collect();
        let psnr = |index: &usize| figures[*index].scores.psnr;
        let best =
            (1..films.len()).max_by(|a, b| psnr(a).total_cmp(&psnr(b))).expect("FSR has run");
        if let Some(folder) = &arguments.pictures {
            let path = folder.join(format!("{}-{scale}.png", sequence.name));
            save_sheet(&path, [&references, &films[0], &films[best]])?;
        }
        let Entry { setup, mask_limit } = entries[best];
        let Setup { space, auto_exposure, sharpness, .. } =
            setup.expect("only the first entry is ours");
        let exposed = if auto_exposure { ", auto-exposure" } else { "" };
        let sharpened = sharpness.map(|it| format!(", sharpness {it}")).unwrap_or_default();
        let masked = mask_limit.map(|most| format!(", mask up to {most}")).unwrap_or_default();
        rows.push(Row {
            sequence,
            scale,
            input: shots[0].input,
            ours: figures[0],
            fsr2: figures[1..].iter().copied().fold(figures[best], Figures::best),
            fsr2_setup: format!("{space:?}{exposed}{sharpened}{masked}").to_lowercase(),
        });
    }
    Ok(rows)
}

/// The decibels of PSNR that FSR loses when each of its conventions is flipped.
pub fn conventions(gpu: &Gpu, arguments: &Arguments) -> Result<Vec<(Flip, f64)>> {
    let mut losses = Vec::new();
    let mut studio = Studio::new(arguments.size, false)?;
    // Jitter shows where history lasts, and the rest where silhouettes move.
    let (jitter, rest) = Flip::ALL.split_at(2);
    for (scene, flips) in [(BuiltIn::Yard, jitter), (BuiltIn::Orbit, rest)] {
        let mut sequence = Sequence::built_in(scene);
        sequence.scored = 22..24;
        let mut scene = sequence.load(&mut studio.renderer)?;
        let references = sequence.scored.clone().map(|frame| studio.reference(&mut *scene, frame));
        let references = references.collect::<Result<Vec<_>>>()?;
        let shots = studio.film(&mut *scene, 0.5, sequence.scored.end)?;
        let entries = [None].into_iter().chain(flips.iter().copied().map(Some)).map(|flip| Entry {
            setup: Some(Setup { flip, ..Setup::plain(Space::Display) }),
            mask_limit: None,
        });
        let films = play(gpu, &sequence, &shots, arguments.size, &entries.collect::<Vec<_>>())?;
        let psnrs: Vec<_> = films.iter().map(|film| Scores::of(film, &references).psnr).collect();
        losses.extend(flips.iter().zip(&psnrs[1..]).map(|(&flip, psnr)| (flip, psnrs[0] - psnr)));
    }
    Ok(losses)
}
