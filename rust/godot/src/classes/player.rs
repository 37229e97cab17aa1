//! `DissolvePlayer`: an effect placed in a scene.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo};

use super::sim::{DissolveSim, holder_of};
use super::{DissolveController, DissolveEffect};
use crate::connection::{Connection, any_thread, defer};
use crate::report;
use crate::run::Drive;

/// What a player is doing.
#[derive(Clone, Copy, Default, PartialEq)]
enum Doing {
    #[default]
    Nothing,
    /// Holding the target at `progress`.
    Scrubbing,
    Playing(Drive),
    /// The editor's preview, there and back for ever.
    Bouncing(Drive),
    Morphing,
}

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
    #[export_tool_button(fn = |player: &mut Self| player.preview(Doing::Playing(Drive::Forwards)), name = "Play", icon = "Play")]
    preview_play: PhantomVar<Callable>,
    /// Previews [method play_backwards] in the editor.
    #[export_tool_button(fn = |player: &mut Self| player.preview(Doing::Playing(Drive::Backwards)), name = "Backwards", icon = "PlayBackwards")]
    preview_backwards: PhantomVar<Callable>,
    /// Previews both in turn, until it is stopped.
    #[export_tool_button(fn = |player: &mut Self| player.preview(Doing::Bouncing(Drive::Forwards)), name = "Ping-pong", icon = "PingPongLoop")]
    preview_ping_pong: PhantomVar<Callable>,
    /// Ends the preview, and goes back to [member progress].
    #[export_tool_button(fn = Self::hold, name = "Stop", icon = "Stop")]
    preview_stop: PhantomVar<Callable>,

    target_id: Option<InstanceId>,
    doing: Doing,
    controller: Option<Gd<DissolveController>>,
    /// Listens to the effect and its gradient.
    edits: Vec<Connection>,
    base: Base<Node>,
}

fn in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

fn later(player: InstanceId, action: impl Fn(&mut DissolvePlayer) + 'static) {
    defer(move || {
        Gd::<DissolvePlayer>::try_from_instance_id(player)
            .into_iter()
            .for_each(|mut player| action(&mut player.bind_mut()))
    });
}

#[godot_api]
impl DissolvePlayer {
    /// Fires once for each [method play], [method play_backwards] and [method morph_to], deferred, whatever ends it.
    /// `completed` is true only at its natural end. It also fires for one that a new call ends, so to wait for
    /// one call, await the controller that it returns.
    #[signal]
    fn finished(completed: bool);

    /// Dissolves the target, from its present progress. Returns the effect's controller.
    ///
    /// ```gdscript
    /// await $Enemy/DissolvePlayer.play().finished
    /// ```
    #[func]
    fn play(&mut self) -> Gd<DissolveController> {
        self.start(Doing::Playing(Drive::Forwards))
    }

    /// Assembles the target, from its present progress or else from nothing. Returns the effect's controller.
    ///
    /// ```gdscript
    /// $Enemy/DissolvePlayer.play_backwards()
    /// ```
    #[func]
    fn play_backwards(&mut self) -> Gd<DissolveController> {
        self.start(Doing::Playing(Drive::Backwards))
    }

    /// Turns the target into `destination`, a [Node3D]. Returns the effect's controller.
    ///
    /// ```gdscript
    /// $Enemy/DissolvePlayer.morph_to($Statue)
    /// ```
    #[func]
    fn morph_to(&mut self, destination: Variant) -> Gd<DissolveController> {
        let controller =
            DissolveSim::morph(DissolveSim::shared(), self.subject(), destination, self.effect.clone());
        self.adopt(controller, Doing::Morphing)
    }

    /// Ends the effect, restores the target, and sets [member progress] to 0.
    ///
    /// ```gdscript
    /// $Enemy/DissolvePlayer.progress = 0.5
    /// $Enemy/DissolvePlayer.stop()
    /// ```
    #[func]
    fn stop(&mut self) {
        self.release();
        self.progress = 0.0;
    }

