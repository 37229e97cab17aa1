//! A body in its present pose, arranged so that many spots are found quickly.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A, Vec4};

use crate::body::{Body, HEAD, Piece, Pose, Rig, Spot};
use crate::lanes::{LANES, Mask, Vectors, columns_of};

/// A body and its pose.
///
/// Any spot is a weighted sum of three entries of one table, plus a fourth. For a rigid piece these are its joint's
/// axes and origin; for any other, its triangle's corners and zero. Rigid and skinned dots, which are mixed at random,
/// so take one path with no branch. Entries are relative to the frame's origin, to keep their precision far out.
#[derive(Debug)]
pub struct Posed {
    body: Arc<Body>,
    pose: Pose,
    version: u32,
    /// The `w` of each piece's fourth entry is 1 if it is shown. Every other `w` is 0.
    table: OnceLock<Vec<Vec4>>,
    /// The room of an earlier pose's table.
    spare: Mutex<Vec<Vec4>>,
    /// How many spots have been asked for in this pose, counted only until a table pays.
    asked: AtomicUsize,
    /// A table paid in the last pose, so it is made at once.
    is_in_demand: bool,
}

impl Posed {
    /// Starts in `pose`.
    pub fn new(body: Arc<Body>, pose: Pose) -> Self {
        let (table, spare, asked) = Default::default();
        Self { body, pose, version: 1, table, spare, asked, is_in_demand: false }
    }

    /// The body.
    pub fn body(&self) -> &Arc<Body> {
        &self.body
    }

    /// The present pose.
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// Changes whenever the pose does, and is never 0.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Swaps in `pose` if it is a new one, and says whether it was. Swapping lets callers reuse buffers.
    pub fn swap_pose(&mut self, pose: &mut Pose) -> bool {
        let moved = self.pose != *pose;
        if moved {
            std::mem::swap(&mut self.pose, pose);
            self.version = self.version.checked_add(1).unwrap_or(1);
            self.is_in_demand = self.table_pays();
            self.asked = 0.into();
            self.table.take().into_iter().for_each(|table| self.spare = table.into());
        }
        moved
    }

    /// Where a spot is in the world.
    pub fn locate(&self, spot: &Spot) -> Vec3 {
        let mut found = [Vec4::ZERO];
        self.locate_all(std::iter::once(spot), &mut found);
        found[0].truncate() + self.origin()
    }

    /// The frame's origin in the world.
    pub fn origin(&self) -> Vec3 {
        self.pose.frame.translation.into()
    }

    /// The offsets of up to a block of spots from [`Self::origin`], and which of them are on parts that are shown.
    #[inline(always)]
    pub(crate) fn locate_block<'a, S: Simd>(
        &self,
        simd: S,
        spots: impl ExactSizeIterator<Item = &'a Spot>,
    ) -> (Vectors<S>, Mask<S>) {
        let mut found = [Vec4::ZERO; LANES];
        self.locate_all(spots, &mut found);
        let [x, y, z, shown] = columns_of(simd, &found);
        (Vectors { x, y, z }, shown.simd_gt(0.5))
    }

    /// Writes each spot's offset from [`Self::origin`], with a `w` of 1 if its part is shown and else 0.
    #[inline(always)]
    fn locate_all<'a>(&self, spots: impl ExactSizeIterator<Item = &'a Spot>, found: &mut [Vec4]) {
        let Some(table) = self.table_for(spots.len()) else {
            return spots.zip(found).for_each(|(spot, found)| *found = blend(spot, self.entries_of(spot)));
        };
        let table = &table[..];
        for (spot, found) in spots.zip(found) {
            let [a, b, c] = spot.entries;
            let origin = table[spot.head() + HEAD - 1];
            *found = blend(spot, [table[a as usize], table[b as usize], table[c as usize], origin]);
        }
    }

    /// A spot found by itself costs about as much as six entries.
    #[inline]
    fn table_pays(&self) -> bool {
        6 * self.asked.load(Ordering::Relaxed) > self.body.table_length()
    }

    #[inline]
    fn table_for(&self, spots: usize) -> Option<&Vec<Vec4>> {
        let pays = self.table_pays();
        if !pays {
            self.asked.fetch_add(spots, Ordering::Relaxed);
        }
        (pays || self.is_in_demand).then(|| self.table.get_or_init(|| self.make_table()))
    }

    fn make_table(&self) -> Vec<Vec4> {
        let mut table = self.spare.lock().map(|mut spare| std::mem::take(&mut *spare)).unwrap_or_default();
        table.clear();
        table.extend(self.head_of(None));
        table.extend(self.body.pieces.iter().flat_map(|piece| self.head_of(Some(piece))));
        for piece in self.body.pieces.iter().filter(|piece| piece.rig != Rig::Rigid) {
            table.extend((0..piece.geometry.positions.len()).map(self.vertex_entries(piece)));
        }
        table
    }

    /// What the table would hold for one spot.
    fn entries_of(&self, spot: &Spot) -> [Vec4; HEAD] {
        let piece = self.body.pieces.get(spot.piece as usize);
        let head = self.head_of(piece);
        let Some(piece) = piece.filter(|piece| piece.rig != Rig::Rigid) else { return head };
        let [a, b, c] = self.body.corners(spot).map(|vertex| vertex as usize).map(self.vertex_entries(piece));
        [a, b, c, head[HEAD - 1]]
    }

    /// The entries of a piece's own, or else those of [`Spot::ORIGIN`].
    fn head_of(&self, piece: Option<&Piece>) -> [Vec4; HEAD] {
        let Some(piece) = piece else { return [Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::W] };
        let (joint, shown) =
            (&self.pose.joints[piece.first_joint], f32::from(!self.pose.parts[piece.part].hidden));
        let offset = if piece.rig == Rig::Rigid {
            joint.translation - self.pose.frame.translation
        } else {
            Vec3A::ZERO
        };
        [joint.x_axis.extend(0.0), joint.y_axis.extend(0.0), joint.z_axis.extend(0.0), offset.extend(shown)]
    }

    fn vertex_entries<'a>(&'a self, piece: &'a Piece) -> impl Fn(usize) -> Vec4 + 'a {
        let (position, origin) = (piece.posed(&self.pose), self.pose.frame.translation);
        move |vertex| (position(vertex) - origin).extend(0.0)
    }
}

#[inline(always)]
fn blend(spot: &Spot, [a, b, c, origin]: [Vec4; HEAD]) -> Vec4 {
    a * spot.weights.x + b * spot.weights.y + (c * spot.weights.z + origin)
}
