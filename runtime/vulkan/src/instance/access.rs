//! How the host reaches an instance's resources between frames.

use ash::vk;
use rgraph_plan::{Interval, Region, ResourceId};

use super::Instance;
use crate::raw::{BufferShape, ImageShape};
use crate::setup::lasting::{Lasting, Role, resting_view};
use crate::setup::resources::Target;
use crate::{BufferRef, Descriptor, Error, ImageRef, Name, Result, kind};

impl Instance {
    /// Whether the variant touches the resource of this name.
    pub fn uses<'n>(&self, resource: impl Into<&'n str>) -> bool {
        matches!(self.setup.directory.resource(resource.into()), Ok(Some(_)))
    }

    /// The shape of any image of the variant: for an import, the one to create it with.
    pub fn image_shape<'n>(&self, image: impl Into<Name<'n, kind::Image>>) -> Result<&ImageShape> {
        let name = image.into().as_str();
        self.setup.resources[self.setup.directory.touched(name)?]
            .image()
            .ok_or_else(|| Error::not_a(name, "is not an image"))
    }

    /// The size and usage of any buffer of the variant.
    pub fn buffer_shape<'n>(&self, buffer: impl crate::BufferName<'n>) -> Result<&BufferShape> {
        let name = buffer.text();
        self.setup.resources[self.setup.directory.touched(name)?]
            .buffer()
            .ok_or_else(|| Error::not_a(name, "is not a buffer"))
    }

    fn resting(&self, name: &str) -> Result<(ResourceId, &Lasting)> {
        let id = self.setup.directory.touched(name)?;
        let lasting = self.setup.lasting_of[id.index()].map(|at| &self.setup.lasting[at]);
        let lasting = lasting.filter(|it| !matches!(it.role, Role::Upload | Role::Readback));
        Ok((
            id,
            lasting.ok_or_else(|| {
                Error::not_a(name, "is not an export, a history or a persistent resource")
            })?,
        ))
    }

    /// The copy that holds the last submitted, or for a history committed, contents.
    fn latest(&self, name: &str) -> Result<(ResourceId, &Target, rgraph_plan::Layout)> {
        let (id, lasting) = self.resting(name)?;
        let state = lasting.state.filter(|it| it.layout != rgraph_plan::Layout::Undefined);
        let state = state.ok_or_else(|| Error::NotWritten(name.to_owned()))?;
        Ok((id, &lasting.latest().target, state.layout))
    }

    /// An export, a persistent image or the previous side of a history, as submitted frames
    /// leave it. It must be back in that layout before the next frame. An export is ready for
    /// use as its `to` state says; the others need a barrier before and after, and their use ends
    /// before the instance is configured. From a reload that changes their usage until the next
    /// frame, they have their old usage, and no view or address.
    pub fn image<'n>(&self, image: impl Into<Name<'n, kind::Image>>) -> Result<ImageRef> {
        let name = image.into().as_str();
        let (id, target, layout) = self.latest(name)?;
        let view =
            resting_view(self.setup.graph(), id).map(|view| rgraph_plan::View { layout, ..view });
        view.and_then(|view| ImageRef::new(&self.setup, &view, target))
            .ok_or_else(|| Error::not_a(name, "is not an image"))
    }

    /// An export, a persistent buffer or the previous side of a history, as for an
    /// [image](Self::image).
    pub fn buffer<'n>(&self, buffer: impl Into<Name<'n, kind::Buffer>>) -> Result<BufferRef> {
        let name = buffer.into().as_str();
        let (id, target, _) = self.latest(name)?;
        BufferRef::new(&self.setup, id, Region::Bytes(Interval::ALL), target)
            .ok_or_else(|| Error::not_a(name, "is not a buffer"))
    }

    /// Lets the host fill a persistent resource before its first frame: records its initial
    /// contents if it has none yet, and makes it valid.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass. It is submitted before the next frame, and
    /// finishes before the instance is configured, reloaded or dropped.
    pub unsafe fn initialize(&mut self, commands: vk::CommandBuffer, name: &str) -> Result<()> {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.initialize_with(commands, name, |_| Ok(())) }
    }

    /// [Initializes](Self::initialize) it, and has the host record its own contents and `submit`.
    /// After an error, the resource is as it was before.
    ///
    /// # Safety
    /// As for [`initialize`](Self::initialize), but `commands` is never submitted if `submit` fails.
    pub unsafe fn initialize_with<T, E: From<Error>>(
        &mut self,
        commands: vk::CommandBuffer,
        name: &str,
        submit: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let (id, lasting) = self.resting(name)?;
        let (Role::Persistent, Some(at)) = (&lasting.role, self.setup.lasting_of[id.index()])
        else {
            return Err(Error::not_a(name, "is not a persistent resource").into());
        };
        let resource = &self.setup.graph()[id];
        // SAFETY: the caller vouches for the command buffer.
        unsafe { lasting.bring_to_rest(self.setup.device().raw(), commands, resource) };
        let (state, mut before) = (resource.exit(), lasting.clone());
        let lasting = &mut self.setup.lasting[at];
        (lasting.state, lasting.valid, lasting.forerunners) = (state, true, None);
        let outcome = submit(self);
        match outcome {
            Ok(_) => {
                self.held.keep(&mut before.forerunners, self.submitted + 1);
                self.before_reload = None;
            }
            Err(_) => self.setup.lasting[at] = before,
        }
        outcome
    }

    /// The descriptors of a host set that name the graph's own resources, for the host to write.
    /// They hold until [`version`](Self::version) changes. Those that name an import, an upload
    /// or a readback can differ in each frame, and come from [`Prepared::host_bindings`](crate::Prepared::host_bindings).
    pub fn host_bindings<'n>(
        &self,
        set: impl Into<Name<'n, kind::Set>>,
    ) -> Result<impl Iterator<Item = Descriptor>> {
        let setup = &*self.setup;
        let writes = setup.host_set(set.into().as_str())?.into_iter().flat_map(|set| &set.writes);
        Ok(writes
            .filter(|write| !write.varies(&setup.resources))
            .filter_map(|write| write.resolve(&setup.resources, &setup.views)))
    }
}
