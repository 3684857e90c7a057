//! Who owns the motion of each kind of surface.

use serde::Serialize;

/// A panel's text changes with no motion, but its outline still gains from a little history.
const GUI_REACTIVITY: f32 = 0.75;
/// A view model is so near that its shading changes much faster than the world's.
const VIEW_MODEL_REACTIVITY: f32 = 0.5;

/// What kind of thing a surface is, as far as motion goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MotionDomain {
    /// It never moves, so the camera and its depth give its motion. It needs no identity.
    StaticWorld,
    /// It moves as a whole.
    #[default]
    Rigid,
    /// Joints move its vertices.
    Skinned,
    /// Its vertices move in any other way, as by morph targets.
    Deformed,
    /// It has no past worth following.
    Particle,
    /// It shows another view: a portal, a mirror or a remote camera.
    Portal,
    /// A panel in the world whose contents change by themselves.
    InWorldGui,
    /// What a first-person player holds. It is drawn into a compressed range of depths.
    ViewModel,
}

/// What a host has of a surface from the frame that colour history holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MotionEvidence {
    /// The same entity was drawn with the same geometry, and its transform is known.
    pub transform: bool,
    /// Its palette or its vertices are known too, finite, and as many as now.
    pub shape: bool,
}

/// What a surface's velocity is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VelocitySource {
    /// The two cameras alone.
    Camera,
    /// Those and its previous transform.
    Transform,
    /// Those and its previous palette or vertices.
    Shape,
}

/// How the resolve must treat a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotionTreatment {
    /// `None` if its velocity is unknown. It must then be marked so, and never written as zero.
    pub velocity: Option<VelocitySource>,
    /// From 0 to 1, where it takes nothing from history.
    pub reactivity: f32,
}

impl MotionDomain {
    /// The source that gives its exact velocity, if one does.
    pub fn velocity_source(self) -> Option<VelocitySource> {
        match self {
            Self::StaticWorld => Some(VelocitySource::Camera),
            Self::Rigid | Self::InWorldGui | Self::ViewModel => Some(VelocitySource::Transform),
            Self::Skinned | Self::Deformed => Some(VelocitySource::Shape),
            Self::Particle | Self::Portal => None,
        }
    }

    /// The treatment of a surface of which the host knows this much.
    pub fn treatment(self, evidence: MotionEvidence) -> MotionTreatment {
        let velocity = self.velocity_source().filter(|source| match source {
            VelocitySource::Camera => true,
            VelocitySource::Transform => evidence.transform,
            VelocitySource::Shape => evidence.transform && evidence.shape,
        });
        let reactivity = match self {
            _ if velocity.is_none() => 1.0,
            Self::InWorldGui => GUI_REACTIVITY,
            Self::ViewModel => VIEW_MODEL_REACTIVITY,
            _ => 0.0,
        };
        MotionTreatment { velocity, reactivity }
    }
}

/// How many of a view's solid surfaces could have had a velocity of their own, and how many did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MotionCounts {
    /// Those that move as a whole.
    pub rigid_eligible: u32,
    /// Those of them that got object velocity.
    pub rigid_exact: u32,
    /// Those that are skinned or deformed.
    pub deformed_eligible: u32,
    /// Those of them that got velocity from their previous shape.
    pub deformed_exact: u32,
    /// The views so far that used history, had rigid surfaces, and gave velocity to all of them.
    pub complete_views: u64,
}

#[cfg(test)]
mod tests {
    use super::MotionDomain::*;
    use super::*;

    #[test]
    fn each_domain_has_velocity_only_from_what_it_needs() {
        let evidence = [(false, false), (false, true), (true, false), (true, true)];
        for (domain, known, reactivity) in [
            (StaticWorld, [true; 4], 0.0),
            (Rigid, [false, false, true, true], 0.0),
            (Skinned, [false, false, false, true], 0.0),
            (Deformed, [false, false, false, true], 0.0),
            (Particle, [false; 4], 1.0),
            (Portal, [false; 4], 1.0),
            (InWorldGui, [false, false, true, true], 0.75),
            (ViewModel, [false, false, true, true], 0.5),
        ] {
            for ((transform, shape), known) in evidence.into_iter().zip(known) {
                let treatment = domain.treatment(MotionEvidence { transform, shape });
                assert_eq!(treatment.velocity.is_some(), known, "{domain:?}");
                assert_eq!(treatment.reactivity, if known { reactivity } else { 1.0 });
            }
        }
    }
}