    #[func]
    fn get_target(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.target_id?).ok()
    }

    #[func]
    fn set_target(&mut self, value: Option<Gd<Node3D>>) {
        self.target_id = value.map(|node| node.instance_id());
        self.hold();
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

    #[func(gd_self, rename = _on_finished)]
    fn on_finished(mut this: Gd<Self>, completed: bool, controller: InstanceId) {
        this.bind_mut().carry_on(controller, completed);
        this.signals().finished().emit(completed);
    }

    #[func]
    fn set_effect(&mut self, value: Option<Gd<DissolveEffect>>) {
        self.effect = value;
        self.restart();
    }

    #[func]
    fn get_progress(&self) -> f64 {
        // A preview must not reach the saved scene.
        let playing = self.controller.as_ref().filter(|_| !in_editor() && self.doing != Doing::Scrubbing);
        let is_restored = || {
            report::node_in(&self.subject(), "target")
                .is_ok_and(|target| holder_of(target.instance_id()).is_none())
        };
        playing.map_or(
            self.progress,
            |controller| if is_restored() { 0.0 } else { controller.bind().get_progress() },
        )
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

    fn can_start(&self) -> bool {
        self.base().is_inside_tree() && report::target_in(&self.subject(), "target").is_ok()
    }

    fn is_running(&self) -> bool {
        self.controller.as_ref().is_some_and(|controller| !controller.bind().is_finished())
    }

    fn release(&mut self) {
        self.controller.take().into_iter().for_each(|controller| controller.bind().stop());
        (self.doing, self.edits) = (Doing::Nothing, Vec::new());
    }

    /// Drops whatever plays, and shows `progress`.
    fn hold(&mut self) {
        self.release();
        self.scrub();
    }

    fn scrub(&mut self) {
        if !(self.doing == Doing::Scrubbing && self.is_running()) {
            if (self.progress == 0.0 && self.controller.is_none()) || !self.can_start() {
                // Or a target that it has dissolved would stay so, whatever the new progress.
                if self.progress < 1.0 {
                    self.release();
                }
                return;
            }
            self.start(Doing::Scrubbing);
        }
        self.controller.iter_mut().for_each(|controller| controller.bind_mut().set_progress(self.progress));
    }

    fn preview(&mut self, doing: Doing) {
        self.release();
        self.start(doing);
    }

    fn start(&mut self, doing: Doing) -> Gd<DissolveController> {
        let course = match doing {
            Doing::Playing(Drive::Backwards) | Doing::Bouncing(Drive::Backwards) => (Drive::Backwards, 1.0),
            Doing::Playing(drive) | Doing::Bouncing(drive) => (drive, 0.0),
            _ => (if in_editor() { Drive::Frozen } else { Drive::Manual }, self.progress),
        };
        // An untouched target would give a backwards play nothing to do.
        if self.doing == Doing::Scrubbing && self.progress == 0.0 {
            self.release();
        }
        self.adopt(
            DissolveSim::start(DissolveSim::shared(), &self.subject(), self.effect.clone(), course),
            doing,
        )
    }

    fn adopt(&mut self, controller: Gd<DissolveController>, doing: Doing) -> Gd<DissolveController> {
        (self.controller, self.doing) = (Some(controller.clone()), doing);
        self.listen_for_edits();
        if doing != Doing::Scrubbing {
            let on_finished = self.base().callable("_on_finished").bind(vslice![controller.instance_id()]);
            controller.clone().connect("finished", &on_finished);
        }
        controller
    }

    fn carry_on(&mut self, controller: InstanceId, completed: bool) {
        if self.controller.as_ref().map(Gd::instance_id) != Some(controller) {
            return;
        }
        match self.doing {
            _ if !completed && in_editor() => self.release(),
            _ if !completed => self.stop(),
            Doing::Bouncing(Drive::Forwards) => drop(self.start(Doing::Bouncing(Drive::Backwards))),
            Doing::Bouncing(_) => drop(self.start(Doing::Bouncing(Drive::Forwards))),
            _ if in_editor() => self.hold(),
            Doing::Playing(Drive::Forwards) | Doing::Morphing if self.free_when_done => {
                report::node_in(&self.subject(), "target")
                    .into_iter()
                    .for_each(|mut target| target.queue_free());
            }
            _ => {}
        }
    }

    fn listen_for_edits(&mut self) {
        let (id, is_due) = (self.base().instance_id(), Arc::new(AtomicBool::new(false)));
        let gradient = self.effect.as_ref().and_then(|effect| effect.bind().settings().edge_gradient);
        let resources =
            self.effect.clone().map(Gd::upcast::<Resource>).into_iter().chain(gradient.map(Gd::upcast));
        let listen = |resource: Gd<Resource>| {
            let is_due = Arc::clone(&is_due);
            // Several edits in one frame restart it once.
            Connection::new(&resource, "changed", move || {
                if !is_due.swap(true, Ordering::Relaxed) {
                    any_thread(move || later(id, Self::restart)).call_deferred(&[]);
                }
            })
        };
        self.edits = resources.map(listen).collect();
    }

    /// Gives what is running the effect's present settings.
    fn restart(&mut self) {
        let Some(controller) = self.controller.clone().filter(|_| self.is_running()) else { return };
        let settings = DissolveSim::shared().bind().settings_of(self.effect.clone());
        controller.bind().change(|stage, id| stage.retune(id, settings));
        self.listen_for_edits();
    }
}

#[godot_api]
impl INode for DissolvePlayer {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            // Deferred until the whole scene, and so the target, is ready; but still before its first frame.
            NodeNotification::READY if self.autoplay && !in_editor() => {
                later(self.base().instance_id(), |player| {
                    let drive = if player.progress >= 1.0 { Drive::Backwards } else { Drive::Forwards };
                    if !matches!(player.doing, Doing::Playing(_) | Doing::Morphing) {
                        player.start(Doing::Playing(drive));
                    }
                })
            }
            NodeNotification::ENTER_TREE | NodeNotification::EXTENSION_RELOADED => {
                later(self.base().instance_id(), |player| {
                    if player.doing == Doing::Nothing
                        || (player.doing == Doing::Scrubbing && !player.is_running())
                    {
                        player.scrub();
                    }
                })
            }
            NodeNotification::EXIT_TREE if in_editor() || self.doing == Doing::Scrubbing => self.release(),
            NodeNotification::PARENTED if in_editor() => self.base_mut().update_configuration_warnings(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "preset" && in_editor() {
            property.hint_info.hint = PropertyHint::ENUM;
            property.hint_info.hint_string = GString::from(",").join(&DissolveEffect::get_preset_names());
        }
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
