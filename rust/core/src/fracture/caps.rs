//! Fills the part of a cell's face that is inside one solid.

use std::f64::consts::TAU;

use earcut::Earcut;
use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::Face;

/// Holes are matched to outlines pair by pair, so a cut through more than this is left open.
const MAX_RINGS: usize = 512;

/// One connected stretch of a face.
pub(super) struct Cap {
    pub points: Vec<DVec3>,
    /// Anticlockwise, as seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// A face's own coordinates, around its middle.
struct Chart {
    middle: DVec3,
    axes: [DVec3; 2],
}

impl Chart {
    fn flat(&self, point: DVec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(point - self.middle)).into()
    }

    fn angle(&self, point: DVec3) -> f64 {
        self.flat(point).to_angle()
    }

    fn edges<'a>(&'a self, ring: &'a [DVec3]) -> impl Iterator<Item = [DVec2; 2]> + 'a {
        ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [self.flat(from), self.flat(to)])
    }

    /// Negative for a hole.
    fn area(&self, ring: &[DVec3]) -> f64 {
        self.edges(ring).map(|[from, to]| from.perp_dot(to)).sum::<f64>() / 2.0
    }

    fn encloses(&self, ring: &[DVec3], point: DVec3) -> bool {
        let point = self.flat(point);
        let crosses = |[from, to]: &[DVec2; 2]| {
            (from.y > point.y) != (to.y > point.y)
                && ((from - point).perp_dot(to - point) > 0.0) == (to.y > from.y)
        };
        self.edges(ring).filter(crosses).count() % 2 == 1
    }
}

/// `segments` are where the solid's surface meets `face`, with the inside on their left. `is_corner_inside` tells of
/// the face's first corner. `None` where they bound no simple shape, as in a solid that passes through itself.
pub(super) fn fill(
    face: &Face,
    segments: &[[DVec3; 2]],
    is_corner_inside: bool,
    triangulator: &mut Earcut<f64>,
) -> Option<Vec<Cap>> {
    let border: Vec<DVec3> = face.corners.iter().map(|corner| corner.position).collect();
    let chart = Chart { middle: border.iter().sum::<DVec3>() / border.len() as f64, axes: face.plane.axes() };
    let (chains, mut rings) = link(segments)?;
    if chains.is_empty() && is_corner_inside {
        rings.push(border);
    } else {
        rings.extend(close(&chains, &border, &chart)?);
    }
    (rings.len() <= MAX_RINGS).then_some(())?;

    let measured = rings.into_iter().map(|ring| (chart.area(&ring), ring));
    let (mut outlines, holes): (Vec<_>, Vec<_>) =
        measured.filter(|(area, _)| *area != 0.0).partition(|(area, _)| *area > 0.0);
    outlines.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut holes_of = vec![Vec::new(); outlines.len()];
    for hole in &holes {
        holes_of[outlines.iter().position(|(_, outline)| chart.encloses(outline, hole.1[0]))?].push(hole);
    }
    let cap = |((mut area, mut points), holes): (Ring, Vec<&Ring>)| {
        let (mut starts, mut indices) = (Vec::new(), Vec::<u32>::new());
        for (hole_area, hole) in holes {
            starts.push(points.len() as u32);
            points.extend(hole);
            area += hole_area;
        }
        triangulator.earcut(points.iter().map(|&point| chart.flat(point).into()), &starts, &mut indices);
        let mut covered = 0.0;
        let mut upright = |&[a, b, c]: &[u32; 3]| {
            let own = chart.area(&[a, b, c].map(|corner| points[corner as usize]));
            covered += own.abs();
            if own < 0.0 { [a, c, b] } else { [a, b, c] }
        };
        let triangles = indices.as_chunks().0.iter().map(&mut upright).collect();
        (covered < 1.05 * area + 1e-12).then_some(Cap { points, triangles })
    };
    outlines.into_iter().zip(holes_of).map(cap).collect()
}

/// With its area.
type Ring = (f64, Vec<DVec3>);
type Paths = Vec<Vec<DVec3>>;

/// Joins `segments` end to end, into chains that end on the face's border, and rings.
fn link(segments: &[[DVec3; 2]]) -> Option<(Paths, Paths)> {
    let bits = |point: DVec3| point.to_array().map(f64::to_bits);
    let mut next: FxHashMap<_, _> = segments.iter().map(|&[from, to]| (bits(from), to)).collect();
    let ends: FxHashSet<_> = segments.iter().map(|&[_, to]| bits(to)).collect();
    (next.len() == segments.len() && ends.len() == segments.len()).then_some(())?;
    let mut follow = |start: DVec3| -> Vec<DVec3> {
        std::iter::successors(Some(start), |&point| next.remove(&bits(point))).collect()
    };
    let starts = || segments.iter().map(|&[from, _]| from);
    let chains = starts().filter(|&start| !ends.contains(&bits(start))).map(&mut follow).collect();
    let rings = starts().map(&mut follow).filter(|ring| ring.len() > 3).map(|ring| ring[1..].to_vec());
    Some((chains, rings.collect()))
}

/// Makes rings of `chains`, by following the `border` anticlockwise from the end of each to the next start.
fn close(chains: &[Vec<DVec3>], border: &[DVec3], chart: &Chart) -> Option<Paths> {
    let mut starts: Vec<(f64, usize)> = chains.iter().map(|chain| chart.angle(chain[0])).zip(0..).collect();
    starts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut is_used, mut rings) = (vec![false; chains.len()], Vec::new());
    while let Some(first) = is_used.iter().position(|is_used| !is_used) {
        let (mut ring, mut chain) = (Vec::new(), first);
        while !std::mem::replace(&mut is_used[chain], true) {
            ring.extend(&chains[chain]);
            let end = chart.angle(*ring.last()?);
            let (start, next) = starts[starts.partition_point(|&(angle, _)| angle < end) % starts.len()];
            let past_end = |angle: f64| (angle - end).rem_euclid(TAU);
            let mut passed: Vec<_> =
                border.iter().map(|&corner| (past_end(chart.angle(corner)), corner)).collect();
            passed.retain(|&(angle, _)| angle < past_end(start));
            passed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            ring.extend(passed.into_iter().map(|(_, corner)| corner));
            chain = next;
        }
        (chain == first).then(|| rings.push(ring))?;
    }
    Some(rings)
}
