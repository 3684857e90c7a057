//! `Upscaler`, as an engine calls it, on scenes that are drawn on the CPU.

use glam::camera::rh::proj::vulkan::{perspective, perspective_infinite_reverse};
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use half::f16;
use rgraph_host::{Gpu, ImageShape, Texture};
use rgraph_plan::State;
use rgraph_quality::Image;
use rgraph_renderer::*;
use rgraph_runtime::bytemuck::{cast_slice, pod_read_unaligned};
use rgraph_runtime::vk;
use rgraph_tests::gpu::with_device;

const INPUT: [u32; 2] = [24, 16];
const OUTPUT: [u32; 2] = [48, 32];
const HALVES: &str = "R16G16B16A16_SFLOAT";

/// What the scene has at one sample.
#[derive(Clone, Copy)]
struct Sample {
    color: f32,
    /// Multiplies it, for each channel.
    tint: Vec3,
    distance: f32,
    motion: Vec2,
    reactive: u8,
}

fn still(color: f32) -> Sample {
    Sample { color, tint: Vec3::ONE, distance: 5.0, motion: Vec2::ZERO, reactive: 0 }
}

const POISON: Sample = Sample {
    color: f32::NAN,
    tint: Vec3::ONE,
    distance: f32::NAN,
    motion: Vec2::INFINITY,
    reactive: 0,
};

/// Slanted stripes, two input pixels wide.
fn stripes(uv: Vec2) -> f32 {
    if (6.0 * uv.x + 1.3 * uv.y).rem_euclid(1.0) < 0.5 { 0.2 } else { 0.8 }
}

fn config(range: ColorRange) -> UpscalerConfig {
    let color_format = vk::Format::R16G16B16A16_SFLOAT;
    UpscalerConfig { color_format, ..UpscalerConfig::new(INPUT, OUTPUT, range) }
}

struct Engine<'a> {
    gpu: &'a Gpu,
    upscaler: Upscaler,
    view: Mat4,
    projection: Mat4,
}

fn with_engines(test: impl for<'a> FnOnce(&'a Gpu, fn(&'a Gpu, UpscalerConfig) -> Engine<'a>)) {
    // Vulkan lets no depth that isn't a number be uploaded without it.
    let mut required = Upscaler::requirements().unwrap();
    required.extensions.insert("VK_EXT_depth_range_unrestricted");
    with_device(required, Default::default(), |gpu| {
        test(gpu, |gpu, config| Engine {
            gpu,
            upscaler: Upscaler::new(gpu.device(), config, Default::default()).unwrap(),
            view: Mat4::IDENTITY,
            projection: perspective(1.0, 1.5, 0.1, 100.0),
        });
    });
}

