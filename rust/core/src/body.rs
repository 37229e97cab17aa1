//! A target's surfaces, and where any spot on them is in a given pose.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::albedo::Albedo;
use crate::geometry::Geometry;

/// One drawn surface.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Its arrays.
    pub geometry: Arc<Geometry>,
    /// Its colour.
    pub albedo: Albedo,
    /// Which of the target's parts it belongs to.
    pub part: usize,
    /// Its joint in a [`Pose`], or the first of its skin's.
    pub first_joint: usize,
    /// What moves its vertices.
    pub rig: Rig,
}

/// What moves a piece's vertices.
#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Rig {
    /// One joint and nothing else.
    Rigid,
    /// One joint, after blend shapes or a simulation.
    Deformed,
    /// This many joints, after blend shapes.
    Skinned(usize),
}

/// Everything that a target draws.
#[derive(Debug)]
pub struct Body {
    /// Its surfaces.
    pub pieces: Vec<Piece>,
    /// The pose that keys are taken in. Its world is the target's frame.
    pub rest: Pose,
    first_entries: Vec<usize>,
}

/// Where a body is and how it is bent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// The target's position and rotation. Its scale is in the joints, so the frame measures metres.
    pub frame: Affine3A,
    /// From mesh space to the world.
    pub joints: Vec<Affine3A>,
    /// By [`Piece::part`].
    pub parts: Vec<PartPose>,
}

/// The state of one part, apart from its joints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartPose {
    /// Hidden parts have no area and shed no dots.
    pub hidden: bool,
    /// Missing weights count as 0.
    pub blend_weights: Vec<f32>,
    /// Replaces the vertices of the part's surface, unless empty.
    pub simulated: Vec<Vec3>,
}

/// A spot on a body, which rides it through any pose: indices and weights into [`crate::posed::Posed`]'s table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    /// Index into [`Body::pieces`].
    pub piece: u32,
    pub(crate) entries: [u32; 3],
    /// On a rigid piece, the spot in mesh space. On any other, the shares of its triangle's corners.
    pub(crate) weights: Vec3,
}

/// The entries that each piece has at the start of the table, after as many for [`Spot::ORIGIN`].
pub(crate) const HEAD: usize = 4;

impl Spot {
    /// The origin of the target's frame.
    pub const ORIGIN: Self = Self { piece: u32::MAX, entries: [0; 3], weights: Vec3::ZERO };

    pub(crate) fn head(&self) -> usize {
        self.piece.wrapping_add(1) as usize * HEAD
    }
}

impl Piece {
    /// Gives where each vertex is in the world.
    #[inline(always)]
    pub fn posed<'a>(&'a self, pose: &'a Pose) -> impl Fn(usize) -> Vec3A + 'a {
        let (geometry, part) = (&*self.geometry, &pose.parts[self.part]);
        let simulated = if self.rig == Rig::Deformed { &part.simulated[..] } else { &[] };
        let joint_count = if let Rig::Skinned(count) = self.rig { count } else { 1 };
        let (joints, is_skinned) =
            (&pose.joints[self.first_joint..][..joint_count], matches!(self.rig, Rig::Skinned(_)));
        move |vertex| {
            let mut local = Vec3A::from(*simulated.get(vertex).unwrap_or(&geometry.positions[vertex]));
            for (offsets, &weight) in geometry.blend_shapes.iter().zip(&part.blend_weights) {
                if weight != 0.0 {
                    local += Vec3A::from(offsets[vertex]) * weight;
                }
            }
            if !is_skinned {
                return joints[0].transform_point3a(local);
            }
            // Weights are stored in 16 bits and miss 1 by enough to show far from the origin.
            let (mut sum, mut total) = (Vec3A::ZERO, 0.0);
            for &(bind, weight) in geometry.influences_of(vertex).iter().filter(|(_, weight)| *weight != 0.0)
            {
                sum += joints[usize::from(bind).min(joint_count - 1)].transform_point3a(local) * weight;
                total += weight;
            }
            if total > 0.0 { sum / total } else { joints[0].translation }
        }
    }

