//! `DissolveVolume3D`: a shape that cuts whatever it overlaps.

mod gizmo;
mod overlaps;

use std::rc::Rc;

use dissolve_core::volume::{MAX_VOLUMES, Volume};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, INode3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::effect::{Setting, assign};
use super::sim::{DissolveSim, holder_of};
use super::{DissolveController, DissolveEffect};
use crate::connection::defer;
use crate::convert::ToCore;
use crate::report;
use crate::run::{Beacon, Drive, Signpost, Stage};

/// A shape that cuts whatever it overlaps.
///
/// Surfaces glow and shed dots at its edge, and heal when it leaves. Up to eight cut one target together, along with
/// any effect that is playing on it. Hide the node to switch it off.
///
/// ```gdscript
/// var volume := DissolveVolume3D.new()
/// volume.radius = 1.5
/// volume.targets = [$Wall.get_path()]
/// $Hero.add_child(volume)
/// ```
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
pub struct DissolveVolume3D {
    /// A sphere, a box, a capsule along y, or everything below the node's own xz plane.
    #[export(enum = (Sphere, Box, Capsule, Plane))]
    #[var(set)]
    shape: i64,
    /// The radius of the sphere or capsule.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    radius: f64,
    /// The height of the capsule, from tip to tip.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 3.0)]
    height: f64,
    /// The sides of the box, in metres.
    #[export]
    #[var(set)]
    #[init(val = Vector3::splat(2.0))]
    size: Vector3,
    /// Cuts all that is outside the shape instead.
    #[export]
    #[var(set)]
    invert: bool,
    /// How far the effect's noise moves the edge. At 0 the cut is clean.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.5)]
    roughness: f64,
    /// The edge and dots of targets that have no effect on them yet. Without one, the shared sim's default is used.
    #[export]
    #[var(set)]
    effect: Option<Gd<DissolveEffect>>,

    /// The nodes that it cuts, as paths from the volume or from the root. With none, it cuts every mesh that it overlaps on [member cull_mask].
    #[export_group(name = "Targets")]
    #[export]
    #[var(set)]
    targets: Array<NodePath>,
    /// The render layers that it cuts when it has no [member targets].
    #[export(flags_3d_render)]
    #[init(val = 0xF_FFFF)]
    cull_mask: i64,
    /// When it has no [member targets], spares the physics body that it is a child of, such as the player.
    #[export]
    #[init(val = true)]
    exclude_parent: bool,

    beacon: Rc<Beacon>,
    /// `None` for a target that has too many volumes already.
    signposts: FxHashMap<InstanceId, Option<Signpost>>,
    /// The effects that it started itself.
    started: FxHashMap<InstanceId, Gd<DissolveController>>,
    refused: Vec<InstanceId>,
    has_checked_targets: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl DissolveVolume3D {
    /// A ball of [member radius].
    #[constant]
    const SHAPE_SPHERE: i64 = 0;
    /// A box of [member size].
    #[constant]
    const SHAPE_BOX: i64 = 1;
    /// A capsule of [member radius] and [member height].
    #[constant]
    const SHAPE_CAPSULE: i64 = 2;
    /// All below the node's xz plane.
    #[constant]
    const SHAPE_PLANE: i64 = 3;

    #[func]
    fn set_shape(&mut self, value: i64) {
        self.shape = value.clamp(Self::SHAPE_SPHERE, Self::SHAPE_PLANE);
        self.reshaped();
        self.base_mut().notify_property_list_changed();
    }

    #[func]
    fn set_radius(&mut self, value: f64) {
        self.set_length("radius", value, |volume| &mut volume.radius);
    }

    #[func]
    fn set_height(&mut self, value: f64) {
        self.set_length("height", value, |volume| &mut volume.height);
    }

    #[func]
    fn set_roughness(&mut self, value: f64) {
        self.set_length("roughness", value, |volume| &mut volume.roughness);
    }

    #[func]
    fn set_size(&mut self, value: Vector3) {
        self.set_length("size", value.abs(), |volume| &mut volume.size);
    }

    #[func]
    fn set_invert(&mut self, value: bool) {
        self.invert = value;
        self.reshaped();
    }

    #[func]
    fn set_effect(&mut self, value: Option<Gd<DissolveEffect>>) {
        self.effect = value;
        self.started.drain().for_each(|(_, controller)| controller.bind().stop());
    }

    #[func]
    fn set_targets(&mut self, value: Array<NodePath>) {
        (self.targets, self.has_checked_targets) = (value, false);
        self.base_mut().notify_property_list_changed();
        self.base_mut().update_configuration_warnings();
    }
}

impl DissolveVolume3D {
    fn set_length<T: Setting + std::fmt::Debug>(
        &mut self,
        name: &str,
        value: T,
        slot: fn(&mut Self) -> &mut T,
    ) {
        let this = self.to_gd();
        assign(slot(self), value, (0.0, 1e5), || format!("{name} of {}", report::node_name(&this)));
        self.reshaped();
    }

    fn reshaped(&mut self) {
        self.beacon.shape.set(self.volume());
        self.base_mut().update_gizmos();
    }

    /// Half the size of its box, and the radius that rounds that.
    fn rounded_box(&self) -> (Vec3, f32) {
        let radius = self.radius as f32;
        match self.shape {
            Self::SHAPE_BOX => (self.size.to_core() / 2.0, 0.0),
            Self::SHAPE_CAPSULE => (Vec3::Y * (self.height as f32 / 2.0 - radius).max(0.0), radius),
            _ => (Vec3::ZERO, radius),
        }
    }

