//! `DissolveSim`: its properties and the methods that scripts call.

mod helpers;
mod shared;

use std::sync::OnceLock;

use dissolve_core::budget::{Budget, MAX_POINTS};
use dissolve_core::phase::Drive;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::{DissolveController, DissolveEffect, hit_data};
use crate::engine::convert::ToCore;
use crate::engine::report;
use crate::run::{Handle, SimLink, SimSettings};
use crate::runtime::{self, Command, Start, StartKind};
use crate::spec::EffectSpec;

/// Starts and steps effects.
///
/// It owns the dot budget and the pooled nodes that draw dots. Most games need only [method shared]; add one of
/// your own for a separate budget or [member Node.process_mode]. Freeing a sim restores all that it touched.
///
/// A target is a [Node3D] with all that is drawn beneath it, apart from nodes in the group `dissolve_ignore`.
/// A new effect on a busy target takes over from its present progress.
///
/// ```gdscript
/// await DissolveSim.shared().play($Enemy, null).finished
/// $Enemy.queue_free()
/// ```
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct DissolveSim {
    /// The most dots that all its effects may have together. At 0 it is chosen from the device's cores, between
    /// 20,000 and 200,000. Effects share them by their size on screen.
    #[export(range = (0.0, 1_000_000.0, 1.0, or_greater))]
    #[var(set)]
    max_points: i64,
    /// How many dots' worth of idle [MultiMeshInstance3D]s are kept for the next effect.
    #[export(range = (0.0, 100_000.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 4096)]
    pool_keep: i64,
    /// The node that dots are drawn under, and so in the world of. Without one, each target's own world is used.
    #[export]
    #[var(get, set)]
    dot_parent: PhantomVar<Option<Gd<Node3D>>>,
    /// Is used where a method is given a null effect. Without one, a new [DissolveEffect]'s defaults are.
    #[export]
    default_effect: Option<Gd<DissolveEffect>>,
    /// Blows on the loose dots of all its effects, in metres a second. Each layer takes its
    /// [member DissolveEffect.wind_influence] of it.
    #[export]
    #[var(set)]
    wind: Vector3,

    dot_parent_id: Option<InstanceId>,
    budget: Budget,
    /// Set once the runtime knows of it. Until then it sends nothing, as it may only be being loaded on a thread.
    registration: OnceLock<Registration>,
    base: Base<Node>,
}

#[godot_api]
impl DissolveSim {
    /// For [method surface_points]: the box itself.
    #[constant]
    const SHAPE_BOX: i64 = 0;
    /// For [method surface_points]: the ellipsoid that fills the box.
    #[constant]
    const SHAPE_SPHERE: i64 = 1;
    /// For [method surface_points]: the capped, elliptical cylinder along y that fills the box.
    #[constant]
    const SHAPE_CYLINDER: i64 = 2;

    /// The game's own sim, made on first use. It is safe to call in `_ready`, and needs no autoload.
    ///
    /// ```gdscript
    /// DissolveSim.shared().max_points = 50000
    /// ```
    #[func]
    pub fn shared() -> Gd<Self> {
        shared::shared()
    }

    /// Dissolves `target`, a [Node3D], over the effect's duration. It finishes once the last dot has faded, and
    /// the target stays hidden until [method restore].
    ///
    /// ```gdscript
    /// await DissolveSim.shared().play($Enemy, DissolveEffect.preset("thanos_snap")).finished
    /// ```
    #[func(gd_self)]
    pub fn play(
        this: Gd<Self>,
        target: Variant,
        effect: Option<Gd<DissolveEffect>>,
    ) -> Gd<DissolveController> {
        Self::start(&this, target, effect, StartKind::Erosion(Drive::Forwards, 0.0))
    }

    /// Assembles `target`, a [Node3D], out of the air. It is hidden from this call on, and ends restored.
    ///
    /// ```gdscript
    /// await DissolveSim.shared().play_backwards($Hero, DissolveEffect.preset("summon_arrival")).finished
    /// ```
    #[func(gd_self)]
    pub fn play_backwards(
        this: Gd<Self>,
        target: Variant,
        effect: Option<Gd<DissolveEffect>>,
    ) -> Gd<DissolveController> {
        Self::start(&this, target, effect, StartKind::Erosion(Drive::Backwards, 1.0))
    }

    /// Starts an effect on `target`, a [Node3D], whose progress you set, both ways. It never ends by itself, and
    /// hibernates at no cost while it is whole and still.
    ///
    /// ```gdscript
    /// var ward := DissolveSim.shared().erode($Wall, DissolveEffect.preset("voxel_drift"))
    /// ward.progress = 0.4
    /// ```
    #[func(gd_self)]
    pub fn erode(
        this: Gd<Self>,
        target: Variant,
        effect: Option<Gd<DissolveEffect>>,
    ) -> Gd<DissolveController> {
        Self::start(&this, target, effect, StartKind::Erosion(Drive::Manual, 0.0))
    }

