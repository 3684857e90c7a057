//! The default scene: a brass orrery on a terrace by the sea, at sunset. Its wires, lattices and
//! ring marks are about a pixel wide or less, which is what temporal anti-aliasing is for.

mod machine;
mod paint;
mod seascape;
mod shapes;
mod terrace;

use glam::camera::rh::proj::vulkan::perspective;
use glam::camera::rh::view::look_at_mat4;
use glam::{Vec3, vec3};
use rgraph_renderer::{Cone, Error, Light, Object, Renderer, Sky, Snapshot, Sun, srgb};

use self::machine::{Machine, SUN_CENTER};
use self::seascape::Seascape;
use self::shapes::polar;
use super::{Scene, aspect, seconds};

pub struct Orrery {
    terrace: Vec<Object>,
    machine: Machine,
    seascape: Seascape,
}

impl Orrery {
    pub fn load(renderer: &mut Renderer) -> Result<Self, Error> {
        Ok(Self {
            terrace: terrace::load(renderer)?,
            machine: Machine::load(renderer)?,
            seascape: Seascape::load(renderer)?,
        })
    }
}

impl Scene for Orrery {
    fn frame(&mut self, renderer: &mut Renderer, frame: u32) -> Result<Snapshot, Error> {
        let (time, aspect) = (seconds(frame), aspect(renderer));
        let eye = polar(-0.035 + 0.06 * (time * 0.12).sin(), 11.6, 3.4 + 0.3 * (time * 0.2).sin());
        let view = look_at_mat4(eye, vec3(-0.35, 2.15, 0.0), Vec3::Y);
        let mut snapshot =
            Snapshot::new(view, perspective(42_f32.to_radians(), aspect, 0.3, 900.0));

        snapshot.objects.extend(&self.terrace);
        self.machine.pose(time, &mut snapshot.objects);
        self.seascape.pose(time, &mut snapshot.objects);
        // Every frame has the same objects in the same order.
        for (object, id) in snapshot.objects.iter_mut().zip(0..) {
            object.id = Some(id);
        }

        snapshot.sun = Sun {
            direction: vec3(-0.85, 0.42, 0.2),
            color: srgb(0xffd3a1) * 2.3,
            shadow_center: Vec3::Y,
            shadow_radius: 9.0,
        };
        snapshot.sky = Sky {
            zenith: srgb(0x2264b8),
            horizon: srgb(0xffb88c),
            ground: srgb(0x8a6f62),
            ambient: 0.78,
            fog_distance: 300.0,
        };
        snapshot.lights = lights();
        Ok(snapshot)
    }
}

fn lights() -> Vec<Light> {
    let warm = srgb(0xffc27a);
    let orb = Light {
        position: SUN_CENTER,
        color: warm * 2.2,
        range: 6.0,
        cone: None,
        casts_shadow: false,
    };
    let lamps = terrace::LAMPS.map(|(turns, radius, height)| Light {
        position: polar(turns, radius, height),
        color: warm * 4.0,
        range: 5.5,
        cone: Some(Cone { direction: Vec3::NEG_Y, inner_angle: 0.45, outer_angle: 0.95 }),
        casts_shadow: true,
    });
    [orb].into_iter().chain(lamps).collect()
}
