//! `DissolvePlayer`: an effect placed in a scene.

mod playback;

use dissolve_core::fit::scale_for;
use dissolve_core::phase::Drive;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use self::playback::{Mode, Next, Playback};
use super::sim::DissolveSim;
use super::{DissolveController, DissolveEffect, hit_data};
use crate::engine::connection::defer;
use crate::engine::convert::ToEngine;
use crate::engine::{is_editor, report};
use crate::runtime::{self, RunCommand, StartKind};

/// Stores the progress that `autoplay` starts from, while `progress` follows an effect and is not stored.
const AUTOPLAY_PROGRESS: &str = "autoplay_progress";

/// An effect placed in a scene, to tune in the editor and to key in an [AnimationPlayer].
///
/// Add it as a child of what should dissolve, pick a preset, and drag [member progress]. Nothing of the preview is
/// saved with the scene, apart from [member progress] itself.
///
/// ```gdscript
/// var player := DissolvePlayer.new()
/// player.effect = DissolveEffect.preset("holy_banish")
/// $Enemy.add_child(player)
/// await player.play().finished
/// ```
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct DissolvePlayer {
    /// What dissolves. Without one, it is the player's parent.
    #[export]
    #[var(get, set)]
    target: PhantomVar<Option<Gd<Node3D>>>,
    /// Picking a name replaces [member effect] with a fresh copy of that preset. It is not stored, and reads empty.
    #[var(get, set, usage_flags = [EDITOR])]
    preset: PhantomVar<GString>,
    /// How it dissolves. Edits show at once. Without one, the shared sim's default is used.
    #[export]
    #[var(set)]
    effect: Option<Gd<DissolveEffect>>,
    /// The share of the target that is gone. Setting it holds the target there, and ends any playing. In the editor
    /// the dots hold still too, as they would be at that moment. In the game it follows the effect that plays.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(get, set)]
    progress: f64,
    /// Calls [method play] when the game starts; or [method play_backwards], if [member progress] is 1.
    #[export]
    autoplay: bool,
    /// Frees the target when [method play] or [method morph_to] has run to its end. Never in the editor.
    #[export]
    free_when_done: bool,

    /// Previews [method play] in the editor.
    #[export_tool_button(fn = |player: &mut Self| player.preview(Mode::Playing(Drive::Forwards)), name = "Play", icon = "Play")]
    preview_play: PhantomVar<Callable>,
    /// Previews [method play_backwards] in the editor.
    #[export_tool_button(fn = |player: &mut Self| player.preview(Mode::Playing(Drive::Backwards)), name = "Backwards", icon = "PlayBackwards")]
    preview_backwards: PhantomVar<Callable>,
    /// Previews both in turn, until it is stopped.
    #[export_tool_button(fn = |player: &mut Self| player.preview(Mode::Looping(Drive::Forwards)), name = "Ping-pong", icon = "PingPongLoop")]
    preview_ping_pong: PhantomVar<Callable>,
    /// Ends the preview, and goes back to [member progress].
    #[export_tool_button(fn = Self::stop_preview, name = "Stop", icon = "Stop")]
    preview_stop: PhantomVar<Callable>,

    target_id: Option<InstanceId>,
    playback: Playback,
    base: Base<Node>,
}

fn with_player(player: InstanceId, action: impl FnOnce(&mut DissolvePlayer)) {
    if let Ok(mut player) = Gd::<DissolvePlayer>::try_from_instance_id(player) {
        action(&mut player.bind_mut());
    }
}

#[godot_api]
impl DissolvePlayer {
    /// Fires once for each [method play], [method play_backwards] and [method morph_to], deferred, whatever ends it.
    /// `completed` is true only at its natural end. It also fires for one that a new call ends, so to wait for
    /// one call, await the controller that it returns.
    #[signal]
    fn finished(completed: bool);

    /// Fires once before each [signal finished], as [signal DissolveController.surface_finished] does.
    #[signal]
    fn surface_finished(completed: bool);

    /// Dissolves the target, from its present progress. Returns the effect's controller.
    ///
    /// ```gdscript
    /// await $Enemy/DissolvePlayer.play().finished
    /// ```
    #[func]
    fn play(&mut self) -> Gd<DissolveController> {
        self.start(Mode::Playing(Drive::Forwards))
    }

    /// Assembles the target, from its present progress or else from nothing. Returns the effect's controller.
    ///
    /// ```gdscript
    /// $Enemy/DissolvePlayer.play_backwards()
    /// ```
    #[func]
    fn play_backwards(&mut self) -> Gd<DissolveController> {
        self.start(Mode::Playing(Drive::Backwards))
    }

