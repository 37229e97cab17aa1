//! One effect's cut: what its shader code is compiled with, and the values of its uniforms.

use std::cell::{Cell, Ref, RefCell};
use std::f32::consts::TAU;
use std::rc::Rc;

use dissolve_core::field::{Field, Pattern, front_share};
use dissolve_core::hits::Hits;
use dissolve_core::noise_volume::CELLS;
use dissolve_core::posed::Posed;
use dissolve_core::sampling::Site;
use dissolve_core::shader::{Features, Order};
use dissolve_core::volume::{MAX_VOLUMES, Volume};
use dissolve_core::warp::{Stance, Warp};
use glam::{Mat4, Vec3, Vec4};
use godot::classes::ImageTexture;
use godot::prelude::*;

use super::HitSet;
use super::noise::NoiseTextures;
use super::uniforms::{Uniform, Values, matrix};
use crate::engine::convert::{ToEngine, linear};
use crate::scene::{Look, textures};
use crate::spec::{EffectSpec, FilamentSpec, Glow};

/// The last share of progress, over which an edge stops fraying.
const FRAY_FADE_OUT: f32 = 0.08;

/// All the parts of a target share one. Its values are worked out only when a material asks for them.
pub struct Cut {
    pub field: Rc<RefCell<Field>>,
    pub(super) features: Features,
    /// The passes that are drawn where the surface has gone.
    pub(super) reveal: Vec<Look>,
    spec: Rc<EffectSpec>,
    /// The longest side of the target at rest.
    size: f32,
    /// Where each shard is, if it cuts shards.
    shard_table: Option<Gd<ImageTexture>>,
    state: Cell<State>,
    volumes: RefCell<Vec<Volume>>,
    hit_set: Option<Rc<HitSet>>,
    /// The version of its hits that its values have.
    hits_written: Cell<Option<u32>>,
    values: RefCell<Values>,
    is_state_new: Cell<bool>,
    are_volumes_new: Cell<bool>,
}

/// What a cut is compiled to make holes with, besides its field.
#[derive(Clone, Default)]
pub struct Holes {
    pub volumes: bool,
    /// Some of those are soft, keep shadows or are sight lines.
    pub viewed_volumes: bool,
    pub hits: Option<Rc<HitSet>>,
}

#[derive(Clone, Copy, PartialEq)]
struct State {
    gone: f32,
    glow: Glow,
    /// Where the target is in the world, if vertices move.
    centre: Vec3,
    half_height: f32,
}

impl Cut {
    pub fn new(spec: &Rc<EffectSpec>, field: &Rc<RefCell<Field>>, size: f32, holes: Holes) -> Rc<Self> {
        let settings = &field.borrow().settings;
        let features = Features {
            order: match settings.pattern {
                Pattern::Noise => Order::Noise,
                Pattern::Axis(_) => Order::Axis,
                Pattern::Point(_) => Order::Point,
                Pattern::Texture(_) => Order::Texture,
            },
            world_space: settings.world_space,
            gradient: spec.edge.gradient.is_some(),
            interior: spec.edge.interior.is_some(),
            lit_interior: spec.edge.is_interior_lit,
            fray: spec.edge.fray > 0.0,
            scorch: spec.edge.scorch.is_some(),
            warp: spec.warp().is_some(),
            volumes: holes.volumes,
            viewed_volumes: holes.viewed_volumes,
            hits: holes.hits.is_some(),
            filaments: spec.filaments().is_some(),
            ..Features::default()
        };
        Rc::new(Self {
            reveal: Look::chain(spec.reveal().cloned()).collect(),
            hit_set: holes.hits,
            ..Self::with(spec, field, size, features)
        })
    }

    /// A cut with a progress of its own, fixed to a chunk, and with no filaments, melting, volumes or revealed material.
    pub fn for_chunk(&self) -> Rc<Self> {
        let features =
            Features { world_space: false, volumes: false, filaments: false, warp: false, ..self.features };
        Rc::new(Self {
            hit_set: self.hit_set.clone(),
            ..Self::with(&self.spec, &self.field, self.size, features)
        })
    }

    /// A cut with the same edge, that moves each shard and burns it through the noise of `field`, as `table` says.
    pub fn for_shards(&self, field: Field, table: &Gd<ImageTexture>) -> Rc<Self> {
        let Features { gradient, fray, scorch, hits, .. } = self.features;
        let features =
            Features { gradient, fray, scorch, hits, interior: true, shards: true, ..Features::default() };
        let cut = Self::with(&self.spec, &Rc::new(RefCell::new(field)), self.size, features);
        // Only the width of its edge is used, which is taken where the noise is the most usual.
        cut.set_gone(0.5);
        Rc::new(Self { shard_table: Some(table.clone()), hit_set: self.hit_set.clone(), ..cut })
    }

