//! Full-detail copies of a section's parts, each carried by one dot and cut by a front of its own.

use dissolve_core::body::Spot;
use dissolve_core::chunks::{Chunk, ChunkTransform};
use dissolve_core::dots::{LANES, Placement};
use dissolve_core::posed::Posed;
use dissolve_core::sampling::Sample;
use glam::{Mat3A, Vec3};

use super::chunk_mesh::ChunkMesh;
use super::part_copy::PartCopy;
use crate::scene::{Assets, Part, Section};
use crate::surface::Cut;

pub struct Chunks {
    pub(super) pivots: Vec<Placement>,
    /// `None` where nothing is drawn.
    copies: Vec<Option<ChunkCopy>>,
    /// For each of the section's parts, whether its chunks are drawn at home too, in its place.
    replaced: Vec<bool>,
    /// The part of each chunk.
    parts: Vec<usize>,
}

struct ChunkCopy {
    copy: PartCopy,
    joint: usize,
    pivot: Spot,
    transform: ChunkTransform,
    /// The share of the surface that is gone as it leaves. It takes the same holes along.
    gone: f32,
}

impl Chunks {
    /// `pivots` has a site for each chunk. `gone` has the share of the surface that is gone as each leaves, unless
    /// they replace the surface. Without a `cut`, nothing is drawn.
    pub fn new(
        chunks: &[Chunk],
        pivots: &Sample,
        gone: Option<&[f32]>,
        section: &Section,
        cut: Option<&Cut>,
        assets: &Assets,
    ) -> Self {
        let body = section.posed.body();
        let copy = |(index, chunk): (usize, &Chunk)| {
            let (mesh, cut) = (ChunkMesh::new(chunk, section, cut?, assets)?, cut?.for_chunk());
            Some(ChunkCopy {
                copy: PartCopy::new(mesh.mesh, mesh.surfaces, chunk.part(body), cut),
                joint: chunk.joint,
                pivot: pivots.sites[index].spot,
                transform: ChunkTransform::default(),
                gone: gone.map_or(0.0, |gone| gone[index]),
            })
        };
        let is_replaced = |(is_covered, part): (bool, &Part)| {
            is_covered && gone.is_none() && (part.is_flat() || part.mesh().is_some())
        };
        Self {
            copies: chunks.iter().enumerate().map(copy).collect(),
            pivots: vec![Placement::default(); chunks.len().next_multiple_of(LANES)],
            parts: chunks.iter().map(|chunk| chunk.part(body)).collect(),
            replaced: Chunk::covered_parts(chunks, body)
                .into_iter()
                .zip(&section.parts)
                .map(is_replaced)
                .collect(),
        }
    }

    /// Whether chunks stand in for all of one of the section's parts.
    pub fn replaces(&self, part: usize) -> bool {
        self.replaced[part]
    }

    fn is_shown(&self, index: usize) -> bool {
        let (pivot, life) = (self.pivots[index].transform(), self.pivots[index].life());
        pivot.matrix3 != Mat3A::ZERO && life < 1.0 && (life > 0.0 || self.replaced[self.parts[index]])
    }

    /// Moves each chunk to its dot.
    pub(super) fn show(&mut self, posed: Option<&Posed>) {
        for index in 0..self.copies.len() {
            let (is_shown, pivot) = (self.is_shown(index), &self.pivots[index]);
            let Some(chunk) = &mut self.copies[index] else { continue };
            let home = posed.map(|posed| (posed.pose().joints[chunk.joint], posed.locate(&chunk.pivot)));
            let transform = chunk.transform.update(pivot, home);
            chunk.copy.placement =
                Some(transform).filter(|transform| is_shown && transform.matrix3 != Mat3A::ZERO);
            chunk.copy.cut.set_gone(chunk.gone + (1.0 - chunk.gone) * pivot.life().powi(3));
        }
    }

    /// The pivots of those that are drawn, in the world.
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        let shown = (0..self.copies.len()).filter(|&index| self.is_shown(index));
        shown.map(|index| self.pivots[index].transform().translation.into())
    }

    pub(super) fn copies(&mut self) -> impl Iterator<Item = &mut PartCopy> {
        self.copies.iter_mut().flatten().map(|chunk| &mut chunk.copy)
    }
}
