//! The files of `--input` and `--output`, held against the resources that they are for.

use std::io::Read;
use std::path::{Path, PathBuf};

use rgraph_plan::{
    BinaryOp, Config, Draft, Expr, ExprId, Format, Graph, HostExtentId, Number, Ownership,
    Resource, Size, Sizes, State, UnaryOp, UnknownName, Variable,
};
use rgraph_runtime::raw;

use super::picture::{self, Container, Picture};
use super::texel::Codec;
use crate::failure::{Failure, Outcome};
use crate::input::has_extension;

/// The largest picture file that is read, in bytes.
const MAX_PICTURE_BYTES: u64 = 1 << 32;

/// What the format `swapchain` stands for.
pub fn swapchain_format() -> Format {
    Format::from_name("R8G8B8A8_UNORM").expect("it is one of Vulkan's formats")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
}

impl Direction {
    fn takes(self, resource: &Resource) -> bool {
        (resource.image().is_some() || resource.buffer().is_some())
            && match resource.ownership {
                Ownership::Transient => false,
                Ownership::Import { from, to } => {
                    State::Undefined != if self == Self::Input { from } else { to }
                }
                Ownership::Persistent { .. } => true,
                Ownership::Upload => self == Self::Input,
                Ownership::Export { .. } | Ownership::History { .. } | Ownership::Readback => {
                    self == Self::Output
                }
            }
    }

    fn rule(self) -> &'static str {
        match self {
            Self::Input => {
                "`--input` fills an upload, a persistent resource, or an import that isn't `from undefined`"
            }
            Self::Output => {
                "`--output` takes an export, an import, a readback, a history or a persistent resource"
            }
        }
    }
}

/// One `NAME=FILE`.
pub struct Named {
    pub name: String,
    path: PathBuf,
    direction: Direction,
    /// `None` for `.bin`.
    container: Option<Container>,
    picture: Option<Picture>,
}

/// How a resource lies in a file.
pub struct Contents {
    /// For a picture, its format and size. Layers and slices lie one below the other.
    picture: Option<(Container, Codec, [u32; 2])>,
    bytes: u64,
    /// A file may be short by any multiple of this.
    unit: u64,
}

/// The first `most` bytes of a file.
fn read(path: &Path, most: u64) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(most).read_to_end(&mut bytes))
        .map_err(|error| Failure::Input(format!("cannot read {}: {error}", path.display())))?;
    Ok(bytes)
}

/// The host extent and axis that an expression simply is.
fn host_axis(graph: &Graph, mut id: ExprId) -> Option<(HostExtentId, u8)> {
    let one = |id| graph[id] == Expr::Const(Number::ONE);
    loop {
        id = match graph[id] {
            Expr::Variable(Variable::HostExtent(extent, axis)) => return Some((extent, axis)),
            Expr::Unary(UnaryOp::Floor | UnaryOp::Ceil, inner) => inner,
            Expr::Binary(BinaryOp::Max, a, b) if one(a) || one(b) => {
                if one(a) {
                    b
                } else {
                    a
                }
            }
            _ => return None,
        };
    }
}

impl Named {
    /// Checks all that doesn't depend on sizes, and reads an input picture.
    pub fn new(graph: &Graph, direction: Direction, name: &str, path: &str) -> Outcome<Self> {
        let path = PathBuf::from(path);
        if !graph.resources.iter().any(|it| it.name == name) {
            let known =
                graph.resources.iter().filter(|it| direction.takes(it)).map(|it| it.name.as_str());
            return Err(UnknownName::new("resource", name, known).into());
        }
        if !graph.resources.iter().any(|it| it.name == name && direction.takes(it)) {
            return Err(Failure::Usage(format!(
                "{}, and `{name}` is none of these{}",
                direction.rule(),
                if matches!(direction, Direction::Output) {
                    ": to look at it, declare it `export`"
                } else {
                    ""
                }
            )));
        }
        let container = match () {
            () if has_extension(&path, "png") => Some(Container::Png),
            () if has_extension(&path, "exr") => Some(Container::Exr),
            () if has_extension(&path, "bin") => None,
            () => {
                return Err(Failure::Usage(format!(
                    "{}: the name must end in .png, .exr or .bin",
                    path.display()
                )));
            }
        };
        let folder =
            path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if direction == Direction::Output && (path.is_dir() || !folder.is_dir()) {
            let problem = if path.is_dir() { "it is a folder" } else { "its folder doesn't exist" };
            return Err(Failure::Input(format!("cannot write {}: {problem}", path.display())));
        }
        let picture = container.filter(|_| direction == Direction::Input).map(|container| {
            Picture::read(container, &read(&path, MAX_PICTURE_BYTES)?)
                .map_err(|error| Failure::file(&path, error))
        });
        Ok(Self {
            name: name.to_owned(),
            picture: picture.transpose()?,
            path,
            direction,
            container,
        })
    }

