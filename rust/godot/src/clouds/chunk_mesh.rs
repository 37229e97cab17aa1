//! The mesh of one chunk: a rigid part's own, or a new one that is frozen in the present pose.

use dissolve_core::body::Rig;
use dissolve_core::chunks::Chunk;
use glam::{Affine3A, Vec3};
use godot::classes::mesh::ArrayType;
use godot::classes::{ArrayMesh, Mesh};
use godot::meta::PackedElement;
use godot::prelude::*;

use super::part_copy::Passes;
use crate::engine::convert::ToEngine;
use crate::scene::textures::rest_texture;
use crate::scene::{Assets, CUSTOMS, Section, add_surface, array_at, holds_bytes};
use crate::surface::{Cut, RestSource};

pub(super) struct ChunkMesh {
    pub mesh: Gd<Mesh>,
    /// For each of its surfaces, what draws it, and its rest positions.
    pub surfaces: Vec<(Passes, RestSource)>,
}

impl ChunkMesh {
    /// `None` for a part whose mesh has gone.
    pub fn new(chunk: &Chunk, section: &Section, cut: &Cut, assets: &Assets) -> Option<Self> {
        let (body, pose) = (section.posed.body(), section.posed.pose());
        let part = &section.parts[chunk.part(body)];
        let (source, count) = (part.copyable_mesh()?, part.looks.len());
        let rest = |surface: usize, positions, to_rest| {
            let is_solid = cut.has_interior() && !section.is_sheet(part, surface);
            (Passes::OfPart(surface), RestSource { positions, to_rest, is_solid })
        };
        if body.pieces[part.pieces.clone()].iter().take(count).all(|piece| piece.rig == Rig::Rigid) {
            let surfaces = (0..count).map(|surface| rest(surface, None, body.rest.joints[chunk.joint]));
            return Some(Self { mesh: source, surfaces: surfaces.collect() });
        }

        let (arrays, mut mesh, mut surfaces) = (assets.mesh_arrays(&source), ArrayMesh::new_gd(), Vec::new());
        for (index, triangles) in &chunk.triangles {
            let (piece, surface) = (&body.pieces[*index], (index - part.pieces.start) % count);
            let ((vertices, indices), all) = (Chunk::compact(triangles), arrays.get(surface)?);
            let positions: PackedVector3Array =
                chunk.freeze(piece, &vertices, pose).into_iter().map(Vec3::to_engine).collect();
            let total = piece.geometry.positions.len();
            let picked = [
                (ArrayType::VERTEX, positions.to_variant()),
                (ArrayType::INDEX, PackedInt32Array::from(indices).to_variant()),
                pick::<Vector3>(all, ArrayType::NORMAL, &vertices, total),
                pick::<f32>(all, ArrayType::TANGENT, &vertices, total),
                pick::<Color>(all, ArrayType::COLOR, &vertices, total),
                pick::<Vector2>(all, ArrayType::TEX_UV, &vertices, total),
                pick::<Vector2>(all, ArrayType::TEX_UV2, &vertices, total),
            ]
            .into_iter()
            .chain(CUSTOMS.map(|kind| match holds_bytes(all, kind) {
                true => pick::<u8>(all, kind, &vertices, total),
                false => pick::<f32>(all, kind, &vertices, total),
            }));
            add_surface(&mut mesh, picked, Some((&source, surface)));
            let at_rest = vertices.iter().map(|&vertex| piece.vertex(vertex as usize, &body.rest).into());
            surfaces.push(rest(surface, rest_texture(at_rest), Affine3A::IDENTITY));
        }
        Some(Self { mesh: mesh.upcast(), surfaces })
    }
}

/// The entries of one array that belong to `vertices`, out of `total`; nil if the surface has no such array.
fn pick<T: PackedElement + Clone>(
    arrays: &VarArray,
    kind: ArrayType,
    vertices: &[u32],
    total: usize,
) -> (ArrayType, Variant) {
    let all = array_at::<T>(arrays, kind);
    let stride = all.len() / total;
    let picked: PackedArray<T> = vertices
        .iter()
        .flat_map(|&vertex| all.as_slice()[vertex as usize * stride..][..stride].iter().cloned())
        .collect();
    (kind, if picked.is_empty() { Variant::nil() } else { picked.to_variant() })
}
