//! Checks proposals, gives each a field, and finds what has changed since the last frame.

use glam::Mat4;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{check_count, require};
use crate::tree::{self, Node};
use crate::{Error, Material, Producer, Proposal};

/// Ids 0 and 1 are those of nothing and of the sky.
pub(crate) const FIRST_FIELD: usize = 2;
/// With those of the last frame, the ids stay below the shaders' 22 bits.
const MAX_PROPOSALS: usize = 1 << 20;
/// A gain that changes by more than this factor in one frame is another look, and no fade.
const MAX_FADE: f32 = 1.25;

/// Under noise, it takes several looks to find that the light has changed.
const SETTLING_FRAMES: u8 = 8;

/// The frames for which history is still to be examined, one frame after it was `left`.
pub(crate) fn settle(left: u8, has_changed: bool) -> u8 {
    if has_changed { SETTLING_FRAMES } else { left.saturating_sub(1) }
}

/// A producer's key, and a proposal's.
type Key = (u64, u64);

/// How a field differs from the last frame's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    None,
    /// It is new, has moved or looks a little different. Its history must be examined.
    Stirred,
    /// What the last frame showed of it is no evidence any more.
    Retired,
}

#[derive(Clone)]
pub(crate) struct Field {
    key: Key,
    pub proposal: Proposal,
    pub nodes: Vec<Node>,
    pub change: Change,
    /// The last frame's transform, if its motion is explicit.
    pub previous_transform: Option<Mat4>,
    /// The frames for which it stays stirred, after its look has changed.
    unsettled: u8,
}

/// Proposals that have all passed their checks, each with whether its geometry is the last frame's.
pub(crate) struct Checked(Vec<(Key, Proposal, bool)>);

#[derive(Clone, Default)]
pub(crate) struct Fields {
    ids: FxHashMap<Key, usize>,
    /// By id. A field that has gone leaves its place empty for a frame, so that no other one is
    /// taken for it.
    slots: Vec<Option<Field>>,
}

impl Fields {
    /// Asks the producers, and changes nothing.
    pub fn check(&self, producers: &[&dyn Producer]) -> Result<Checked, Error> {
        let (mut checked, mut proposals, mut keys) = (Vec::new(), Vec::new(), FxHashSet::default());
        for source in producers {
            let producer = source.key();
            source.propose(&mut proposals).map_err(|cause| Error::Producer { producer, cause })?;
            check_count("proposals", checked.len() + proposals.len(), MAX_PROPOSALS)?;
            for proposal in proposals.drain(..) {
                let key = (producer, proposal.key);
                let last = self.ids.get(&key).and_then(|&id| self.get(id));
                let kept = last.is_some_and(|it| it.proposal.geometry.is(&proposal.geometry));
                require(keys.insert(key), "another proposal has the same two keys")
                    .and_then(|()| proposal.check())
                    .and_then(|()| if kept { Ok(()) } else { proposal.geometry.check() })
                    .map_err(|it| Error::Proposal { producer, key: key.1, cause: Box::new(it) })?;
                checked.push((key, proposal, kept));
            }
        }
        Ok(Checked(checked))
    }

    /// Makes these proposals the fields.
    pub fn lower(&mut self, Checked(proposals): Checked) {
        let mut last = std::mem::take(&mut self.slots);
        let taken: Vec<bool> = last.iter().map(Option::is_some).collect();
        let mut free = (FIRST_FIELD..).filter(|&id| taken.get(id) != Some(&true));
        self.slots.resize_with(FIRST_FIELD, || None);
        for (key, proposal, kept) in proposals {
            let id = *self.ids.entry(key).or_insert_with(|| free.next().expect("it is endless"));
            let field = match last.get_mut(id).and_then(Option::take) {
                Some(field) => field.followed_by(proposal, kept),
                None => Field::new(key, proposal),
            };
            self.slots.resize_with(self.slots.len().max(id + 1), || None);
            self.slots[id] = Some(field);
        }
        last.into_iter().flatten().for_each(|gone| _ = self.ids.remove(&gone.key));
    }

    /// One more than the greatest id.
    pub fn id_limit(&self) -> usize {
        self.slots.len()
    }

