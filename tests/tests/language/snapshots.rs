//! Each code as users see it.

use std::path::Path;

use rgraph_compiler::Code;
use rgraph_plan::Schedule;

use crate::kit::{Case, ROOT, compiler};

#[test]
fn every_code_is_drawn_as_its_snapshot_shows() {
    let mut compiler = compiler(Schedule::Balanced);
    let mut diagnostics = compiler.compile(format!("{ROOT}/latin1.rgraph")).diagnostics;
    for case in Case::all(&["bad", "good"]) {
        diagnostics.extend(case.compile(&mut compiler).diagnostics);
    }
    for &code in Code::ALL {
        let example = diagnostics.iter().find(|it| it.code == code);
        let drawn = example.unwrap_or_else(|| panic!("no case gives {code}")).render(false);
        let path = Path::new(ROOT).join(format!("snapshots/{}.txt", code.name()));
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            std::fs::write(&path, &drawn).unwrap();
        }
        let kept = std::fs::read_to_string(&path).unwrap_or_default();
        assert!(drawn == kept, "{} has\n{kept}\nbut it is now\n{drawn}", path.display());
    }
}
