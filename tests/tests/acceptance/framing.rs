//! The UI is untouched by any mode, and the scene stays in its rectangle.

use glam::Vec3;
use rgraph_player::scenes::{BuiltIn, OFFSET_RECT, OFFSET_SIZE, UI_PANEL};
use rgraph_quality::{Image, Region};

use crate::studio::{Film, HALF, OFF, Studio, TAA, UPSCALE, accept, worst_error};

fn within(region: &Region, images: &[Image]) -> Vec<Image> {
    images.iter().map(|image| region.pick(image).unwrap()).collect()
}

fn expect_offs_ui(studio: &mut Studio<'_>, film: &Film) {
    let panel = Region::rect(&film.off[0], UI_PANEL);
    let [ours, offs] = [&film.images, &film.off].map(|images| within(&panel, images));
    assert!(offs[0].share_differing(&offs[1], 60.0) > 0.005, "{}: the text changes", film.name);
    studio.expect(&film.name, "the error of the UI", worst_error(&ours, &offs), ..=0.0);
}

#[test]
fn ui_pixels_equal_offs() {
    accept(|studio| {
        for film in studio.films(BuiltIn::Ui, &(0..6)) {
            expect_offs_ui(studio, &film);
        }
    });
}

pub fn offset_rectangle(studio: &mut Studio<'_>) {
    for film in studio.films_in(&[OFF, TAA, UPSCALE, HALF], BuiltIn::Offset, &(0..4)) {
        let (name, stats) = (&film.name, &film.frames[0].stats);
        assert_eq!(stats.output_extent, OFFSET_SIZE);
        assert_eq!(
            stats.internal_extent == [160, 121],
            film.config.render_scale == HALF.1,
            "{name}"
        );
        expect_offs_ui(studio, &film);

        let bare = Region::rect(&film.off[0], UI_PANEL).outside();
        let scene = Region::rect(&film.off[0], OFFSET_RECT);
        let count = |region: &Region, black: bool| {
            let pixels =
                within(&region.and(&bare), &film.images).into_iter().flat_map(|image| image.pixels);
            pixels.filter(|&pixel| (pixel == Vec3::ZERO) == black).count()
        };
        studio.expect(
            name,
            "the number of pixels outside the rectangle",
            count(&scene.outside(), false),
            ..=0,
        );
        studio.expect(name, "the number of holes in it", count(&scene, true), ..=0);
        // A scene one pixel out of place has twice as much.
        let error = worst_error(&within(&scene, &film.images), &within(&scene, &film.off));
        studio.expect(name, "the error", error, ..=4.0);
    }
}

#[test]
fn an_odd_offset_rectangle_is_filled_exactly() {
    accept(offset_rectangle);
}
