//! A Node3D and all that is drawn beneath it.

mod collector;

use std::sync::Arc;

use dissolve_core::albedo::Albedo;
use dissolve_core::body::{Body, Pose};
use dissolve_core::posed::Posed;
use glam::{Affine3A, Mat3A, Vec3A};
use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::{Material, VisualInstance3D};
use godot::prelude::*;

use self::collector::Collector;
use super::backlog::Backlog;
use super::drawn::{Class, Drawn};
use super::{Assets, Kind, Part, albedo};
use crate::convert::ToCore;

/// Nodes in this group are left alone, with their children.
pub const IGNORE_GROUP: &str = "dissolve_ignore";

/// How much of a target is read.
#[derive(Clone, Copy)]
pub struct Detail {
    /// Its colours, for dots, and not only what decides where it draws.
    pub has_colors: bool,
    /// Leaves dense meshes and large textures unread, as reading them back at once would drop frames. A mesh's
    /// bounds stand in for it.
    pub is_sketch: bool,
}

/// A node of a target, and its place in the tree when that was read.
struct Branch {
    node: Gd<Node>,
    /// `None` for the root, which may go anywhere.
    parent: Option<InstanceId>,
    children: i32,
}

impl Branch {
    fn has_changed(&self) -> bool {
        let parent = || self.node.get_parent().map(|parent| parent.instance_id_unchecked());
        !self.node.is_instance_valid()
            || self.node.get_child_count() != self.children
            || (self.parent.is_some() && parent() != self.parent)
    }
}

pub struct Target {
    pub root: Gd<Node3D>,
    pub parts: Vec<Part>,
    /// Its lights, decals and particles.
    pub ambience: Vec<Gd<VisualInstance3D>>,
    pub posed: Posed,
    /// The meshes and textures that a sketch has left out.
    pub unread: Backlog,
    branches: Vec<Branch>,
    drawn: Vec<Drawn>,
    /// The pose before the present one, kept for its buffers.
    spare: Pose,
}

impl Target {
    /// Reads `root`, which is in the tree, as if `wearing` were its only material. Fails past a limit.
    pub fn read(
        root: &Gd<Node3D>,
        detail: Detail,
        wearing: Option<&Gd<Material>>,
        assets: &Assets,
    ) -> Result<Self, String> {
        let mut found = Collector::new(root, detail, wearing, assets);
        found.walk()?;
        let Collector { parts, ambience, branches, drawn, pieces, rest, unread, .. } = found;
        let (spare, pose) = (rest.clone(), rest.clone());
        let posed = Posed::new(Arc::new(Body::new(pieces, rest)), pose);
        let mut target = Self { root: root.clone(), parts, ambience, posed, unread, branches, drawn, spare };
        target.read_pose();
        Ok(target)
    }

    /// Takes the place of an `earlier` reading. Says whether it has the same shape, and so the same spots.
    pub fn succeed(&mut self, earlier: &Self) -> bool {
        let (body, old_body) = (self.posed.body(), earlier.posed.body());
        let is_same = body.has_same_shape(old_body);
        if is_same {
            // Parts may have moved since, and the pattern must not.
            let rest = Pose { joints: old_body.rest.joints.clone(), ..body.rest.clone() };
            self.posed =
                Posed::new(Arc::new(Body::new(body.pieces.clone(), rest)), self.posed.pose().clone());
            self.parts.iter_mut().zip(&earlier.parts).for_each(|(part, old)| part.rest = old.rest);
        }
        self.posed.succeed(earlier.posed.version());
        is_same
    }

    pub fn is_present(&self) -> bool {
        self.root.is_instance_valid() && self.root.is_inside_tree()
    }

    /// Whether it has any node that draws, even one whose mesh is not built yet.
    pub fn can_draw(&self) -> bool {
        let may_be_unbuilt = |drawn: &Drawn| matches!(drawn.class, Class::Csg(_) | Class::Flat);
        !self.parts.is_empty() || !self.ambience.is_empty() || self.drawn.iter().any(may_be_unbuilt)
    }

    /// Whether the game has changed its nodes, meshes or materials since it was read.
    pub fn is_stale(&self, assets: &Assets) -> bool {
        self.branches.iter().any(Branch::has_changed)
            || self.drawn.iter().any(Drawn::has_changed)
            || self
                .parts
                .iter()
                .any(|part| part.mesh.is_some_and(|mesh| !assets.holds(mesh)) || part.has_lost_its_bake())
    }

    /// Says whether anything has moved.
    pub fn read_pose(&mut self) -> bool {
        if !self.is_present() {
            return false;
        }
        let present = self.posed.pose();
        self.spare.joints.clone_from(&present.joints);
        self.spare.frame = frame_of(self.root.get_global_transform_interpolated()).unwrap_or(present.frame);
        for (index, part) in self.parts.iter_mut().enumerate() {
            part.read_pose(index, present, &mut self.spare);
        }
        self.posed.swap_pose(&mut self.spare)
    }

    /// Each piece's albedo with its material's present values, which a hit flash changes without a signal.
    pub fn albedos(&self, assets: &Assets) -> impl Iterator<Item = Albedo> {
        let pieces = &self.posed.body().pieces;
        self.parts.iter().flat_map(move |part| {
            let follows_material = !matches!(part.kind, Kind::MultiMesh { .. } | Kind::Flat);
            pieces[part.pieces.clone()].iter().enumerate().map(move |(surface, piece)| {
                let Some(looks) = part.looks.get(surface).filter(|_| follows_material) else {
                    return piece.albedo.clone();
                };

                Albedo {
                    texture: piece.albedo.texture.clone(),
                    is_unseen: piece.albedo.is_unseen,
                    ..albedo::read(looks[0].material.as_ref(), assets).0
                }
            })
        })
    }

    pub fn has_dynamic_gi(&self) -> bool {
        self.drawn.iter().any(|drawn| drawn.node.get_gi_mode() == GiMode::DYNAMIC)
    }

    /// Every layer that any of its parts is on.
    pub fn layers(&self) -> u32 {
        let layers = self.drawn.iter().map(|drawn| drawn.node.get_layer_mask());
        layers.reduce(|all, layers| all | layers).unwrap_or(1)
    }
}

/// A position and rotation, without scale or mirroring. `None` if it is not finite.
fn frame_of(placement: Transform3D) -> Option<Affine3A> {
    let placement = placement.to_core();
    let up = placement.y_axis.normalize_or(Vec3A::Y);
    let right = up.cross(placement.z_axis).normalize_or(up.any_orthonormal_vector());
    placement
        .is_finite()
        .then(|| Affine3A { matrix3: Mat3A::from_cols(right, up, right.cross(up)), ..placement })
}
