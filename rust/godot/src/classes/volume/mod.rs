//! `DissolveVolume3D`: a shape that cuts whatever it overlaps.

pub(super) mod gizmo;

use dissolve_core::volume::{Shape, Viewing};
use glam::Vec3;
use godot::classes::INode3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::DissolveEffect;
use super::effect::{Setting, assign};
use super::sim::DissolveSim;
use crate::engine::convert::ToCore;
use crate::engine::report;
use crate::run::SimLink;
use crate::runtime::{self, Command, VolumeSpec};
use crate::spec::EffectSpec;

/// A shape that cuts whatever it overlaps.
///
/// Surfaces glow and shed dots at its edge, and heal when it leaves. Up to eight cut one target together, along with
/// any effect that is playing on it. It touches only the parts and [GridMap] cells within its reach, so a whole level
/// may be listed. Hide the node to switch it off.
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
    /// A sphere, a box, a capsule along y, everything below the node's own xz plane, or whatever hides it from a camera.
    #[export]
    #[var(set, hint = ENUM, hint_string = "Sphere,Box,Capsule,Plane,Sight Line")]
    shape: i64,
    /// The radius of the sphere, the capsule or the sight line.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    radius: f64,
    /// The height of the capsule or the sight line, from tip to tip.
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
    /// The width of a dithered rim, which takes the place of the glowing edge. A sight line always has one, which at 0 is
    /// 0.4 of its radius.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    softness: f64,
    /// What it cuts still casts its shadow, so that no sun comes through the hole. A sight line always keeps shadows.
    #[export]
    #[var(set)]
    keep_shadows: bool,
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
    #[var(set)]
    #[init(val = 0xF_FFFF)]
    cull_mask: i64,
    /// When it has no [member targets], spares the physics body that it is a child of, such as the player. A sight line
    /// spares the nearest body above it, or else its parent.
    #[export]
    #[var(set)]
    #[init(val = true)]
    exclude_parent: bool,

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
    /// Opens whatever lies between each camera and a capsule of [member radius] and [member height], and spares the floor
    /// under it and all behind it. It stands on the feet of the character that it is a child of.
    ///
    /// ```gdscript
    /// var volume := DissolveVolume3D.new()
    /// volume.shape = DissolveVolume3D.SHAPE_SIGHT_LINE
    /// $Hero.add_child(volume)
    /// ```
    #[constant]
    const SHAPE_SIGHT_LINE: i64 = 4;

    #[func]
    fn set_shape(&mut self, value: i64) {
        self.shape = value.clamp(Self::SHAPE_SPHERE, Self::SHAPE_SIGHT_LINE);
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
    fn set_softness(&mut self, value: f64) {
        self.set_length("softness", value, |volume| &mut volume.softness);
    }

    #[func]
    fn set_keep_shadows(&mut self, value: bool) {
        self.keep_shadows = value;
        self.publish();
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
        self.publish();
    }

    #[func]
    fn set_targets(&mut self, value: Array<NodePath>) {
        self.targets = value;
        self.publish();
        self.base_mut().notify_property_list_changed();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_cull_mask(&mut self, value: i64) {
        self.cull_mask = value;
        self.publish();
    }

    #[func]
    fn set_exclude_parent(&mut self, value: bool) {
        self.exclude_parent = value;
        self.publish();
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
        self.publish();
        self.base_mut().update_gizmos();
    }

    /// Half the size of its box, and the radius that rounds that.
    fn rounded_box(&self) -> (Vec3, f32) {
        let radius = self.radius as f32;
        match self.shape {
            Self::SHAPE_BOX => (self.size.to_core() / 2.0, 0.0),
            Self::SHAPE_CAPSULE | Self::SHAPE_SIGHT_LINE => {
                (Vec3::Y * (self.height as f32 / 2.0 - radius).max(0.0), radius)
            }
            _ => (Vec3::ZERO, radius),
        }
    }

    /// Gives the runtime its present settings.
    fn publish(&self) {
        if !self.base().is_inside_tree() {
            return;
        }
        let (half_size, radius) = self.rounded_box();
        let (is_plane, roughness) = (self.shape == Self::SHAPE_PLANE, self.roughness as f32);
        let viewing = Viewing {
            softness: self.softness as f32,
            keeps_shadows: self.keep_shadows,
            is_sight_line: self.shape == Self::SHAPE_SIGHT_LINE,
        };
        let spec = VolumeSpec {
            shape: Shape { half_size, radius, is_plane, is_inverted: self.invert, roughness, viewing },
            targets: self.targets.clone(),
            cull_mask: self.cull_mask as u32,
            exclude_parent: self.exclude_parent,
            effect: self.effect.clone().map(Gd::upcast),
            resolve_effect,
        };
        runtime::submit(Command::SetVolume(self.base().instance_id(), spec));
    }
}

fn resolve_effect(effect: Option<Gd<Resource>>) -> (SimLink, EffectSpec) {
    let sim = DissolveSim::shared();
    let sim = sim.bind();
    (sim.link(), sim.compile(effect.and_then(|effect| effect.try_cast().ok())))
}

#[godot_api]
impl INode3D for DissolveVolume3D {
    fn process(&mut self, _delta: f64) {
        runtime::submit(Command::ScanVolumes);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE | Node3DNotification::EXTENSION_RELOADED => {
                self.base_mut().set_notify_transform(true);
                self.publish();
            }
            Node3DNotification::EXIT_TREE => {
                runtime::submit(Command::RemoveVolume(self.base().instance_id()))
            }
            // While it processes, it scans in every frame anyway.
            Node3DNotification::TRANSFORM_CHANGED
                if self.base().is_inside_tree() && self.base().can_process() => {}
            Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::VISIBILITY_CHANGED => self.publish(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let applies = match property.property_name.to_string().as_str() {
            "radius" => ![Self::SHAPE_BOX, Self::SHAPE_PLANE].contains(&self.shape),
            "height" => [Self::SHAPE_CAPSULE, Self::SHAPE_SIGHT_LINE].contains(&self.shape),
            "invert" | "roughness" | "keep_shadows" => self.shape != Self::SHAPE_SIGHT_LINE,
            "size" => self.shape == Self::SHAPE_BOX,
            "cull_mask" | "exclude_parent" => self.targets.is_empty(),
            _ => true,
        };
        if !applies {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        runtime::missing_targets(&self.base(), &self.targets).map(|fault| GString::from(&fault)).collect()
    }
}