    /// Turns `source` into `destination`, both [Node3D]s. The destination is hidden from this call until its dots
    /// land, so leave it visible. The source stays hidden until [method restore].
    ///
    /// ```gdscript
    /// await DissolveSim.shared().morph($Hero, $Statue, null).finished
    /// ```
    #[func(gd_self)]
    pub fn morph(
        this: Gd<Self>,
        source: Variant,
        destination: Variant,
        effect: Option<Gd<DissolveEffect>>,
    ) -> Gd<DissolveController> {
        Self::start(&this, source, effect, StartKind::Morph(destination))
    }

    /// Burns a hole of `radius` metres in `target`, a [Node3D], where its surface is nearest to `point` in the world. The hole
    /// sheds dots, cools, and stays on the part that was hit, through any later effect. Returns the controller of the
    /// effect that is on the target. With none there, it starts an [method erode] with `effect`.
    ///
    /// Give the shot's `direction` where `point` is on a collider that only roughly fits. The hole is then where that
    /// line meets the surface, if it does.
    ///
    /// ```gdscript
    /// DissolveSim.shared().hit($Enemy, $Enemy.global_position + Vector3.UP, 0.1, DissolveEffect.preset("wound"))
    /// ```
    #[func(gd_self)]
    fn hit(
        this: Gd<Self>,
        target: Variant,
        point: Vector3,
        radius: f64,
        effect: Option<Gd<DissolveEffect>>,
        #[opt(default = Vector3::ZERO)] direction: Vector3,
    ) -> Gd<DissolveController> {
        let shot = hit_data::to_shot(point, radius, direction);
        DissolveController::hit(&target, shot, || Self::erode(this, target.clone(), effect))
    }

    /// The controller of the effect that is running on `target`, on any sim, or `null` if there is none.
    ///
    /// ```gdscript
    /// var controller := DissolveSim.shared().get_controller($Enemy)
    /// print(controller.get_hits().size() if controller else 0)
    /// ```
    #[func]
    fn get_controller(&self, target: Variant) -> Option<Gd<DissolveController>> {
        DissolveController::of(&target)
    }

    /// Pays now for reading `target`'s meshes and textures, sampling it and compiling the effect's shaders, so that
    /// the first real effect on anything like it does not. Call it behind a loading screen, with the target in the
    /// tree and a camera on its world. The shaders take four frames.
    ///
    /// ```gdscript
    /// DissolveSim.shared().prewarm($Enemy, DissolveEffect.preset("enemy_burn_death"))
    /// ```
    #[func(gd_self)]
    fn prewarm(this: Gd<Self>, target: Variant, effect: Option<Gd<DissolveEffect>>) {
        let (sim, spec) = (this.bind().link(), Box::new(this.bind().compile(effect)));
        runtime::submit(Command::Prewarm { sim, target, spec });
    }

    /// Ends any effect on `target`, a [Node3D], and shows it as it was before the first. It need not be in the tree.
    ///
    /// ```gdscript
    /// await DissolveSim.shared().play($Enemy, null).finished
    /// DissolveSim.shared().restore($Enemy)
    /// ```
    #[func(gd_self)]
    pub fn restore(_this: Gd<Self>, target: Variant) {
        match report::node_in(&target, "target").map(|target| target.instance_id()) {
            Ok(target) => runtime::submit(Command::Restore(target)),
            Err(cause) => report::error(format!("{cause}, so nothing is restored.")),
        }
    }

    /// Whether all of `target`, a [Node3D], is gone.
    ///
    /// ```gdscript
    /// if DissolveSim.shared().is_dissolved($Enemy):
    ///     DissolveSim.shared().play_backwards($Enemy, null)
    /// ```
    #[func(gd_self)]
    fn is_dissolved(_this: Gd<Self>, target: Variant) -> bool {
        report::id_in(&target).is_some_and(runtime::is_dissolved)
    }

    /// Stops every running effect, as [method DissolveController.stop] does. What has already dissolved stays so.
    ///
    /// ```gdscript
    /// DissolveSim.shared().stop_all()
    /// ```
    #[func(gd_self)]
    fn stop_all(this: Gd<Self>) {
        runtime::submit(Command::StopAll(this.instance_id()));
    }