impl Engine<'_> {
    fn texture(&self, format: &str, extent: [u32; 2], state: State, bytes: &[u8]) -> Texture {
        let shape = ImageShape::new(format.parse().unwrap(), extent);
        let texture = self.gpu.texture_in(&shape, state).unwrap();
        texture.write(0, bytes).unwrap();
        texture
    }

    /// Draws `scene`, with poison outside the viewport, and upscales it into a white target.
    /// In the picture, 1 is 255.
    fn try_frame(
        &mut self,
        scene: impl Fn(Vec2) -> Sample,
        change: impl FnOnce(&mut UpscaleFrame),
    ) -> Result<Image, UpscaleError> {
        let (config, jitter) = (self.upscaler.config(), self.upscaler.jitter());
        let (extent @ [width, height], output) = (config.input_extent, config.output_extent);
        let rect = config.input_viewport.unwrap_or(PixelRect::covering(extent));
        let samples = Vec::from_iter((0..width * height).map(|n| {
            let at = vec2((n % width) as f32 - rect.x as f32, (n / width) as f32 - rect.y as f32);
            let inside = at.cmpge(Vec2::ZERO).all() && at.cmplt(rect.size()).all();
            if inside { scene((at + 0.5 - jitter) / rect.size()) } else { POISON }
        }));
        let half = |value: f32| f16::from_f32(value).to_bits();
        let colors = Vec::from_iter(
            samples.iter().map(|it| (it.color * it.tint).extend(1.0).to_array().map(half)),
        );
        let motions = Vec::from_iter(samples.iter().map(|it| it.motion.to_array().map(half)));
        let depth = |it: &Sample| self.projection.project_point3(Vec3::NEG_Z * it.distance).z;
        let depths = Vec::from_iter(samples.iter().map(depth));
        let masks = Vec::from_iter(samples.iter().map(|it| it.reactive));
        let state = match config.input_state {
            InputState::Attachment => State::Attachment,
            InputState::Sampled => State::Sampled,
        };
        let [color, depth, motion, mask] = [
            (HALVES, cast_slice(&colors)),
            ("D32_SFLOAT", cast_slice(&depths)),
            ("R16G16_SFLOAT", cast_slice(&motions)),
            ("R8_UNORM", &masks[..]),
        ]
        .map(|(format, bytes)| self.texture(format, extent, state, bytes));
        let (hdr, channels) = (config.range == ColorRange::LinearHdr, 4 * output[0] * output[1]);
        let (format, white) = if hdr {
            (HALVES, &half(1.0).to_ne_bytes()[..])
        } else {
            ("R8G8B8A8_UNORM", &[255][..])
        };
        let target = self.texture(format, output, State::General, &white.repeat(channels as usize));

        let images = UpscaleImages {
            color: color.import(),
            depth: depth.import(),
            motion: motion.import(),
            reactive: config.reactive_mask.then(|| mask.import()),
            target: target.import(),
        };
        let own_jitter = config.conventions.origin.vector(jitter);
        let mut frame = UpscaleFrame::new(images, self.view, self.projection, own_jitter);
        change(&mut frame);
        let commands = self.gpu.commands().unwrap();
        // SAFETY: the textures stand as the config says, and the frame is waited for.
        unsafe {
            let recorded = self.upscaler.record(commands.raw(), &frame)?;
            let submission = self.gpu.submit([commands]).unwrap();
            let id = recorded.submitted();
            self.gpu.wait(submission).unwrap();
            self.upscaler.retire(id);
        }
        let bytes = target.read(0).unwrap();
        let level = |channel: &[u8]| match hdr {
            true => 255.0 * f16::from_bits(pod_read_unaligned(channel)).to_f32(),
            false => channel[0].into(),
        };
        let levels = Vec::from_iter(bytes.chunks(white.len()).map(level));
        Ok(Image {
            width: output[0] as usize,
            pixels: levels.chunks(4).map(Vec3::from_slice).collect(),
        })
    }

    fn frame(&mut self, scene: impl Fn(Vec2) -> Sample) -> Image {
        self.try_frame(scene, |_| ()).unwrap()
    }

    /// The last of 24 frames.
    fn settle(&mut self, scene: impl Fn(f32, Vec2) -> Sample) -> Image {
        let frames = Vec::from_iter((-23..=0).map(|n| self.frame(|uv| scene(n as f32, uv))));
        frames.into_iter().next_back().unwrap()
    }
}

fn striped(_: f32, uv: Vec2) -> Sample {
    still(stripes(uv))
}

fn psnr(image: &Image) -> f64 {
    let size = OUTPUT.map(|side| 8 * side as usize);
    let uv = |x, y| (vec2(x as f32, y as f32) + 0.5) / Vec2::from(size.map(|side| side as f32));
    let fine = Image::from_fn(size, |x, y| Vec3::splat(255.0 * stripes(uv(x, y))));
    image.psnr(&fine.box_filtered(8))
}

#[test]
fn frames_accumulate_until_a_reset_in_each_range_and_state() {
    with_engines(|gpu, engine| {
        for (range, input_state) in [
            (ColorRange::Display, InputState::Attachment),
            (ColorRange::LinearHdr, InputState::Sampled),
        ] {
            let mut engine = engine(gpu, UpscalerConfig { input_state, ..config(range) });
            assert_eq!(engine.upscaler.mip_bias(), -1.75);
            let first = psnr(&engine.frame(|uv| striped(0.0, uv)));
            let settled = psnr(&engine.settle(striped));
            let reset =
                psnr(&engine.try_frame(|uv| striped(0.0, uv), |it| it.reset = true).unwrap());
            assert!(settled > first.max(reset) + 6.0, "{first} {settled} {reset}");
        }
    });
}

#[test]
fn motion_is_followed_in_the_engines_own_units() {
    const SPEED: Vec2 = vec2(1.0 / 48.0, 0.0);
    with_engines(|gpu, engine| {
        let [right, wrong] = [-1.0, 1.0].map(|sign| {
            let motion_scale = sign / vec2(24.0, 16.0);
            let mut engine =
                engine(gpu, UpscalerConfig { motion_scale, ..config(ColorRange::Display) });
            let motion = -SPEED * vec2(24.0, 16.0);
            psnr(&engine.settle(|n, uv| Sample { motion, ..still(stripes(uv - n * SPEED)) }))
        });
        assert!(right > wrong + 3.0, "{right} {wrong}");
    });
}

