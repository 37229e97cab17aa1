//! The meshes that draw a fracture. Each holds many shards, which the shader moves apart.

use dissolve_core::body::{Piece, Rig};
use dissolve_core::fracture::{CapVertex, Fracture, Patch, SurfaceVertex};
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use godot::classes::mesh::ArrayType;
use godot::classes::{ArrayMesh, ImageTexture, Mesh};
use godot::meta::PackedElement;
use godot::prelude::*;

use super::part::Deformer;
use super::textures::{LONGEST_ROW, float_image};
use super::{Assets, CUSTOMS, Section, add_surface, array_at, holds_bytes};
use crate::engine::convert::{ToCore, ToEngine};

pub struct ShardMesh {
    pub mesh: Gd<Mesh>,
    pub part: usize,
    /// Which of its part's surfaces it has triangles of; `None` for caps.
    pub surface: Option<usize>,
    /// From its vertices to the target's frame. It is the part's own, so that materials see the same vertices.
    pub to_frame: Affine3A,
    /// Each vertex's rest position and shard, as `cut.gdshaderinc` has them.
    pub rest: Option<Gd<ImageTexture>>,
}

fn rest_texture(texels: impl Iterator<Item = Vec4>) -> Option<Gd<ImageTexture>> {
    ImageTexture::create_from_image(&float_image(texels.collect(), LONGEST_ROW)?)
}

fn packed<T: PackedElement>(values: impl Iterator<Item = T>) -> Variant {
    PackedArray::from(values.collect::<Vec<T>>()).to_variant()
}

fn indices_of<V>(patch: &Patch<V>) -> (ArrayType, Variant) {
    (ArrayType::INDEX, PackedInt32Array::from(bytemuck::cast_slice(&patch.indices)).to_variant())
}

impl ShardMesh {
    /// `None` if its part's mesh has gone or changed.
    pub fn of_surface(
        patch: &Patch<SurfaceVertex>,
        fracture: &Fracture,
        section: &Section,
        assets: &Assets,
    ) -> Option<Self> {
        let (body, pose, first) =
            (section.posed.body(), &fracture.pose, &section.posed.body().pieces[patch.source]);
        let part = &section.parts[first.part];
        let (source, count) = (part.copyable_mesh()?, first.geometry.positions.len());
        let surface = (patch.source - part.pieces.start) % part.looks.len();
        let own = assets.mesh_arrays(&source).get(surface)?.clone();
        (array_at::<Vector3>(&own, ArrayType::VERTEX).len() == count).then_some(())?;
        let instance = |piece: usize| match &part.deformer {
            Deformer::Instances(instances) => Some(instances[(piece - part.pieces.start) / part.looks.len()]),
            _ => None,
        };
        // A node's own joint comes after its skin's.
        let joint =
            pose.joints[first.first_joint + if let Rig::Skinned(joints) = first.rig { joints } else { 0 }];
        let to_frame = instance(patch.source).map_or(joint, |instance| joint * instance.transform.inverse());
        let to_mesh = Some(to_frame.inverse()).filter(Affine3A::is_finite)?;

        let piece_of = |vertex: &SurfaceVertex| -> &Piece { &body.pieces[vertex.piece as usize] };
        let turn = |vertex: &SurfaceVertex| -> Mat3A {
            let piece = piece_of(vertex);
            to_mesh.matrix3
                * piece.skin_basis(vertex.nearest(), pose).unwrap_or(pose.joints[piece.first_joint].matrix3)
        };
        let each = || patch.vertices.iter();
        let position = |vertex: &SurfaceVertex| {
            to_mesh.transform_point3(vertex.blend(piece_of(vertex).posed(pose)).into())
        };
        let mut arrays =
            vec![indices_of(patch), (ArrayType::VERTEX, packed(each().map(|at| position(at).to_engine())))];

        let normals = array_at::<Vector3>(&own, ArrayType::NORMAL);
        if let normals @ [_, ..] = normals.as_slice() {
            let normal = |at: &SurfaceVertex| turn(at) * at.blend(|vertex| normals[vertex].to_core());
            arrays.push((
                ArrayType::NORMAL,
                packed(each().map(|at| normal(at).normalize_or(Vec3::Y).to_engine())),
            ));
        }
        let tangents = array_at::<f32>(&own, ArrayType::TANGENT);
        if let tangents @ [_, ..] = tangents.as_slice().as_chunks::<4>().0 {
            let tangent = |at: &SurfaceVertex| {
                let direction = turn(at) * at.blend(|vertex| Vec3::from_slice(&tangents[vertex]));
                direction.normalize_or(Vec3::X).extend(tangents[at.nearest()][3]).to_array()
            };
            arrays.push((ArrayType::TANGENT, packed(each().flat_map(tangent))));
        }
        let colors = &first.geometry.colors;
        if !colors.is_empty() || instance(patch.source).is_some() {
            let color = |at: &SurfaceVertex| {
                let tint = instance(at.piece as usize).map_or(Vec4::ONE, |instance| instance.color);
                let [r, g, b, a] =
                    (tint * at.blend(|vertex| *colors.get(vertex).unwrap_or(&Vec4::ONE))).into();
                Color { r, g, b, a }
            };
            arrays.push((ArrayType::COLOR, packed(each().map(color))));
        }
        for kind in [ArrayType::TEX_UV, ArrayType::TEX_UV2] {
            if let uvs @ [_, ..] = array_at::<Vector2>(&own, kind).as_slice() {
                arrays.push((
                    kind,
                    packed(each().map(|at| at.blend(|vertex| uvs[vertex].to_core()).to_engine())),
                ));
            }
        }
        arrays.extend(CUSTOMS.into_iter().filter_map(|kind| Some((kind, custom(&own, kind, patch, count)?))));

        let mut mesh = ArrayMesh::new_gd();
        add_surface(&mut mesh, arrays, Some((&source, surface)));
        let at_rest = |at: &SurfaceVertex| at.blend(piece_of(at).posed(&body.rest)).extend(at.shard as f32);
        let rest = rest_texture(each().map(at_rest));
        Some(Self { mesh: mesh.upcast(), part: first.part, surface: Some(surface), to_frame, rest })
    }

