//! Draws what the core moves: dots through pooled MultiMeshInstance3Ds, and chunks through server instances.

mod canvas;
mod chunks;
mod dot_look;
mod pool;

use dissolve_core::dots::{Activity, Batch, Instance, Role};
use dissolve_core::posed::Posed;
use glam::Quat;

pub use self::canvas::Canvas;
pub use self::chunks::Chunks;
pub use self::dot_look::DotStock;
pub use self::pool::{Pool, Venue};

/// Swarms or flights, with what draws them.
pub struct Cloud<B> {
    pub batches: Vec<B>,
    pub role: Role,
    pub display: Display,
}

pub enum Display {
    Dots(Canvas),
    Chunks(Box<Chunks>),
}

impl<B: Batch> Cloud<B> {
    /// Has `step` move each batch, and shows those that have changed.
    /// Voxels are lined up with `orientation`; chunks hang from `posed` while they are home.
    pub fn step(
        &mut self,
        orientation: Option<Quat>,
        posed: Option<&Posed>,
        step: impl Fn(&mut B) -> Activity + Sync,
    ) -> Activity {
        match &mut self.display {
            Display::Dots(canvas) => canvas.step(&mut self.batches, orientation, step),
            Display::Chunks(chunks) => {
                let activity = self.batches.iter_mut().map(step).fold(Activity::default(), Activity::or);
                if activity.changed {
                    chunks.show(&self.batches, posed);
                }
                activity
            }
        }
    }

    /// Once before each frame is drawn.
    pub fn watch(&mut self) {
        if let Display::Chunks(chunks) = &mut self.display {
            chunks.refresh();
        }
    }

    pub fn visible_dots(&self) -> impl Iterator<Item = Instance> {
        let batches = self.batches.iter().filter(|_| self.role != Role::Pivot);
        batches.flat_map(Batch::instances).filter(|dot| dot.size > 0.0)
    }
}