#[test]
fn every_convention_gives_the_picture_of_the_plain_one() {
    const SPEED: Vec2 = vec2(0.7 / 48.0, -0.9 / 32.0);
    const VIEWPORT: Vec2 = vec2(24.0, 16.0);
    with_engines(|gpu, engine| {
        let mut engine = engine(gpu, config(ColorRange::Display));
        let plain_projection = engine.projection;
        // The engine writes by `written`, and tells the upscaler `told`.
        let mut film = |written: MotionConventions, told| {
            let config = UpscalerConfig { conventions: told, ..engine.upscaler.config() };
            engine.upscaler = Upscaler::new(gpu.device(), config, Default::default()).unwrap();
            engine.projection = written.origin.matrix(plain_projection);
            let mut last_jitter = Vec2::ZERO;
            let frames = Vec::from_iter((-11..=0).map(|n| {
                // The wall is 5 away, and the camera slides along it.
                let shift = n as f32 * SPEED;
                let per_unit = vec2(plain_projection.x_axis.x, plain_projection.y_axis.y) / 10.0;
                engine.view = Mat4::from_translation((shift / per_unit).extend(0.0));
                let jitter = engine.upscaler.jitter() / VIEWPORT;
                let mut motion = written.encode(SPEED, VIEWPORT, jitter, last_jitter);
                if written.source == MotionSource::Depth {
                    motion = Vec2::NAN;
                }
                last_jitter = jitter;
                engine.frame(|uv| Sample { motion, ..still(stripes(uv - shift)) })
            }));
            psnr(&frames[11])
        };
        let plain = MotionConventions::default();
        let expected = film(plain, plain);
        for conventions in [
            MotionConventions { units: MotionUnits::Pixels, ..plain },
            MotionConventions { sign: MotionSign::PreviousMinusCurrent, ..plain },
            MotionConventions { origin: ImageOrigin::BottomLeft, ..plain },
            MotionConventions { includes_jitter: true, units: MotionUnits::Ndc, ..plain },
            MotionConventions { source: MotionSource::Depth, ..plain },
            MotionConventions {
                source: MotionSource::Depth,
                origin: ImageOrigin::BottomLeft,
                ..plain
            },
        ] {
            let [told, untold] = [conventions, plain].map(|told| film(conventions, told));
            let found = format!("{conventions:?}: {expected} {told} {untold}");
            assert!((told - expected).abs() < 0.05 && untold < told - 1.5, "{found}");
        }
    });
}

#[test]
fn history_outlasts_a_fast_camera_under_either_direction_of_depth() {
    /// The camera's step towards the wall, which is a tenth of its distance at the end.
    const STEP: f32 = 0.5;
    with_engines(|gpu, engine| {
        let mut engine = engine(gpu, config(ColorRange::Display));
        for projection in [engine.projection, perspective_infinite_reverse(1.0, 1.5, 0.1)] {
            for carried in [false, true] {
                engine.projection = projection;
                let frames = [(0.0, 0.8), (STEP, 0.1)].map(|(travelled, color)| {
                    engine.view = Mat4::from_translation(vec3(0.0, 0.0, travelled));
                    let (distance, growth) =
                        if carried { (5.0, 0.0) } else { (5.0 - travelled, travelled / 5.0) };
                    // Fine stripes of white keep history from being clipped away.
                    let scene = |uv: Vec2| {
                        let odd = travelled > 0.0 && (8.0 * uv.x).fract() < 1.0 / 3.0;
                        let color = if odd { 1.0 } else { color };
                        Sample { distance, motion: growth * (uv - 0.5), ..still(color) }
                    };
                    engine.try_frame(scene, |it| it.reset = travelled == 0.0).unwrap().brightness()
                });
                // By itself, the second frame has a mean of 0.4.
                assert!(frames[1] > 0.47 * 255.0, "carried: {carried}, {frames:?}");
            }
        }
    });
}

