//! The texels of uncompressed formats as numbers. A format's name spells out its layout.

use half::f16;
use rgraph_plan::Format;
use rgraph_runtime::raw::main_aspect;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Float,
    /// A half float with no sign and a shorter mantissa.
    SmallFloat,
}

#[derive(Clone, Copy)]
struct Channel {
    /// 0 to 3 for red to alpha.
    index: usize,
    shift: u32,
    bits: u32,
}

/// How a format lies in a buffer: its depth alone, if it also has stencil.
pub struct Codec {
    channels: Vec<Channel>,
    pub encoding: Encoding,
    pub bytes: usize,
    pub srgb: bool,
}

/// The bits of a half float apart from its sign.
const HALF_MAGNITUDE_BITS: u32 = 15;

impl Codec {
    /// `None` for formats that are compressed, share an exponent or have 64-bit channels.
    pub fn new(format: Format) -> Option<Self> {
        let name = format.name().strip_prefix("X8_").unwrap_or(format.name());
        let mut words = name.split('_');
        let (layout, numeric) = (words.next()?, words.next()?);
        let encoding = match numeric {
            _ if format.is_compressed() => return None,
            "UNORM" | "SRGB" => Encoding::Unorm,
            "SNORM" => Encoding::Snorm,
            "UINT" | "USCALED" => Encoding::Uint,
            "SINT" | "SSCALED" => Encoding::Sint,
            "SFLOAT" => Encoding::Float,
            _ => Encoding::SmallFloat,
        };
        let widths = layout.split(char::is_alphabetic).skip(1);
        let mut parts: Vec<_> = layout.matches(char::is_alphabetic).zip(widths).collect();
        // A packed format names its highest bits first.
        if name.contains("_PACK") {
            parts.reverse();
        }
        let (mut channels, mut shift) = (Vec::new(), 0);
        for (letter, width) in parts {
            let index = if matches!(letter, "D" | "S") { 0 } else { "RGBA".find(letter)? };
            let bits = width.parse().ok().filter(|&bits| bits <= u32::BITS)?;
            channels.push(Channel { index, shift, bits });
            shift += bits;
        }
        Some(Self {
            channels,
            encoding,
            bytes: format.aspect_bytes(main_aspect(format)) as usize,
            srgb: format.is_srgb(),
        })
    }

    pub fn channel_count(&self) -> usize {
        self.channels.len()
    }

    pub fn widest_channel(&self) -> u32 {
        self.channels.iter().map(|channel| channel.bits).max().unwrap_or(0)
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.encoding, Encoding::Uint | Encoding::Sint)
    }

    /// Red, green, blue and alpha as a shader would load them, but still sRGB-encoded.
    pub fn decode(&self, texel: &[u8]) -> [f64; 4] {
        let all = texel.iter().rev().fold(0_u128, |all, &byte| all << 8 | u128::from(byte));
        let mut color = [0.0, 0.0, 0.0, 1.0];
        for &Channel { index, shift, bits } in &self.channels {
            let most = u32::MAX >> (u32::BITS - bits);
            let raw = (all >> shift) as u32 & most;
            let signed = f64::from((raw << (u32::BITS - bits)) as i32 >> (u32::BITS - bits));
            color[index] = match self.encoding {
                Encoding::Unorm => f64::from(raw) / f64::from(most),
                Encoding::Snorm => (signed / f64::from(most >> 1)).max(-1.0),
                Encoding::Uint => raw.into(),
                Encoding::Sint => signed,
                Encoding::Float if bits == u32::BITS => f32::from_bits(raw).into(),
                Encoding::Float => f16::from_bits(raw as u16).into(),
                Encoding::SmallFloat => {
                    f16::from_bits((raw << (HALF_MAGNITUDE_BITS - bits)) as u16).into()
                }
            };
        }
        color
    }

    /// Appends the nearest texel that the format has.
    pub fn encode(&self, color: [f64; 4], out: &mut Vec<u8>) {
        let mut all = 0_u128;
        for &Channel { index, shift, bits } in &self.channels {
            let (value, most) = (color[index], u32::MAX >> (u32::BITS - bits));
            let (top, half) = (f64::from(most), f64::from(most >> 1));
            let raw = match self.encoding {
                Encoding::Unorm => (value.clamp(0.0, 1.0) * top).round() as u32,
                Encoding::Snorm => (value.clamp(-1.0, 1.0) * half).round() as i32 as u32,
                Encoding::Uint => value.clamp(0.0, top).round() as u32,
                Encoding::Sint => value.clamp(-half - 1.0, half).round() as i32 as u32,
                Encoding::Float if bits == u32::BITS => (value as f32).to_bits(),
                Encoding::Float => f16::from_f64(value).to_bits().into(),
                Encoding::SmallFloat => {
                    let (magnitude, dropped) = (
                        u32::from(f16::from_f64(value.max(0.0).abs()).to_bits()),
                        HALF_MAGNITUDE_BITS - bits,
                    );
                    (magnitude + (1 << (dropped - 1))) >> dropped
                }
            };
            all |= u128::from(raw & most) << shift;
        }
        out.extend(&all.to_le_bytes()[..self.bytes]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texels_have_vulkans_layouts() {
        let cases: [(&str, [f64; 4], &[u8]); 7] = [
            ("B8G8R8A8_UNORM", [1.0, 0.2, 0.0, 1.0], &[0, 51, 255, 255]),
            ("R5G6B5_UNORM_PACK16", [1.0, 0.0, 0.0, 1.0], &[0, 0xf8]),
            ("A2B10G10R10_UINT_PACK32", [5.0, 0.0, 0.0, 3.0], &[5, 0, 0, 0xc0]),
            ("R16G16_SINT", [-2.0, 3.0, 0.0, 1.0], &[0xfe, 0xff, 3, 0]),
            ("R16_SFLOAT", [-2.0, 0.0, 0.0, 1.0], &[0, 0xc0]),
            ("B10G11R11_UFLOAT_PACK32", [1.0, 0.0, 2.0, 1.0], &[0xc0, 3, 0, 0x80]),
            ("D24_UNORM_S8_UINT", [1.0, 0.0, 0.0, 1.0], &[255, 255, 255, 0]),
        ];
        for (name, color, bytes) in cases {
            let (codec, mut out) =
                (Codec::new(Format::from_name(name).unwrap()).unwrap(), Vec::new());
            codec.encode(color, &mut out);
            assert_eq!((out.as_slice(), codec.decode(bytes)), (bytes, color), "{name}");
        }
        for name in ["BC1_RGB_UNORM_BLOCK", "E5B9G9R9_UFLOAT_PACK32", "R64_UINT"] {
            assert!(Codec::new(Format::from_name(name).unwrap()).is_none(), "{name}");
        }
    }
}
