//! Keeps each volume cutting the parts within its reach.
//!
//! A volume joins the effects that a part is under. A part with none gets a run of its own, which ends once the
//! volumes have left it and its dots are home.

mod filter;
mod grids;
mod search;
mod sight_line;

use std::rc::Rc;

use dissolve_core::phase::Drive;
use dissolve_core::volume::{MAX_VOLUMES, Shape, Volume};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use self::filter::Filter;
pub use self::filter::missing_targets;
use self::grids::GridSearch;
use self::search::Search;
use super::Runtime;
use crate::engine::convert::ToCore;
use crate::engine::{ancestors, is_editor, report, scenario_of};
use crate::run::{Clock, Context, Effect, Erosion, Run, RunId, SimLink, Subject, VolumeShape};
use crate::scene::{IGNORE_GROUP, Kind, PartId, Source, is_boundary, tree_watch};
use crate::spec::EffectSpec;

/// Parts are taken on this many metres before a volume reaches them, so that their materials are ready.
const LEAD: f32 = 0.5;
/// A part with this many square metres gets all of the effect's `max_points`, and a smaller one its share.
const FULL_AREA: f32 = 3.0;

pub struct VolumeSpec {
    pub shape: Shape,
    /// The node's own array, so that a script's edits to it are seen.
    pub targets: Array<NodePath>,
    pub cull_mask: u32,
    pub exclude_parent: bool,
    pub effect: Option<Gd<Resource>>,
    /// Gives the sim and the settings for a part that has no effect yet.
    pub resolve_effect: fn(Option<Gd<Resource>>) -> (SimLink, EffectSpec),
}

struct Tracked {
    id: InstanceId,
    spec: VolumeSpec,
    shape: VolumeShape,
    search: Search,
    has_checked_targets: bool,
    /// Some target had no room for it in the last scan.
    was_refused: bool,
}

#[derive(Default)]
pub(super) struct Volumes {
    /// In the order in which they entered the tree.
    tracked: Vec<Tracked>,
    /// The run that each part has been given, and the volume whose effect that has.
    part_runs: FxHashMap<PartId, (RunId, InstanceId)>,
    parts_by_run: FxHashMap<RunId, PartId>,
    /// The runs and targets that had volumes after the last scan.
    cut: Vec<(RunId, InstanceId)>,
    grids: GridSearch,
    needs_scan: bool,
}

/// For each run and target, the indices of its volumes.
type Reached = FxHashMap<(RunId, InstanceId), Vec<usize>>;

impl Tracked {
    fn node(&self) -> Option<Gd<Node3D>> {
        Gd::<Node3D>::try_from_instance_id(self.id).ok().filter(|node| node.is_inside_tree())
    }

    fn read_shape(&self) {
        self.shape.set(self.node().filter(|node| node.is_visible_in_tree()).and_then(|mut node| {
            let (shape, placement) = (self.spec.shape, node.get_global_transform_interpolated().to_core());
            match shape.viewing.is_sight_line {
                true => sight_line::place(shape, &node, placement),
                false => Volume::new(shape, placement),
            }
        }));
    }
}

impl Volumes {
    pub fn is_empty(&self) -> bool {
        self.tracked.is_empty()
    }

    pub fn request_scan(&mut self) {
        self.needs_scan = !self.tracked.is_empty() || !self.cut.is_empty();
    }

    pub fn read_shapes(&self) {
        self.tracked.iter().for_each(Tracked::read_shape);
    }

    pub fn forget_run(&mut self, id: RunId) {
        self.parts_by_run.remove(&id).into_iter().for_each(|part| _ = self.part_runs.remove(&part));
    }
}

impl Drop for Volumes {
    fn drop(&mut self) {
        tree_watch::forget_maps();
    }
}

