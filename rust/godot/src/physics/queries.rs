//! Asks the game's physics space what is near an effect.

use dissolve_core::dots::Bounds;
use dissolve_core::level::{Colliders, Ground};
use glam::Vec3;
use godot::classes::ClassDb;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::filter::{Filter, Role, is_own_shape};
use super::server::{Owned, Server};
use crate::engine::convert::{ToCore, ToEngine};
use crate::engine::optional::{PhysicsMethods, SpaceMethods};

/// A ray passes this many colliders that do not count, and a box is asked about as many.
const MAX_PASSED: i32 = 8;

/// The parameters of queries, which are used again and again.
pub(super) struct Parameters {
    ray: Gd<RefCounted>,
    overlap: Gd<RefCounted>,
    box_shape: Owned,
}

impl Parameters {
    pub fn new(server: &Server) -> Self {
        let make = |class: &str| ClassDb::singleton().instantiate(class).to::<Gd<RefCounted>>();
        let (mut ray, mut overlap) =
            (make("PhysicsRayQueryParameters3D"), make("PhysicsShapeQueryParameters3D"));
        let box_shape = Owned::new(server, server.box_shape_create());
        ray.set("hit_back_faces", &false.to_variant());
        overlap.set("shape_rid", &box_shape.rid.to_variant());
        Self { ray, overlap, box_shape }
    }

    fn place_box(&mut self, bounds: Bounds) {
        let half_size = (bounds.size() / 2.0).max(Vec3::splat(1e-4));
        self.box_shape.server.shape_set_data(self.box_shape.rid, half_size.to_engine().to_variant());
        let transform = Transform3D::IDENTITY.translated((bounds.min + half_size).to_engine());
        self.overlap.set("transform", &transform.to_variant());
    }

    /// The bodies on any layer that reach into a box, each with its node.
    pub fn bodies_in(&mut self, space: &Gd<Object>, bounds: Bounds) -> Vec<(Rid, Variant)> {
        const SHAPES_AT_ONCE: i32 = 256;
        const MAX_ROUNDS: usize = 256;
        self.place_box(bounds);
        self.overlap.set("collision_mask", &u32::MAX.to_variant());
        let mut bodies = FxHashMap::default();
        // One body's shapes may fill an answer.
        for _ in 0..MAX_ROUNDS {
            let found = space.intersect_shape(self.overlap.clone(), SHAPES_AT_ONCE);
            let body =
                |found: VarDictionary| (found.get_or_nil("rid").to::<Rid>(), found.get_or_nil("collider"));
            bodies.extend(found.iter_shared().map(body));
            if found.len() < SHAPES_AT_ONCE as usize {
                break;
            }
            self.overlap.set("exclude", &bodies.keys().copied().collect::<Array<Rid>>().to_variant());
        }
        self.overlap.set("exclude", &Array::<Rid>::new().to_variant());
        let is_soft =
            |node: &Variant| node.try_to::<Gd<Node>>().is_ok_and(|node| node.is_class("SoftBody3D"));
        bodies.into_iter().filter(|(_, node)| !is_soft(node)).collect()
    }
}

/// One shape of one body.
pub(super) struct Hit {
    pub body: Rid,
    pub shape: i32,
    pub role: Role,
}

/// One effect's queries in one physics tick.
pub(super) struct Queries<'a> {
    /// How many have been made.
    pub count: usize,
    parameters: &'a mut Parameters,
    space: Gd<Object>,
    filter: Filter,
    target_bounds: Bounds,
    roles: FxHashMap<Rid, Role>,
    /// The bodies that a snapshot leaves out, as far as rays have met them.
    passed: Array<Rid>,
}

impl<'a> Queries<'a> {
    pub fn new(
        parameters: &'a mut Parameters,
        space: Gd<Object>,
        filter: Filter,
        target_bounds: Bounds,
    ) -> Self {
        let passed = Array::new();
        parameters.ray.set("exclude", &passed.to_variant());
        for query in [&mut parameters.ray, &mut parameters.overlap] {
            query.set("collision_mask", &filter.mask.to_variant());
        }
        Self { count: 0, parameters, space, filter, target_bounds, roles: FxHashMap::default(), passed }
    }

    fn hit(&mut self, found: &VarDictionary) -> Hit {
        let (body, shape) = (found.get_or_nil("rid").to(), found.get_or_nil("shape").to());
        let role =
            *self.roles.entry(body).or_insert_with(|| self.filter.role_of(&found.get_or_nil("collider")));
        let server = &self.parameters.box_shape.server;
        let is_own = role == Role::Parent && is_own_shape(server, body, shape, self.target_bounds);
        Hit { body, shape, role: if is_own { Role::Gone } else { role } }
    }

    /// Up to `most` of the shapes that reach into a box, less those that are gone.
    pub fn shapes_in(&mut self, bounds: Bounds, most: i32) -> Vec<Hit> {
        self.parameters.place_box(bounds);
        self.count += 1;
        let found = self.space.intersect_shape(self.parameters.overlap.clone(), most);
        found.iter_shared().map(|found| self.hit(&found)).filter(|hit| hit.role != Role::Gone).collect()
    }

    /// The place and the normal at which a line first meets the level. The normal is zero if it starts inside.
    fn cast(&mut self, start: Vec3, end: Vec3) -> Option<(Vec3, Vec3)> {
        let mut from = start;
        for _ in 0..MAX_PASSED {
            let ray = &mut self.parameters.ray;
            ray.set("from", &from.to_engine().to_variant());
            ray.set("to", &end.to_engine().to_variant());
            ray.set("hit_from_inside", &(from == start).to_variant());
            self.count += 1;
            let found = self.space.intersect_ray(ray.clone());
            let (position, hit) = (found.get("position")?.to::<Vector3>().to_core(), self.hit(&found));
            match hit.role {
                Role::Level | Role::Parent => {
                    return Some((position, found.get("normal")?.to::<Vector3>().to_core()));
                }
                // Only whole bodies can be excluded.
                _ if self.roles[&hit.body] == Role::Parent => {
                    from = position + (end - start).normalize() * 0.01 * self.target_bounds.size().length();
                }
                _ => {
                    self.passed.push(hit.body);
                    self.parameters.ray.set("exclude", &self.passed.to_variant());
                }
            }
        }
        None
    }
}

impl Colliders for Queries<'_> {
    fn ground(&mut self, point: Vec3, depth: f32) -> Ground {
        match self.cast(point, point - Vec3::Y * depth) {
            None => Ground::Void,
            Some((_, Vec3::ZERO)) => Ground::Wall,
            Some((position, normal)) => Ground::Surface(position.y, normal),
        }
    }

    fn overlaps(&mut self, bounds: Bounds) -> bool {
        // A box misses a triangle that faces away from its middle. A line away from the target meets those that matter.
        let (Bounds { min, max }, target) = (bounds, self.target_bounds);
        let is_past = (min + max).cmpgt(target.min + target.max);
        let [near, far] = [is_past, !is_past].map(|side| Vec3::select(side, min, max).with_y(min.y));
        self.shapes_in(bounds, MAX_PASSED).iter().any(|hit| hit.role != Role::Moving)
            || self.cast(near, far).is_some()
    }
}
