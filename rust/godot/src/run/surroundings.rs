//! Places an effect's forces in the world around its target.

use std::rc::Rc;

use dissolve_core::dots::{Attraction, Burst, Floor, Forces, Motion, Vortex, Wind};
use dissolve_core::level::Area;
use glam::{Mat3, Vec3};
use godot::prelude::*;

use super::{Subject, is_dissolved};
use crate::engine::convert::ToCore;
use crate::engine::report;
use crate::physics::{Filter, Level, Physics};
use crate::spec::{AttractionSpec, FloorBase, MotionSpec};

/// A snapshot of the level reaches this many times the target's size, or as far as dots fly in a second and a half.
const LEVEL_REACH: f32 = 4.0;
const FLIGHT_SECONDS: f32 = 1.5;

#[derive(Default)]
pub struct Surroundings {
    /// The target's middle and half its height when the floor was laid. A floor does not jump with its target.
    standing: (Vec3, f32),
    /// Each layer's `attraction_node`.
    attractors: Vec<(NodePath, Attractor)>,
    /// The node given for this call, which goes before those.
    pub chosen_attractor: Option<Attractor>,
    /// The sim's, as of the last step.
    pub wind: Vec3,
    /// Set while some of its dots or shards may land on the level.
    pub level: Option<Rc<Level>>,
    last_position: Vec3,
    velocity: Vec3,
}

#[derive(Clone, Copy)]
pub struct Attractor {
    node: InstanceId,
    /// Where it last was, should it be freed.
    position: Option<Vec3>,
}

impl Attractor {
    pub fn new(node: InstanceId) -> Self {
        Self { node, position: None }
    }

    fn follow(&mut self) {
        let node = Gd::<Node3D>::try_from_instance_id(self.node).ok().filter(|node| node.is_inside_tree());
        let seen = node.map(|node| node.get_global_position().to_core());
        self.position = seen.filter(|position| position.is_finite()).or(self.position);
    }
}

impl Surroundings {
    pub fn new(subject: &Subject) -> Self {
        let (root, mut this, mut paths) = (&subject.target.root, Self::default(), Vec::new());
        for path in subject.spec.motions().filter_map(|motion| motion.attraction.as_ref()?.node.as_ref()) {
            if paths.contains(&path) {
                continue;
            }
            paths.push(path);
            match root.get_node_or_null(path).filter(|node| node.is_class("Node3D")) {
                Some(node) => this.attractors.push((path.clone(), Attractor::new(node.instance_id()))),
                None => report::warning(format!(
                    "attraction_node \"{path}\" leads to no Node3D from {}, so dots are drawn to the target's top.",
                    report::node_name(root)
                )),
            }
        }
        this.reset(subject);
        this
    }

    /// Lays the floor under the target, and takes it to be standing still.
    pub fn reset(&mut self, subject: &Subject) {
        self.lay_floor(subject);
        (self.last_position, self.velocity) = (subject.target.main().posed.origin(), Vec3::ZERO);
    }

    pub fn lay_floor(&mut self, subject: &Subject) {
        self.standing = (subject.front.centre(), subject.front.half_height());
    }

    /// Keeps a snapshot of the level around the target while one `is_needed`, if anything lands on that.
    pub fn follow_level(&mut self, subject: &Subject, is_needed: bool, physics: &Physics) {
        let Some(area) = is_needed.then(|| level_area(subject)).flatten() else {
            self.level = None;
            return;
        };
        if let Some(level) = &self.level {
            return level.follow(area);
        }
        let filter = Filter { mask: subject.spec.collision_mask, target: subject.id(), is_dissolved };
        self.level = subject.target.root.get_world_3d().and_then(|world| physics.level(world, filter, area));
    }

    pub fn is_surveying(&self) -> bool {
        self.level.as_ref().is_some_and(|level| !level.is_surveyed())
    }

