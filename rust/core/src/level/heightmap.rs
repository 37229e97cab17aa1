//! The level as a grid of cells, each of them a slope or a wall.
//!
//! A cell that spans a ledge is a steep slope, on which nothing rests. So a dot stops only where the ground is known.

use fearless_simd::prelude::*;
use glam::{UVec2, Vec2, Vec4};

use crate::lanes::{Column, Floats, LANES, Mask, Vectors, columns_of, rest_of};

/// Cells along each side.
pub(super) const SIDE: u32 = 256;
/// The height of a wall, above all that moves.
const WALL: f32 = 1e9;
/// Dots slide on slopes that are steeper than this.
const FRICTION: f32 = 0.4;
/// A dot that starts no deeper than this many cells is of a target that has sunk in, and comes up.
const MAX_CELLS_SUNK: f32 = 4.0;
/// A step that crosses more cells than this may pass a thin wall.
const MAX_CELLS_CROSSED: f32 = 6.0;

/// Beyond its border, the ground goes on as it is there.
#[derive(Debug)]
pub struct Heightmap {
    /// The x and z of its first corner.
    pub(super) origin: Vec2,
    /// The side of a cell.
    pub(super) cell: f32,
    /// By rows along x, indices into the slopes.
    cells: Vec<u16>,
    /// The rise along x and along z, the height at the origin, and the least height.
    slopes: Vec<Vec4>,
}

/// The ground under a block of dots.
struct Under<S: Simd> {
    normal: Vectors<S>,
    height: Floats<S>,
    lowest: Floats<S>,
}

/// One step of a block of dots.
pub(crate) struct Step<S: Simd> {
    pub start: Vectors<S>,
    pub is_moving: Mask<S>,
    /// How far above the ground each comes to rest.
    pub lift: Floats<S>,
    /// The speed that each has gained from gravity, which is too little to bounce with.
    pub gained: Floats<S>,
    pub bounce: f32,
}

impl Heightmap {
    pub(super) fn flat(origin: Vec2, cell: f32, height: f32) -> Self {
        let slopes = vec![Vec4::new(0.0, 0.0, height, height)];
        Self { origin, cell, cells: vec![0; (SIDE * SIDE) as usize], slopes }
    }

    /// Sets the `height` of all cells that have not been filled.
    pub(super) fn set_default(&mut self, height: f32) {
        self.slopes[0] = Vec4::new(0.0, 0.0, height, height);
    }

    /// Gives a square of cells a slope that has `height` at its middle, and stays above `lowest`.
    /// With no `rise`, they are a wall that stands on that.
    pub(super) fn fill(&mut self, first: UVec2, side: u32, rise: Option<Vec2>, [height, lowest]: [f32; 2]) {
        let middle = (first.as_vec2() + side as f32 / 2.0) * self.cell;
        let slope = rise
            .map_or(Vec2::ZERO.extend(WALL), |rise| rise.extend(height - rise.dot(middle)))
            .extend(lowest);
        let is_default = slope == self.slopes[0];
        let Some(index) = u16::try_from(self.slopes.len()).ok().filter(|_| !is_default) else { return };
        self.slopes.push(slope);
        for row in first.y..first.y + side {
            self.cells[(row * SIDE + first.x) as usize..][..side as usize].fill(index);
        }
    }

