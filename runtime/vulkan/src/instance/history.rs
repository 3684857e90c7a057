//! What one frame leaves to the next: sides, validity, the frame count and previous sizes.

use rgraph_plan::Graph;

use super::{Held, Instance};
use crate::setup::Setup;
use crate::setup::lasting::{Lasting, Role};
use crate::{Name, Result, kind};

/// What advances with a commit, apart from histories themselves.
pub(crate) struct Memory {
    /// The number of committed frames.
    pub committed: u64,
    /// Each dynamic extent's active size in the last committed frame.
    pub previous: Vec<Option<[u32; 3]>>,
    /// The same in the last submitted frame, and whether that is still to be committed.
    latest: Vec<Option<[u32; 3]>>,
    pending: bool,
}

impl Memory {
    pub fn new(graph: &Graph) -> Self {
        let sizes = vec![None; graph.dynamic_extents.len()];
        Self { committed: 0, previous: sizes.clone(), latest: sizes, pending: false }
    }

    pub fn submitted(&mut self, setup: &mut Setup, held: &mut Held, frame: u64) {
        let graph = &**setup.choice.program.graph();
        self.pending = true;
        self.latest.copy_from_slice(&self.previous);
        for &id in &setup.values.extents {
            // Other variants may declare the same name differently.
            for &namesake in setup.directory.extents.get(&graph[id].name).unwrap_or_default() {
                self.latest[namesake] = Some(setup.values.active(graph, &setup.inputs, id));
            }
        }
        for lasting in &mut setup.lasting {
            lasting.written = false;
            if lasting.resets {
                lasting.reset();
            }
        }
        for touched in &setup.touched {
            let lasting = &mut setup.lasting[touched.lasting];
            lasting.state = graph[touched.resource].exit();
            held.keep(&mut lasting.forerunners, frame);
            match lasting.role {
                Role::History { .. } => lasting.written = touched.writers.any(&setup.runs),
                _ => lasting.valid |= touched.writers.any(&setup.runs),
            }
        }
    }

    fn commit(&mut self) {
        if std::mem::take(&mut self.pending) {
            self.committed += 1;
            self.previous.copy_from_slice(&self.latest);
        }
    }
}

impl Instance {
    /// With those that a reload may yet bring back, which must stay in step.
    fn all_lasting(&mut self) -> impl Iterator<Item = &mut Lasting> {
        self.setup.lasting.iter_mut().chain(self.before_reload.iter_mut().flatten())
    }

    pub(crate) fn members(&mut self, group: &str) -> Result<impl Iterator<Item = &mut Lasting>> {
        self.setup.directory.groups.get(group)?;
        Ok(self.all_lasting().filter(move |it| it.role.group() == Some(group)))
    }

    /// Commits the last submitted frame with every history group: each history that it wrote
    /// changes sides, `frame` counts it, and its active sizes become the `previous` ones.
    pub fn commit_all(&mut self) {
        self.memory.commit();
        self.all_lasting().for_each(Lasting::commit);
    }

    /// Commits the last submitted frame with one history group. Further calls add groups.
    pub fn commit<'n>(&mut self, group: impl Into<Name<'n, kind::Group>>) -> Result<()> {
        self.members(group.into().as_str())?.for_each(Lasting::commit);
        self.memory.commit();
        Ok(())
    }

    /// The number of committed frames, which is the graph's `frame`.
    pub fn committed_frames(&self) -> u64 {
        self.memory.committed
    }

    /// Makes a group invalid. The next frame that touches it finds its initial contents.
    pub fn reset_history<'n>(&mut self, group: impl Into<Name<'n, kind::Group>>) -> Result<()> {
        self.members(group.into().as_str())?.for_each(Lasting::reset);
        Ok(())
    }

    /// Resets a group, and frees those of its histories that the variant doesn't touch, once the
    /// frames that did have retired.
    pub fn release_history<'n>(&mut self, group: impl Into<Name<'n, kind::Group>>) -> Result<()> {
        let group = group.into();
        self.reset_history(group)?;
        let stays = |it: &Lasting| it.role.group() != Some(group.as_str());
        self.before_reload.iter_mut().for_each(|all| all.retain(stays));
        // Those that the variant touches come first, so their places stay.
        let setup = &mut *self.setup;
        let idle = setup.lasting.split_off(setup.touched.len());
        setup.lasting.extend(idle.into_iter().filter(stays));
        setup.index_lasting();
        Ok(())
    }

    /// Whether the previous side of each history of a group holds a committed frame: of those
    /// that the variant touches, or if it touches none, of those kept from other variants.
    pub fn history_valid<'n>(&self, group: impl Into<Name<'n, kind::Group>>) -> Result<bool> {
        let group = group.into().as_str();
        self.setup.directory.groups.get(group)?;
        let all_valid = |some: &[Lasting]| {
            some.iter()
                .filter(|it| it.role.group() == Some(group))
                .map(|it| it.valid)
                .reduce(|a, b| a && b)
        };
        let (touched, idle) = self.setup.lasting.split_at(self.setup.touched.len());
        Ok(all_valid(touched).or_else(|| all_valid(idle)).unwrap_or(false))
    }
}
