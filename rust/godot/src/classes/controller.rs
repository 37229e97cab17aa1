//! `DissolveController`: the handle on one effect.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use godot::classes::{ShaderMaterial, Tween};
use godot::prelude::*;

use super::hit_data;
use super::one_liners::{self, OneLiner};
use crate::engine::convert::{ToCore, ToEngine, color};
use crate::engine::report;
use crate::run::{Aim, Handle, Shot, Status, controller_of};
use crate::runtime::{self, Command, RunCommand};

/// The handle on one effect, and the two one-liners.
///
/// [DissolveSim]'s methods return one. It is safe to keep and to call for ever, and the effect runs on if you
/// drop it.
///
/// ```gdscript
/// DissolveController.dissolve_object($Enemy)
/// ```
#[derive(GodotClass)]
#[class(base = RefCounted, init, tool)]
pub struct DissolveController {
    /// The share of the surface that is gone, from 0 to 1; in a morph, how far along it is. It can be set and
    /// tweened. An effect on a timer carries on from the new value.
    #[var(get, set)]
    progress: PhantomVar<f64>,

    /// One that no sim has made, as after the editor reloads the library, counts as finished.
    status: Arc<Status>,
    base: Base<RefCounted>,
}

#[godot_api]
impl DissolveController {
    /// Fires exactly once, deferred, whatever ends the effect. `completed` is true only at its natural end.
    #[signal]
    pub fn finished(completed: bool);

    /// Fires exactly once, deferred, when the surface has gone or closed, without waiting for the last dot. Under `erode`
    /// that is when progress first reaches 1. If the effect ends sooner, it fires with `false`, just before [signal finished].
    ///
    /// ```gdscript
    /// await DissolveSim.shared().play($Hero, DissolveEffect.preset("thanos_snap")).surface_finished
    /// $Hero.position += Vector3(5, 0, 0)
    /// ```
    #[signal]
    fn surface_finished(completed: bool);

    /// Burns away the surface of `target`, a [Node3D], and then frees it or leaves it hidden. The tween can be
    /// awaited or added to; killing it restores the target.
    ///
    /// ```gdscript
    /// await DissolveController.dissolve_object($Enemy, 0.8, Color.CYAN).finished
    /// ```
    #[func]
    fn dissolve_object(
        target: Variant,
        #[opt(default = 1.2)] duration: f64,
        #[opt(default = Color::from_rgb(1.0, 0.55, 0.1))] edge_color: Color,
        #[opt(default = 6.0)] edge_emission: f64,
        #[opt(default = true)] free_when_done: bool,
    ) -> Option<Gd<Tween>> {
        one_liners::play(target, OneLiner::Dissolve { free_when_done }, duration, edge_color, edge_emission)
    }

    /// Closes the surface of `target`, a [Node3D], out of nothing. It is hidden from this call on, and ends restored.
    ///
    /// ```gdscript
    /// await DissolveController.materialize_object($Hero).finished
    /// ```
    #[func]
    fn materialize_object(
        target: Variant,
        #[opt(default = 1.0)] duration: f64,
        #[opt(default = Color::from_rgb(0.55, 0.85, 1.0))] edge_color: Color,
        #[opt(default = 6.0)] edge_emission: f64,
    ) -> Option<Gd<Tween>> {
        one_liners::play(target, OneLiner::Materialize, duration, edge_color, edge_emission)
    }

    /// Ends the effect, removes its dots and chunks, and shows all that it hid, even if it has already finished.
    /// It does nothing once another effect has taken the target over.
    ///
    /// ```gdscript
    /// var effect := DissolveSim.shared().play($Enemy, null)
    /// effect.stop()
    /// ```
    #[func]
    pub fn stop(&self) {
        self.send(RunCommand::Stop);
    }

    /// Whether the effect has ended. It is true at once, before [signal finished] fires.
    ///
    /// ```gdscript
    /// var effect := DissolveSim.shared().play($Enemy, null)
    /// if not effect.is_finished():
    ///     await effect.finished
    /// ```
    #[func]
    pub fn is_finished(&self) -> bool {
        self.status.is_finished()
    }

    /// Whether [signal surface_finished] has fired, or is about to.
    ///
    /// ```gdscript
    /// var effect := DissolveSim.shared().play($Enemy, null)
    /// if not effect.is_surface_finished():
    ///     await effect.surface_finished
    /// ```
    #[func]
    fn is_surface_finished(&self) -> bool {
        self.status.is_surface_finished()
    }

    /// Calls `callable`, deferred and with no arguments, each time that progress reaches or passes `progress`, either way
    /// and however long the frame. Returns the controller.
    ///
    /// ```gdscript
    /// DissolveSim.shared().play($Enemy, null).on_progress(0.5, func() -> void: print("half gone"))
    /// ```
    #[func]
    fn on_progress(&self, progress: f64, callable: Callable) -> Gd<Self> {
        if !(0.0..=1.0).contains(&progress) {
            report::error(format!(
                "progress never crosses {progress}, which is not from 0 to 1, so the mark is ignored."
            ));
        } else if !callable.is_valid() {
            report::error(format!(
                "the callable {callable} is not valid, so the mark at {progress} is ignored."
            ));
        } else {
            self.send(RunCommand::AddMark(progress, callable));
        }
        self.to_gd()
    }

