//! One dot for each voxel that a body's surface passes through.

use std::cell::Cell;

use glam::{IVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::facets::{Extent, Facet, facets};
use super::lattice::{COARSENING, cell_centre, cell_of};
use super::{Sample, Site, weights};
use crate::body::{Body, Pose};
use crate::workers::IsCancelled;

/// An automatic size is good once it uses this share of the points.
const FULL_ENOUGH: f32 = 0.8;
/// Bounds the work on surfaces that are nearly all cut out, or lie on top of each other.
const CANDIDATES_PER_POINT: usize = 256;
/// What a dot, a triangle and a look at a cut-out's texture cost, each in candidates.
const WORK_OF_DOT: usize = 6;
const WORK_OF_TRIANGLE: usize = 3;
const WORK_OF_CUT_OUT: usize = 3;
const CORNERS: [Vec2; 3] = [Vec2::ZERO, Vec2::X, Vec2::Y];
/// How much work is done between checks for cancellation.
const WORK_BETWEEN_CHECKS: usize = 4096;
const FINEST: f32 = 1e-4;

/// What to sample for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    /// The side of a voxel, grown until the dots fit; 0 for the finest that fits.
    pub dot_size: f32,
    /// No more dots than this.
    pub max_points: usize,
    /// Moves each dot to the centre of its voxel.
    pub snapped: bool,
}

/// The candidate that holds a voxel.
#[derive(Clone, Copy)]
struct Candidate {
    cell: IVec3,
    facet: u32,
    along: Vec2,
    priority: u32,
}

#[derive(Default)]
struct Grid {
    size: f32,
    /// In the order in which they were filled, which keeps neighbours together.
    cells: Vec<Candidate>,
}

/// Each voxel's index in a [`Grid`]. They are hashed in bricks of 4 by 2 by 4, as one by one they would outgrow the cache.
#[derive(Default)]
struct Places {
    numbers: FxHashMap<IVec3, u32>,
    bricks: Vec<[u32; 32]>,
}

impl Places {
    /// `u32::MAX` for a voxel that has none yet.
    fn of(&mut self, cell: IVec3) -> &mut u32 {
        let number = *self.numbers.entry(cell >> IVec3::new(2, 1, 2)).or_insert_with(|| {
            self.bricks.push([u32::MAX; 32]);
            self.bricks.len() as u32 - 1
        });
        &mut self.bricks[number as usize][(cell & IVec3::new(3, 1, 3)).dot(IVec3::new(1, 16, 4)) as usize]
    }
}

/// Samples `body` in `pose`, on a grid fixed to the target's frame.
pub fn sample(body: &Body, pose: &Pose, request: Request) -> Sample {
    sample_until(body, pose, request, &|| false).unwrap_or_default()
}

/// As [`sample`], but gives up once it `is_cancelled`.
pub fn sample_until(body: &Body, pose: &Pose, request: Request, is_cancelled: IsCancelled) -> Option<Sample> {
    try_sample(body, pose, request, usize::MAX, is_cancelled)
}

/// As [`sample`], but gives up after so much `work`, in steps of about 20 ns. That is the same on every machine.
pub fn sample_within(body: &Body, pose: &Pose, request: Request, work: usize) -> Option<Sample> {
    try_sample(body, pose, request, work, &|| false)
}

fn try_sample(
    body: &Body,
    pose: &Pose,
    request: Request,
    work: usize,
    is_cancelled: IsCancelled,
) -> Option<Sample> {
    let triangles: usize = body.pieces.iter().map(|piece| piece.geometry.triangles.len()).sum();
    let work_left =
        Cell::new(work.checked_sub(WORK_OF_TRIANGLE * triangles + WORK_OF_DOT * request.max_points)?);
    let mut facets = facets(body, pose, |facet| facet);
    facets.retain(|facet| body.pieces[facet.piece as usize].albedo.shows());
    if facets.is_empty() || request.max_points == 0 {
        return Some(Sample::default());
    }
    let mut extent = Extent::EMPTY;
    facets.iter().for_each(|facet| extent.include(facet));
    let (min, max) = extent.corners();
    let area = facets.iter().map(|facet| f64::from(facet.area)).sum::<f64>() as f32;
    let filler = Filler {
        body,
        facets: &facets,
        request,
        area,
        extent: (max - min).max_element().max(FINEST),
        work_left,
        is_cancelled,
    };
    let grid = if request.dot_size > 0.0 { filler.coarsened(request.dot_size) } else { filler.finest() };

    if filler.work_left.get() == 0 {
        return None;
    }

    let mut cells = grid.cells;
    // A body astride the origin fills eight voxels however large they grow.
    cells.truncate(request.max_points);

    let mut sample = Sample { dot_size: grid.size, ..Sample::default() };
    sample.sites.reserve_exact(cells.len());
    for candidate in cells {
        let facet = &facets[candidate.facet as usize];
        let site = Site::new(body, facet.piece, facet.triangle, candidate.along);
        sample.colors.push(site.color(body, &body.pieces[facet.piece as usize].albedo));
        sample.sites.push(site);
        if request.snapped {
            sample
                .nudges
                .push(cell_centre(candidate.cell, grid.size) - Vec3::from(facet.at(candidate.along)));
        }
    }
    Some(sample)
}

struct Filler<'a> {
    body: &'a Body,
    facets: &'a [Facet],
    request: Request,
    extent: f32,
    area: f32,
    work_left: Cell<usize>,
    is_cancelled: IsCancelled<'a>,
}