    pub fn get(&self, id: usize) -> Option<&Field> {
        self.slots.get(id)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Field)> {
        self.slots.iter().enumerate().filter_map(|(id, field)| Some((id, field.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.slots.iter_mut().flatten()
    }
}

impl Field {
    fn new(key: Key, proposal: Proposal) -> Self {
        let nodes = tree::build(&proposal.geometry);
        Self {
            key,
            proposal,
            nodes,
            change: Change::Stirred,
            previous_transform: None,
            unsettled: 0,
        }
    }

    fn followed_by(self, new: Proposal, same_geometry: bool) -> Self {
        let old = &self.proposal;
        let is_tube = old.geometry.is_tube() || new.geometry.is_tube();
        let [before, now] = [old, &new].map(|it| it.material.gain / it.source_pdf);
        let fade = if before == now { 1.0 } else { now / before };
        let same_look =
            same_geometry && Material { gain: old.material.gain, ..new.material } == old.material;
        let moved = old.transform != new.transform;
        // The clamp holds a surface to its new look. Tubes have none.
        let retired = !(MAX_FADE.recip()..=MAX_FADE).contains(&fade)
            || old.target != new.target
            || is_tube && (!same_look || moved && !new.explicit_motion);
        let unsettled = settle(self.unsettled, !same_look || fade != 1.0);
        let still = !moved && unsettled == 0;
        Self {
            key: self.key,
            change: match () {
                () if retired => Change::Retired,
                () if still && (new.explicit_motion || !is_tube) => Change::None,
                () => Change::Stirred,
            },
            previous_transform: (new.explicit_motion && !retired).then_some(old.transform),
            unsettled,
            nodes: if same_geometry { self.nodes } else { tree::build(&new.geometry) },
            proposal: new,
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use glam::{Vec3, vec3};

    use super::*;
    use crate::{Geometry, TubePoint};

    /// A wavy tube of 64 pieces, five units before the origin.
    pub fn wave(key: u64, light: f32) -> Proposal {
        let points = (0..=64).map(|n| n as f32 / 32.0 - 1.0).map(|x| TubePoint {
            position: vec3(x, 0.3 * (9.0 * x).sin(), -5.0),
            radius: 0.02,
            level: 0.5,
        });
        Proposal::new(key, Geometry::Tube(points.collect()), Material::glowing(Vec3::splat(light)))
    }

    pub fn lower(fields: &mut Fields, proposals: Vec<Proposal>) -> Result<(), Error> {
        let checked = fields.check(&[&(9, proposals)])?;
        fields.lower(checked);
        Ok(())
    }

    #[test]
    fn a_zero_or_non_finite_target_or_pdf_is_refused_by_name() {
        let mut fields = Fields::default();
        lower(&mut fields, vec![wave(1, 1.0)]).unwrap();
        for bad in [0.0, -0.0, -1.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            let target = Proposal { target: bad, ..wave(4, 1.0) };
            let pdf = Proposal { source_pdf: bad, ..wave(4, 1.0) };
            for (proposal, name) in [(target, "target"), (pdf, "source pdf")] {
                let error = lower(&mut fields, vec![wave(2, 1.0), proposal]).unwrap_err();
                let wanted = format!("proposal 4 of producer 9 is refused: its {name} is {bad}");
                assert!(error.to_string().starts_with(&wanted), "{error}");
            }
        }
        assert_eq!(Vec::from_iter(fields.iter().map(|(_, field)| field.key)), [(9, 1)]);
    }

    #[test]
    fn malformed_proposals_are_refused() {
        let mesh = crate::Mesh { indices: vec![0, 1, 9], ..crate::Mesh::square() };
        let with = |geometry| Proposal { geometry, ..wave(1, 1.0) };
        for (proposals, cause) in [
            (vec![wave(1, 1.0), wave(1, 2.0)], "same two keys"),
            (vec![wave(1, f32::NAN)], "ramp"),
            (vec![Proposal { represented_candidate_count: 0, ..wave(1, 1.0) }], "count"),
            (vec![Proposal { transform: Mat4::from_scale(Vec3::X), ..wave(1, 1.0) }], "inverse"),
            (vec![with(Geometry::Tube([].into()))], "two points"),
            (vec![with(Geometry::Shape(Default::default()))], "parts"),
            (vec![with(Geometry::Mesh(mesh.into()))], "index"),
        ] {
            let error = lower(&mut Fields::default(), proposals).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn ids_are_stable_and_rest_for_a_frame() {
        let mut fields = Fields::default();
        let mut ids = |keys: &[u64]| {
            lower(&mut fields, keys.iter().map(|&key| wave(key, 1.0)).collect()).unwrap();
            Vec::from_iter(keys.iter().map(|&key| fields.ids[&(9, key)]))
        };
        assert_eq!(ids(&[10, 11]), [2, 3]);
        assert_eq!(ids(&[12, 11]), [4, 3]);
        assert_eq!(ids(&[11, 12, 13]), [3, 4, 2]);
    }

    #[test]
    fn a_change_stirs_or_retires() {
        let moved = Proposal { transform: Mat4::from_translation(Vec3::X), ..wave(1, 1.0) };
        let gained = |gain| {
            let plain = wave(1, 1.0);
            Proposal { material: Material { gain, ..plain.material }, ..plain }
        };
        for (next, change) in [
            (wave(1, 1.0), Change::None),
            (moved.clone(), Change::Stirred),
            (gained(0.9), Change::Stirred),
            (gained(0.0), Change::Retired),
            (wave(1, 2.0), Change::Retired),
            (Proposal { explicit_motion: false, ..moved }, Change::Retired),
        ] {
            let mut fields = Fields::default();
            lower(&mut fields, vec![wave(1, 1.0)]).unwrap();
            lower(&mut fields, vec![next]).unwrap();
            assert_eq!(fields.get(FIRST_FIELD).unwrap().change, change);
        }
    }
}