    /// Turns the target into `destination`, a [Node3D]. Returns the effect's controller.
    ///
    /// ```gdscript
    /// $Enemy/DissolvePlayer.morph_to($Statue)
    /// ```
    #[func]
    fn morph_to(&mut self, destination: Variant) -> Gd<DissolveController> {
        self.start_as(Mode::Morphing, StartKind::Morph(destination))
    }

    /// Burns a hole of `radius` metres where the target is nearest to `point` in the world, along `direction` if there is
    /// one, as [method DissolveSim.hit] does. Returns the controller of the effect that is on the target.
    ///
    /// ```gdscript
    /// $Enemy/DissolvePlayer.hit($Enemy.global_position + Vector3.UP, 0.1)
    /// ```
    #[func]
    fn hit(
        &mut self,
        point: Vector3,
        radius: f64,
        #[opt(default = Vector3::ZERO)] direction: Vector3,
    ) -> Gd<DissolveController> {
        DissolveController::hit(&self.subject(), hit_data::to_shot(point, radius, direction), || {
            self.progress = self.get_progress();
            self.start(Mode::Scrubbing)
        })
    }

    /// Ends the effect, restores the target, and sets [member progress] to 0.
    ///
    /// ```gdscript
    /// $Enemy/DissolvePlayer.progress = 0.5
    /// $Enemy/DissolvePlayer.stop()
    /// ```
    #[func]
    fn stop(&mut self) {
        self.playback.release();
        self.progress = 0.0;
    }

    #[func]
    fn get_target(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.target_id?).ok()
    }

    #[func]
    fn set_target(&mut self, value: Option<Gd<Node3D>>) {
        self.target_id = value.map(|node| node.instance_id());
        self.stop_preview();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn get_preset(&self) -> GString {
        GString::new()
    }

    #[func]
    fn set_preset(&mut self, value: GString) {
        // The inspector's undo sets the empty name, and restores the effect by the link below.
        if !value.is_empty() {
            self.set_effect(Some(DissolveEffect::preset(value)));
        }
    }

    #[func(rename = _get_linked_undo_properties)]
    fn linked_undo_properties(&self, property: GString, _value: Variant) -> PackedStringArray {
        (property == "preset").then(|| GString::from("effect")).into_iter().collect()
    }

    // For the editor's handles: the target's box at rest, and the scale that an effect fits to it with.
    #[func(gd_self, rename = _measure_target)]
    fn measure_target(this: Gd<Self>) -> VarDictionary {
        let target = this.bind().subject();
        let Some([min, max]) = runtime::rest_bounds(&target) else { return VarDictionary::new() };
        let bounds = Aabb::from_position_end(min.to_engine(), max.to_engine());
        vdict! { "box" => bounds, "scale" => scale_for(max - min) }
    }

    #[func(gd_self, rename = _on_finished)]
    fn on_finished(mut this: Gd<Self>, completed: bool, controller: InstanceId) {
        this.bind_mut().carry_on(controller, completed);
        this.signals().finished().emit(completed);
    }

    #[func(gd_self, rename = _on_surface_finished)]
    fn on_surface_finished(this: Gd<Self>, completed: bool, _controller: InstanceId) {
        this.signals().surface_finished().emit(completed);
    }

    #[func]
    fn set_effect(&mut self, value: Option<Gd<DissolveEffect>>) {
        self.effect = value;
        self.retune();
    }

    #[func]
    fn get_progress(&self) -> f64 {
        self.playback.live_progress().unwrap_or(self.progress)
    }

    #[func]
    fn set_progress(&mut self, value: f64) {
        let this = self.to_gd();
        super::effect::assign(&mut self.progress, value, (0.0, 1.0), || {
            format!("progress of {}", report::node_name(&this))
        });
        if value.is_finite() && self.base().is_node_ready() {
            self.scrub();
        }
    }
}

impl DissolvePlayer {
    fn subject(&self) -> Variant {
        if self.target_id.is_some() {
            self.get_target().to_variant()
        } else {
            self.base().get_parent().to_variant()
        }
    }

    /// Drops whatever plays, and shows `progress`.
    fn stop_preview(&mut self) {
        self.playback.release();
        self.scrub();
    }

    fn preview(&mut self, mode: Mode) {
        self.playback.release();
        self.start(mode);
    }

    fn scrub(&mut self) {
        if !(self.playback.mode == Mode::Scrubbing && self.playback.is_running()) {
            let has_target =
                report::node_in(&self.subject(), "target").is_ok_and(|target| target.is_inside_tree());
            let is_untouched = self.progress == 0.0 && self.playback.mode == Mode::Stopped;
            if is_untouched || !has_target || !self.base().is_inside_tree() {
                // A pooled target that it has dissolved must come back when progress is reset.
                if self.progress < 1.0 {
                    self.playback.release();
                }
                return;
            }
            self.start(Mode::Scrubbing);
        }
        self.playback.send(RunCommand::SetProgress(self.progress));
    }

