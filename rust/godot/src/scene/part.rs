//! One thing that a target draws, as it was last read.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use dissolve_core::albedo::Albedo;
use dissolve_core::body::{PartPose, Piece, Rig};
use dissolve_core::geometry::Geometry;
use glam::{Affine3A, Mat3A, Vec3A, Vec4};
use godot::classes::base_material_3d::BillboardMode;
use godot::classes::{GeometryInstance3D, MeshInstance3D, SoftBody3D};
use godot::prelude::*;

use super::instances::{self, Instance};
use super::listing::Entry;
use super::skin::SkinBinding;
use super::{Kind, Look, Looks, Source, albedo, camera_of, flats};
use crate::engine::convert::ToCore;
use crate::engine::optional::SoftBodyMethods;
use crate::engine::resource_cache::ChangeFlag;

/// What places a part's vertices, besides its node.
pub(super) enum Deformer {
    None,
    /// A sprite or a label, which may be a billboard, with the tint of each surface.
    Flat(Vec<flats::Tint>),
    Mesh {
        node: Gd<MeshInstance3D>,
        skin: Option<SkinBinding>,
        blend_shapes: i32,
    },
    Soft {
        node: Gd<SoftBody3D>,
        vertices: i32,
    },
    Instances(Vec<Instance>),
}

type Surface = (Arc<Geometry>, Albedo);

pub struct Part {
    pub source: Rc<Source>,
    /// From the node's space to the target's frame, at rest.
    pub rest: Affine3A,
    pub looks: Looks,
    pub layers: u32,
    /// Its indices in its section's pieces: one for each surface of each copy.
    pub pieces: Range<usize>,
    /// It has left the target or changed shape. It keeps its place so that the other parts' spots still hold.
    pub is_retired: bool,
    pub(super) first_joint: usize,
    pub(super) is_hidden_at_rest: bool,
    pub(super) surfaces: Vec<Surface>,
    pub(super) deformer: Deformer,
    /// The mesh that `surfaces` were read from. There is none for a flat, or while only its bounds are known.
    pub(super) mesh: Option<(InstanceId, ChangeFlag)>,
    pub(super) signature: u64,
}

impl Part {
    pub(super) fn entry(&self) -> Entry {
        Entry { source: Rc::clone(&self.source), rest: self.rest, is_hidden: self.is_hidden_at_rest }
    }

    pub(super) fn has_surfaces(&self) -> bool {
        !self.surfaces.is_empty()
    }

    /// The mesh that was read, if it still exists.
    pub fn mesh(&self) -> Option<Gd<godot::classes::Mesh>> {
        Gd::try_from_instance_id(self.mesh.as_ref()?.0).ok()
    }

    /// A mesh like its own that may outlive it. A sprite's or a label's is copied off the server.
    pub fn copyable_mesh(&self) -> Option<Gd<godot::classes::Mesh>> {
        self.flat_node().map_or_else(|| self.mesh(), |node| flats::copy_mesh(node, self.looks.len()))
    }

    /// Whether it is a sprite or a label.
    pub fn is_flat(&self) -> bool {
        matches!(self.source.kind, Kind::Flat)
    }

    pub(super) fn flat_node(&self) -> Option<&Gd<GeometryInstance3D>> {
        self.source.geometry.as_ref().filter(|node| self.is_flat() && node.is_instance_valid())
    }

    /// A hash of what a sprite with several frames shows now.
    pub(super) fn sprite_frame(&self) -> Option<u32> {
        flats::frame(self.flat_node()?)
    }

    /// Whether the game has changed it since it was read. Its source must be alive.
    pub(super) fn is_stale(&self) -> bool {
        self.mesh.as_ref().is_some_and(|(_, changed)| changed.is_set())
            || self.source.signature() != self.signature
    }