    /// How many dots of the budget are in use, whether they are moving, settled or faded. Of the parts that only
    /// volumes cut, just those in the air count.
    ///
    /// ```gdscript
    /// print(DissolveSim.shared().get_live_dots())
    /// ```
    #[func]
    fn get_live_dots(&self) -> i64 {
        self.budget.in_use() as i64
    }

    /// Counts for a debug overlay: `budget`, `idle_dots` in the pool, `effects`, `dissolved` targets, and the cached
    /// `meshes`, `textures`, `surveys` of models and `shaders`. For all sims together, it also has the shards that are rigid
    /// `bodies`, the `level_queries` of the last physics tick, and the effects' `lights` and `sounds`.
    ///
    /// ```gdscript
    /// print(DissolveSim.shared().get_statistics().budget)
    /// ```
    #[func(gd_self)]
    fn get_statistics(this: Gd<Self>) -> VarDictionary {
        let (link, mut counts) = (this.bind().link(), VarDictionary::new());
        runtime::statistics(&link).into_iter().for_each(|(name, count)| counts.set(name, count as i64));
        counts
    }

    #[func]
    fn set_max_points(&mut self, value: i64) {
        self.max_points = value.clamp(0, MAX_POINTS as i64);
        self.send(Command::ConfigureSim);
    }

    #[func]
    fn set_pool_keep(&mut self, value: i64) {
        self.pool_keep = value.clamp(0, MAX_POINTS as i64);
        self.send(Command::ConfigureSim);
    }

    #[func]
    fn set_wind(&mut self, value: Vector3) {
        let this = self.to_gd();
        super::effect::assign(&mut self.wind, value, (0.0, 0.0), || {
            format!("wind of {}", report::node_name(&this))
        });
        self.send(Command::ConfigureSim);
    }

    #[func]
    fn get_dot_parent(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.dot_parent_id?).ok()
    }

    #[func]
    fn set_dot_parent(&mut self, value: Option<Gd<Node3D>>) {
        self.dot_parent_id = value.map(|node| node.instance_id());
        self.send(Command::ConfigureSim);
    }
}

impl DissolveSim {
    pub fn link(&self) -> SimLink {
        let id = self.registration.get_or_init(|| Registration(self.base().instance_id())).0;
        let settings = SimSettings {
            max_points: self.max_points as usize,
            pool_keep: self.pool_keep as usize,
            dot_parent: self.dot_parent_id,
            wind: self.wind.to_core(),
        };
        SimLink { id, budget: self.budget.clone(), settings }
    }

    pub fn compile(&self, effect: Option<Gd<DissolveEffect>>) -> EffectSpec {
        effect
            .or_else(|| self.default_effect.clone())
            .unwrap_or_else(DissolveEffect::fitting)
            .bind()
            .compile()
    }

    /// It is submitted once the sim is no longer bound, as starting may run a script that calls the sim.
    pub fn start_command(
        &self,
        mut handle: Handle,
        target: Variant,
        spec: EffectSpec,
        kind: StartKind,
    ) -> Command {
        let destination =
            if let StartKind::Morph(destination) = &kind { report::id_in(destination) } else { None };
        report::id_in(&target).into_iter().chain(destination).for_each(|target| handle.list_under(target));
        Command::Start(Box::new(Start { sim: self.link(), handle, spec, target, kind }))
    }

    fn start(
        this: &Gd<Self>,
        target: Variant,
        effect: Option<Gd<DissolveEffect>>,
        kind: StartKind,
    ) -> Gd<DissolveController> {
        let ((controller, handle), spec) = (DissolveController::create(), this.bind().compile(effect));
        let start = this.bind().start_command(handle, target, spec, kind);
        runtime::submit(start);
        controller
    }

    fn send(&mut self, command: impl FnOnce(SimLink) -> Command) {
        if self.registration.get().is_some() {
            let (command, _allows_reentry) = (command(self.link()), self.base_mut());
            runtime::submit(command);
        }
    }
}

#[godot_api]
impl INode for DissolveSim {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            // The engine has just switched processing on. The next step switches it off, if it is not needed.
            NodeNotification::READY => {
                let is_linked = self.registration.get().is_some();
                self.base_mut().set_process(is_linked);
            }
            // The step ends its effects, unless it is only being moved.
            NodeNotification::EXIT_TREE => self.send(|sim| Command::Tick(sim.id, 0.0)),
            _ => {}
        }
    }

    fn process(&mut self, delta: f64) {
        self.send(|sim| Command::Tick(sim.id, if delta.is_finite() { delta.max(0.0) } else { 0.0 }));
    }
}

/// Restores all that a sim has touched, once it is dropped along with the sim.
struct Registration(InstanceId);

impl Drop for Registration {
    fn drop(&mut self) {
        runtime::submit(Command::RemoveSim(self.0));
    }
}
