//! Notices drawn nodes that enter or leave the tree, so that no target has to poll its children.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{GridMap, VisualInstance3D};
use godot::init::is_main_thread;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::connection::Connection;
use crate::engine::{ancestors, scene_tree};

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

#[derive(Default)]
struct State {
    /// The watches on each node and all that is under it.
    watches: FxHashMap<InstanceId, Vec<Rc<Flag>>>,
    changed_roots: Vec<InstanceId>,
    /// The GridMaps in the tree, while somebody wants them.
    maps: Option<FxHashSet<InstanceId>>,
    on_change: Option<fn()>,
    connections: Option<[Connection; 2]>,
}

struct Flag {
    root: InstanceId,
    is_set: Cell<bool>,
}

/// Watches some nodes on behalf of a target, until it is dropped.
pub struct TreeWatch {
    nodes: Vec<InstanceId>,
    flag: Rc<Flag>,
}

impl TreeWatch {
    pub fn new(root: InstanceId, nodes: Vec<InstanceId>) -> Self {
        let flag = Rc::new(Flag { root, is_set: Cell::new(false) });
        STATE.with_borrow_mut(|state| {
            nodes.iter().for_each(|&node| state.watches.entry(node).or_default().push(Rc::clone(&flag)));
            state.connect_if_needed();
        });
        Self { nodes, flag }
    }

    /// Also counts a `changed` signal of `emitter` as a change of its root, while the connection lasts.
    pub fn include(&self, emitter: &Gd<impl Inherits<Object>>) -> Connection {
        let root = self.flag.root;
        Connection::new(emitter, "changed", move || {
            if let Some(root) = is_main_thread().then(|| Gd::try_from_instance_id(root).ok()).flatten() {
                note(root);
            }
        })
    }

    /// Whether one of its nodes, or something drawn under one, has entered or left the tree since the last call.
    pub fn take_change(&self) -> bool {
        self.flag.is_set.take()
    }
}

impl Drop for TreeWatch {
    fn drop(&mut self) {
        STATE.with_borrow_mut(|state| {
            for node in &self.nodes {
                let flags = state.watches.entry(*node).or_default();
                flags.retain(|flag| !Rc::ptr_eq(flag, &self.flag));
                if flags.is_empty() {
                    state.watches.remove(node);
                }
            }
            state.connect_if_needed();
        });
    }
}

/// Has `on_change` called, in the middle of the tree's own work, whenever [`take_changed_roots`] gains its first.
pub fn set_listener(on_change: fn()) {
    STATE.with_borrow_mut(|state| state.on_change = Some(on_change));
}

/// The roots of the watches that have seen a change since the last call.
pub fn take_changed_roots() -> Vec<InstanceId> {
    STATE.with_borrow_mut(|state| std::mem::take(&mut state.changed_roots))
}

/// Every GridMap in the tree. The first call searches it, and later ones follow it until [`forget_maps`].
pub fn maps() -> Vec<Gd<GridMap>> {
    STATE.with_borrow_mut(|state| {
        let search = || {
            let root = scene_tree().and_then(|tree| tree.get_root());
            let found = root.map(|root| root.find_children_ex("*").type_("GridMap").owned(false).done());
            found.unwrap_or_default().iter_shared().map(|map| map.instance_id()).collect()
        };
        let mut maps = Vec::new();
        state.maps.get_or_insert_with(search).retain(|&id| {
            let map = Gd::<GridMap>::try_from_instance_id(id).ok().filter(|map| map.is_inside_tree());
            map.map(|map| maps.push(map)).is_some()
        });
        state.connect_if_needed();
        maps
    })
}

pub fn forget_maps() {
    STATE.with_borrow_mut(|state| {
        state.maps = None;
        state.connect_if_needed();
    });
}

impl State {
    fn connect_if_needed(&mut self) {
        if self.watches.is_empty() && self.maps.is_none() {
            self.connections = None;
        } else if let (None, Some(tree)) = (&self.connections, scene_tree()) {
            let connect = |signal| Connection::to(&tree, signal, Callable::from_fn("Dissolve", on_node));
            self.connections = Some(["node_added", "node_removed"].map(connect));
        }
    }

    /// Says whether `node` made for the first changed root.
    fn note(&mut self, node: Gd<Node>) -> bool {
        let (had_none, is_map) = (self.changed_roots.is_empty(), node.clone().try_cast::<GridMap>().is_ok());
        if let Some(maps) = self.maps.as_mut().filter(|_| is_map) {
            maps.insert(node.instance_id());
        }
        // Each node of a branch has its own signal, so only drawn ones need to tell their ancestors.
        let is_drawn = is_map || node.clone().try_cast::<VisualInstance3D>().is_ok();
        let count = if is_drawn && !self.watches.is_empty() { usize::MAX } else { 1 };
        for above in ancestors(node).take(count) {
            for flag in self.watches.get(&above.instance_id_unchecked()).into_iter().flatten() {
                flag.is_set.set(true);
                if self.changed_roots.last() != Some(&flag.root) {
                    self.changed_roots.push(flag.root);
                }
            }
        }
        had_none && !self.changed_roots.is_empty()
    }
}

fn on_node(arguments: &[&Variant]) {
    arguments.first().and_then(|node| node.try_to().ok()).into_iter().for_each(note);
}

fn note(node: Gd<Node>) {
    let on_change = STATE.with_borrow_mut(|state| state.on_change.filter(|_| state.note(node)));
    on_change.into_iter().for_each(|on_change| on_change());
}
