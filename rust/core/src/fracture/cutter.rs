//! Cuts a body's triangles by each cell in turn, and closes its solids there.

use std::collections::BTreeMap;
use std::ops::Range;

use earcut::Earcut;
use glam::{DVec3, Vec3};

use super::caps::{self, Cap};
use super::cells::{Cell, Cells};
use super::patches::{CapVertex, Patches};
use super::polygon::Corner;
use super::solids::{Solids, Triangle};
use super::{MAX_POLYGONS, Refusal, Request, Shard, hull, islands};
use crate::dots::Bounds;
use crate::workers::IsCancelled;

/// For each cell, the triangles that have some of their area in it.
pub(super) fn sort_into_cells<'a>(
    solids: &'a Solids,
    cells: &Cells,
    is_cancelled: IsCancelled,
) -> Result<Vec<Vec<&'a Triangle>>, Refusal> {
    let mut last = 0;
    let mut home = |&position: &DVec3| {
        last = cells.find(position, last);
        last
    };
    let homes: Vec<usize> = solids.positions.iter().map(&mut home).collect();
    let (mut sorted, mut total) = (vec![Vec::new(); cells.0.len()], 0);
    let (mut reached, mut polygon, mut spare) = (Vec::new(), Vec::new(), Vec::new());
    for (index, triangle) in solids.triangles.iter().enumerate() {
        let [a, b, c] = triangle.corners.map(|corner| homes[corner as usize]);
        reached.clear();
        reached.push(a);
        // Cells are convex. Otherwise each edge that a face makes leads to the cell behind that face.
        let mut next = usize::from(a == b && b == c);
        while let Some(cell) = reached.get(next).map(|&cell| &cells.0[cell]) {
            cell.clip(solids.corners(triangle), &mut polygon, &mut spare);
            for other in polygon.iter().filter_map(|corner| cell.faces[usize::from(corner.face?)].neighbour) {
                if !reached.contains(&other) {
                    reached.push(other);
                }
            }
            next += 1;
        }
        reached.iter().for_each(|&cell| sorted[cell].push(triangle));
        total += reached.len();
        if total > MAX_POLYGONS || (index % 1024 == 0 && is_cancelled()) {
            return Err(Refusal::TooDense);
        }
    }
    Ok(sorted)
}

pub(super) struct Cutter<'a> {
    pub patches: Patches<'a>,
    pub shards: Vec<Shard>,
    solids: &'a Solids,
    request: &'a Request,
    triangulator: Earcut<f64>,
}

/// What one cell holds.
#[derive(Default)]
struct Contents<'a> {
    corners: Vec<Corner>,
    /// Each with its range of the corners.
    polygons: Vec<(&'a Triangle, Range<usize>)>,
    /// Each with its face and its solid.
    caps: Vec<(usize, u32, Cap)>,
}

impl<'a> Cutter<'a> {
    pub fn new(solids: &'a Solids, request: &'a Request) -> Self {
        Self { patches: Patches::default(), shards: Vec::new(), solids, request, triangulator: Earcut::new() }
    }

    /// Adds the shards of the cell with this `index`. `inside` has the solids around each face's first corner.
    pub fn cut(&mut self, index: usize, cell: &Cell, triangles: &[&'a Triangle], inside: &[Vec<u32>]) {
        let contents = self.clip(cell, triangles, inside);
        let to_frame = |point: DVec3| self.request.to_frame(point);
        let measure = |(_, range): &(_, Range<usize>)| {
            let points = || contents.corners[range.clone()].iter().map(|corner| to_frame(corner.position));
            let first = to_frame(contents.corners[range.start].position);
            let sides: Vec3 = points().zip(points().skip(1)).map(|(a, b)| (a - first).cross(b - first)).sum();
            (Bounds::around(points()), sides.length() / 2.0)
        };
        let caps = contents
            .caps
            .iter()
            .map(|(.., cap)| (Bounds::around(cap.points.iter().copied().map(to_frame)), 0.0));
        let measured: Vec<(Bounds, f32)> = contents.polygons.iter().map(measure).chain(caps).collect();
        let islands = islands::find(&measured);
        let island_of = |point: DVec3| islands.at(to_frame(point));

        let (first, mut gathered) = (self.shards.len(), vec![(Vec::new(), 0.0); islands.kept.len()]);
        for ((triangle, range), (_, area)) in contents.polygons.iter().zip(&measured) {
            let polygon = &contents.corners[range.clone()];
            let island = island_of(polygon[0].position);
            self.patches.add_surface(triangle, polygon, (first + island) as u32);
            gathered[island].0.extend(polygon.iter().map(|corner| to_frame(corner.position)));
            gathered[island].1 += area;
        }
        for (face, solid, cap) in &contents.caps {
            let (island, points) = (island_of(cap.points[0]), cap.points.iter().copied().map(to_frame));
            let normal = (cell.faces[*face].plane.normal.as_vec3() / self.request.stretch).normalize();
            let vertices =
                points.clone().map(|position| CapVertex { shard: (first + island) as u32, position, normal });
            self.patches.add_cap(self.solids.parts[*solid as usize], vertices, &cap.triangles);
            gathered[island].0.extend(points);
        }
        for ((points, area), bounds) in gathered.into_iter().zip(islands.kept) {
            let extremes = hull::extremes(&points);
            let centre = extremes.iter().sum::<Vec3>() / extremes.len() as f32;
            let radius =
                points.iter().map(|point| point.distance_squared(centre)).fold(1e-12, f32::max).sqrt();
            let hull = hull::tidy(extremes.into_iter().map(|point| point - centre), radius);
            self.shards.push(Shard {
                centre,
                radius,
                area,
                hull,
                joint: 0,
                sites: Vec::new(),
                cell: index,
                bounds,
            });
        }
    }

    fn clip(&mut self, cell: &Cell, triangles: &[&'a Triangle], inside: &[Vec<u32>]) -> Contents<'a> {
        let (mut contents, mut polygon, mut spare) = (Contents::default(), Vec::new(), Vec::new());
        let wholly_inside = inside
            .iter()
            .enumerate()
            .flat_map(|(face, solids)| solids.iter().map(move |&solid| (face, solid)));
        let mut segments: BTreeMap<(usize, u32), Vec<[DVec3; 2]>> =
            wholly_inside.map(|key| (key, Vec::new())).collect();
        for &triangle in triangles {
            cell.clip(self.solids.corners(triangle), &mut polygon, &mut spare);
            for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                if let Some((face, solid)) =
                    from.face.zip(triangle.solid).filter(|_| from.position != to.position)
                {
                    // A cap runs along its edge the other way from the surface.
                    segments.entry((face.into(), solid)).or_default().push([to.position, from.position]);
                }
            }
            if polygon.len() >= 3 {
                let start = contents.corners.len();
                contents.corners.extend(&polygon);
                contents.polygons.push((triangle, start..contents.corners.len()));
            }
        }
        for ((face, solid), segments) in segments {
            let caps = caps::fill(
                &cell.faces[face],
                &segments,
                inside[face].contains(&solid),
                &mut self.triangulator,
            );
            contents.caps.extend(caps.into_iter().flatten().map(|cap| (face, solid, cap)));
        }
        contents
    }
}
