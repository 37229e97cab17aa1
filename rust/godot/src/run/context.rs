//! What running effects share: caches for the whole game, and each sim's budget and pool.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::LazyLock;

use dissolve_core::budget::{Budget, device_capacity};
use dissolve_core::sampling::Sample;
use dissolve_core::shader::StencilTest;
use dissolve_core::workers::WorkerPool;
use glam::Vec3;
use godot::classes::Os;
use godot::prelude::*;

use super::cues::{Lights, Sounds};
use crate::clouds::{DotLook, DotResources, Pool};
use crate::engine::is_headless;
use crate::physics::Physics;
use crate::scene::{Assets, Section};
use crate::spec::DotLookSpec;
use crate::surface::{MaterialCache, Owners, SpotQuery};

pub struct Resources {
    pub owners: Rc<Owners>,
    pub materials: MaterialCache,
    pub assets: Assets,
    pub dots: DotResources,
    pub physics: Physics,
    pub lights: Lights,
    pub sounds: Sounds,
    pub workers: WorkerPool,
}

impl Resources {
    pub fn new() -> Self {
        let (materials, assets, dots, lights, sounds, workers) = Default::default();
        Self {
            owners: Owners::new(!is_headless()),
            materials,
            assets,
            dots,
            physics: Physics::new(),
            lights,
            sounds,
            workers,
        }
    }

    pub fn draws(&self) -> bool {
        self.owners.draws()
    }

    /// `None` where no material needs asking, or nothing is drawn.
    pub fn query(&self, sample: &Sample, section: &Section) -> Option<SpotQuery> {
        self.draws().then(|| SpotQuery::new(sample, section, &self.materials.originals, &self.assets))?
    }

    pub fn dot_look(&self, spec: &DotLookSpec, stencil: Option<(StencilTest, i32)>) -> DotLook {
        DotLook::new(spec, stencil, &self.dots, &self.materials.noise)
    }

    /// Forgets what came from resources that have changed or been freed, and cancels work that nobody waits for.
    pub fn sweep(&self) {
        self.owners.sweep();
        self.assets.sweep();
        self.materials.originals.sweep();
        self.dots.sweep();
    }
}

/// The properties of a sim node.
#[derive(Clone, Copy)]
pub struct SimSettings {
    /// The size of the budget; 0 for the device's.
    pub max_points: usize,
    pub pool_keep: usize,
    pub dot_parent: Option<InstanceId>,
    pub wind: Vec3,
}

/// How a sim node names itself. Its budget is made by the node, so that any thread can read it.
pub struct SimLink {
    pub id: InstanceId,
    pub budget: Budget,
    pub settings: SimSettings,
}

/// What the effects of one sim share.
pub struct Sim {
    pub id: InstanceId,
    pub budget: SimBudget,
    /// Bounds the dots that wait at home on the parts that volumes reach. It is as large as the budget.
    pub reserve: SimBudget,
    pub pool: Rc<Pool>,
    pub wind: Cell<Vec3>,
    /// The time that the coming step covers.
    pub delta: Cell<f64>,
    /// Something of it changes with time.
    pub has_work: Cell<bool>,
    /// An effect has started since the last step.
    pub has_new_runs: Cell<bool>,
}

/// Dots that runs share.
#[derive(Default)]
pub struct SimBudget {
    pub dots: Budget,
    /// Some runs are thinning out, so those that lack dots wait for them.
    pub is_making_room: Cell<bool>,
    /// Some runs have fewer dots than they want.
    pub has_short_runs: Cell<bool>,
    capacity: Cell<usize>,
}

impl Sim {
    pub fn new(link: &SimLink) -> Self {
        let (wind, delta, has_work, has_new_runs, reserve) = Default::default();
        let budget = SimBudget { dots: link.budget.clone(), ..SimBudget::default() };
        Self {
            id: link.id,
            budget,
            reserve,
            pool: Rc::new(Pool::new(link.id)),
            wind,
            delta,
            has_work,
            has_new_runs,
        }
    }

    pub fn configure(&self, settings: SimSettings) {
        let capacity = if settings.max_points > 0 { settings.max_points } else { capacity_of_device() };
        self.budgets().iter().for_each(|budget| budget.capacity.set(capacity));
        self.wind.set(settings.wind);
        self.pool.set_keep(settings.pool_keep);
        self.pool.dot_parent.set(settings.dot_parent);
    }

    pub fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.id).ok()
    }

    pub fn budgets(&self) -> [&SimBudget; 2] {
        [&self.budget, &self.reserve]
    }
}

impl SimBudget {
    pub fn capacity(&self) -> usize {
        self.capacity.get()
    }

    /// Whether a layer that can have `available` of its `due` dots now should wait for other runs to thin out.
    pub fn is_worth_waiting(&self, available: usize, due: usize) -> bool {
        available < due * 2 / 3 && self.is_making_room.get()
    }

    pub fn free_dots(&self) -> usize {
        self.capacity().saturating_sub(self.dots.in_use())
    }
}

fn capacity_of_device() -> usize {
    static CAPACITY: LazyLock<usize> = LazyLock::new(|| {
        let os = Os::singleton();
        // A phone's cores, or a browser's, get about a quarter as much done.
        let worth = if os.has_feature("mobile") || os.has_feature("web") { 0.25 } else { 1.0 };
        device_capacity(os.get_processor_count() as f32 * worth)
    });
    *CAPACITY
}

/// What a run is given whenever it is called.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub resources: &'a Resources,
    pub sim: &'a Sim,
}
