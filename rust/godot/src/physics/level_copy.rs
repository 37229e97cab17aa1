//! Copies of the game's colliders near some shards, in the shards' own space. They share the originals' shapes.

use dissolve_core::level::Area;
use glam::Affine3A;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::queries::Hit;
use super::server::{MODE_KINEMATIC, MODE_STATIC, Owned, STATE_TRANSFORM, Server};
use super::space::Layer;
use crate::engine::optional::PhysicsMethods;

struct ShapeCopy {
    body: Owned,
    transform: Transform3D,
    /// With its transform in the body.
    shape: (Rid, Transform3D),
    /// Since a shard last found the original. That may have been freed meanwhile, so it is read only when found.
    ticks_unseen: u32,
}

#[derive(Default)]
pub(super) struct LevelCopy {
    /// By the original's body, and its shape's index.
    copies: FxHashMap<(Rid, i32), ShapeCopy>,
    /// The target's floor, where there is no collider under it: its body, its shape and its height.
    floor: Option<(Owned, Owned, f32)>,
}

impl LevelCopy {
    /// Brings a copy of each of `hits` up to date, and drops those that have not been among them for some ticks.
    /// Says whether any has moved or gone.
    pub fn follow(&mut self, server: &Server, layer: &Layer, hits: &[Hit], most_ticks_unseen: u32) -> bool {
        self.copies.values_mut().for_each(|copy| copy.ticks_unseen += 1);
        let mut has_changed = false;
        for &Hit { body, shape: index, .. } in hits {
            if self.copies.get(&(body, index)).is_some_and(|copy| copy.ticks_unseen == 0) {
                continue;
            }
            let shape = (server.body_get_shape(body, index), server.body_get_shape_transform(body, index));
            let transform = server.body_get_state(body, STATE_TRANSFORM).to();
            let mut copy =
                self.copies.remove(&(body, index)).filter(|copy| copy.shape == shape).unwrap_or_else(|| {
                    let mode =
                        if server.body_get_mode(body) == MODE_STATIC { MODE_STATIC } else { MODE_KINEMATIC };
                    let copy = Owned::body(server, mode, shape, [layer.bit, 0]);
                    copy.set_state(STATE_TRANSFORM, transform);
                    layer.add(&copy);
                    ShapeCopy { body: copy, transform, shape, ticks_unseen: 0 }
                });
            if std::mem::replace(&mut copy.transform, transform) != transform {
                copy.body.set_state(STATE_TRANSFORM, transform);
                has_changed = true;
            }
            self.copies.insert((body, index), ShapeCopy { ticks_unseen: 0, ..copy });
        }
        self.copies.extract_if(|_, copy| copy.ticks_unseen > most_ticks_unseen).count() > 0 || has_changed
    }

    /// Lays an endless floor under the target's `area`, or takes it away.
    pub fn set_floor(&mut self, server: &Server, layer: &Layer, area: Option<Area>) {
        if self.floor.as_ref().map(|(.., height)| *height) == area.map(|area| area.floor()) {
            return;
        }
        self.floor = area.map(|area| {
            let shape = Owned::new(server, server.world_boundary_shape_create());
            server.shape_set_data(shape.rid, Plane::new(Vector3::UP, 0.0).to_variant());
            let body = Owned::body(server, MODE_STATIC, (shape.rid, Transform3D::IDENTITY), [layer.bit, 0]);
            body.place(Affine3A::from_translation(area.centre.with_y(area.floor())));
            layer.add(&body);
            (body, shape, area.floor())
        });
    }
}
