//! Shows a cloud's dots, in batches that are uploaded only when they change.

use std::rc::Rc;

use dissolve_core::dots::{Activity, BATCH, Batch, Bounds, Drawn, InstanceBuffer};
use dissolve_core::workers::WorkerPool;
use glam::Quat;
use godot::prelude::*;

use super::DotLook;
use super::pool::{Lease, Pool, RenderSettings};
use crate::engine::convert::ToEngine;

/// Other threads help while this many batches change in a frame.
const HEAVY: usize = 8;
/// Smaller batches are padded to a multiple of this, so that they share buffers and pooled nodes.
const PADDING: usize = 128;

pub struct DotRenderer {
    /// By batch, from when it is first seen.
    leases: Vec<Option<Lease>>,
    /// `None` on a headless server.
    look: Option<DotLook>,
    largest: f32,
    settings: RenderSettings,
    pool: Rc<Pool>,
    /// How many batches changed in the last step.
    load: usize,
}

impl DotRenderer {
    /// For `count` dots, none above `largest` in size.
    pub fn new(
        count: usize,
        largest: f32,
        look: Option<DotLook>,
        settings: RenderSettings,
        pool: &Rc<Pool>,
    ) -> Self {
        let leases = (0..count.div_ceil(BATCH).max(1)).map(|_| None).collect();
        Self { leases, look, largest, settings, pool: Rc::clone(pool), load: 0 }
    }

    /// Moves the dots to another world or other layers.
    pub fn follow(&mut self, scenario: Rid, layers: u32) {
        let settings = RenderSettings { scenario, layers, ..self.settings };
        if std::mem::replace(&mut self.settings, settings) != settings {
            self.leases.iter_mut().flatten().for_each(|lease| lease.configure(settings));
        }
    }

    /// Makes room in the bounds for dots that are larger by `factor`.
    pub fn grow_dots(&mut self, factor: f32) {
        self.largest *= factor;
    }

    /// For when the batches have changed in size. The next step must be a forced one.
    pub fn release_nodes(&mut self) {
        self.leases.fill_with(|| None);
    }

    /// Has `step` move each batch, and uploads those that have changed while they are in the cache.
    pub(super) fn step<B: Batch>(
        &mut self,
        batches: &mut [B],
        orientation: Option<Quat>,
        workers: &WorkerPool,
        step: impl Fn(&mut B) -> Activity + Sync,
    ) -> Activity {
        let turned =
            self.look.as_mut().zip(orientation).is_some_and(|(look, orientation)| look.orient(orientation));
        let (mut all, is_heavy) = (Activity::default(), std::mem::take(&mut self.load) >= HEAVY);
        workers.for_each(batches, is_heavy, step, |(index, batch, activity)| {
            if activity.changed || turned {
                self.load += 1;
                self.show(index, batch.count(), |buffer| batch.draw(buffer));
            }
            all = all.or(activity);
        });
        all
    }

    /// Draws one dot of no size, so that the dots' shader is compiled.
    pub fn prewarm(&mut self, bounds: Bounds) {
        self.show(0, 1, |mut buffer| {
            buffer.erase();
            Drawn { count: 1, bounds }
        });
    }

    /// Has `draw` fill a buffer with a batch of `dots`, and uploads it.
    fn show(&mut self, batch: usize, dots: usize, draw: impl FnOnce(InstanceBuffer) -> Drawn) {
        let Some(look) = &self.look else { return };
        let (lease, capacity) = (&mut self.leases[batch], dots.next_multiple_of(PADDING));
        let mut floats = self.pool.buffer(capacity * look.layout.floats());
        let Drawn { count, bounds } = draw(look.instance_buffer(floats.as_mut_slice()));
        look.age(floats.as_mut_slice());
        let bounds = Aabb::from_position_end(bounds.min.to_engine(), bounds.max.to_engine())
            .grow(self.largest * look.radius);
        let count = if bounds.is_finite() { count } else { 0 };
        lease.take_if(|lease| !lease.is_valid());
        if count > 0 && lease.is_none() {
            *lease = Some(self.pool.lease(capacity, look, self.settings));
        }
        lease.iter_mut().for_each(|lease| lease.show(&floats, count, bounds));
    }
}
