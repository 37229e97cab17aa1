//! Full-detail copies of a section's parts, each carried by one dot and cut by a front of its own.

use std::rc::Rc;

use dissolve_core::body::Spot;
use dissolve_core::chunks::{Chunk, ChunkTransform};
use dissolve_core::dots::{BATCH, Batch, InstanceBuffer, LANES, Placement};
use dissolve_core::posed::Posed;
use dissolve_core::sampling::Sample;
use glam::{Affine3A, Mat3A, Quat};
use godot::prelude::*;

use super::chunk_mesh::ChunkMesh;
use crate::scene::{Assets, Look, Looks, Part, Section};
use crate::surface::{Assignment, Cut, MaterialCache, Materials, PartCut, PlacedCut, Proxy, RestSource};

pub struct Chunks {
    /// `None` where nothing is drawn.
    copies: Vec<Option<PartCopy>>,
    pivots: Vec<Placement>,
    /// For each of the section's parts, whether its chunks are drawn at home too, in its place.
    replaced: Vec<bool>,
}

struct PartCopy {
    /// It is dropped before its mesh and materials.
    proxy: Proxy,
    mesh: ChunkMesh,
    /// Those on the proxy. They stay until `next` is ready.
    current: Option<Materials>,
    next: Option<Materials>,
    looks: Looks,
    layers: Option<u32>,
    cut: Rc<Cut>,
    part: usize,
    joint: usize,
    pivot: Spot,
    transform: ChunkTransform,
    /// Where it is drawn, once it has materials.
    placement: Option<Affine3A>,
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
            Some(PartCopy {
                proxy: Proxy::new(mesh.mesh.get_rid()),
                mesh,
                current: None,
                next: None,
                looks: Looks::default(),
                layers: None,
                cut,
                part: chunk.part(body),
                joint: chunk.joint,
                pivot: pivots.sites[index].spot,
                transform: ChunkTransform::default(),
                placement: None,
                gone: gone.map_or(0.0, |gone| gone[index]),
            })
        };
        let is_replaced = |(is_covered, part): (bool, &Part)| {
            is_covered && gone.is_none() && (part.is_flat() || part.mesh().is_some())
        };
        Self {
            copies: chunks.iter().enumerate().map(copy).collect(),
            pivots: vec![Placement::default(); chunks.len().next_multiple_of(LANES)],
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

    /// Moves each chunk to its dot.
    pub(super) fn show(&mut self, batches: &[impl Batch], posed: Option<&Posed>) {
        for (batch, dots) in batches.iter().zip(self.pivots.chunks_mut(BATCH)) {
            batch.draw(InstanceBuffer::Plain { dots, orientation: Quat::IDENTITY, srgb: true });
        }
        for (copy, pivot) in self.copies.iter_mut().zip(&self.pivots) {
            let Some(copy) = copy else { continue };
            let home = posed.map(|posed| (posed.pose().joints[copy.joint], posed.locate(&copy.pivot)));
            let (transform, life) = (copy.transform.update(pivot, home), pivot.life());
            let is_shown =
                transform.matrix3 != Mat3A::ZERO && life < 1.0 && (life > 0.0 || self.replaced[copy.part]);
            copy.placement = is_shown.then_some(transform);
            copy.cut.set_gone(copy.gone + (1.0 - copy.gone) * life.powi(3));
        }
    }

    /// Takes on each part's present materials, layers and world, and the holes that `other_cuts` make in it.
    pub fn follow(
        &mut self,
        section: &Section,
        scenario: Rid,
        other_cuts: impl Fn(usize) -> Vec<PartCut>,
        cache: &MaterialCache,
    ) {
        for copy in self.copies.iter_mut().flatten() {
            copy.proxy.set_scenario(scenario);
            copy.follow(&section.parts[copy.part], &other_cuts(copy.part), cache);
        }
    }

    /// Runs before each frame is drawn.
    pub fn refresh(&mut self, cache: &MaterialCache) {
        self.copies.iter_mut().flatten().for_each(|copy| copy.refresh(cache));
    }
}

impl PartCopy {
    fn follow(&mut self, part: &Part, other_cuts: &[PartCut], cache: &MaterialCache) {
        if self.layers.replace(part.layers) != Some(part.layers) && part.source.is_alive() {
            self.proxy.imitate(&part.source);
        }
        let known = self.next.as_ref().or(self.current.as_ref()).filter(|_| self.looks == part.looks);
        let others = other_cuts.iter().map(|other| Rc::as_ptr(&other.placed.cut));
        if known.is_some_and(|known| known.cuts[1..].iter().map(|placed| Rc::as_ptr(&placed.cut)).eq(others))
        {
            return;
        }
        let place = |cut: &Rc<Cut>, to_field: Affine3A| {
            let moved =
                |(_, own): &(_, RestSource)| RestSource { to_rest: to_field * own.to_rest, ..own.clone() };
            PlacedCut { cut: Rc::clone(cut), surfaces: self.mesh.surfaces.iter().map(moved).collect() }
        };
        let others =
            other_cuts.iter().map(|other| place(&other.placed.cut, other.rest * part.rest.inverse()));
        let cuts = [place(&self.cut, Affine3A::IDENTITY)].into_iter().chain(others).collect();
        let passes = |(surface, _): &(usize, _)| {
            part.looks[*surface].iter().map(|look| look.for_copy_of(&part.source)).collect()
        };
        let looks: Vec<Vec<Look>> = self.mesh.surfaces.iter().map(passes).collect();
        let looks = looks.iter().map(Vec::as_slice);
        (self.next, self.looks) = (Some(Materials::new(looks, cuts, false, cache)), Rc::clone(&part.looks));
    }

    fn refresh(&mut self, cache: &MaterialCache) {
        if let Some(next) = &mut self.next {
            next.refresh(None, cache);
            if next.is_ready() {
                Assignment::for_mesh(next).apply(self.proxy.instance);
                self.current = self.next.take();
            }
        }
        self.proxy.place(self.placement.filter(|_| self.current.is_some()));
        if let Some(current) = self.current.as_mut().filter(|_| self.placement.is_some())
            && current.refresh(None, cache).has_new_cut
        {
            self.proxy.set_margin(0.0);
        }
    }
}
