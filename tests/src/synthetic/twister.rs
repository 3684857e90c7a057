//! The numbers of Python's `random.Random(seed)`, for which the peers' figures were measured.

const WORDS: usize = 624;
const MIDDLE: usize = 397;

/// The Mersenne Twister, MT19937.
pub struct Twister {
    state: [u32; WORDS],
    next: usize,
}

impl Twister {
    /// Seeds it from a key of one word.
    pub fn new(seed: u32) -> Self {
        let spread = |word: u32, factor: u32| (word ^ (word >> 30)).wrapping_mul(factor);
        let mut state = [19_650_218; WORDS];
        for at in 1..WORDS {
            state[at] = spread(state[at - 1], 1_812_433_253).wrapping_add(at as u32);
        }
        for (turn, at) in (1..WORDS).cycle().take(2 * WORDS - 1).enumerate() {
            state[at] = if turn < WORDS {
                (state[at] ^ spread(state[at - 1], 1_664_525)).wrapping_add(seed)
            } else {
                (state[at] ^ spread(state[at - 1], 1_566_083_941)).wrapping_sub(at as u32)
            };
            if at == WORDS - 1 {
                state[0] = state[at];
            }
        }
        state[0] = 1 << 31;
        Self { state, next: 0 }
    }

    fn word(&mut self) -> u32 {
        let (at, state) = (self.next, &mut self.state);
        self.next = (at + 1) % WORDS;
        let joined = state[at] & 0x8000_0000 | state[self.next] & 0x7fff_ffff;
        state[at] = state[(at + MIDDLE) % WORDS] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        let mut word = state[at];
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^ (word >> 18)
    }

    fn below(&mut self, bound: usize) -> usize {
        loop {
            let drawn = (self.word() >> (bound as u32).leading_zeros()) as usize;
            if drawn < bound {
                return drawn;
            }
        }
    }

    /// `choice`.
    pub fn choice<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// `sample`, of five items at most.
    pub fn sample(&mut self, mut items: Vec<usize>, count: usize) -> Vec<usize> {
        /// From more items than this, Python draws again rather than take the drawn one out.
        const SMALL_POOL: usize = 21;
        let (small, mut chosen) = (items.len() <= SMALL_POOL, Vec::new());
        while chosen.len() < count {
            let at = self.below(items.len());
            let item = if small { items.swap_remove(at) } else { items[at] };
            if !chosen.contains(&item) {
                chosen.push(item);
            }
        }
        chosen
    }
}
