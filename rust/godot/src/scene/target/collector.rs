//! Walks a target's nodes and gathers what they draw.

use std::sync::Arc;

use dissolve_core::albedo::Albedo;
use dissolve_core::body::{PartPose, Piece, Pose, Rig};
use dissolve_core::geometry::Geometry;
use glam::{Affine3A, Mat4, Vec3, Vec4};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::ArrayFormat;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{
    ArrayMesh, BoneAttachment3D, GeometryInstance3D, GridMap, Material, Mesh, MultiMesh, Skeleton3D,
    SoftBody3D, VisualInstance3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::{Branch, Detail, IGNORE_GROUP, frame_of};
use crate::convert::ToCore;
use crate::report;
use crate::scene::backlog::{self, Backlog, MOST_MESH_AT_ONCE};
use crate::scene::drawn::{Class, Drawn};
use crate::scene::grid_bake::GridBake;
use crate::scene::skin::Skins;
use crate::scene::{Assets, Kind, Look, Part, Slot, albedo, flats, meshes};

const MAX_PARTS: usize = 20_000;
const MAX_NODES: usize = 200_000;
const MAX_DEPTH: usize = 512;
/// A MultiMesh with more instances sheds dots from an even share of them.
const MAX_INSTANCES: usize = 50_000;
const AMBIENT_CLASSES: [&str; 5] = ["GPUParticles3D", "CPUParticles3D", "Light3D", "Decal", "FogVolume"];

/// A node's place in the target.
#[derive(Clone, Copy)]
struct Placement {
    /// To the target's frame, at rest.
    rest: Affine3A,
    hidden: bool,
    depth: usize,
    parent: Option<InstanceId>,
}

/// A surface's geometry, colour and passes.
type Surface = (Arc<Geometry>, Albedo, Vec<Look>);

pub(super) struct Collector<'a> {
    root: &'a Gd<Node3D>,
    detail: Detail,
    /// It is a sketch of so many triangles that no mesh or texture is read.
    is_dense: bool,
    wearing: Option<&'a Gd<Material>>,
    assets: &'a Assets,
    skins: Skins,
    albedos: FxHashMap<Option<InstanceId>, Albedo>,
    pub parts: Vec<Part>,
    pub ambience: Vec<Gd<VisualInstance3D>>,
    pub branches: Vec<Branch>,
    pub drawn: Vec<Drawn>,
    pub pieces: Vec<Piece>,
    pub rest: Pose,
    pub unread: Backlog,
}

impl<'a> Collector<'a> {
    pub fn new(
        root: &'a Gd<Node3D>,
        detail: Detail,
        wearing: Option<&'a Gd<Material>>,
        assets: &'a Assets,
    ) -> Self {
        let (skins, albedos, parts, ambience, branches, drawn, pieces, rest, unread) = Default::default();
        Self {
            root,
            detail,
            is_dense: false,
            wearing,
            assets,
            skins,
            albedos,
            parts,
            ambience,
            branches,
            drawn,
            pieces,
            rest,
            unread,
        }
    }

