//! How running effects learn which volumes cut their targets, without calling into the volumes' nodes.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use dissolve_core::volume::{MAX_VOLUMES, Volume};
use godot::prelude::*;
use rustc_hash::FxHashMap;

thread_local! {
    static BY_TARGET: RefCell<FxHashMap<InstanceId, Vec<Rc<Beacon>>>> = RefCell::default();
}

/// What effects know of a volume.
#[derive(Default)]
pub struct Beacon {
    /// `None` while it is off or has no size.
    pub shape: Cell<Option<Volume>>,
    /// Has it look over its targets again before the frame is drawn.
    pub recall: OnceCell<Callable>,
    /// That has been asked for, and is still to come.
    pub is_recalled: Cell<bool>,
}

impl Beacon {
    pub fn recall(&self) {
        if !self.is_recalled.replace(true) {
            self.recall.get().into_iter().for_each(|recall| recall.call_deferred(&[]));
        }
    }
}

/// Points a target at a beacon until it is dropped.
pub struct Signpost {
    target: InstanceId,
    beacon: Rc<Beacon>,
}

impl Signpost {
    /// `None` if the target already has all the volumes that it can.
    pub fn new(target: InstanceId, beacon: &Rc<Beacon>) -> Option<Self> {
        BY_TARGET.with_borrow_mut(|all| {
            let beacons =
                Some(all.entry(target).or_default()).filter(|beacons| beacons.len() < MAX_VOLUMES)?;
            beacons.push(Rc::clone(beacon));
            Some(Self { target, beacon: Rc::clone(beacon) })
        })
    }
}

impl Drop for Signpost {
    fn drop(&mut self) {
        BY_TARGET.with_borrow_mut(|all| {
            let Some(beacons) = all.get_mut(&self.target) else { return };
            beacons.retain(|beacon| !Rc::ptr_eq(beacon, &self.beacon));
            if beacons.is_empty() {
                all.remove(&self.target);
            }
        });
    }
}

/// Whether any volume has `target` among its own, near or far.
pub(super) fn any_for(target: InstanceId) -> bool {
    BY_TARGET.with_borrow(|all| all.contains_key(&target))
}

/// Has the volumes that cut `target` start an effect of their own on it, or it would be whole for a frame.
pub(super) fn note_vacancy(target: InstanceId) {
    BY_TARGET.with_borrow(|all| all.get(&target).into_iter().flatten().for_each(|beacon| beacon.recall()));
}

/// Makes `volumes` those of `target` that pass `is_near`, and says whether that changed them.
pub(super) fn read(target: InstanceId, is_near: impl Fn(&Volume) -> bool, volumes: &mut Vec<Volume>) -> bool {
    BY_TARGET.with_borrow(|all| {
        let present = || {
            all.get(&target).into_iter().flatten().filter_map(|beacon| beacon.shape.get()).filter(&is_near)
        };
        let changed = !present().eq(volumes.iter().copied());
        if changed {
            volumes.clear();
            volumes.extend(present());
        }
        changed
    })
}
