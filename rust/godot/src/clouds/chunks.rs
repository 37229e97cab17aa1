//! Full-detail copies of a target's parts, each carried by one dot and cut by a front of its own.

use std::rc::Rc;

use dissolve_core::body::{Rig, Spot};
use dissolve_core::chunks::{Carriage, Chunk};
use dissolve_core::dots::{BATCH, Batch, LANES, Placement, Sheet};
use dissolve_core::field::Field;
use dissolve_core::posed::Posed;
use dissolve_core::sampling::Sample;
use glam::{Mat3A, Quat, Vec3};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, GeometryInstance3D, Mesh};
use godot::meta::PackedElement;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::Venue;
use crate::classes::Settings;
use crate::convert::ToEngine;
use crate::scene::{Part, Target, array_at, rest_texture};
use crate::services::Library;
use crate::surface::{Cut, Dress, Edge, Ghost, RestSource, Wearer};

struct Fragment {
    /// It goes first, which leaves the cut nothing to restore.
    ghost: Ghost,
    cut: Cut,
    /// Stays on until `cut` is ready.
    outgoing: Option<Cut>,
    part: usize,
    surfaces: Surfaces,
    _mesh: Gd<Mesh>,
    joint: usize,
    pivot: Spot,
    carriage: Carriage,
    /// The share of the surface that is gone as it leaves. It takes the same holes along.
    gone: f32,
}

pub struct Chunks {
    /// `None` where a part has no mesh to fragment.
    fragments: Vec<Option<Fragment>>,
    pivots: Vec<Placement>,
    /// Whether they are drawn at home too, standing in for the target.
    stand_in: bool,
    settings: Rc<Settings>,
    field: Field,
}

impl Chunks {
    /// `pivots` has a site for each chunk, and `gone` a share. With no `venue`, nothing is drawn.
    pub fn new(
        (chunks, pivots, gone): (&[Chunk], &Sample, &[f32]),
        target: &Target,
        (settings, field): (&Rc<Settings>, &Field),
        venue: Option<Venue>,
        library: &Rc<Library>,
    ) -> Self {
        let stand_in = settings.leaves_it_to_chunks();
        let (settings, field) = (Rc::clone(settings), field.clone());
        let mut this = Self { fragments: Vec::new(), pivots: Vec::new(), stand_in, settings, field };
        let mut arrays = FxHashMap::default();
        let mut copy = |index: usize| {
            let (venue, chunk) = (venue?, &chunks[index]);
            let (mesh, surfaces) = shape(chunk, target, &mut arrays)?;
            let ghost = Ghost::new(mesh.get_rid(), venue.scenario(), venue.layers);
            let part = target.posed.body().pieces[chunk.triangles[0].0].part;
            let node = Gd::try_from_instance_id(target.parts[part].slot.owner);
            node.into_iter().for_each(|node: Gd<GeometryInstance3D>| ghost.imitate(&node));
            let cut =
                cut(&ghost, &target.parts[part], &surfaces, dress(&this.settings, &this.field), library);
            let gone = if this.settings.surface_enabled { gone[index] } else { 0.0 };
            Some(Fragment {
                cut,
                outgoing: None,
                part,
                surfaces,
                ghost,
                _mesh: mesh,
                joint: chunk.joint,
                pivot: pivots.sites[index].spot,
                carriage: Carriage::default(),
                gone,
            })
        };
        this.fragments = (0..chunks.len()).map(&mut copy).collect();
        this.pivots = vec![Placement::default(); chunks.len().next_multiple_of(LANES)];
        this
    }

    /// Moves each chunk to its dot.
    pub(super) fn show(&mut self, batches: &[impl Batch], posed: Option<&Posed>) {
        for (batch, dots) in batches.iter().zip(self.pivots.chunks_mut(BATCH)) {
            batch.draw(Sheet::Plain { dots, orientation: Quat::IDENTITY, srgb: true });
        }
        self.place(posed);
    }

    fn place(&mut self, posed: Option<&Posed>) {
        for (fragment, pivot) in self.fragments.iter_mut().zip(&self.pivots) {
            let Some(fragment) = fragment else { continue };
            let home =
                posed.map(|posed| (posed.pose().joints[fragment.joint], posed.locate(&fragment.pivot)));
            let transform = fragment.carriage.carry(pivot, home);
            let life = pivot.life();
            let is_shown = transform.matrix3 != Mat3A::ZERO && life < 1.0 && (life > 0.0 || self.stand_in);
            fragment.ghost.place(is_shown.then(|| transform.to_engine()));
            let gone = fragment.gone + (1.0 - fragment.gone) * life.powi(3);
            fragment.cut.set_progress(dress(&self.settings, &self.field), gone, Vec3::ZERO);
        }
    }

