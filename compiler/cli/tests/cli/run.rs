//! `rgc run`.

use crate::Project;

const KERNELS: &str = "\
@group(0) @binding(0) var<storage> given: array<u32>;
@group(0) @binding(1) var<storage, read_write> sum: array<u32>;
@group(1) @binding(0) var own: texture_2d<u32>;
@group(1) @binding(1) var<storage> named: array<u32>;
@compute @workgroup_size(1)
fn add(@builtin(global_invocation_id) id: vec3u) { sum[id.x] += given[id.x]; }
@compute @workgroup_size(1)
fn hosted() { sum[0] = named[0] + textureLoad(own, vec2u(0), 0).x + 1u; }
";

const PICTURES: &str = "graph Pictures {
    extent output
    dynamic extent inner = output
    rect scene in inner
    import image source: R8G8B8A8_SRGB @ output from sampled to transfer_src
    import image screen: swapchain @ output from undefined to present
    export image swapped: B8G8R8A8_SRGB @ output
    export image linear: R32G32B32A32_SFLOAT @ output
    image scratch: R8_UNORM @ inner
    transfer Convert { blit source to swapped; blit source to linear }
    raster Scratch { color scratch clear(0, 0, 0, 0); area scene }
    raster Show { color screen clear(1, 0, 0.2, 1); sample scratch }
}";

const BUFFERS: &str = r#"graph Buffers {
    flag shot
    upload buffer given: u32[2]
    persistent buffer sum: u32[2] initial(100)
    history buffer trail: u32[2]
    readback buffer answer: u32[2]
    compute Add { shader "kernels.wgsl" entry add; read given; modify sum; dispatch count 2 }
    transfer Keep { copy sum to trail }
    transfer Back { when shot; copy previous(trail) to answer }
}"#;

const TEXELS: [u8; 8] = [0, 128, 255, 255, 10, 20, 30, 40];

fn project() -> Project {
    let project = Project::new();
    project.write("kernels.wgsl", KERNELS);
    project.write("pictures.rgraph", PICTURES);
    project.write("buffers.rgraph", BUFFERS);
    project.write("source.bin", TEXELS);
    project.write("given.bin", [1_u32, 2].map(u32::to_le_bytes).as_flattened());
    project
}

fn words(bytes: Vec<u8>) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[test]
fn pictures_go_in_and_out_in_every_container() {
    let project = project();
    project.succeeds(
        "run pictures.rgraph --validate --frames 3 --extent output=2x1 --input source=source.bin \
        --set inner=1x1 --set scene=0,0,1,1 --output swapped=swapped.bin --output swapped=a.png \
        --output linear=a.exr --output source=same.bin --output screen=screen.bin",
    );
    assert_eq!(project.read("swapped.bin"), [255, 128, 0, 255, 30, 20, 10, 40]);
    assert_eq!(project.read("same.bin"), TEXELS);
    assert_eq!(project.read("screen.bin"), [255, 0, 51, 255].repeat(2));
    project.succeeds("build pictures.rgraph -o pictures.rgplan");
    // Each gives the extent, and linear light is encoded again.
    for picture in ["a.png", "a.exr"] {
        project.succeeds(&format!(
            "run pictures.rgplan --input source={picture} --output source=back.bin"
        ));
        assert_eq!(project.read("back.bin"), TEXELS, "{picture}");
    }
    project.fails(
        "run pictures.rgplan --input source=a.png --extent output=3x1",
        1,
        "it is 2x1, but `source` is 3x1",
    );
}

#[test]
fn buffers_carry_over_from_frame_to_frame() {
    let project = project();
    let run =
        "run buffers.rgraph --validate --frames 4 --input given=given.bin --output sum=sum.bin";
    project.succeeds(&format!(
        "{run} --set shot=true --output trail=trail.bin --output answer=answer.bin"
    ));
    assert_eq!(
        ["sum.bin", "trail.bin", "answer.bin"].map(|it| words(project.read(it))),
        [[104, 108], [104, 108], [103, 106]]
    );
    project.write("first.bin", 7_u32.to_le_bytes());
    project.succeeds(&format!("{run} --input sum=first.bin"));
    assert_eq!(words(project.read("sum.bin")), [11, 108]);
    project.fails(&format!("{run} --output answer=answer.bin"), 1, "no pass has written `answer`");
    assert_eq!(words(project.read("sum.bin")), [11, 108], "a failed run writes nothing");
}

