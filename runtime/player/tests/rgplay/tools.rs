//! Runs `rgplay` and `rgc`, and reads what they write.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rgraph_renderer::Picture;
use serde_json::Value;

/// Where it was built, or else beside the test, so that the two also run on another machine.
pub fn program(name: &str) -> PathBuf {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let built = Path::new(env!("CARGO_BIN_EXE_rgplay")).with_file_name(&name);
    let test = std::env::current_exe().unwrap();
    let mut places = [built].into_iter().chain(test.ancestors().map(|folder| folder.join(&name)));
    let found = places.find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("{name} is not built: run `./x test`"))
}

pub fn command(program: &Path, folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

pub fn rgplay(folder: &Path, arguments: &str) -> Command {
    command(&program("rgplay"), folder, arguments)
}

pub fn rgc(folder: &Path, arguments: &str) -> Command {
    command(&program("rgc"), folder, arguments)
}

pub fn assert_exits(command: &mut Command, status: i32, message: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && said.contains(message),
        "{command:?}: {}\n{said}",
        output.status
    );
}

pub fn read_png(path: &Path) -> Picture {
    let file = std::io::Cursor::new(fs::read(path).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut rgba = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut rgba).unwrap();
    Picture { extent: [info.width, info.height], rgba }
}

/// The lines of `a.jsonl`.
pub fn profile(folder: &Path) -> Vec<Value> {
    let text = fs::read_to_string(folder.join("a.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Copies the shipped graphs to `graphs` in the folder.
pub fn copy_graphs(folder: &Path) {
    let shipped = Path::new("../../graphs");
    for entry in walkdir::WalkDir::new(shipped).into_iter().map(Result::unwrap) {
        let copy = folder.join("graphs").join(entry.path().strip_prefix(shipped).unwrap());
        match entry.file_type().is_dir() {
            true => fs::create_dir(copy).unwrap(),
            false => _ = fs::copy(entry.path(), copy).unwrap(),
        }
    }
}

/// Edits a file of that copy.
pub fn edit(folder: &Path, file: &str, old: &str, new: &str) {
    let path = folder.join("graphs").join(file);
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains(old), "{file} no longer has `{old}`");
    fs::write(path, text.replace(old, new)).unwrap();
}

/// Makes that copy show red as blue.
pub fn swap_red_and_blue(folder: &Path) {
    edit(folder, "shaders/lighting/srgb.wgsl", "saturate(color)", "saturate(color.bgr)");
}

/// The picture with red and blue swapped.
pub fn swapped(picture: &Picture) -> Picture {
    let pixels = picture.rgba.as_chunks().0.iter();
    Picture { rgba: pixels.flat_map(|&[r, g, b, a]| [b, g, r, a]).collect(), ..*picture }
}

/// The largest and the mean difference of two pictures, from a column on.
pub fn difference(a: &Picture, b: &Picture, first_column: u32) -> (u8, f64) {
    assert_eq!(a.extent, b.extent);
    let [a, b] = [a, b].map(|it| it.rgba.chunks(4 * it.extent[0] as usize));
    let rows = a.zip(b).flat_map(|(a, b)| a.iter().zip(b).skip(4 * first_column as usize));
    let all: Vec<u8> = rows.map(|(a, b)| a.abs_diff(*b)).collect();
    let sum: f64 = all.iter().copied().map(f64::from).sum();
    (*all.iter().max().unwrap(), sum / all.len() as f64)
}