    /// The middle of the surface that is going now, in the world; or at progress 0, the newest hit. Once the effect has
    /// ended it is the target's position.
    ///
    /// ```gdscript
    /// var effect := DissolveSim.shared().play($Enemy, DissolveEffect.preset("teleport_sweep"))
    /// await get_tree().create_timer(0.3).timeout
    /// print(effect.get_front_position())
    /// ```
    #[func]
    fn get_front_position(&self) -> Vector3 {
        let of_target = || {
            let target = Gd::<Node3D>::try_from_instance_id(*self.status.target.get()?).ok()?;
            (godot::init::is_main_thread() && target.is_inside_tree()).then(|| target.get_global_position())
        };
        runtime::front_position(self.status.id)
            .map(ToEngine::to_engine)
            .or_else(of_target)
            .unwrap_or_default()
    }

    /// Whether the target's surface is gone where it is nearest to `world_point`. Patterns, volumes, hits and nested effects
    /// all count. Once the effect has ended, it says whether the target is dissolved.
    ///
    /// ```gdscript
    /// var wall := DissolveSim.shared().hit($Wall, $Wall.global_position + Vector3.BACK, 0.3, null)
    /// print(wall.is_gone_at($Wall.global_position + Vector3.BACK))
    /// ```
    #[func]
    fn is_gone_at(&self, world_point: Vector3) -> bool {
        if !world_point.is_finite() {
            report::error(format!("the point {world_point} is not finite, so nothing is gone there."));
            return false;
        }
        runtime::is_gone_at(self.status.id, world_point.to_core().clamp_length_max(1e7))
            .unwrap_or_else(|| self.status.target.get().is_some_and(|&target| runtime::is_dissolved(target)))
    }

    /// The target's hits, oldest first, as data that JSON and RPCs can carry. Each has the path of its `part`, its
    /// `position` on that at rest as three numbers, and its `radius` and `age`.
    ///
    /// ```gdscript
    /// var boss := DissolveSim.shared().hit($Enemy, $Enemy.global_position, 0.1, null)
    /// print(JSON.stringify(boss.get_hits()))
    /// ```
    #[func]
    fn get_hits(&self) -> Array<VarDictionary> {
        runtime::hits(self.status.id).into_iter().map(hit_data::to_data).collect()
    }

    /// Replaces the target's hits with `hits`, an array like that of [method get_hits]. One with no `age` has cooled.
    /// Bad data gets an error, and changes nothing.
    ///
    /// ```gdscript
    /// var saved := [{"part": ".", "position": [0, 0, 0.5], "radius": 0.1}]
    /// DissolveSim.shared().erode($Enemy, DissolveEffect.preset("wound")).set_hits(saved)
    /// ```
    #[func]
    fn set_hits(&self, hits: Variant) {
        match hit_data::from_data(&hits) {
            Ok(hits) if !hits.is_empty() && !self.status.holds_a_target() => report::warning(
                "this controller's effect is over, so its target gets no hits. Start an `erode`.",
            ),
            Ok(hits) => self.send(RunCommand::SetHits(hits)),
            Err(cause) => report::error(format!("{cause}, so the hits stay as they are.")),
        }
    }

    /// Whether an `erode` has given back its dots and shows the real target. Progress above 0 wakes it.
    ///
    /// ```gdscript
    /// print(DissolveSim.shared().erode($Wall, null).is_hibernating())
    /// ```
    #[func]
    fn is_hibernating(&self) -> bool {
        self.status.is_hibernating.load(Ordering::Relaxed)
    }

    /// Makes this effect spread from `point` in the world, such as a bullet's hit, whatever its pattern.
    /// Returns the controller.
    ///
    /// ```gdscript
    /// await DissolveSim.shared().play($Enemy, null).from_point($Enemy.global_position + Vector3.UP).finished
    /// ```
    #[func(rename = from_point)]
    fn spread_from(&self, point: Vector3) -> Gd<Self> {
        self.aim(point, Aim::From)
    }

    /// Makes this effect sweep in `direction` in the world, whatever its pattern. Returns the controller.
    ///
    /// ```gdscript
    /// DissolveSim.shared().play($Enemy, null).along($Hero.global_position.direction_to($Enemy.global_position))
    /// ```
    #[func]
    fn along(&self, direction: Vector3) -> Gd<Self> {
        self.aim(direction, Aim::Along)
    }

    /// Sends this effect's dots to `attractor`, a [Node3D]. They reach it before they fade, however far or fast it is,
    /// and sooner with more [member DissolveEffect.attraction_strength]. Returns the controller.
    ///
    /// ```gdscript
    /// DissolveSim.shared().play($Enemy, DissolveEffect.preset("soul_drain")).toward($Hero)
    /// ```
    #[func]
    fn toward(&self, attractor: Variant) -> Gd<Self> {
        match report::node_in(&attractor, "attractor") {
            Ok(node) => self.send(RunCommand::Attract(node.instance_id())),
            Err(cause) => report::error(format!("{cause}, so it is ignored.")),
        }
        self.to_gd()
    }