    /// Lists the nodes before it reads any, so that a target past a limit is refused quickly.
    pub fn walk(&mut self) -> Result<(), String> {
        let to_frame = frame_of(self.root.get_global_transform()).unwrap_or_default().inverse();
        let ignored = StringName::from(IGNORE_GROUP);
        let [visual, grid, viewport, attachment] =
            ["VisualInstance3D", "GridMap", "Viewport", "BoneAttachment3D"].map(GString::from);
        let mut found = Vec::new();
        // The flag says whether the node's transform is relative to its parent's.
        let mut queue = vec![(
            self.root.clone().upcast::<Node>(),
            Placement { rest: to_frame, hidden: false, depth: 0, parent: None },
            false,
        )];
        while let Some((node, mut place, has_parent)) = queue.pop() {
            let spatial = node.clone().try_cast::<Node3D>().ok();
            if let Some(spatial) = &spatial {
                place.rest = match has_parent && !spatial.is_set_as_top_level() {
                    true if spatial.is_class(&attachment) => place.rest * attachment_rest(spatial),
                    true => place.rest * spatial.get_transform().to_core(),
                    false => to_frame * spatial.get_global_transform().to_core(),
                };
                // The root's own flag is left out, so that it can be shown after the effect has begun.
                place.hidden = place.depth > 0 && ((has_parent && place.hidden) || !spatial.is_visible());
                if spatial.is_class(&visual) || spatial.is_class(&grid) {
                    found.push((spatial.clone(), place));
                }
            }
            let children = node.get_children();
            let below =
                Placement { depth: place.depth + 1, parent: Some(node.instance_id_unchecked()), ..place };
            for child in children.iter_shared().collect::<Vec<_>>().into_iter().rev() {
                // A viewport's contents are a picture, not a part.
                if !child.is_in_group(&ignored) && !child.is_class(&viewport) {
                    queue.push((child, below, spatial.is_some()));
                }
            }
            self.branches.push(Branch { node, parent: place.parent, children: children.len() as i32 });
            let counts = [
                (found.len(), MAX_PARTS, "parts"),
                (self.branches.len(), MAX_NODES, "nodes"),
                (place.depth, MAX_DEPTH, "levels"),
            ];
            if let Some((_, limit, what)) = counts.into_iter().find(|(count, limit, _)| count > limit) {
                return Err(format!(
                    "the target {} has more than {limit} {what}",
                    report::node_name(self.root)
                ));
            }
        }
        let found: Vec<_> = found.into_iter().map(|(node, place)| (Drawn::new(node), place)).collect();
        let meshes = found.iter().filter_map(|(drawn, _)| match drawn {
            Ok(Drawn { class: Class::Mesh(node), .. }) => node.get_mesh(),
            _ => None,
        });
        self.is_dense = self.detail.is_sketch
            && meshes.filter_map(|mesh| self.sketchable(&mesh)).sum::<usize>() > MOST_MESH_AT_ONCE;
        found.into_iter().for_each(|(node, place)| self.add_node(node, place));
        Ok(())
    }

    /// The indices and vertices of an unread mesh whose cut needs neither, because nothing deforms it.
    fn sketchable(&self, mesh: &Gd<Mesh>) -> Option<usize> {
        let mesh = Some(mesh)
            .filter(|mesh| !self.assets.holds(mesh.instance_id()))?
            .clone()
            .try_cast::<ArrayMesh>()
            .ok()?;
        let surfaces = || 0..mesh.get_surface_count();
        let is_skinned =
            surfaces().any(|surface| mesh.surface_get_format(surface).is_set(ArrayFormat::BONES));
        let size = |surface| {
            (mesh.surface_get_array_len(surface) + mesh.surface_get_array_index_len(surface).max(0)) as usize
        };
        (!is_skinned && mesh.get_blend_shape_count() == 0).then(|| surfaces().map(size).sum())
    }

    fn add_node(&mut self, node: Result<Drawn, Gd<Node3D>>, place: Placement) {
        match node.map_err(Gd::try_cast::<GridMap>) {
            Ok(mut drawn) => {
                self.add_geometry(&drawn, place);
                // Afterwards, as reading a primitive can build it.
                drawn.mark_seen();
                self.drawn.push(drawn);
            }
            Err(Ok(map)) => {
                let bake = GridBake::of(map.clone());
                for (mesh, instance) in bake.instances() {
                    let surfaces = self.surfaces(&mesh, None, |surface| mesh.surface_get_material(surface));
                    let slot = Slot { instance, owner: mesh.instance_id(), node: Some(map.instance_id()) };
                    self.add_part(
                        map.clone().upcast(),
                        slot,
                        Kind::Grid(bake.clone()),
                        Some(&mesh),
                        surfaces,
                        place,
                    );
                }
            }
            // The server hides such a light, though its node is visible.
            Err(Err(other)) if other.get("editor_only").booleanize() => {}
            Err(Err(other)) if AMBIENT_CLASSES.iter().any(|class| other.is_class(*class)) => {
                self.ambience.push(other.cast())
            }
            Err(Err(_)) => {}
        }
    }

