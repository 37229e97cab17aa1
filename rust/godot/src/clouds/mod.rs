//! Draws what the core moves: dots through pooled MultiMeshInstance3Ds, and chunks through server instances.

mod canvas;
mod chunks;
mod dot_look;
mod pool;

use std::ops::Range;

use dissolve_core::dots::{Activity, Dots, Instance};
use dissolve_core::posed::Posed;
use glam::Quat;

pub use self::canvas::Canvas;
pub use self::chunks::Chunks;
pub use self::dot_look::DotStock;
pub use self::pool::{Pool, Venue};

/// A swarm or a flight, with what draws it.
pub struct Cloud<D> {
    pub dots: D,
    pub display: Display,
}

pub enum Display {
    Dots(Canvas),
    Chunks(Box<Chunks>),
}

impl<D: Dots> Cloud<D> {
    /// Has `step` move each run of dots, and shows those that have changed while they are in the cache.
    /// Voxels are lined up with `orientation`; chunks hang from `posed` while they are home.
    pub fn step(
        &mut self,
        orientation: Option<Quat>,
        mut posed: Option<&mut Posed>,
        mut step: impl FnMut(&mut D, Option<&mut Posed>, Range<usize>) -> Activity,
    ) -> Activity {
        let count = self.dots.count();
        match &mut self.display {
            Display::Dots(canvas) => {
                let turned = orientation.is_some_and(|orientation| canvas.orient(orientation));
                Canvas::batches(count).fold(Activity::default(), |so_far, batch| {
                    let activity = step(&mut self.dots, posed.as_deref_mut(), batch.clone());
                    if activity.changed || turned {
                        canvas.show(batch.clone(), |sheet| self.dots.draw(batch.start, sheet));
                    }
                    so_far.or(activity)
                })
            }
            Display::Chunks(chunks) => {
                let activity = step(&mut self.dots, posed.as_deref_mut(), 0..count);
                if activity.changed {
                    chunks.show(&self.dots, posed);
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
        let all = if let Display::Dots(_) = self.display { self.dots.instances() } else { Vec::new() };
        all.into_iter().filter(|dot| dot.size > 0.0)
    }
}
