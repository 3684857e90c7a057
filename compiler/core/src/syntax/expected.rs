//! Says in the user's words what the grammar's `want_…` marks stand for.

use super::tree::Node;
use super::{Rule, comments};
use crate::diagnostic::{Code, Problem, listed, nearest};
use crate::source::Span;

const FILE_WORDS: &str = "graph subgraph record set host layout section uses use const";
const GRAPH_WORDS: &str = "compute raster transfer image buffer import export history persistent \
    upload readback extent dynamic sampler param option flag rect const call assert uses use if for";
const PASS_WORDS: &str = "sample sampler read uniform write modify indirect vertices indices build \
    trace color depth stencil clear fill copy blit shader layout define constant push pipeline \
    dispatch draw area when after keep use if for";
const PIPELINE_WORDS: &str = "vertex fragment task mesh geometry tess_control tess_eval layout \
    input topology cull front polygon depth stencil blend mask alpha_to_coverage define constant \
    push if";
const PROPERTIES: &str = "mips layers samples cube initial owner group from to";
const MODIFIERS: &str = "as at unbound partial unordered with only in";

enum Remedy {
    /// One of these words would do.
    Words(&'static str),
    Help(&'static str),
}

/// The syntax error that `node`, a part of `whole`, marks, if it marks one.
#[inline]
pub fn expected(node: Node<'_>, whole: Node<'_>) -> Option<Problem> {
    lack(node.rule()).map(|(wanted, remedy)| describe(node, whole, wanted, remedy))
}

/// The keywords of which `rule` marks the absence.
pub fn wanted_words(rule: Rule) -> Option<&'static str> {
    match lack(rule)? {
        (_, Remedy::Words(words)) => Some(words),
        _ => None,
    }
}

#[inline]
fn lack(rule: Rule) -> Option<(&'static str, Remedy)> {
    use Remedy::{Help, Words};
    Some(match rule {
        Rule::want_file_item => ("a declaration", Words(FILE_WORDS)),
        Rule::want_graph_item => ("a statement of a graph", Words(GRAPH_WORDS)),
        Rule::want_pass_item => ("a statement of a pass", Words(PASS_WORDS)),
        Rule::want_pipeline_item => ("a statement of a pipeline", Words(PIPELINE_WORDS)),
        Rule::want_layout_member => ("`set`, `push` or `reflect`", Words("set push reflect")),
        Rule::want_member => ("a member's name", Help("start each member with its name")),
        Rule::want_binding => ("a binding's number", Help("write each binding like `0: image`")),
        Rule::want_property => ("a property or the end of the line", Words(PROPERTIES)),
        Rule::want_modifier => ("`,`, a modifier or the end of the statement", Words(MODIFIERS)),
        Rule::want_shape => ("a kind of resource", Words("image buffer acceleration_structure")),
        Rule::want_load => ("how the attachment starts", Words("clear load discard test")),
        Rule::want_unit => ("a unit", Words("B KiB MiB GiB")),
        Rule::want_word => ("a word or a number", Help("part the settings with spaces")),
        Rule::want_close => ("`}`", Help("close the block with `}`")),
        Rule::want_end => {
            ("the end of the statement", Help("remove this, or put a line end or `;` before it"))
        }
        Rule::want_comma => ("`,` or a line end", Help("part the members with `,` or line ends")),
        Rule::want_name => {
            ("a name", Help("a name is letters, digits and `_`, and starts with no digit"))
        }
        Rule::want_type => {
            ("a type", Help("write a type such as `u32`, `vec4[8]` or a record's name"))
        }
        Rule::want_value => {
            ("a value", Help("write a name, or a number such as `2`, `0.5` or `64x64`"))
        }
        Rule::want_path => {
            ("a path in double quotes", Help("write it like `\"blur.wgsl\"`, on one line"))
        }
        Rule::want_format => ("a format", Help("write a Vulkan format such as `R8G8B8A8_UNORM`")),
        Rule::want_slot => ("a set and a binding", Help("write them like `at 0.3`")),
        Rule::want_part => (
            "part of the resource",
            Help("write `only mip(1..3)`, `only layer(0)` or `only [0..64]`"),
        ),
        Rule::want_colon => ("`:`", Help("put `:` before this")),
        Rule::want_equals => ("`=`", Help("write `=` and a value")),
        Rule::want_at => ("`@` and an extent", Help("give the image's size, as in `@ output`")),
        Rule::want_in => ("`in`", Help("put `in` before this")),
        Rule::want_of => ("`of`", Help("write `independent of`")),
        Rule::want_to => ("`to`", Help("write `to` and the destination")),
        Rule::want_angle => ("`>`", Help("close the type with `>`")),
        Rule::want_open => ("`{`", Help("open the block with `{`")),
        Rule::want_open_paren => ("`(`", Help("put the values in `(` and `)`")),
        Rule::want_close_paren => ("`,` or `)`", Help("part values with `,`, and close with `)`")),
        Rule::want_close_bracket => ("`]`", Help("close with `]`")),
        _ => return None,
    })
}

#[cold]
fn describe(node: Node<'_>, whole: Node<'_>, wanted: &str, remedy: Remedy) -> Problem {
    use Remedy::{Help, Words};
    let (text, file) = (node.tree.text, node.tree.file);
    let mut start = node.span().start as usize;
    let rest = &text[start..];
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let token = match rest.chars().next() {
        Some(first) if is_word(first) => rest.split(|c| !is_word(c)).next().unwrap_or(rest),
        Some(first) if !rest.starts_with("//") && !matches!(first, '\n' | '\r') => {
            &rest[..first.len_utf8()]
        }
        _ => "",
    };
    let found = match token.chars().next() {
        None if rest.is_empty() => "the end of the file".to_owned(),
        None => "the end of the line".to_owned(),
        Some(' ' | '\t') => "a space".to_owned(),
        Some('"') if node.rule() == Rule::want_path => "a `\"` that is not closed".to_owned(),
        Some(c) if !c.is_ascii_graphic() && !is_word(c) => {
            format!("the character U+{:04X}", c as u32)
        }
        Some(_) => format!("`{token:.40}`"),
    };
    let mut end = start + token.len();
    if token.is_empty() {
        // Nothing stands here to point at, so point at what comes last.
        let before = text[..start].trim_end();
        (start, end) = (before.floor_char_boundary(before.len().saturating_sub(1)), before.len());
    }
    let (help, meant) = match remedy {
        _ if let Some(help) = habit(node, whole, token) => (help.to_owned(), None),
        Help(help) => (help.to_owned(), None),
        Words(words) => word_help(token, words),
    };
    let span = Span { file, start: start as u32, end: end as u32 };
    let message = format!("expected {wanted}, found {found}");
    let remark = format!("expected {wanted}{}", if token.is_empty() { " after this" } else { "" });
    let mut problem = Problem::new(Code::Syntax, message, span, remark)
        .help(help)
        .respell(token, meant.as_slice());
    if let Some(lacking) = lacking_token(node.rule(), token) {
        let end = text[..node.span().start as usize].trim_end_matches([' ', '\t']).len() as u32;
        let title = format!("Insert `{}`", lacking.trim());
        problem = problem.fix(title, Span { file, start: end, end }, lacking);
    }
    if node.rule() != Rule::want_close {
        return problem;
    }
    let start = whole.span().start + whole.text().find('{').unwrap_or(0) as u32;
    problem.label(Span { start, end: start + 1, file }, "this is never closed")
}

/// The help for a `token` that would be right in a shader language.
fn habit(node: Node<'_>, whole: Node<'_>, token: &str) -> Option<&'static str> {
    let (before, rest) = node.tree.text.split_at(node.span().start as usize);
    let suffix = token.trim_end_matches(|c: char| c.is_ascii_digit());
    // After a value, the `/` of a `/*` has been taken for a division.
    if ["/*", "*/", "#", "--"].iter().any(|mark| rest.starts_with(mark))
        || token == "*" && before.ends_with('/')
    {
        let is_directive = ["#include", "#define", "#if"].iter().any(|it| rest.starts_with(it));
        let directives = "a graph has no preprocessor: write `use \"file\"`, `const` or `if`";
        Some(if is_directive { directives } else { comments::HELP })
    } else if before.ends_with(|c: char| c.is_ascii_digit())
        && matches!(suffix, "f" | "F" | "u" | "U" | "h" | "e" | "E")
    {
        Some("a number has no suffix and no exponent: write it like `60` or `0.001`")
    } else if token == "?" {
        Some("a graph has no `?:`: declare a `const` in each branch of an `if`")
    } else if matches!(token, "<" | ">")
        && before.ends_with(token)
        && node.rule() == Rule::want_value
    {
        Some("a graph has no shifts: write `x * pow(2, n)`, or `floor(x / pow(2, n))`")
    } else if (whole.rule(), node.rule()) == (Rule::clear, Rule::want_open_paren) {
        Some("write `clear IMAGE (0, 0, 0, 0)`, or `fill BUFFER 0`")
    } else if (whole.rule(), node.rule()) == (Rule::argument, Rule::want_equals) {
        Some("give each argument with its parameter's name, as in `Blur(source = lit)`")
    } else {
        None
    }
}

