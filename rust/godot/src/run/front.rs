//! An effect's field on one target, and the cut that it makes along with hits and the volumes nearby.

use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::rc::Rc;

use dissolve_core::field::{Field, FieldSettings, Pattern, front_share};
use dissolve_core::hits::{Hit, Hits};
use dissolve_core::sampling::Site;
use dissolve_core::volume::{Viewing, Volume};
use dissolve_core::warp::{PlacedWarp, Stance};
use glam::{Affine3A, Quat, Vec3, Vec4};
use godot::prelude::*;

use super::EASING_SECONDS;
use crate::scene::{Assets, Target};
use crate::spec::{EffectSpec, Glow, PatternSpec, SurfaceSpec};
use crate::surface::{Cut, HitSet, Holes};

/// The share of progress over which a light comes up, and goes down again.
const BRIGHTENING: f32 = 0.12;
/// The ranks within this of the front give its position.
const FRONT_DEPTH: f32 = 0.05;

/// A front's origin or direction for one call, in the world.
#[derive(Clone, Copy)]
pub enum Aim {
    From(Vec3),
    Along(Vec3),
}

/// Where a volume is now; `None` while it is off or has no size.
pub type VolumeShape = Rc<Cell<Option<Volume>>>;

pub struct Front {
    pub cut: Rc<Cut>,
    /// As of the last [`Self::read_volumes`].
    pub volumes: Vec<Volume>,
    shapes: Vec<VolumeShape>,
    /// Set from the first hit on.
    hit_set: Option<Rc<HitSet>>,
    /// The ranks of the first section's probes, once [`Self::position`] has needed them.
    probe_ranks: OnceCell<Vec<f32>>,
    spec: Rc<EffectSpec>,
    /// The corners of the target at rest, when the field was fitted.
    bounds: [Vec3; 2],
    frame: Affine3A,
    /// The glow of the effect that it took over from, and the share of that which still shows.
    earlier_glow: Option<(Glow, f32)>,
    /// Its pattern was given for this call, and is not that of its spec.
    is_aimed: bool,
}

/// The field that `spec` asks for on `target`. A node's path seeds it, unless the effect has a seed.
pub fn field_settings(spec: &EffectSpec, seeding_node: &Node, assets: &Assets) -> FieldSettings {
    let field = &spec.field;
    FieldSettings {
        pattern: match &field.pattern {
            PatternSpec::Noise => Pattern::Noise,
            PatternSpec::Axis(axis) => Pattern::Axis(*axis),
            PatternSpec::Point(point) => Pattern::Point(*point),
            PatternSpec::Texture(texture) => assets.texels(texture).map_or(Pattern::Noise, Pattern::Texture),
        },
        roughness: field.roughness,
        noise_scale: field.noise_scale,
        noise_transform: Affine3A::from_scale(field.noise_stretch.recip())
            * Affine3A::from_translation(field.noise_offset),
        world_space: field.is_world_space,
        invert: field.invert,
        // The engine's string hash is the same on every platform.
        seed: field.seed.unwrap_or_else(|| GString::from(&seeding_node.get_path()).hash_u32().into()),
    }
}

fn fit(settings: FieldSettings, target: &Target) -> (Rc<RefCell<Field>>, [Vec3; 2]) {
    let (probes, posed) = (target.main().probes(), &target.main().posed);
    (Rc::new(RefCell::new(Field::new(settings, probes, posed))), [probes.min, probes.max])
}

/// How much of a front's edge is glowing, from 0 to 1.
pub fn brightness_at(progress: f32) -> f32 {
    (progress.min(1.0 - progress) / BRIGHTENING).min(1.0)
}

fn longest_side([min, max]: [Vec3; 2]) -> f32 {
    (max - min).max_element().max(1e-4)
}

impl Front {
    pub fn new(spec: &Rc<EffectSpec>, settings: FieldSettings, target: &Target) -> Self {
        let (field, bounds) = fit(settings, target);
        let front = Self {
            cut: Cut::new(spec, &field, longest_side(bounds), Holes::default()),
            volumes: Vec::new(),
            shapes: Vec::new(),
            hit_set: None,
            probe_ranks: OnceCell::new(),
            spec: Rc::clone(spec),
            bounds,
            frame: target.main().posed.pose().frame,
            earlier_glow: None,
            is_aimed: false,
        };
        front.cut.set_place(front.centre(), front.half_height());
        front
    }

