//! Draws what the core moves: dots through pooled MultiMeshInstance3Ds, and chunks through server instances.

mod chunk_mesh;
mod chunks;
mod dot_look;
mod dot_renderer;
mod pool;
mod pooled_node;

use dissolve_core::dots::{Activity, Batch, Instance, Role};
use dissolve_core::posed::Posed;
use dissolve_core::workers::WorkerPool;
use glam::Quat;

pub use self::chunks::Chunks;
pub use self::dot_look::{DotLook, DotResources};
pub use self::dot_renderer::DotRenderer;
pub use self::pool::{Pool, RenderSettings};

/// Swarms or flights, with what draws them.
pub struct Cloud<B> {
    pub batches: Vec<B>,
    pub role: Role,
    pub renderer: Renderer,
}

pub enum Renderer {
    Dots(DotRenderer),
    Chunks(Chunks),
}

impl<B: Batch> Cloud<B> {
    /// Has `step` move each batch, and shows those that have changed.
    /// Voxels are lined up with `orientation`; chunks hang from `posed` while they are home.
    pub fn step(
        &mut self,
        orientation: Quat,
        posed: Option<&Posed>,
        workers: &WorkerPool,
        step: impl Fn(&mut B) -> Activity + Sync,
    ) -> Activity {
        match &mut self.renderer {
            Renderer::Dots(dots) => {
                let orientation = (self.role == Role::Voxel && posed.is_some()).then_some(orientation);
                dots.step(&mut self.batches, orientation, workers, step)
            }
            Renderer::Chunks(chunks) => {
                let activity = self.batches.iter_mut().map(step).fold(Activity::default(), Activity::or);
                if activity.changed {
                    chunks.show(&self.batches, posed);
                }
                activity
            }
        }
    }

    pub fn visible_dots(&self) -> impl Iterator<Item = Instance> {
        let batches = self.batches.iter().filter(|_| self.role != Role::Pivot);
        batches.flat_map(Batch::instances).filter(|dot| dot.size > 0.0)
    }
}