    /// Whether spots on `other` mean the same here, and the same surfaces have any.
    pub(super) fn has_same_shape(&self, other: &Self) -> bool {
        let are_alike = |((a, a_albedo), (b, b_albedo)): (&Surface, &Surface)| {
            (Arc::ptr_eq(a, b) || a == b) && a_albedo.shows() == b_albedo.shows()
        };
        self.surfaces.len() == other.surfaces.len()
            && self.surfaces.iter().zip(&other.surfaces).all(are_alike)
            && self.joint_count() == other.joint_count()
    }

    fn joint_count(&self) -> usize {
        match &self.deformer {
            Deformer::Mesh { skin: Some(skin), .. } => skin.joint_count() + 1,
            Deformer::Instances(instances) => instances.len(),
            _ => 1,
        }
    }

    /// Appends its joints at rest and its pieces, as the part with this `index`.
    pub(super) fn add_to(&mut self, index: usize, joints: &mut Vec<Affine3A>, pieces: &mut Vec<Piece>) {
        let (first_joint, first_piece) = (joints.len(), pieces.len());
        let mut add_copy = |joint: usize, tint: Vec4| {
            for (surface, (geometry, albedo)) in self.surfaces.iter().enumerate() {
                let (rig, first_joint) = match &self.deformer {
                    Deformer::Mesh { skin: Some(skin), .. } if !geometry.influences.is_empty() => {
                        (Rig::Skinned(skin.joint_count()), first_joint)
                    }
                    Deformer::Soft { .. } if surface == 0 => (Rig::Deformed, joint),
                    Deformer::Mesh { .. } if !geometry.blend_shapes.is_empty() => (Rig::Deformed, joint),
                    _ => (Rig::Rigid, joint),
                };
                let (geometry, albedo) = (Arc::clone(geometry), albedo.tinted_by_vertex(tint));
                pieces.push(Piece { geometry, albedo, part: index, first_joint, rig });
            }
        };
        if let Deformer::Instances(instances) = &self.deformer {
            for instance in instances {
                add_copy(joints.len(), instance.color);
                joints.push(self.rest * instance.transform);
            }
        } else {
            // The node's own joint comes after its skin's.
            if let Deformer::Mesh { skin: Some(skin), .. } = &self.deformer {
                skin.rest_joints(self.rest, joints);
            }
            add_copy(joints.len(), Vec4::ONE);
            joints.push(self.rest);
        }
        (self.first_joint, self.pieces) = (first_joint, first_piece..pieces.len());
    }

    /// Each piece's albedo with its material's present values, which a hit flash changes without a signal.
    pub(super) fn albedos(&self) -> impl Iterator<Item = Albedo> {
        let node = self.source.geometry.as_ref().filter(|node| node.is_instance_valid());
        let present = |(surface, (_, known)): (usize, &(_, Albedo))| match &self.deformer {
            Deformer::Flat(tints) => Albedo {
                tint: node.and_then(|node| tints[surface].changed(node)).unwrap_or(known.tint),
                ..known.clone()
            },
            _ => Albedo {
                texture: known.texture.clone(),
                is_unseen: known.is_unseen,
                ..albedo::read(self.looks[surface][0].material.as_ref()).0
            },
        };
        let albedos: Vec<Albedo> = self.surfaces.iter().enumerate().map(present).collect();
        (0..self.pieces.len()).map(move |piece| {
            let (copy, albedo) = (piece / albedos.len(), &albedos[piece % albedos.len()]);
            let tint = if let Deformer::Instances(instances) = &self.deformer {
                instances[copy].color
            } else {
                Vec4::ONE
            };
            albedo.tinted_by_vertex(tint)
        })
    }

