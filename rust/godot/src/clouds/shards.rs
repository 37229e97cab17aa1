//! The Voronoi shards of a section. A dot times each one, and carries it unless a rigid body does.

use std::rc::Rc;
use std::sync::Arc;

use dissolve_core::dots::{Bounds, LANES, Motion, Placement};
use dissolve_core::fracture::{Fracture, ShardState};
use dissolve_core::posed::Posed;
use dissolve_core::sampling::Sample;
use glam::{Affine3A, Vec3};
use godot::classes::Engine;
use godot::prelude::*;

use super::part_copy::PartCopy;
use super::shard_renderer::ShardRenderer;
use crate::engine::hash_of;
use crate::physics::{Debris, Launch, Level, Physics};
use crate::scene::{Section, ShardModel};
use crate::spec::EffectSpec;
use crate::surface::{Cut, MaterialCache};

/// Physics engines allow bodies to overlap by about this much, so a smaller shard lands as a dot does.
const LEAST_BODY_RADIUS: f32 = 0.02;
/// In radians a second.
const FASTEST_SPIN: f32 = 9.0;

pub struct Shards {
    /// The progress at which each leaves.
    pub ranks: Vec<f32>,
    pub(super) pivots: Vec<Placement>,
    /// `None` where nothing is drawn.
    renderer: Option<ShardRenderer>,
    debris: Option<Rc<Debris>>,
    /// For each shard that has asked for a body since it last left home, its transform in that body.
    in_bodies: Vec<Option<Affine3A>>,
    states: Vec<ShardState>,
    /// The inverse of each one's joint in the pose that was cut.
    unposed: Vec<Affine3A>,
    model: Rc<ShardModel>,
    fracture: Arc<Fracture>,
    /// A hash of the pose that was cut.
    pose: u64,
    /// They are drawn at home too, in the place of the parts.
    stand_in: bool,
    /// `None` while the target is whole, and so draws itself.
    progress: Option<f32>,
    needs_upload: bool,
}

impl Shards {
    /// They leave in the order of the `cut`'s field. Without a `cache`, nothing is drawn.
    pub fn new(
        (model, fracture): (Rc<ShardModel>, Arc<Fracture>),
        section: &Section,
        spec: &EffectSpec,
        cut: &Cut,
        cache: Option<&MaterialCache>,
    ) -> Self {
        let (count, drawn) = (fracture.shards.len(), spec.shards.as_ref().zip(cache));
        Self {
            ranks: fracture.ranks(&cut.field.borrow(), &section.posed),
            pivots: vec![Placement::default(); count.next_multiple_of(LANES)],
            renderer: drawn
                .and_then(|(spec, cache)| ShardRenderer::new((&model, &fracture), section, spec, cut, cache)),
            debris: None,
            in_bodies: vec![None; count],
            states: vec![ShardState::default(); count],
            unposed: fracture
                .shards
                .iter()
                .map(|shard| fracture.pose.joints[shard.joint].inverse())
                .collect(),
            pose: hash_of(&fracture.pose),
            model,
            fracture,
            stand_in: !spec.cuts_surface(),
            progress: None,
            needs_upload: true,
        }
    }

    pub fn pivot_sample(&self) -> &Arc<Sample> {
        &self.fracture.pivots
    }

    /// Whether they stand in for all of one of the section's parts.
    pub fn replaces(&self, part: usize) -> bool {
        self.stand_in && self.progress.is_some() && self.model.are_broken[part]
    }

    /// Whether the target is whole, and has bent since they were cut.
    pub fn are_stale(&self, posed: &Posed) -> bool {
        self.progress.is_none() && self.pose != hash_of(posed.pose())
    }

    /// Opens their cracks as far as `progress`, or leaves a whole target to draw itself.
    pub fn set_progress(&mut self, progress: Option<f32>) {
        self.needs_upload |= std::mem::replace(&mut self.progress, progress) != progress;
    }

    /// Moves the `ranks` of a sample's dots to those of their shards, so that each sheds its dust as it breaks off.
    pub fn align(&self, ranks: &mut [f32], sample: &Sample, posed: &Posed) {
        let to_frame = posed.pose().frame.inverse();
        let shards = self.fracture.shards_at(sample.positions(posed).map(|at| to_frame.transform_point3(at)));
        for (rank, shard) in ranks.iter_mut().zip(shards) {
            *rank = shard.map_or(*rank, |shard| self.ranks[shard]);
        }
    }

    fn home(&self, index: usize, posed: &Posed) -> Affine3A {
        posed.pose().joints[self.fracture.shards[index].joint] * self.unposed[index]
    }

