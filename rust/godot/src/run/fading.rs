//! A layer that has outlived its effect or its parts, and fades by itself.

use std::rc::Rc;

use dissolve_core::budget::Share;
use dissolve_core::dots::{Flight, Motion, Swarm, Tick};
use glam::Quat;

use super::layers::Layer;
use super::{EASING_SECONDS, Resources};
use crate::physics::Level;

pub struct Fading {
    dots: FadingDots,
    tick: Tick,
}

enum FadingDots {
    /// Its loose dots live out their lives.
    Swarm(Layer<Swarm>, Box<Motion<'static>>, Option<Rc<Level>>),
    /// Its dots have nowhere to go, and shrink where they are.
    Flight(Layer<Flight>),
}

impl Fading {
    /// `None` if no dot is in the air. It keeps only those in the budget.
    pub(super) fn of_swarm(
        mut layer: Layer<Swarm>,
        motion: Motion<'static>,
        level: Option<Rc<Level>>,
        last: Tick,
    ) -> Option<Self> {
        let airborne = layer.cloud.batches.iter().map(|swarm| swarm.airborne().shown).sum();
        layer.share = layer.shed.take().or(layer.share.take());
        layer.share.iter_mut().for_each(|share| share.shrink_to(airborne));
        layer.cloud.batches.iter_mut().for_each(Swarm::detach);
        (airborne > 0).then(|| Self::new(FadingDots::Swarm(layer, Box::new(motion), level), last))
    }

    pub(super) fn of_flight(layer: Layer<Flight>, last: Tick) -> Self {
        Self::new(FadingDots::Flight(layer), last)
    }

    fn new(dots: FadingDots, last: Tick) -> Self {
        Self { dots, tick: Tick { from: last.to, forced: true, ..last } }
    }

    /// The dots that it holds of the budget.
    pub(super) fn count(&self) -> usize {
        let (FadingDots::Swarm(Layer { share, .. }, ..) | FadingDots::Flight(Layer { share, .. })) =
            &self.dots;
        share.as_ref().map_or(0, Share::count)
    }

    /// Says whether anything is left.
    pub fn step(&mut self, delta: f32, resources: &Resources) -> bool {
        let (tick, workers) = (&mut self.tick, &resources.workers);
        (tick.delta, tick.seconds) = (delta, tick.seconds + delta);
        match &mut self.dots {
            FadingDots::Swarm(layer, motion, level) => {
                let heightmap = level.as_ref().map(|level| level.heightmap());
                let motion = &Motion { level: heightmap.as_deref(), ..**motion };
                let activity =
                    layer.cloud.step(Quat::IDENTITY, None, workers, |swarm| swarm.step(*tick, motion, None));
                tick.forced = false;
                activity.moving
            }
            FadingDots::Flight(layer) => {
                tick.scale = (tick.scale - delta / EASING_SECONDS).max(0.0);
                layer.cloud.step(Quat::IDENTITY, None, workers, |flight| flight.step(*tick, [None, None]));
                tick.scale > 0.0
            }
        }
    }

    /// Runs before each frame is drawn.
    pub fn refresh(&mut self, resources: &Resources) {
        match &mut self.dots {
            FadingDots::Swarm(layer, ..) => layer.refresh(resources),
            FadingDots::Flight(layer) => layer.refresh(resources),
        }
    }
}
