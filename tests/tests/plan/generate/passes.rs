//! Random passes, calls and loops.

use super::{Generator, Guard, Kind, Part, Resource, Role, Span};

impl Generator {
    pub(super) fn statement(&mut self) {
        let name = format!("P{}", self.lines.len());
        let guards = self.guards.clone();
        self.guard = self.choose(&guards);
        self.touched.clear();
        let kind =
            self.choose(&["compute", "compute", "raster", "raster", "transfer", "call", "for"]);
        match kind {
            "compute" => self.shader_accesses(&["", "", "", " in ray_tracing"], &["indirect"]),
            "raster" => self.raster(),
            "transfer" => (0..self.rng.u32(1..4)).for_each(|_| _ = self.transfer()),
            "call" => return self.call(&name).unwrap_or_default(),
            _ if self.one_in(3) => return self.mip_chain(&name),
            _ => {}
        }
        let mut body = std::mem::take(&mut self.body);
        if body.is_empty() {
            return;
        }
        if !self.kept.is_empty() && self.one_in(8) {
            body.push(format!("after {}", self.kept[self.rng.usize(..self.kept.len())]));
        }
        let keep = self.rng.bool();
        body.extend(keep.then(|| "keep".to_owned()));
        if let Guard::When(condition) = self.guard {
            body.push(format!("when {condition}"));
        }
        let pass = format!("{kind} {name} {{ {} }}", body.join("; "));
        if let Guard::If(condition) = self.guard {
            return self.add(&format!("if {condition} {{ {pass} }}"));
        }
        self.add(&pass);
        self.kept.extend(keep.then_some(name));
    }

    fn shader_accesses(&mut self, stages: &[&str], fixed: &[&str]) {
        let buffer = |it: &Resource| matches!(it.kind, Kind::Buffer | Kind::SizedBuffer);
        let storage = |it: &Resource| buffer(it) || it.kind == Kind::Color && !it.multisampled;
        for _ in 0..self.rng.u32(1..5) {
            let stage = self.choose(stages);
            let (verb, modifier, part) = match self.rng.u32(..12) {
                0..3 => ("sample", "", self.pick(Role::Reads, Span::Any, |it| !buffer(it))),
                3 => ("read", "", self.pick(Role::Reads, Span::OneMip, storage)),
                4 => ("uniform", "", self.pick(Role::Reads, Span::Any, buffer)),
                5 | 6 => ("write", "", self.pick(Role::Writes, Span::OneMip, storage)),
                7 => ("write", " partial", self.pick(Role::Writes, Span::OneMip, storage)),
                8 => ("modify", "", self.pick(Role::Modifies, Span::OneMip, storage)),
                9 | 10 => {
                    ("modify", " unordered", self.pick(Role::Modifies, Span::OneMip, storage))
                }
                _ => (self.choose(fixed), "", self.pick(Role::Reads, Span::Any, buffer)),
            };
            let stage = if fixed.contains(&verb) { "" } else { stage };
            if let Some(part) = part {
                let binding = format!(" as b{}", self.body.len());
                let binding = if fixed.contains(&verb) { "" } else { &binding };
                self.body.push(format!("{verb} {}{binding}{modifier}{stage}", self.spell(&part)));
            }
        }
    }

    fn raster(&mut self) {
        let extent = self.choose(&["output", "output", "output", "half"]);
        let multisampled = self.one_in(4);
        let depth = self.choose(&[Kind::Depth, Kind::DepthStencil]);
        for kind in [Kind::Color, Kind::Color, depth] {
            let (word, clear) = if kind == Kind::Color {
                ("color", "clear(0, 0, 0, 1)")
            } else {
                ("depth", "clear(1)")
            };
            let mut loads =
                vec![(clear, Role::Writes), ("discard", Role::Writes), ("load", Role::Modifies)];
            loads.extend((kind != Kind::Color).then_some(("test", Role::Reads)));
            let (load, role) = self.choose(&loads);
            let fits = |many| {
                move |it: &Resource| (it.kind, it.extent, it.multisampled) == (kind, extent, many)
            };
            let Some(part) = self.pick(role, Span::Attachment, fits(multisampled)) else {
                continue;
            };
            let mut text = format!("{word} {} {load}", self.spell(&part));
            if multisampled
                && let Some(into) = self.pick(Role::Writes, Span::Attachment, fits(false))
            {
                text += &format!(" resolve {}", self.spell(&into));
            }
            self.body.push(text);
            if load == "test" && self.rng.bool() {
                self.body.push(format!("sample {} in fragment", self.spell(&part)));
            }
        }
        if self.body.is_empty() {
            self.body.push(format!("area {extent}"));
        }
        self.shader_accesses(
            &["", " in fragment", " in vertex", " in mesh"],
            &["indirect", "vertices"],
        );
    }

    pub(super) fn wipe(&self, part: &Part) -> String {
        match self.is_buffer(part) {
            true => format!("fill {} 0", self.spell(part)),
            false => format!("clear {} (0)", self.spell(part)),
        }
    }

    fn transfer(&mut self) -> Option<()> {
        // The operations of one pass run in order, so they may touch the same cells.
        self.touched.clear();
        let plain = |it: &Resource| it.kind == Kind::Color && !it.multisampled;
        let sized = |it: &Resource| it.kind == Kind::SizedBuffer;
        let (verb, from, to) = match self.rng.u32(..5) {
            0 => {
                let from = self.pick(Role::Reads, Span::Attachment, plain)?;
                ("blit", from, self.pick(Role::Writes, Span::Attachment, plain)?)
            }
            1 => {
                let from = self.pick(Role::Reads, Span::Attachment, |it| {
                    !it.multisampled && it.kind != Kind::Buffer
                })?;
                let Resource { kind, extent, .. } = self.resources[from.resource];
                let alike =
                    |it: &Resource| (it.kind, it.extent, it.multisampled) == (kind, extent, false);
                ("copy", from, self.pick(Role::Writes, Span::Attachment, alike)?)
            }
            2 => {
                let from = self.pick(Role::Reads, Span::Any, sized)?;
                ("copy", from, self.pick(Role::Writes, Span::Attachment, plain)?)
            }
            _ => {
                let part = self.pick(Role::Writes, Span::Any, |_| true)?;
                self.body.push(self.wipe(&part));
                return Some(());
            }
        };
        self.body.push(format!("{verb} {} to {}", self.spell(&from), self.spell(&to)));
        Some(())
    }

    fn call(&mut self, name: &str) -> Option<()> {
        self.guard = Guard::Always;
        let plain = |it: &Resource| it.kind == Kind::Color && !it.multisampled;
        let from = self.pick(Role::Reads, Span::Any, plain)?;
        let to = self.pick(Role::Writes, Span::OneMip, plain)?;
        let (from, to) = (self.spell(&from), self.spell(&to));
        self.add(&format!("call {name} = Twice(src = {from}, dst = {to}, size = half)"));
        Some(())
    }

    fn mip_chain(&mut self, name: &str) {
        let (owner, x) = (self.choose(&["", "", "history ", "export "]), name.to_lowercase());
        // Each count of levels is a variant, so this keeps them few.
        self.add(&format!(
            "{owner}image {x}: R32_SFLOAT @ min(output, 4x4) mips all
compute {name}Base {{ write {x}.mip(0) }}
for level in 1..mips({x}) {{
    compute {name}[level] {{ sample {x}.mip(level - 1) as above; write {x}.mip(level) }}
}}
raster {name}Top {{ area output; sample {x}; keep }}"
        ));
    }
}