    fn start(&mut self, mode: Mode) -> Gd<DissolveController> {
        // An untouched target would give a backwards play nothing to do.
        let is_backwards = matches!(mode, Mode::Playing(Drive::Backwards) | Mode::Looping(Drive::Backwards));
        if is_backwards && self.playback.mode == Mode::Scrubbing && self.progress == 0.0 {
            self.playback.release();
        }
        self.start_as(mode, mode.erosion(self.progress))
    }

    fn start_as(&mut self, mode: Mode, kind: StartKind) -> Gd<DissolveController> {
        self.listen_for_edits();
        let (target, player) = (self.subject(), self.to_gd().upcast());
        self.playback.start(mode, target, kind, self.effect.clone(), &player)
    }

    fn carry_on(&mut self, controller: InstanceId, completed: bool) {
        if !self.playback.has_controller(controller) {
            return;
        }
        match self.playback.mode.after_finishing(completed, is_editor(), self.free_when_done) {
            Next::Nothing => {}
            Next::Release => self.playback.release(),
            Next::Stop => self.stop(),
            Next::Scrub => self.stop_preview(),
            Next::Start(mode) => _ = self.start(mode),
            Next::FreeTarget => report::node_in(&self.subject(), "target")
                .into_iter()
                .for_each(|mut target| target.queue_free()),
        }
    }

    fn listen_for_edits(&mut self) {
        let id = self.base().instance_id();
        self.playback.listen_for_edits(self.effect.as_ref(), |id| with_player(id, Self::retune), id);
    }

    /// Gives what is running the effect's present settings.
    fn retune(&mut self) {
        if self.playback.is_running() {
            let spec = DissolveSim::shared().bind().compile(self.effect.clone());
            self.playback.send(RunCommand::Retune(Box::new(spec)));
            self.listen_for_edits();
        }
    }

    fn start_autoplay(&mut self) {
        if !matches!(self.playback.mode, Mode::Playing(_) | Mode::Morphing) {
            self.start(Mode::Playing(if self.progress >= 1.0 { Drive::Backwards } else { Drive::Forwards }));
        }
    }

    fn resume_scrubbing(&mut self) {
        if matches!(self.playback.mode, Mode::Stopped | Mode::Scrubbing) && !self.playback.is_running() {
            self.scrub();
        }
    }

    /// Deferred until the whole scene, and so the target, is ready; but still before its first frame.
    fn later(&self, action: fn(&mut Self)) {
        let id = self.base().instance_id();
        defer(move || with_player(id, action));
    }
}

#[godot_api]
impl INode for DissolvePlayer {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::READY if self.autoplay && !is_editor() => self.later(Self::start_autoplay),
            NodeNotification::ENTER_TREE | NodeNotification::EXTENSION_RELOADED => {
                self.later(Self::resume_scrubbing)
            }
            NodeNotification::EXIT_TREE if is_editor() || self.playback.mode == Mode::Scrubbing => {
                self.playback.release()
            }
            NodeNotification::PARENTED if is_editor() => self.base_mut().update_configuration_warnings(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        // A copy would be held for ever at the progress that the effect had reached.
        if property.property_name == "progress" && self.playback.live_progress().is_some() {
            property.usage = PropertyUsageFlags::EDITOR;
        }
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let stored = PropertyInfo {
            usage: PropertyUsageFlags::STORAGE,
            ..PropertyInfo::new_var::<f64>(AUTOPLAY_PROGRESS)
        };
        (self.autoplay && self.progress > 0.0 && self.playback.live_progress().is_some())
            .then_some(stored)
            .into_iter()
            .collect()
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        (property == AUTOPLAY_PROGRESS).then(|| self.progress.to_variant())
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let progress = value.try_to::<f64>().ok().filter(|_| property == AUTOPLAY_PROGRESS);
        progress.inspect(|&progress| self.set_progress(progress)).is_some()
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_drawn = |node: &Gd<Node>| node.is_class("VisualInstance3D") || node.is_class("GridMap");
        let warning = match report::node_in(&self.subject(), "target") {
            Err(_) => "There is nothing to dissolve. Make this node a child of a Node3D, or set its target.",
            Ok(target)
                if !target
                    .find_children_ex("*")
                    .owned(false)
                    .done()
                    .iter_shared()
                    .chain([target.clone().upcast()])
                    .any(|node| is_drawn(&node)) =>
            {
                "The target draws nothing. Put a mesh, CSG shape, sprite, label or GridMap under it."
            }
            Ok(_) => return PackedStringArray::new(),
        };
        [GString::from(warning)].into()
    }
}