#[test]
fn a_viewport_gives_the_same_picture_and_leaves_the_rest_alone() {
    with_engines(|gpu, engine| {
        let whole = engine(gpu, config(ColorRange::Display)).settle(striped);
        let rect = |x, y, size| PixelRect { x, y, ..PixelRect::covering(size) };
        let config = UpscalerConfig {
            input_extent: [31, 23],
            output_extent: [61, 37],
            input_viewport: Some(rect(5, 3, INPUT)),
            output_viewport: Some(rect(7, 2, OUTPUT)),
            ..config(ColorRange::Display)
        };
        let mut engine = engine(gpu, config);
        let part = engine.settle(striped);
        assert_eq!(part.crop(rect(7, 2, OUTPUT), 1).share_differing(&whole, 1.0), 0.0);
        let white = part.pixels.iter().filter(|pixel| pixel.x == 255.0).count();
        assert_eq!(white, 61 * 37 - 48 * 32);

        let input_viewport = Some(rect(0, 1, [30, 20]));
        engine.upscaler.set_config(UpscalerConfig { input_viewport, ..config }).unwrap();
        let resized = engine.frame(|uv| striped(0.0, uv)).crop(rect(7, 2, OUTPUT), 1);
        assert!(psnr(&resized) > psnr(&whole) - 1.0, "history was lost");
    });
}

#[test]
fn nan_and_infinity_reach_neither_the_picture_nor_history() {
    with_engines(|gpu, engine| {
        let mut engine =
            engine(gpu, UpscalerConfig { sharpness: 1.0, ..config(ColorRange::LinearHdr) });
        engine.frame(|_| still(40.0));
        let infinite = Sample { color: f32::INFINITY, ..still(0.0) };
        let lost = Sample { color: 40.0, ..POISON };
        let poisoned =
            engine.frame(|uv| [POISON, infinite, lost, still(40.0)][(uv.x * 3.9) as usize]);
        assert!(poisoned.pixels.iter().all(|pixel| pixel.is_finite()));
        let next = engine.frame(|_| still(40.0));
        assert!(next.pixels.iter().all(|pixel| (pixel.x / 255.0 - 40.0).abs() < 0.2));
    });
}

#[test]
fn a_reactive_pixel_takes_nothing_from_history() {
    with_engines(|gpu, engine| {
        let [plain, reactive] = [0, 255].map(|reactive| {
            let mut engine =
                engine(gpu, UpscalerConfig { reactive_mask: true, ..config(ColorRange::Display) });
            psnr(&engine.settle(|n, uv| Sample { reactive, ..striped(n, uv) }))
        });
        assert!(plain > reactive + 6.0, "{plain} {reactive}");
    });
}

#[test]
fn a_reactive_region_takes_nothing_from_history_unless_its_scale_is_zero() {
    with_engines(|gpu, engine| {
        let mut left = ReactiveRegions::default();
        left.add(Vec2::ZERO, vec2(0.5, 1.0));
        let cases = [
            (ReactiveRegions::default(), 1.0),
            (ReactiveRegions::WHOLE_VIEW, 1.0),
            (left, 1.0),
            (left, 0.0),
        ];
        let [plain, whole, half, unscaled] = cases.map(|(regions, reactive_scale)| {
            let mut engine =
                engine(gpu, UpscalerConfig { reactive_scale, ..config(ColorRange::Display) });
            engine.settle(striped);
            engine.try_frame(|uv| striped(0.0, uv), |it| it.reactive_regions = regions).unwrap()
        });
        let side = |image: &Image, x| image.crop(PixelRect { x, y: 0, width: 22, height: 32 }, 1);
        assert!(psnr(&plain) > psnr(&whole) + 4.0 && unscaled == plain);
        assert!(side(&half, 0) == side(&whole, 0) && side(&half, 26) == side(&plain, 26));
    });
}

#[test]
fn every_pixel_is_written_at_any_ratio_and_jitter() {
    with_engines(|gpu, engine| {
        for input in [[1, 1], [24, 16], [25, 17], [32, 21], [37, 31], [48, 16], [48, 32]] {
            let output = if input == [1, 1] { [3, 2] } else { [49, 33] };
            let base = config(ColorRange::Display);
            let config = UpscalerConfig { input_extent: input, output_extent: output, ..base };
            let mut engine = engine(gpu, config);
            for jitter in [vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(0.5, -0.5), vec2(0.25, 0.1)] {
                let picture = engine.try_frame(|_| still(0.4), |it| it.jitter = jitter).unwrap();
                assert!(picture.pixels.iter().all(|pixel| pixel.x == 102.0), "{input:?} {jitter}");
            }
        }
    });
}

