//! Hovers.

use rgraph_editor_tests::Editor;

use crate::kit::*;

#[track_caller]
fn hover(editor: &mut Editor, name: &str, marked: &str) -> String {
    editor.ask("hover", name, marked)["contents"]["value"].as_str().unwrap().to_owned()
}

#[test]
fn a_resource_shows_its_format_extent_size_writers_and_readers() {
    let mut editor = project();
    let expected = "```rgraph
image small: R16G16B16A16_SFLOAT @ half
```

The *first* step.

`small`

- `R16G16B16A16_SFLOAT`, 960x540, 4.00 MiB
- At `output = 1920x1080`, `scale = 0.5`
- Written by `Down`
- Read by `Soften.Up`";
    let text = hover(&mut editor, MAIN, "write $small");
    assert_eq!(
        text.replace("`scale = 0.5`, `output = 1920x1080`", "`output = 1920x1080`, `scale = 0.5`"),
        expected
    );
    editor.replace(MAIN, "= 0.5\n", "= 1\n    sample what, (\n)\n");
    assert!(!problems(&editor).is_empty());
    assert!(hover(&mut editor, MAIN, "write $small").contains("1920x1080, 15.88 MiB"));
}

#[test]
fn a_parameter_or_a_name_in_a_section_shows_what_each_graph_gives_it() {
    let mut editor = project();
    let text = hover(&mut editor, PARTS, "sample $src");
    assert!(text.contains("src: image\n") && text.contains("`small` in `main.rgraph`"), "{text}");
    let text = hover(&mut editor, PARTS, "sample $result");
    assert!(text.contains("`result` in `other.rgraph`\n\n- `R8_UNORM`, 8x8"), "{text}");
    assert!(text.contains("Written by `Soften.Up`\n- Read by `Look`"), "{text}");
    assert!(
        hover(&mut editor, PARTS, "record $Light")
            .ends_with("32 bytes: `position @ 0`, `color @ 16`")
    );
    assert_eq!(hover(&mut editor, MAIN, "assert $Down"), "```rgraph\ncompute Down\n```");
    assert!(editor.ask("hover", MAIN, "$assert").is_null());
}

#[test]
fn mips_buffers_histories_and_all_variants_count() {
    let graph = "graph G {
        option debug: bool; extent output; param n: u32 = 10
        export image chain: R32_SFLOAT @ output mips min(6, mips(output))
        history buffer sums: vec4[n]
        for i in 0..mips(chain) { compute Level[i] { write chain.mip(i) } }
        compute Sum { read previous(sums); write sums }
        if debug { compute Peek { read sums; keep } }
        const odd = (1, // ```
            2)
    }";
    let mut editor = Editor::with_files(&[(MAIN, graph)]);
    let text = hover(&mut editor, MAIN, "image $chain");
    assert!(text.contains("\n\n- `R32_SFLOAT`, 1920x1080, 6 mips, 10.56 MiB\n- At"), "{text}");
    assert!(text.contains("`Level[5]`"), "{text}");
    let text = hover(&mut editor, MAIN, "write $sums");
    let facts = "- `vec4[10]`, 160 bytes, in each of two copies\n- At `n = 10`\n- Written by `Sum`
- Read by `Peek`\n- Read in the next frame by `Sum`";
    assert!(text.ends_with(facts), "{text}");
    assert!(
        hover(&mut editor, MAIN, "$odd").starts_with("````rgraph\n"),
        "a comment ends no fence"
    );
}
