//! Draws what the core moves: dots through pooled MultiMeshInstance3Ds, and chunks through server instances.

mod canvas;
mod chunks;
mod dot_look;
mod pool;

use dissolve_core::dots::{Drawn, Instance, Style};
use dissolve_core::posed::Posed;
use glam::Quat;

pub use self::canvas::Canvas;
pub use self::chunks::Chunks;
pub use self::dot_look::DotStock;
pub use self::pool::{Pool, Venue};

/// A swarm or a flight, with what draws it.
pub struct Cloud<Dots> {
    pub dots: Dots,
    pub style: Style,
    pub display: Display,
}

pub enum Display {
    Dots(Canvas),
    Chunks(Box<Chunks>),
}

/// The state of some dots after a step.
#[derive(Clone, Copy, Default)]
pub struct Activity {
    /// Some would change with time alone.
    pub moving: bool,
    /// Some are not at home.
    pub away: bool,
}

impl Activity {
    pub fn or(self, other: Self) -> Self {
        Self { moving: self.moving || other.moving, away: self.away || other.away }
    }
}

impl From<&Drawn> for Activity {
    fn from(drawn: &Drawn) -> Self {
        Self { moving: drawn.moving, away: drawn.away }
    }
}

impl Display {
    /// Has `step` fill each run of instances, given the index of its first.
    pub fn step(&mut self, step: impl FnMut(usize, &mut [Instance]) -> Drawn) -> Activity {
        match self {
            Self::Dots(canvas) => canvas.step(step),
            Self::Chunks(chunks) => chunks.step(step),
        }
    }

    /// Shows the last step. Voxels are lined up with `orientation`; chunks hang from `posed` while they are home.
    pub fn present(&mut self, orientation: Option<Quat>, posed: Option<&mut Posed>) {
        match self {
            Self::Dots(canvas) => canvas.present(orientation),
            Self::Chunks(chunks) => chunks.present(posed),
        }
    }

    /// Once before each frame is drawn.
    pub fn watch(&mut self) {
        if let Self::Chunks(chunks) = self {
            chunks.refresh();
        }
    }

    pub fn visible_dots(&self) -> impl Iterator<Item = &Instance> {
        let canvas = if let Self::Dots(canvas) = self { Some(canvas) } else { None };
        canvas.into_iter().flat_map(Canvas::visible)
    }
}
