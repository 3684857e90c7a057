//! A short, seeded run of the source fuzz target. `FUZZ_ROUNDS` makes it longer.

use fastrand::Rng;

use crate::kit::Case;

/// Words, and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (mut rest, mut tokens) = (text, Vec::new());
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
        let token;
        (token, rest) = rest.split_at(length);
        tokens.push(token);
    }
    tokens
}

/// Words that may often stand for one another, so that many mutants get past the parser.
const KIN: &[&str] = &[
    "0 1 2 3 4 6 16 64 0.5 -1 65535 4294967296 frame",
    "sample read write modify uniform indirect vertices indices trace build",
    "import export history persistent upload readback",
    "load discard test clear(0)",
    "color depth stencil",
    "copy blit",
    "output 1x1 4x4x4 extent(7) ceil(output/2)",
    "R32_UINT R8_UNORM D32_SFLOAT S8_UINT D24_UNORM_S8_UINT BC1_RGB_UNORM_BLOCK swapchain R8G8B8A8_UNORM",
    "undefined general sampled attachment depth_read present transfer_src transfer_dst",
];

const SUFFIXES: &[&str] = &[
    ".mip(0)",
    ".layer(0)",
    ".mips",
    ".stencil",
    "[0..4]",
    ".view(R32_SFLOAT)",
    " partial",
    " unordered",
    " unbound",
    " mips all",
    " mips 2",
    " layers 6",
    " cube",
    " samples 4",
    " only mip(0)",
    " only layer(0)",
    "; keep",
    "; when frame > 1",
];

fn mutant(rng: &mut Rng, text: &str) -> String {
    let mut lines: Vec<_> = text.lines().filter(|line| !line.starts_with("//")).collect();
    let [line, other] = [(); 2].map(|()| rng.usize(..lines.len()));
    match rng.u8(..8) {
        0 => lines.swap(line, other),
        1 => lines[line] = "",
        // Without its faulty lines, but for a few, a bad case is a seed of good graphs too.
        2..5 => lines.retain(|line| !line.contains("//~") || rng.u8(..6) == 0),
        _ => {}
    }
    let text = lines.join("\n") + "\n";
    let mut tokens = tokens(&text);
    for _ in 0..rng.usize(1..4) {
        let kind = rng.u8(..10);
        let (at, other) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
        let kin = |token: &str| KIN.iter().find(|kin| kin.split(' ').any(|word| word == token));
        let is_word = |token: &str| token.starts_with(char::is_alphanumeric);
        let next =
            |from: usize, test: &dyn Fn(usize) -> bool| (from..tokens.len()).find(|&at| test(at));
        let ends_phrase =
            |at: usize| at > 0 && is_word(tokens[at - 1]) && matches!(tokens[at], ";" | "\n" | " ");
        match (kind, next(at, &|at| kin(tokens[at]).is_some()), next(at, &ends_phrase)) {
            (0, ..) => tokens[at] = "",
            (1, ..) => tokens[at] = tokens[other],
            (2..5, _, Some(at)) => tokens.insert(at, rng.choice(SUFFIXES).unwrap()),
            (_, Some(at), _) => {
                tokens[at] =
                    rng.choice(kin(tokens[at]).unwrap().split(' ').collect::<Vec<_>>()).unwrap()
            }
            _ => {}
        }
    }
    tokens.concat()
}

#[test]
fn no_mutant_of_a_case_panics_or_compiles_to_a_hazard() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap());
    let (cases, mut rng) = (Case::all(&["good", "bad", "syntax"]), Rng::with_seed(3));
    let mut failures = Vec::new();
    for _ in 0..rounds {
        let case = rng.choice(&cases).unwrap();
        let text = mutant(&mut rng, &case.text);
        if std::panic::catch_unwind(|| rgraph_tests::fuzz::source::run(text.as_bytes())).is_err() {
            println!("{text}");
            failures.push(text);
        }
    }
    assert!(failures.is_empty(), "{} mutants fail", failures.len());
}
