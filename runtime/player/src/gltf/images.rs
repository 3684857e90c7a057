//! PNG and JPEG images, decoded on every core.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::atomic::{AtomicUsize, Ordering};

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::document::{Document, Source};
use super::error::{Budget, Fault, Limit, Result, Within};

/// Texels of four bytes, row by row.
pub struct Image {
    pub extent: [u32; 2],
    pub rgba: Vec<u8>,
}

/// An image as it is stored.
struct Encoded<'a> {
    index: usize,
    source: Option<Source<'a>>,
    bytes: Cow<'a, [u8]>,
}

/// Decodes the images that are `wanted`, and keeps what `digest` makes of each. The other images
/// only have to exist.
pub fn decode<T: Send>(
    document: &Document,
    wanted: impl Fn(usize) -> bool,
    digest: impl Fn(usize, Image) -> T + Sync,
) -> Result<BTreeMap<usize, T>> {
    let (mut bytes, mut texels) = (Budget::new(Limit::IMAGE_BYTES), Budget::new(Limit::TEXELS));
    for (index, image) in document.root.images.iter().enumerate().filter(|it| wanted(it.0)) {
        let claim = |uri| document.locate(uri)?.claim(u64::MAX, &mut bytes);
        image.uri.as_deref().map(claim).transpose().within("image", index)?;
    }
    let mut jobs = Vec::new();
    for (index, image) in document.root.images.iter().enumerate() {
        let mut add = || {
            let source = image.uri.as_ref().map(|uri| document.locate(uri)).transpose()?;
            let bytes = match (&source, image.buffer_view) {
                (Some(_), _) if !wanted(index) => return Ok(()),
                (Some(source), _) => source.read(u64::MAX)?.into(),
                (None, Some(view)) => document.view(view)?.0.into(),
                (None, None) => return Err(Fault::Missing("URI or buffer view")),
            };
            if wanted(index) {
                let job = Encoded { index, source, bytes };
                let [width, height] = job.name(Decoder::new(&job.bytes))?.1;
                texels.spend(u64::from(width) * u64::from(height))?;
                jobs.push(job);
            }
            Ok(())
        };
        add().within("image", index)?;
    }
    let decode = |job: &Encoded<'_>| {
        let image = Decoder::new(&job.bytes)
            .and_then(|(decoder, extent)| Ok(Image { extent, rgba: decoder.into_rgba()? }));
        Ok((job.index, digest(job.index, job.name(image).within("image", job.index)?)))
    };
    map_in_parallel(&jobs, decode).into_iter().collect()
}

impl Encoded<'_> {
    fn name<T>(&self, result: Result<T>) -> Result<T> {
        match &self.source {
            Some(source) => source.name(result),
            None => result,
        }
    }
}

/// The results are in the order of the jobs.
fn map_in_parallel<J: Sync, T: Send>(jobs: &[J], work: impl Fn(&J) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let worker = || -> Vec<(usize, T)> {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .map_while(|number| Some((number, work(jobs.get(number)?))))
            .collect()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let done: BTreeMap<usize, T> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..cores.min(jobs.len())).map(|_| scope.spawn(worker)).collect();
        (threads.into_iter())
            .flat_map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    done.into_values().collect()
}

enum Decoder<'a> {
    Png(Box<png::Decoder<Cursor<&'a [u8]>>>),
    Jpeg(Box<JpegDecoder<Cursor<&'a [u8]>>>),
}

impl<'a> Decoder<'a> {
    /// Reads only the header, and gives the extent, which is within the limit.
    fn new(bytes: &'a [u8]) -> Result<(Self, [u32; 2])> {
        let (decoder, (width, height)) = if bytes.starts_with(b"\x89PNG") {
            let mut decoder = png::Decoder::new(Cursor::new(bytes));
            let size = decoder.read_header_info()?.size();
            (Self::Png(Box::new(decoder)), size)
        } else if bytes.starts_with(b"\xff\xd8") {
            let options = (DecoderOptions::default().set_strict_mode(false))
                .set_max_width(u16::MAX.into())
                .set_max_height(u16::MAX.into())
                .jpeg_set_out_colorspace(ColorSpace::RGBA);
            let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
            decoder.decode_headers()?;
            // Stray bytes among the headers do no harm, but a decoder that is not strict with the
            // picture itself fills the rest of a cut or damaged one with grey.
            decoder.set_options(options.set_strict_mode(true));
            let (width, height) = decoder.dimensions().ok_or(Fault::Missing("size"))?;
            (Self::Jpeg(Box::new(decoder)), (width as u32, height as u32))
        } else {
            return Err(Fault::Rule("it is neither a PNG nor a JPEG"));
        };
        Limit::IMAGE_SIDE.check(width.max(height).into())?;
        Ok((decoder, [width, height]))
    }

    fn into_rgba(self) -> Result<Vec<u8>> {
        match self {
            Self::Jpeg(mut decoder) => Ok(decoder.decode()?),
            Self::Png(mut decoder) => {
                decoder.set_transformations(
                    png::Transformations::ALPHA | png::Transformations::STRIP_16,
                );
                let mut reader = decoder.read_info()?;
                let mut texels =
                    vec![0; reader.output_buffer_size().ok_or(Fault::Invalid("size"))?];
                let frame = reader.next_frame(&mut texels)?;
                if frame.color_type == png::ColorType::GrayscaleAlpha {
                    let (pairs, _) = texels.as_chunks();
                    texels =
                        pairs.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
                }
                Ok(texels)
            }
        }
    }
}
