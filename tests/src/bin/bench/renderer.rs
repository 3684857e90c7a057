//! The CPU time of the renderer's frame on each visibility path.

use glam::camera::rh::proj::vulkan::perspective;
use glam::{Mat4, Vec3, vec3};
use rgraph_renderer::{
    FrameStats, Material, Mesh, MeshId, Object, Renderer, RendererConfig, Snapshot, Visibility,
};

use crate::median;
use crate::report::{Bound::AtMost, Report};

const INSTANCES: usize = 100_000;
const PATHS: [Visibility; 3] = [Visibility::Direct, Visibility::Frustum, Visibility::Occlusion];
/// Frames until every buffer has been touched and every instance has settled.
const WARM_UP: usize = 3;
const FRAMES: usize = 7;
/// Its name, how many meshes it has, and how many cubes move in each frame.
const SCENES: [(&str, usize, usize); 4] = [
    ("still", 1, 0),
    ("1% moving", 1, INSTANCES / 100),
    ("1% moving, 10,000 meshes", 10_000, INSTANCES / 100),
    ("all moving", 1, INSTANCES),
];

/// Cubes in layers of 50 by 40 before the camera. A wall hides all but the first five layers.
fn warehouse(meshes: &[MeshId]) -> Snapshot {
    let mut snapshot = Snapshot::new(Mat4::IDENTITY, perspective(1.0, 4.0 / 3.0, 0.5, 500.0));
    snapshot.objects.extend((0..INSTANCES).map(|index| {
        let cell = vec3((index % 50) as f32, (index / 50 % 40) as f32, -((index / 2000) as f32));
        Object {
            id: Some(index as u64),
            mesh: meshes[index % meshes.len()],
            transform: Mat4::from_translation(cell * 2.0 - vec3(49.0, 39.0, 80.0)),
            material: Material::matte(Vec3::splat(0.5)),
        }
    }));
    snapshot.objects[INSTANCES - 1].transform =
        Mat4::from_translation(Vec3::NEG_Z * 89.0) * Mat4::from_scale(vec3(200.0, 200.0, 0.2));
    snapshot
}

/// The median CPU milliseconds, and the last frame.
fn run(visibility: Visibility, meshes: usize, moving: usize) -> (f64, FrameStats) {
    let config = RendererConfig { visibility, shadow_size: 256, ..RendererConfig::new([320, 240]) };
    let mut renderer = Renderer::new(config).unwrap();
    let meshes: Vec<_> = (0..meshes).map(|_| renderer.add_mesh(&Mesh::cube()).unwrap()).collect();
    let mut snapshot = Snapshot { read_counts: true, ..warehouse(&meshes) };
    let mut frames = Vec::new();
    for _ in 0..WARM_UP + FRAMES {
        snapshot.objects[..moving].iter_mut().for_each(|it| it.transform.w_axis.x += 0.01);
        renderer.render(&snapshot).unwrap();
        // A software device would otherwise take the cores from the frame that is timed.
        frames.extend(renderer.finish().unwrap().into_iter().map(|frame| frame.stats));
    }
    (median(frames[WARM_UP..].iter().map(|stats| stats.cpu_ms)), frames.pop().unwrap())
}

pub fn measure(report: &mut Report) {
    let mut rows = Vec::new();
    for (scene, meshes, moving) in SCENES {
        let runs = PATHS.map(|path| run(path, meshes, moving));
        let [(direct_ms, _), (frustum_ms, frustum), (occlusion_ms, occlusion)] = &runs;
        for (ms, stats) in &runs {
            let (drawn, kib) = (stats.drawn_objects.unwrap(), stats.uploaded_bytes as f64 / 1024.0);
            let figures = [*ms, ms / direct_ms, kib, stats.draw_calls as f64, drawn as f64];
            rows.push((format!("{scene}: {}", stats.visibility), figures.map(Some)));
        }
        if moving < INSTANCES {
            let name = format!("renderer, {scene}: GPU paths' CPU time over Direct's");
            report.target(&name, Some(frustum_ms.max(*occlusion_ms) / direct_ms), AtMost(0.1));
        }
        if moving == 0 {
            let [some, all] = [occlusion, frustum].map(|it| it.drawn_objects.unwrap() as f64);
            report.target(
                "renderer: occlusion's objects over frustum's",
                Some(some / all),
                AtMost(0.2),
            );
        }
    }
    let columns = ["CPU ms", "of Direct", "KiB uploaded", "draw calls", "drawn"];
    report.table("A frame of 100,000 cubes", columns, &rows);
}
