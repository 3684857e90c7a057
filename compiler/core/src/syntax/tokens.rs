//! Every token of a text with no syntax error, as the parser read it.

use super::Rule;
use super::tree::Node;

/// A word, a number, a path, an operator, a punctuation mark or a comment.
#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub text: &'t str,
    /// The innermost rule that it is part of, and the one around that.
    pub rule: Rule,
    pub parent: Rule,
    /// The line ends between it and the token before it.
    pub breaks: usize,
    pub begins: Option<Begins>,
}

/// What a token is the first of.
#[derive(Clone, Copy, PartialEq)]
pub enum Begins {
    Statement,
    Member,
}

impl Token<'_> {
    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//")
    }
}

pub fn tokens(root: Node<'_>) -> Vec<Token<'_>> {
    let mut reader =
        Reader { text: root.tree.text, at: 0, breaks: 0, begins: None, tokens: Vec::new() };
    reader.node(root, root.rule());
    reader.tokens
}

struct Reader<'t> {
    text: &'t str,
    at: usize,
    breaks: usize,
    begins: Option<Begins>,
    tokens: Vec<Token<'t>>,
}

impl<'t> Reader<'t> {
    fn node(&mut self, node: Node<'t>, parent: Rule) {
        use Rule::*;
        let rule = node.rule();
        if matches!(rule, word | hex | size | decimal | digits | string | infix) {
            return self.take(node.text().len(), rule, parent);
        }
        for child in node.children() {
            self.literals(child.span().start as usize, rule, parent);
            match (rule, child.rule()) {
                (file | graph_block | pass_block | pipeline_block, _) => {
                    self.begins = Some(Begins::Statement)
                }
                (
                    _,
                    field | set_binding | layout_set | layout_push | layout_reflect | push_member,
                ) => self.begins = Some(Begins::Member),
                _ => {}
            }
            self.node(child, rule);
        }
        self.literals(node.span().end as usize, rule, parent);
    }

    /// Reads up to `end` what the grammar spells out, and so makes no pair of.
    fn literals(&mut self, end: usize, rule: Rule, parent: Rule) {
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_';
        while self.at < end {
            let rest = &self.text[self.at..];
            match rest.as_bytes() {
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => self.at += 1,
                [b'\r' | b'\n', ..] => (self.at, self.breaks) = (self.at + 1, self.breaks + 1),
                [b'/', b'/', ..] => {
                    self.take(rest.find(['\r', '\n']).unwrap_or(rest.len()), rule, parent)
                }
                [b'<', b'=', ..] => self.take(2, rule, parent),
                _ => self.take(rest.bytes().take_while(is_letter).count().max(1), rule, parent),
            }
        }
    }

    fn take(&mut self, length: usize, rule: Rule, parent: Rule) {
        let text = self.text[self.at..self.at + length].trim_end();
        let (breaks, begins) = (std::mem::take(&mut self.breaks), self.begins.take());
        self.tokens.push(Token { text, rule, parent, breaks, begins });
        self.at += length;
    }
}