#[test]
fn exposure_makes_a_bright_scene_resolve_as_a_dim_one() {
    with_engines(|gpu, engine| {
        let mut engine = engine(gpu, config(ColorRange::LinearHdr));
        let [dim, bright, unexposed] =
            [(1.0, 1.0), (256.0, 256.0), (256.0, 1.0)].map(|(gain, told): (f32, f32)| {
                let expose = |it: &mut UpscaleFrame| {
                    (it.exposure, it.reset, it.jitter) = (told.recip(), true, Vec2::ZERO)
                };
                let jitter = engine.upscaler.jitter() / vec2(24.0, 16.0);
                let image =
                    engine.try_frame(|uv| still(gain * stripes(uv + jitter)), expose).unwrap();
                Image::from_fn(image.size(), |x, y| image.at(x, y) / gain)
            });
        assert!(bright.mean_error(&dim) < 0.1 && unexposed.mean_error(&dim) > 1.0);
    });
}

#[test]
fn bright_hues_side_by_side_make_no_firefly_and_no_dark_seam() {
    let hues = [vec3(1.0, 0.6, 0.1), vec3(0.3, 1.0, 0.2), vec3(0.4, 0.5, 1.0), vec3(0.9, 0.1, 0.9)];
    with_engines(|gpu, engine| {
        for sharpness in [0.0, 1.0] {
            let mut engine =
                engine(gpu, UpscalerConfig { sharpness, ..config(ColorRange::LinearHdr) });
            for frame in 0..8 {
                let motion = vec2(0.01, 0.0);
                let picture = engine.frame(|uv| {
                    let uv = uv - frame as f32 * motion + 1.0;
                    let hue = (7.0 * uv.x + uv.y) as usize + 2 * (5.0 * uv.y) as usize;
                    Sample { tint: hues[hue % 4], motion, ..still(100.0) }
                });
                // The hues' own lumas are from 50 to 62.5.
                let luma = |pixel: &Vec3| pixel.dot(vec3(0.25, 0.5, 0.25)) / 255.0;
                let wrong = picture.pixels.iter().find(|it| !(49.0..66.0).contains(&luma(it)));
                assert_eq!(wrong, None, "frame {frame}");
            }
        }
    });
}

#[test]
fn a_flat_colour_comes_out_as_it_went_in_at_any_exposure() {
    with_engines(|gpu, engine| {
        let mut engine = engine(gpu, config(ColorRange::LinearHdr));
        for (exposure, color) in [(1e-6, 1000.0), (2.5e-5, 30_000.0), (1.0, 500.0), (1e4, 0.01)] {
            for tint in [Vec3::ONE, vec3(1.0, -0.5, 0.5)] {
                let scene = |_| Sample { tint, ..still(color) };
                let picture =
                    engine.try_frame(scene, |it| (it.exposure, it.reset) = (exposure, true));
                let found = picture.unwrap().at(9, 9).x / 255.0;
                assert!((found / color - 1.0).abs() < 0.005, "{color} at {exposure}: {found}");
            }
        }
    });
}

#[test]
fn neither_a_very_far_background_nor_a_far_camera_unsettles_a_still_picture() {
    with_engines(|gpu, engine| {
        let conventions = MotionConventions { source: MotionSource::Depth, ..Default::default() };
        let [plain, deep, far] =
            [(50.0, 0.0), (30_000.0, 0.0), (50.0, 1e5)].map(|(behind, place)| {
                let mut engine =
                    engine(gpu, UpscalerConfig { conventions, ..config(ColorRange::Display) });
                engine.projection = perspective_infinite_reverse(1.0, 1.5, 0.1);
                engine.view =
                    Mat4::from_rotation_y(0.7) * Mat4::from_translation(Vec3::splat(place));
                psnr(&engine.settle(|n, uv| {
                    let distance = if stripes(uv) > 0.5 { 0.37 } else { behind };
                    Sample { distance, ..striped(n, uv) }
                }))
            });
        assert!((deep - plain).abs() < 0.2 && (far - plain).abs() < 0.2, "{plain} {deep} {far}");
    });
}

#[test]
fn sharpening_adds_contrast_with_no_halo_and_stays_out_of_history() {
    with_engines(|gpu, engine| {
        for config in [ColorRange::Display, ColorRange::LinearHdr].map(config) {
            let mut engines =
                [0.0, 1.0].map(|sharpness| engine(gpu, UpscalerConfig { sharpness, ..config }));
            let [plain, sharp] = engines.each_mut().map(|engine| engine.settle(striped));
            assert!(sharp.contrast() > 1.03 * plain.contrast());
            assert!(sharp.pixels.iter().all(|pixel| (50.0..=205.0).contains(&pixel.x)));
            engines[1].upscaler.set_config(config).unwrap();
            let [plain, was_sharp] = engines.map(|mut engine| engine.frame(|uv| striped(0.0, uv)));
            assert!(plain == was_sharp);
        }
    });
}

