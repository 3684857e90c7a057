//! Keeps an instance of the right graph in the right shape, and its frames in flight.

use std::collections::VecDeque;

use rgraph_host::Gpu;
use rgraph_temporal::GpuSample;

use crate::shaders::Shaders;
use crate::shape::Shape;
use crate::target::{Submitted, Target};
use crate::{Error, FinishedFrame};

pub(crate) struct Executor {
    /// Off allocates nothing temporal, so there is never one of each graph.
    pub target: Option<Target>,
    pub shaders: Shaders,
    pub in_flight: VecDeque<Submitted>,
    /// Frames that the caller has yet to get.
    pub finished: Vec<FinishedFrame>,
    /// The times of retired frames that the controller has yet to get.
    pub samples: Vec<GpuSample>,
}

impl Executor {
    pub fn new(shaders: Shaders) -> Self {
        let (in_flight, finished, samples) = Default::default();
        Self { target: None, shaders, in_flight, finished, samples }
    }

    pub fn shape(&self) -> Option<Shape> {
        self.target.as_ref().map(Target::shape)
    }

    pub fn wait_until_in_flight(&mut self, count: usize) -> Result<(), Error> {
        while self.in_flight.len() > count
            && let Some((target, oldest)) = self.target.as_mut().zip(self.in_flight.pop_front())
        {
            let gives_sample = oldest.gives_sample;
            let stats = &self.finished.push_mut(target.finish(oldest)?).stats;
            let time = stats.gpu_ms.filter(|_| gives_sample);
            self.samples.extend(time.map(|time| stats.presentation.frame.sample(time)));
        }
        Ok(())
    }

    /// Gives the target another shape. A failure leaves it as it was, unless memory is so short
    /// that the other graph's had to go first.
    pub fn reshape(&mut self, gpu: &Gpu, shape: Shape) -> Result<(), Error> {
        // Their readbacks and timestamps would go with the old resources.
        self.wait_until_in_flight(0)?;
        let same_graph =
            |target: &&mut Target| target.shape().graph.is_temporal() == shape.graph.is_temporal();
        if let Some(target) = self.target.as_mut().filter(same_graph) {
            return target.reshape(shape);
        }
        let program = self.shaders.program(gpu, shape)?;
        let target = match Target::new(gpu, program, shape) {
            Err(error) if error.is_out_of_memory() && self.target.take().is_some() => {
                Target::new(gpu, program, shape)
            }
            result => result,
        };
        self.target = Some(target?);
        Ok(())
    }

    /// Goes over to other shaders, wholly or not at all.
    pub fn adopt(&mut self, gpu: &Gpu, mut shaders: Shaders) -> Result<(), Error> {
        self.wait_until_in_flight(0)?;
        if let Some(target) = &mut self.target {
            target.reload(shaders.program(gpu, target.shape())?)?;
        }
        self.shaders = shaders;
        Ok(())
    }
}
