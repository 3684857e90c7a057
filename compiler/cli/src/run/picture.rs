//! PNG and OpenEXR files, to and from texels.
//!
//! A PNG holds values as they are stored: fractions of 1, or for an integer format the integers
//! themselves. An EXR holds linear light, so only there is an sRGB format decoded.

use std::error::Error;
use std::io::Cursor;

use exr::prelude::{self as openexr, ReadChannels, ReadLayers, WritableImage};

use super::texel::{Codec, Encoding};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The most texels of a picture that is read: 16384 by 16384.
const MAX_TEXELS: u64 = 1 << 28;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Png,
    Exr,
}

enum Samples {
    Png {
        bytes: Vec<u8>,
        channels: usize,
        wide: bool,
    },
    /// Every channel of the file, and which of them is red, green, blue and alpha.
    Exr(Vec<openexr::FlatSamples>, [Option<usize>; 4]),
}

pub struct Picture {
    pub size: [u32; 2],
    samples: Samples,
}

fn check_size(width: u64, height: u64) -> Result<[u32; 2]> {
    if width.saturating_mul(height) > MAX_TEXELS {
        return Err(format!("at {width}x{height} it has more than {MAX_TEXELS} texels").into());
    }
    Ok([width as u32, height as u32])
}

fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

fn from_srgb(encoded: f64) -> f64 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

impl Picture {
    pub fn read(container: Container, file: &[u8]) -> Result<Self> {
        match container {
            Container::Png => Self::read_png(file),
            Container::Exr => Self::read_exr(file),
        }
    }

    fn read_png(file: &[u8]) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info()?;
        let size = check_size(reader.info().width.into(), reader.info().height.into())?;
        let mut bytes = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
        let info = reader.next_frame(&mut bytes)?;
        if [info.width, info.height] != size {
            return Err("its first frame is smaller than the picture".into());
        }
        let (channels, wide) =
            (info.color_type.samples(), info.bit_depth == png::BitDepth::Sixteen);
        Ok(Self { size, samples: Samples::Png { bytes, channels, wide } })
    }

    fn read_exr(file: &[u8]) -> Result<Self> {
        for header in &openexr::MetaData::read_from_buffered(file, false)?.headers {
            check_size(header.layer_size.width() as u64, header.layer_size.height() as u64)?;
        }
        let reader = openexr::read()
            .no_deep_data()
            .largest_resolution_level()
            .all_channels()
            .first_valid_layer();
        let layer = reader.all_attributes().from_buffered(Cursor::new(file))?.layer_data;
        let channels = layer.channel_data.list;
        let find = |name: &str| {
            channels.iter().position(|it| {
                it.name.eq_case_insensitive(name) && it.sample_data.len() == layer.size.area()
            })
        };
        let grey = find("Y").or_else(|| find("Z"));
        let order = [find("R").or(grey), find("G").or(grey), find("B").or(grey), find("A")];
        if order == [None; 4] {
            return Err("it has no channel R, G, B, A, Y or Z".into());
        }
        let size = [layer.size.width() as u32, layer.size.height() as u32];
        Ok(Self {
            size,
            samples: Samples::Exr(channels.into_iter().map(|it| it.sample_data).collect(), order),
        })
    }

    fn color(&self, at: usize, codec: &Codec) -> [f64; 4] {
        match &self.samples {
            &Samples::Png { ref bytes, channels, wide } => {
                let most = if wide { f64::from(u16::MAX) } else { f64::from(u8::MAX) };
                let sample = |channel: usize| match at * channels + channel {
                    at if wide => f64::from(u16::from_be_bytes([bytes[2 * at], bytes[2 * at + 1]])),
                    at => f64::from(bytes[at]),
                };
                let alpha = if channels.is_multiple_of(2) { sample(channels - 1) } else { most };
                let [r, g, b] = if channels < 3 { [0; 3] } else { [0, 1, 2] }.map(sample);
                [r, g, b, alpha].map(|value| if codec.is_integer() { value } else { value / most })
            }
            Samples::Exr(channels, order) => std::array::from_fn(|index| {
                let value =
                    match order[index].map(|channel| channels[channel].value_by_flat_index(at)) {
                        Some(openexr::Sample::U32(whole)) => whole.into(),
                        Some(sample) => sample.to_f32().into(),
                        None => f64::from(index == 3),
                    };
                if codec.srgb && index < 3 { to_srgb(value) } else { value }
            }),
        }
    }

    pub fn texels(&self, codec: &Codec) -> Vec<u8> {
        let count = self.size[0] as usize * self.size[1] as usize;
        let mut texels = Vec::with_capacity(count * codec.bytes);
        (0..count).for_each(|at| codec.encode(self.color(at, codec), &mut texels));
        texels
    }
}

/// The file for `texels`. One channel comes out grey.
pub fn write(
    container: Container,
    codec: &Codec,
    size: [u32; 2],
    texels: &[u8],
) -> Result<Vec<u8>> {
    let colors = texels.chunks_exact(codec.bytes).map(|texel| codec.decode(texel));
    let mut file = Vec::new();
    if container == Container::Png {
        let (color_type, channels) = match codec.channel_count() {
            1 => (png::ColorType::Grayscale, 1),
            4 => (png::ColorType::Rgba, 4),
            _ => (png::ColorType::Rgb, 3),
        };
        let wide = codec.widest_channel() > 8
            && !matches!(codec.encoding, Encoding::Float | Encoding::SmallFloat);
        let (depth, most) = if wide {
            (png::BitDepth::Sixteen, u16::MAX)
        } else {
            (png::BitDepth::Eight, u8::MAX.into())
        };
        let scale = if codec.is_integer() { 1.0 } else { most.into() };
        let samples = colors
            .flat_map(|color| color.into_iter().take(channels))
            .map(|value| ((value * scale).round() as u16).min(most));
        let bytes: Vec<u8> = samples
            .flat_map(|sample| sample.to_be_bytes().into_iter().skip(usize::from(!wide)))
            .collect();
        let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
        encoder.set_color(color_type);
        encoder.set_depth(depth);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        writer.finish()?;
        return Ok(file);
    }
    let channels =
        ["R", "G", "B", "A"].into_iter().enumerate().take(codec.channel_count().max(3)).map(
            |(index, name)| {
                let values = colors
                    .clone()
                    .map(|color| color[if codec.channel_count() == 1 { 0 } else { index }]);
                let linear = |value| if codec.srgb && index < 3 { from_srgb(value) } else { value };
                openexr::AnyChannel::new(
                    name,
                    match codec.encoding {
                        Encoding::Uint => {
                            openexr::FlatSamples::U32(values.map(|value| value as u32).collect())
                        }
                        _ => openexr::FlatSamples::F32(
                            values.map(|value| linear(value) as f32).collect(),
                        ),
                    },
                )
            },
        );
    let (channels, size) =
        (openexr::AnyChannels::sort(channels.collect()), (size[0] as usize, size[1] as usize));
    openexr::Image::from_encoded_channels(size, openexr::Encoding::SMALL_LOSSLESS, channels)
        .write()
        .to_buffered(Cursor::new(&mut file))?;
    Ok(file)
}
