//! What the grammar takes at the place where [`HOLE`] stands.

use super::expected::wanted_words;
use super::tree::Node;
use super::{Rule, parse_tree};
use crate::diagnostic::{HOLE, Report};

/// One kind of word that may stand there.
#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    /// One of these, which spaces part.
    Words(&'static str),
    Value,
    /// A resource or a sampler.
    Target,
    Format,
    Type,
    Record,
    ParameterType,
    BindingKind,
    Pass,
    Set,
    Layout,
    Subgraph,
    Section,
    List,
    /// A pass of the call, a parameter of the subgraph or a choice of the option of this name.
    PartOf(String),
    /// A word that only expanding and linking know.
    Checked,
    /// A name of the pass's shaders.
    Variable,
    PushMember,
    ShaderConstant,
}

/// Nothing if the hole is in a comment or a path, or is a name that is being declared.
pub fn wanted_at_hole(text: &str, offset: u32) -> Vec<Wanted> {
    let Some((tree, _)) = parse_tree(text, 0, &mut Report::default()) else { return Vec::new() };
    let holds = |node: &Node<'_>| (node.span().start..node.span().end).contains(&offset);
    let mut path: Vec<_> =
        std::iter::successors(Some(tree.root()), |node| node.children().find(holds)).collect();
    path.reverse();
    match wanted_words(path[0].rule()) {
        Some(words) if path[0].text().starts_with(HOLE) => vec![Wanted::Words(words)],
        _ if path[0].rule() == Rule::word => wanted_word(&path),
        _ if path[0].text().starts_with(HOLE) => after_statement(&path),
        _ => Vec::new(),
    }
}

/// `path` leads from a word up to the file.
fn wanted_word(path: &[Node<'_>]) -> Vec<Wanted> {
    use Wanted::*;
    let rule = |up: usize| path.get(up).map_or(Rule::file, |node| node.rule());
    let first_word = |node: Node<'_>| node.child_after(None).map_or("", Node::text).to_owned();
    let is_first = path[1].child_after(None).is_some_and(|it| it.span() == path[0].span());
    match (rule(1), rule(2)) {
        (Rule::term, _) => vec![Format, Words("format")],
        (Rule::type_name, Rule::parameter) => vec![ParameterType],
        (Rule::type_name, Rule::set_binding) => vec![BindingKind],
        (Rule::type_name, _) => vec![Type],
        (Rule::reference, Rule::owner | Rule::after | Rule::before) => vec![Pass],
        (Rule::reference, Rule::push_member) => vec![Checked, PushMember],
        (Rule::label, Rule::bind_as) => vec![Checked, Variable],
        (Rule::define, _) if first_word(path[1]) == "constant" => vec![Checked, ShaderConstant],
        (Rule::reference, _) => vec![Target, Words("previous")],
        (Rule::member, _) => match rule(3) {
            Rule::push_member if rule(2) == Rule::reference => Vec::new(),
            Rule::owner | Rule::after | Rule::before => vec![PartOf(word_before(path))],
            _ => vec![PartOf(word_before(path)), Checked, Words("mip layer view")],
        },
        (Rule::wrapped, Rule::arguments) if rule(3) == Rule::words => vec![Checked, Value],
        (Rule::wrapped, Rule::arguments) if first_word(path[3]) == "view" => vec![Format],
        (Rule::wrapped, Rule::argument) => vec![Value, Checked],
        (Rule::expr | Rule::wrapped, _) if !is_first => vec![PartOf(word_before(path)), Value],
        (Rule::expr, Rule::assert) => vec![Pass, Value, Words("memory")],
        (Rule::expr, Rule::dispatch) => vec![Value, Words("host groups indirect count")],
        (Rule::expr, Rule::draw) => vec![Words("fullscreen host groups indirect"), Value],
        (Rule::expr, Rule::mips) => vec![Words("all"), Value],
        (Rule::expr, Rule::layout_push) => vec![Record, Value],
        (Rule::expr | Rule::wrapped | Rule::independent | Rule::setting, _) => vec![Value],
        (Rule::with, _) => vec![Target],
        (Rule::use_list, Rule::graph_block) => vec![Section],
        (Rule::use_list, _) => vec![List],
        (Rule::use_layout, _) => vec![Layout],
        (Rule::layout_set, _) => vec![Set],
        (Rule::call, _) => vec![Subgraph],
        (Rule::argument, _) => {
            let subgraph = path[2].children().find(|node| node.rule() == Rule::word);
            vec![PartOf(subgraph.map_or("", Node::text).to_owned())]
        }
        (Rule::param, _) if !is_first => vec![Words("ratio u32 i32 f32")],
        (Rule::choices, _) if is_first => vec![Words("bool")],
        (Rule::words | Rule::from_state | Rule::to_state | Rule::in_stages | Rule::blit, _)
        | (Rule::shader | Rule::stage, _) => vec![Checked],
        (Rule::option, _) if !is_first => vec![Checked],
        _ => Vec::new(),
    }
}

/// The nearest name before the hole in its expression.
fn word_before(path: &[Node<'_>]) -> String {
    let whole = if path[1].rule() == Rule::member { path[2] } else { path[1] };
    let earlier = whole.children().filter(|node| node.span().end <= path[0].span().start);
    let last = earlier.filter(|node| matches!(node.rule(), Rule::word | Rule::member)).last();
    last.map_or("", Node::text).to_owned()
}

/// The words that may lengthen a statement which could have ended before the hole.
fn after_statement(path: &[Node<'_>]) -> Vec<Wanted> {
    let earlier = |node: &Node<'_>| node.span().end <= path[0].span().start;
    let statement = path.get(1).and_then(|block| block.children().take_while(earlier).last());
    let words = match (path[0].rule(), statement.map(Node::rule)) {
        (Rule::want_end, Some(Rule::shader | Rule::stage)) => "entry",
        (Rule::want_end, Some(Rule::assert)) => "before independent",
        (Rule::want_end, Some(Rule::attachment)) => "resolve",
        (Rule::want_end, Some(Rule::draw)) => "instances count",
        (Rule::want_end, Some(Rule::call)) => "when",
        (Rule::want_end, Some(Rule::input)) => "per",
        (Rule::want_to, _) => "to",
        (Rule::want_in, _) => "in",
        (Rule::want_of, _) => "of",
        (Rule::want_part, _) => "mip layer",
        _ => return Vec::new(),
    };
    vec![Wanted::Words(words)]
}