impl Runtime {
    pub(super) fn set_volume(&mut self, id: InstanceId, spec: VolumeSpec) {
        let Some(known) = self.volumes.tracked.iter_mut().find(|known| known.id == id) else {
            let (shape, search) = Default::default();
            self.volumes.tracked.push(Tracked {
                id,
                spec,
                shape,
                search,
                has_checked_targets: false,
                was_refused: false,
            });
            return self.volumes.request_scan();
        };
        known.has_checked_targets &= known.spec.targets == spec.targets;
        let has_new_effect = known.spec.effect != spec.effect
            || known.spec.shape.viewing.is_sight_line != spec.shape.viewing.is_sight_line;
        known.spec = spec;
        self.volumes.request_scan();
        if has_new_effect {
            self.stop_runs_of_volume(id);
        }
    }

    pub(super) fn remove_volume(&mut self, id: InstanceId) {
        self.volumes.tracked.extract_if(.., |known| known.id == id).for_each(|gone| gone.shape.set(None));
        self.volumes.request_scan();
        if self.volumes.is_empty() {
            self.volumes.grids = GridSearch::default();
            tree_watch::forget_maps();
        }
        // No preview may outlast its scene's tab.
        if is_editor() {
            self.stop_runs_of_volume(id);
        }
    }

    fn stop_runs_of_volume(&mut self, volume: InstanceId) {
        let own = self.volumes.part_runs.values().filter(|(_, by)| *by == volume);
        own.map(|(run, _)| *run).collect::<Vec<_>>().into_iter().for_each(|run| _ = self.remove_run(run));
    }

    /// Gives every run the volumes that reach it, if a scan has been asked for. Says whether one had.
    pub(super) fn scan_volumes(&mut self) -> bool {
        // A headless server draws nothing for a volume to cut.
        if !std::mem::take(&mut self.volumes.needs_scan) || !self.resources.draws() {
            return false;
        }
        self.volumes.read_shapes();
        // The server finds only instances that are shown.
        self.resources.owners.prepare(&self.resources.materials);
        let (mut reached, ignore_group) = (Reached::default(), StringName::from(IGNORE_GROUP));
        for (volume, source) in self.find_parts() {
            let Some(effects) = self.effects_on(&source.node, &ignore_group) else { continue };
            let own_run = self.volumes.part_runs.get(&source.id).map(|(run, _)| *run);
            let runs = if effects.is_empty() {
                let target = source.node.instance_id();
                own_run
                    .or_else(|| self.start_part_run(source, volume))
                    .map(|run| (run, target))
                    .into_iter()
                    .collect()
            } else {
                own_run.into_iter().for_each(|run| self.interrupt(run));
                effects
            };
            for run in runs {
                let volumes = reached.entry(run).or_default();
                volumes.extend((!volumes.contains(&volume)).then_some(volume));
            }
        }
        self.assign_volumes(reached);
        true
    }

    /// Each part that a volume may cut and is near, with that volume's index.
    fn find_parts(&mut self) -> Vec<(usize, Rc<Source>)> {
        let (mut found, mut active) = (Vec::new(), Vec::new());
        for (index, tracked) in self.volumes.tracked.iter_mut().enumerate() {
            let (Some(node), Some(volume)) = (tracked.node(), tracked.shape.get()) else { continue };
            if !std::mem::replace(&mut tracked.has_checked_targets, true) && !is_editor() {
                let name = report::node_name(&node);
                missing_targets(&node, &tracked.spec.targets)
                    .for_each(|fault| report::warning(format!("{name}: {fault}")));
            }
            let filter = Rc::new(Filter::new(&node, &tracked.spec));
            let reaches = match volume.viewing.is_sight_line {
                true => sight_line::reaches(&volume, &node, &filter.scenarios),
                false => vec![volume],
            };
            let sources = tracked.search.near(&reaches, &filter.scenarios).filter_map(Source::of_node);
            let is_cut = |source: &Rc<Source>| {
                !matches!(source.kind, Kind::Accessory) && filter.accepts(&source.node, source.layers())
            };
            found.extend(sources.filter(is_cut).map(|source| (index, source)));
            active.extend(reaches.into_iter().map(|reach| (index, reach, Rc::clone(&filter))));
        }
        if active.is_empty() {
            return found;
        }
        self.volumes.grids.find(&active, &self.resources.assets, &mut found);
        // The server does not find the parts that effects hide for now.
        for run in self.runs.awake.values().filter(|run| run.is_present()) {
            for subject in
                run.subjects().iter().filter(|subject| run.has_stand_ins() || subject.front.cut.gone() >= 1.0)
            {
                let ((centre, radius), scenario) = (subject.bounds(), scenario_of(&subject.target.root));
                let near = active.iter().filter(|(_, volume, filter)| {
                    volume.may_reach(centre, radius + LEAD) && filter.scenarios.contains(&scenario)
                });
                for (index, _, filter) in near {
                    let nodes = subject
                        .target
                        .parts()
                        .filter(|part| matches!(part.source.id, PartId::Node(_)) && part.source.is_in_tree());
                    let cut = nodes.filter(|part| filter.accepts(&part.source.node, part.layers));
                    found.extend(cut.map(|part| (*index, Rc::clone(&part.source))));
                }
            }
        }
        found.sort_by_key(|(index, _)| *index);
        found
    }

