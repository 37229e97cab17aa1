//! Places an effect's forces in the world around its target.

use dissolve_core::dots::{Attraction, Burst, Floor, Forces, Motion, Vortex};
use glam::Vec3;
use godot::prelude::*;

use super::subject::Subject;
use crate::classes::DissolveEffect;
use crate::convert::ToCore;
use crate::report;

#[derive(Default)]
pub struct Surroundings {
    /// Fixed while any dot is away: a floor does not jump with its target.
    floor: Option<Floor>,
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
    (subject.orientation().inverse() * Vec3::Y).abs().dot(subject.extent()) / 2.0
}

impl Surroundings {
    pub fn new(subject: &Subject) -> Self {
        let (settings, root) = (&subject.settings, &subject.target.root);
        let mut attractor = None;
        if settings.attraction_strength > 0.0 && !settings.attraction_node.is_empty() {
            attractor = root
                .get_node_or_null(&settings.attraction_node)
                .filter(|node| node.is_class("Node3D"))
                .map(|node| node.instance_id());
            if attractor.is_none() {
                let (path, name) = (&settings.attraction_node, report::node_name(root));
                report::warning(format!(
                    "attraction_node \"{path}\" leads to no Node3D from {name}, so dots are drawn to the target's top."
                ));
            }
        }
        let mut this = Self { attractor, ..Self::default() };
        this.settle(subject);
        this
    }

    /// Lays the floor under the target, and takes it to be standing still.
    pub fn settle(&mut self, subject: &Subject) {
        self.lay_floor(subject);
        (self.last_position, self.velocity) = (subject.target.posed.origin(), Vec3::ZERO);
    }

    pub fn lay_floor(&mut self, subject: &Subject) {
        let (settings, centre) = (&subject.settings, subject.centre());
        self.floor = (settings.floor_mode != DissolveEffect::FLOOR_NONE).then(|| {
            let base = if settings.floor_mode == DissolveEffect::FLOOR_TARGET {
                centre.y - half_height(subject)
            } else {
                0.0
            };
            Floor {
                centre: centre.with_y(base + settings.floor_height),
                bounce: settings.floor_bounce,
                pile: settings.floor_pile * 2.0 * half_height(subject),
                radius: (0.3 * subject.extent().length()).max(1e-3),
            }
        });
    }

    /// How dots move in a step of `delta`, apart from volumes, gathering and the field.
    pub fn motion(&mut self, subject: &Subject, delta: f32) -> Motion<'static> {
        let settings = &subject.settings;
        let position = subject.target.posed.origin();
        let travelled = position - std::mem::replace(&mut self.last_position, position);
        if delta > 0.0 {
            // Smoothed, as a body that moves in physics steps stands still in some frames.
            self.velocity = self.velocity.lerp(travelled / delta, 1.0 - (-20.0 * delta).exp());
        }
        let attractor = self
            .chosen_attractor
            .or(self.attractor)
            .and_then(|id| Gd::<Node3D>::try_from_instance_id(id).ok())
            .filter(|node| node.is_inside_tree());
        let seen = attractor
            .map(|node| node.get_global_position().to_core())
            .filter(|position| position.is_finite());
        self.attractor_position = seen.or(self.attractor_position);

        let spin = settings.vortex_axis.normalize_or_zero() * settings.vortex_speed;
        let attraction = (settings.attraction_strength > 0.0).then(|| {
            let anchor =
                self.attractor_position.unwrap_or_else(|| subject.centre() + Vec3::Y * half_height(subject));
            Attraction { point: anchor + settings.attraction_point, strength: settings.attraction_strength }
        });
        let forces = Forces {
            gravity: settings.gravity,
            launch_velocity: self.velocity * settings.inherit_velocity,
            burst: (settings.burst_speed != 0.0)
                .then(|| Burst { centre: subject.centre(), speed: settings.burst_speed }),
            floor: self.floor,
            vortex: (spin != Vec3::ZERO).then(|| Vortex { centre: subject.centre(), spin }),
            attraction,
        };
        Motion {
            wind: settings.wind(),
            forces,
            lifetime: settings.dot_lifetime,
            ease_in: settings.dot_ease_in,
            return_speed: settings.return_speed,
            gathering: None,
            volumes: &[],
            field: None,
        }
    }
}
