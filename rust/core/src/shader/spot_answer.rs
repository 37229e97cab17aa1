//! What a query says of a spot, and how the answers of several passes make one.

use glam::Vec3;

use super::Blend;
use crate::albedo::{to_linear, to_srgb_bytes};

/// The pixels, side by side, that hold the answer for one spot.
pub const SPOT_CELL_PIXELS: usize = 8;
/// In sRGB bytes.
const VISIBLE_COLOR_STEP: u8 = 12;
const DARKEST_OWN_COLOR: f32 = 24.0;

/// What a query's cell says of its spot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpotAnswer {
    /// From where the mesh puts the spot to where the material draws it, in world space.
    pub offset: Vec3,
    /// `None` if the material discards the spot, or moves it to no finite place.
    pub look: Option<SpotLook>,
}

/// How a spot is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpotLook {
    /// Albedo plus emission, in sRGB.
    pub color: [u8; 3],
    /// How much the spot changes what is behind it, from 0 to 1, under the material's blend mode.
    pub opacity: f32,
}

impl SpotAnswer {
    /// Reads a cell of RGBA8 pixels. `None` means that the query was not drawn, or did not compile.
    pub fn decode(cell: &[[u8; 4]; SPOT_CELL_PIXELS]) -> Option<Self> {
        let [a, b, c, d, e, f, high, low] = cell.map(digits);
        let place = [a?, b?, c?, d?, e?, f?];
        let offset = Vec3::from_array([0, 1, 2].map(|axis| {
            f32::from_bits(place.iter().fold(0, |bits, pixel| bits << 5 | u32::from(pixel[axis])) << 2)
        }));
        if !offset.is_finite() {
            return Some(Self { offset: Vec3::ZERO, look: None });
        }
        let look = high.zip(low).map(|(high, low)| {
            let word = low.iter().fold(0, |word, digit| word << 2 | digit & 3);
            SpotLook {
                color: [0, 1, 2].map(|channel| from_gray(high[channel] << 3 | low[channel] >> 2)),
                opacity: (f32::from(word) / 63.0).powi(2),
            }
        });
        Some(Self { offset, look })
    }

    /// Whether `answer` says that its spot is not drawn. No answer says nothing.
    pub fn is_discarded(answer: &Option<Self>) -> bool {
        answer.is_some_and(|answer| answer.look.is_none())
    }

    /// Whether a dot of `size` would be seen to differ between the two.
    pub fn differs_visibly(&self, other: &Self, size: f32) -> bool {
        let colors =
            self.look.zip(other.look).map(|(a, b)| (0..3).map(move |at| a.color[at].abs_diff(b.color[at])));
        self.offset.distance(other.offset) > size / 4.0
            || self.look.is_some() != other.look.is_some()
            || colors.into_iter().flatten().any(|difference| difference > VISIBLE_COLOR_STEP)
    }
}

/// How a renderer blends colours.
#[derive(Clone, Copy, Debug)]
pub struct Compositor {
    /// It works in sRGB, as Compatibility does, and not in linear light.
    pub is_srgb: bool,
}

impl Compositor {
    /// The look of a spot whose `pass` is drawn over what is `below`.
    pub fn blend(self, below: Option<SpotLook>, pass: Option<SpotLook>, mode: Blend) -> Option<SpotLook> {
        let (Some(below), Some(pass)) = (below, pass) else { return below.or(pass) };
        let (under, over) = (self.decode(below.color), self.decode(pass.color));
        let opacity = pass.opacity + below.opacity * (1.0 - pass.opacity);
        // The opacity of added or subtracted light is its alpha times its brightness.
        let alpha = pass.opacity * 255.0 / f32::from(pass.color.into_iter().fold(1, u8::max));
        let color = match mode {
            Blend::Mix => under.lerp(over, pass.opacity / opacity.max(f32::MIN_POSITIVE)),
            Blend::Add => under + over * alpha,
            Blend::Subtract => under - over * alpha,
            Blend::Multiply => under * over,
            Blend::Premultiplied => under * (1.0 - pass.opacity) + over,
        };
        Some(SpotLook { color: self.encode(color), opacity })
    }

    /// The look of a material that shows the screen, with the screen taken out as a transparent material's is.
    pub fn without_screen(self, over_white: SpotLook, over_black: SpotLook) -> SpotLook {
        let (white, black) = (self.decode(over_white.color), self.decode(over_black.color));
        let cover = (1.0 - (white - black).abs().max_element()).max(black.max_element());
        // Glass that adds no colour and only tints the screen keeps that tint.
        let own_share = f32::from(over_black.color.into_iter().fold(0, u8::max)) / DARKEST_OWN_COLOR;
        let color = white.lerp(black / cover.max(f32::MIN_POSITIVE), own_share.min(1.0));
        SpotLook { color: self.encode(color), ..over_white }
    }

    fn decode(self, color: [u8; 3]) -> Vec3 {
        let srgb = Vec3::from(color.map(f32::from)) / 255.0;
        if self.is_srgb { srgb } else { to_linear(srgb) }
    }

    fn encode(self, color: Vec3) -> [u8; 3] {
        if self.is_srgb {
            color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
        } else {
            to_srgb_bytes(color)
        }
    }
}

/// The three digits of a pixel, unless it is empty. A byte may be off by two.
fn digits([red, green, blue, _]: [u8; 4]) -> Option<[u8; 3]> {
    let digit = |byte: u8| Some(byte.checked_sub(98)? / 5);
    Some([digit(red)?, digit(green)?, digit(blue)?])
}

fn from_gray(code: u8) -> u8 {
    [1, 2, 4].iter().fold(code, |byte, shift| byte ^ byte >> shift)
}
