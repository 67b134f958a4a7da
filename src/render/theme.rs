//! The colours of the two looks.

use std::fmt;

/// Palette entries: the background, the grid, a trail, a speck's halo, and then shades from the faintest to a
/// live cell. After those come the steps from the background to ink that smooth the counter's letters.
pub(super) const BACKGROUND: u8 = 0;
pub(super) const GRID: u8 = 1;
pub(super) const TRAIL: u8 = 2;
pub(super) const HALO: u8 = 3;
pub(super) const FAINTEST: u8 = 4;
pub(super) const LIVE: u8 = 32;
pub(super) const LETTERING: u8 = 33;
pub(super) const LETTERING_STEPS: u8 = 8;

/// The look of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theme {
    /// Dark cells on white.
    #[default]
    Light,
    /// Bright cells on near-black.
    Dark,
}

#[derive(Clone, Copy)]
pub(super) struct Color(pub(super) [u8; 3]);

impl Color {
    /// This colour, moved `share` of the way to `other`.
    pub(super) fn towards(self, other: Color, share: f32) -> Color {
        Color(
            [0, 1, 2].map(|i| {
                (f32::from(self.0[i]) * (1.0 - share) + f32::from(other.0[i]) * share).round() as u8
            }),
        )
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0[0], self.0[1], self.0[2])
    }
}

pub(super) struct Colors {
    pub(super) background: Color,
    pub(super) grid: Color,
    /// The sparsest pixel. It is far from the background, so that a lone glider shows.
    pub(super) accent: Color,
    pub(super) ink: Color,
}

impl Theme {
    pub(super) fn colors(self) -> Colors {
        let [background, grid, accent, ink] = match self {
            Self::Light => [[255, 255, 255], [226, 230, 236], [47, 122, 229], [14, 22, 42]],
            Self::Dark => [[13, 17, 23], [36, 43, 54], [56, 150, 240], [240, 248, 255]],
        }
        .map(Color);
        Colors { background, grid, accent, ink }
    }

    pub(super) fn color(self, entry: u8) -> Color {
        let colors = self.colors();
        match entry {
            BACKGROUND => colors.background,
            GRID => colors.grid,
            TRAIL => colors.background.towards(colors.accent, 0.3),
            LETTERING.. => colors
                .background
                .towards(colors.ink, f32::from(entry - LETTERING) / f32::from(LETTERING_STEPS - 1)),
            HALO => colors.background.towards(colors.accent, 0.55),
            _ => colors.accent.towards(colors.ink, f32::from(entry - FAINTEST) / f32::from(LIVE - FAINTEST)),
        }
    }

    /// Three bytes for each entry.
    pub(super) fn palette(self) -> Vec<u8> {
        (0..LETTERING + LETTERING_STEPS).flat_map(|entry| self.color(entry).0).collect()
    }
}
