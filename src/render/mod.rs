//! Pictures of patterns (PNG and SVG), animations (GIF) and plots of population.
//!
//! The cost of a picture follows its pixels, not the cells: zoomed out, a pixel is a node of the
//! pattern's tree. This module needs the `render` feature.

// A picture is a grid of *dots*. A dot is one cell drawn several pixels wide or, zoomed out, one pixel that
// covers several cells. Every picture and every frame of an animation goes through these stages:
//
//   layout    which cells are shown, and at what scale (with `lattice` for hexagons and `ash` for framing)
//   density   the number of live cells under each dot
//   shades    a palette entry for each dot
//   raster    a palette entry for each pixel, for PNG and GIF; `svg` draws the dots as paths instead
//
// A `view` holds a still picture between the last two stages. An interactive front end lays one out with a
// `camera`.
//
// Plots are separate: `schedule` picks the generations, and `plot` draws them on a `canvas`.

mod animation;
mod ash;
mod axis;
mod camera;
mod canvas;
mod counter;
mod density;
mod encode;
mod lattice;
mod layout;
mod looping;
mod memory;
mod picture;
mod plot;
mod raster;
mod schedule;
mod shades;
mod svg;
mod theme;
mod trail;
mod view;

pub use animation::Animation;
pub use camera::Camera;
pub use density::DensityMap;
pub use picture::Renderer;
pub use plot::Plot;
pub use schedule::Schedule;
pub use theme::Theme;
pub use view::View;
