//! The shards' triangles, gathered by the material that draws them.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::polygon::Corner;
use super::solids::Triangle;
use crate::body::Body;

/// A patch is closed at this many vertices, so that uploading one does not hold up a frame.
pub const PATCH_VERTICES: usize = 16_384;

/// Triangles of many shards that are drawn together.
#[derive(Debug)]
pub struct Patch<V> {
    /// The first piece that it has triangles of or, for caps, the part.
    pub source: usize,
    /// Its vertices.
    pub vertices: Vec<V>,
    /// Three for each triangle, with front faces as the engine has them.
    pub indices: Vec<u32>,
}

/// A point on one of a body's triangles.
#[derive(Clone, Copy, Debug)]
pub struct SurfaceVertex {
    /// The shard that it moves with.
    pub shard: u32,
    /// Index into [`Body::pieces`].
    pub piece: u32,
    /// The vertices of that piece around it, each with its share.
    pub corners: [(u32, f32); 3],
}

/// A point on a face that the break has made.
#[derive(Clone, Copy, Debug)]
pub struct CapVertex {
    /// The shard that it moves with.
    pub shard: u32,
    /// In the target's frame.
    pub position: Vec3,
    /// Likewise.
    pub normal: Vec3,
}

impl SurfaceVertex {
    /// Blends what `value` has for each of its piece's vertices.
    pub fn blend<T>(&self, value: impl Fn(usize) -> T) -> T
    where
        T: std::ops::Mul<f32, Output = T> + std::iter::Sum,
    {
        let used = self.corners.iter().filter(|(_, share)| *share != 0.0);
        used.map(|&(vertex, share)| value(vertex as usize) * share).sum()
    }

    /// The vertex of its piece that has the largest share.
    pub fn nearest(&self) -> usize {
        self.corners.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |&(vertex, _)| vertex as usize)
    }
}

#[derive(Default)]
pub(super) struct Patches<'a> {
    pub caps: Vec<Patch<CapVertex>>,
    /// By part.
    open_caps: FxHashMap<usize, usize>,
    /// What is left of triangles, each with its shard and its range of the corners.
    polygons: Vec<(&'a Triangle, u32, Range<usize>)>,
    corners: Vec<Vec2>,
}

/// The index of the patch that `slot` names, or of a new one if that is missing or full.
fn with_room<V>(patches: &mut Vec<Patch<V>>, slot: &mut usize, source: usize) -> usize {
    if patches.get(*slot).is_none_or(|patch| patch.vertices.len() >= PATCH_VERTICES) {
        *slot = patches.len();
        patches.push(Patch { source, vertices: Vec::new(), indices: Vec::new() });
    }
    *slot
}

impl<'a> Patches<'a> {
    /// Adds the `polygon` that is left of `triangle`.
    pub fn add_surface(&mut self, triangle: &'a Triangle, polygon: &[Corner], shard: u32) {
        self.polygons.push((triangle, shard, self.corners.len()..self.corners.len() + polygon.len()));
        self.corners.extend(polygon.iter().map(|corner| corner.along));
    }

    /// Their triangles come in the body's order, on which the look of a transparent material depends.
    pub fn surfaces(&mut self, body: &Body) -> Vec<Patch<SurfaceVertex>> {
        self.polygons.sort_unstable_by_key(|(triangle, ..)| (triangle.piece, triangle.index));
        // By part and geometry, so that the copies in a MultiMesh share a patch.
        let (mut patches, mut open) = (Vec::new(), FxHashMap::default());
        // By a piece's vertex, the patch and the shard that last had it uncut, and its index there.
        let mut shared = Vec::new();
        for polygons in self.polygons.chunk_by(|a, b| a.0.piece == b.0.piece) {
            let (index, piece) = (polygons[0].0.piece, &body.pieces[polygons[0].0.piece as usize]);
            let slot = open.entry((piece.part, Arc::as_ptr(&piece.geometry))).or_insert(usize::MAX);
            shared.clear();
            shared.resize(piece.geometry.positions.len(), None);
            for (triangle, shard, range) in polygons {
                let owner = (with_room(&mut patches, slot, index as usize), *shard);
                let Patch { vertices, indices, .. } = &mut patches[owner.0];
                let [a, b, c] = piece.geometry.triangles[triangle.index as usize];
                let [b, c] = if triangle.is_swapped { [c, b] } else { [b, c] };
                let mut index_of = |&Vec2 { x, y }: &Vec2| {
                    let corners = [(a, 1.0 - x - y), (b, x), (c, y)];
                    let uncut =
                        corners.iter().find(|(_, share)| *share == 1.0).map(|&(vertex, _)| vertex as usize);
                    if let Some((_, known)) =
                        uncut.and_then(|vertex| shared[vertex]).filter(|&(last, _)| last == owner)
                    {
                        return known;
                    }
                    uncut
                        .into_iter()
                        .for_each(|vertex| shared[vertex] = Some((owner, vertices.len() as u32)));
                    vertices.push(SurfaceVertex { shard: *shard, piece: index, corners });
                    vertices.len() as u32 - 1
                };
                let polygon = &self.corners[range.clone()];
                let (first, mut last) = (index_of(&polygon[0]), index_of(&polygon[1]));
                for next in polygon[2..].iter().map(index_of) {
                    indices.extend(if triangle.is_swapped {
                        [first, next, last]
                    } else {
                        [first, last, next]
                    });
                    last = next;
                }
            }
        }
        patches
    }

    /// `triangles` are anticlockwise.
    pub fn add_cap(&mut self, part: usize, points: impl Iterator<Item = CapVertex>, triangles: &[[u32; 3]]) {
        let slot = with_room(&mut self.caps, self.open_caps.entry(part).or_insert(usize::MAX), part);
        let Patch { vertices, indices, .. } = &mut self.caps[slot];
        indices.extend(
            triangles.iter().flat_map(|&[a, b, c]| [a, c, b]).map(|corner| vertices.len() as u32 + corner),
        );
        vertices.extend(points);
    }
}
