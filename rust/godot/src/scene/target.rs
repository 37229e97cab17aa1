//! All that an effect is on, kept up to date part by part.

use std::rc::Rc;

use dissolve_core::sampling::Site;
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::backlog::Backlog;
use super::listing::{Entry, frame_of};
use super::reader::Reader;
use super::section::Origin;
use super::{Assets, Kind, Listing, Part, PartId, ReadOptions, Section, SectionId, Source};
use crate::engine::convert::ToCore;
use crate::engine::report;

/// What to read.
pub enum Scope<'a> {
    /// A node and all that is drawn beneath it.
    Tree(&'a Gd<Node3D>),
    /// One part without its children, as a volume cuts it.
    Part(Rc<Source>),
}

/// What the game has changed about a target, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Change {
    Nothing,
    /// Materials or layers. Every spot still holds.
    Looks,
    /// Parts were retired or put in a new section. The spots on all others still hold.
    Parts,
    /// Every section is new.
    Everything,
}

pub struct Target {
    pub root: Gd<Node3D>,
    /// The first has the parts that were there from the start, and stays even if they all retire.
    pub sections: Vec<Section>,
    /// Its lights, decals, emitters, fog volumes and occluders.
    pub accessories: Vec<Rc<Source>>,
    /// Goes up with every change.
    pub revision: u32,
    pub options: ReadOptions,
    pub backlog: Backlog,
    /// `None` for a single part, and past a limit.
    pub listing: Option<Listing>,
    /// The origin of its frame, in the root's space.
    anchor: Affine3A,
    /// Something was not built when it was read, as a noise texture is not in `_ready`. It is read once more.
    pub needs_second_reading: bool,
}

impl Target {
    /// Reads `scope`, which is in the tree. If it `may_postpone`, a dense model is read over the next frames, and
    /// bounds stand in for its meshes until then. Fails past a limit.
    pub fn read(
        scope: Scope,
        options: ReadOptions,
        may_postpone: bool,
        assets: &Assets,
    ) -> Result<Self, String> {
        let (root, anchor, listing, entries) = match scope {
            Scope::Tree(root) => {
                let mut listing = Listing::new(root);
                let entries = listing.list(assets)?;
                (root.clone(), Affine3A::IDENTITY, Some(listing), entries)
            }
            Scope::Part(source) => {
                let (root, anchor) = (source.node.clone(), Affine3A::from_translation(source.anchor()));
                let placement = root.get_global_transform().to_core();
                let rest = frame_of(placement * anchor).unwrap_or_default().inverse() * placement;
                (root, anchor, None, vec![Entry { source, rest, is_hidden: false }])
            }
        };
        let (sections, accessories, backlog) = Default::default();
        let mut target = Self {
            root,
            sections,
            accessories,
            revision: 0,
            options,
            backlog,
            listing,
            anchor,
            needs_second_reading: false,
        };
        let (entries, misses) = (target.take_accessories(entries), assets.misses.get());
        let backlog = may_postpone.then_some(&mut target.backlog);
        let parts = Reader::new(&target.options, assets, backlog).read_all(entries);
        target.needs_second_reading = assets.misses.get() != misses;
        target.sections.push(Section::new(parts, Origin::Start, target.read_frame(), assets));
        Ok(target)
    }

    pub fn is_present(&self) -> bool {
        self.root.is_instance_valid() && self.root.is_inside_tree()
    }

    pub fn main(&self) -> &Section {
        &self.sections[0]
    }

    pub fn section(&self, id: SectionId) -> Option<&Section> {
        self.sections.iter().find(|section| section.id == id)
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.sections.iter().flat_map(Section::live_parts)
    }

    /// The spot of its surface that is nearest to a point in the world, as of the last [`Self::read_pose`].
    pub fn nearest(&self, point: Vec3) -> Option<(&Section, Site)> {
        self.nearest_along(point, None)
    }

    /// Likewise, but with a `direction` only the spots on the line through the point count.
    pub fn nearest_along(&self, point: Vec3, direction: Option<Vec3>) -> Option<(&Section, Site)> {
        let found =
            self.sections.iter().filter_map(|section| Some((section, section.nearest(point, direction)?)));
        found.min_by(|a, b| a.1.1.total_cmp(&b.1.1)).map(|(section, (site, _))| (section, site))
    }

    /// Whether it has any node that draws, even one whose mesh is not built yet.
    pub fn can_draw(&self) -> bool {
        let may_draw =
            |part: &Part| part.has_surfaces() || matches!(part.source.kind, Kind::Csg(_) | Kind::Flat);
        !self.accessories.is_empty() || self.parts().any(may_draw)
    }

    /// Whether the first section no longer describes all of it.
    pub fn is_fragmented(&self) -> bool {
        self.sections.len() > 1 || self.main().parts.iter().any(|part| part.is_retired)
    }

    fn read_frame(&self) -> Affine3A {
        let frame = frame_of(self.root.clone().get_global_transform_interpolated().to_core() * self.anchor);
        frame.or(self.sections.first().map(|main| main.posed.pose().frame)).unwrap_or_default()
    }

    /// Says whether anything has moved. It must be present.
    pub fn read_pose(&mut self) -> bool {
        let frame = self.read_frame();
        self.sections.iter_mut().fold(false, |moved, section| section.read_pose(frame) | moved)
    }