    /// Follows the target and the attractor through a step of `delta`.
    pub fn advance(&mut self, subject: &Subject, delta: f32) {
        let position = subject.target.main().posed.origin();
        let travelled = position - std::mem::replace(&mut self.last_position, position);
        if delta > 0.0 {
            // Smoothed, as a body that moves in physics steps stands still in some frames.
            self.velocity = self.velocity.lerp(travelled / delta, 1.0 - (-20.0 * delta).exp());
        }
        self.attractors
            .iter_mut()
            .map(|(_, own)| own)
            .chain(&mut self.chosen_attractor)
            .for_each(Attractor::follow);
    }

    /// How dots move, apart from volumes, gathering and the field.
    pub fn motion(&self, subject: &Subject, spec: &MotionSpec) -> Motion<'static> {
        let centre = subject.front.centre();
        let floor = spec.floor.map(|floor| {
            let (centre, half_height) = self.standing;
            let base = if floor.base == FloorBase::World { 0.0 } else { centre.y - half_height };
            Floor {
                centre: centre.with_y(base + floor.height),
                bounce: floor.bounce,
                pile: floor.pile * 2.0 * half_height,
                radius: (0.3 * subject.front.extent().length()).max(1e-3),
                above_level: (floor.base == FloorBase::Level).then_some(floor.height),
            }
        });
        let path = spec.attraction.as_ref().and_then(|attraction| attraction.node.as_ref());
        let own = self.attractors.iter().find(|(known, _)| Some(known) == path).map(|(_, own)| *own);
        let destination =
            self.chosen_attractor.into_iter().chain(own).find_map(|attractor| attractor.position);
        let no_pull = AttractionSpec::default();
        // Dots that are sent to a node go there even if the effect has no attraction of its own.
        let attraction = spec.attraction.as_ref().or(destination.and(Some(&no_pull))).map(|attraction| {
            let anchor = destination.unwrap_or_else(|| centre + Vec3::Y * subject.front.half_height());
            let must_arrive = destination.is_some();
            let offset = if must_arrive && attraction.is_fitted { Vec3::ZERO } else { attraction.point };
            Attraction { point: anchor + offset, strength: attraction.strength, must_arrive }
        });
        let forces = Forces {
            gravity: spec.gravity,
            drag: spec.drag,
            launch_velocity: self.velocity * spec.inherit_velocity,
            burst: (spec.burst_speed != 0.0).then_some(Burst { centre, speed: spec.burst_speed }),
            floor,
            vortex: (spec.vortex != Vec3::ZERO).then_some(Vortex { centre, spin: spec.vortex }),
            attraction,
        };
        Motion {
            wind: Wind { drift: spec.wind.drift + self.wind * spec.wind_influence, ..spec.wind },
            forces,
            lifetime: spec.lifetime,
            ease_in: spec.ease_in,
            return_speed: spec.return_speed,
            gathering: None,
            level: None,
            volumes: &[],
            field: None,
            melt: None,
            quota: None,
        }
    }
}

/// Where a target's dots and shards may meet the level; `None` if none of them does.
fn level_area(subject: &Subject) -> Option<Area> {
    let landing = subject.spec.motions().filter(|motion| motion.lands_on_level());
    let flight = |motion: &MotionSpec| {
        let speed =
            motion.burst_speed + motion.wind.scatter_speed / 2.0 + motion.wind.drift.with_y(0.0).length();
        speed * motion.lifetime.longest.min(FLIGHT_SECONDS)
    };
    let (flight, front) = (landing.map(flight).reduce(f32::max)?, &subject.front);
    let (mut centre, mut half_size) =
        (front.centre(), Mat3::from_quat(front.orientation()).abs() * front.extent() / 2.0);
    let mut size = front.extent().max_element();
    // A volume in a long wall sheds dots only where it is.
    if let Some(volume) =
        front.volumes.first().filter(|volume| front.cut.gone() == 0.0 && volume.area() < size * size)
    {
        let (place, floor) = (Vec3::from(volume.from_world.inverse().translation), centre.y - half_size.y);
        (centre, size) = (place.clamp(centre - half_size, centre + half_size), volume.area().sqrt());
        half_size = half_size.min(Vec3::splat(size)).with_y(centre.y - floor);
    }
    let reach = (LEVEL_REACH * size).max(size + flight).max(0.01);
    (centre + half_size + reach).is_finite().then_some(Area { centre, half_size, reach })
}
