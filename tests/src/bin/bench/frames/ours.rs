//! The frame, replayed by rgraph.

use rgraph_host::Gpu;
use rgraph_plan::Config;
use rgraph_runtime::{Device, DeviceInfo, Instance, InstanceSettings, NoHostPasses, ash};
use rgraph_tests::gpu::program;

use super::{Around, Contender, Then, Workload};

/// What is recorded besides the work.
#[derive(Clone, Copy)]
pub enum Extras {
    Default,
    Labels,
    Timestamps,
}

pub struct Ours {
    extras: Extras,
    instance: Instance,
    gpu: Gpu,
}

impl Ours {
    pub fn new(gpu: &Gpu, workload: &Workload, extras: Extras) -> Self {
        let (mut device, mut settings) = (gpu.device().clone(), InstanceSettings::default());
        match extras {
            Extras::Default => {}
            Extras::Labels => {
                let info = DeviceInfo { debug_labels: true, ..gpu.device_info() };
                // SAFETY: it is `gpu`'s own device, which its allocator keeps alive. The loader
                // offers `VK_EXT_debug_utils`, and the host crate enables it.
                device = unsafe { Device::new(info) }.unwrap();
            }
            Extras::Timestamps => settings.timestamps = true,
        }
        let graph = &workload.graph;
        let instance = Instance::new(&program(&device, graph), &Config::new(graph), settings);
        Self { extras, instance: instance.unwrap(), gpu: gpu.clone() }
    }
}

impl Contender for Ours {
    fn name(&self) -> &'static str {
        match self.extras {
            Extras::Default => "rgraph",
            Extras::Labels => "rgraph with labels",
            Extras::Timestamps => "rgraph with timestamps",
        }
    }

    fn device(&self) -> &ash::Device {
        self.gpu.device().raw()
    }

    fn frame(&mut self, around: Around<'_>, then: Then) {
        let owner = self.gpu.commands().unwrap();
        let (commands, mut instance, mut prepared) = (owner.raw(), Some(&mut self.instance), None);
        // SAFETY: there are no imports, and the buffer is recording.
        around(commands, &mut || unsafe {
            let frame = instance.take().unwrap().begin().unwrap().prepare().unwrap();
            frame.record(commands, &mut NoHostPasses).unwrap();
            prepared = Some(frame);
        });
        if then == Then::SubmitAndWait {
            // SAFETY: the frame is submitted whole, and waited for before it retires.
            unsafe {
                self.gpu.wait(self.gpu.submit([owner]).unwrap()).unwrap();
                let id = prepared.unwrap().submitted();
                self.instance.retire(id);
            }
        }
    }
}