    /// Reads again what the game has changed, and no more. It is called once a frame, while the target is present.
    pub fn update(&mut self, assets: &Assets) -> Change {
        let is_complete = if self.backlog.is_empty() {
            std::mem::take(&mut self.needs_second_reading)
        } else {
            self.backlog.read_some(assets)
        };
        let change = self.update_parts(assets);
        if is_complete {
            self.merge(assets);
            return Change::Everything;
        }
        self.revision += u32::from(change != Change::Nothing);
        change
    }

    /// Reads every part again, into one section. Each keeps its rest transform, so that the pattern stays.
    pub fn merge(&mut self, assets: &Assets) {
        let entries = self.parts().filter(|part| part.source.is_alive()).map(Part::entry).collect();
        let parts = self.reader(assets).read_all(entries);
        self.sections = vec![Section::new(parts, Origin::Start, self.read_frame(), assets)];
        self.revision += 1;
    }

    /// While there is a backlog, it only shrinks, so that it is completed however often the target changes.
    fn reader<'a>(&'a mut self, assets: &'a Assets) -> Reader<'a> {
        Reader::new(&self.options, assets, Some(&mut self.backlog).filter(|backlog| !backlog.is_empty()))
    }

    fn take_accessories(&mut self, mut entries: Vec<Entry>) -> Vec<Entry> {
        let accessories = entries.extract_if(.., |entry| matches!(entry.source.kind, Kind::Accessory));
        self.accessories = accessories.map(|entry| entry.source).collect();
        entries
    }

    fn update_parts(&mut self, assets: &Assets) -> Change {
        let joined = self.relist(assets);
        let mut change = if joined.is_some() { Change::Parts } else { Change::Nothing };
        let (mut new_parts, mut origin) = (Vec::new(), Origin::Change);
        let mut reader = None;
        for section in &mut self.sections {
            section.age_in_frames = section.age_in_frames.saturating_add(1);
            let read =
                |entry| reader.get_or_insert_with(|| Reader::new(&self.options, assets, None)).read(entry);
            let (own_change, reshaped) = update_section(section, read);
            if !reshaped.is_empty() && section.next_origin() > origin {
                origin = section.next_origin();
            }
            new_parts.extend(reshaped);
            change = if own_change > change { own_change } else { change };
        }
        drop(reader);
        if change != Change::Parts {
            return change;
        }
        new_parts.extend(self.reader(assets).read_all(joined.unwrap_or_default()));
        let frame = self.read_frame();
        if !self.sections.iter().any(Section::has_surfaces) && new_parts.iter().any(Part::has_surfaces) {
            let others =
                self.sections.drain(..).flat_map(|section| section.parts).filter(|part| !part.is_retired);
            let parts = others.chain(new_parts).collect();
            self.sections.push(Section::new(parts, origin, frame, assets));
            return Change::Everything;
        }
        let main = self.main().id;
        self.sections.retain(|section| section.id == main || section.live_parts().next().is_some());
        // One for each set of layers, as a section's dots are drawn on all of its parts' layers.
        new_parts.sort_by_key(|part| part.layers);
        while let Some(layers) = new_parts.last().map(|part| part.layers) {
            let parts = new_parts.split_off(new_parts.partition_point(|part| part.layers < layers));
            self.sections.push(Section::new(parts, origin, frame, assets));
        }
        Change::Parts
    }

    /// If nodes or cells have come or gone, retires the parts that have left, and gives those that have joined.
    fn relist(&mut self, assets: &Assets) -> Option<Vec<Entry>> {
        let listed = self.listing.as_mut().filter(|listing| listing.take_change(assets))?.list(assets);
        let entries = listed
            .inspect_err(|cause| {
                report::error(format!("{cause} now, so its new parts are left as they are."));
                self.listing = None;
            })
            .ok()?;
        let mut entries = self.take_accessories(entries);
        let present: FxHashSet<PartId> = entries.iter().map(|entry| entry.source.id).collect();
        let mut known = FxHashMap::default();
        for part in self.sections.iter_mut().flat_map(|section| &mut section.parts) {
            part.is_retired |= !present.contains(&part.source.id);
            *known.entry(part.source.id).or_insert(false) |= !part.is_retired;
        }
        entries.retain(|entry| known.get(&entry.source.id) != Some(&true));
        Some(entries)
    }
}

/// Reads the stale parts of a section again. Gives those that can no longer stay in it, which it has retired.
fn update_section(section: &mut Section, mut read: impl FnMut(Entry) -> Part) -> (Change, Vec<Part>) {
    let (mut change, mut reshaped, mut relayered) = (Change::Nothing, Vec::new(), Vec::new());
    for (index, part) in section.parts.iter_mut().enumerate().filter(|(_, part)| !part.is_retired) {
        if !part.source.is_alive() {
            (part.is_retired, change) = (true, Change::Parts);
        } else if part.is_stale() {
            let new = read(part.entry());
            if new.has_same_shape(part) {
                relayered.extend((new.layers != part.layers).then_some(index));
                *part = Part { pieces: part.pieces.clone(), first_joint: part.first_joint, ..new };
                section.revision += 1;
                change = if change == Change::Parts { change } else { Change::Looks };
            } else {
                (part.is_retired, change) = (true, Change::Parts);
                reshaped.push(new);
            }
        }
    }
    let all_layers = if relayered.is_empty() { 0 } else { section.layers() };
    for part in relayered {
        let part = &mut section.parts[part];
        if part.layers != all_layers && part.has_surfaces() {
            (part.is_retired, change) = (true, Change::Parts);
            reshaped.push(read(part.entry()));
        }
    }
    (change, reshaped)
}
