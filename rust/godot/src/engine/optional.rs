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
}
