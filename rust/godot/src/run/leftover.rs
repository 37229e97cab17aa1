//! Clouds that have outlived their effect, and fade by themselves.

use dissolve_core::dots::{Flight, Motion, Swarm, Tick};

use super::EASING_SECONDS;
use crate::clouds::Cloud;

enum Clouds {
    /// Their loose dots live out their lives.
    Swarms(Vec<Cloud<Swarm>>, Box<Motion<'static>>),
    /// They have nowhere to go, and shrink where they are.
    Flights(Vec<Cloud<Flight>>),
}

pub struct Leftover {
    clouds: Clouds,
    tick: Tick,
}

impl Leftover {
    pub fn of_swarms(mut clouds: Vec<Cloud<Swarm>>, motion: Motion<'static>, last: Tick) -> Option<Self> {
        clouds.iter_mut().flat_map(|cloud| &mut cloud.batches).for_each(Swarm::abandon);
        let tick = Tick { from: last.to, disturbed: true, ..last };
        (!clouds.is_empty()).then(|| Self { clouds: Clouds::Swarms(clouds, Box::new(motion)), tick })
    }

    pub fn of_flights(clouds: Vec<Cloud<Flight>>, last: Tick) -> Option<Self> {
        let tick = Tick { from: last.to, disturbed: true, ..last };
        (!clouds.is_empty()).then_some(Self { clouds: Clouds::Flights(clouds), tick })
    }

    /// Says whether anything is left.
    pub fn step(&mut self, delta: f32) -> bool {
        let tick = &mut self.tick;
        (tick.delta, tick.seconds) = (delta, tick.seconds + delta);
        match &mut self.clouds {
            Clouds::Swarms(clouds, motion) => {
                clouds.retain_mut(|cloud| {
                    cloud.step(None, None, |swarm| swarm.step(*tick, motion, None)).moving
                });
                tick.disturbed = false;
                !clouds.is_empty()
            }
            Clouds::Flights(clouds) => {
                tick.presence = (tick.presence - delta / EASING_SECONDS).max(0.0);
                for cloud in clouds {
                    cloud.step(None, None, |flight| flight.step(*tick, [None, None]));
                }
                tick.presence > 0.0
            }
        }
    }

    pub fn watch(&mut self) {
        match &mut self.clouds {
            Clouds::Swarms(clouds, _) => clouds.iter_mut().for_each(Cloud::watch),
            Clouds::Flights(clouds) => clouds.iter_mut().for_each(Cloud::watch),
        }
    }
}
