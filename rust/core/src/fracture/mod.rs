//! Cuts a body, in its present pose, into Voronoi shards.
//!
//! Every triangle is clipped to the cells that it passes through, which works on any mesh. Shells that are closed also
//! get caps on the cells' faces. All results are in the target's frame.

mod caps;
mod cells;
mod cutter;
mod hull;
mod islands;
mod motion;
mod patches;
mod polygon;
mod seeds;
mod solids;

use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};

use self::cells::Cells;
use self::cutter::{Cutter, sort_into_cells};
pub use self::motion::{SHRUNK, ShardState, ShardTexels};
pub use self::patches::{CapVertex, PATCH_VERTICES, Patch, SurfaceVertex};
use self::solids::Solids;
use crate::body::{Body, Pose};
use crate::chunks::{central_site, strongest_joint};
use crate::dots::Bounds;
use crate::field::Field;
use crate::posed::Posed;
use crate::sampling::{Sample, Site};
use crate::workers::IsCancelled;

/// The most cells. What one holds may fall into a few shards.
pub const MAX_CELLS: usize = 512;
/// The most triangles that are cut.
pub const MAX_TRIANGLES: usize = 1_000_000;
/// The most pieces that they are cut into.
const MAX_POLYGONS: usize = 2_000_000;
/// No shard leaves before this progress, so that cracks show first.
const FIRST_RANK: f32 = 0.05;

/// How to break a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    /// The number of cells, from 1 to [`MAX_CELLS`].
    pub count: usize,
    /// Shards are smaller near this point of the body at rest.
    pub focus: Option<Vec3>,
    /// Lengthens cells along each axis; above 0.
    pub stretch: Vec3,
    /// Picks the cells.
    pub seed: u64,
}

impl Request {
    /// To the space in which cells are not stretched.
    fn to_cells(self, point: Vec3) -> DVec3 {
        point.as_dvec3() / self.stretch.as_dvec3()
    }

    fn to_frame(self, point: DVec3) -> Vec3 {
        (point * self.stretch.as_dvec3()).as_vec3()
    }
}

/// Why a body has no shards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// It has no triangle with an area.
    Empty,
    /// It is past a limit, or the work was cancelled.
    TooDense,
}

/// One rigid fragment.
#[derive(Debug)]
pub struct Shard {
    /// The point that it turns about.
    pub centre: Vec3,
    /// The furthest that it reaches from there.
    pub radius: f32,
    /// How much of the body's own surface it has.
    pub area: f32,
    /// Points around its centre whose convex hull is about its shape.
    pub hull: Vec<Vec3>,
    /// The joint that it hangs from.
    pub joint: usize,
    /// The probes that lie on it, or failing those, the nearest.
    sites: Vec<Site>,
    cell: usize,
    bounds: Bounds,
}

/// A body in shards.
#[derive(Debug)]
pub struct Fracture {
    /// Those of one cell follow each other.
    pub shards: Vec<Shard>,
    /// The body's own surfaces.
    pub surfaces: Vec<Patch<SurfaceVertex>>,
    /// The faces that the break has made.
    pub caps: Vec<Patch<CapVertex>>,
    /// The pose that it was cut in, with the target's frame as its world.
    pub pose: Pose,
    /// A dot for each shard, with its home at the shard's centre.
    pub pivots: Arc<Sample>,
    cells: Cells,
    request: Request,
}

impl Fracture {
    /// Cuts those of the body's parts that `are_broken`. `probes` are spread evenly over it.
    pub fn new(
        body: &Arc<Body>,
        pose: &Pose,
        are_broken: &[bool],
        probes: &[Site],
        request: Request,
        is_cancelled: IsCancelled,
    ) -> Result<Self, Refusal> {
        let to_frame = pose.frame.inverse();
        let joints = pose.joints.iter().map(|&joint| to_frame * joint).collect();
        let posed = Posed::new(
            Arc::clone(body),
            Pose { frame: Affine3A::IDENTITY, joints, parts: pose.parts.clone() },
        );
        let solids = solids_of(&posed, are_broken, &request)?;
        let is_usable = |site: &Site| {
            are_broken[body.pieces[site.spot.piece as usize].part] && posed.locate(&site.spot).is_finite()
        };
        let mut sites: Vec<Site> = probes.iter().copied().filter(is_usable).collect();
        let first = solids.triangles.first().ok_or(Refusal::Empty)?;
        if sites.is_empty() {
            sites.push(Site::new(body, first.piece, first.index, glam::Vec2::ZERO));
        }
        let cells = cells_for(&solids, &sites, &posed, &request)?;

        let sorted = sort_into_cells(&solids, &cells, is_cancelled)?;
        let faces = cells.0.iter().flat_map(|cell| &cell.faces);
        let inside = solids.around(&faces.map(|face| face.corners[0].position).collect::<Vec<_>>());
        let (mut cutter, mut inside) = (Cutter::new(&solids, &request), &inside[..]);
        for (index, (cell, triangles)) in
            cells.0.iter().zip(&sorted).enumerate().take_while(|_| !is_cancelled())
        {
            cutter.cut(index, cell, triangles, inside.split_off(..cell.faces.len()).unwrap_or_default());
        }
        let Cutter { shards, mut patches, .. } = cutter;
        (!shards.is_empty()).then_some(()).ok_or(Refusal::Empty)?;
        let (surfaces, caps, pose) = (patches.surfaces(body), patches.caps, posed.pose().clone());
        let mut fracture = Self { shards, surfaces, caps, pose, pivots: Arc::default(), cells, request };
        fracture.attach(&sites, &posed);
        Ok(fracture)
    }

