//! The formatter's style, and its promises on every graph of the repository, however it is typed.

use std::path::Path;

use fastrand::Rng;
use rgraph_compiler::{Code, Compiler, format};
use rgraph_plan::Graph;

use crate::kit::{compiler, graph_files, is_thorough};

#[track_caller]
fn neat(text: &str) -> String {
    format("test.rgraph", text).unwrap_or_else(|all| panic!("{}\n{text}", all[0].render(false)))
}

#[test]
fn the_style() {
    let typed = r#"

use   "a  b.rgraph" ;
const N=-(1+2)*x.width%3 ;; const M = a..=b
record R size 16{a:u32@0,b : vec2 [ 2 ] ,}
host set S
{

  0 : buffer < R > [ ]=x with s; 1:image


}
subgraph Sub (
a : image ,   // one
        // two
  b : u32=1 ,
    ) {
}
graph G {   // head
	option o : a|b=a
	image x [ i ] : R8_UNORM@64x64 initial (0)
	if ! (o==a)&&b<c { flag f ; }
	else
	{
	transfer T { clear x(0,1) ; fill y -1 }
	}



	raster P { color x .mip( 0 .. 2 ) clear ( 0 )
	sample a at 0.3 in vertex|fragment,
	b only[ 0 .. 4 ]
	push { m .n [0]=( 1,2 ),
	k = max (1,
	2) }
	// last
	}
	assert memory<=1 MiB at output=2x2
}
// end   "#;
    let expected = r#"use "a  b.rgraph"
const N = -(1 + 2) * x.width % 3
const M = a..=b
record R size 16 { a: u32 @ 0, b: vec2[2], }
host set S {
    0: buffer<R>[] = x with s
    1: image
}
subgraph Sub(
    a: image, // one
    // two
    b: u32 = 1,
) {}
graph G { // head
    option o: a | b = a
    image x[i]: R8_UNORM @ 64x64 initial(0)
    if !(o == a) && b < c { flag f }
    else {
        transfer T { clear x (0, 1); fill y -1 }
    }

    raster P {
        color x.mip(0..2) clear(0)
        sample a at 0.3 in vertex | fragment,
            b only [0..4]
        push {
            m.n[0] = (1, 2),
            k = max(1,
                2)
        }
        // last
    }
    assert memory <= 1 MiB at output = 2x2
}
// end
"#;
    assert_eq!(neat(typed), expected);
    assert_eq!(
        neat("graph G { if a {\nflag f }\n\nelse { flag g } }").lines().nth(3),
        Some("    } else { flag g }")
    );
    assert_eq!([neat(""), neat(" \n;\n")], ["", ""]);
}

#[test]
fn a_mark_and_the_kind_of_line_end_stay() {
    for end in ["\r\n", "\r"] {
        let [typed, expected] = [
            "\u{feff}graph G{\n\t/// A.\n\tflag a}",
            "\u{feff}graph G {\n    /// A.\n    flag a\n}\n",
        ]
        .map(|text| text.replace('\n', end));
        assert_eq!(neat(&typed), expected);
    }
}

#[test]
fn a_text_with_a_syntax_error_or_past_a_limit_is_refused() {
    let deep = format!("const N = {}1", "(".repeat(100_000));
    for (text, code) in
        [("graph G { flag }", Code::Syntax), ("graph G {", Code::Syntax), (&deep, Code::Limit)]
    {
        assert_eq!(format("test.rgraph", text).unwrap_err()[0].code, code);
    }
}

fn comments(text: &str) -> Vec<&str> {
    let comment = |line: &'_ str| {
        let mut starts = line.match_indices("//").map(|(at, _)| at);
        starts.find(|&at| line[..at].matches('"').count().is_multiple_of(2))
    };
    text.split(['\n', '\r']).filter_map(|line| Some(line[comment(line)?..].trim_end())).collect()
}

/// The plans, with their comments, and the diagnostics without their places.
fn outcome(compiler: &mut Compiler, path: &Path, text: &str) -> (Vec<Graph>, Vec<Code>) {
    let output = compiler.compile_text(path, text);
    (output.graphs, output.diagnostics.iter().map(|it| it.code).collect())
}

/// The promise that `result` breaks, if it was made of `text`.
fn broken_promise(
    compiler: &mut Compiler,
    path: &Path,
    text: &str,
    result: &str,
) -> Option<&'static str> {
    match () {
        () if comments(text) != comments(result) => Some("a comment differs"),
        () if outcome(compiler, path, text) != outcome(compiler, path, result) => {
            Some("the plan differs")
        }
        () if neat(result) != result => Some("formatting again differs"),
        () => None,
    }
}

