//! Whether any of some passes runs in a frame.

/// Some passes of a variant, by position. Those with no `when` needn't be told apart.
#[derive(Clone, Default)]
pub(crate) struct Users {
    always: bool,
    conditional: Vec<usize>,
}

impl Users {
    pub fn add(&mut self, position: usize, pass: &rgraph_plan::Pass) {
        if pass.condition.is_none() {
            self.always = true;
        } else if self.conditional.last() != Some(&position) {
            self.conditional.push(position);
        }
    }

    /// `runs` says for each pass whether it runs.
    pub fn any(&self, runs: &[bool]) -> bool {
        self.always || self.conditional.iter().any(|&position| runs[position])
    }
}
