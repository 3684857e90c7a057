//! What objects, meshes and textures cost, and what becomes of them as they come and go.

use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use rgraph_renderer::{Error, Material, Mesh, MeshId, Object, Snapshot, Sprite, Visibility};

use crate::fixtures::{RED, add, add_card, card, darkness};
use crate::stage::{OFF, Stage};

/// Squares of 3 pixels, 40 to a row.
fn tile(index: usize) -> Mat4 {
    let center = vec2((index % 40) as f32, (index / 40) as f32) * 4.0 + 1.5;
    card(center, Vec2::splat(3.0), 0.0, 5.0)
}

fn tiles(meshes: impl IntoIterator<Item = MeshId>) -> Snapshot {
    let mut snapshot = darkness(0.0);
    for (index, mesh) in meshes.into_iter().enumerate() {
        add(&mut snapshot, mesh, tile(index), Material::matte(RED));
    }
    snapshot
}

#[test]
fn of_100_000_instances_only_those_that_change_are_uploaded() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    let mut snapshot = tiles(vec![stage.props.square; 100_000]);
    snapshot.objects[1..].iter_mut().for_each(|object| object.material.casts_shadow = false);
    type Change = fn(&mut Vec<Object>);
    let changes: [(Change, usize); 8] = [
        (|_| (), 100_000),
        (|_| (), 100_000),
        (|_| (), 0),
        (|objects| objects[7].transform = tile(8), 1),
        (|objects| objects[9].material.color = Vec3::Y, 2),
        (|objects| _ = objects.remove(3), 0),
        (|objects| objects.push(Object { id: None, ..objects[0] }), 1),
        (|objects| objects[..1000].reverse(), 0),
    ];
    for (step, (change, expected)) in changes.into_iter().enumerate() {
        change(&mut snapshot.objects);
        stage.renderer.render(&snapshot).unwrap();
        let stats = stage.stats();
        assert_eq!(stats.uploaded_instances, expected, "step {step}");
        assert!(expected > 2 || stats.uploaded_bytes < 2000, "step {step}: {stats:?}");
        assert_eq!(stats.draw_calls, 4, "a caster, two runs and the sky");
    }
}

#[test]
fn a_thousand_meshes_take_no_more_draw_calls_than_one() {
    let mut stage = Stage::new(OFF, Visibility::Occlusion);
    let one = stage.shot(&tiles(vec![stage.props.square; 1000]));
    let calls = stage.stats().draw_calls;
    let meshes: Vec<_> =
        (0..1000).map(|_| stage.renderer.add_mesh(&Mesh::square()).unwrap()).collect();
    assert!(stage.shot(&tiles(meshes)) == one && one.brightness() > 5.0);
    assert_eq!((stage.stats().draw_calls, stage.stats().drawn_objects), (calls, Some(1000)));
}

#[test]
fn the_devices_copy_follows_any_churn_and_any_failed_frame() {
    let [direct, occlusion] = [Visibility::Direct, Visibility::Occlusion].map(|path| {
        let mut stage = Stage::new(OFF, path);
        let (props, mut random) = (stage.props, fastrand::Rng::with_seed(5));
        let (mut snapshot, mut places) = (darkness(0.0), 0..1200);
        let frame = |frame: usize| {
            for _ in 0..20 {
                let place = places.next().unwrap();
                let mut object = Object {
                    id: random.bool().then_some(place as u64),
                    mesh: if random.bool() { props.square } else { props.cube },
                    transform: tile(place) * Mat4::from_scale(vec3(1.0, 1.0, 1e-3)),
                    material: Material::unlit(vec3(random.f32(), 1.0, random.f32())),
                };
                object.material.texture = random.bool().then_some(props.checker);
                if random.u8(..4) == 0 {
                    object.material = object.material.translucent(0.5);
                }
                let objects = &mut snapshot.objects;
                let at = random.usize(..=objects.len());
                match (random.u8(..5), objects.get(at).copied()) {
                    (0, Some(_)) => _ = objects.remove(at),
                    (1, Some(old)) => objects[at] = Object { id: old.id, ..object },
                    _ => objects.insert(at, object),
                }
            }
            if frame % 7 == 3 {
                let config = stage.renderer.config();
                stage.configure(|config| config.output_extent = [65_535; 2]);
                let half = Snapshot { objects: snapshot.objects[10..].to_vec(), ..darkness(0.0) };
                assert!(stage.renderer.render(&half).is_err());
                stage.renderer.set_config(config).unwrap();
            }
            stage.set_path(if frame % 11 == 9 { Visibility::Direct } else { path });
            stage.shot(&snapshot)
        };
        (0..30).map(frame).collect::<Vec<_>>()
    });
    for (frame, (direct, occlusion)) in direct.iter().zip(&occlusion).enumerate() {
        assert_eq!(direct.share_differing(occlusion, 2.0), 0.0, "frame {frame}");
    }
    assert!(direct[29].brightness() > 10.0);
}