    pub fn of_caps(patch: &Patch<CapVertex>, fracture: &Fracture, section: &Section) -> Self {
        let (each, rest_joints) = (|| patch.vertices.iter(), &section.posed.body().rest.joints);
        let uv = |at: &CapVertex| {
            let across = at.normal.any_orthonormal_vector();
            Vec2::new(at.position.dot(across), at.position.dot(across.cross(at.normal))).to_engine()
        };
        let arrays = [
            indices_of(patch),
            (ArrayType::VERTEX, packed(each().map(|at| at.position.to_engine()))),
            (ArrayType::NORMAL, packed(each().map(|at| at.normal.to_engine()))),
            (
                ArrayType::TANGENT,
                packed(each().flat_map(|at| at.normal.any_orthonormal_vector().extend(1.0).to_array())),
            ),
            (ArrayType::TEX_UV, packed(each().map(uv))),
        ];
        let mut mesh = ArrayMesh::new_gd();
        add_surface(&mut mesh, arrays, None);
        let to_rest = |joint: usize| rest_joints[joint] * fracture.pose.joints[joint].inverse();
        let to_rest: Vec<Affine3A> = fracture.shards.iter().map(|shard| to_rest(shard.joint)).collect();
        let at_rest = |at: &CapVertex| {
            to_rest[at.shard as usize]
                .transform_point3a(Vec3A::from(at.position))
                .extend(-1.0 - at.shard as f32)
        };
        let rest = rest_texture(each().map(at_rest));
        Self { mesh: mesh.upcast(), part: patch.source, surface: None, to_frame: Affine3A::IDENTITY, rest }
    }
}

/// One custom array of a surface with `count` vertices. Bytes may be in any format, so they are not blended.
fn custom(arrays: &VarArray, kind: ArrayType, patch: &Patch<SurfaceVertex>, count: usize) -> Option<Variant> {
    let vertices = patch.vertices.iter();
    if holds_bytes(arrays, kind) {
        let bytes = array_at::<u8>(arrays, kind);
        let (bytes, stride) = (bytes.as_slice(), bytes.len() / count);
        return Some(packed(
            vertices.flat_map(|at| bytes[at.nearest() * stride..][..stride].iter().copied()),
        ));
    }
    let floats = array_at::<f32>(arrays, kind);
    let (floats, stride) = (floats.as_slice(), floats.len() / count);
    let blended = vertices
        .flat_map(|at| (0..stride).map(move |lane| at.blend(|vertex| floats[vertex * stride + lane])));
    (stride > 0).then(|| packed(blended))
}
