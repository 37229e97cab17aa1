//! Fills a heightmap from the middle outward, with few queries where the level is plain and many along its edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::Heightmap;
use super::heightmap::SIDE;
use crate::dots::Bounds;

/// How far down ground is looked for.
const DEPTH: f32 = 1000.0;
/// A square is one slope if that misses the ground by no more than this many cells.
const TOLERANCE: f32 = 0.4;
/// A square is split if it is wider than this many cells, and than its distance from the middle.
const WIDEST_NEAR: u32 = 16;
/// Beyond this many cells from the middle, squares of two cells are not split.
const FINE_RADIUS: u32 = SIDE / 4;
/// A survey ends after this many rays, and leaves the rest as flat ground.
const MAX_RAYS: usize = 20_000;

/// What a ray has found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    /// Nothing within reach.
    Void,
    /// A surface, with its height and its normal.
    Surface(f32, Vec3),
    /// The ray began inside something.
    Wall,
}

/// What a survey asks of the physics engine.
pub trait Colliders {
    /// The first thing within `depth` under `point`.
    fn ground(&mut self, point: Vec3, depth: f32) -> Ground;
    /// Whether anything reaches into a box.
    fn overlaps(&mut self, bounds: Bounds) -> bool;
}

/// Where to survey.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// The target's middle.
    pub centre: Vec3,
    /// Half the sides of its box.
    pub half_size: Vec3,
    /// How far from its middle the heightmap reaches; above 0.
    pub reach: f32,
}

/// A heightmap in the making. It can be used all along.
#[derive(Debug)]
pub struct Survey {
    /// What is known so far.
    pub heightmap: Heightmap,
    /// What it covers.
    pub area: Area,
    /// Rays start at this height, and what is higher is a wall.
    top: f32,
    /// `None` before the first queries.
    has_ground: Option<bool>,
    corners: FxHashMap<UVec2, Ground>,
    /// Each is its distance from the middle, its side and its first corner, all in cells.
    squares: BinaryHeap<Reverse<(u32, u32, [u32; 2])>>,
}

impl Area {
    /// The height of the target's lowest point.
    pub fn floor(&self) -> f32 {
        self.centre.y - self.half_size.y
    }
}

impl Survey {
    /// Until it has found any, the ground is the target's floor.
    pub fn new(area: Area) -> Self {
        let cell = 2.0 * area.reach / SIDE as f32;
        Self {
            heightmap: Heightmap::flat(area.centre.xz() - area.reach, cell, area.floor()),
            area,
            // Within the target, which fits under any ceiling.
            top: area.centre.y + (0.8 * area.half_size.y).max(4.0 * cell),
            has_ground: None,
            corners: FxHashMap::default(),
            squares: [Reverse((0, SIDE, [0; 2]))].into(),
        }
    }

    /// Whether it has nothing left to ask.
    pub fn is_finished(&self) -> bool {
        self.squares.is_empty()
    }

    /// Whether there is a collider under the target; `None` until that is known. If not, its floor serves.
    pub fn has_ground(&self) -> Option<bool> {
        self.has_ground
    }

    /// Takes one square further, with at most five questions.
    pub fn advance(&mut self, colliders: &mut impl Colliders) {
        if self.has_ground.is_none() {
            return self.look_under_target(colliders);
        }
        let Some(Reverse((distance, side, first))) = self.squares.pop() else { return };
        if side > WIDEST_NEAR.max(distance) || !self.fill(first.into(), side, distance, colliders) {
            let half = side / 2;
            for first in
                [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| UVec2::from(first) + step * half)
            {
                let middle = UVec2::splat(SIDE / 2);
                let distance = middle.clamp(first, first + half).chebyshev_distance(middle);
                self.squares.push(Reverse((distance, half, first.into())));
            }
        }
        if self.squares.is_empty() || self.corners.len() > MAX_RAYS {
            (self.squares, self.corners) = Default::default();
        }
    }

    fn look_under_target(&mut self, colliders: &mut impl Colliders) {
        let Area { centre, half_size, .. } = self.area;
        let points =
            [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|side| centre + side * half_size);
        let found =
            points.into_iter().find_map(|point| match colliders.ground(point.with_y(self.top), DEPTH) {
                Ground::Void => None,
                Ground::Surface(height, _) => Some(height.min(self.area.floor())),
                Ground::Wall => Some(self.area.floor()),
            });
        self.has_ground = Some(found.is_some());
        self.heightmap.set_default(found.unwrap_or(self.area.floor()));
    }

    fn place(&self, corner: UVec2, height: f32) -> Vec3 {
        let flat = self.heightmap.origin + corner.as_vec2() * self.heightmap.cell;
        Vec3::new(flat.x, height, flat.y)
    }

    /// The height and the rise of the ground at a corner; `None` in a wall.
    fn corner(&mut self, corner: UVec2, colliders: &mut impl Colliders) -> Option<(f32, Vec2)> {
        let start = self.place(corner, self.top);
        let bottom = if self.has_ground == Some(true) { self.top - DEPTH } else { self.area.floor() };
        match *self.corners.entry(corner).or_insert_with(|| colliders.ground(start, start.y - bottom)) {
            Ground::Void => Some((bottom, Vec2::ZERO)),
            Ground::Surface(height, normal) => Some((height, -normal.xz() / normal.y.max(0.01))),
            Ground::Wall => None,
        }
    }

    /// Says whether the square is done, and need not be split.
    fn fill(&mut self, first: UVec2, side: u32, distance: u32, colliders: &mut impl Colliders) -> bool {
        let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .map(|step| self.corner(first + step * side, colliders));
        let (cell, is_finest) = (self.heightmap.cell, side <= 1 + u32::from(distance >= FINE_RADIUS));
        let heights = corners.map(|corner| corner.map_or(self.top, |(height, _)| height));
        let ([a, b, c, d], width) = (heights, side as f32 * cell);
        let rise = Vec2::new(b - a + d - c, c - a + d - b) / (2.0 * width);
        let [lowest, highest] = [f32::min, f32::max].map(|pick| pick(pick(a, b), pick(c, d)));

        let walls = corners.iter().filter(|corner| corner.is_none()).count();
        let misses = corners.iter().flatten().map(|(_, own)| own.distance(rise) * width);
        let is_slope = walls == 0 && misses.fold((a + d - b - c).abs(), f32::max) < TOLERANCE * cell;
        // A thin wall may stand between the corners.
        let above =
            Bounds { min: self.place(first, highest + cell), max: self.place(first + side, self.top) };
        let is_clear = (is_slope || (is_finest && walls == 0))
            && (above.min.y >= above.max.y || !colliders.overlaps(above));
        let is_done = is_clear || is_finest || (walls == 4 && side <= WIDEST_NEAR / 2);
        if is_done {
            self.heightmap.fill(first, side, is_clear.then_some(rise), [(a + b + c + d) / 4.0, lowest]);
        }
        is_done
    }
}
