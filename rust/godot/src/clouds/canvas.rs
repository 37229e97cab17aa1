//! Shows a cloud's dots, in batches that are uploaded only when they change.

use std::rc::Rc;

use dissolve_core::budget::Share;
use dissolve_core::crew::Crew;
use dissolve_core::dots::{Activity, BATCH, Batch, Bounds, Drawn, Sheet};
use glam::Quat;
use godot::prelude::*;

use super::dot_look::DotLook;
use super::pool::{Lease, Pool, Venue};
use crate::classes::Settings;
use crate::convert::ToEngine;
use crate::services::Services;

/// Other threads help while this many batches change in a frame.
const HEAVY: usize = 8;
/// Smaller batches are padded to a multiple of this, so that they share buffers and pooled nodes.
const PADDING: usize = 128;

pub struct Canvas {
    /// By batch, from when it is first seen.
    leases: Vec<Option<Lease>>,
    /// `None` on a headless server.
    look: Option<DotLook>,
    largest: f32,
    venue: Venue,
    pool: Rc<Pool>,
    crew: Rc<Crew>,
    /// How many batches changed in the last step.
    load: usize,
    _share: Share,
}

impl Canvas {
    /// Takes `count` dots, none above `largest` in size, from the budget.
    pub fn new(count: usize, largest: f32, settings: &Settings, venue: Venue, services: &Services) -> Self {
        Self {
            leases: (0..count.div_ceil(BATCH).max(1)).map(|_| None).collect(),
            look: services.draws.then(|| DotLook::new(settings, &services.library.dot_stock)),
            largest,
            venue,
            pool: Rc::clone(&services.pool),
            crew: Rc::clone(&services.library.crew),
            load: 0,
            _share: services.budget.take(count),
        }
    }

    /// Has `step` move each batch, and uploads those that have changed while they are in the cache.
    pub(super) fn step<B: Batch>(
        &mut self,
        batches: &mut [B],
        orientation: Option<Quat>,
        step: impl Fn(&mut B) -> Activity + Sync,
    ) -> Activity {
        let turned =
            self.look.as_mut().zip(orientation).is_some_and(|(look, orientation)| look.orient(orientation));
        let (mut all, is_heavy) = (Activity::default(), std::mem::take(&mut self.load) >= HEAVY);
        Rc::clone(&self.crew).relay(batches, is_heavy, step, |(index, batch, activity)| {
            if activity.changed || turned {
                self.load += 1;
                self.show(index, batch.count(), |sheet| batch.draw(sheet));
            }
            all = all.or(activity);
        });
        all
    }

    /// Draws one dot of no size, so that the dots' shader is compiled.
    pub fn rehearse(&mut self, bounds: Bounds) {
        self.show(0, 1, |mut sheet| {
            sheet.erase();
            Drawn { count: 1, bounds }
        });
    }

    /// Has `draw` fill a sheet with a batch of `dots`, and uploads it.
    fn show(&mut self, batch: usize, dots: usize, draw: impl FnOnce(Sheet) -> Drawn) {
        let Some(look) = &self.look else { return };
        let (lease, capacity) = (&mut self.leases[batch], dots.next_multiple_of(PADDING));
        let mut buffer = self.pool.buffer(capacity * look.layout.floats());
        let Drawn { count, bounds } = draw(look.sheet(buffer.as_mut_slice()));
        let bounds = Aabb::from_position_end(bounds.min.to_engine(), bounds.max.to_engine())
            .grow(self.largest * look.radius);
        let count = if bounds.is_finite() { count } else { 0 };
        lease.take_if(|lease| !lease.is_valid());
        if count > 0 && lease.is_none() {
            *lease = self.pool.lease(capacity, look, self.venue);
        }
        lease.iter_mut().for_each(|lease| lease.show(&buffer, count, bounds));
    }
}
