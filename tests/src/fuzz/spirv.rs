//! Feeds arbitrary bytes to the SPIR-V reader.

use rgraph_plan::Number;
use rgraph_spirv::{Constant, FileName, reflect_spirv};

/// Reads `data` as a module, as it is and with a constant baked in.
///
/// # Panics
/// If the reader does, if an error is empty, or if what it lets through reads differently again.
pub fn run(data: &[u8]) {
    let file = FileName::Disk("fuzz.spv".into());
    for constants in [vec![], vec![("0".to_owned(), Constant::Number(Number::from(3)))]] {
        match reflect_spirv(&file, data, &constants) {
            Err(error) => assert!(!error.message.is_empty() && !error.help.is_empty()),
            Ok(entries) => {
                let first = &entries[0].module;
                let again = reflect_spirv(&file, &first.spirv, &[]).expect("its own output reads");
                let again = &again[0].module;
                assert_eq!(again.spirv, first.spirv);
                assert_eq!(again.entry.workgroup_size, first.entry.workgroup_size);
                assert_eq!(again.entry.bindings.len(), first.entry.bindings.len());
            }
        }
    }
}
