//! What a camera draws is compared with the cells that it says are under its pixels.

use lifeplane::render::{Camera, Renderer};
use lifeplane::{Coord, Count, Pattern, Rect};

const WIDTH: u32 = 75;
const HEIGHT: u32 = 53;

fn pixels() -> impl Iterator<Item = (u32, u32)> {
    (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| (x, y)))
}

fn far_soup(rule: &str) -> Pattern {
    let far = Coord::from(Count::power_of_two(100));
    Pattern::soup(40, 30, 0.4, 1)
        .unwrap()
        .with_rule(rule.parse().unwrap())
        .move_to(-far.clone(), far)
        .unwrap()
}

#[test]
fn each_pixel_shows_the_cell_under_it() {
    for rule in ["B3/S23", "B2/S34H"] {
        let soup = far_soup(rule);
        let mut camera = Camera::new(soup.rule(), WIDTH, HEIGHT);
        camera.fit(&soup, 0);
        for zoom in -5..=0 {
            camera.zoom_to(zoom, None);
            let view = camera.view(&soup).unwrap();
            // The tips of the hexagons in the row above the screen are not drawn.
            for (x, y) in pixels().step_by(7).filter(|&(_, y)| y >= 4) {
                let (cell_x, cell_y) = camera.cell_at((x, y));
                let is_alive = !soup.crop(&Rect::new(cell_x, cell_y, 1, 1)).is_empty();
                assert_eq!(view.is_alive(x, y), is_alive, "{rule} at zoom {zoom}, pixel {x}, {y}");
            }
        }
    }
}

#[test]
fn zooming_and_dragging_keep_a_cell_under_the_pointer() {
    for rule in ["B3/S23", "B2/S34H"] {
        let mut camera = Camera::new(rule.parse().unwrap(), WIDTH, HEIGHT);
        let cell = camera.cell_at((9, 40));
        for zoom in [-9, -1, 3, 2000, 0] {
            camera.zoom_to(zoom, Some((9, 40)));
            assert_eq!((camera.cell_at((9, 40)), camera.zoom()), (cell.clone(), zoom.clamp(-5, 1024)));
        }
        camera.align(&cell, (70, 3));
        assert_eq!(camera.cell_at((70, 3)), cell);
    }
}

#[test]
fn a_fitted_view_has_every_cell_at_any_size() {
    let mut random = fastrand::Rng::with_seed(26);
    for _ in 0..200 {
        let reach = 1 << random.u32(3..60);
        let corner = (random.i64(reach / 2..reach), random.i64(reach / 2..reach));
        let pair = Pattern::from_cells([(0, 0), corner]).shift(random.i64(-99..99), 7);
        let mut camera = Camera::new(pair.rule(), WIDTH, HEIGHT);
        camera.fit(&pair, 0);
        let view = camera.view(&pair).unwrap();
        assert_eq!(pixels().filter(|&(x, y)| view.is_alive(x, y)).count(), 2, "{corner:?}");
        assert_eq!(pair.crop(&view.region()), pair);
    }
}

#[test]
fn the_space_beyond_a_grid_is_marked() {
    for (rule, inside) in [("B3/S23", WIDTH * HEIGHT), ("B3/S23:T10,6", 60), ("B3/S23:T0,6", WIDTH * 6)] {
        let board = Pattern::new().with_rule(rule.parse().unwrap());
        let view = Camera::new(board.rule(), WIDTH, HEIGHT).view(&board).unwrap();
        assert_eq!(pixels().filter(|&(x, y)| !view.is_outside(x, y)).count() as u32, inside, "{rule}");
    }
}

#[test]
fn a_picture_knows_its_region() {
    let soup = far_soup("B3/S23");
    let view = Renderer::new().cell_size(1).view(&soup).unwrap();
    let region = view.region();
    assert!(soup.crop(&region) == soup && region.width == 44 && region.height == 34);
    let asked = Rect::new(-3, 5, 1000, 7);
    assert_eq!(Renderer::new().region(asked.clone()).size(90, 90).view(&soup).unwrap().region(), asked);
}