#[test]
fn each_broken_promise_is_noticed() {
    let text = "graph G {\n    /// A.\n    flag a // b\n    compute P { when a; keep }\n}\n";
    for (old, new, promise) in [
        (" // b", "", "a comment differs"),
        ("A.\n", "A.\n\n", "the plan differs"),
        ("when a", "when !a", "the plan differs"),
        ("flag a", "flag  a", "formatting again differs"),
    ] {
        let result = text.replace(old, new);
        assert_eq!(
            broken_promise(&mut compiler(), Path::new("a.rgraph"), text, &result),
            Some(promise)
        );
    }
}

/// Types the same program in another way, with more comments.
fn mangled(text: &str, rng: &mut Rng) -> String {
    const SPACES: &[&str] = &[" ", " ", "  ", "\t", " \t "];
    const BREAKS: &[&str] =
        &["", "", "", " ", "\n", "\n\n\n", " // größe { \" 🙂\n", "\n/// doc ( \n", "\n\n//\n\n"];
    const SEPARATORS: &[&str] = &["", "", "", ";", " ;; ", "\n;", "\n/// no doc\n;"];
    let (mut out, mut brackets) = (String::new(), 0);
    let lines: Vec<_> = text.lines().collect();
    for (index, line) in lines.iter().enumerate() {
        let comment = comments(line).first().map_or(line.len(), |it| line.rfind(it).unwrap());
        let (code, mut in_path) = (line[..comment].trim(), false);
        let mut add = |out: &mut String, choices: &[&str]| *out += rng.choice(choices).unwrap();
        add(&mut out, &["", "", "\t", "   "]);
        for (at, c) in code.char_indices() {
            in_path ^= c == '"';
            match c {
                _ if in_path => out.push(c),
                ' ' if code[..at].ends_with([',', ':', '{', ';']) => {
                    add(&mut out, &["", " ", "\t"])
                }
                ' ' => add(&mut out, SPACES),
                ',' | '(' | '[' | '{' | ')' | ']' => {
                    brackets += i32::from("([".contains(c)) - i32::from(")]".contains(c));
                    add(&mut out, if "{)]".contains(c) { BREAKS } else { &["", " "] });
                    out.push(c);
                    add(&mut out, if ")]".contains(c) { &["", " "] } else { BREAKS });
                }
                _ => out.push(c),
            }
        }
        let next = lines[index + 1..]
            .iter()
            .map(|it| it.trim())
            .find(|it| !it.is_empty() && !it.starts_with("//"));
        let has_ended = brackets == 0
            && !code.is_empty()
            && !code.ends_with([',', '{', '|'])
            && next.is_none_or(|it| !it.starts_with("else") && !it.starts_with('{'));
        add(&mut out, if has_ended { SEPARATORS } else { &[""] });
        let is_joined = has_ended && comment == line.len() && out.ends_with(';');
        out += &line[comment..];
        add(&mut out, if is_joined { &["", "\n"] } else { &["\n", "\n", " \n", "\n\n"] });
    }
    let mark = if rng.bool() { "\u{feff}" } else { "" };
    mark.to_owned() + &out.replace('\n', rng.choice(["\n", "\n", "\r\n", "\r"]).unwrap())
}

#[test]
fn every_graph_keeps_its_comments_and_its_plan_however_it_is_typed() {
    let (mut compiler, mut formatted, mut planned) = (compiler(), 0, 0);
    for path in graph_files("") {
        let Ok(text) = std::fs::read_to_string(&path) else {
            assert_eq!(compiler.check(&path)[0].code, Code::Io);
            continue;
        };
        let (plans, codes) = outcome(&mut compiler, &path, &text);
        if let Err(faults) = format(&path, &text) {
            assert!(codes.contains(&faults[0].code), "{}", faults[0].render(false));
            assert!(!faults[0].message.contains("formatted"), "{}", path.display());
            continue;
        }
        let seeds = if is_thorough() { 40 } else { 3 };
        let manglings = (0..seeds).map(|seed| mangled(&text, &mut Rng::with_seed(seed)));
        for typed in [text.clone()].into_iter().chain(manglings) {
            let result = neat(&typed);
            let promise = broken_promise(&mut compiler, &path, &typed, &result);
            assert_eq!(promise, None, "{}:\n{typed}\n{result}", path.display());
        }
        (formatted, planned) = (formatted + 1, planned + plans.len());
    }
    println!("{formatted} files, {planned} plans");
    assert!(formatted > 150 && planned > 60, "{formatted} files, {planned} plans");
}

#[test]
fn spaces_and_tabs_make_no_difference_to_the_result() {
    for path in graph_files("graphs") {
        let text = neat(&std::fs::read_to_string(path).unwrap());
        let retype = |line: &str| match line.contains(['"', '/']) {
            true => format!("{}\n", line.trim()),
            false => format!("\t{} \n", line.trim().replace(' ', " \t").replace(", \t", ",")),
        };
        assert_eq!(neat(&text.lines().map(retype).collect::<String>()), text);
    }
}