    /// Takes on the materials of a `target` that has been read again, with the same shape.
    pub fn redress(&mut self, target: &Target, library: &Rc<Library>) {
        for fragment in self.fragments.iter_mut().flatten() {
            let new = cut(
                &fragment.ghost,
                &target.parts[fragment.part],
                &fragment.surfaces,
                dress(&self.settings, &self.field),
                library,
            );
            let old = std::mem::replace(&mut fragment.cut, new);
            fragment.outgoing = Some(old).filter(Cut::is_worn).or(fragment.outgoing.take());
        }
        self.place(None);
    }

    pub(super) fn refresh(&mut self) {
        for fragment in self.fragments.iter_mut().flatten() {
            fragment.cut.refresh();
            fragment.outgoing.take_if(|_| fragment.cut.is_worn());
        }
    }
}

fn dress<'a>(settings: &'a Settings, field: &'a Field) -> Dress<'a> {
    Dress { settings, field, edge: Edge::of(settings), size: 1.0, has_volumes: false, is_plain: true }
}

/// For each surface of a chunk, which of its part's it is, and its rest positions.
type Surfaces = Vec<(usize, RestSource)>;

fn cut(ghost: &Ghost, part: &Part, surfaces: &Surfaces, dress: Dress, library: &Rc<Library>) -> Cut {
    let surfaces = surfaces.iter().map(|(surface, rest)| (&part.looks[*surface][..], rest.clone())).collect();
    Cut::new([Wearer { slot: ghost.slot, surfaces, multimesh: None, scale: 1.0 }].into_iter(), dress, library)
}

/// A rigid part's own mesh, or a new one frozen in the present pose. `arrays` spares repeated readbacks.
fn shape(
    chunk: &Chunk,
    target: &Target,
    arrays: &mut FxHashMap<usize, VarArray>,
) -> Option<(Gd<Mesh>, Surfaces)> {
    let (body, pose) = (target.posed.body(), target.posed.pose());
    let part = &target.parts[body.pieces[chunk.triangles[0].0].part];
    let source = Gd::<Mesh>::try_from_instance_id(part.mesh?).ok()?;
    if body.pieces[part.pieces.clone()].iter().take(part.looks.len()).all(|piece| piece.rig == Rig::Rigid) {
        let rest = RestSource::Vertices(body.rest.joints[chunk.joint]);
        return Some((source, (0..part.looks.len()).map(|surface| (surface, rest.clone())).collect()));
    }

    let (mut mesh, mut surfaces) = (ArrayMesh::new_gd(), Vec::new());
    for (index, triangles) in &chunk.triangles {
        let (piece, surface) = (&body.pieces[*index], (index - part.pieces.start) % part.looks.len());
        let all = arrays.entry(*index).or_insert_with(|| source.surface_get_arrays(surface as i32));
        let (vertices, indices) = Chunk::compact(triangles);
        let positions: PackedVector3Array =
            chunk.freeze(piece, &vertices, pose).into_iter().map(Vec3::to_engine).collect();
        let total = piece.geometry.positions.len();
        let mut picked = VarArray::new();
        picked.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        for (kind, array) in [
            (ArrayType::VERTEX, positions.to_variant()),
            (ArrayType::INDEX, PackedInt32Array::from(indices).to_variant()),
            pick::<Vector3>(all, ArrayType::NORMAL, &vertices, total),
            pick::<f32>(all, ArrayType::TANGENT, &vertices, total),
            pick::<Color>(all, ArrayType::COLOR, &vertices, total),
            pick::<Vector2>(all, ArrayType::TEX_UV, &vertices, total),
            pick::<Vector2>(all, ArrayType::TEX_UV2, &vertices, total),
        ] {
            picked.set(kind.ord() as usize, &array);
        }
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &picked);
        let rest = vertices.iter().map(|&vertex| piece.vertex(vertex as usize, &body.rest).into());
        surfaces.push((surface, RestSource::Texture(rest_texture(rest))));
    }
    Some((mesh.upcast(), surfaces))
}

/// The entries of one array that belong to `vertices`, out of `total`; nil if the surface has no such array.
fn pick<T: PackedElement + Clone>(
    arrays: &VarArray,
    kind: ArrayType,
    vertices: &[u32],
    total: usize,
) -> (ArrayType, Variant) {
    let all = array_at::<T>(arrays, kind);
    let stride = all.len() / total;
    let picked: PackedArray<T> = vertices
        .iter()
        .flat_map(|&vertex| all.as_slice()[vertex as usize * stride..][..stride].iter().cloned())
        .collect();
    (kind, if picked.is_empty() { Variant::nil() } else { picked.to_variant() })
}