/// What to put before the `found` token, if one token is all that is likely to be missing.
fn lacking_token(rule: Rule, found: &str) -> Option<&'static str> {
    let starts_value = found.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    match rule {
        Rule::want_colon if starts_value => Some(":"),
        Rule::want_equals if starts_value => Some(" ="),
        Rule::want_at if starts_value => Some(" @"),
        Rule::want_in if starts_value => Some(" in"),
        Rule::want_of if starts_value => Some(" of"),
        Rule::want_to if starts_value => Some(" to"),
        _ => None,
    }
}

/// The help, and the word that `token` is a slip for.
fn word_help(token: &str, words: &'static str) -> (String, Option<&'static str>) {
    let homes = [
        (GRAPH_WORDS, "in a graph, outside any pass"),
        (PASS_WORDS, "in a pass"),
        (PIPELINE_WORDS, "in a `pipeline { … }`"),
        (FILE_WORDS, "at the top level of a file"),
    ];
    let starts_statement = homes.iter().any(|(known, _)| *known == words);
    let home = homes.iter().find(|(known, _)| known.split_whitespace().any(|word| word == token));
    match (
        home.filter(|(known, _)| starts_statement && *known != words),
        nearest(token, words.split_whitespace()),
    ) {
        (Some((_, place)), _) => (format!("`{token}` belongs {place}"), None),
        (None, Some(word)) if word != token => (format!("did you mean `{word}`?"), Some(word)),
        _ if token == "}" && words == FILE_WORDS => {
            ("remove it: no block is open".to_owned(), None)
        }
        _ => (format!("write {}", listed(words.split_whitespace())), None),
    }
}