    /// `None` while it is off or has no size.
    fn volume(&self) -> Option<Volume> {
        let is_on = self.base().is_inside_tree() && self.base().is_visible_in_tree();
        let placement = is_on.then(|| self.base().clone().get_global_transform_interpolated().to_core())?;
        let (from_world, (half_size, radius)) = (placement.inverse(), self.rounded_box());
        let is_plane = self.shape == Self::SHAPE_PLANE;
        let scale = placement.to_scale_rotation_translation().0.abs();
        // A shape that is shrinking away must not leave its noise behind.
        let thickness =
            if is_plane { f32::INFINITY } else { (half_size.min_element() + radius) * scale.min_element() };
        from_world.is_finite().then(|| Volume {
            from_world,
            half_size,
            radius,
            is_plane,
            scale: if is_plane { scale.y } else { scale.min_element() }
                * if self.invert { -1.0 } else { 1.0 },
            roughness: (self.roughness as f32).min(2.0 * thickness),
        })
    }

    fn scan(&mut self) {
        self.beacon.shape.set(self.volume());
        let wanted = match self.beacon.shape.get() {
            None => Vec::new(),
            Some(_) if !self.targets.is_empty() => {
                if !std::mem::replace(&mut self.has_checked_targets, true)
                    && !Engine::singleton().is_editor_hint()
                {
                    let name = report::node_name(&self.base());
                    self.get_configuration_warnings()
                        .as_slice()
                        .iter()
                        .for_each(|fault| report::warning(format!("{name}: {fault}")));
                }
                self.listed_targets().flatten().collect()
            }
            Some(volume) => self.overlapped(&volume),
        };
        self.cut(&wanted.into_iter().map(overlaps::outer_target).collect::<Vec<_>>());
    }

    /// Brings the set of targets that it cuts in line with `wanted`.
    fn cut(&mut self, wanted: &[Gd<Node3D>]) {
        let ids: FxHashSet<InstanceId> = wanted.iter().map(Gd::instance_id).collect();
        self.refused.retain(|id| ids.contains(id));
        let left = self.signposts.extract_if(|id, _| !ids.contains(id));
        for (target, _) in left.collect::<Vec<_>>() {
            self.started.remove(&target);
            // Deferred, as this may be the tree's own teardown.
            defer(move || notify(target));
        }
        for target in wanted {
            let id = target.instance_id();
            let is_new = !self.signposts.contains_key(&id);
            let signpost = self.signposts.entry(id).or_default();
            if signpost.is_none() {
                *signpost = Signpost::new(id, &self.beacon);
                match signpost {
                    Some(_) => notify(id),
                    None if is_new => report::warning(format!(
                        "{} has {MAX_VOLUMES} volumes already, so one more does not cut it.",
                        report::node_name(target)
                    )),
                    None => {}
                }
            }
            // A start that has failed is not tried again, or its error would come every frame.
            let has_failed = self.refused.contains(&id);
            if holder_of(id).is_none() && !has_failed {
                let controller = DissolveSim::start(
                    DissolveSim::shared(),
                    &target.to_variant(),
                    self.effect.clone(),
                    (Drive::Manual, 0.0),
                );
                controller.bind().change(Stage::dedicate_to_volumes);
                if controller.bind().is_finished() {
                    self.refused.push(id);
                }
                self.started.insert(id, controller);
            }
        }
    }
}

/// Makes the effect on `target` look for volumes again.
fn notify(target: InstanceId) {
    holder_of(target)
        .into_iter()
        .for_each(|sim| DissolveSim::with_stage(&sim, |stage| stage.note_volumes(target)));
}

#[godot_api]
impl INode3D for DissolveVolume3D {
    fn enter_tree(&mut self) {
        self.base_mut().set_notify_transform(true);
        let id = self.base().instance_id();
        self.beacon.recall.get_or_init(|| {
            Callable::from_fn("Dissolve", move |_| {
                if let Ok(mut volume) = Gd::<Self>::try_from_instance_id(id) {
                    volume.bind().beacon.is_recalled.set(false);
                    volume.bind_mut().scan();
                }
            })
        });
        // A new scene is drawn once before it is processed.
        self.beacon.recall();
    }

    fn process(&mut self, _delta: f64) {
        self.scan();
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::VISIBILITY_CHANGED => {
                self.beacon.shape.set(self.volume())
            }
            Node3DNotification::EXIT_TREE => {
                // No preview may outlast its scene's tab.
                if Engine::singleton().is_editor_hint() {
                    self.set_effect(self.effect.clone());
                }
                self.cut(&[]);
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let applies = match property.property_name.to_string().as_str() {
            "radius" => [Self::SHAPE_SPHERE, Self::SHAPE_CAPSULE].contains(&self.shape),
            "height" => self.shape == Self::SHAPE_CAPSULE,
            "size" => self.shape == Self::SHAPE_BOX,
            "cull_mask" | "exclude_parent" => self.targets.is_empty(),
            _ => true,
        };
        if !applies {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let missing =
            self.listed_targets().zip(self.targets.iter_shared()).filter(|(target, _)| target.is_none());
        missing
            .map(|(_, path)| {
                GString::from(&format!(
                    "The target \"{path}\" leads to no Node3D from the volume, so it is not cut."
                ))
            })
            .collect()
    }
}
