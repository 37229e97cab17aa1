//! Parts that were read together, and so are sampled together.
//!
//! A target starts as one section. A part that joins it or changes shape goes into a new one, which leaves the dots
//! of the others as they are.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dissolve_core::albedo::Albedo;
use dissolve_core::body::{Body, PartPose, Piece, Pose, Rig};
use dissolve_core::fracture;
use dissolve_core::posed::Posed;
use dissolve_core::sampling::{Probes, Request, Site, Triangles};
use dissolve_core::workers::WorkerPool;
use glam::{Affine3A, Vec3};
use godot::classes::ImageTexture;
use godot::classes::geometry_instance_3d::GiMode;
use godot::prelude::*;

use super::model_cache::{Model, usable_pose};
use super::{Assets, Part, Sampling, ShardModel};
use crate::engine::hash_of;

/// Parts that keep changing shape are not sampled until they have held one for this many frames.
const SETTLING_FRAMES: u32 = 4;

/// Never used twice.
#[derive(Clone, Copy, PartialEq)]
pub struct SectionId(u64);

/// How a section came about.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Origin {
    Start,
    Change,
    /// A change soon after another.
    RepeatedChange,
}

pub struct Section {
    pub id: SectionId,
    pub parts: Vec<Part>,
    pub posed: Posed,
    /// Goes up whenever one of its parts gets other materials or layers.
    pub revision: u32,
    model: Rc<Model>,
    /// The pose before the present one, kept for its buffers.
    spare: Pose,
    /// For [`Self::nearest`], with a hash of the pose that they are in.
    triangles: RefCell<Option<(u64, Triangles)>>,
    origin: Origin,
    pub(super) age_in_frames: u32,
}

impl Section {
    pub(super) fn new(mut parts: Vec<Part>, origin: Origin, frame: Affine3A, assets: &Assets) -> Self {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let (mut rest, mut pieces) = (Pose::default(), Vec::new());
        for (index, part) in parts.iter_mut().enumerate() {
            part.add_to(index, &mut rest.joints, &mut pieces);
            rest.parts.push(PartPose { hidden: part.is_hidden_at_rest, ..PartPose::default() });
        }
        let (spare, pose, body) = (rest.clone(), rest.clone(), Arc::new(Body::new(pieces, rest)));
        let mut section = Self {
            id: SectionId(LAST_ID.fetch_add(1, Ordering::Relaxed)),
            parts,
            model: assets.models.of(&body),
            posed: Posed::new(body, pose),
            revision: 0,
            spare,
            triangles: RefCell::default(),
            origin,
            age_in_frames: 0,
        };
        section.read_pose(frame);
        section
    }

