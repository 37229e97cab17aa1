//! The sounds of effects. Each is played from its target's viewport, so that it outlasts the target.

use std::cell::RefCell;

use glam::Vec3;
use godot::classes::AudioStreamPlayer3D;
use godot::classes::node::InternalMode;
use godot::prelude::*;

use crate::engine::convert::ToEngine;
use crate::spec::SoundSpec;

/// Beyond this many, the oldest stops.
const MAX_SOUNDS: usize = 16;
/// How long a stream that gives no length plays on after its effect.
const UNKNOWN_SECONDS: f64 = 5.0;
const FADE_SECONDS: f64 = 0.25;

#[derive(Default)]
pub struct Sounds(RefCell<Vec<InstanceId>>);

/// On drop it plays out where it is, and a loop fades at once.
pub(super) struct Sound(InstanceId);

fn player_of(id: InstanceId) -> Option<Gd<AudioStreamPlayer3D>> {
    Gd::<AudioStreamPlayer3D>::try_from_instance_id(id).ok().filter(|player| !player.is_queued_for_deletion())
}

impl Sounds {
    /// It pauses when its `sim` does.
    pub(super) fn play(
        &self,
        spec: &SoundSpec,
        target: &Node3D,
        position: Vec3,
        sim: Option<Gd<Node>>,
    ) -> Option<Sound> {
        let (mut viewport, surplus) =
            (target.get_viewport()?, (self.in_use() + 1).saturating_sub(MAX_SOUNDS));
        self.0.borrow_mut().drain(..surplus).filter_map(player_of).for_each(|mut oldest| oldest.queue_free());
        let mut player = AudioStreamPlayer3D::new_alloc();
        player.set_stream(&spec.stream);
        player.set_volume_db(spec.volume_db);
        player.set_bus(&spec.bus);
        sim.into_iter().for_each(|sim| player.set_process_mode(sim.get_process_mode()));
        let free = player.callable("queue_free");
        player.connect("finished", &free);
        viewport.add_child_ex(&player).internal(InternalMode::BACK).done();
        let sound = Sound(player.instance_id());
        sound.follow(|| position);
        player.play();
        self.0.borrow_mut().push(sound.0);
        Some(sound)
    }

    pub fn in_use(&self) -> usize {
        self.0.borrow_mut().retain(|&id| player_of(id).is_some());
        self.0.borrow().len()
    }
}

impl Sound {
    pub fn follow(&self, position: impl FnOnce() -> Vec3) {
        let Some(mut player) = player_of(self.0) else { return };
        Some(position())
            .filter(|at| at.is_finite())
            .into_iter()
            .for_each(|at| player.set_position(at.to_engine()));
    }
}

impl Drop for Sound {
    fn drop(&mut self) {
        let Some(mut player) = player_of(self.0) else { return };
        if !player.is_inside_tree() {
            return player.queue_free();
        }
        let left = player.get_stream().map_or(0.0, |stream| match stream.get_length() {
            _ if ["loop", "loop_mode"].iter().any(|&name| stream.get(name).booleanize()) => 0.0,
            ..=0.0 => UNKNOWN_SECONDS,
            length => length - f64::from(player.get_playback_position()),
        });
        let Some(mut tween) = player.create_tween() else { return };
        tween.set_ignore_time_scale();
        tween.tween_interval(left.max(0.0));
        tween.tween_property(&player, "volume_db", &(-80.0).to_variant(), FADE_SECONDS);
        tween.tween_callback(&player.callable("queue_free"));
    }
}
