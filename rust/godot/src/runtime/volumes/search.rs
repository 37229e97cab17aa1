//! Finds the instances near a volume in the renderer's own spatial index, so that the size of a level costs nothing.

use std::sync::{Arc, Mutex, PoisonError};

use dissolve_core::volume::Volume;
use glam::Vec4;
use godot::classes::{RenderingServer, VisualInstance3D};
use godot::prelude::*;

use super::LEAD;
use crate::engine::connection::any_thread;
use crate::engine::convert::ToEngine;

#[derive(Default)]
pub(super) struct Search {
    /// The instance ids that the last query found.
    found: Arc<Mutex<Option<Vec<i64>>>>,
}

impl Search {
    /// With a render thread, the answer is that of an earlier frame, as waiting for it would stall that thread.
    pub fn near(
        &self,
        volumes: &[Volume],
        scenarios: &[Rid],
    ) -> impl Iterator<Item = Gd<VisualInstance3D>> + use<> {
        let boxes: Vec<Vec<Vec4>> =
            volumes.iter().map(|volume| volume.reach_planes(LEAD).collect()).collect();
        let (scenarios, result) = (scenarios.to_vec(), Arc::clone(&self.found));
        let query = move || {
            let mut ids: Vec<i64> = boxes.iter().flat_map(|planes| cull(planes, &scenarios)).collect();
            ids.sort_unstable();
            ids.dedup();
            *result.lock().unwrap_or_else(PoisonError::into_inner) = Some(ids);
        };
        let (mut server, last) =
            (RenderingServer::singleton(), || self.found.lock().unwrap_or_else(PoisonError::into_inner));
        if server.is_on_render_thread() || last().is_none() {
            query();
        } else {
            server.call_on_render_thread(&any_thread(query));
        }
        let ids = last().clone().unwrap_or_default().into_iter().filter_map(InstanceId::try_from_i64);
        ids.filter_map(|id| Gd::<VisualInstance3D>::try_from_instance_id(id).ok())
            .filter(|node| node.is_inside_tree())
    }
}

fn cull(planes: &[Vec4], scenarios: &[Rid]) -> Vec<i64> {
    let planes: Array<Plane> =
        planes.iter().map(|plane| Plane { normal: plane.truncate().to_engine(), d: plane.w }).collect();
    let in_scenario = |&scenario: &Rid| {
        RenderingServer::singleton().instances_cull_convex_ex(&planes).scenario(scenario).done().to_vec()
    };
    scenarios.iter().filter(|scenario| scenario.is_valid()).flat_map(in_scenario).collect()
}
