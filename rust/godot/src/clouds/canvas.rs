//! Shows a cloud's dots, in batches that are uploaded only when they change.

use std::ops::Range;
use std::rc::Rc;

use dissolve_core::budget::Share;
use dissolve_core::dots::{Bounds, Drawn, Sheet};
use glam::Quat;
use godot::prelude::*;

use super::dot_look::DotLook;
use super::pool::{Lease, Pool, Venue};
use crate::classes::Settings;
use crate::convert::ToEngine;
use crate::services::Services;

/// A MultiMesh is uploaded whole, so this is the least that one moving dot costs.
const BATCH: usize = 4096;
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
    _share: Share,
}

impl Canvas {
    /// Takes `count` dots, none above `largest` in size, from the budget.
    pub fn new(count: usize, largest: f32, settings: &Settings, venue: Venue, services: &Services) -> Self {
        Self {
            leases: Self::batches(count.max(1)).map(|_| None).collect(),
            look: services.draws.then(|| DotLook::new(settings, &services.library.dot_stock)),
            largest,
            venue,
            pool: Rc::clone(&services.pool),
            _share: services.budget.take(count),
        }
    }

    pub(super) fn batches(count: usize) -> impl Iterator<Item = Range<usize>> {
        (0..count).step_by(BATCH).map(move |first| first..count.min(first + BATCH))
    }

    /// Says whether every batch must be shown again.
    pub(super) fn orient(&mut self, orientation: Quat) -> bool {
        self.look.as_mut().is_some_and(|look| look.orient(orientation))
    }

    /// Draws one dot of no size, so that the dots' shader is compiled.
    pub fn rehearse(&mut self, bounds: Bounds) {
        self.show(0..1, |mut sheet| {
            sheet.erase();
            Drawn { count: 1, bounds }
        });
    }

    /// Has `draw` fill a sheet with one of the [`Self::batches`], and uploads it.
    pub(super) fn show(&mut self, batch: Range<usize>, draw: impl FnOnce(Sheet) -> Drawn) {
        let Some(look) = &self.look else { return };
        let (lease, capacity) =
            (&mut self.leases[batch.start / BATCH], batch.len().next_multiple_of(PADDING));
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