    /// The materials that draw the target while it is cut, one for each pass of each surface. They get their shaders
    /// just before the first frame is drawn. Empty while it is not cut, and on a headless server.
    ///
    /// ```gdscript
    /// for material in DissolveSim.shared().erode($Wall, null).get_materials():
    ///     print(material)
    /// ```
    #[func]
    fn get_materials(&self) -> Array<Gd<ShaderMaterial>> {
        runtime::materials(self.status.id).into_iter().collect()
    }

    /// The centres of the visible dots, in the world, as of the last step.
    ///
    /// ```gdscript
    /// var effect := DissolveSim.shared().play($Enemy, null)
    /// await get_tree().create_timer(0.5).timeout
    /// print(effect.get_dot_positions().size())
    /// ```
    #[func]
    fn get_dot_positions(&self) -> PackedVector3Array {
        let dots = runtime::dots("get_dot_positions", self.status.id);
        dots.into_iter().map(|dot| Vector3::from_array(dot.position)).collect::<Vec<_>>().into()
    }

    /// The sRGB colours of the visible dots, without their glow, in the order of [method get_dot_positions].
    ///
    /// ```gdscript
    /// var effect := DissolveSim.shared().play($Enemy, null)
    /// await get_tree().create_timer(0.5).timeout
    /// print(effect.get_dot_colors().slice(0, 3))
    /// ```
    #[func]
    fn get_dot_colors(&self) -> PackedColorArray {
        runtime::dots("get_dot_colors", self.status.id)
            .into_iter()
            .map(|dot| color(dot.srgb()))
            .collect::<Vec<_>>()
            .into()
    }

    /// The middles of the chunks or shards that are drawn, in the world, as of the last step.
    ///
    /// ```gdscript
    /// var effect := DissolveSim.shared().play($Enemy, DissolveEffect.preset("shatter"))
    /// await get_tree().create_timer(0.5).timeout
    /// print(effect.get_chunk_positions().size())
    /// ```
    #[func]
    fn get_chunk_positions(&self) -> PackedVector3Array {
        runtime::chunk_positions(self.status.id).into_iter().map(ToEngine::to_engine).collect()
    }

    // Called by name and given the controller, so that the deferred call keeps it alive and survives a reload.
    #[func(rename = _emit)]
    fn emit(mut controller: Gd<Self>, signal: GString, completed: bool) {
        controller.emit_signal(&StringName::from(&signal), vslice![completed]);
    }

    #[func]
    pub fn get_progress(&self) -> f64 {
        self.status.progress()
    }

    #[func]
    pub fn set_progress(&mut self, value: f64) {
        if !value.is_finite() {
            return report::error(format!(
                "the progress of an effect cannot be {value}, which is not finite; it keeps its value."
            ));
        }
        if !self.is_finished() {
            let (id, progress) = (self.status.id, value.clamp(0.0, 1.0));
            // From another thread, it reads back at once, though the effect follows only later.
            self.status.set_progress(progress);
            let _allows_reentry = self.base_mut();
            runtime::submit(Command::Run(id, RunCommand::SetProgress(progress)));
        }
    }
}

impl DissolveController {
    /// A controller for an effect that is about to start, and that effect's side of it.
    pub fn create() -> (Gd<Self>, Handle) {
        let status = Arc::<Status>::default();
        let controller = Gd::from_init_fn(|base| Self {
            progress: PhantomVar::default(),
            status: Arc::clone(&status),
            base,
        });
        (controller.clone(), Handle::new(controller.upcast(), status))
    }

    /// That of the newest effect on `target` that has not finished.
    pub fn of(target: &Variant) -> Option<Gd<Self>> {
        report::id_in(target).and_then(controller_of)?.try_cast().ok()
    }

    /// Hits `target` under the effect that it has, or else under the one that `start` begins.
    pub fn hit(target: &Variant, shot: Result<Shot, String>, start: impl FnOnce() -> Gd<Self>) -> Gd<Self> {
        match shot {
            Ok(shot) => {
                let controller = Self::of(target).unwrap_or_else(start);
                if let Some(target) = report::id_in(target) {
                    controller.bind().send(RunCommand::Hit { target, shot });
                }
                controller
            }
            Err(cause) => {
                report::error(format!("a hit has {cause}, so it is ignored."));
                Self::of(target).unwrap_or_else(|| Self::create().0)
            }
        }
    }

    fn send(&self, command: RunCommand) {
        if self.status.holds_a_target() {
            runtime::submit(Command::Run(self.status.id, command));
        }
    }

    fn aim(&self, vector: Vector3, aim: fn(glam::Vec3) -> Aim) -> Gd<Self> {
        if !vector.is_finite() {
            report::error(format!(
                "an effect cannot be aimed at {vector}, which is not finite; it keeps its pattern."
            ));
        } else {
            self.send(RunCommand::Aim(aim(vector.to_core().clamp_length_max(1e7))));
        }
        self.to_gd()
    }
}
