//! A server instance with no node: no script, physics or sound, and nothing to save.

use glam::Affine3A;
use godot::classes::RenderingServer;
use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::rendering_server::InstanceFlags;
use godot::obj::EngineEnum;
use godot::prelude::*;

use crate::engine::convert::ToEngine;
use crate::scene::{Kind, Source};

pub struct Proxy {
    pub instance: Rid,
    scenario: Rid,
    /// `None` while it is hidden.
    transform: Option<Affine3A>,
}

/// Gives an instance other `layers`, and leaves it visible or not.
///
/// Forward+ tests the present mask when it unpairs an instance from a light, so a mask that has changed in between
/// leaves the light with a dangling pointer. Hiding the instance unpairs them first.
pub fn set_layers(instance: Rid, layers: u32, is_visible: bool) {
    let mut server = RenderingServer::singleton();
    server.instance_set_visible(instance, false);
    server.instance_set_layer_mask(instance, layers);
    if is_visible {
        server.instance_set_visible(instance, true);
    }
}

/// Godot 4.4 interpolates a server instance by default, so it would streak in from the origin. Later versions leave
/// that to nodes, and have no such method.
pub(super) fn disable_interpolation(instance: Rid) {
    const METHOD: &str = "instance_set_interpolated";
    let mut server = RenderingServer::singleton();
    if server.has_method(METHOD) {
        server.call(METHOD, vslice![instance, false]);
    }
}

impl Proxy {
    /// It is hidden until it has a scenario and a transform.
    pub fn new(base: Rid) -> Self {
        let mut server = RenderingServer::singleton();
        let instance = server.instance_create();
        disable_interpolation(instance);
        server.instance_set_base(instance, base);
        server.instance_set_visible(instance, false);
        Self { instance, scenario: Rid::Invalid, transform: None }
    }

    /// Has it seen by the cameras that see `source`, from as far, and take light and cast shadows as that does.
    /// The source must be alive.
    pub fn imitate(&self, source: &Source) {
        let (mut server, instance) = (RenderingServer::singleton(), self.instance);
        set_layers(instance, source.layers(), self.transform.is_some());
        if let Kind::Cells(group) = &source.kind {
            server.instance_geometry_set_cast_shadows_setting(instance, group.tile.shadows);
        }
        let Some(node) = &source.geometry else { return };
        server.instance_geometry_set_transparency(instance, node.get_transparency());
        let shadows = EngineEnum::from_ord(node.get_cast_shadows_setting().ord());
        server.instance_geometry_set_cast_shadows_setting(instance, shadows);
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

    pub fn set_scenario(&mut self, scenario: Rid) {
        if std::mem::replace(&mut self.scenario, scenario) != scenario {
            RenderingServer::singleton().instance_set_scenario(self.instance, scenario);
        }
    }

    /// Shows it at `transform`, or hides it.
    pub fn place(&mut self, transform: Option<Affine3A>) {
        let (mut server, transform) = (RenderingServer::singleton(), transform.filter(Affine3A::is_finite));
        let before = std::mem::replace(&mut self.transform, transform);
        if before.is_some() != transform.is_some() {
            server.instance_set_visible(self.instance, transform.is_some());
        }
        if let Some(transform) = transform.filter(|_| before != transform) {
            server.instance_set_transform(self.instance, transform.to_engine());
        }
    }

    /// Replaces its mesh's bounds. As a new margin does, that makes lights redraw their shadows.
    pub fn set_bounds(&self, bounds: Aabb) {
        RenderingServer::singleton().instance_set_custom_aabb(self.instance, bounds);
    }

    /// Grows its bounds by `margin`, in the mesh's units. It also makes omni and spot lights redraw their shadows,
    /// which a changed uniform does not.
    pub fn set_margin(&self, margin: f32) {
        RenderingServer::singleton().instance_set_extra_visibility_margin(self.instance, margin);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}