    fn with(spec: &Rc<EffectSpec>, field: &Rc<RefCell<Field>>, size: f32, features: Features) -> Self {
        Self {
            field: Rc::clone(field),
            features,
            reveal: Vec::new(),
            shard_table: None,
            spec: Rc::clone(spec),
            size,
            state: Cell::new(State { gone: 0.0, glow: spec.edge.glow, centre: Vec3::ZERO, half_height: 0.0 }),
            volumes: RefCell::default(),
            hit_set: None,
            hits_written: Cell::default(),
            values: RefCell::default(),
            is_state_new: Cell::new(true),
            are_volumes_new: Cell::new(features.volumes),
        }
    }

    pub fn holes(&self) -> Holes {
        let Features { volumes, viewed_volumes, .. } = self.features;
        Holes { volumes, viewed_volumes, hits: self.hit_set.clone() }
    }

    pub fn has_volumes(&self) -> bool {
        self.features.volumes
    }

    /// Those that it draws, if there are any.
    pub fn hits(&self) -> Option<Ref<'_, Hits>> {
        self.hit_set.as_ref().map(|set| set.hits.borrow()).filter(|hits| !hits.list().is_empty())
    }

    /// Whether the surface is gone at `site`, whose rest position is in this cut's frame.
    /// Its own `rank` goes before the field's.
    pub fn removes(&self, site: &Site, posed: &Posed, rank: Option<f32>) -> bool {
        let ranking = self.field.borrow().rank(std::slice::from_ref(site), posed);
        let (place, grain) = (posed.locate(&site.spot), ranking.grains[0]);
        let is_cut = rank.unwrap_or(ranking.ranks[0]) < self.front_rank()
            || self.volumes.borrow().iter().any(|volume| volume.holds(place, grain))
            || self.hits().is_some_and(|hits| hits.age_at(site.rest).is_some());
        is_cut && !self.reveals()
    }

    pub fn has_interior(&self) -> bool {
        self.features.interior
    }

    /// Whether what it removes turns into another material, and so is still there.
    pub fn reveals(&self) -> bool {
        !self.reveal.is_empty()
    }

    /// The share of the surface that is gone.
    pub fn gone(&self) -> f32 {
        self.state.get().gone
    }

    /// The rank below which dots have left.
    pub fn front_rank(&self) -> f32 {
        front_share(self.gone(), self.trail())
    }

    pub fn set_gone(&self, gone: f32) {
        self.set_state(State { gone, ..self.state.get() });
    }

    pub fn set_glow(&self, glow: Glow) {
        self.set_state(State { glow, ..self.state.get() });
    }

    /// Follows a target that has moved, with its middle now at `centre`.
    pub fn set_place(&self, centre: Vec3, half_height: f32) {
        // World-space noise has just been measured again, which moves the threshold.
        self.is_state_new.update(|is_new| is_new || self.features.world_space);
        if self.features.filaments || self.features.warp {
            self.set_state(State { centre, half_height, ..self.state.get() });
        }
    }

    fn set_state(&self, state: State) {
        let has_changed = self.state.replace(state) != state;
        self.is_state_new.update(|is_new| is_new || has_changed);
    }

    pub fn set_volumes(&self, volumes: &[Volume]) {
        volumes.clone_into(&mut self.volumes.borrow_mut());
        self.are_volumes_new.set(self.features.volumes);
    }

    fn filaments(&self) -> Option<&FilamentSpec> {
        self.spec.filaments().filter(|_| self.features.filaments)
    }

    fn trail(&self) -> f32 {
        self.filaments().map_or(0.0, |filaments| filaments.trail)
    }

    fn warp(&self) -> Option<Warp> {
        self.spec.warp().filter(|_| self.features.warp)
    }

    /// How far it can take a vertex, in metres.
    pub(super) fn reach(&self) -> f32 {
        let streamed =
            self.filaments().map_or(0.0, |f| 1.7 * f.distance + 1.3 * f.ripple_height + f.crunch + f.swell);
        (streamed + self.warp().map_or(0.0, |warp| warp.reach())) * self.size
    }

    pub(super) fn values(&self, noise: &NoiseTextures) -> Ref<'_, Values> {
        if self.values.borrow().version == 0 {
            self.write_constants(&mut self.values.borrow_mut(), noise);
        }
        if self.is_state_new.take() {
            self.write_state(&mut self.values.borrow_mut());
        }
        if self.are_volumes_new.take() {
            self.write_volumes(&mut self.values.borrow_mut());
        }
        if let Some(set) = &self.hit_set {
            let version = Some(set.hits.borrow().versions().look);
            if self.hits_written.replace(version) != version {
                set.write(&mut self.values.borrow_mut(), self.spec.edge.glow.width);
            }
        }
        self.values.borrow()
    }

    fn write_constants(&self, values: &mut Values, noise: &NoiseTextures) {
        let (field, edge) = (self.field.borrow(), &self.spec.edge);
        values.set(Uniform::Noise, noise.clouds().to_variant());
        values.set(Uniform::ToNoise, matrix(field.to_noise));
        values.set(Uniform::Weights, Vector2::from_array(field.weights).to_variant());
        match &field.settings.pattern {
            Pattern::Noise => {}
            Pattern::Axis(_) | Pattern::Point(_) => values.set_vector(Uniform::Order, field.order),
            Pattern::Texture(texels) => values.set(Uniform::Pattern, textures::upload(texels).to_variant()),
        }
        if let Some(gradient) = &edge.gradient {
            values.set(Uniform::Gradient, textures::gradient_texture(gradient).to_variant());
        }
        if let Some(scorch) = edge.scorch {
            values.set_vector(Uniform::Scorch, scorch.stain);
            values.set_vector(Uniform::Char, scorch.char);
        }
        if let Some(table) = &self.shard_table {
            values.set(Uniform::Shards, table.to_variant());
        }
        if let Some(interior) =
            edge.interior.or(self.spec.shards.as_ref().map(|shards| linear(shards.interior_color)))
        {
            values.set(Uniform::Interior, interior.to_engine().to_variant());
        }
        if let Some(f) = self.filaments() {
            let ripple = f.ripple_axis.normalize_or_zero() * f.ripple_height;
            let look = Vec4::new(f.swell * self.size, f.crack_width, f.fleck_ring_width, f.fleck_darkness);
            values.set_vector(Uniform::StreamStart, f.direction.normalize_or_zero().extend(f.distance));
            values.set_vector(Uniform::StreamBend, f.bend_direction.normalize_or_zero().extend(f.bend));
            values.set_vector(Uniform::Crunch, f.crunch_axis.normalize_or_zero().extend(f.crunch));
            values.set_vector(Uniform::Ripple, ripple.extend(f.ripple_waves * TAU));
            values.set_vector(Uniform::FleckLook, look);
            values.set(
                Uniform::FleckMask,
                f.fleck_mask.clone().unwrap_or_else(|| noise.cells().clone().upcast()).to_variant(),
            );
            values.set(
                Uniform::WispMask,
                f.wisp_mask.clone().unwrap_or_else(|| noise.clouds().clone().upcast()).to_variant(),
            );
        }
    }

    fn write_state(&self, values: &mut Values) {
        let State { gone, glow, centre, half_height } = self.state.get();
        let front_of = |width| self.field.borrow().front(gone, width, self.trail());
        let front = front_of(glow.width);
        values.set_vector(
            Uniform::Front,
            Vec4::new(front.threshold, front.band.recip(), front.trail.recip(), front.strength),
        );
        values.set_vector(Uniform::Edge, glow.color.extend(glow.energy));
        if self.features.filaments || self.features.warp || self.features.lit_interior {
            values.set_vector(Uniform::Bounds, centre.extend(self.size));
        }
        if self.features.fray {
            // Or the last scraps, which lie behind the front, would vanish all at once.
            values.set(
                Uniform::Fray,
                (self.spec.edge.fray * ((1.0 - gone) / FRAY_FADE_OUT).min(1.0)).to_variant(),
            );
        }
        if let Some(scorch) = self.spec.edge.scorch {
            let width = glow.width + scorch.width;
            let band = Vec3::new(front_of(width).band / front.band, width / glow.width, scorch.roughness);
            values.set(Uniform::ScorchBand, band.to_engine().to_variant());
        }
        if let Some(warp) = self.warp() {
            let [depth, lift] = warp.depth_and_lift(gone, Stance { centre, half_height, size: self.size });
            let melt = Vec3::new(warp.drips, warp.pool, centre.y - half_height);
            values.set(
                Uniform::Warp,
                Vector3::new(depth, lift, front_of(warp.width).band.recip()).to_variant(),
            );
            values.set(Uniform::Melt, melt.to_engine().to_variant());
        }
        if let Some(f) = self.filaments() {
            let (cells, scroll) = (CELLS as f32, gone * f.fleck_scroll / CELLS as f32);
            let layout = Vec4::new(
                f.fleck_count / cells / self.size,
                f.fleck_min_pixels * cells,
                scroll,
                scroll * -1.7,
            );
            values.set_vector(Uniform::FleckLayout, layout);
        }
    }

    fn write_volumes(&self, values: &mut Values) {
        let (volumes, sharpness) = (self.volumes.borrow(), self.spec.edge.glow.width.recip());
        let padded = || volumes.iter().cycle().take(MAX_VOLUMES);
        let vectors = |of: &dyn Fn(&Volume) -> Vec4| {
            padded().map(|volume| of(volume).to_engine()).collect::<PackedVector4Array>().to_variant()
        };
        let frames: PackedFloat32Array =
            padded().flat_map(|volume| Mat4::from(volume.from_world).to_cols_array()).collect();
        values.set(Uniform::VolumeFrames, frames.to_variant());
        values.set(Uniform::VolumeShapes, vectors(&|volume| volume.half_size.extend(volume.radius)));
        values.set(
            Uniform::VolumeTraits,
            vectors(&|volume| Vec4::new(volume.scale, volume.roughness, volume.is_plane.into(), sharpness)),
        );
        if self.features.viewed_volumes {
            let viewing = |Volume { viewing, .. }: &Volume| {
                Vec4::new(viewing.softness, viewing.keeps_shadows.into(), viewing.is_sight_line.into(), 0.0)
            };
            values.set(Uniform::VolumeViewings, vectors(&viewing));
        }
        values.set(Uniform::VolumeCount, (volumes.len() as i32).to_variant());
    }
}
