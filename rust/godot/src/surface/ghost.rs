//! A server instance with no node: no script, physics or sound, and nothing to save.

use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::rendering_server::InstanceFlags;
use godot::classes::{GeometryInstance3D, RenderingServer};
use godot::obj::EngineEnum;
use godot::prelude::*;

use crate::scene::Slot;

pub struct Ghost {
    pub slot: Slot,
    /// Lives exactly as long as the instance, which is what a slot needs of an owner.
    _owner: Gd<RefCounted>,
}

impl Ghost {
    /// It is hidden until [`Self::place`] is called.
    pub fn new(base: Rid, scenario: Rid, layers: u32) -> Self {
        let (mut server, owner) = (RenderingServer::singleton(), RefCounted::new_gd());
        let instance = server.instance_create2(base, scenario);
        server.instance_set_layer_mask(instance, layers);
        server.instance_set_visible(instance, false);
        Self { slot: Slot { instance, owner: owner.instance_id(), node: None }, _owner: owner }
    }

    /// Has it seen by the cameras that see `node`, from as far, and take light and cast shadows as that does.
    pub fn imitate(&self, node: &GeometryInstance3D) {
        let (mut server, instance) = (RenderingServer::singleton(), self.slot.instance);
        server.instance_set_layer_mask(instance, node.get_layer_mask());
        server.instance_geometry_set_cast_shadows_setting(
            instance,
            EngineEnum::from_ord(node.get_cast_shadows_setting().ord()),
        );
        server.instance_geometry_set_flag(
            instance,
            InstanceFlags::USE_DYNAMIC_GI,
            node.get_gi_mode() == GiMode::DYNAMIC,
        );
        server.instance_geometry_set_visibility_range(
            instance,
            node.get_visibility_range_begin(),
            node.get_visibility_range_end(),
            node.get_visibility_range_begin_margin(),
            node.get_visibility_range_end_margin(),
            EngineEnum::from_ord(node.get_visibility_range_fade_mode().ord()),
        );
    }

    /// Shows it at `transform`, or hides it.
    pub fn place(&self, transform: Option<Transform3D>) {
        let (mut server, transform) =
            (RenderingServer::singleton(), transform.filter(Transform3D::is_finite));
        server.instance_set_visible(self.slot.instance, transform.is_some());
        if let Some(transform) = transform {
            server.instance_set_transform(self.slot.instance, transform);
        }
    }
}

impl Drop for Ghost {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.slot.instance);
    }
}
