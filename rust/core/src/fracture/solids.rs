//! A body's triangles in its present pose, and the solids that some of them enclose.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::Request;
use crate::dots::Bounds;
use crate::posed::Posed;
use crate::shells::Shells;

/// A closed shell with less volume than this, for its area, is a sheet with two sides.
const LEAST_THICKNESS: f64 = 1e-5;
/// A cavity is looked for in this many of an object's largest solids.
const SEARCHED_SOLIDS: usize = 32;

pub(super) struct Triangle {
    /// Indices into the positions, anticlockwise as seen from outside.
    pub corners: [u32; 3],
    pub piece: u32,
    /// Its index in its piece.
    pub index: u32,
    /// Its last two corners are the other way round in its piece.
    pub is_swapped: bool,
    pub solid: Option<u32>,
}

#[derive(Default)]
pub(super) struct Solids {
    /// In the cells' space.
    pub positions: Vec<DVec3>,
    pub triangles: Vec<Triangle>,
    /// The part of each solid.
    pub parts: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Shell {
    volume: f64,
    area: f64,
    bounds: Bounds,
    is_closed: bool,
}

impl Solids {
    /// Adds `pieces` that are the surfaces of one mesh.
    pub fn add(&mut self, pieces: &[usize], posed: &Posed, request: &Request) {
        let (all, pose) = (&posed.body().pieces, posed.pose());
        let vertices: Vec<Vec<Vec3>> =
            pieces.iter().map(|&piece| all[piece].vertices(pose).collect()).collect();
        let surfaces =
            pieces.iter().zip(&vertices).map(|(&piece, own)| (&own[..], &all[piece].geometry.triangles[..]));
        let shells = Shells::new(&surfaces.collect::<Vec<_>>());
        // Front faces are clockwise, unless their mesh is mirrored.
        let is_swapped = pose.joints[all[pieces[0]].first_joint].matrix3.determinant() >= 0.0;
        let mut triangles = Vec::new();
        for (&piece, own) in pieces.iter().zip(&shells.triangles) {
            for (&[a, b, c], index) in own.iter().zip(0..) {
                let corners = if is_swapped { [a, c, b] } else { [a, b, c] };
                if a != b && b != c && c != a && shells.corners(&corners).iter().all(|at| at.is_finite()) {
                    triangles.push(Triangle { corners, piece: piece as u32, index, is_swapped, solid: None });
                }
            }
        }
        let solids = self.name_solids(measure(&shells, &triangles), all[pieces[0]].part);
        let first = self.positions.len() as u32;
        self.triangles.extend(triangles.into_iter().map(|triangle| Triangle {
            solid: solids.get(&shells.of(&triangle.corners)).copied(),
            corners: triangle.corners.map(|corner| first + corner),
            ..triangle
        }));
        let finite = shells.positions.iter().map(|&at| if at.is_finite() { at } else { Vec3::ZERO });
        self.positions.extend(finite.map(|position| request.to_cells(position)));
    }

    /// The solid of each closed shell. One that is inside out is a cavity of the smallest around it, if any.
    fn name_solids(&mut self, shells: BTreeMap<usize, Shell>, part: usize) -> BTreeMap<usize, u32> {
        let encloses =
            |shell: &Shell| shell.is_closed && shell.volume.abs() > LEAST_THICKNESS * shell.area.powf(1.5);
        let (mut outers, cavities): (Vec<_>, Vec<_>) = shells
            .into_iter()
            .filter(|(_, shell)| encloses(shell))
            .partition(|(_, shell)| shell.volume > 0.0);
        outers.sort_by(|a, b| b.1.volume.total_cmp(&a.1.volume));
        let mut solids: BTreeMap<_, _> =
            outers.iter().map(|&(root, _)| root).zip(self.parts.len() as u32..).collect();
        self.parts.extend(outers.iter().map(|_| part));
        for (root, cavity) in cavities {
            let holds = |outer: &Shell| outer.bounds.with(cavity.bounds) == outer.bounds;
            if let Some((outer, _)) = outers.iter().take(SEARCHED_SOLIDS).rfind(|(_, outer)| holds(outer)) {
                solids.insert(root, solids[outer]);
            }
        }
        solids
    }

    pub fn corners(&self, triangle: &Triangle) -> [DVec3; 3] {
        triangle.corners.map(|corner| self.positions[corner as usize])
    }

    /// For each of `points`, the solids that it is inside. One pass counts the crossings of a ray from each along z.
    pub fn around(&self, points: &[DVec3]) -> Vec<Vec<u32>> {
        let mut sorted: Vec<(DVec3, usize)> = points.iter().copied().zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let mut windings = vec![BTreeMap::<u32, i32>::new(); points.len()];
        for triangle in &self.triangles {
            let (Some(solid), [a, b, c]) = (triangle.solid, self.corners(triangle)) else { continue };
            let (min, max) = (a.min(b).min(c), a.max(b).max(c));
            let near = sorted[sorted.partition_point(|(point, _)| point.x < min.x)..].iter();
            for &(point, index) in near.take_while(|(point, _)| point.x <= max.x) {
                if point.y < min.y || point.y > max.y || point.z > max.z {
                    continue;
                }
                let [a, b, c] = [a - point, b - point, c - point];
                let shares =
                    DVec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| from.xy().perp_dot(to.xy())));
                let sign = shares.element_sum().signum();
                if (shares * sign).min_element() > 0.0 && shares.dot(DVec3::new(a.z, b.z, c.z)) * sign > 0.0 {
                    *windings[index].entry(solid).or_default() += sign as i32;
                }
            }
        }
        let inside = |windings: BTreeMap<u32, i32>| {
            windings.into_iter().filter(|&(_, winding)| winding > 0).map(|(solid, _)| solid).collect()
        };
        windings.into_iter().map(inside).collect()
    }
}

/// Each shell by its root. It is closed if every edge has one triangle on each side.
fn measure(shells: &Shells, triangles: &[Triangle]) -> BTreeMap<usize, Shell> {
    let (mut measured, mut edges) = (BTreeMap::new(), Vec::with_capacity(3 * triangles.len()));
    for Triangle { corners, .. } in triangles {
        let (root, points) = (shells.of(corners), shells.corners(corners));
        let shell = measured.entry(root).or_insert(Shell {
            volume: 0.0,
            area: 0.0,
            bounds: Bounds::EMPTY,
            is_closed: true,
        });
        let [a, b, c] = points.map(|point| (point - shells.positions[root]).as_dvec3());
        shell.volume += a.dot(b.cross(c)) / 6.0;
        shell.area += (b - a).cross(c - a).length() / 2.0;
        shell.bounds = shell.bounds.with(Bounds::around(points));
        let edge = |side: usize| {
            let [from, to] = [corners[side], corners[(side + 1) % 3]].map(u64::from);
            from.min(to) << 33 | from.max(to) << 1 | u64::from(from < to)
        };
        edges.extend([0, 1, 2].map(edge));
    }
    edges.sort_unstable();
    for sides in
        edges.chunk_by(|a, b| a >> 1 == b >> 1).filter(|sides| sides.len() != 2 || sides[0] == sides[1])
    {
        let root = shells.roots[(sides[0] >> 33) as usize] as usize;
        measured.entry(root).and_modify(|shell| shell.is_closed = false);
    }
    measured
}
