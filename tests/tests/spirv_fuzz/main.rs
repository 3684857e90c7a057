//! Mutates real modules, from a fixed seed, and gives them to the SPIR-V reader.
//! `RGRAPH_FUZZ_ROUNDS` makes the run longer.

use std::path::Path;

use rgraph_plan::ShaderStage;
use rgraph_spirv::{FileName, Files, Request, Shaders, reflect_spirv};

const DEFAULT_ROUNDS: usize = 6000;
const HEADER_WORDS: usize = 5;

/// xorshift64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }
}

/// A module as its header and then its instructions.
type Parts = Vec<Vec<u32>>;

fn seed(name: &str, stage: ShaderStage) -> Parts {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/spirv_fuzz/seeds").join(name);
    let (file, entry) = (FileName::Disk(path), "main".into());
    let request = Request { file, entry, stage, defines: vec![], constants: vec![] };
    let compiled = Shaders::default().compile(&mut Files::default(), &request).unwrap();
    let words = compiled.module.spirv.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let mut words = words.peekable();
    let mut parts: Parts = vec![words.by_ref().take(HEADER_WORDS).collect()];
    while let Some(&first) = words.peek() {
        parts.push(words.by_ref().take(first as usize >> 16).collect());
    }
    parts
}

/// Most mutations keep the lengths right, so that they get past the first checks.
fn mutate(parts: &mut Parts, random: &mut Random) {
    let [at, other] = [(); 2].map(|()| random.below(parts.len()));
    let word = random.below(parts[at].len());
    let donor = parts[other].clone();
    match random.below(10) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(at, donor),
        2 => parts.swap(at, other),
        3 => parts[at][0] = parts[at][0] & !0xffff | donor[0] & 0xffff,
        4 => parts[at][word] ^= 1 << random.below(32),
        5 => parts[at][word] = [0, 1, 0x7fff_ffff, 0x8000_0000, u32::MAX][random.below(5)],
        6 => {
            let length = random.below(10) + 1;
            parts[at].resize(length, donor[donor.len() - 1]);
            parts[at][0] = parts[at][0] & 0xffff | (length as u32) << 16;
        }
        7 => parts[at][word] = donor[random.below(donor.len())],
        _ => parts[at][word] = random.below(100) as u32,
    }
}

#[test]
fn no_mutated_module_crashes_the_reader() {
    let seeds = [
        seed("kernel.comp", ShaderStage::Compute),
        seed("patch.tesc", ShaderStage::TessellationControl),
        seed("shade.slang", ShaderStage::Fragment),
        seed("skin.wgsl", ShaderStage::Vertex),
    ];
    let rounds = std::env::var("RGRAPH_FUZZ_ROUNDS").map_or(DEFAULT_ROUNDS, |n| n.parse().unwrap());
    let mut random = Random(0x9e37_79b9_7f4a_7c15);
    let mut accepted = 0;
    for round in 0..rounds {
        let mut parts = seeds[round % seeds.len()].clone();
        (0..=random.below(4)).for_each(|_| mutate(&mut parts, &mut random));
        let bytes: Vec<u8> = parts.concat().into_iter().flat_map(u32::to_le_bytes).collect();
        rgraph_tests::fuzz::spirv::run(&bytes);
        accepted += usize::from(reflect_spirv(&FileName::Disk("a".into()), &bytes, &[]).is_ok());
    }
    // Both outcomes are common, so the run reaches reflection and the checks before it.
    assert!((rounds / 20..rounds / 2).contains(&accepted), "{accepted} of {rounds} were accepted");
}
