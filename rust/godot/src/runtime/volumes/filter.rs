//! Which nodes a volume may cut.

use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::VolumeSpec;
use super::sight_line::character_of;
use crate::engine::{ancestors, is_editor, scenario_of};
use crate::scene::{IGNORE_GROUP, is_boundary};

pub(super) struct Filter {
    /// The worlds to search.
    pub scenarios: Vec<Rid>,
    rule: Rule,
    ignore_group: StringName,
}

enum Rule {
    /// These, and all under them.
    Listed(FxHashSet<InstanceId>),
    Overlapping {
        cull_mask: u32,
        /// The body that the volume is a child of.
        spared: Option<InstanceId>,
        /// The editor's own gizmos and grid share the edited scene's world.
        edited_scene: Option<InstanceId>,
    },
}

fn resolve(volume: &Node, path: &NodePath) -> Option<Gd<Node3D>> {
    volume.get_node_or_null(path)?.try_cast().ok()
}

/// A sentence for each of `targets` that leads to no Node3D.
pub fn missing_targets(volume: &Node, targets: &Array<NodePath>) -> impl Iterator<Item = String> {
    let missing = targets.iter_shared().filter(|path| resolve(volume, path).is_none());
    missing.map(|path| format!("The target \"{path}\" leads to no Node3D from the volume, so it is not cut."))
}

impl Filter {
    /// `volume` is in the tree.
    pub fn new(volume: &Gd<Node3D>, spec: &VolumeSpec) -> Self {
        let ignore_group = StringName::from(IGNORE_GROUP);
        if spec.targets.is_empty() {
            let body = match spec.shape.viewing.is_sight_line {
                true => character_of(volume),
                false => volume.get_parent().filter(|parent| parent.is_class("CollisionObject3D")),
            };
            let body = body.filter(|_| spec.exclude_parent);
            let scene = is_editor().then(|| volume.get_tree().get_edited_scene_root()).flatten();
            let [spared, edited_scene] = [body, scene].map(|node| node.map(|node| node.instance_id()));
            let rule = Rule::Overlapping { cull_mask: spec.cull_mask, spared, edited_scene };
            return Self { scenarios: vec![scenario_of(volume)], rule, ignore_group };
        }
        let (mut scenarios, mut listed) = (Vec::new(), FxHashSet::default());
        for target in spec.targets.iter_shared().filter_map(|path| resolve(volume, &path)) {
            scenarios.extend(Some(scenario_of(&target)).filter(|scenario| !scenarios.contains(scenario)));
            listed.insert(target.instance_id());
        }
        Self { scenarios, rule: Rule::Listed(listed), ignore_group }
    }

    pub fn accepts(&self, node: &Gd<Node3D>, layers: u32) -> bool {
        let mut upward = ancestors(node.clone().upcast());
        match &self.rule {
            Rule::Listed(listed) => {
                let is_listed = |node: &Gd<Node>| listed.contains(&node.instance_id_unchecked());
                upward
                    .find(|node| is_listed(node) || is_boundary(node, &self.ignore_group))
                    .is_some_and(|node| is_listed(&node))
            }
            Rule::Overlapping { cull_mask, spared, edited_scene } => {
                let mut is_in_scene = edited_scene.is_none();
                let is_spared = |node: Gd<Node>| {
                    let id = Some(node.instance_id_unchecked());
                    is_in_scene |= id == *edited_scene;
                    id == *spared || node.is_in_group(&self.ignore_group)
                };
                layers & cull_mask != 0 && !upward.any(is_spared) && is_in_scene
            }
        }
    }
}