    /// Moves each shard to its dot or its body.
    pub(super) fn show(&mut self, posed: Option<&Posed>) {
        let fraction = Engine::singleton().get_physics_interpolation_fraction() as f32;
        let mut pivot_homes = posed.map(|posed| self.fracture.pivots.positions(posed));
        for (index, shard) in self.fracture.shards.iter().enumerate() {
            let home =
                posed.map(|posed| self.home(index, posed)).zip(pivot_homes.as_mut().and_then(Iterator::next));
            let (state, life) = (&mut self.states[index], self.pivots[index].life());
            if (life < state.life || life >= 1.0) && self.in_bodies[index].take().is_some() {
                self.debris.iter().for_each(|debris| debris.remove(index));
            }
            let body = self.debris.as_ref().and_then(|debris| debris.transform(index, fraction));
            let body = body.zip(self.in_bodies[index]).map(|(body, within)| body * within);
            state.update((index, shard), &self.pivots[index], home, body);
        }
        self.debris.take_if(|debris| debris.is_empty());
        self.needs_upload = true;
    }

    /// Makes rigid bodies of those that have just left, which then meet the `level`.
    pub fn launch(&mut self, motion: &Motion, posed: &Posed, level: &Rc<Level>, physics: &Physics) {
        let Some(floor) = motion.forces.floor.filter(|floor| floor.above_level.is_some()) else { return };
        for (index, shard) in self.fracture.shards.iter().enumerate() {
            let state = &self.states[index];
            let is_due =
                state.is_leaving && self.in_bodies[index].is_none() && shard.radius >= LEAST_BODY_RADIUS;
            let Some(present) = state.transform.filter(|_| is_due) else { continue };
            // Its dot knows nothing of its size, and may already have taken it into a wall.
            let start = if state.has_landed() { present } else { self.home(index, posed) };
            let (position, rotation) =
                (start.transform_point3(shard.centre), start.to_scale_rotation_translation().1);
            let body = Affine3A::from_rotation_translation(rotation.normalize(), position);
            self.in_bodies[index] = Some(body.inverse() * start);
            let velocity = motion.leaving_velocity(position, (index as f32 * 0.618_034).fract());
            let launch = Launch {
                hull: self.model.hull(&self.fracture, index),
                radius: shard.radius,
                position,
                rotation: rotation.normalize(),
                velocity,
                spin: ShardState::axis(index) * (0.5 * velocity.length() / shard.radius).min(FASTEST_SPIN),
                gravity: motion.forces.gravity,
                drag: motion.forces.drag,
                bounce: floor.bounce,
            };
            if body.is_finite() && velocity.is_finite() {
                physics.launch(&mut self.debris, level, index, launch);
            }
        }
    }

    fn transform(&self, state: &ShardState) -> Option<Affine3A> {
        state.transform.filter(|_| state.life > 0.0 || (self.stand_in && self.progress.is_some()))
    }

    /// The centres of those that are drawn, in the world.
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        let shards = self.states.iter().zip(&self.fracture.shards);
        shards.filter_map(|(state, shard)| Some(self.transform(state)?.transform_point3(shard.centre)))
    }

    pub(super) fn copies(&mut self) -> impl Iterator<Item = &mut PartCopy> {
        self.renderer.iter_mut().flat_map(ShardRenderer::copies)
    }

    /// Has their shaders drawn, with no shard to be seen.
    pub fn prewarm(&mut self, bounds: Bounds) {
        let rows = vec![Default::default(); self.states.len()];
        self.renderer.iter_mut().for_each(|renderer| renderer.show(&rows, bounds));
        self.needs_upload = false;
    }

    /// Runs before each frame is drawn.
    pub(super) fn upload(&mut self) {
        let unplace = self.renderer.as_ref().map(|renderer| renderer.unplace);
        let Some(unplace) = unplace.filter(|_| std::mem::take(&mut self.needs_upload)) else { return };
        let crack = |index: usize| self.states[index].crack(self.ranks[index], self.progress.unwrap_or(0.0));
        // Caps between shards that have not stirred would show as specks on the seams, or through glass.
        let show_caps = self.fracture.are_beside(|index| crack(index) > 0.0);
        let mut bounds = Bounds::EMPTY;
        let mut row = |(index, state): (usize, &ShardState)| {
            let (shard, Some(transform)) = (&self.fracture.shards[index], self.transform(state)) else {
                return Default::default();
            };
            let reach = shard.radius * transform.matrix3.x_axis.length();
            bounds = bounds.with(Bounds::around([transform.transform_point3(shard.centre)]).grown(reach));
            state.texels(shard, crack(index), show_caps[index], unplace)
        };
        let rows: Vec<_> = self.states.iter().enumerate().map(&mut row).collect();
        self.renderer.iter_mut().for_each(|renderer| renderer.show(&rows, bounds));
    }
}