    fn add_geometry(&mut self, Drawn { node, class, .. }: &Drawn, place: Placement) -> Option<()> {
        let own_materials = |mesh: &Gd<Mesh>, surface: i32| {
            node.get_material_override().or_else(|| mesh.surface_get_material(surface))
        };
        let (kind, mesh, mut surfaces) = match class {
            Class::Mesh(instance) => {
                let mesh = instance.get_mesh()?;
                let surfaces =
                    self.surfaces(&mesh, Some(node), |surface| instance.get_active_material(surface));
                let first = &surfaces.first()?.0;
                let kind = match instance.clone().try_cast::<SoftBody3D>() {
                    Ok(node) => Kind::Soft { node, vertices: first.positions.len() as i32 },
                    Err(node) => Kind::Mesh {
                        skin: self.skins.bind(&node),
                        blend_shapes: first.blend_shapes.len() as i32,
                        node,
                    },
                };
                (kind, Some(mesh), surfaces)
            }
            Class::MultiMesh(instance) => {
                let multimesh = instance.get_multimesh()?;
                let mesh = multimesh.get_mesh()?;
                let surfaces = self.surfaces(&mesh, Some(node), |surface| own_materials(&mesh, surface));
                (Kind::MultiMesh { instances: instances_of(&multimesh), multimesh }, Some(mesh), surfaces)
            }
            Class::Csg(shape) => {
                let mesh: Gd<Mesh> =
                    shape.get_meshes().get(1).filter(|_| shape.is_root_shape())?.try_to().ok()?;
                let surfaces = self.surfaces(&mesh, Some(node), |surface| own_materials(&mesh, surface));
                (Kind::Csg, Some(mesh), surfaces)
            }
            Class::Flat => {
                let dress = |(geometry, albedo, own): (_, _, Look)| {
                    let replacement = self.wearing.cloned().or_else(|| node.get_material_override());
                    let own = replacement.is_none().then_some(own);
                    (
                        geometry,
                        albedo,
                        own.into_iter()
                            .chain(Look::chain(replacement))
                            .chain(Look::chain(node.get_material_overlay()))
                            .collect(),
                    )
                };
                (Kind::Flat, None, flats::surfaces(node, self.assets).into_iter().map(dress).collect())
            }
        };
        if node.get_cast_shadows_setting() == ShadowCastingSetting::SHADOWS_ONLY {
            surfaces.iter_mut().for_each(|(_, albedo, _)| albedo.is_unseen = true);
        }
        let slot = Slot::of(&node.clone().upcast());
        self.add_part(node.clone().upcast(), slot, kind, mesh.as_ref(), surfaces, place);
        Some(())
    }

    fn surfaces(
        &mut self,
        mesh: &Gd<Mesh>,
        node: Option<&Gd<GeometryInstance3D>>,
        material_of: impl Fn(i32) -> Option<Gd<Material>>,
    ) -> Vec<Surface> {
        let overlay = node.and_then(|node| node.get_material_overlay());
        let is_plain =
            |node: &Gd<GeometryInstance3D>| node.is_class("MeshInstance3D") && !node.is_class("SoftBody3D");
        let geometry = if self.is_dense
            && node.is_some_and(is_plain)
            && let Some(size) = self.sketchable(mesh)
        {
            self.unread.add_mesh(mesh, size);
            let shell = Arc::new(meshes::shell(mesh));
            vec![shell; mesh.get_surface_count() as usize].into()
        } else {
            self.assets.geometry(mesh)
        };
        let surface = |(geometry, index): (&Arc<Geometry>, i32)| {
            let own = || (index < mesh.get_surface_count()).then(|| material_of(index)).flatten();
            let material = self.wearing.cloned().or_else(own);
            let albedo = self.albedo(material.as_ref());
            let default = material.is_none().then_some(Look { material: None, parameters: None });
            let looks = default.into_iter().chain(Look::chain(material)).chain(Look::chain(overlay.clone()));
            (Arc::clone(geometry), albedo, looks.collect())
        };
        geometry.iter().zip(0..).map(surface).collect()
    }

    fn albedo(&mut self, material: Option<&Gd<Material>>) -> Albedo {
        let read = || {
            let (mut albedo, texture) = albedo::read(material, self.assets);
            if let Some(texture) = texture.filter(|_| self.detail.has_colors || albedo.alpha_cutoff > 0.0) {
                if self.detail.is_sketch
                    && !self.assets.holds(texture.instance_id())
                    && (self.is_dense || backlog::is_large(&texture))
                {
                    self.unread.add_texture(&texture);
                } else {
                    albedo.texture = self.assets.texels(&texture);
                }
            }
            albedo
        };
        self.albedos.entry(material.map(Gd::instance_id)).or_insert_with(read).clone()
    }

