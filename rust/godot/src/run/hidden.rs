//! A target that has dissolved. It stays hidden, with whatever joins it, at no cost for each frame.

use std::rc::Rc;

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::cues::disable_collision;
use super::handle::DissolvedMark;
use super::{Handle, Resources, Subject};
use crate::physics::NoCollision;
use crate::scene::tree_watch::TreeWatch;
use crate::scene::{Listing, PartId, Source};
use crate::surface::{Claim, Request, Visibility};

pub struct Hidden {
    pub root: Gd<Node3D>,
    pub sim: InstanceId,
    /// That of the effect which left it so.
    pub handle: Option<Rc<Handle>>,
    claims: FxHashMap<PartId, Claim>,
    /// `None` past a limit.
    listing: Option<Listing>,
    /// While it is out of the tree, a part that is taken from it has no ancestor to tell.
    part_watch: Option<TreeWatch>,
    no_collision: Option<Rc<NoCollision>>,
    _mark: DissolvedMark,
}

impl Hidden {
    /// `subject` must be present.
    pub fn new(
        mut subject: Subject,
        sim: InstanceId,
        handle: Option<Rc<Handle>>,
        resources: &Resources,
    ) -> Self {
        subject.update(&resources.assets);
        let (root, listing, mark) =
            (subject.target.root.clone(), subject.target.listing.take(), DissolvedMark::new(subject.id()));
        let mut hidden = Self {
            root,
            sim,
            handle,
            claims: FxHashMap::default(),
            listing,
            part_watch: None,
            no_collision: subject.no_collision.take(),
            _mark: mark,
        };
        hidden.claim(
            subject.target.parts().map(|part| &part.source).chain(&subject.target.accessories),
            resources,
        );
        hidden
    }

    /// Whether [`Self::update`] is needed before each frame, and not only when its nodes enter or leave the tree.
    pub fn needs_polling(&self) -> bool {
        self.listing.as_ref().is_some_and(Listing::has_maps)
    }

    /// Hides what has joined it, and shows what has been taken from it, such as a dropped weapon.
    /// Its root must exist.
    pub fn update(&mut self, resources: &Resources) {
        let has_lost_a_part = self.part_watch.as_ref().is_some_and(TreeWatch::take_change);
        let listing =
            self.listing.as_mut().filter(|listing| listing.take_change(&resources.assets) || has_lost_a_part);
        let Some(Ok(entries)) = listing.map(|listing| listing.list(&resources.assets)) else { return };
        self.claim(entries.iter().map(|entry| &entry.source), resources);
        if let Some(known) = &mut self.no_collision {
            *known = disable_collision(&self.root, known.ball_around(&self.root), resources);
        }
        let nodes = || entries.iter().map(|entry| entry.source.node.instance_id()).collect();
        self.part_watch =
            (!self.root.is_inside_tree()).then(|| TreeWatch::new(self.root.instance_id(), nodes()));
    }

    fn claim<'a>(&mut self, sources: impl Iterator<Item = &'a Rc<Source>>, resources: &Resources) {
        let mut earlier = std::mem::take(&mut self.claims);
        for source in sources {
            let hide = || resources.owners.claim(source, Request { visibility: Visibility::Gone, cut: None });
            self.claims
                .insert(source.id, earlier.remove(&source.id).inspect(Claim::reapply).unwrap_or_else(hide));
        }
    }
}
