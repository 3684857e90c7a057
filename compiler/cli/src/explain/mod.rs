//! `rgc explain`.

use clap::Args;
use clap::builder::{PossibleValue, TypedValueParser};
use rgraph_compiler::Code;
use rgraph_plan::UnknownName;

use crate::failure::Outcome;
use crate::terminal;

/// A section for each code: `# NAME`, a line that sums it up, more words, then two examples.
const CODES: &str = include_str!("codes.md");

/// Explains a diagnostic's code, with a wrong and a right example
#[derive(Args)]
pub struct Explain {
    /// Such as abi_record or rgc::abi_record. With none, all are listed
    #[arg(value_parser = CodeParser, hide_possible_values = true)]
    code: Option<Code>,
}

pub struct Explanation {
    pub summary: &'static str,
    /// Markdown, which starts with the summary.
    pub text: &'static str,
}

impl Explanation {
    pub fn of(code: Code) -> Self {
        let section = |text: &'static str| {
            let (name, text) = text.split_once('\n')?;
            (name.trim_start_matches("# ").trim_end() == code.name()).then(|| text.trim())
        };
        let text = CODES.split("\n# ").find_map(section).unwrap_or_default();
        Self { summary: text.lines().next().unwrap_or_default(), text }
    }
}

impl Explain {
    pub fn run(self) -> Outcome {
        terminal::output(|out| match self.code {
            Some(code) => writeln!(out, "{code}\n\n{}", Explanation::of(code).text),
            None => Code::ALL.iter().try_for_each(|&code| {
                writeln!(out, "{:18} {}", code.name(), Explanation::of(code).summary)
            }),
        })
    }
}

/// Takes a code with or without its prefix, and offers the codes to shell completion.
#[derive(Clone)]
struct CodeParser;

impl TypedValueParser for CodeParser {
    type Value = Code;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<Code, clap::Error> {
        let find = |text: &str| {
            let name = text.strip_prefix("rgc::").unwrap_or(text);
            let found = Code::ALL.iter().find(|code| code.name().eq_ignore_ascii_case(name));
            let known = Code::ALL.iter().map(|code| code.name());
            found.copied().ok_or_else(|| UnknownName::new("code", name, known))
        };
        find.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Code::ALL.iter().map(|code| PossibleValue::new(code.name()))))
    }
}
