//! Reads mesh arrays back from the engine.

use std::rc::Rc;
use std::sync::Arc;

use dissolve_core::geometry::{Geometry, Topology};
use glam::Vec3;
use godot::classes::mesh::{self, ArrayFormat, ArrayType, BlendShapeMode};
use godot::classes::rendering_server::PrimitiveType;
use godot::classes::{ArrayMesh, Mesh, RenderingServer};
use godot::meta::PackedElement;
use godot::prelude::*;

use crate::engine::convert::ToCore;
use crate::engine::report;

pub const CUSTOMS: [ArrayType; 4] =
    [ArrayType::CUSTOM0, ArrayType::CUSTOM1, ArrayType::CUSTOM2, ArrayType::CUSTOM3];

/// A custom array holds bytes or floats.
pub fn holds_bytes(arrays: &VarArray, kind: ArrayType) -> bool {
    arrays.get(kind.ord() as usize).is_some_and(|array| array.get_type() == VariantType::PACKED_BYTE_ARRAY)
}

/// One of a surface's arrays; empty if it has none.
pub fn array_at<T: PackedElement>(arrays: &VarArray, kind: ArrayType) -> PackedArray<T> {
    arrays.get(kind.ord() as usize).and_then(|array| array.try_to().ok()).unwrap_or_default()
}

/// Adds a surface of triangles. Its custom arrays have the formats that they have in one surface of its `source`.
pub fn add_surface(
    mesh: &mut ArrayMesh,
    arrays: impl IntoIterator<Item = (ArrayType, Variant)>,
    source: Option<(&Gd<Mesh>, usize)>,
) {
    // Three bits for each, from bit 13 on.
    const CUSTOM_FORMATS: u64 = 0xfff << 13;
    let mut all = VarArray::new();
    all.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    arrays.into_iter().for_each(|(kind, array)| all.set(kind.ord() as usize, &array));
    let format = source.and_then(|(source, surface)| {
        Some(source.clone().try_cast::<ArrayMesh>().ok()?.surface_get_format(surface as i32).ord())
    });
    let flags = ArrayFormat::from_ord(format.unwrap_or(0) & CUSTOM_FORMATS);
    mesh.add_surface_from_arrays_ex(mesh::PrimitiveType::TRIANGLES, &all).flags(flags).done();
}

/// Every surface of `mesh`. One that cannot be read becomes the shell of the mesh's bounds.
pub fn read(mesh: &Gd<Mesh>) -> Rc<[Arc<Geometry>]> {
    // A dedicated server's export has these, with no surfaces. Its effects must last as long as the clients'.
    if mesh.is_class("PlaceholderMesh") {
        return [Arc::new(shell(mesh))].into();
    }
    let array_mesh = mesh.clone().try_cast::<ArrayMesh>().ok();
    let read_surface = |surface: i32| {
        let arrays = mesh.surface_get_arrays(surface);
        let primitive = match &array_mesh {
            Some(mesh) => mesh.surface_get_primitive_type(surface).ord(),
            None if mesh.is_class("PointMesh") => PrimitiveType::POINTS.ord(),
            None if mesh.is_class("PrimitiveMesh") || !mesh.get_rid().is_valid() => {
                PrimitiveType::TRIANGLES.ord()
            }
            None => primitive_on_server(mesh.get_rid(), surface),
        };
        let mut geometry = from_arrays(&arrays, primitive);
        if geometry.positions.is_empty() {
            report::warning(format!(
                "the vertices of {} cannot be read, so its dots come from its bounds.",
                report::resource_name(mesh)
            ));
            return shell(mesh);
        }
        if let Some(mesh) = array_mesh.as_ref().filter(|mesh| mesh.get_blend_shape_count() > 0) {
            geometry.blend_shapes = blend_shapes(mesh, surface, &geometry.positions);
        }
        geometry
    };
    (0..mesh.get_surface_count()).map(read_surface).map(Arc::new).collect()
}

/// The box of a mesh's bounds, to stand in for it.
pub fn shell(mesh: &Mesh) -> Geometry {
    let bounds = mesh.get_aabb();
    Geometry::shell(bounds.position.to_core(), bounds.end().to_core())
}

/// A surface of a mesh that exists only on the server.
pub fn read_from_server(mesh: Rid, surface: i32) -> Geometry {
    from_arrays(
        &RenderingServer::singleton().mesh_surface_get_arrays(mesh, surface),
        PrimitiveType::TRIANGLES.ord(),
    )
}

fn primitive_on_server(mesh: Rid, surface: i32) -> i32 {
    let primitive = RenderingServer::singleton().mesh_get_surface(mesh, surface).get("primitive");
    primitive.and_then(|primitive| primitive.try_to().ok()).unwrap_or(PrimitiveType::TRIANGLES.ord())
}

fn from_arrays(arrays: &VarArray, primitive: i32) -> Geometry {
    fn converted<T: PackedElement + ToCore + Copy>(arrays: &VarArray, kind: ArrayType) -> Vec<T::Core> {
        array_at::<T>(arrays, kind).as_slice().iter().map(|value| value.to_core()).collect()
    }
    let topology = match PrimitiveType::try_from_ord(primitive) {
        Some(PrimitiveType::TRIANGLES) => Topology::Triangles,
        Some(PrimitiveType::TRIANGLE_STRIP) => Topology::Strip,
        _ => Topology::Vertices,
    };
    let indices = array_at::<i32>(arrays, ArrayType::INDEX);
    let (binds, weights) =
        (array_at::<i32>(arrays, ArrayType::BONES), array_at::<f32>(arrays, ArrayType::WEIGHTS));
    Geometry {
        uvs: converted::<Vector2>(arrays, ArrayType::TEX_UV),
        colors: converted::<Color>(arrays, ArrayType::COLOR),
        influences: (binds.as_slice().as_chunks::<4>().0.iter().zip(weights.as_slice().as_chunks::<4>().0))
            .map(|(binds, weights)| std::array::from_fn(|at| (binds[at] as u16, weights[at])))
            .collect(),
        ..Geometry::new(
            converted::<Vector3>(arrays, ArrayType::VERTEX),
            bytemuck::cast_slice(indices.as_slice()),
            topology,
        )
    }
}

fn blend_shapes(mesh: &Gd<ArrayMesh>, surface: i32, base: &[Vec3]) -> Vec<Vec<Vec3>> {
    // Normalised shapes hold whole positions; relative ones hold offsets.
    let base_share = if mesh.get_blend_shape_mode() == BlendShapeMode::NORMALIZED { 1.0 } else { 0.0 };
    let offsets = |arrays: VarArray| {
        let shape = array_at::<Vector3>(&arrays, ArrayType::VERTEX);
        let mut offsets: Vec<Vec3> =
            shape.as_slice().iter().zip(base).map(|(to, &from)| to.to_core() - from * base_share).collect();
        offsets.resize(base.len(), Vec3::ZERO);
        offsets
    };
    mesh.surface_get_blend_shape_arrays(surface).iter_shared().map(offsets).collect()
}