    /// The users' effects that take in `node`, each with its target; `None` if one has dissolved it.
    fn effects_on(&self, node: &Gd<Node3D>, ignore_group: &StringName) -> Option<Vec<(RunId, InstanceId)>> {
        let mut effects = Vec::new();
        for above in ancestors(node.clone().upcast()) {
            let id = above.instance_id_unchecked();
            if self.hidden.contains_key(&id) {
                return None;
            }
            effects.extend(self.runs.on_target(id).map(|run| (run, id)));
            if is_boundary(&above, ignore_group) {
                break;
            }
        }
        Some(effects)
    }

    fn start_part_run(&mut self, source: Rc<Source>, volume: usize) -> Option<RunId> {
        let Tracked { id: volume, spec, shape, .. } = &self.volumes.tracked[volume];
        let (volume, part, shape) = (*volume, source.id, shape.get()?);
        let ((link, spec), full_area) =
            ((spec.resolve_effect)(spec.effect.clone()), shape.area().min(FULL_AREA));
        let spec = if shape.viewing.is_sight_line { spec.for_sight_lines() } else { spec };
        let (sim, node) = (self.sim(&link)?, Gd::<Node>::try_from_instance_id(volume).ok()?);
        let clock = Clock::new(Drive::Volumes, 0.0, &spec.timing);
        let subject = Subject::for_volume(source, spec, &node, full_area, &self.resources.assets).ok()?;
        let erosion =
            Erosion::new(subject, &clock, None, false, Context { resources: &self.resources, sim: &sim });
        let id = RunId::default();
        self.runs.insert(id, Run::new(Effect::Erosion(Box::new(erosion)), clock, &sim, None));
        self.volumes.part_runs.insert(part, (id, volume));
        self.volumes.parts_by_run.insert(id, part);
        Some(id)
    }

    fn assign_volumes(&mut self, mut reached: Reached) {
        let earlier = std::mem::replace(&mut self.volumes.cut, reached.keys().copied().collect());
        earlier.into_iter().for_each(|left| _ = reached.entry(left).or_default());
        let mut refusals = vec![None; self.volumes.tracked.len()];
        for ((id, target), volumes) in reached {
            volumes.iter().skip(MAX_VOLUMES).for_each(|&volume| refusals[volume] = Some(target));
            let shapes = volumes
                .iter()
                .take(MAX_VOLUMES)
                .map(|&volume| Rc::clone(&self.volumes.tracked[volume].shape));
            if let Some(run) = self.runs.wake(id).filter(|run| run.is_present()) {
                run.set_volumes(target, shapes.collect(), &self.resources);
            }
        }
        for (tracked, refusal) in self.volumes.tracked.iter_mut().zip(refusals) {
            let target = refusal.and_then(|target| Gd::<Node>::try_from_instance_id(target).ok());
            if let (false, Some(target)) =
                (std::mem::replace(&mut tracked.was_refused, target.is_some()), target)
            {
                report::warning(format!(
                    "{} has {MAX_VOLUMES} volumes already, so one more does not cut it.",
                    report::node_name(&target)
                ));
            }
        }
    }
}