    fn add_part(
        &mut self,
        node: Gd<Node3D>,
        slot: Slot,
        kind: Kind,
        mesh: Option<&Gd<Mesh>>,
        surfaces: Vec<Surface>,
        place: Placement,
    ) {
        if surfaces.is_empty() || !place.rest.is_finite() {
            return;
        }
        let (part, first_joint, first_piece) = (self.parts.len(), self.rest.joints.len(), self.pieces.len());
        let mut tints = vec![Vec4::ONE];
        match &kind {
            Kind::Mesh { skin: Some(skin), .. } => skin.rest_joints(place.rest, &mut self.rest.joints),
            Kind::MultiMesh { instances, .. } => {
                self.rest.joints.extend(instances.iter().map(|&(transform, _)| place.rest * transform));
                tints = instances.iter().map(|&(_, tint)| tint).collect();
            }
            _ => self.rest.joints.push(place.rest),
        }
        for (instance, tint) in tints.into_iter().enumerate() {
            for (surface, (geometry, albedo, _)) in surfaces.iter().enumerate() {
                let rig = match &kind {
                    Kind::Mesh { skin: Some(skin), .. } if !geometry.influences.is_empty() => {
                        Rig::Skinned(skin.joint_count())
                    }
                    Kind::Soft { .. } if surface == 0 => Rig::Deformed,
                    _ if !geometry.blend_shapes.is_empty() && !matches!(kind, Kind::MultiMesh { .. }) => {
                        Rig::Deformed
                    }
                    _ => Rig::Rigid,
                };
                let piece = Piece {
                    geometry: Arc::clone(geometry),
                    albedo: albedo.tinted_by_vertex(tint),
                    part,
                    first_joint: first_joint + instance,
                    rig,
                };
                self.pieces.push(piece);
            }
        }
        if let Kind::Mesh { skin: Some(_), .. } = kind {
            // A surface without weights follows the node, whose joint comes after the skin's.
            let own_joint = self.rest.joints.len();
            self.rest.joints.push(place.rest);
            let unskinned =
                self.pieces[first_piece..].iter_mut().filter(|piece| !matches!(piece.rig, Rig::Skinned(_)));
            unskinned.for_each(|piece| piece.first_joint = own_joint);
        }
        self.rest.parts.push(PartPose { hidden: place.hidden, ..PartPose::default() });
        let (mesh, pieces) = (
            mesh.map(Gd::instance_id).filter(|&mesh| self.assets.holds(mesh)),
            first_piece..self.pieces.len(),
        );
        let looks = surfaces.into_iter().map(|(_, _, looks)| looks).collect();
        self.parts.push(Part { node, slot, kind, mesh, looks, rest: place.rest, pieces, first_joint });
    }
}

/// The transform of the resting bone that a BoneAttachment3D follows, or else its own.
fn attachment_rest(node: &Gd<Node3D>) -> Affine3A {
    let bone_rest = || {
        let bone = node.clone().try_cast::<BoneAttachment3D>().ok()?.get_bone_idx();
        let skeleton = node.get_parent()?.try_cast::<Skeleton3D>().ok()?;
        (0..skeleton.get_bone_count()).contains(&bone).then(|| skeleton.get_bone_global_rest(bone))
    };
    bone_rest().unwrap_or_else(|| node.get_transform()).to_core()
}

/// The transform and colour of the visible instances.
fn instances_of(multimesh: &Gd<MultiMesh>) -> Vec<(Affine3A, Vec4)> {
    let (buffer, total) = (multimesh.get_buffer(), multimesh.get_instance_count() as usize);
    if buffer.is_empty() || total == 0 {
        return Vec::new();
    }
    let visible = usize::try_from(multimesh.get_visible_instance_count()).unwrap_or(total);
    let rows = if multimesh.get_transform_format() == TransformFormat::TRANSFORM_3D { 3 } else { 2 };
    let has_colors = multimesh.is_using_colors();
    let instance = |floats: &[f32]| {
        let row = |index: usize| Vec4::from_slice(&floats[4 * index..]);
        let third = if rows == 3 { row(2) } else { Vec3::Z.extend(0.0) };
        let transform = Affine3A::from_mat4(Mat4::from_cols(row(0), row(1), third, Vec4::W).transpose());
        (transform, if has_colors { row(rows) } else { Vec4::ONE })
    };
    let instances = buffer.as_slice().chunks_exact(buffer.len() / total).take(visible);
    instances.step_by(visible.div_ceil(MAX_INSTANCES).max(1)).map(instance).collect()
}
