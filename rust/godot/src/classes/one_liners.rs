//! A surface-only effect, driven by a Tween.

use std::sync::atomic::Ordering;

use godot::classes::Tween;
use godot::classes::node::ProcessMode;
use godot::classes::tween::{EaseType, TransitionType, TweenPauseMode};
use godot::prelude::*;

use super::sim::DissolveSim;
use super::{DissolveController, DissolveEffect};
use crate::engine::connection::any_thread;
use crate::engine::scene_tree;
use crate::runtime::{self, Command, RunCommand, StartKind};

#[derive(Clone, Copy, PartialEq)]
pub enum OneLiner {
    Dissolve { free_when_done: bool },
    Materialize,
}

pub fn play(
    target: Variant,
    kind: OneLiner,
    duration: f64,
    edge_color: Color,
    edge_emission: f64,
) -> Option<Gd<Tween>> {
    // Bound to no node, as a bound tween dies with its node and would leave an `await` hanging.
    let mut tween = scene_tree()?.create_tween()?;
    // Called from another thread, it must not run before it is built and its effect has started.
    tween.pause();
    let sim = DissolveSim::shared();
    if sim.get_process_mode() == ProcessMode::ALWAYS {
        tween.set_pause_mode(TweenPauseMode::PROCESS);
    }
    let (from, to, ease) =
        if kind == OneLiner::Materialize { (1.0, 0.0, EaseType::OUT) } else { (0.0, 1.0, EaseType::IN_OUT) };

    // The effect's setters check and clamp the arguments.
    let mut effect = DissolveEffect::fitting();
    effect.set_name("one-liner");
    let spec = {
        let mut effect = effect.bind_mut();
        effect.set_duration(duration);
        effect.set_edge_color(edge_color);
        effect.set_edge_emission(edge_emission);
        effect.set_dots_enabled(false);
        effect.compile()
    };
    let duration = f64::from(spec.timing.duration);
    let (controller, handle) = DissolveController::create();
    let status = handle.status.clone();
    let start = sim.bind().start_command(handle, target, spec, StartKind::Tween(tween.clone(), from));

    // On the main thread, the effect has started by the time that the tween is built, and a failure can end it at once.
    let build = |tween: &mut Gd<Tween>| {
        let is_pointless = status.is_finished() || status.is_empty.load(Ordering::Relaxed);
        let mut tweener = tween.tween_property(
            &controller,
            "progress",
            &to.to_variant(),
            if is_pointless { 0.0 } else { duration },
        )?;
        tweener.set_trans(TransitionType::SINE);
        tweener.set_ease(ease);
        let (id, frees_target, keep) =
            (status.id, kind == OneLiner::Dissolve { free_when_done: true }, controller.to_variant());
        let finish =
            any_thread(move || runtime::submit(Command::Run(id, RunCommand::FinishTween { frees_target })));
        // Bound, so that the tween keeps the controller alive.
        tween.tween_callback(&finish.bind(&[keep]))
    };
    if godot::init::is_main_thread() {
        runtime::submit(start);
        build(&mut tween)?;
    } else {
        build(&mut tween)?;
        runtime::submit(start);
    }
    Some(tween)
}