#[test]
fn removed_meshes_and_textures_are_refused_and_their_memory_is_reused() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    let (mut finished, mut held) = (Vec::new(), Vec::new());
    for frame in 0..12 {
        // Each frame has a mesh and a texture of its own, which go while it is in flight.
        let mut shape = Mesh::sphere(30);
        shape.append(&Mesh::square(), Mat4::from_translation(vec3(frame as f32 - 6.0, 3.0, 0.0)));
        let mesh = stage.renderer.add_mesh(&shape).unwrap();
        let texels = [255, 20 * frame, 0, 255].repeat(64 * 64);
        let texture = stage.renderer.add_texture([64, 64], &texels).unwrap();
        let mut snapshot = Snapshot { readback: true, ..darkness(0.0) };
        let material = Material { texture: Some(texture), ..Material::unlit(Vec3::ONE) };
        add(&mut snapshot, mesh, Mat4::from_translation(Vec3::NEG_Z * 6.0), material);
        finished.extend(stage.renderer.render(&snapshot).unwrap());
        stage.renderer.remove_mesh(mesh).unwrap();
        stage.renderer.remove_texture(texture).unwrap();
        // What is held while work is under way depends on how far the device has got.
        if frame % 3 == 2 {
            finished.extend(stage.renderer.finish().unwrap());
            held.push(stage.renderer.memory_bytes());
        }
    }
    for (frame, finished) in finished.iter().enumerate() {
        let picture = rgraph_quality::Image::of(finished.picture.as_ref().unwrap());
        let color = vec3(255.0, 20.0 * frame as f32, 0.0);
        assert!(picture.at(20 + 10 * frame, 30).abs_diff_eq(color, 1.0), "frame {frame}");
    }
    assert_eq!(held, [held[0]; 4]);

    let mut settled = darkness(0.0);
    add_card(&mut settled, stage.props, [80.0, 60.0, 20.0], 5.0, RED);
    settled.sprites.push(Sprite::new(Some(stage.props.checker), Vec3::NEG_Z, Vec2::ONE));
    stage.film(vec![settled.clone(); 3]);
    let renderer = &mut stage.renderer;
    renderer.remove_mesh(stage.props.square).unwrap();
    assert!(matches!(renderer.render(&settled), Err(Error::UnknownMesh(_))));
    assert!(matches!(renderer.remove_mesh(stage.props.square), Err(Error::UnknownMesh(_))));
    renderer.remove_texture(stage.props.checker).unwrap();
    assert!(matches!(renderer.render(&settled), Err(Error::UnknownTexture(_))));
}

#[test]
fn frames_go_on_once_a_mesh_that_does_not_fit_is_removed() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    let before = stage.shot(&tiles([stage.props.square]));
    let limit = stage.renderer.memory_bytes() + (1 << 20);
    stage.configure(|config| config.memory_limit = Some(limit));
    let small = stage.renderer.add_mesh(&Mesh::square()).unwrap();
    let large = stage.renderer.add_mesh(&Mesh::sphere(400)).unwrap();
    assert!(stage.renderer.render(&tiles([small, large])).is_err());
    stage.renderer.remove_mesh(large).unwrap();
    assert!(stage.shot(&tiles([small])) == before);
}
