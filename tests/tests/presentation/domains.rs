//! Each motion domain gets its treatment, on each path.

use glam::camera::rh::proj::vulkan::orthographic;
use glam::{Mat4, Vec2, Vec3, Vec4Swizzles, vec2};
use rgraph_player::scenes::BuiltIn;
use rgraph_quality::{Image, Region, Shoot, Treatment, images, trail};
use rgraph_renderer::{
    Error, Influence, Material, Mesh, MeshId, MotionDomain, Pose, Skin, Snapshot, Vertex,
    Visibility,
};
use rgraph_temporal::LinearDepth;

use crate::Seen;
use crate::fixtures::{RED, add, add_card, card, darkness, projection};
use crate::stage::{OFF, PATHS, SIZE, Stage, TAA, UPSCALE};

/// A stage whose jitter doesn't change, so that velocity is motion alone.
fn steady_stage() -> Stage {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    stage.configure(|config| config.jitter_phases = std::num::NonZeroU32::new(1));
    stage
}

/// In pixels, and the trust.
fn motion_at(seen: &Seen, x: u32, y: u32) -> [f32; 3] {
    let velocity = seen.velocity_at(x, y);
    let pixels = (velocity.xy() * Vec2::from(SIZE.map(|side| side as f32)) * 50.0).round() / 50.0;
    [pixels.x, pixels.y, velocity.w]
}

/// A square that is all on its second joint.
fn skinned_square(stage: &mut Stage) -> MeshId {
    let skin = Skin { influences: vec![Influence { joint: 1, weight: 1.0 }; 4] };
    stage.renderer.add_skinned_mesh(&Mesh::square(), &skin).unwrap()
}

fn shifted(object: usize, shift: Vec3, skinned: bool) -> Pose {
    let moved = |vertex: Vertex| Vertex { position: vertex.position + shift, ..vertex };
    match skinned {
        true => Pose {
            object,
            palette: vec![Mat4::NAN, Mat4::from_translation(shift)],
            ..Pose::default()
        },
        false => Pose {
            object,
            vertices: Mesh::square().vertices.into_iter().map(moved).collect(),
            ..Pose::default()
        },
    }
}

#[test]
fn each_domain_has_its_velocity_and_its_reactivity() {
    use MotionDomain::*;
    let mut stage = steady_stage();
    let mesh = skinned_square(&mut stage);
    let domains =
        [StaticWorld, Rigid, Skinned, Deformed, Particle, Portal, InWorldGui, ViewModel, Skinned];
    let column = |index: usize| 16 * (index as u32 + 1);
    // All but the first move two pixels down. The last claims a skin, and gives no pose.
    let scene = |step: f32| {
        let mut scene = darkness(0.0);
        for (index, domain) in domains.into_iter().enumerate() {
            let posed = [2, 3].contains(&index);
            let y = 60.0 + if index == 0 || posed { 0.0 } else { 2.0 * step };
            let transform = card(vec2(column(index) as f32, y), Vec2::splat(10.0), 0.0, 5.0);
            add(&mut scene, mesh, transform, Material { domain, ..Material::unlit(RED) });
            scene
                .poses
                .extend(posed.then(|| shifted(index, Vec3::NEG_Y * 0.2 * step, domain == Skinned)));
        }
        scene.objects[0].id = None;
        scene
    };
    for path in PATHS {
        stage.set_path(path);
        let [_, seen] = [0.0, 1.0].map(|step| stage.see(&scene(step)));
        let (down, unknown) = (|trust| [0.0, 2.0, trust], [0.0; 3]);
        assert_eq!(
            std::array::from_fn(|index| motion_at(&seen, column(index), 61)),
            [
                [0.0, 0.0, 1.0],
                down(1.0),
                down(1.0),
                down(1.0),
                unknown,
                unknown,
                down(0.25),
                down(0.5),
                unknown
            ],
            "{path}"
        );
        let it = seen.stats.presentation.motion;
        assert_eq!(
            [it.rigid_eligible, it.rigid_exact, it.deformed_eligible, it.deformed_exact],
            [3, 3, 3, 2]
        );
    }
}

