//! A surface-only effect, driven by a Tween.

use godot::classes::Tween;
use godot::classes::node::ProcessMode;
use godot::classes::tween::{EaseType, TransitionType, TweenPauseMode};
use godot::prelude::*;

use super::sim::{DissolveSim, scene_tree};
use super::{DissolveEffect, Settings};
use crate::report;
use crate::run::{Drive, Stage};

#[derive(Clone, Copy, PartialEq)]
pub enum OneLiner {
    Dissolve { free_when_done: bool },
    Materialize,
}

pub fn play(
    target: &Variant,
    kind: OneLiner,
    duration: f64,
    edge_color: Color,
    edge_emission: f64,
) -> Option<Gd<Tween>> {
    let sim = DissolveSim::shared();
    // Bound to no node, as a bound tween dies with its node and would leave an `await` hanging.
    let mut tween = scene_tree()?.create_tween()?;
    if sim.get_process_mode() == ProcessMode::ALWAYS {
        tween.set_pause_mode(TweenPauseMode::PROCESS);
    }
    let (from, to, ease) =
        if kind == OneLiner::Materialize { (1.0, 0.0, EaseType::OUT) } else { (0.0, 1.0, EaseType::IN_OUT) };

    // The effect's setters check and clamp the arguments.
    let mut effect = DissolveEffect::new_gd();
    effect.set_name("one-liner");
    let settings = {
        let mut effect = effect.bind_mut();
        effect.set_duration(duration);
        effect.set_edge_color(edge_color);
        effect.set_edge_emission(edge_emission);
        Settings { dots_enabled: false, hibernate_seconds: f32::INFINITY, ..effect.settings() }
    };
    let duration = f64::from(settings.duration);
    let controller = DissolveSim::start_with(sim, target, settings, (Drive::Manual, from));
    let node = report::node_in(target, "target").ok().filter(|_| !controller.bind().is_finished());
    let Some(node) = node else {
        tween.tween_interval(0.0);
        return Some(tween);
    };

    let can_draw = controller.bind().change(|stage, id| {
        stage.tie(id, tween.clone());
        stage.can_draw(id)
    });
    if !can_draw {
        report::warning(format!(
            "the target {} has nothing to draw, so its effect ends at once.",
            report::node_name(&node)
        ));
    }
    let mut tweener = tween.tween_property(
        &controller,
        "progress",
        &to.to_variant(),
        if can_draw { duration } else { 0.0 },
    )?;
    tweener.set_trans(TransitionType::SINE);
    tweener.set_ease(ease);
    let node = node.instance_id();
    tween.tween_callback(&Callable::from_fn("Dissolve", move |_| {
        // An effect that was stopped or taken over frees nothing.
        let has_completed = controller.bind().change(Stage::complete);
        if has_completed && kind == (OneLiner::Dissolve { free_when_done: true }) {
            Gd::<Node>::try_from_instance_id(node).into_iter().for_each(|mut node| node.queue_free());
        }
    }));
    Some(tween)
}