    #[inline(always)]
    fn under<S: Simd>(&self, simd: S, at: Vectors<S>) -> Under<S> {
        let width = (SIDE as f32 - 0.01) * self.cell;
        let (x, z) = ((at.x - self.origin.x).max(0.0).min(width), (at.z - self.origin.y).max(0.0).min(width));
        let (mut indices, mut found) = (Column::default(), [Vec4::ZERO; LANES]);
        // Adding 2²³ leaves a whole number in the low bits.
        let index = (z * self.cell.recip()).floor().mul_add(SIDE as f32, (x * self.cell.recip()).floor());
        indices.store(index + 8_388_608.0);
        let cells = &self.cells[..(SIDE * SIDE) as usize];
        for (found, index) in found.iter_mut().zip(indices.0) {
            *found = self.slopes[usize::from(cells[usize::from(index.to_bits() as u16)])];
        }
        let [along_x, along_z, base, lowest] = columns_of(simd, &found);
        let height = along_x.mul_add(x, along_z.mul_add(z, base));
        let lean = height.simd_gt(lowest).select(Floats::splat(simd, -1.0), Floats::splat(simd, 0.0));
        let normal = Vectors { x: along_x * lean, y: Floats::splat(simd, 1.0), z: along_z * lean };
        Under { normal: normal * normal.dot(normal).sqrt().recip(), height: height.max(lowest), lowest }
    }

    /// Keeps dots that have moved to `position` out of the level. Gives those that touch the ground.
    #[inline(always)]
    pub(crate) fn collide<S: Simd>(
        &self,
        simd: S,
        position: &mut Vectors<S>,
        velocity: &mut Vectors<S>,
        step: &Step<S>,
    ) -> Mask<S> {
        let (zero, moved) = (Floats::splat(simd, 0.0), *position - step.start);
        // A dot that is deeper than it can have sunk has come in from the side.
        let deepest = moved.x.abs() + moved.y.abs() + moved.z.abs() + self.cell;
        let mut under = self.under(simd, *position);
        let mut is_blocked = under.depth(position.y).simd_gt(deepest);
        let crossed =
            (moved.x.abs().max(moved.z.abs()).reduce_max() / self.cell).min(MAX_CELLS_CROSSED).ceil();
        for stop in 1..crossed as u32 {
            let between = moved.mul_add(Floats::splat(simd, stop as f32 / crossed), step.start);
            is_blocked |= self.under(simd, between).height.simd_ge(WALL);
        }
        is_blocked &= step.is_moving;
        if is_blocked.any_true() {
            *position = Vectors::select(is_blocked, Vectors { y: position.y, ..step.start }, *position);
            let turned = Vectors { y: velocity.y, ..*velocity * Floats::splat(simd, -step.bounce) };
            *velocity = Vectors::select(is_blocked, turned, *velocity);
            // One that began in a wall's cell lands at its foot.
            under = self.under(simd, *position);
            under.height = under.height.simd_ge(WALL).select(under.lowest, under.height);
        }

        // A dot that starts inside a heap is not thrown up onto it.
        let lift = step.lift.min((step.start.y - under.height).max(0.0));
        let (depth, normal) = (under.depth(position.y - lift), under.normal);
        let touches =
            step.is_moving & depth.simd_gt(0.0) & depth.simd_le(deepest + lift + MAX_CELLS_SUNK * self.cell);
        if touches.all_false() {
            return touches;
        }
        // Straight up where friction holds, or each frame's fall would make it creep downhill.
        let holds = normal.y.simd_gt((1.0 + FRICTION * FRICTION).sqrt().recip());
        let lifted = Vectors { y: under.height + lift, ..*position };
        let outside = Vectors::select(holds, lifted, normal.mul_add(depth, *position));
        *position = Vectors::select(touches, outside, *position);

        let impact = (-velocity.dot(normal)).max(0.0);
        let (sliding, rebound) =
            (normal.mul_add(impact, *velocity), (impact - step.gained * 2.0).max(0.0) * step.bounce);
        let braked = (impact + rebound) * FRICTION / sliding.dot(sliding).sqrt().max(1e-9);
        let bounced = normal.mul_add(rebound, sliding * rest_of(braked).max(zero));
        *velocity = Vectors::select(touches, bounced, *velocity);
        touches
    }
}

impl<S: Simd> Under<S> {
    /// How far dots at `height` are inside, along the normal.
    #[inline(always)]
    fn depth(&self, height: Floats<S>) -> Floats<S> {
        (self.height - height) * self.normal.y
    }
}
