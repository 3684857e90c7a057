//! A file's JSON and buffers.
//!
//! The `gltf` crate's validation and readers panic on some broken files and refuse some valid
//! ones, so only its container parser and its schema are used, and each index is checked here.

use std::borrow::Cow;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde_json::{Value, json};

use super::error::{Budget, Fault, Limit, Result, Within, require};

const GLB_HEADER_BYTES: usize = 12;
/// The extensions that a file may require.
const EXTENSIONS: [&str; 8] = [
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub struct Document {
    pub root: json::Root,
    folder: PathBuf,
    buffers: Vec<Vec<u8>>,
}

impl Document {
    pub fn open(path: &Path) -> Result<Self> {
        let length = file_length(path)?;
        Limit::DOCUMENT_BYTES.check(length)?;
        let bytes = read_file(path, length)?;
        let (text, mut chunk) = split(&bytes)?;
        let folder = path.parent().unwrap_or(path).to_owned();
        let mut document = Self { root: parse(&text)?, folder, buffers: Vec::new() };
        let mut budget = Budget::new(Limit::BUFFER_BYTES);
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            let claim = |uri| document.locate(uri)?.claim(buffer.byte_length.0, &mut budget);
            buffer.uri.as_deref().map(claim).transpose().within("buffer", index)?;
        }
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            let bytes = document.read_buffer(buffer, chunk.take());
            document.buffers.push(bytes.within("buffer", index)?);
        }
        Ok(document)
    }

    /// `chunk` is a GLB's binary chunk, which only the first buffer may use.
    fn read_buffer(&self, buffer: &json::Buffer, chunk: Option<Cow<'_, [u8]>>) -> Result<Vec<u8>> {
        let expected = buffer.byte_length.0;
        let whole = |mut bytes: Vec<u8>| match bytes.len() as u64 {
            found if found < expected => Err(Fault::CutShort { found, expected }),
            _ => {
                bytes.truncate(expected as usize);
                Ok(bytes)
            }
        };
        let Some(uri) = &buffer.uri else {
            return whole(chunk.ok_or(Fault::Missing("URI or GLB chunk"))?.into_owned());
        };
        let source = self.locate(uri)?;
        source.name(whole(source.read(expected)?))
    }

    /// What a URI stands for. Nothing is read yet.
    pub fn locate<'a>(&self, uri: &'a str) -> Result<Source<'a>> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            return Ok(Source::Data(data));
        }
        // Exporters on Windows write its separators.
        let slashed = uri.replace('\\', "/");
        let path = percent_encoding::percent_decode_str(&slashed).decode_utf8();
        let path = path.map_err(|_| Fault::Invalid("URI"))?;
        let has_scheme = uri.split('/').next().is_some_and(|start| start.contains(':'));
        let has_host = matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
        if has_scheme || has_host {
            return Err(Fault::Remote(uri.to_owned()));
        }
        let path = self.folder.join(&*path);
        let length = file_length(&path).within("file", &path)?;
        Ok(Source::File { path, length })
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = get("buffer view", &self.root.buffer_views, index.value())?;
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        let bytes = get("buffer", &self.buffers, view.buffer.value()).and_then(|buffer| {
            slice(buffer, start, view.byte_length.0).ok_or(Fault::Overrun("buffer"))
        });
        Ok((bytes.within("buffer view", index.value())?, view.byte_stride.map(|stride| stride.0)))
    }
}

/// Where the bytes of a buffer or an image are.
pub enum Source<'a> {
    Data(data_url::DataUrl<'a>),
    File { path: PathBuf, length: u64 },
}

impl Source<'_> {
    /// Counts what [`read`](Self::read) will take from a file.
    pub fn claim(&self, most: u64, budget: &mut Budget) -> Result<()> {
        let Self::File { length, .. } = self else { return Ok(()) };
        self.name(budget.spend(most.min(*length)))
    }

    /// Reads no more than `most` bytes of a file.
    pub fn read(&self, most: u64) -> Result<Vec<u8>> {
        self.name(match self {
            Self::Data(data) => {
                (data.decode_to_vec().map(|(bytes, _)| bytes)).map_err(|_| Fault::Invalid("base64"))
            }
            Self::File { path, length } => read_file(path, most.min(*length)),
        })
    }

    /// Adds the file's name to a fault.
    pub fn name<T>(&self, result: Result<T>) -> Result<T> {
        match self {
            Self::Data(_) => result,
            Self::File { path, .. } => result.within("file", path),
        }
    }
}

