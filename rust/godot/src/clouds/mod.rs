//! Draws what the core moves: dots through pooled MultiMeshInstance3Ds, and chunks and shards through server instances.

mod chunk_mesh;
mod chunks;
mod dot_look;
mod dot_renderer;
mod part_copy;
mod pool;
mod pooled_node;
mod shard_renderer;
mod shards;

use dissolve_core::dots::{Activity, BATCH, Batch, Instance, InstanceBuffer, Placement, Role};
use dissolve_core::posed::Posed;
use dissolve_core::workers::WorkerPool;
use glam::{Quat, Vec3};
use godot::prelude::*;

pub use self::chunks::Chunks;
pub use self::dot_look::{DotLook, DotResources};
pub use self::dot_renderer::DotRenderer;
use self::part_copy::PartCopy;
pub use self::pool::{Pool, RenderSettings};
pub use self::shards::Shards;
use crate::scene::Section;
use crate::surface::{MaterialCache, PartCut};

/// Swarms or flights, with what draws them.
pub struct Cloud<B> {
    pub batches: Vec<B>,
    pub role: Role,
    pub renderer: Renderer,
}

pub enum Renderer {
    Dots(DotRenderer),
    Chunks(Chunks),
    Shards(Box<Shards>),
}

impl Renderer {
    fn for_each_copy(&mut self, action: impl FnMut(&mut PartCopy)) {
        match self {
            Self::Dots(_) => {}
            Self::Chunks(chunks) => chunks.copies().for_each(action),
            Self::Shards(shards) => shards.copies().for_each(action),
        }
    }

    /// Takes on a section's world and layers. Chunks and shards also take on each part's present materials, and the
    /// holes that `other_cuts` make in it.
    pub fn follow(
        &mut self,
        section: &Section,
        scenario: Rid,
        other_cuts: impl Fn(usize) -> Vec<PartCut>,
        cache: &MaterialCache,
    ) {
        if let Self::Dots(dots) = self {
            dots.follow(scenario, section.layers());
        }
        self.for_each_copy(|copy| {
            copy.proxy.set_scenario(scenario);
            copy.follow(&section.parts[copy.part], &other_cuts(copy.part), cache);
        });
    }

    /// Runs before each frame is drawn.
    pub fn refresh(&mut self, cache: &MaterialCache) {
        if let Self::Shards(shards) = self {
            shards.upload();
        }
        self.for_each_copy(|copy| copy.refresh(cache));
    }

    /// Where the chunks or shards that are drawn are.
    pub fn chunk_positions(&self) -> Vec<Vec3> {
        match self {
            Self::Dots(_) => Vec::new(),
            Self::Chunks(chunks) => chunks.positions().collect(),
            Self::Shards(shards) => shards.positions().collect(),
        }
    }

    pub fn shards(&self) -> Option<&Shards> {
        if let Self::Shards(shards) = self { Some(shards) } else { None }
    }

    pub fn shards_mut(&mut self) -> Option<&mut Shards> {
        if let Self::Shards(shards) = self { Some(shards) } else { None }
    }
}

/// Steps the dots that carry chunks or shards, and writes them to `pivots` if any has changed.
fn step_pivots<B: Batch>(
    batches: &mut [B],
    pivots: &mut [Placement],
    step: impl Fn(&mut B) -> Activity,
) -> Activity {
    let activity = batches.iter_mut().map(step).fold(Activity::default(), Activity::or);
    for (batch, dots) in batches.iter().zip(pivots.chunks_mut(BATCH)).filter(|_| activity.changed) {
        batch.draw(InstanceBuffer::Plain { dots, orientation: Quat::IDENTITY, srgb: true });
    }
    activity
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
                let activity = step_pivots(&mut self.batches, &mut chunks.pivots, step);
                if activity.changed {
                    chunks.show(posed);
                }
                activity
            }
            Renderer::Shards(shards) => {
                let activity = step_pivots(&mut self.batches, &mut shards.pivots, step);
                if activity.changed {
                    shards.show(posed);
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