#[test]
fn a_pose_has_velocity_only_from_the_same_objects_pose_in_the_last_completed_frame() {
    let mut stage = steady_stage();
    let mesh = skinned_square(&mut stage);
    let scene = |id, shift: Option<f32>| {
        let mut scene = darkness(0.0);
        add(
            &mut scene,
            mesh,
            card(vec2(80.0, 60.0), Vec2::splat(40.0), 0.0, 5.0),
            Material::unlit(RED),
        );
        scene.objects[0].id = id;
        scene.poses.extend(shift.map(|pixels| shifted(0, Vec3::X * pixels / 40.0, true)));
        scene
    };
    for path in PATHS {
        stage.set_path(path);
        stage.see(&darkness(0.0));
        for (id, shift, expected) in [
            (Some(1), Some(0.0), None),
            (Some(1), Some(3.0), Some(3.0)),
            (Some(1), Some(3.0), Some(0.0)),
            (Some(2), Some(4.0), None),
            (Some(2), None, None),
            (Some(2), None, Some(0.0)),
            (Some(2), Some(5.0), None),
            (Some(2), Some(1.0), Some(-4.0)),
            (None, Some(1.0), None),
            (None, Some(1.0), None),
        ] {
            let mut refused = scene(id, Some(9.0));
            refused.objects[0].material.opacity = 7.0;
            assert!(stage.renderer.render(&refused).is_err());
            let found = motion_at(&stage.see(&scene(id, shift)), 80, 60);
            assert_eq!(
                found,
                expected.map_or([0.0; 3], |x| [x, 0.0, 1.0]),
                "{path} {id:?} {shift:?}"
            );
        }
    }
}

