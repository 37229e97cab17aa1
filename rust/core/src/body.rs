//! A target's surfaces, and where any spot on them is in a given pose.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3A};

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

/// A spot on a body, which rides it through any pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    /// Index into [`Body::pieces`].
    pub piece: u32,
    /// Index into the piece's triangles.
    pub triangle: u32,
    /// The shares of the second and third corner.
    pub along: Vec2,
    /// The spot in mesh space, which spares rigid pieces the look-up of three corners.
    pub local: Vec3,
}

impl Spot {
    /// The origin of the target's frame, which only a [`Posed`] can locate.
    pub const ORIGIN: Self = Self { piece: u32::MAX, triangle: 0, along: Vec2::ZERO, local: Vec3::ZERO };

    /// The shares of the three corners.
    pub fn weights(&self) -> Vec3 {
        Vec3::new(1.0 - self.along.x - self.along.y, self.along.x, self.along.y)
    }
}

impl Piece {
    /// One vertex in the world.
    pub fn vertex(&self, vertex: usize, pose: &Pose) -> Vec3A {
        let part = &pose.parts[self.part];
        let simulated = part.simulated.get(vertex).filter(|_| self.rig == Rig::Deformed);
        let mut local = Vec3A::from(*simulated.unwrap_or(&self.geometry.positions[vertex]));
        for (offsets, &weight) in self.geometry.blend_shapes.iter().zip(&part.blend_weights) {
            if weight != 0.0 {
                local += Vec3A::from(offsets[vertex]) * weight;
            }
        }
        let Rig::Skinned(joint_count) = self.rig else {
            return pose.joints[self.first_joint].transform_point3a(local);
        };
        // Weights are stored in 16 bits and miss 1 by enough to show far from the origin.
        let (mut sum, mut total) = (Vec3A::ZERO, 0.0);
        for &(bind, weight) in self.geometry.influences_of(vertex).iter().filter(|(_, weight)| *weight > 0.0)
        {
            let joint = self.first_joint + usize::from(bind).min(joint_count - 1);
            sum += pose.joints[joint].transform_point3a(local) * weight;
            total += weight;
        }
        if total > 0.0 { sum / total } else { pose.joints[self.first_joint].translation }
    }

    /// Every vertex in the world.
    pub fn vertices(&self, pose: &Pose) -> impl Iterator<Item = Vec3> {
        (0..self.geometry.positions.len()).map(|vertex| self.vertex(vertex, pose).into())
    }
}

impl Body {
    /// The spot at `along` on a triangle.
    pub fn spot(&self, piece: u32, triangle: u32, along: Vec2) -> Spot {
        let geometry = &self.pieces[piece as usize].geometry;
        let spot = Spot { piece, triangle, along, local: Vec3::ZERO };
        Spot {
            local: geometry.blend(&geometry.positions, triangle, spot.weights()).unwrap_or_default(),
            ..spot
        }
    }

    /// Where a spot is in the world.
    pub fn locate(&self, spot: &Spot, pose: &Pose) -> Vec3 {
        self.locate_with(spot, pose, |piece, vertex| piece.vertex(vertex, pose)).into()
    }

    #[inline]
    fn locate_with(&self, spot: &Spot, pose: &Pose, mut vertex: impl FnMut(&Piece, usize) -> Vec3A) -> Vec3A {
        let piece = &self.pieces[spot.piece as usize];
        if piece.rig == Rig::Rigid {
            return pose.joints[piece.first_joint].transform_point3a(spot.local.into());
        }
        let [a, b, c] = piece.geometry.triangles[spot.triangle as usize];
        let first = vertex(piece, a as usize);
        first
            + (vertex(piece, b as usize) - first) * spot.along.x
            + (vertex(piece, c as usize) - first) * spot.along.y
    }

    /// Whether spots on `other` mean the same here.
    pub fn has_same_shape(&self, other: &Body) -> bool {
        let shape = |piece: &Piece| (Arc::as_ptr(&piece.geometry), piece.part, piece.first_joint, piece.rig);
        self.pieces.iter().map(shape).eq(other.pieces.iter().map(shape))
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
        let coarse = |value: f32| (value * 4096.0).round() as i64;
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

/// A body in its present pose. Vertices are skinned on demand, once for each pose.
#[derive(Debug)]
pub struct Posed {
    body: Arc<Body>,
    pose: Pose,
    version: u32,
    /// By piece and vertex: where it was, and in which version of the pose.
    skinned: Vec<Vec<(Vec3, u32)>>,
}

impl Posed {
    /// Starts in `pose`.
    pub fn new(body: Arc<Body>, pose: Pose) -> Self {
        Self { skinned: vec![Vec::new(); body.pieces.len()], body, pose, version: 1 }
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
    #[inline]
    pub fn locate(&mut self, spot: &Spot) -> Vec3A {
        let Some(cache) = self.skinned.get_mut(spot.piece as usize) else {
            return self.pose.frame.translation;
        };
        self.body.locate_with(spot, &self.pose, |piece, vertex| {
            if cache.is_empty() {
                cache.resize(piece.geometry.positions.len(), (Vec3::ZERO, 0));
            }
            let entry = &mut cache[vertex];
            if entry.1 != self.version {
                *entry = (piece.vertex(vertex, &self.pose).into(), self.version);
            }
            entry.0.into()
        })
    }

    /// Whether the part under a spot is hidden.
    #[inline]
    pub fn hides(&self, spot: &Spot) -> bool {
        self.body.pieces.get(spot.piece as usize).is_some_and(|piece| self.pose.parts[piece.part].hidden)
    }
}
