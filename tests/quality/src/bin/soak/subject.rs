//! What the soak asks of each thing that it plays.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

use fastrand::Rng;
use rgraph_host::Gpu;
use rgraph_quality::Image;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The size of the pictures that are compared.
pub const LIKE_EXTENT: [u32; 2] = [64, 48];

/// A renderer with a device of its own.
pub trait Subject {
    fn name(&self) -> &'static str;

    fn gpu(&self) -> &Gpu;

    /// The name and the number of its next change.
    fn draw(&mut self, dice: &mut Dice) -> (&'static str, usize);

    /// Makes the change of that number.
    fn change(&mut self, change: usize, dice: &mut Dice) -> Result<()>;

    /// Submits a frame, and leaves it in flight.
    fn frame(&mut self) -> Result<()>;

    /// Takes a good bundle, if it takes any.
    fn reload(&mut self) -> Result<()> {
        Ok(())
    }

    /// Goes through every variant, so that all pipelines exist, and comes to rest in a state that
    /// is the same each time. It gives the pictures of the way there.
    fn settle(&mut self) -> Result<Vec<Image>>;

    /// The mean difference between two such pictures, in levels of 255, that tells of no fault.
    fn noise(&self) -> f64 {
        0.05
    }

    /// Frees everything, and reports what the validation layer says of that.
    fn close(self: Box<Self>) -> Result<()>;
}

/// A kind of change: its name, how many of it a deck holds, and what it does.
pub type Change<S> = (&'static str, usize, fn(&mut S, &mut Dice) -> Result<()>);

/// Deals changes in random order, so that even a short run has every kind.
#[derive(Default)]
pub struct Deck(Vec<usize>);

impl Deck {
    pub fn draw<S>(&mut self, changes: &[Change<S>], dice: &mut Dice) -> (&'static str, usize) {
        if self.0.is_empty() {
            self.0.extend((0..changes.len()).flat_map(|at| std::iter::repeat_n(at, changes[at].1)));
        }
        let change = self.0.swap_remove(dice.usize(..self.0.len()));
        (changes[change].0, change)
    }
}

/// The run's random choices.
pub struct Dice {
    rng: Rng,
    longest_side: u32,
}

impl Dice {
    pub fn new(seed: u64, longest_side: u32) -> Self {
        Self { rng: Rng::with_seed(seed), longest_side }
    }

    pub fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.usize(..values.len())]
    }

    /// A quarter of its sides are one pixel long.
    pub fn extent(&mut self) -> [u32; 2] {
        let longest = self.longest_side;
        [(); 2].map(|()| if self.u32(..4) == 0 { 1 } else { self.u32(2..=longest) })
    }

    /// That of a minimised window.
    pub fn empty_extent(&mut self) -> [u32; 2] {
        let [width, height] = self.extent();
        self.pick(&[[0, 0], [0, height], [width, 0]])
    }

    /// `bundle` cut short or with a bit flipped, or else another graph's.
    pub fn bad_bundle(&mut self, bundle: &[u8]) -> Vec<u8> {
        let (mut bytes, at) = (bundle.to_vec(), self.usize(..bundle.len()));
        match self.u32(..5) {
            0 | 1 => bytes.truncate(at),
            2 | 3 => bytes[at] ^= 1 << self.u32(..8),
            _ => bytes = rgraph_graphs::upscaler::BUNDLE.to_vec(),
        }
        bytes
    }
}

impl Deref for Dice {
    type Target = Rng;

    fn deref(&self) -> &Rng {
        &self.rng
    }
}

impl DerefMut for Dice {
    fn deref_mut(&mut self) -> &mut Rng {
        &mut self.rng
    }
}

/// Fails unless the call was refused, and not by the validation layer.
pub fn refused<T>(result: std::result::Result<T, impl Display>) -> Result<()> {
    match result.map_err(|error| error.to_string()) {
        Ok(_) => Err("it was accepted".into()),
        Err(message) if message.starts_with("the validation layer") => Err(message.into()),
        Err(_) => Ok(()),
    }
}