#[test]
fn host_sets_get_stand_ins() {
    let project = project();
    project.write("hosted.rgraph", r#"set Own { 1: buffer<u32> }
        host set Material { 0: image, 1: buffer<u32> = given }
        layout Hosted { set 0 = Own, set 1 = Material }
        graph G {
            upload buffer given: u32[2]
            export buffer sum: u32[1]
            compute P { shader "kernels.wgsl" entry hosted; layout Hosted; write sum; dispatch count 1 }
        }"#);
    project.succeeds(
        "run hosted.rgraph --validate --frames 3 --input given=given.bin --output sum=sum.bin",
    );
    assert_eq!(words(project.read("sum.bin")), [2]);
}

#[test]
fn bad_arguments_are_found_before_a_device_is_needed() {
    let project = project();
    project.write("damaged.png", "not a picture");
    project.write("damaged.exr", "not a picture");
    let sized = "pictures.rgraph --extent output=2x1";
    for (arguments, status, message) in [
        (sized.to_owned(), 3, "mesa-vulkan-drivers"),
        ("pictures.rgraph".to_owned(), 2, "add `--extent output="),
        (format!("{sized} --frames 0"), 2, "--frames"),
        (format!("{sized} --output swaped=a.png"), 2, "did you mean `swapped`"),
        (format!("{sized} --output scratch=a.png"), 2, "`scratch` is none of these: to look at it"),
        (format!("{sized} --input screen=source.bin"), 2, "from undefined"),
        (format!("{sized} --output swapped=a.jpg"), 2, ".png, .exr or .bin"),
        (format!("{sized} --output swapped=a.png --output linear=a.png"), 2, "more than one"),
        (format!("{sized} --output swapped=nowhere/a.png"), 1, "folder doesn't exist"),
        (format!("{sized} --input source=absent.png"), 1, "cannot read absent.png"),
        (format!("{sized} --input source=damaged.png"), 1, "damaged.png"),
        (format!("{sized} --input source=damaged.exr"), 1, "damaged.exr"),
        (format!("{sized} --set inner=3x1"), 2, "inside 2x1"),
        (format!("{sized} --set scene=wide"), 2, "X,Y,WIDTH,HEIGHT"),
        (format!("{sized} --set iner=1x1"), 2, "did you mean `inner`"),
        (
            "pictures.rgraph --extent output=3x1 --input source=source.bin".to_owned(),
            1,
            "it has 8 bytes, but `source` takes 12",
        ),
        ("buffers.rgraph --output sum=a.png".to_owned(), 2, "only a .bin file"),
    ] {
        let mut command = project.command(&format!("run {arguments}"));
        let no_driver = project.path("absent.json");
        let output = command
            .env("VK_ICD_FILENAMES", &no_driver)
            .env("VK_DRIVER_FILES", &no_driver)
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(status) && stderr.contains(message),
            "{arguments}: {stderr}"
        );
    }
}

#[test]
fn a_missing_layer_or_device_is_a_failure() {
    let project = project();
    for (variable, value, message) in [
        ("VK_LAYER_PATH", "absent", "vulkan-validationlayers"),
        ("RGRAPH_DEVICE", "no such card", "0 is "),
    ] {
        let output =
            project.command("run buffers.rgraph --validate").env(variable, value).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(3) && stderr.contains(message),
            "{variable}: {stderr}"
        );
    }
}

#[test]
fn a_shader_that_would_follow_a_null_address_is_not_run() {
    let project = Project::new();
    project.write(
        "poke.comp",
        "#version 460
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Words { uint at[]; };
        layout(push_constant) uniform Push { Words words; };
        void main() { words.at[0] = 1; }",
    );
    project.write(
        "poke.rgraph",
        r#"graph Poke {
            export buffer list: u32[1]
            compute Fill { shader "poke.comp"; write list unbound; dispatch count 1 }
        }"#,
    );
    project.fails("run poke.rgraph", 1, "`Fill` follows device addresses");
}
