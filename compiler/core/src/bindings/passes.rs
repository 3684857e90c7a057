//! The trait of the passes that the host records.

use indexmap::IndexMap;

use super::names::{Case, Namespace, doc};
use super::{Module, first_of_each};

/// A pass's name without its loop indices, and the indices: `Blur[1].Down[2]` is `Blur.Down`
/// with 1 and 2.
fn family(name: &str) -> Option<(String, Vec<i32>)> {
    let mut pieces = name.split('[');
    let (mut base, mut indices) = (pieces.next()?.to_owned(), Vec::new());
    for piece in pieces {
        let (inside, after) = piece.split_once(']')?;
        for index in inside.split(',') {
            indices.push(index.trim().parse().ok()?);
        }
        base.push_str(after);
    }
    Some((base, indices))
}

impl Module<'_> {
    pub(super) fn host_passes(&mut self) {
        let hosted = self.passes.iter().copied().filter(|pass| pass.is_host_recorded());
        // The passes of one loop share a method.
        let mut families = IndexMap::<_, Vec<_>>::new();
        for pass in first_of_each(hosted, |pass| &pass.name) {
            let (base, indices) =
                family(&pass.name).unwrap_or_else(|| (pass.name.clone(), Vec::new()));
            families.entry((base, indices.len())).or_default().push((pass, indices));
        }
        let (mut methods, mut names, mut calls) = (String::new(), Namespace::default(), Vec::new());
        for ((base, arity), members) in &families {
            let method = names.claim(base, Case::Snake);
            let signed = members.iter().flat_map(|(_, indices)| indices).any(|&index| index < 0);
            let ty = if signed { "i32" } else { "u32" };
            let parameters: String = (0..*arity).map(|at| format!(", index{at}: {ty}")).collect();
            emit!(methods, "        {}", doc(&members[0].0.doc, &format!("Records {base}.")));
            emit!(
                methods,
                "        fn {method}(&mut self, pass: &mut rt::HostPass<'_>{parameters}) -> rt::Result<()>;"
            );
            for (pass, indices) in members {
                let arguments: String = indices.iter().map(|index| format!(", {index}")).collect();
                calls.push((&pass.name, format!("Passes::{method}(self.0, pass{arguments})")));
            }
        }
        calls.sort();
        let table: Vec<_> = calls.iter().map(|(name, _)| name).collect();
        let mut arms = String::new();
        for (at, (_, call)) in calls.iter().enumerate() {
            emit!(arms, "                    ::core::result::Result::Ok({at}) => {call},");
        }
        emit!(
            self.source,
            r"    /// The passes that the host records.
    pub trait Passes {{
{methods}    }}
    /// Hands each host-recorded pass to its method.
    pub fn passes<P: Passes + ?::core::marker::Sized>(passes: &mut P) -> impl rt::HostPasses {{
        struct Dispatch<'a, P: ?::core::marker::Sized>(&'a mut P);
        impl<P: Passes + ?::core::marker::Sized> rt::HostPasses for Dispatch<'_, P> {{
            fn record(&mut self, pass: &mut rt::HostPass<'_>) -> rt::Result<()> {{
                static NAMES: &[&str] = &{table:?};
                match NAMES.binary_search(&pass.name()) {{
{arms}                    _ => rt::HostPasses::record(&mut rt::NoHostPasses, pass),
                }}
            }}
        }}
        Dispatch(passes)
    }}"
        );
    }
}