    /// For each of its pieces, whether only its materials' shaders know how it is drawn.
    pub(super) fn queried_pieces(&self) -> impl Iterator<Item = bool> {
        let is_queried = |looks: &Vec<Look>| {
            // A sprite's or a label's own material, which has overrides, is known in full, and any other is not.
            let is_first_queried = match self.is_flat() {
                true => looks[0].overrides.is_empty() || self.sprite_frame().is_some(),
                false => looks[0].material.as_ref().is_some_and(albedo::needs_query),
            };
            let mut later = looks[1..].iter().filter_map(|look| look.material.as_ref());
            !self.is_retired && (is_first_queried || later.any(albedo::may_cover))
        };
        self.looks.iter().map(is_queried).collect::<Vec<_>>().into_iter().cycle().take(self.pieces.len())
    }

    /// A MultiMesh gives no signal when an instance moves.
    fn follow_instances(&mut self) {
        if let (Kind::MultiMesh(node), Deformer::Instances(known)) = (&self.source.kind, &mut self.deformer)
            && let Some(multimesh) = node.get_multimesh().filter(|multimesh| instances::can_follow(multimesh))
            && let Some(present) =
                Some(instances::read(&multimesh)).filter(|present| present.len() == known.len())
        {
            *known = present;
        }
    }

    /// Writes its `state` and its share of `joints`. A part that has gone stays where it was, hidden.
    pub(super) fn read_pose(&mut self, last: &PartPose, state: &mut PartPose, joints: &mut [Affine3A]) {
        let is_drawn = !self.is_retired && self.has_surfaces();
        let Some(placement) = is_drawn.then(|| self.source.transform()).flatten() else {
            state.clone_from(last);
            state.hidden = true;
            return;
        };
        state.hidden = !self.source.node.is_visible_in_tree();
        self.follow_instances();
        let joints = &mut joints[self.first_joint..];
        match &self.deformer {
            Deformer::Mesh { node, skin, blend_shapes } => {
                state.blend_weights.clear();
                let count =
                    if *blend_shapes > 0 { node.get_blend_shape_count().min(*blend_shapes) } else { 0 };
                state.blend_weights.extend((0..count).map(|shape| node.get_blend_shape_value(shape)));
                skin.iter().for_each(|skin| skin.pose_joints(placement, joints));
                joints[skin.as_ref().map_or(0, SkinBinding::joint_count)] = placement;
            }
            // A disabled soft body is taken out of the simulation, and has no points to ask for.
            Deformer::Soft { node, .. } if !node.can_process() => {
                state.simulated.clone_from(&last.simulated);
                joints[0] = placement;
            }
            Deformer::Soft { node, vertices } => {
                // The simulation works in world space. It cannot be asked for more vertices than it has now.
                let count = if node.get_mesh() == self.mesh() { *vertices } else { 0 };
                let to_node = placement.inverse();
                let point = |vertex| to_node.transform_point3(node.get_point_transform(vertex).to_core());
                state.simulated.clear();
                state.simulated.extend((0..count).map(point));
                joints[0] = placement;
            }
            Deformer::Instances(instances) => {
                joints
                    .iter_mut()
                    .zip(instances)
                    .for_each(|(joint, instance)| *joint = placement * instance.transform);
            }
            Deformer::Flat(_) => joints[0] = self.facing_camera(placement).unwrap_or(placement),
            Deformer::None => joints[0] = placement,
        }
    }

    /// Where the shader puts a billboard sprite or label.
    fn facing_camera(&self, placement: Affine3A) -> Option<Affine3A> {
        let node = self.source.geometry.as_ref()?;
        let mode = Some(flats::billboard(node)).filter(|&mode| mode != BillboardMode::DISABLED)?;
        let mut facing = camera_of(&self.source.node)?.get_global_transform().to_core().matrix3;
        if mode == BillboardMode::FIXED_Y {
            let across = Vec3A::Y.cross(facing.z_axis).normalize_or(Vec3A::X);
            facing = Mat3A::from_cols(across, Vec3A::Y, across.cross(Vec3A::Y));
        }
        let scale = [placement.x_axis, placement.y_axis, placement.z_axis].map(Vec3A::length);
        Some(Affine3A { matrix3: facing * Mat3A::from_diagonal(scale.into()), ..placement })
    }
}
