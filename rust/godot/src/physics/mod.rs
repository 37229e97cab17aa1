//! What dots and shards collide with: snapshots of the level, and rigid bodies.
//!
//! The game's space can be asked only during a physics tick, so all queries wait for [`Physics::tick`].

mod debris;
mod disabled;
mod filter;
mod level;
mod level_copy;
mod queries;
mod server;
mod space;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use dissolve_core::budget::Budget;
use dissolve_core::dots::Bounds;
use dissolve_core::level::Area;
use godot::classes::World3D;
use godot::prelude::*;

pub use self::debris::{Debris, Launch};
use self::disabled::Disabled;
pub use self::disabled::NoCollision;
pub use self::filter::Filter;
pub use self::level::Level;
use self::queries::Parameters;
pub use self::server::Hull;
use self::server::{Server, find_server};
use self::space::{MAX_EFFECTS, Space};
use crate::engine::{is_editor, report, scene_tree};

/// What all snapshots together may ask in a tick. The last square of each may take a few more.
const QUERIES_IN_A_TICK: usize = 400;
/// A snapshot's turn is no shorter than this, so that a crowd's take turns.
const SHORTEST_TURN: usize = 20;
/// The most shards that are rigid bodies at once.
const MAX_BODIES: usize = 1024;

pub struct Physics {
    server: Option<Server>,
    parameters: RefCell<Option<Parameters>>,
    /// The next to have a turn comes first.
    levels: RefCell<Vec<Weak<Level>>>,
    debris: RefCell<Vec<Weak<Debris>>>,
    /// Kept while their worlds live, as Jolt takes milliseconds to make one.
    spaces: RefCell<Vec<Rc<Space>>>,
    disabled: Disabled,
    bodies: Budget,
    last_queries: Cell<usize>,
    has_warned: Cell<bool>,
}

impl Physics {
    pub fn new() -> Self {
        let (parameters, levels, debris, spaces, disabled, bodies, last_queries, has_warned) =
            Default::default();
        Self {
            server: find_server(),
            parameters,
            levels,
            debris,
            spaces,
            disabled,
            bodies,
            last_queries,
            has_warned,
        }
    }

    /// Starts on a snapshot. `None` where the engine has no physics.
    pub fn level(&self, mut world: Gd<World3D>, filter: Filter, area: Area) -> Option<Rc<Level>> {
        self.server.as_ref().filter(|_| world.call("get_space", &[]).to::<Rid>().is_valid())?;
        let level = Rc::new(Level::new(world.instance_id(), filter, area));
        self.levels.borrow_mut().insert(0, Rc::downgrade(&level));
        Some(level)
    }

    /// Makes a shard a rigid body among an effect's `debris`, unless the engine steps none or a limit is reached.
    pub fn launch(&self, debris: &mut Option<Rc<Debris>>, level: &Rc<Level>, index: usize, launch: Launch) {
        let is_stepped = !is_editor() && scene_tree().is_some_and(|tree| !tree.is_paused());
        let Some(server) = self.server.as_ref().filter(|_| is_stepped) else { return };
        let has_room = self.bodies.in_use() < MAX_BODIES;
        if debris.is_none() && has_room {
            *debris = self
                .space_of(server, level.world)
                .take_layer()
                .map(|layer| Rc::new(Debris::new(level, layer)));
            self.debris.borrow_mut().extend(debris.as_ref().map(Rc::downgrade));
        }
        match debris.as_ref().filter(|_| has_room) {
            Some(debris) => debris.add(index, launch, self.bodies.take(1)),
            None if self.has_warned.replace(true) => {}
            None => report::warning(format!(
                "at most {MAX_BODIES} shards, of {MAX_EFFECTS} effects, are rigid bodies at once, so further ones land as dots do."
            )),
        }
    }

    /// Takes the bodies and areas among `nodes` out of play. They are those of `root`, which is within `bounds`.
    pub fn disable(&self, root: &Gd<Node3D>, nodes: Vec<Gd<Node>>, bounds: Bounds) -> Rc<NoCollision> {
        self.disabled.add(self.server.as_ref().filter(|_| !is_editor()), root, nodes, bounds)
    }

    fn space_of(&self, server: &Server, world: InstanceId) -> Rc<Space> {
        let mut spaces = self.spaces.borrow_mut();
        spaces.retain(|space| space.world.lookup_validity() || space.is_active());
        let known = spaces.iter().find(|space| space.world == world).cloned();
        known.unwrap_or_else(|| {
            spaces.push(Space::new(server, world));
            Rc::clone(&spaces[spaces.len() - 1])
        })
    }

    pub fn needs_ticks(&self) -> bool {
        self.levels.borrow_mut().retain(|level| level.strong_count() > 0);
        self.debris.borrow_mut().retain(|debris| debris.strong_count() > 0);
        !self.debris.borrow().is_empty()
            || self.spaces.borrow().iter().any(|space| space.is_active())
            || self.levels.borrow().iter().filter_map(Weak::upgrade).any(|level| !level.is_surveyed())
            || self.disabled.needs_a_tick()
            || self.last_queries.get() > 0
    }

    /// Runs at the start of each physics tick.
    pub fn tick(&self) {
        let (Some(server), mut parameters) = (&self.server, self.parameters.borrow_mut()) else { return };
        let parameters = parameters.get_or_insert_with(|| Parameters::new(server));
        self.disabled.tick(server, parameters);
        self.last_queries.set(self.survey(parameters));
        let delta = scene_tree()
            .and_then(|tree| tree.get_root())
            .map_or(0.0, |root| root.get_physics_process_delta_time() as f32);
        self.spaces.borrow().iter().for_each(|space| space.update_activity(delta));
        self.debris
            .borrow()
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(|debris| debris.tick(parameters, delta));
    }

    /// Gives the number of queries that it has made.
    fn survey(&self, parameters: &mut Parameters) -> usize {
        let mut levels = self.levels.borrow_mut();
        let unfinished = |level: &Weak<Level>| level.upgrade().filter(|level| !level.is_surveyed());
        let turn =
            (QUERIES_IN_A_TICK / levels.iter().filter_map(unfinished).count().max(1)).max(SHORTEST_TURN);
        let (mut made, mut served) = (0, 0);
        while let Some(level) = levels.get(served).filter(|_| made < QUERIES_IN_A_TICK) {
            made += unfinished(level)
                .map_or(0, |level| level.survey(parameters, turn.min(QUERIES_IN_A_TICK - made)));
            served += 1;
        }
        levels.rotate_left(served);
        made
    }

    /// The number of rigid bodies, and of the queries that snapshots made in the last tick.
    pub fn counts(&self) -> [(&'static str, usize); 2] {
        [("bodies", self.bodies.in_use()), ("level_queries", self.last_queries.get())]
    }
}