    /// Gives each shard its sites, its pivot and its joint.
    fn attach(&mut self, sites: &[Site], posed: &Posed) {
        let places: Vec<Vec3> = sites.iter().map(|site| posed.locate(&site.spot)).collect();
        for (site, shard) in sites.iter().zip(self.shards_at(places.iter().copied())) {
            shard.into_iter().for_each(|shard| self.shards[shard].sites.push(*site));
        }
        let (mut pivots, body) = (Sample::default(), posed.body());
        for shard in &mut self.shards {
            if shard.sites.is_empty() {
                let boxes = places.iter().map(|&place| Bounds::around([place]));
                shard.sites.push(sites[islands::nearest(boxes, shard.centre)]);
            }
            let pivot = central_site(&shard.sites);
            let on_piece = shard.sites.iter().filter(|site| site.spot.piece == pivot.spot.piece);
            let vertices: Vec<u32> =
                on_piece.flat_map(|site| site.corners(body)).map(|(at, _)| at as u32).collect();
            shard.joint = strongest_joint(&body.pieces[pivot.spot.piece as usize], &vertices);
            pivots.sites.push(pivot);
            pivots.colors.push([0; 3]);
            pivots.nudges.push(shard.centre - posed.locate(&pivot.spot));
        }
        self.pivots = Arc::new(pivots);
    }

    /// The shard that each of `points` is in, if its cell has one.
    pub fn shards_at(&self, points: impl Iterator<Item = Vec3>) -> Vec<Option<usize>> {
        let mut cell = 0;
        let shard_at = |point: Vec3| {
            cell = self.cells.find(self.request.to_cells(point), cell);
            let first = self.shards.partition_point(|shard| shard.cell < cell);
            let mut boxes = self.shards[first..].iter().take_while(|shard| shard.cell == cell).peekable();
            boxes.peek()?;
            Some(first + islands::nearest(boxes.map(|shard| shard.bounds), point))
        };
        points.map(shard_at).collect()
    }

    /// The progress at which each shard leaves. They go in the order of their mean keys, each for its share of the area.
    pub fn ranks(&self, field: &Field, posed: &Posed) -> Vec<f32> {
        let mean_key =
            |shard: &Shard| field.keys(&shard.sites, posed).iter().sum::<f32>() / shard.sites.len() as f32;
        let mut order: Vec<(f32, usize)> = self.shards.iter().map(mean_key).zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let total = self.shards.iter().map(|shard| shard.area).sum::<f32>().max(f32::MIN_POSITIVE);
        let (mut ranks, mut before) = (vec![0.0; order.len()], 0.0);
        for (_, index) in order {
            let share = self.shards[index].area / total;
            ranks[index] = FIRST_RANK + (0.999 - FIRST_RANK) * (before + share / 2.0).min(1.0);
            before += share;
        }
        ranks
    }

    /// For each shard, whether it or one beside it passes `test`.
    pub fn are_beside(&self, test: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut cells = vec![false; self.cells.0.len()];
        for (_, shard) in self.shards.iter().enumerate().filter(|&(index, _)| test(index)) {
            self.cells.0[shard.cell].neighbours().chain([shard.cell]).for_each(|cell| cells[cell] = true);
        }
        self.shards.iter().map(|shard| cells[shard.cell]).collect()
    }
}

fn solids_of(posed: &Posed, are_broken: &[bool], request: &Request) -> Result<Solids, Refusal> {
    let pieces = &posed.body().pieces;
    let broken: Vec<usize> = (0..pieces.len()).filter(|&piece| are_broken[pieces[piece].part]).collect();
    if broken.iter().map(|&piece| pieces[piece].geometry.triangles.len()).sum::<usize>() > MAX_TRIANGLES {
        return Err(Refusal::TooDense);
    }
    let mut solids = Solids::default();
    let meshes = broken.chunk_by(|&a, &b| pieces[a].first_joint == pieces[b].first_joint);
    meshes.for_each(|mesh| solids.add(mesh, posed, request));
    Ok(solids)
}

fn cells_for(solids: &Solids, sites: &[Site], posed: &Posed, request: &Request) -> Result<Cells, Refusal> {
    let (mut bounds, mut area) = (Bounds::EMPTY, 0.0);
    for [a, b, c] in
        solids.triangles.iter().map(|triangle| solids.corners(triangle).map(|at| request.to_frame(at)))
    {
        (bounds, area) = (bounds.with(Bounds::around([a, b, c])), area + (b - a).cross(c - a).length() / 2.0);
    }
    (area > 0.0 && area.is_finite()).then_some(()).ok_or(Refusal::Empty)?;
    let seeds = seeds::choose(sites, posed, area, bounds.size(), request);
    let corners = [bounds.min, bounds.max].map(|corner| request.to_cells(corner));
    let [min, max] = seeds.iter().fold(corners, |[min, max], &seed| [min.min(seed), max.max(seed)]);
    let margin = min.distance(max) * 0.01;
    (!seeds.is_empty()).then(|| Cells::new(&seeds, [min - margin, max + margin])).ok_or(Refusal::Empty)
}