    /// How its skin turns one vertex's normal and tangent into the world, if it has a skin.
    pub fn skin_basis(&self, vertex: usize, pose: &Pose) -> Option<Mat3A> {
        let Rig::Skinned(count) = self.rig else { return None };
        let joint = |bind: u16| pose.joints[self.first_joint + usize::from(bind).min(count - 1)].matrix3;
        Some(self.geometry.influences_of(vertex).iter().map(|&(bind, weight)| joint(bind) * weight).sum())
    }

    /// One vertex in the world.
    #[inline]
    pub fn vertex(&self, vertex: usize, pose: &Pose) -> Vec3A {
        self.posed(pose)(vertex)
    }

    /// Every vertex in the world.
    pub fn vertices<'a>(&'a self, pose: &'a Pose) -> impl Iterator<Item = Vec3> + 'a {
        (0..self.geometry.positions.len()).map(self.posed(pose)).map(Vec3::from)
    }
}

impl Body {
    /// `rest` has a joint for each that `pieces` name, and a state for each part.
    pub fn new(pieces: Vec<Piece>, rest: Pose) -> Self {
        let mut first_entries = vec![HEAD * (pieces.len() + 1)];
        for (index, piece) in pieces.iter().enumerate() {
            let vertices = if piece.rig == Rig::Rigid { 0 } else { piece.geometry.positions.len() };
            first_entries.push(first_entries[index] + vertices);
        }
        Self { pieces, rest, first_entries }
    }

    /// Where a piece's vertices start in the table, unless it is rigid.
    pub(crate) fn first_entry(&self, piece: usize) -> usize {
        self.first_entries[piece]
    }

    #[inline]
    pub(crate) fn table_length(&self) -> usize {
        self.first_entries[self.pieces.len()]
    }

    /// The spot with these `weights` of a triangle's corners.
    pub(crate) fn spot(&self, piece: u32, triangle: u32, weights: Vec3) -> Spot {
        let (Piece { geometry, rig, .. }, spot) =
            (&self.pieces[piece as usize], Spot { piece, weights, ..Spot::ORIGIN });
        if *rig == Rig::Rigid {
            let local = geometry.blend(&geometry.positions, triangle, weights).unwrap_or_default();
            return Spot { entries: [0, 1, 2].map(|axis| spot.head() as u32 + axis), weights: local, ..spot };
        }
        Spot {
            entries: geometry.triangles[triangle as usize]
                .map(|corner| self.first_entry(piece as usize) as u32 + corner),
            ..spot
        }
    }

    /// The vertices around a spot on a piece that is not rigid.
    pub(crate) fn corners(&self, spot: &Spot) -> [u32; 3] {
        spot.entries.map(|entry| entry.wrapping_sub(self.first_entry(spot.piece as usize) as u32))
    }
}

/// Equal for bodies that sample alike, such as two instances of one scene.
impl Hash for Body {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for piece in &self.pieces {
            (Arc::as_ptr(&piece.geometry), &piece.albedo, piece.part, piece.first_joint, piece.rig)
                .hash(state);
        }
        self.rest.hash(state);
    }
}

/// Equal for poses that are the same within the target's frame, wherever that is.
impl Hash for Pose {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let coarse = |value: f32| (value * 4096.0 + 0.5f32.copysign(value)) as i64;
        let to_frame = self.frame.inverse();
        for joint in self.joints.iter().map(|&joint| to_frame * joint) {
            // Scale is taken apart because a mesh in millimetres has a matrix that would round to 0.
            let scale = joint.matrix3.x_axis.length().max(f32::MIN_POSITIVE);
            (joint.matrix3 / scale).to_cols_array().map(coarse).hash(state);
            joint.translation.extend(scale.ln()).to_array().map(coarse).hash(state);
        }
        for part in &self.parts {
            part.hidden.hash(state);
            let values =
                part.blend_weights.iter().copied().chain(part.simulated.iter().flat_map(Vec3::to_array));
            values.for_each(|value| coarse(value).hash(state));
        }
    }
}