    pub fn live_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| !part.is_retired)
    }

    pub fn has_surfaces(&self) -> bool {
        self.live_parts().any(Part::has_surfaces)
    }

    /// Whether it was read in this frame.
    pub fn is_new(&self) -> bool {
        self.age_in_frames <= 1
    }

    /// Whether its shape is likely to last, so that sampling it is worth while.
    pub fn has_settled(&self) -> bool {
        self.origin != Origin::RepeatedChange || self.age_in_frames >= SETTLING_FRAMES
    }

    /// The origin of a section that takes a changed part from this one.
    pub(super) fn next_origin(&self) -> Origin {
        let is_repeated = self.origin != Origin::Start && self.age_in_frames < SETTLING_FRAMES;
        if is_repeated { Origin::RepeatedChange } else { Origin::Change }
    }

    /// Says whether anything has moved.
    pub(super) fn read_pose(&mut self, frame: Affine3A) -> bool {
        let (last, next) = (self.posed.pose(), &mut self.spare);
        next.joints.clone_from(&last.joints);
        next.frame = frame;
        for ((part, last), state) in self.parts.iter_mut().zip(&last.parts).zip(&mut next.parts) {
            part.read_pose(last, state, &mut next.joints);
        }
        self.posed.swap_pose(&mut self.spare)
    }

    pub fn probes(&self) -> &Probes {
        self.model.probes(self.posed.body())
    }

    /// The site that is nearest to a point in the world, with its distance. See [`Triangles::nearest`].
    pub fn nearest(&self, point: Vec3, direction: Option<Vec3>) -> Option<(Site, f32)> {
        let (body, pose, mut triangles) = (self.posed.body(), self.posed.pose(), self.triangles.borrow_mut());
        let key = hash_of(pose);
        triangles.take_if(|(known, _)| *known != key);
        let (_, triangles) = triangles.get_or_insert_with(|| (key, Triangles::new(body, pose)));
        let to_frame = pose.frame.inverse();
        let direction = direction.map(|direction| to_frame.transform_vector3(direction));
        triangles.nearest(body, to_frame.transform_point3(point), direction)
    }

    /// The index of the part that a site is on; `None` for the origin, which stands in where there is nothing to sample.
    pub fn part_of(&self, site: &Site) -> Option<usize> {
        self.posed.body().pieces.get(site.spot.piece as usize).map(|piece| piece.part)
    }

    pub fn sample(&self, request: Request, workers: &WorkerPool) -> Sampling {
        self.model.sample(&self.posed, request, workers)
    }

    /// Its shards in the present pose. Parts that are hidden, or have lines or points, are not cut up.
    pub fn shards(&self, request: fracture::Request, workers: &WorkerPool) -> Rc<ShardModel> {
        let (pose, pieces) = (usable_pose(&self.posed), &self.posed.body().pieces);
        let has_area = |piece: &Piece| piece.geometry.triangles.iter().any(|&[a, b, c]| a != b || b != c);
        let is_broken = |(part, state): (&Part, &PartPose)| {
            let is_copyable = !part.is_retired && (part.is_flat() || part.mesh().is_some());
            is_copyable && !state.hidden && pieces[part.pieces.clone()].iter().all(has_area)
        };
        let are_broken: Vec<bool> = self.parts.iter().zip(&pose.parts).map(is_broken).collect();
        // A model's hash leaves out the colours that labels and MultiMesh instances give their vertices.
        let is_tinted = |part: &Part| part.is_flat() || part.source.is_multimesh();
        let key = hash_of((&pose, &are_broken, self.parts.iter().any(is_tinted).then_some(self.id.0)));
        self.model.shards((request, key), || ShardModel::new(self, pose, are_broken, request, workers))
    }

    /// The rest positions of one surface of `part`, unless it is rigid.
    pub fn rest_texture(&self, part: &Part, surface: usize) -> Option<Gd<ImageTexture>> {
        let (body, piece) = (self.posed.body(), part.pieces.clone().nth(surface)?);
        (body.pieces[piece].rig != Rig::Rigid).then(|| self.model.rest_texture(body, piece))?
    }

    /// Whether one surface of `part` is open, as a cape is, and so has no interior to fill.
    pub fn is_sheet(&self, part: &Part, surface: usize) -> bool {
        let first_copy = part.pieces.start..part.pieces.start + part.looks.len();
        !part.pieces.is_empty() && self.model.is_sheet(self.posed.body(), first_copy, surface)
    }

    /// Changes whenever one of its sprites shows another frame.
    pub fn sprite_frames(&self) -> u32 {
        self.live_parts().filter_map(Part::sprite_frame).fold(0, |sum, frame| sum.rotate_left(5) ^ frame)
    }

    /// The present albedo of each piece.
    pub fn albedos(&self) -> Vec<Albedo> {
        self.parts.iter().flat_map(Part::albedos).collect()
    }

    /// For each piece, whether only its material's shader knows how it is drawn.
    pub fn queried_pieces(&self) -> Vec<bool> {
        self.parts.iter().flat_map(Part::queried_pieces).collect()
    }

    /// Every layer that any of its parts is on.
    pub fn layers(&self) -> u32 {
        self.live_parts().filter(|part| part.has_surfaces()).fold(0, |all, part| all | part.layers)
    }

    pub fn has_dynamic_gi(&self) -> bool {
        let nodes = self.live_parts().filter_map(|part| part.source.geometry.as_ref());
        nodes.filter(|node| node.is_instance_valid()).any(|node| node.get_gi_mode() == GiMode::DYNAMIC)
    }
}
