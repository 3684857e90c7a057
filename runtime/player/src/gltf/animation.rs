//! Keyframed translation, rotation, scale and morph weights.

use std::collections::HashSet;

use glam::{Quat, Vec3, Vec4};
use gltf::json::animation::{Interpolation, Property};
use gltf::json::{self};

use super::accessor::Accessor;
use super::document::{Document, choose, get, valid};
use super::error::{Budget, Result, Within, require, require_count};
use super::nodes::Nodes;

/// Which of a file's animations play.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum AnimationChoice {
    /// The first, with each later one that drives nothing that is driven already.
    #[default]
    Compatible,
    /// None: the scene is at rest.
    Rest,
    /// The one with this name or number.
    Named(String),
}

/// The channels that play, as one loop.
pub struct Animation {
    channels: Vec<Channel>,
    /// Each node and property that one of them drives.
    driven: HashSet<(usize, u8)>,
    /// In seconds.
    pub duration: f32,
}

struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    /// They never fall, and there is at least one.
    times: Vec<f32>,
    /// `width` numbers for each time; for a cubic, as many for the tangent before and after them.
    values: Vec<f32>,
    width: usize,
}

impl Animation {
    pub fn new(
        document: &Document,
        choice: &AnimationChoice,
        numbers: &mut Budget,
    ) -> Result<Self> {
        let all = &document.root.animations;
        let candidates = match choice {
            AnimationChoice::Compatible => 0..all.len(),
            AnimationChoice::Rest => 0..0,
            AnimationChoice::Named(name) => {
                let index = choose("animation", name, all.iter().map(|one| one.name.as_deref()))?;
                index..index + 1
            }
        };
        let (mut channels, mut driven) = (Vec::new(), HashSet::new());
        for index in candidates {
            let mut targets = Vec::new();
            for json::animation::Channel { target, .. } in &all[index].channels {
                let property = valid("target path", target.path).within("animation", index)?;
                targets.push((target.node.value(), property as u8));
            }
            if targets.iter().any(|target| driven.contains(target)) {
                continue;
            }
            driven.extend(targets);
            for (number, channel) in all[index].channels.iter().enumerate() {
                let channel = Channel::new(document, &all[index], channel, numbers);
                channels.push(channel.within("channel", number).within("animation", index)?);
            }
        }
        let ends = channels.iter().filter_map(|channel| channel.times.last().copied());
        Ok(Self { duration: ends.fold(0.0, f32::max), channels, driven })
    }

    /// Whether it drives the weights of this node's morph targets.
    pub fn morphs(&self, node: usize) -> bool {
        self.driven.contains(&(node, Property::MorphTargetWeights as u8))
    }

    /// Moves `nodes` to where they are after this many seconds.
    pub fn pose(&self, seconds: f64, nodes: &mut Nodes) {
        if self.channels.is_empty() {
            return;
        }
        let time = if self.duration > 0.0 { seconds % f64::from(self.duration) } else { 0.0 };
        let mut value = Vec::new();
        for channel in &self.channels {
            channel.sample(time as f32, &mut value);
            let local = &mut nodes.locals[channel.node];
            match channel.property {
                Property::Translation => local.translation = Vec3::from_slice(&value),
                Property::Rotation => local.rotation = rotation(&value),
                Property::Scale => local.scale = Vec3::from_slice(&value),
                Property::MorphTargetWeights => local.weights.clone_from(&value),
            }
            local.matrix.take_if(|_| channel.property != Property::MorphTargetWeights);
        }
        nodes.update_worlds();
    }
}

impl Channel {
    fn new(
        document: &Document,
        animation: &json::Animation,
        channel: &json::animation::Channel,
        numbers: &mut Budget,
    ) -> Result<Self> {
        let node = channel.target.node.value();
        get("node", &document.root.nodes, node)?;
        let property = valid("target path", channel.target.path)?;
        let sampler = get("sampler", &animation.samplers, channel.sampler.value())?;
        let interpolation = valid("interpolation", sampler.interpolation)?;
        let input = Accessor::new(document, sampler.input)?;
        let output = Accessor::new(document, sampler.output)?;
        numbers.spend(input.count as u64 + output.count as u64 * output.width as u64)?;

        let times = input.all::<1>()?.into_flattened();
        require(!times.is_empty(), "it has no keyframes")?;
        require(times.is_sorted(), "its keyframe times do not rise")?;
        let keys = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let (width, values) = match property {
            Property::Translation | Property::Scale => (3, output.all::<3>()?.into_flattened()),
            Property::Rotation => (4, output.all::<4>()?.into_flattened()),
            Property::MorphTargetWeights => {
                ((output.count / keys).max(1), output.all::<1>()?.into_flattened())
            }
        };
        require_count("output numbers", values.len(), keys * width)?;
        Ok(Self { node, property, interpolation, times, values, width })
    }

    fn sample(&self, time: f32, out: &mut Vec<f32>) {
        let passed = self.times.partition_point(|&key| key <= time);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        let value = |index: usize| &self.values[index * self.width..][..self.width];
        out.clear();
        match self.interpolation {
            Interpolation::Step => out.extend(value(from)),
            Interpolation::Linear if self.property == Property::Rotation => {
                out.extend(rotation(value(from)).slerp(rotation(value(to)), t).to_array());
            }
            Interpolation::Linear => {
                out.extend(value(from).iter().zip(value(to)).map(|(a, b)| a + (b - a) * t));
            }
            Interpolation::CubicSpline => {
                let ease = t * t * (3.0 - 2.0 * t);
                let hermite = [
                    (value(3 * from + 1), 1.0 - ease),
                    (value(3 * from + 2), span * t * (1.0 - t) * (1.0 - t)),
                    (value(3 * to), span * t * t * (t - 1.0)),
                    (value(3 * to + 1), ease),
                ];
                out.extend((0..self.width).map(|lane| {
                    hermite.iter().map(|(term, weight)| term[lane] * weight).sum::<f32>()
                }));
            }
        }
    }
}

fn rotation(numbers: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W))
}
