//! Compiles the temporal graph with edits to the resolve.

use std::fs;

use rgraph_compiler::{Compiler, Settings};

/// The shipped temporal graph, built with each (old, new) edit made in the `std/` library.
pub fn bundle_with(edits: &[(&str, &str)]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    for (old, _) in edits {
        let places = rgraph_shaders::FILES.iter().map(|(_, text)| text.matches(old).count());
        assert_eq!(places.sum::<usize>(), 1, "`{old}` must stand once in the library");
    }
    for (name, text) in rgraph_shaders::FILES {
        let path = folder.path().join(name.replacen("std", "faulty", 1));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let edited = edits.iter().fold(text.to_string(), |text, (old, new)| text.replace(old, new));
        fs::write(path, edited).unwrap();
    }
    // From the working folder, so that the test also runs away from where it was built.
    let here = std::env::current_dir().unwrap();
    let mut graphs = here.ancestors().map(|folder| folder.join("graphs/temporal.rgraph"));
    let graph = graphs.find(|graph| graph.is_file()).expect("run inside the repository");
    let text = fs::read_to_string(&graph).unwrap().replace("\"std/temporal", "\"faulty/temporal");
    let settings = Settings { include: vec![folder.path().to_owned()], ..Settings::default() };
    let output = Compiler::new(settings).compile_text(graph, &text);
    let shown: String = output.diagnostics.iter().map(|it| it.render(false)).collect();
    assert!(!output.has_errors(), "{shown}");
    output.graphs[0].to_bundle()
}