#[test]
fn bad_settings_and_frames_are_refused_and_change_nothing() {
    with_engines(|gpu, engine| {
        let good = config(ColorRange::LinearHdr);
        let mut engine = engine(gpu, good);
        let settled = psnr(&engine.settle(striped));
        let jitter = engine.upscaler.jitter();
        let outside = Some(PixelRect { x: 1, ..PixelRect::covering(OUTPUT) });
        for (config, words) in [
            (UpscalerConfig { input_extent: [0, 16], ..good }, "input viewport"),
            (UpscalerConfig { output_viewport: outside, ..good }, "output viewport"),
            (UpscalerConfig { input_extent: [23, 16], ..good }, "from half to all"),
            (UpscalerConfig { input_extent: [48, 33], ..good }, "from half to all"),
            (UpscalerConfig { sharpness: f32::NAN, ..good }, "sharpness"),
            (UpscalerConfig { color_format: vk::Format::R8G8B8A8_SRGB, ..good }, "colour format"),
            (UpscalerConfig { color_format: vk::Format::R32_UINT, ..good }, "colour format"),
            (UpscalerConfig { depth_format: vk::Format::D16_UNORM, ..good }, "depth format"),
        ] {
            let error = engine.upscaler.set_config(config).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
        let changes: [(fn(&mut UpscaleFrame), _); 5] = [
            (|it| it.exposure = 0.0, "exposure"),
            (|it| it.jitter.x = f32::NAN, "jitter"),
            (|it| it.projection = Mat4::ZERO, "camera"),
            (|it| it.images.reactive = Some(it.images.color), "reactive mask"),
            (|it| it.images.motion = it.images.color, "format"),
        ];
        for (change, words) in changes {
            let error = engine.try_frame(|_| still(0.0), change).err().unwrap().to_string();
            assert!(error.contains(words), "{error}");
        }
        assert_eq!((engine.upscaler.config(), engine.upscaler.jitter()), (good, jitter));
        assert!(psnr(&engine.frame(|uv| striped(0.0, uv))) > settled - 1.0);
    });
}

#[test]
fn other_formats_run_clean_and_a_dropped_frame_does_not_count() {
    with_engines(|gpu, engine| {
        let mut upscaler = engine(gpu, config(ColorRange::Display)).upscaler;
        for names in [
            ["B8G8R8A8_UNORM", "D24_UNORM_S8_UINT", HALVES],
            ["B10G11R11_UFLOAT_PACK32", "D32_SFLOAT_S8_UINT", "R16G16_SFLOAT"],
        ] {
            let texture = |name: &str, extent, state| {
                let shape = ImageShape::new(name.parse().unwrap(), extent);
                gpu.texture_in(&shape, state).unwrap()
            };
            let inputs = names.map(|name| texture(name, INPUT, State::Attachment));
            let target = texture("R8G8B8A8_UNORM", OUTPUT, State::General);
            let [color_format, depth_format, motion_format] =
                inputs.each_ref().map(|it| rgraph_runtime::raw::format(it.shape().format));
            let config =
                UpscalerConfig { color_format, depth_format, motion_format, ..upscaler.config() };
            upscaler.set_config(config).unwrap();
            let [color, depth, motion] = inputs.each_ref().map(Texture::import);
            let images =
                UpscaleImages { color, depth, motion, reactive: None, target: target.import() };
            let (jitter, projection) = (upscaler.jitter(), perspective(1.0, 1.5, 0.1, 100.0));
            let frame = UpscaleFrame::new(images, Mat4::IDENTITY, projection, jitter);
            // SAFETY: the textures stand as the config says, and the second frame is waited for.
            unsafe {
                let [discarded, commands] = [(); 2].map(|()| gpu.commands().unwrap());
                drop(upscaler.record(discarded.raw(), &frame).unwrap());
                assert_eq!(upscaler.jitter(), jitter);
                let recorded = upscaler.record(commands.raw(), &frame).unwrap();
                gpu.wait(gpu.submit([commands]).unwrap()).unwrap();
                let id = recorded.submitted();
                upscaler.retire(id);
            }
            assert_ne!(upscaler.jitter(), jitter);
            assert!(target.read(0).unwrap().chunks(4).all(|texel| texel == [0, 0, 0, 255]));
        }
    });
}