impl Filler<'_> {
    #[inline]
    fn spend(&self, work: usize) {
        let left = self.work_left.get().saturating_sub(work);
        let is_cancelled = left % WORK_BETWEEN_CHECKS < work && (self.is_cancelled)();
        self.work_left.set(if is_cancelled { 0 } else { left });
    }

    fn coarsened(&self, size: f32) -> Grid {
        let mut size = size.max(FINEST);
        loop {
            let limit = if size > self.extent { usize::MAX } else { self.request.max_points };
            match self.fill(size, limit) {
                Some(grid) => return grid,
                None if self.work_left.get() == 0 => return Grid::default(),
                None => size *= COARSENING,
            }
        }
    }

    /// A surface fills voxels in proportion to 1 / size², which guides a bracketed search.
    fn finest(&self) -> Grid {
        let wanted = self.request.max_points as f32;
        if self.area <= 0.0 {
            return self.coarsened(self.extent / wanted.sqrt().min(100.0));
        }
        let mut size = (1.3 * self.area / wanted).sqrt().max(FINEST);
        let (mut too_fine, mut best) = (0.0_f32, None::<Grid>);
        for _ in 0..16 {
            let grid = self.fill(size, 4 * self.request.max_points);
            let share = grid.as_ref().map_or(4.0, |grid| grid.cells.len() as f32 / wanted);
            if share > 1.0 {
                too_fine = size;
            } else {
                best = grid;
                if share >= FULL_ENOUGH || size <= FINEST {
                    break;
                }
            }
            let too_coarse = best.as_ref().map_or(f32::INFINITY, |grid| grid.size);
            let guess = size * (share.max(0.05) / 0.92).sqrt();
            size =
                if guess > too_fine && guess < too_coarse { guess } else { (too_fine * too_coarse).sqrt() }
                    .max(FINEST);
        }
        best.unwrap_or_else(|| self.coarsened(size))
    }

    /// Gives up once more than `limit` voxels are filled, or no work is left.
    fn fill(&self, size: f32, limit: usize) -> Option<Grid> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut cells = Vec::<Candidate>::with_capacity(
            self.request.max_points.min((2.0 * self.area / (size * size)) as usize),
        );
        let mut places = Places::default();
        let mut allowance = limit.saturating_mul(CANDIDATES_PER_POINT).saturating_add(16 * self.facets.len());
        for (index, facet) in self.facets.iter().enumerate() {
            let piece = &self.body.pieces[facet.piece as usize];
            // A face that lies between two voxels belongs to the inner one.
            let sink = facet.inward().normalize_or_zero() * (size * 0.01);
            let mut jitter = random.fork();
            // Voxels must leave no gap in a wall; free dots must show no rows.
            let offset = || if self.request.snapped { 0.5 } else { jitter.f32() };
            let work = if piece.albedo.alpha_cutoff > 0.0 { 1 + WORK_OF_CUT_OUT } else { 1 };
            let mut visit = |along| {
                self.spend(work);
                allowance = allowance.checked_sub(1).filter(|_| self.work_left.get() > 0)?;
                if piece.albedo.covers(&piece.geometry, facet.triangle, weights(along)) {
                    let cell = cell_of((facet.at(along) + sink).into(), size);
                    let candidate = Candidate { cell, facet: index as u32, along, priority: random.u32(..) };
                    let place = places.of(cell);
                    match cells.get_mut(*place as usize) {
                        Some(held) if candidate.priority > held.priority => *held = candidate,
                        Some(_) => {}
                        None => {
                            *place = cells.len() as u32;
                            cells.push(candidate);
                        }
                    }
                }
                (cells.len() <= limit).then_some(())
            };
            cover(facet, size * 0.5, offset, &mut visit)?;
            if self.request.snapped {
                trace_edges(facet, size * 0.5, visit)?;
            }
        }
        Some(Grid { size, cells })
    }
}

/// Visits points at most `spacing` apart, in rows along the longest edge, until `visit` gives `None`.
fn cover(
    facet: &Facet,
    spacing: f32,
    mut offset: impl FnMut() -> f32,
    mut visit: impl FnMut(Vec2) -> Option<()>,
) -> Option<()> {
    let [a, b, c] = facet.corners;
    let opposite_edges = Vec3::new(b.distance_squared(c), c.distance_squared(a), a.distance_squared(b));
    let (apex, base) = (opposite_edges.max_position(), opposite_edges.max_element().sqrt());
    if base <= spacing {
        return visit(Vec2::splat(1.0 / 3.0));
    }
    let (left, right) = (CORNERS[(apex + 1) % 3], CORNERS[(apex + 2) % 3]);
    let rows = (facet.inward().length() / base / spacing).ceil().max(1.0);
    for row in 0..rows as u32 {
        let columns = (base * (1.0 - row as f32 / rows) / spacing).ceil().max(1.0);
        for column in 0..columns as u32 {
            let across = left.lerp(right, (column as f32 + offset()) / columns);
            // A sliver's only row runs along its base, or its ends would be missed.
            let height = (row as f32 + offset()) / rows * if rows > 1.0 { 1.0 } else { 0.2 };
            visit(across.lerp(CORNERS[apex], height))?;
        }
    }
    Some(())
}

/// Visits points just inside the edges. Rows miss voxels that a face only clips, which leaves a box's rim ragged.
fn trace_edges(facet: &Facet, spacing: f32, mut visit: impl FnMut(Vec2) -> Option<()>) -> Option<()> {
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let length = facet.corners[from].distance(facet.corners[to]);
        let steps = if length > spacing { (length / spacing).ceil() } else { 0.0 };
        for step in 0..steps as u32 {
            let on_edge = CORNERS[from].lerp(CORNERS[to], step as f32 / steps);
            visit(on_edge.lerp(Vec2::splat(1.0 / 3.0), 0.05 * spacing / length))?;
        }
    }
    Some(())
}
