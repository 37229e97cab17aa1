//! Draws a volume's outline in the editor, with handles that resize it.

use std::f32::consts::TAU;

use godot::classes::{
    Camera3D, EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, Geometry3D,
    IEditorNode3DGizmoPlugin,
};
use godot::prelude::*;

use super::DissolveVolume3D;
use crate::engine::convert::ToEngine;

const AXES: [Vector3; 3] = [Vector3::RIGHT, Vector3::UP, Vector3::BACK];

// The outline and handles of a volume.
#[derive(GodotClass)]
#[class(base = EditorNode3DGizmoPlugin, init, internal, tool)]
pub struct DissolveVolumeGizmo {
    base: Base<EditorNode3DGizmoPlugin>,
}

impl DissolveVolumeGizmo {
    pub fn with_materials() -> Gd<Self> {
        let mut gizmo = Self::new_gd();
        gizmo.create_material("outline", Color::from_rgb(1.0, 0.55, 0.1));
        gizmo.create_handle_material("handles");
        gizmo
    }
}

fn volume_of(gizmo: Option<&Gd<EditorNode3DGizmo>>) -> Option<Gd<DissolveVolume3D>> {
    gizmo?.get_node_3d()?.try_cast().ok()
}

impl DissolveVolume3D {
    /// The property that the handle on each axis sets.
    fn handles(&self) -> &'static [&'static str] {
        match self.shape {
            Self::SHAPE_SPHERE => &["radius"],
            Self::SHAPE_BOX => &["size", "size", "size"],
            Self::SHAPE_CAPSULE | Self::SHAPE_SIGHT_LINE => &["radius", "height"],
            _ => &[],
        }
    }

    /// Pairs of points: the rounded box's rim around each axis, or a plane's square with an arrow into the cut.
    fn outline(&self) -> Vec<Vector3> {
        let (half, radius) = self.rounded_box();
        let half = half.to_engine();
        let ring = |point: &dyn Fn(f32) -> Vector3, count: u32| -> Vec<Vector3> {
            (0..count)
                .flat_map(|step| [step, step + 1])
                .map(|step| point((step as f32 + 0.5) / count as f32 * TAU))
                .collect()
        };
        if self.shape == Self::SHAPE_PLANE {
            let tip = Vector3::DOWN * if self.invert { -0.6 } else { 0.6 };
            let arrow = [
                Vector3::ZERO,
                tip,
                tip,
                tip * 0.7 + Vector3::RIGHT * 0.1,
                tip,
                tip * 0.7 + Vector3::LEFT * 0.1,
            ];
            return [ring(&|angle| Vector3::new(angle.cos(), 0.0, angle.sin()) * 2.0, 4), arrow.into()]
                .concat();
        }
        let rim = |axis: usize, side: f32| {
            let direction =
                move |angle: f32| AXES[(axis + 1) % 3] * angle.cos() + AXES[(axis + 2) % 3] * angle.sin();
            ring(
                &|angle| direction(angle) * radius + (direction(angle).sign() + AXES[axis] * side) * half,
                64,
            )
        };
        (0..3).flat_map(|axis| [rim(axis, -1.0), rim(axis, 1.0)]).flatten().collect()
    }
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for DissolveVolumeGizmo {
    fn get_gizmo_name(&self) -> GString {
        "DissolveVolume3D".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.is_class("DissolveVolume3D"))
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let (Some(volume), Some(mut gizmo)) = (volume_of(gizmo.as_ref()), gizmo) else { return };
        let (lines, handles): (PackedVector3Array, PackedVector3Array) = {
            let volume = volume.bind();
            let (half, radius) = volume.rounded_box();
            let handles = (0..volume.handles().len()).map(|axis| AXES[axis] * (half[axis] + radius));
            (volume.outline().into(), handles.collect())
        };
        gizmo.clear();
        let outline = self.base_mut().get_material_ex("outline").gizmo(&gizmo).done();
        gizmo.add_lines(&lines, outline.as_ref());
        gizmo.add_collision_segments(&lines);
        if !handles.is_empty() {
            let material = self.base_mut().get_material("handles");
            gizmo.add_handles(&handles, material.as_ref(), &PackedInt32Array::new());
        }
    }

    fn get_handle_name(
        &self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        _secondary: bool,
    ) -> GString {
        volume_of(gizmo.as_ref())
            .and_then(|volume| volume.bind().handles().get(handle as usize).copied())
            .unwrap_or_default()
            .into()
    }

    fn get_handle_value(
        &self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        secondary: bool,
    ) -> Variant {
        let property = StringName::from(&self.get_handle_name(gizmo.clone(), handle, secondary));
        volume_of(gizmo.as_ref()).map(|volume| volume.get(&property)).unwrap_or_default()
    }

    fn set_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        _secondary: bool,
        camera: Option<Gd<Camera3D>>,
        screen: Vector2,
    ) {
        const FAR: f32 = 4096.0;
        let (Some(mut volume), Some(camera)) = (volume_of(gizmo.as_ref()), camera) else { return };
        let (to_local, axis) = (volume.get_global_transform().affine_inverse(), AXES[handle as usize % 3]);
        let eye = camera.project_ray_origin(screen);
        let ray = [eye, eye + camera.project_ray_normal(screen) * FAR].map(|point| to_local * point);
        let reach = Geometry3D::singleton().get_closest_points_between_segments(
            Vector3::ZERO,
            axis * FAR,
            ray[0],
            ray[1],
        )[0]
        .dot(axis);
        let mut volume = volume.bind_mut();
        match volume.handles().get(handle as usize) {
            Some(&"radius") => volume.set_radius(reach.into()),
            Some(&"height") => volume.set_height((2.0 * reach).into()),
            _ => {
                let size = volume.size * (Vector3::ONE - axis) + axis * 2.0 * reach;
                volume.set_size(size);
            }
        }
    }

    fn commit_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        secondary: bool,
        before: Variant,
        cancel: bool,
    ) {
        let property = StringName::from(&self.get_handle_name(gizmo.clone(), handle, secondary));
        let (Some(mut volume), Some(mut history)) =
            (volume_of(gizmo.as_ref()), EditorInterface::singleton().get_editor_undo_redo())
        else {
            return;
        };
        if cancel {
            return volume.set(&property, &before);
        }
        history.create_action(&format!("Change Dissolve Volume {property}"));
        history.add_do_property(&volume, &property, &volume.get(&property));
        history.add_undo_property(&volume, &property, &before);
        history.commit_action();
    }
}