#[test]
fn bad_poses_and_skins_are_refused_by_name() {
    let mut stage = steady_stage();
    let mut scene = darkness(0.0);
    for mesh in [skinned_square(&mut stage), stage.props.cube] {
        add(&mut scene, mesh, Mat4::IDENTITY, Material::unlit(RED));
    }
    let pose = |object, skinned| shifted(object, Vec3::X, skinned);
    for (poses, words) in [
        (vec![pose(2, true)], "pose 0 names object 2, but there are 2"),
        (vec![pose(0, true), pose(0, false)], "pose 1 is the second for object 0"),
        (vec![pose(1, false)], "has 4 vertices, but its mesh has 24"),
        (vec![pose(1, true)], "its mesh has no skin"),
        (vec![Pose { palette: vec![Mat4::IDENTITY], ..pose(0, true) }], "its mesh's skin needs 2"),
        (vec![shifted(0, Vec3::NAN, true)], "not finite"),
    ] {
        let error = stage.renderer.render(&Snapshot { poses, ..scene.clone() }).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    for (count, weight) in [(0, 1.0), (5, 1.0), (4, f32::NAN)] {
        let skin = Skin { influences: vec![Influence { joint: 0, weight }; count] };
        assert!(matches!(
            stage.renderer.add_skinned_mesh(&Mesh::square(), &skin),
            Err(Error::Skin { .. })
        ));
    }
}

#[test]
fn a_deformed_object_is_culled_where_it_is_accumulates_and_leaves_no_trail() {
    let mut stage = Stage::new(OFF, Visibility::Direct);
    let (mesh, props) = (skinned_square(&mut stage), stage.props);
    // Unposed, its mesh lies far outside the view.
    let scene = |frame: u32| {
        let mut scene = darkness(0.0);
        let material = Material { texture: Some(props.checker), ..Material::unlit(RED) };
        add(&mut scene, mesh, card(vec2(-800.0, 60.0), Vec2::splat(40.0), 0.0, 5.0), material);
        add_card(&mut scene, props, [80.0, 60.0, 200.0], 6.0, Vec3::splat(0.2));
        scene.poses.push(shifted(0, Vec3::X * (21.0 + 0.083 * frame as f32), true));
        scene
    };
    let covered: Vec<Region> =
        stage.film((0..20).map(scene)).iter().map(|it| Region::red(it, 0.0).grown(3)).collect();
    for (mode, path) in [TAA, UPSCALE].into_iter().flat_map(|mode| PATHS.map(|path| (mode, path))) {
        stage.set_mode(mode);
        stage.set_path(path);
        let film = stage.film((0..20).map(|it| Snapshot { camera_cut: it == 0, ..scene(it) }));
        let stained: Vec<Region> = film.iter().map(|image| Region::red(image, 4.0)).collect();
        assert!(stained[19].area() > 1500 && trail(&stained, &covered) == 0, "{mode:?} {path}");
        assert!(stage.stats().history_rejected.unwrap() < 500, "{mode:?} {path}");
    }
}

#[test]
fn a_view_model_shows_through_walls_and_its_previous_depth_is_the_depth_buffers() {
    let mut stage = steady_stage();
    for projection in [projection(), orthographic(-6.0, 6.0, -4.5, 4.5, 0.0, 20.0)] {
        let mut scene = Snapshot::new(Mat4::IDENTITY, projection);
        add_card(&mut scene, stage.props, [80.0, 60.0, 400.0], 2.0, Vec3::Z);
        let tilted =
            card(vec2(80.0, 60.0), Vec2::splat(40.0), 0.0, 5.0) * Mat4::from_rotation_y(1.0);
        add(
            &mut scene,
            stage.props.square,
            tilted,
            Material { domain: MotionDomain::ViewModel, ..Material::unlit(RED) },
        );
        (scene.readback, scene.read_velocity) = (true, true);
        for path in PATHS {
            stage.set_path(path);
            (0..3).for_each(|_| drop(stage.renderer.render(&scene).unwrap()));
            let frame = stage.renderer.finish().unwrap().pop().unwrap();
            assert_eq!(Image::of(&frame.picture.unwrap()).at(80, 60), RED * 255.0, "{path}");
            let center = (60 * SIZE[0] + 80) as usize;
            let depth =
                LinearDepth::of(projection).at_device_depth(frame.scene.unwrap().depth[center]);
            let [.., previous_depth, trust] = frame.velocity.unwrap()[center];
            assert!(
                (previous_depth / depth - 1.0).abs() < 2e-3 && trust == 0.5,
                "{path}: {previous_depth} {depth}"
            );
        }
    }
}

#[test]
fn a_child_view_is_unjittered_and_the_surface_that_shows_it_is_reactive() {
    let mut stage = Stage::new(OFF, Visibility::Occlusion);
    let child = crate::fixtures::yard(stage.props, 0.0, 0.0);
    let expected = stage.shot(&child);
    let view = stage.renderer.add_view(SIZE).unwrap();
    let mut parent = darkness(0.0);
    let material = Material { texture: Some(view), ..Material::unlit(Vec3::ONE) };
    add(
        &mut parent,
        stage.props.square,
        card(vec2(80.0, 60.0), vec2(160.0, 120.0), 0.0, 5.0),
        material,
    );
    assert_eq!(stage.shot(&parent).brightness(), 0.0);

    stage.set_mode(TAA);
    for _ in 0..3 {
        stage.renderer.render_view(view, &child).unwrap();
        assert_eq!(stage.see(&parent).velocity_at(80, 60).w, 0.0);
    }
    assert!(stage.stats().temporal_history_valid);
    // It may show itself, and then shows its last picture.
    stage.renderer.render_view(view, &parent).unwrap();
    stage.set_mode(OFF);
    assert_eq!(stage.shot(&parent).share_differing(&expected, 3.0), 0.0);

    stage.renderer.remove_texture(view).unwrap();
    for texture in [view, stage.props.checker] {
        assert!(matches!(stage.renderer.render_view(texture, &child), Err(Error::UnknownView(_))));
    }
    assert!(matches!(stage.renderer.add_view([0, 4]), Err(Error::OutputExtent(_))));
    assert!(matches!(stage.renderer.add_view([60_000; 2]), Err(Error::Range(_))));
}

#[test]
fn the_built_in_scene_has_every_velocity_and_the_same_picture_on_each_path() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let pictures = PATHS.map(|path| {
        let config = crate::stage::config(TAA, path);
        let shoot =
            Shoot { scene: BuiltIn::Domains, config, treatment: Treatment::Plain, frames: 3..4 };
        let frames = shoot.film(&mut stage.renderer).unwrap();
        let it = frames[0].stats.presentation.motion;
        assert_eq!(
            [it.rigid_eligible, it.rigid_exact, it.deformed_eligible, it.deformed_exact],
            [4, 4, 2, 2]
        );
        images(&frames).remove(0)
    });
    assert!(pictures.iter().all(|picture| picture.mean_error(&pictures[0]) < 0.25));
}
