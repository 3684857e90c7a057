//! A small engine that owns its device, allocator, pipelines and command buffers, and draws two
//! cameras through one render graph. `glue.rs` is what adopting the graph took.

mod camera;
mod device;
mod glue;
mod scene;

use camera::Camera;
use device::{Device, Result};
use scene::{Scene, View};

const FRAMES: u32 = 6;

fn main() -> Result<()> {
    let device = Device::new(&glue::frame::requirements()?)?;
    let scene = Scene::new(&device)?;
    // SAFETY: the device is dropped last.
    let program = unsafe { glue::program(&device) }?;
    let mut cameras = Vec::new();
    for (name, size, pan) in [("main", [48, 16], 0.0), ("mirror", [24, 8], -0.5)] {
        cameras.push((name, size, View { pan }, Camera::new(&device, &scene, &program, size)?));
    }
    for frame in 1..=FRAMES {
        for (name, [width, _], view, camera) in &mut cameras {
            let id = camera.draw(*view, frame == FRAMES)?;
            if frame == FRAMES {
                println!("{name}");
                for row in camera.pixels(id)?.chunks(*width as usize) {
                    println!("{}", row.iter().map(|&pixel| symbol(pixel)).collect::<String>());
                }
            }
        }
    }
    Ok(())
}

/// Red, green, black, or a blend of them at an edge.
fn symbol(pixel: u32) -> char {
    match pixel.to_le_bytes() {
        [255, 0, 0, _] => '#',
        [0, 255, 0, _] => 'o',
        [0, 0, 0, _] => '.',
        _ => '+',
    }
}
