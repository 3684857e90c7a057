//! Whatever is missing or stale must get no exact motion.

use glam::{Mat4, Vec3};

use super::fixture::{Fixture, SUBJECT};
use super::oracle::Oracle;
use super::{finished, velocity_at};
use crate::{Error, MeshId, Renderer, RendererConfig, Snapshot, TemporalResetReason as Reason};

/// Changes the renderer or the next snapshot. It is given another mesh.
type Fault = fn(&mut Renderer, &mut Snapshot, MeshId) -> Result<(), Error>;

/// Each with the reason that it must give. With none, only the subject loses its motion.
const FAULTS: [(&str, Reason, Fault); 8] = [
    ("missing geometry", Reason::None, |_, snapshot, other| {
        snapshot.objects[SUBJECT].mesh = other;
        Ok(())
    }),
    ("a new entity", Reason::None, |_, snapshot, _| {
        snapshot.objects[SUBJECT].id = Some(2);
        Ok(())
    }),
    ("a stale view", Reason::ViewChanged, |_, snapshot, _| {
        snapshot.view_id += 1;
        Ok(())
    }),
    ("a stale frame", Reason::ResolveRejected, |renderer, snapshot, _| {
        snapshot.resolve_request =
            renderer.stats().map(|last| last.presentation.frame.resolve_request());
        Ok(())
    }),
    ("a stale generation", Reason::GenerationChanged, |renderer, snapshot, _| {
        snapshot.resolve_request = Some(renderer.begin_frame(false)?.resolve_request());
        renderer.invalidate_history();
        Ok(())
    }),
    ("a stale projection", Reason::ProjectionChanged, |_, snapshot, _| {
        let zoom = Mat4::from_scale(Vec3::new(1.01, 1.01, 1.0));
        snapshot.projection = zoom * snapshot.projection;
        snapshot.view_projection = zoom * snapshot.view_projection;
        Ok(())
    }),
    ("a capture", Reason::Capture, |_, snapshot, _| {
        snapshot.capture = true;
        Ok(())
    }),
    ("a stale extent", Reason::Resize, |renderer, _, _| {
        let output_extent = renderer.config().output_extent.map(|side| side + 1);
        renderer.set_config(RendererConfig { output_extent, ..renderer.config() })
    }),
];

/// Plays the two frames once for each fault, which strikes the second. It gives what went wrong.
pub fn check(
    renderer: &mut Renderer,
    fixture: &Fixture,
    [before, after]: &[Snapshot; 2],
    other: MeshId,
) -> Result<Vec<String>, Error> {
    let mut problems = Vec::new();
    for (name, reason, fault) in FAULTS {
        renderer.render(before)?;
        let mut snapshot = after.clone();
        fault(renderer, &mut snapshot, other)?;
        let frame = finished(renderer, &snapshot)?;
        let stats = &frame.stats;
        let moving = if reason == Reason::None {
            let viewport = fixture.rect().to_internal(stats.output_extent, stats.internal_extent);
            let oracle = Oracle::new(after, viewport.size(), stats.jitter.into());
            let subject = oracle.pixels().filter(|&pixel| oracle.inside(pixel, 1) == Some(SUBJECT));
            subject.filter(|&pixel| velocity_at(&frame, viewport, pixel).w != 0.0).count()
        } else {
            frame.velocity.iter().flatten().filter(|[.., trust]| *trust != 0.0).count()
        };
        let (found, exact) = (stats.temporal_reset_reason, stats.presentation.motion.rigid_exact);
        if (moving, exact, found) != (0, 0, reason) {
            problems.push(format!(
                "with {name}, {moving} pixels and {exact} objects had motion, and the reason was {found:?}"
            ));
        }
    }
    Ok(problems)
}
