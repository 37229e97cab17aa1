//! Draws an effect's shaders for a few frames, too small to see, so that its first real frame compiles nothing.

use dissolve_core::dots::Bounds;
use glam::{Affine3A, Vec3};
use godot::classes::RenderingServer;
use godot::prelude::*;

use super::claims::place;
use super::cues::Light;
use super::layers::{Solids, render_settings, sample_request, shard_model};
use super::{Context, Resources, Subject};
use crate::clouds::{DotRenderer, Renderer};
use crate::engine::scenario_of;
use crate::scene::{Change, Kind, Part};
use crate::surface::{Materials, PartProxy, SpotQuery};

/// The first finds the shaders; the rest let every pass draw them.
const FRAMES: u32 = 4;
const SCALE: f32 = 1e-5;

pub struct Prewarm {
    /// Each with its proxy, once it has found its shaders.
    parts: Vec<(Option<PartProxy>, Materials)>,
    dots: Vec<DotRenderer>,
    shards: Option<Renderer>,
    queries: Vec<SpotQuery>,
    _light: Option<Light>,
    subject: Subject,
    frames_left: u32,
}

impl Prewarm {
    /// Samples and cuts shards at once. `None` on a headless server, which has nothing to draw.
    pub fn new(subject: Subject, cx: Context) -> Option<Self> {
        let (spec, section, resources) = (&subject.spec, subject.target.main(), cx.resources);
        let mut queries = Vec::new();
        for index in 0..spec.layers.len() {
            let request = sample_request(spec, index, cx.sim.budget.capacity());
            queries.extend(resources.query(&section.sample(request, &resources.workers).wait(), section));
        }
        let shards = shard_model(&subject, section, resources).and_then(|model| {
            model.wait();
            let mut tries =
                std::iter::repeat_with(|| Solids::new(&subject, section, Some(&model), true, resources));
            tries.find_map(|solids| solids)?.map(|solids| solids.renderer)
        });
        if !resources.draws() {
            return None;
        }
        subject.front.cut.set_gone(1.0);
        let materials = |part: &Part| {
            let cuts = vec![place(&subject.front.cut, section, part, true)];
            (
                None,
                Materials::new(
                    part.looks.iter().map(Vec::as_slice),
                    cuts,
                    part.source.is_multimesh(),
                    &resources.materials,
                ),
            )
        };
        let dots = spec.layers.iter().map(|layer| {
            let look = Some(resources.dot_look(&layer.look, None));
            DotRenderer::new(0, 0.0, look, render_settings(&subject, section), &cx.sim.pool)
        });
        // Compatibility has further shaders for whatever an omni light reaches.
        let light = spec.cues.light.and_then(|spec| {
            resources
                .lights
                .take()
                .inspect(|light| light.show(spec, SCALE, subject.front.centre(), &subject.target))
        });
        Some(Self {
            _light: light,
            parts: section.parts.iter().map(materials).collect(),
            dots: dots.collect(),
            shards,
            queries,
            frames_left: FRAMES,
            subject,
        })
    }

    /// Runs before each frame is drawn. Says whether it goes on.
    pub fn refresh(&mut self, resources: &Resources) -> bool {
        if !self.subject.target.is_present()
            || self.subject.target.update(&resources.assets) != Change::Nothing
        {
            return false;
        }
        let (centre, extent) = (self.subject.front.centre(), self.subject.front.extent());
        for ((proxy, materials), part) in self.parts.iter_mut().zip(&self.subject.target.main().parts) {
            materials.refresh(None, &resources.materials);
            if proxy.is_none() && materials.is_ready() && !part.looks.is_empty() {
                *proxy = Some(speck(part, materials, centre, extent, resources));
            }
        }
        let (bounds, target) = (Bounds { min: centre - extent, max: centre + extent }, &self.subject.target);
        self.dots.iter_mut().for_each(|dots| dots.prewarm(bounds));
        if let Some(renderer) = &mut self.shards {
            renderer.shards_mut().into_iter().for_each(|shards| shards.prewarm(bounds));
            renderer.follow(target.main(), scenario_of(&target.root), |_| Vec::new(), &resources.materials);
            renderer.refresh(&resources.materials);
        }
        self.queries.iter_mut().for_each(|query| query.submit(&resources.materials.originals));
        self.frames_left -= 1;
        self.frames_left > 0
    }
}

fn speck(part: &Part, materials: &Materials, centre: Vec3, extent: Vec3, resources: &Resources) -> PartProxy {
    let (mut server, mut speck) =
        (RenderingServer::singleton(), PartProxy::new(&part.source, materials, &resources.assets));
    // A skinned mesh has a pipeline of its own.
    if let Kind::Mesh(node) = &part.source.kind
        && let Some(skin) = node.get_skin_reference()
    {
        server.instance_attach_skeleton(speck.proxy.instance, skin.get_skeleton());
    }
    server.instance_set_ignore_culling(speck.proxy.instance, true);
    // As wide as the target, to be under the same lights.
    speck.proxy.set_margin(extent.length() / 2.0 / SCALE);
    speck.proxy.set_scenario(scenario_of(&part.source.node));
    speck.proxy.place(Some(Affine3A::from_translation(centre) * Affine3A::from_scale(Vec3::splat(SCALE))));
    speck
}
