//! What an effect does besides drawing: a light, a sound, and taking its target's bodies out of play.

mod light;
mod sound;

use std::rc::Rc;

use dissolve_core::dots::Bounds;
use dissolve_core::phase::Phase;
use glam::Vec3;
use godot::prelude::*;

pub use self::light::{Light, Lights};
use self::sound::Sound;
pub use self::sound::Sounds;
use super::front::brightness_at;
use super::{Resources, Run, is_dissolved};
use crate::engine::is_editor;
use crate::physics::{Filter, NoCollision};
use crate::scene::{IGNORE_GROUP, is_boundary};

#[derive(Default)]
pub struct Cues {
    /// The next step starts the effect's sound.
    pub is_sound_due: bool,
    light: Option<Light>,
    sound: Option<Sound>,
}

impl Cues {
    pub fn has_sound(&self) -> bool {
        self.sound.is_some()
    }

    /// The targets of `run` must be present.
    pub fn follow(&mut self, run: &Run, resources: &Resources) {
        let (source, is_sound_due) = (run.source(), std::mem::take(&mut self.is_sound_due));
        let cues = &run.subjects()[0].spec.cues;
        if !resources.draws() || (cues.light.is_none() && cues.sound.is_none() && self.light.is_none()) {
            return;
        }
        // In the middle of a morph, neither end has an edge.
        let brightness = source.front.brightness().max(brightness_at(run.clock.progress as f32));
        self.light = cues.light.filter(|_| brightness > 0.0).and_then(|spec| {
            let light = self.light.take().or_else(|| resources.lights.take())?;
            light.show(spec, brightness, run.front_position(), &source.target);
            Some(light)
        });
        if let Some(spec) = cues.sound.as_ref().filter(|_| is_sound_due && !is_editor()) {
            self.sound =
                resources.sounds.play(spec, &source.target.root, run.front_position(), run.sim.node());
        }
        self.sound.take_if(|_| run.phase != Phase::Running);
        self.sound.iter().for_each(|sound| sound.follow(|| run.front_position()));
    }
}

/// Takes the bodies of `root`, which is within a ball, out of play. So it does with a body that draws nothing else.
pub fn disable_collision(
    root: &Gd<Node3D>,
    (centre, radius): (Vec3, f32),
    resources: &Resources,
) -> Rc<NoCollision> {
    let (ignore_group, mut nodes, mut left) =
        (StringName::from(IGNORE_GROUP), Vec::new(), vec![root.clone().upcast::<Node>()]);
    while let Some(node) = left.pop() {
        left.extend(node.get_children().iter_shared().filter(|child| !is_boundary(child, &ignore_group)));
        nodes.push(node);
    }
    nodes.extend(Filter { mask: 0, target: root.instance_id(), is_dissolved }.emptied_body());
    resources.physics.disable(root, nodes, Bounds::around([centre]).grown(radius))
}
