//! The methods of classes that an export template may leave out. Binding one would stop the library from loading
//! there, so they are called by name.

use godot::classes::{CsgShape3D, GridMap, MeshLibrary, SoftBody3D};
use godot::prelude::*;

macro_rules! by_name {
    ($(trait $name:ident for $class:ty {$(fn $method:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*})*) => {$(
        pub trait $name {
            $(fn $method(&self, $($argument: $kind),*) -> $result;)*
        }

        impl $name for Gd<$class> {
            $(fn $method(&self, $($argument: $kind),*) -> $result {
                self.clone().call(stringify!($method), &[$($argument.to_variant()),*]).to()
            })*
        }
    )*};
}

by_name! {
    trait CsgMethods for CsgShape3D {
        fn get_meshes() -> VarArray;
        fn is_root_shape() -> bool;
    }

    trait GridMapMethods for GridMap {
        fn get_bake_mesh_instance(index: i32) -> Rid;
        fn get_basis_with_orthogonal_index(index: i32) -> Basis;
        fn get_cell_item(cell: Vector3i) -> i32;
        fn get_cell_item_orientation(cell: Vector3i) -> i32;
        fn get_cell_scale() -> f32;
        fn get_cell_size() -> Vector3;
        fn get_mesh_library() -> Option<Gd<MeshLibrary>>;
        fn get_octant_size() -> i32;
        fn map_to_local(cell: Vector3i) -> Vector3;
    }

    trait SoftBodyMethods for SoftBody3D {
        fn get_point_transform(point: i32) -> Vector3;
    }

    trait PhysicsMethods for Object {
        fn area_set_collision_layer(area: Rid, layer: u32) -> ();
        fn area_set_collision_mask(area: Rid, mask: u32) -> ();
        fn body_add_shape(body: Rid, shape: Rid, transform: Transform3D) -> ();
        fn body_create() -> Rid;
        fn body_get_mode(body: Rid) -> i32;
        fn body_get_shape(body: Rid, index: i32) -> Rid;
        fn body_get_shape_transform(body: Rid, index: i32) -> Transform3D;
        fn body_get_state(body: Rid, state: i32) -> Variant;
        fn body_set_collision_layer(body: Rid, layer: u32) -> ();
        fn body_set_collision_mask(body: Rid, mask: u32) -> ();
        fn body_set_constant_force(body: Rid, force: Vector3) -> ();
        fn body_set_enable_continuous_collision_detection(body: Rid, is_enabled: bool) -> ();
        fn body_set_mode(body: Rid, mode: i32) -> ();
        fn body_set_param(body: Rid, parameter: i32, value: f32) -> ();
        fn body_set_space(body: Rid, space: Rid) -> ();
        fn body_set_state(body: Rid, state: i32, value: Variant) -> ();
        fn box_shape_create() -> Rid;
        fn convex_polygon_shape_create() -> Rid;
        fn free_rid(rid: Rid) -> ();
        fn shape_set_data(shape: Rid, data: Variant) -> ();
        fn space_create() -> Rid;
        fn space_set_active(space: Rid, is_active: bool) -> ();
        fn world_boundary_shape_create() -> Rid;
    }

    trait SpaceMethods for Object {
        fn intersect_ray(parameters: Gd<RefCounted>) -> VarDictionary;
        fn intersect_shape(parameters: Gd<RefCounted>, most: i32) -> Array<VarDictionary>;
    }
}