    /// Gives a host extent that has no size that of this picture, if its image is of that extent.
    pub fn suggest_extent(&self, graph: &Graph, config: &mut Config) -> Outcome {
        let Some(Picture { size: [width, height], .. }) = self.picture else { return Ok(()) };
        for image in
            graph.resources.iter().filter(|it| it.name == self.name).filter_map(Resource::image)
        {
            if let [Some((id, 0)), Some((same, 1))] =
                [0, 1].map(|axis| host_axis(graph, image.extent[axis]))
                && id == same
                && config.extent(id).is_none()
            {
                let size = [width, (height / image.layers).max(1)];
                config
                    .set_extent(graph, id, size)
                    .map_err(|error| Failure::file(&self.path, error))?;
            }
        }
        Ok(())
    }

    pub fn contents(&self, graph: &Graph, sizes: &Sizes) -> Outcome<Contents> {
        let refuse = |problem: &str| Failure::Usage(format!("`{}` {problem}", self.name));
        let mut touched = graph[sizes.variant]
            .resources
            .iter()
            .map(|need| (&graph[need.resource], sizes.get(need.resource)));
        let found = touched.find(|(it, _)| it.name == self.name && self.direction.takes(it));
        let (resource, size) =
            found.ok_or_else(|| refuse("is not used by any pass with these options"))?;
        match (size, resource.image(), resource.buffer()) {
            (Some(Size::Image { extent, .. }), Some(image), _) if image.samples == 1 => {
                let format = if image.format == Format::SWAPCHAIN {
                    swapchain_format()
                } else {
                    image.format
                };
                let height = extent[1].saturating_mul(extent[2]).saturating_mul(image.layers);
                let picture = self.container.map(|container| {
                    let codec = Codec::new(format).ok_or_else(|| {
                        refuse(&format!("is {format}, which only a .bin file can hold"))
                    })?;
                    Ok::<_, Failure>((container, codec, [extent[0], height]))
                });
                let bytes =
                    raw::packed_bytes(format, raw::main_aspect(format), extent, image.layers);
                Ok(Contents { picture: picture.transpose()?, bytes, unit: bytes })
            }
            (Some(Size::Buffer { bytes }), _, Some(buffer)) if self.container.is_none() => {
                Ok(Contents { picture: None, bytes, unit: buffer.stride.into() })
            }
            (_, Some(_), _) => Err(refuse(
                "is multisampled, which no file can hold: resolve it into another image",
            )),
            _ => Err(refuse("is a buffer, which only a .bin file can hold")),
        }
    }

    /// The bytes of an input. A buffer may be given only its first elements.
    pub fn load(&self, contents: &Contents) -> Outcome<Vec<u8>> {
        let (name, Contents { bytes: wanted, unit, .. }) = (&self.name, contents);
        if let (Some(picture), Some((_, codec, size))) = (&self.picture, &contents.picture) {
            let ([width, height], [wanted_width, wanted_height]) = (picture.size, size);
            if picture.size != *size {
                return Err(Failure::file(
                    &self.path,
                    format!(
                        "it is {width}x{height}, but `{name}` is {wanted_width}x{wanted_height}"
                    ),
                ));
            }
            return Ok(picture.texels(codec));
        }
        let bytes = read(&self.path, wanted + 1)?;
        let given = bytes.len() as u64;
        if given > 0 && given <= *wanted && given.is_multiple_of(*unit) {
            return Ok(bytes);
        }
        let given = if given > *wanted { format!("more than {wanted}") } else { given.to_string() };
        let elements = if unit < wanted {
            format!(", or fewer whole elements of {unit}")
        } else {
            String::new()
        };
        Err(Failure::file(
            &self.path,
            format!("it has {given} bytes, but `{name}` takes {wanted}{elements}"),
        ))
    }

    pub fn draft(&self, contents: &Contents, bytes: Vec<u8>) -> Outcome<Draft> {
        let file = match &contents.picture {
            Some((container, codec, size)) => picture::write(*container, codec, *size, &bytes)
                .map_err(|error| Failure::file(&self.path, error))?,
            None => bytes,
        };
        Ok(Draft::new(&self.path, file)?)
    }
}
