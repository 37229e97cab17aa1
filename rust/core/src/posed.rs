//! A body in its present pose, arranged so that many spots are found quickly.

use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A, Vec4};

use crate::body::{Body, HEAD, Pose, Rig, Spot};
use crate::lanes::{Floats, LANES, Mask, Vectors};

/// Some spots, which can be gone through twice.
pub(crate) trait Spots<'a>: ExactSizeIterator<Item = &'a Spot> + Clone {}

impl<'a, T: ExactSizeIterator<Item = &'a Spot> + Clone> Spots<'a> for T {}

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
    table: Vec<Vec4>,
    /// The version that the pieces' own entries are from.
    table_version: u32,
    /// How many more vertices may be skinned one by one before it pays to skin them all; `None` once that is done.
    piecemeal: Option<usize>,
}

impl Posed {
    /// Starts in `pose`.
    pub fn new(body: Arc<Body>, pose: Pose) -> Self {
        Self { body, pose, version: 1, table: Vec::new(), table_version: 0, piecemeal: None }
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
            self.succeed(self.version);
        }
        moved
    }

    /// Moves past the `version` of an earlier reading of the same target, so that homes cached from it are renewed.
    pub fn succeed(&mut self, version: u32) {
        self.version = version.max(self.version).checked_add(1).unwrap_or(1);
    }

    /// Where a spot is in the world.
    pub fn locate(&mut self, spot: &Spot) -> Vec3 {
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
        &mut self,
        simd: S,
        spots: impl Spots<'a>,
    ) -> (Vectors<S>, Mask<S>) {
        let mut found = [Vec4::ZERO; LANES];
        self.locate_all(spots, &mut found);
        let rows: &[[f32; LANES]; 4] = bytemuck::cast_ref(&found);
        let (first_xz, first_yw) =
            Floats::load_array(simd, rows[0]).deinterleave(Floats::load_array(simd, rows[1]));
        let (last_xz, last_yw) =
            Floats::load_array(simd, rows[2]).deinterleave(Floats::load_array(simd, rows[3]));
        let ((x, z), (y, shown)) = (first_xz.deinterleave(last_xz), first_yw.deinterleave(last_yw));
        (Vectors { x, y, z }, shown.simd_gt(0.5))
    }

    /// Writes each spot's offset from [`Self::origin`], with a `w` of 1 if its part is shown and else 0.
    #[inline(always)]
    fn locate_all<'a>(&mut self, spots: impl Spots<'a>, found: &mut [Vec4]) {
        if self.table_version != self.version {
            self.renew_pieces();
        }
        if self.piecemeal.is_some() {
            self.skin_for(spots.clone());
        }
        let table = &self.table[..];
        for (spot, found) in spots.zip(found) {
            let [a, b, c] = spot.entries.map(|entry| table[entry as usize]);
            *found = a * spot.weights.x
                + b * spot.weights.y
                + (c * spot.weights.z + table[spot.head() + HEAD - 1]);
        }
    }

    fn renew_pieces(&mut self) {
        self.table.resize(self.body.table_length(), Vec4::ZERO);
        let (heads, origin) = (self.table.as_chunks_mut::<HEAD>().0, self.pose.frame.translation);
        heads[0][HEAD - 1] = Vec4::W;
        for (head, piece) in heads[1..].iter_mut().zip(&self.body.pieces) {
            let (joint, shown) =
                (&self.pose.joints[piece.first_joint], f32::from(!self.pose.parts[piece.part].hidden));
            let offset = if piece.rig == Rig::Rigid { joint.translation - origin } else { Vec3A::ZERO };
            *head = [
                joint.x_axis.extend(0.0),
                joint.y_axis.extend(0.0),
                joint.z_axis.extend(0.0),
                offset.extend(shown),
            ];
        }
        let vertices = self.table.len() - HEAD * (self.body.pieces.len() + 1);
        (self.table_version, self.piecemeal) = (self.version, (vertices > 0).then_some(vertices / 2));
    }

    #[inline(never)]
    fn skin_for<'a>(&mut self, spots: impl Spots<'a>) {
        let (body, origin) = (&self.body, self.pose.frame.translation);
        let is_deformed = |piece: usize| body.pieces.get(piece).is_some_and(|piece| piece.rig != Rig::Rigid);
        self.piecemeal = self.piecemeal.and_then(|allowance| allowance.checked_sub(3 * spots.len()));
        let mut skin = |piece: usize, vertices: &mut dyn Iterator<Item = usize>| {
            let (posed, entries) =
                (body.pieces[piece].posed(&self.pose), &mut self.table[body.first_entry(piece)..]);
            vertices.for_each(|vertex| entries[vertex] = (posed(vertex) - origin).extend(0.0));
        };
        if self.piecemeal.is_some() {
            for spot in spots.filter(|spot| is_deformed(spot.piece as usize)) {
                skin(spot.piece as usize, &mut body.corners(spot).into_iter().map(|vertex| vertex as usize));
            }
        } else {
            for piece in (0..body.pieces.len()).filter(|&piece| is_deformed(piece)) {
                skin(piece, &mut (0..body.pieces[piece].geometry.positions.len()));
            }
        }
    }
}
