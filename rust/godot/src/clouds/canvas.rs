//! A cloud's instance buffers, in batches that are uploaded only when they change.

use std::rc::Rc;

use dissolve_core::albedo::to_linear;
use dissolve_core::budget::Share;
use dissolve_core::dots::{Bounds, Drawn, Instance, LANES};
use glam::Quat;
use godot::prelude::*;

use super::Activity;
use super::dot_look::{DotLook, Layout};
use super::pool::{Lease, Pool, Venue};
use crate::classes::Settings;
use crate::convert::ToEngine;
use crate::services::Services;

/// A MultiMesh is uploaded whole, so this is the least that one moving dot costs.
const BATCH: usize = 4096;
const STANDARD_FLOATS: usize = 16;

struct Batch {
    /// The kernels write straight into the array that the server is given.
    buffer: PackedFloat32Array,
    bounds: Bounds,
    count: usize,
    is_dirty: bool,
    lease: Option<Lease>,
}

impl Batch {
    fn new(count: usize) -> Self {
        let mut buffer = PackedFloat32Array::new();
        buffer.resize(count.next_multiple_of(LANES) * Instance::FLOATS);
        Self { buffer, bounds: Bounds::EMPTY, count: 0, is_dirty: false, lease: None }
    }
}

pub struct Canvas {
    batches: Vec<Batch>,
    /// `None` on a headless server.
    look: Option<DotLook>,
    /// For [`Layout::Standard`]; the server copies it, so one serves all batches.
    unpacked: PackedFloat32Array,
    largest: f32,
    venue: Venue,
    pool: Rc<Pool>,
    _share: Share,
}

impl Canvas {
    /// Takes `count` dots, none above `largest` in size, from the budget.
    pub fn new(count: usize, largest: f32, settings: &Settings, venue: Venue, services: &Services) -> Self {
        Self {
            batches: (0..count).step_by(BATCH).map(|first| Batch::new((count - first).min(BATCH))).collect(),
            look: services.draws.then(|| DotLook::new(settings, &services.library.dot_stock)),
            unpacked: PackedFloat32Array::new(),
            largest,
            venue,
            pool: Rc::clone(&services.pool),
            _share: services.budget.take(count),
        }
    }

    pub(super) fn step(&mut self, mut step: impl FnMut(usize, &mut [Instance]) -> Drawn) -> Activity {
        let mut activity = Activity::default();
        for (index, batch) in self.batches.iter_mut().enumerate() {
            let drawn = step(index * BATCH, bytemuck::cast_slice_mut(batch.buffer.as_mut_slice()));
            batch.bounds = if drawn.keeps_bounds { batch.bounds.merge(drawn.bounds) } else { drawn.bounds };
            batch.count = drawn.count;
            batch.is_dirty |= drawn.changed;
            activity = activity.or((&drawn).into());
        }
        activity
    }

    /// Draws one dot of no size, so that the dots' shader is compiled.
    pub fn rehearse(&mut self, around: Bounds) {
        if self.batches.is_empty() {
            self.batches.push(Batch { bounds: around, count: 1, is_dirty: true, ..Batch::new(1) });
            self.present(None);
        }
    }

    pub(super) fn present(&mut self, orientation: Option<Quat>) {
        let Some(look) = &mut self.look else { return };
        let turned = orientation.is_some_and(|orientation| look.orient(orientation));
        for batch in self.batches.iter_mut().filter(|batch| batch.is_dirty || turned) {
            batch.is_dirty = false;
            let bounds = Aabb::from_position_end(batch.bounds.min.to_engine(), batch.bounds.max.to_engine())
                .grow(self.largest * look.radius);
            let is_visible = batch.count > 0 && bounds.is_finite();
            if is_visible && batch.lease.as_mut().and_then(Lease::parts).is_none() {
                batch.lease = self.pool.lease(batch.buffer.len() / Instance::FLOATS, look, self.venue);
            }
            let Some((node, multimesh)) = batch.lease.as_mut().and_then(Lease::parts) else { continue };
            node.set_visible(is_visible);
            if is_visible {
                // Without bounds of its own, the server walks every instance, and would misread packed ones.
                multimesh.set_custom_aabb(bounds);
                multimesh.set_visible_instance_count(batch.count as i32);
                multimesh.set_buffer(match look.layout {
                    Layout::Packed => &batch.buffer,
                    Layout::Standard { srgb } => {
                        unpack(&batch.buffer, look.orientation, srgb, &mut self.unpacked)
                    }
                });
            }
        }
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = &Instance> {
        let instances = self
            .batches
            .iter()
            .flat_map(|batch| bytemuck::cast_slice::<_, Instance>(batch.buffer.as_slice()));
        instances.filter(|dot| dot.size > 0.0)
    }
}

fn unpack<'a>(
    packed: &PackedFloat32Array,
    orientation: Quat,
    srgb: bool,
    out: &'a mut PackedFloat32Array,
) -> &'a PackedFloat32Array {
    let dots: &[Instance] = bytemuck::cast_slice(packed.as_slice());
    out.resize(dots.len() * STANDARD_FLOATS);
    for (dot, floats) in dots.iter().zip(bytemuck::cast_slice_mut::<_, [[f32; 4]; 4]>(out.as_mut_slice())) {
        let [x, y, z] = dot.transform_rows(orientation);
        let color = if srgb { dot.srgb() } else { to_linear(dot.srgb()) };
        *floats = [x, y, z, color.extend(1.0 - dot.life).into()];
    }
    out
}
