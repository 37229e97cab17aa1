//! Reads the instances of a MultiMesh.

use glam::{Affine3A, Mat4, Vec3, Vec4};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{MultiMesh, RenderingServer};
use godot::obj::Singleton;

/// A MultiMesh with more instances sheds dots from an even share of them.
const MAX_SAMPLED: usize = 50_000;

/// One copy of a mesh.
#[derive(Clone, Copy)]
pub(super) struct Instance {
    pub transform: Affine3A,
    pub color: Vec4,
    pub custom: Vec4,
    pub index: usize,
}

impl Instance {
    pub fn at(transform: Affine3A) -> Self {
        Self { transform, color: Vec4::ONE, custom: Vec4::ZERO, index: 0 }
    }
}

fn transform_rows(multimesh: &MultiMesh) -> usize {
    if multimesh.get_transform_format() == TransformFormat::TRANSFORM_3D { 3 } else { 2 }
}

/// The floats in its buffer, without reading that back.
pub fn buffer_length(multimesh: &MultiMesh) -> usize {
    let extras = usize::from(multimesh.is_using_colors()) + usize::from(multimesh.is_using_custom_data());
    4 * (transform_rows(multimesh) + extras) * multimesh.get_instance_count() as usize
}

/// The visible ones.
pub(super) fn read(multimesh: &MultiMesh) -> Vec<Instance> {
    let (buffer, total) = (multimesh.get_buffer(), multimesh.get_instance_count() as usize);
    if buffer.is_empty() || total == 0 {
        return Vec::new();
    }
    let visible = usize::try_from(multimesh.get_visible_instance_count()).unwrap_or(total);
    let rows = transform_rows(multimesh);
    let (has_colors, has_customs) = (multimesh.is_using_colors(), multimesh.is_using_custom_data());
    let instance = |(index, floats): (usize, &[f32])| {
        let row = |index: usize| Vec4::from_slice(&floats[4 * index..]);
        let third = if rows == 3 { row(2) } else { Vec3::Z.extend(0.0) };
        Instance {
            transform: Affine3A::from_mat4(Mat4::from_cols(row(0), row(1), third, Vec4::W).transpose()),
            color: if has_colors { row(rows) } else { Vec4::ONE },
            custom: if has_customs { row(rows + usize::from(has_colors)) } else { Vec4::ZERO },
            index,
        }
    };
    let instances = buffer.as_slice().chunks_exact(buffer.len() / total).take(visible).enumerate();
    instances.step_by(visible.div_ceil(MAX_SAMPLED).max(1)).map(instance).collect()
}

/// Whether its buffer can be asked for in each frame. With a render thread, asking would wait for that.
pub fn can_follow(multimesh: &MultiMesh) -> bool {
    let can_follow = multimesh.get_instance_count() > 0 && RenderingServer::singleton().is_on_render_thread();
    // Asking for one instance makes the server keep a copy, so that the buffer is not read back from the GPU.
    if can_follow && multimesh.get_transform_format() == TransformFormat::TRANSFORM_3D {
        multimesh.get_instance_transform(0);
    }
    can_follow
}
