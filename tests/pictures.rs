//! Pictures are decoded, and their pixels compared with the cells.

mod common;

use std::collections::BTreeSet;

use common::{after, pattern};
use lifeplane::render::{Animation, Plot, Renderer, Theme};
use lifeplane::{ErrorKind, Pattern, Rect, Universe};

const WHITE: [u8; 3] = [255; 3];

struct Image {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Image {
    fn decode(png: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        Self {
            width: reader.next_frame(&mut bytes).unwrap().width as usize,
            pixels: bytes.as_chunks().0.to_vec(),
        }
    }

    fn of(renderer: Renderer, pattern: &Pattern) -> Self {
        let mut png = Vec::new();
        renderer.write_png(pattern, &mut png).unwrap();
        Self::decode(&png)
    }

    fn size(&self) -> (usize, usize) {
        (self.width, self.pixels.len() / self.width)
    }

    /// The squares of `side` pixels that have a pixel far darker than white.
    fn marked(&self, side: usize) -> Pattern {
        let dark = self.pixels.iter().enumerate().filter(|(_, pixel)| pixel[0] < 100);
        dark.map(|(i, _)| ((i % self.width / side) as i64, (i / self.width / side) as i64)).collect()
    }
}

fn frames(renderer: Renderer, start: &Pattern, animation: &Animation) -> Vec<Image> {
    let mut bytes = Vec::new();
    renderer.write_gif(&Universe::new(start.clone()), animation, &mut bytes).unwrap();
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let image = |frame: gif::Frame| Image {
        width: frame.width.into(),
        pixels: frame.buffer.chunks(4).map(|p| [p[0], p[1], p[2]]).collect(),
    };
    options.read_info(&bytes[..]).unwrap().into_iter().map(|frame| image(frame.unwrap())).collect()
}

#[test]
fn pixels_are_the_cells_of_the_region() {
    let (soup, region) =
        (Pattern::soup(90, 70, 0.4, 1).unwrap().shift(-41, -13), Rect::new(-30, -20, 50, 40));
    for side in [1, 3, 8] {
        let image = Image::of(Renderer::new().region(region.clone()).cell_size(side as u32), &soup);
        assert_eq!(image.size(), (50 * side, 40 * side));
        assert_eq!(image.marked(side), soup.crop(&region).shift(30, 20));
        let colors: BTreeSet<_> = image.pixels.iter().collect();
        assert_eq!(colors.len(), if side == 8 { 3 } else { 2 }, "only large cells have a grid");
    }
}

#[test]
fn fits_by_default_and_keeps_a_given_size() {
    assert_eq!(Image::of(Renderer::new(), &pattern("glider")).marked(32), pattern("glider").shift(1, 1));
    assert_eq!(Image::of(Renderer::new(), &Pattern::new()).marked(1), Pattern::new());
    let image = Image::of(Renderer::new().size(300, 100).theme(Theme::Dark), &pattern("glider"));
    assert!(image.size() == (300, 100) && image.pixels[0][0] < 30);
    let too_large = Renderer::new().cell_size(1).write_png(&pattern("o99999bo!"), Vec::new());
    assert_eq!(too_large.unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn zoomed_out_a_pixel_is_shaded_by_its_cells_and_a_lone_glider_shows() {
    let board = Pattern::soup(300, 300, 0.5, 2).unwrap().union(&pattern("glider").shift(6001, 3007));
    let image = Image::of(Renderer::new().region(Rect::new(-5, -9, 6400, 3200)).size(100, 50), &board);
    assert_eq!(image.marked(1), board.cells().unwrap().map(|(x, y)| ((x + 5) / 64, (y + 9) / 64)).collect());
    assert!(image.pixels[101][2] + 100 < image.pixels[47 * 100 + 93][2]);

    let stream = Image::of(Renderer::new(), &after(&pattern("gosper-gun"), 1_000_000_000_000)).marked(1);
    assert!(stream.population() > 400 && stream.cells().unwrap().all(|(x, y)| (x - y).abs() <= 2));
}

#[test]
fn svg_has_the_cells_and_keeps_text_as_text() {
    let mut svg = Vec::new();
    Renderer::new().cell_size(1).write_svg(&pattern("glider").with_name("<script>&\x01"), &mut svg).unwrap();
    let svg = String::from_utf8(svg).unwrap();
    assert!(
        svg.contains("d=\"M2 1h1v1h-1zM3 2h1v1h-1zM1 3h3v1h-3z\"")
            && svg.contains("<title>&lt;script&gt;&amp;\u{fffd}</title>"),
        "{svg}"
    );
}

#[test]
fn an_animation_keeps_a_steady_frame() {
    let frames = frames(Renderer::new().cell_size(2), &pattern("glider"), &Animation::new(9, 3));
    assert_eq!(frames.len(), 9);
    for (frame, generation) in frames.iter().zip((0..).step_by(3)) {
        assert_eq!(frame.marked(2), after(&pattern("glider"), generation).shift(1, 1));
    }
}

#[test]
fn a_loop_is_one_period_and_follows_a_ship() {
    for (name, period) in [("pulsar", 3), ("lwss", 4)] {
        let motion = Universe::new(pattern(name)).identify(None).unwrap().motion.unwrap();
        let frames = frames(Renderer::new().cell_size(4), &pattern(name), &Animation::looping(motion));
        assert_eq!(frames.len(), period);
        let first = frames[0].marked(1).bounds().unwrap();
        for (generation, frame) in (0..).zip(&frames) {
            // The camera has covered this share of a period's displacement.
            let cells = after(&pattern(name), generation);
            let left = (cells.bounds().unwrap().x * 4 - motion.dx * 4 * generation as i64 / period as i64)
                + &first.x;
            assert_eq!(
                (frame.marked(1).population(), frame.marked(1).bounds().unwrap().x),
                (cells.population() * 16, left)
            );
        }
    }
}

#[test]
fn a_plot_has_labelled_axes_and_follows_the_population() {
    let mut plot = Plot::new().title("a<b");
    Universe::new(pattern("gosper-gun")).series(3000, 30).for_each(|sample| plot.add(&sample.unwrap()));
    let (mut svg, mut png) = (Vec::new(), Vec::new());
    plot.write_svg(&mut svg).and(plot.write_png(&mut png)).unwrap();
    let svg = String::from_utf8(svg).unwrap();
    assert!(
        [">generation<", ">population<", ">3000<", ">500<", ">a&lt;b<"]
            .iter()
            .all(|label| svg.contains(label))
    );

    let image = Image::decode(&png);
    let line_at = |x: usize| {
        (0..image.size().1).find(|y| {
            image.pixels[y * image.width + x] != WHITE
                && image.pixels[y * image.width + x][2] > 200
                && image.pixels[y * image.width + x][0] < 150
        })
    };
    let heights = [200, 450, 700].map(|x| line_at(x).unwrap());
    assert!(
        heights[0] > heights[1] + 50 && (heights[0] + heights[2]).abs_diff(2 * heights[1]) <= 3,
        "{heights:?}"
    );
    assert!(Plot::new().write_png(Vec::new()).is_ok());
}
