//! Local lights stay on their side of a wall, and surfaces do not shadow themselves.

use glam::{Mat4, Vec3, vec3};
use rgraph_renderer::{Light, Material, Snapshot, Visibility};

use crate::fixtures::{add, darkness};
use crate::stage::{OFF, Props, Stage};

/// The camera is in a closed room of side 4, whose walls have no thickness.
fn room(props: Props, position: Vec3, range: f32, casts_shadow: bool) -> Snapshot {
    let mut snapshot = darkness(0.0);
    snapshot.sky.ambient = 0.0;
    let walls = Material { two_sided: true, ..Material::matte(Vec3::ONE) };
    let place = Mat4::from_translation(Vec3::NEG_Z) * Mat4::from_scale(Vec3::splat(4.0));
    add(&mut snapshot, props.cube, place, walls);
    let color = Vec3::splat(4.0);
    snapshot.lights.push(Light { position, color, range, cone: None, casts_shadow });
    snapshot
}

fn stage() -> Stage {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    stage.configure(|config| config.shadow_size = 1024);
    stage
}

#[test]
fn a_lamp_close_behind_a_wall_does_not_shine_through_it() {
    let mut stage = stage();
    let [shadowed, unshadowed] = [true, false]
        .map(|casts| stage.shot(&room(stage.props, vec3(2.3, 0.0, -1.0), 40.0, casts)));
    // A line of light remains along the creases.
    let leak = shadowed.brightness() / unshadowed.brightness();
    assert!(leak < 0.06, "{leak}");
}

#[test]
fn a_lamp_inside_a_room_lights_all_of_it() {
    let mut stage = stage();
    for (position, range) in [(vec3(1.7, 1.0, -1.0), 40.0), (vec3(-0.5, -1.8, 0.5), 7.0)] {
        let [shadowed, unshadowed] =
            [true, false].map(|casts| stage.shot(&room(stage.props, position, range, casts)));
        let darkened = shadowed.share_differing(&unshadowed, 4.0);
        assert!(darkened < 0.002, "{darkened} from {position}");
    }
}
