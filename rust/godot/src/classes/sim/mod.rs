//! `DissolveSim`: its properties and the methods that scripts call.

mod directory;
mod helpers;
mod pacing;

use dissolve_core::budget::MAX_POINTS;
use godot::prelude::*;

pub use self::directory::{holder_of, scene_tree};
use self::pacing::Pacing;
use super::{DissolveController, DissolveEffect, Settings};
use crate::report;
use crate::run::{Drive, Handle, Stage};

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
    /// 20,000 and 200,000. Once half are in use, a new effect gets at most half of the rest.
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

    dot_parent_id: Option<InstanceId>,
    /// Made on first use, which is on the main thread even if the node was loaded on another.
    stage: Option<Stage>,
    pacing: Pacing,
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
        directory::shared()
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
        Self::start(this, &target, effect, (Drive::Forwards, 0.0))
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
        Self::start(this, &target, effect, (Drive::Backwards, 1.0))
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
        Self::start(this, &target, effect, (Drive::Manual, 0.0))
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
        let settings = this.bind().settings_of(effect);
        Self::begin(&this, |handle| {
            let (source, destination) =
                (report::target_in(&source, "source")?, report::target_in(&destination, "destination")?);
            if source == destination
                || source.is_ancestor_of(&destination)
                || destination.is_ancestor_of(&source)
            {
                return Err(format!(
                    "{} cannot morph into itself or a part of itself",
                    report::node_name(&source)
                ));
            }
            directory::take_over(&this, [&source, &destination], |stage, ends| {
                stage.morph(handle, ends, settings)
            })
        })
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
        let settings = this.bind().settings_of(effect);
        let warmed = report::target_in(&target, "target")
            .and_then(|target| Self::with_stage(&this, |stage| stage.prewarm(&target, settings)));
        warmed.unwrap_or_else(|cause| report::error(format!("{cause}, so nothing is prewarmed.")));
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
            Ok(target) => holder_of(target)
                .into_iter()
                .for_each(|sim| Self::with_stage(&sim, |stage| stage.restore(target))),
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
        let Ok(target) = report::node_in(&target, "target").map(|target| target.instance_id()) else {
            return false;
        };
        holder_of(target)
            .is_some_and(|sim| sim.bind().stage().is_some_and(|stage| stage.is_dissolved(target)))
    }

    /// Stops every running effect, as [method DissolveController.stop] does. What has already dissolved stays so.
    ///
    /// ```gdscript
    /// DissolveSim.shared().stop_all()
    /// ```
    #[func(gd_self)]
    fn stop_all(this: Gd<Self>) {
        Self::with_stage(&this, Stage::stop_all);
    }

    /// How many dots of the budget are in use, whether they are moving, settled or faded.
    ///
    /// ```gdscript
    /// print(DissolveSim.shared().get_live_dots())
    /// ```
    #[func]
    fn get_live_dots(&self) -> i64 {
        self.stage().map_or(0, |stage| stage.services.budget.in_use() as i64)
    }

    /// Counts for a debug overlay: `budget`, `idle_dots` in the pool, `effects`, `dissolved` targets, and the cached
    /// `meshes`, `textures`, `surveys` of models and `shaders`.
    ///
    /// ```gdscript
    /// print(DissolveSim.shared().get_statistics().budget)
    /// ```
    #[func(gd_self)]
    fn get_statistics(this: Gd<Self>) -> VarDictionary {
        Self::with_stage(&this, |stage| {
            let (services, mut counts) = (&stage.services, VarDictionary::new());
            let totals = [
                ("budget", services.capacity()),
                ("shaders", services.library.originals.programs.variant_count()),
            ];
            for (name, count) in
                totals.into_iter().chain(stage.counts()).chain(services.library.assets.counts())
            {
                counts.set(name, count as i64);
            }
            counts
        })
    }

    #[func]
    fn set_max_points(&mut self, value: i64) {
        self.max_points = value.clamp(0, MAX_POINTS as i64);
        self.apply_properties();
    }

    #[func]
    fn set_pool_keep(&mut self, value: i64) {
        self.pool_keep = value.clamp(0, MAX_POINTS as i64);
        self.apply_properties();
    }

    #[func]
    fn get_dot_parent(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.dot_parent_id?).ok()
    }

    #[func]
    fn set_dot_parent(&mut self, value: Option<Gd<Node3D>>) {
        self.dot_parent_id = value.map(|node| node.instance_id());
        self.apply_properties();
    }
}

impl DissolveSim {
    pub fn stage(&self) -> Option<&Stage> {
        self.stage.as_ref()
    }

    fn apply_properties(&self) {
        if let Some(services) = self.stage().map(|stage| &stage.services) {
            services.max_points.set(self.max_points as usize);
            services.pool.set_keep(self.pool_keep as usize);
            services.pool.parent.set(self.dot_parent_id);
        }
    }

    pub fn settings_of(&self, effect: Option<Gd<DissolveEffect>>) -> Settings {
        effect
            .or_else(|| self.default_effect.clone())
            .unwrap_or_else(DissolveEffect::new_gd)
            .bind()
            .settings()
    }

    /// Starts an effect on one target, at the given progress unless it takes over.
    pub fn start(
        this: Gd<Self>,
        target: &Variant,
        effect: Option<Gd<DissolveEffect>>,
        course: (Drive, f64),
    ) -> Gd<DissolveController> {
        let settings = this.bind().settings_of(effect);
        Self::start_with(this, target, settings, course)
    }

    /// As [`Self::start`], with settings that no effect holds.
    pub fn start_with(
        this: Gd<Self>,
        target: &Variant,
        settings: Settings,
        course: (Drive, f64),
    ) -> Gd<DissolveController> {
        Self::begin(&this, |handle| {
            let target = report::target_in(target, "target")?;
            directory::take_over(&this, [&target], |stage, [target]| {
                stage.erode(handle, target, settings, course)
            })
        })
    }

    /// If `start` fails, the handle has been dropped, which finishes the controller.
    fn begin(this: &Gd<Self>, start: impl FnOnce(Handle) -> Result<(), String>) -> Gd<DissolveController> {
        let handle = Handle::new(this.instance_id());
        let controller = handle.controller.clone();
        start(handle)
            .unwrap_or_else(|cause| report::error(format!("{cause}, so the effect does not start.")));
        controller
    }
}

#[godot_api]
impl INode for DissolveSim {
    fn ready(&mut self) {
        // The engine has just switched processing on.
        self.keep_pace();
    }

    fn process(&mut self, delta: f64) {
        self.schedule_step(delta);
    }

    fn exit_tree(&mut self) {
        // The step ends its effects, unless it is only being moved.
        if self.stage.is_some() {
            self.schedule_step(0.0);
        }
    }
}
