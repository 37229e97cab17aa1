//! Places an effect's forces in the world around its target.

use dissolve_core::dots::{Attraction, Burst, Floor, Forces, Motion, Vortex};
use glam::Vec3;
use godot::prelude::*;

use super::Subject;
use crate::engine::convert::ToCore;
use crate::engine::report;
use crate::spec::{AttractionSpec, FloorBase, MotionSpec};

#[derive(Default)]
pub struct Surroundings {
    /// The target's middle and half its height when the floor was laid. A floor does not jump with its target.
    standing: (Vec3, f32),
    /// The effect's `attraction_node`, and the node given for this call, which goes before it.
    attractor: Option<InstanceId>,
    pub chosen_attractor: Option<InstanceId>,
    /// Where the attractor last was, should it be freed.
    attractor_position: Option<Vec3>,
    last_position: Vec3,
    velocity: Vec3,
}

/// Half the height of the target's box as it is turned now.
fn half_height(subject: &Subject) -> f32 {
    (subject.front.orientation().inverse() * Vec3::Y).abs().dot(subject.front.extent()) / 2.0
}

impl Surroundings {
    pub fn new(subject: &Subject) -> Self {
        let root = &subject.target.root;
        let path = subject.spec.motions().find_map(|motion| motion.attraction.as_ref()?.node.as_ref());
        let attractor =
            path.and_then(|path| root.get_node_or_null(path)).filter(|node| node.is_class("Node3D"));
        if let (Some(path), None) = (path, &attractor) {
            report::warning(format!(
                "attraction_node \"{path}\" leads to no Node3D from {}, so dots are drawn to the target's top.",
                report::node_name(root)
            ));
        }
        let mut this = Self { attractor: attractor.map(|node| node.instance_id()), ..Self::default() };
        this.reset(subject);
        this
    }

    /// Lays the floor under the target, and takes it to be standing still.
    pub fn reset(&mut self, subject: &Subject) {
        self.lay_floor(subject);
        (self.last_position, self.velocity) = (subject.target.main().posed.origin(), Vec3::ZERO);
    }

    pub fn lay_floor(&mut self, subject: &Subject) {
        self.standing = (subject.front.centre(), half_height(subject));
    }

    /// Follows the target and the attractor through a step of `delta`.
    pub fn advance(&mut self, subject: &Subject, delta: f32) {
        let position = subject.target.main().posed.origin();
        let travelled = position - std::mem::replace(&mut self.last_position, position);
        if delta > 0.0 {
            // Smoothed, as a body that moves in physics steps stands still in some frames.
            self.velocity = self.velocity.lerp(travelled / delta, 1.0 - (-20.0 * delta).exp());
        }
        let attractor = self
            .chosen_attractor
            .or(self.attractor)
            .and_then(|id| Gd::<Node3D>::try_from_instance_id(id).ok());
        let seen =
            attractor.filter(|node| node.is_inside_tree()).map(|node| node.get_global_position().to_core());
        self.attractor_position = seen.filter(|position| position.is_finite()).or(self.attractor_position);
    }

    /// How dots move, apart from volumes, gathering and the field.
    pub fn motion(&self, subject: &Subject, spec: &MotionSpec) -> Motion<'static> {
        let centre = subject.front.centre();
        let floor = spec.floor.map(|floor| {
            let (centre, half_height) = self.standing;
            let base = if floor.base == FloorBase::Target { centre.y - half_height } else { 0.0 };
            Floor {
                centre: centre.with_y(base + floor.height),
                bounce: floor.bounce,
                pile: floor.pile * 2.0 * half_height,
                radius: (0.3 * subject.front.extent().length()).max(1e-3),
            }
        });
        let no_pull = AttractionSpec::default();
        // Dots that are sent to a node go there even if the effect has no attraction of its own.
        let attraction =
            spec.attraction.as_ref().or(self.attractor_position.and(Some(&no_pull))).map(|attraction| {
                let anchor =
                    self.attractor_position.unwrap_or_else(|| centre + Vec3::Y * half_height(subject));
                let must_arrive = self.attractor_position.is_some();
                let offset = if must_arrive && attraction.is_fitted { Vec3::ZERO } else { attraction.point };
                Attraction { point: anchor + offset, strength: attraction.strength, must_arrive }
            });
        let forces = Forces {
            gravity: spec.gravity,
            launch_velocity: self.velocity * spec.inherit_velocity,
            burst: (spec.burst_speed != 0.0).then_some(Burst { centre, speed: spec.burst_speed }),
            floor,
            vortex: (spec.vortex != Vec3::ZERO).then_some(Vortex { centre, spin: spec.vortex }),
            attraction,
        };
        Motion {
            wind: spec.wind,
            forces,
            lifetime: spec.lifetime,
            ease_in: spec.ease_in,
            return_speed: spec.return_speed,
            gathering: None,
            volumes: &[],
            field: None,
            quota: None,
        }
    }
}
