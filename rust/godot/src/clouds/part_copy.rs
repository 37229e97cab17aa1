//! A mesh that is drawn with the materials of one of a section's parts, under a cut of its own.

use std::rc::Rc;

use glam::Affine3A;
use godot::classes::Mesh;
use godot::prelude::*;

use crate::scene::{Look, Looks, Part};
use crate::surface::{Assignment, Cut, MaterialCache, Materials, PartCut, PlacedCut, Proxy, RestSource};

/// What draws one surface of a copy.
#[derive(Clone)]
pub(super) enum Passes {
    /// Those of this surface of its part.
    OfPart(usize),
    Own(Rc<[Look]>),
}

pub(super) struct PartCopy {
    /// It is dropped before its mesh and materials.
    pub proxy: Proxy,
    pub part: usize,
    pub cut: Rc<Cut>,
    /// Where it is drawn, once it has materials.
    pub placement: Option<Affine3A>,
    _mesh: Gd<Mesh>,
    surfaces: Vec<(Passes, RestSource)>,
    /// Those on the proxy. They stay until `next` is ready.
    current: Option<Materials>,
    next: Option<Materials>,
    looks: Looks,
    layers: Option<u32>,
}

impl PartCopy {
    pub fn new(mesh: Gd<Mesh>, surfaces: Vec<(Passes, RestSource)>, part: usize, cut: Rc<Cut>) -> Self {
        let (placement, current, next, looks, layers) = Default::default();
        Self {
            proxy: Proxy::new(mesh.get_rid()),
            part,
            cut,
            placement,
            _mesh: mesh,
            surfaces,
            current,
            next,
            looks,
            layers,
        }
    }

    /// Takes on its part's present materials and layers, and the holes that `other_cuts` make in it.
    pub fn follow(&mut self, part: &Part, other_cuts: &[PartCut], cache: &MaterialCache) {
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
            PlacedCut { cut: Rc::clone(cut), surfaces: self.surfaces.iter().map(moved).collect() }
        };
        let others =
            other_cuts.iter().map(|other| place(&other.placed.cut, other.rest * part.rest.inverse()));
        let cuts = [place(&self.cut, Affine3A::IDENTITY)].into_iter().chain(others).collect();
        let passes = |(passes, _): &(Passes, _)| match passes {
            Passes::OfPart(surface) => {
                part.looks[*surface].iter().map(|look| look.for_copy_of(&part.source)).collect()
            }
            Passes::Own(looks) => looks.to_vec(),
        };
        let looks: Vec<Vec<Look>> = self.surfaces.iter().map(passes).collect();
        let looks = looks.iter().map(Vec::as_slice);
        (self.next, self.looks) = (Some(Materials::new(looks, cuts, false, cache)), Rc::clone(&part.looks));
    }

    /// Runs before each frame is drawn.
    pub fn refresh(&mut self, cache: &MaterialCache) {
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
