//! Breaks a body into the pieces that fly off whole.

use glam::{Affine3A, Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::body::{Body, Piece, Pose, Rig};
use crate::dots::Placement;
use crate::field::Field;
use crate::posed::Posed;
use crate::sampling::{Probes, Sample, Site};

/// A target with more keeps the largest.
pub const MAX_CHUNKS: usize = 256;
/// The size at which a chunk has faded.
const LAST_SIZE: f32 = 0.05;

/// The triangles that fly together.
#[derive(Debug)]
pub struct Chunk {
    /// The joint that it hangs from.
    pub joint: usize,
    /// Indices of pieces, each with the triangles taken from it.
    pub triangles: Vec<(usize, Vec<[u32; 3]>)>,
    /// The probes that lie on it, or failing those, one site of its own.
    pub sites: Vec<Site>,
}

/// One chunk for each shown part; a skinned part that is most of the body gives one for each bone.
pub fn split(body: &Body, probes: &Probes) -> Vec<Chunk> {
    let mut probes_on_part = vec![0; body.rest.parts.len()];
    probes.sites.iter().for_each(|site| probes_on_part[body.pieces[site.spot.piece as usize].part] += 1);
    let group = |piece: &Piece, corners: [u32; 3]| match piece.rig {
        Rig::Skinned(_) if probes_on_part[piece.part] * 2 > probes.sites.len() => {
            strongest_joint(piece, &corners)
        }
        _ => piece.first_joint,
    };

    let mut chunks = FxHashMap::<usize, Chunk>::default();
    for (index, piece) in
        body.pieces.iter().enumerate().filter(|(_, piece)| !body.rest.parts[piece.part].hidden)
    {
        for (triangle, &corners) in piece.geometry.triangles.iter().enumerate() {
            let joint = group(piece, corners);
            let chunk = chunks.entry(joint).or_insert_with(|| {
                let own_site = Site::new(body, index as u32, triangle as u32, Vec2::ZERO);
                Chunk { joint, triangles: Vec::new(), sites: vec![own_site] }
            });
            match chunk.triangles.last_mut() {
                Some((last, triangles)) if *last == index => triangles.push(corners),
                _ => chunk.triangles.push((index, vec![corners])),
            }
        }
    }
    for site in &probes.sites {
        let joint = group(&body.pieces[site.spot.piece as usize], body.corners(&site.spot));
        chunks.get_mut(&joint).into_iter().for_each(|chunk| chunk.sites.push(*site));
    }

    let mut chunks: Vec<Chunk> = chunks.into_values().collect();
    chunks.sort_unstable_by_key(|chunk| (std::cmp::Reverse(chunk.sites.len()), chunk.joint));
    chunks.truncate(MAX_CHUNKS);
    for chunk in &mut chunks {
        if chunk.sites.len() > 1 {
            chunk.sites.swap_remove(0);
        }
        let (index, triangles) = &chunk.triangles[0];
        chunk.joint = strongest_joint(&body.pieces[*index], triangles.as_flattened());
    }
    chunks
}

/// The joint that moves `vertices` of a piece the most.
pub(crate) fn strongest_joint(piece: &Piece, vertices: &[u32]) -> usize {
    let Rig::Skinned(joints) = piece.rig else { return piece.first_joint };
    let mut totals: Vec<(u16, f32)> = Vec::new();
    for &(bind, weight) in vertices.iter().flat_map(|&vertex| piece.geometry.influences_of(vertex as usize)) {
        match totals.iter_mut().find(|(known, _)| *known == bind) {
            Some((_, total)) => *total += weight,
            None => totals.push((bind, weight)),
        }
    }
    let strongest = totals.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
    piece.first_joint + strongest.map_or(0, |(bind, _)| usize::from(bind).min(joints - 1))
}

/// The one of `sites` that is nearest to their middle.
pub(crate) fn central_site(sites: &[Site]) -> Site {
    let middle = sites.iter().map(|site| site.rest).sum::<Vec3>() / sites.len() as f32;
    let distance = |site: &Site| site.rest.distance_squared(middle);
    sites.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
}

/// A dot for each chunk, on its surface and near its middle.
pub fn pivots(chunks: &[Chunk]) -> Sample {
    Sample {
        sites: chunks.iter().map(|chunk| central_site(&chunk.sites)).collect(),
        colors: vec![[0; 3]; chunks.len()],
        ..Sample::default()
    }
}

impl Chunk {
    /// The part that it was taken from.
    pub fn part(&self, body: &Body) -> usize {
        body.pieces[self.triangles[0].0].part
    }

    /// For each part, whether all of its triangles are in `chunks`, and it has some.
    pub fn covered_parts(chunks: &[Chunk], body: &Body) -> Vec<bool> {
        let mut counts = vec![[0; 2]; body.rest.parts.len()];
        body.pieces.iter().for_each(|piece| counts[piece.part][0] += piece.geometry.triangles.len());
        for (piece, triangles) in chunks.iter().flat_map(|chunk| &chunk.triangles) {
            counts[body.pieces[*piece].part][1] += triangles.len();
        }
        counts.into_iter().map(|[all, taken]| all > 0 && all == taken).collect()
    }

    /// The progress at which it leaves: once the cut has taken a fifth of it.
    pub fn rank(&self, field: &Field, posed: &Posed) -> f32 {
        *field.rank(&self.sites, posed).ranks.select_nth_unstable_by(self.sites.len() / 5, f32::total_cmp).1
    }

    /// The vertices that `triangles` use, and the triangles' indices into that list.
    pub fn compact(triangles: &[[u32; 3]]) -> (Vec<u32>, Vec<i32>) {
        let mut vertices = triangles.as_flattened().to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        let indices = triangles
            .as_flattened()
            .iter()
            .map(|old| vertices.partition_point(|vertex| vertex < old) as i32)
            .collect();
        (vertices, indices)
    }

    /// `vertices` of a piece as they are in `pose`, in the space of this chunk's joint.
    pub fn freeze(&self, piece: &Piece, vertices: &[u32], pose: &Pose) -> Vec<Vec3> {
        let to_joint = pose.joints[self.joint].inverse();
        let frozen =
            vertices.iter().map(|&vertex| to_joint.transform_point3a(piece.vertex(vertex as usize, pose)));
        frozen.map(|position| if position.is_finite() { position.into() } else { Vec3::ZERO }).collect()
    }
}

/// How one chunk is held: with its limb at home, and as it left the limb once it is away.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChunkTransform {
    /// The joint, with the chunk's pivot moved to the origin.
    held: Option<Affine3A>,
    life: f32,
}

impl ChunkTransform {
    /// The chunk's transform for its `pivot` dot. `home` is its joint and its pivot's home, while those exist.
    pub fn update(&mut self, pivot: &Placement, home: Option<(Affine3A, Vec3)>) -> Affine3A {
        let life = pivot.life();
        let shrinking = Affine3A::from_scale(Vec3::splat(1.0 - (1.0 - LAST_SIZE) * life * life));
        pivot.transform() * shrinking * self.hold(life, home)
    }

    /// The same with the pivot at the origin, not turned.
    pub(crate) fn hold(&mut self, life: f32, home: Option<(Affine3A, Vec3)>) -> Affine3A {
        if let Some((joint, position)) = home {
            let live = Affine3A::from_translation(-position) * joint;
            let kept = if life > 0.0 { (life / self.life).min(1.0) } else { 0.0 };
            let held = self.held.unwrap_or(live);
            self.held = Some(Affine3A {
                matrix3: live.matrix3 * (1.0 - kept) + held.matrix3 * kept,
                translation: live.translation.lerp(held.translation, kept),
            });
        }
        self.life = life;
        self.held.unwrap_or_default()
    }
}