    pub fn field(&self) -> Ref<'_, Field> {
        self.cut.field.borrow()
    }

    /// The target's middle in the world.
    pub fn centre(&self) -> Vec3 {
        self.frame.transform_point3(self.bounds[0].midpoint(self.bounds[1]))
    }

    /// The sides of the target's box at rest.
    pub fn extent(&self) -> Vec3 {
        self.bounds[1] - self.bounds[0]
    }

    /// Half the height of the target's box as it is turned now.
    pub fn half_height(&self) -> f32 {
        (self.orientation().inverse() * Vec3::Y).abs().dot(self.extent()) / 2.0
    }

    /// Its melting and curling, if it has any.
    pub fn warp(&self) -> Option<PlacedWarp> {
        self.spec.warp().map(|warp| PlacedWarp {
            warp,
            stance: Stance {
                centre: self.centre(),
                half_height: self.half_height(),
                size: longest_side(self.bounds),
            },
            last_rank: front_share(1.0, self.spec.trail()),
        })
    }

    pub fn orientation(&self) -> Quat {
        Quat::from_mat3a(&self.frame.matrix3)
    }

    /// Fits other `settings`, or the same to a target that has changed.
    pub fn refit(&mut self, settings: FieldSettings, target: &Target) {
        let (field, bounds) = fit(settings, target);
        (self.bounds, self.frame) = (bounds, target.main().posed.pose().frame);
        self.probe_ranks.take();
        self.replace_cut(&field);
    }

    pub fn aim(&mut self, aim: Aim, target: &Target) {
        let pattern = match aim {
            Aim::From(point) => Pattern::Point(target.main().probes().to_rest(point, &target.main().posed)),
            Aim::Along(direction) => Pattern::Axis(self.orientation().inverse() * direction),
        };
        let settings = FieldSettings { pattern, ..self.field().settings.clone() };
        self.is_aimed = true;
        self.refit(settings, target);
    }

    /// Takes on another effect's look, and keeps its holes. The edge blends over if `blends`.
    pub fn restyle(&mut self, spec: &Rc<EffectSpec>, blends: bool) {
        let glow = self.glow();
        self.earlier_glow = (blends && glow != spec.edge.glow).then_some((glow, 1.0));
        self.spec = Rc::clone(spec);
        self.hit_set.iter().for_each(|set| set.hits.borrow_mut().restart(spec.timing.heal_seconds));
        self.replace_cut(&Rc::clone(&self.cut.field));
    }

    /// Takes on other `settings`, but keeps a pattern that was aimed if `keeps_aim`. Says whether the field is new.
    pub fn repattern(&mut self, mut settings: FieldSettings, keeps_aim: bool, target: &Target) -> bool {
        self.is_aimed &= keeps_aim;
        if self.is_aimed {
            settings.pattern = self.field().settings.pattern.clone();
        }
        let is_new = settings != self.field().settings;
        if is_new {
            self.refit(settings, target);
        }
        is_new
    }

    fn replace_cut(&mut self, field: &Rc<RefCell<Field>>) {
        let cut = Cut::new(&self.spec, field, longest_side(self.bounds), self.holes());
        cut.set_gone(self.cut.gone());
        cut.set_glow(self.glow());
        cut.set_place(self.centre(), self.half_height());
        cut.set_volumes(&self.volumes);
        self.cut = cut;
    }

    /// What has once been compiled in stays, so that a volume which comes and goes changes no shader.
    fn holes(&self) -> Holes {
        let known = self.cut.holes();
        let is_viewed =
            |shape: &VolumeShape| shape.get().is_some_and(|own| own.viewing != Viewing::default());
        Holes {
            volumes: known.volumes || !self.shapes.is_empty(),
            viewed_volumes: known.viewed_volumes || self.shapes.iter().any(is_viewed),
            // A hit knocks out chunks that stand in for the surface, and they must be seen to fall.
            hits: known.hits.or(self.hit_set.clone().filter(|_| self.spec.surface != SurfaceSpec::Chunks)),
        }
    }

    fn compile_new_holes(&mut self) {
        let outline = |holes: Holes| (holes.volumes, holes.viewed_volumes, holes.hits.is_some());
        if outline(self.holes()) != outline(self.cut.holes()) {
            self.replace_cut(&Rc::clone(&self.cut.field));
        }
    }

    /// `None` until the first.
    pub fn hits(&self) -> Option<Ref<'_, Hits>> {
        self.hit_set.as_ref().map(|set| set.hits.borrow())
    }

    pub fn hits_mut(&self) -> Option<RefMut<'_, Hits>> {
        self.hit_set.as_ref().map(|set| set.hits.borrow_mut())
    }

    pub fn has_hits(&self) -> bool {
        self.hits().is_some_and(|hits| !hits.list().is_empty())
    }

    /// Whether its hits are holes in its cut.
    pub fn draws_hits(&self) -> bool {
        self.cut.holes().hits.is_some()
    }

    pub fn add_hit(&mut self, hit: Hit) {
        let make = || {
            let set = Rc::<HitSet>::default();
            set.hits.borrow_mut().restart(self.spec.timing.heal_seconds);
            set
        };
        self.hit_set.get_or_insert_with(make).hits.borrow_mut().add(hit);
        self.compile_new_holes();
    }

    fn newest_hit(&self) -> Option<Hit> {
        self.hits()?.list().last().copied()
    }

    /// How much of an edge is glowing, from 0 to 1.
    pub fn brightness(&self) -> f32 {
        let (gone, warmth) = (self.cut.gone(), self.newest_hit().map_or(0.0, |hit| hit.warmth()));
        brightness_at(gone).max(warmth * warmth * (1.0 - gone))
    }

    /// The middle of the surface that is going now, in the world; or while none is, the newest hit.
    pub fn position(&self, target: &Target) -> Vec3 {
        if let Some(hit) = self.newest_hit().filter(|_| self.cut.gone() == 0.0) {
            let probes =
                target.sections.iter().flat_map(|own| own.probes().sites.iter().map(move |site| (own, site)));
            let distance = |(_, site): &(_, &Site)| site.rest.distance_squared(hit.centre);
            return probes.min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(
                self.centre(),
                |(own, site)| {
                    own.posed.locate(&site.spot) + self.frame.transform_vector3(hit.centre - site.rest)
                },
            );
        }
        let (sites, posed) = (&target.main().probes().sites, &target.main().posed);
        let ranks = self.probe_ranks.get_or_init(|| self.field().rank(sites, posed).ranks);
        let front = self.cut.front_rank().min(1.0);
        let weighted = sites.iter().zip(ranks).filter_map(|(site, rank)| {
            let weight = 1.0 - (rank - front).abs() / FRONT_DEPTH;
            (weight > 0.0).then(|| (posed.locate(&site.spot) - self.centre()).extend(1.0) * weight)
        });
        let sum: Vec4 = weighted.sum();
        self.centre() + sum.truncate() / sum.w.max(f32::MIN_POSITIVE)
    }

    fn glow(&self) -> Glow {
        let own = self.spec.edge.glow;
        self.earlier_glow.map_or(own, |(earlier, share)| own.lerp(earlier, share))
    }

    /// Turns an inherited glow into its own. Says whether that goes on.
    pub fn ease_glow(&mut self, delta: f32) -> bool {
        let Some((glow, share)) = self.earlier_glow else { return false };
        self.earlier_glow = Some((glow, share - delta / EASING_SECONDS)).filter(|&(_, share)| share > 0.0);
        self.cut.set_glow(self.glow());
        self.earlier_glow.is_some()
    }

    /// Follows a target that has moved.
    pub fn follow(&mut self, target: &Target) {
        let main = target.main();
        self.frame = main.posed.pose().frame;
        if self.field().settings.world_space {
            self.cut.field.borrow_mut().measure(main.probes(), &main.posed);
        }
        self.cut.set_place(self.centre(), self.half_height());
    }

    /// Whether its cut, its light, or the dots that it loosens, depend on where the target is.
    pub fn follows_pose(&self) -> bool {
        !self.shapes.is_empty()
            || self.field().settings.world_space
            || self.spec.filaments().is_some()
            || self.spec.warp().is_some()
            || (self.spec.cues.light.is_some() && self.brightness() > 0.0)
    }

    /// Says whether these are other volumes than before.
    pub fn set_volumes(&mut self, shapes: Vec<VolumeShape>) -> bool {
        let are_new = !shapes.iter().map(Rc::as_ptr).eq(self.shapes.iter().map(Rc::as_ptr));
        self.shapes = shapes;
        let cut = Rc::clone(&self.cut);
        self.compile_new_holes();
        are_new || !Rc::ptr_eq(&cut, &self.cut)
    }

    /// Says whether its volumes have moved, come or gone.
    pub fn read_volumes(&mut self) -> bool {
        let present = || self.shapes.iter().filter_map(|shape| shape.get());
        let has_changed = !present().eq(self.volumes.iter().copied());
        if has_changed {
            self.volumes.clear();
            self.volumes.extend(present());
            self.cut.set_volumes(&self.volumes);
        }
        has_changed
    }
}
