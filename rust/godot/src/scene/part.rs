//! One thing that a target draws: an instance on the rendering server.

use std::ops::Range;
use std::rc::Rc;

use dissolve_core::body::Pose;
use glam::{Affine3A, Mat3A, Vec3A, Vec4};
use godot::classes::base_material_3d::BillboardMode;
use godot::classes::{GeometryInstance3D, MeshInstance3D, MultiMesh, SoftBody3D, VisualInstance3D};
use godot::prelude::*;

use super::grid_bake::GridBake;
use super::skin::SkinBinding;
use super::{Look, flats};
use crate::convert::ToCore;

/// An instance on the server, which may be freed at any time.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub instance: Rid,
    /// The instance lives as long as this does: its node, or a GridMap's baked mesh.
    pub owner: InstanceId,
    /// The node whose visibility it has.
    pub node: Option<InstanceId>,
}

impl Slot {
    pub fn of(node: &Gd<VisualInstance3D>) -> Self {
        Self { instance: node.get_instance(), owner: node.instance_id(), node: Some(node.instance_id()) }
    }

    pub fn node(self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.node?).ok()
    }
}

pub enum Kind {
    Mesh { node: Gd<MeshInstance3D>, skin: Option<SkinBinding>, blend_shapes: i32 },
    Soft { node: Gd<SoftBody3D>, vertices: i32 },
    MultiMesh { multimesh: Gd<MultiMesh>, instances: Vec<(Affine3A, Vec4)> },
    Csg,
    Flat,
    Grid(Rc<GridBake>),
}

pub struct Part {
    pub node: Gd<Node3D>,
    pub slot: Slot,
    pub kind: Kind,
    /// The mesh that the geometry was read from, if it is a resource.
    pub mesh: Option<InstanceId>,
    /// For each surface, its passes in order, those of the overlay included.
    pub looks: Vec<Vec<Look>>,
    /// From the node's space to the target's frame, at rest.
    pub rest: Affine3A,
    /// Its indices in the body's pieces. A MultiMesh has one for each surface of each instance.
    pub pieces: Range<usize>,
    pub first_joint: usize,
}

impl Part {
    pub fn is_present(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }

    /// Setting a cell makes a GridMap drop its bake.
    pub fn has_lost_its_bake(&self) -> bool {
        matches!(self.kind, Kind::Grid(_)) && !self.slot.owner.lookup_validity()
    }

    /// Writes its joints and state into `pose`. A part that has gone stays where it was, hidden.
    pub fn read_pose(&mut self, index: usize, last: &Pose, pose: &mut Pose) {
        let state = &mut pose.parts[index];
        let placement = self
            .is_present()
            .then(|| self.node.get_global_transform_interpolated().to_core())
            .filter(Affine3A::is_finite);
        let Some(placement) = placement else {
            state.hidden = true;
            return;
        };
        state.hidden = !self.node.is_visible_in_tree();
        let joints = &mut pose.joints[self.first_joint..];
        match &self.kind {
            Kind::Mesh { node, skin, blend_shapes } => {
                state.blend_weights.clear();
                let count =
                    if *blend_shapes > 0 { node.get_blend_shape_count().min(*blend_shapes) } else { 0 };
                state.blend_weights.extend((0..count).map(|shape| node.get_blend_shape_value(shape)));
                skin.iter().for_each(|skin| skin.pose_joints(placement, joints));
                joints[skin.as_ref().map_or(0, SkinBinding::joint_count)] = placement;
            }
            // A disabled soft body is taken out of the simulation, and has no points to ask for.
            Kind::Soft { node, .. } if !node.can_process() => {
                state.simulated.clone_from(&last.parts[index].simulated);
                joints[0] = placement;
            }
            Kind::Soft { node, vertices } => {
                // The simulation works in world space. It cannot be asked for more vertices than it has now.
                let count =
                    if node.get_mesh().map(|mesh| mesh.instance_id()) == self.mesh { *vertices } else { 0 };
                let to_node = placement.inverse();
                state.simulated.clear();
                state.simulated.extend(
                    (0..count)
                        .map(|vertex| to_node.transform_point3(node.get_point_transform(vertex).to_core())),
                );
                joints[0] = placement;
            }
            Kind::MultiMesh { instances, .. } => {
                joints
                    .iter_mut()
                    .zip(instances)
                    .for_each(|(joint, (instance, _))| *joint = placement * *instance);
            }
            Kind::Flat => joints[0] = self.facing_camera(placement),
            Kind::Csg | Kind::Grid(_) => joints[0] = placement,
        }
    }

    /// Where the shader puts a billboard.
    fn facing_camera(&self, placement: Affine3A) -> Affine3A {
        let mode = flats::billboard(&self.node.clone().cast::<GeometryInstance3D>());
        let camera = self.node.get_viewport().and_then(|viewport| viewport.get_camera_3d());
        let Some(camera) = camera.filter(|_| mode != BillboardMode::DISABLED) else { return placement };
        let mut facing = camera.get_global_transform().to_core().matrix3;
        if mode == BillboardMode::FIXED_Y {
            let across = Vec3A::Y.cross(facing.z_axis).normalize_or(Vec3A::X);
            facing = Mat3A::from_cols(across, Vec3A::Y, across.cross(Vec3A::Y));
        }
        let scale = [placement.x_axis, placement.y_axis, placement.z_axis].map(Vec3A::length);
        Affine3A { matrix3: facing * Mat3A::from_diagonal(scale.into()), ..placement }
    }
}