pub fn get<'a, T>(what: &'static str, items: &'a [T], index: usize) -> Result<&'a T> {
    items.get(index).ok_or(Fault::OutOfRange { what, index, count: items.len() })
}

pub fn valid<T>(what: &'static str, value: Checked<T>) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(Fault::Invalid(what)),
    }
}

pub fn slice(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}

/// The position of the item that has this name, or else this number.
pub fn choose<'a>(
    what: &'static str,
    wanted: &str,
    names: impl Iterator<Item = Option<&'a str>> + Clone,
) -> Result<usize> {
    const MOST_LISTED: usize = 40;
    let by_number = wanted.parse().ok().filter(|&number| number < names.clone().count());
    names.clone().position(|name| name == Some(wanted)).or(by_number).ok_or_else(|| {
        let listed: Vec<String> = (names.enumerate().take(MOST_LISTED))
            .map(|(number, name)| name.map_or(number.to_string(), |name| format!("{name:?}")))
            .collect();
        let available = if listed.is_empty() { "none".into() } else { listed.join(", ") };
        Fault::Choice { what, wanted: wanted.to_owned(), available }
    })
}

/// Refuses pipes and devices, which may never end.
fn file_length(path: &Path) -> Result<u64> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(Fault::NotAFile) }
}

fn read_file(path: &Path, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length as usize);
    fs::File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

type Chunk<'a> = Cow<'a, [u8]>;

/// The JSON, and a GLB's binary chunk.
fn split(bytes: &[u8]) -> Result<(Chunk<'_>, Option<Chunk<'_>>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.into(), None));
    }
    let declared = bytes.get(8..).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
    let expected = declared.map_or(0, u64::from).max(GLB_HEADER_BYTES as u64);
    let found = bytes.len() as u64;
    let bytes = slice(bytes, 0, expected).ok_or(Fault::CutShort { found, expected })?;
    require(bytes.len() > GLB_HEADER_BYTES, "its GLB header gives too small a length")?;
    let glb = gltf::Glb::from_slice(bytes).map_err(Fault::Container)?;
    Ok((glb.json, glb.bin))
}

fn parse(text: &[u8]) -> Result<json::Root> {
    let text = str::from_utf8(text).map_err(Fault::Encoding)?.trim_start_matches('\u{feff}');
    let mut root: Value = serde_json::from_str(text).map_err(Fault::Syntax)?;
    make_integers(&mut root);
    // These two come first, since they explain why the rest may not fit the schema.
    let version = root["asset"]["version"].as_str().ok_or(Fault::Missing("glTF asset version"))?;
    if !version.starts_with("2.") {
        return Err(Fault::Version(version.to_owned()));
    }
    let required = root["extensionsRequired"].as_array().into_iter().flatten();
    if let Some(name) = required.filter_map(Value::as_str).find(|name| !EXTENSIONS.contains(name)) {
        return Err(Fault::Extension(name.to_owned()));
    }
    // glTF allows both of these, but the crate's schema does not.
    for scene in elements(&mut root, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    for animation in elements(&mut root, "animations") {
        if let Some(Value::Array(channels)) = animation.get_mut("channels") {
            channels.retain(|channel| !channel["target"]["node"].is_null());
        }
    }
    Ok(serde_path_to_error::deserialize(root)?)
}

/// glTF lets an integer be written as `4.0` or `4e0`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(all) => all.iter_mut().for_each(make_integers),
        Value::Object(all) => all.values_mut().for_each(make_integers),
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|&it| it == it as u64 as f64);
            whole.into_iter().for_each(|it| *value = json!(it as u64));
        }
        _ => {}
    }
}

fn elements<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
