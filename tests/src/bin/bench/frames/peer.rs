//! The frame in vk-graph, with as little left for it to do as its interface allows: images,
//! pipelines and descriptor sets are made ahead, and its callbacks bind them in plain ash.

use std::sync::Arc;

use rgraph_host::Gpu;
use rgraph_runtime::{ash, vk};
use vk_graph::Graph;
use vk_graph::cmd::CommandRef;
use vk_graph::driver::cmd_buf::{CommandBuffer, CommandBufferInfo};
use vk_graph::driver::device::Device;
use vk_graph::driver::fence::Fence;
use vk_graph::driver::image::{Image, ImageInfo};
use vk_graph::driver::instance::{Instance, InstanceInfo};
use vk_graph::driver::sync::AccessType;
use vk_graph::pool::hash::HashPool;
use vk_graph::stream::CommandStream;
use vk_graph::submission::{QueueSubmitInfo, RecordSelection};

use super::dispatches::{Dispatch, Dispatches};
use super::{Around, Contender, FORMAT, Then, Workload};

/// How it learns of the passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A `CommandStream` that is prepared once.
    Stream,
    /// A new `Graph` in each frame.
    Graph,
}

pub struct Peer {
    stream: Option<CommandStream>,
    /// For each pass, its images and what it does with them.
    accesses: Vec<Vec<(usize, AccessType)>>,
    dispatches: Dispatches,
    images: Vec<Arc<Image>>,
    commands: CommandBuffer,
    pool: HashPool,
    device: Device,
}

/// Its own logical device, on the same physical one.
pub fn open(gpu: &Gpu) -> Device {
    let instance = Instance::create(InstanceInfo::default()).unwrap();
    let mut all = Instance::physical_devices(&instance).unwrap().into_iter();
    let same = all.find(|it| it.properties_v1_0.device_name == gpu.name());
    same.expect("both instances list the same devices").try_into_device().unwrap()
}

/// It reorders passes, so a callback can't know which pipeline is bound.
fn callback(dispatch: Dispatch) -> impl Fn(CommandRef<'_>) {
    // SAFETY: vk-graph has recorded the barriers, and the `Peer` holds the objects.
    move |commands| unsafe {
        dispatch.record(&commands.device, commands.handle, vk::Pipeline::null())
    }
}

/// Adds the passes to a graph or a stream, which have the same methods and no common trait.
macro_rules! declare {
    ($peer:expr, $target:expr) => {{
        let nodes = Vec::from_iter($peer.images.iter().map(|image| $target.bind_resource(image)));
        for (accesses, &dispatch) in $peer.accesses.iter().zip(&$peer.dispatches.all) {
            let mut command = $target.begin_cmd();
            for &(image, access) in accesses {
                command.set_resource_access(nodes[image], access);
            }
            command.record_cmd_mut(callback(dispatch));
        }
    }};
}

impl Peer {
    pub fn new(device: &Device, gpu: &Gpu, workload: &Workload, mode: Mode) -> Self {
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::STORAGE;
        let images = Vec::from_iter(workload.passes.iter().map(|pass| {
            let info = ImageInfo::image_2d(pass.size[0], pass.size[1], FORMAT.1, usage);
            Arc::new(Image::create(device, info).unwrap())
        }));
        let handles = Vec::from_iter(images.iter().map(|image| image.handle));
        let accesses = workload.passes.iter().enumerate().map(|(at, pass)| {
            let sampled = AccessType::ComputeShaderReadSampledImageOrUniformTexelBuffer;
            let reads = pass.reads.iter().map(|&read| (read, sampled));
            reads.chain([(at, AccessType::ComputeShaderWrite)]).collect()
        });
        let family = CommandBufferInfo::new(gpu.device_info().queue_family);
        let mut peer = Self {
            stream: None,
            accesses: accesses.collect(),
            // SAFETY: fields are dropped in order, and every frame is waited for.
            dispatches: unsafe { Dispatches::new(device, workload, &handles) },
            images,
            commands: CommandBuffer::create(device, family).unwrap(),
            pool: HashPool::new(device),
            device: device.clone(),
        };
        if mode == Mode::Stream {
            let stream = CommandStream::prepare(&mut peer.pool, |stream| declare!(peer, stream));
            peer.stream = Some(stream.unwrap());
        }
        peer
    }
}

impl Contender for Peer {
    fn name(&self) -> &'static str {
        if self.stream.is_some() { "vk-graph, prepared stream" } else { "vk-graph, graph a frame" }
    }

    fn device(&self) -> &ash::Device {
        &self.device
    }

    fn frame(&mut self, around: Around<'_>, then: Then) {
        let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
        self.commands.begin(&vk::CommandBufferBeginInfo::default().flags(once)).unwrap();
        let (mut pool, mut recording) = (Some(&mut self.pool), None);
        around(self.commands.handle, &mut || {
            let mut graph = Graph::new();
            match &self.stream {
                Some(stream) => _ = graph.insert_cmd_stream(stream).finish(),
                None => declare!(self, graph),
            }
            let pool = pool.take().unwrap();
            recording = Some(graph.finalize().record(pool, &self.commands, RecordSelection::All));
        });
        self.commands.end().unwrap();
        let mut recorded = recording.unwrap().unwrap().finish().unwrap();
        if then == Then::SubmitAndWait {
            let mut fence = Fence::create(&self.device, false).unwrap();
            recorded.queue_submit(&mut fence, 0, QueueSubmitInfo::QUEUE_SUBMIT).unwrap();
            fence.wait().unwrap();
        }
    }
}
