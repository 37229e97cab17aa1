//! One target under one effect: its parts, its front, and its claims on those parts.

use std::rc::Rc;

use dissolve_core::field::Pattern;
use dissolve_core::fit::scale_for;
use glam::Vec3;
use godot::classes::Material;
use godot::prelude::*;

use super::Resources;
use super::claims::Claims;
use super::cues::disable_collision;
use super::front::{Front, field_settings};
use super::handle::DissolvedMark;
use crate::physics::NoCollision;
use crate::scene::{
    Assets, Change, ReadOptions, Scope, Section, SectionId, Source, Target, camera_of, screen_share,
};
use crate::spec::{EffectSpec, PatternSpec};

pub struct Subject {
    pub(super) claims: Claims,
    pub target: Target,
    pub front: Front,
    /// Fitted to the target.
    pub spec: Rc<EffectSpec>,
    unfitted_spec: Rc<EffectSpec>,
    /// The factor on the lengths of an effect that fits its target.
    scale: f32,
    mark: Option<DissolvedMark>,
    /// Set while it has dissolved, if the effect asks for that.
    pub(super) no_collision: Option<Rc<NoCollision>>,
}

fn options(spec: &EffectSpec, replacement: Option<Gd<Material>>) -> ReadOptions {
    ReadOptions { has_colors: !spec.layers.is_empty(), replacement }
}

fn scale_of(target: &Target) -> f32 {
    let probes = target.main().probes();
    scale_for(probes.max - probes.min)
}

impl Subject {
    /// Reads `root` as if `replacement` were its only material. If it `may_postpone`, a dense model is read over the
    /// next frames. It claims nothing until [`Self::show`].
    pub fn new(
        root: &Gd<Node3D>,
        spec: &Rc<EffectSpec>,
        replacement: Option<Gd<Material>>,
        may_postpone: bool,
        assets: &Assets,
    ) -> Result<Self, String> {
        let mut target = Target::read(Scope::Tree(root), options(spec, replacement), may_postpone, assets)?;
        let misses = assets.misses.get();
        let (scale, unfitted_spec) = (scale_of(&target), Rc::clone(spec));
        let spec = spec.fitted(scale);
        let front = Front::new(&spec, field_settings(&spec, root, assets), &target);
        target.needs_second_reading |= assets.misses.get() != misses;
        Ok(Self {
            claims: Claims::default(),
            target,
            front,
            spec,
            unfitted_spec,
            scale,
            mark: None,
            no_collision: None,
        })
    }

    /// One part for `volume` to cut. Its noise starts out fixed to the world, so that the edge runs on across parts.
    /// It gets its share of the dots that a `full_area` would.
    pub fn for_volume(
        source: Rc<Source>,
        mut spec: EffectSpec,
        volume: &Node,
        full_area: f32,
        assets: &Assets,
    ) -> Result<Self, String> {
        let target = Target::read(Scope::Part(source), options(&spec, None), true, assets)?;
        let share = Some(target.main().probes().area / full_area)
            .filter(|&share| share > 0.0)
            .unwrap_or(1.0)
            .min(1.0);
        spec.layers
            .iter_mut()
            .for_each(|layer| layer.max_points = (layer.max_points as f32 * share).ceil() as usize);
        let spec = spec.for_volumes();
        let (mut settings, spec) = (field_settings(&spec, volume, assets), Rc::new(spec));
        if !settings.world_space {
            settings.noise_transform *= target.main().posed.pose().frame;
        }
        let front = Front::new(&spec, settings, &target);
        Ok(Self {
            claims: Claims::default(),
            target,
            front,
            unfitted_spec: Rc::clone(&spec),
            spec,
            scale: 1.0,
            mark: None,
            no_collision: None,
        })
    }

    pub fn id(&self) -> InstanceId {
        self.target.root.instance_id_unchecked()
    }

    /// Passes to an effect that takes over, with the same holes if some are open.
    /// Says whether the dots that were made for it still fit. It must be present.
    pub fn take_over(&mut self, spec: &Rc<EffectSpec>, assets: &Assets) -> bool {
        let is_half_open = self.front.cut.gone() > 0.0 && self.front.cut.gone() < 1.0;
        let earlier = Rc::clone(&self.spec);
        self.set_spec(spec, is_half_open || self.front.has_hits(), assets);
        let fits = self.spec.has_same_layers(&earlier);
        let settings = (!is_half_open).then(|| field_settings(&self.spec, &self.target.root, assets));
        !settings.is_some_and(|settings| self.front.repattern(settings, false, &self.target)) && fits
    }

    /// Takes on edited settings, pattern and all. It must be present.
    pub fn retune(&mut self, spec: &Rc<EffectSpec>, assets: &Assets) {
        self.set_spec(spec, false, assets);
        self.front.repattern(field_settings(&self.spec, &self.target.root, assets), true, &self.target);
    }

    fn set_spec(&mut self, spec: &Rc<EffectSpec>, blends: bool, assets: &Assets) {
        self.read_pose();
        if !spec.layers.is_empty() && !std::mem::replace(&mut self.target.options.has_colors, true) {
            self.target.merge(assets);
        }
        (self.spec, self.unfitted_spec) = (spec.fitted(self.scale), Rc::clone(spec));
        self.front.restyle(&self.spec, blends);
    }

    /// Reads what the game has changed. It must be present.
    pub fn update(&mut self, assets: &Assets) -> Change {
        let change = self.target.update(assets);
        if change == Change::Everything {
            self.refit(assets);
        }
        change
    }

    /// Reads all of it again, and fits the field to that. It must be present.
    pub fn merge(&mut self, assets: &Assets) {
        self.target.merge(assets);
        self.refit(assets);
    }

    fn refit(&mut self, assets: &Assets) {
        // Open holes keep their size, unless the target had no shape to measure.
        let may_rescale = self.front.cut.gone() == 0.0 || self.front.extent() == Vec3::ZERO;
        let scale = if may_rescale { scale_of(&self.target) } else { self.scale };
        if std::mem::replace(&mut self.scale, scale) != scale && self.spec.fits_target {
            self.retune(&Rc::clone(&self.unfitted_spec), assets);
        }
        let mut settings = self.front.field().settings.clone();
        // A pattern's texture may have been built meanwhile.
        if let (Pattern::Noise, PatternSpec::Texture(texture)) = (&settings.pattern, &self.spec.field.pattern)
        {
            settings.pattern = assets.texels(texture).map_or(Pattern::Noise, Pattern::Texture);
        }
        self.front.refit(settings, &self.target);
    }

    /// Says whether it has moved. It must be present.
    pub fn read_pose(&mut self) -> bool {
        let has_moved = self.target.read_pose();
        if has_moved {
            self.front.follow(&self.target);
        }
        has_moved
    }

    /// Changes whenever the game changes a material, or a sprite's frame, of one of the `section`'s parts.
    pub fn look_version(&self, section: &Section) -> u32 {
        let claims = self.claims.of_section(section.id);
        claims.fold(section.revision.wrapping_add(section.sprite_frames()), |sum, (_, claim)| {
            sum.wrapping_add(claim.look_version())
        })
    }

    /// Roughly the share of the screen that it covers. It must be present.
    pub fn screen_share(&self) -> f32 {
        screen_share(
            camera_of(&self.target.root).as_deref(),
            self.front.centre(),
            self.front.extent().length() / 2.0,
        )
    }

    /// The centre and the radius of a ball around it, in its present pose.
    pub fn bounds(&self) -> (Vec3, f32) {
        const SPOTS: usize = 64;
        let spots = self.target.sections.iter().flat_map(|section| {
            let sites = &section.probes().sites;
            sites.iter().step_by(sites.len() / SPOTS + 1).map(|site| section.posed.locate(&site.spot))
        });
        let (min, max) = spots
            .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), spot| (min.min(spot), max.max(spot)));
        // The spots may miss a thin limb.
        (min.midpoint(max), min.distance(max) / 2.0 + self.front.extent().length() / 4.0)
    }

    /// Draws it with a share `gone`, apart from the parts that are `replaced`. Unless `is_cut`, the rest is untouched.
    pub fn show(
        &mut self,
        gone: f32,
        is_cut: bool,
        replaced: impl Fn(SectionId, usize) -> bool,
        resources: &Resources,
    ) {
        let cut = &self.front.cut;
        cut.set_gone(gone);
        self.claims.update(&self.target, cut, is_cut, replaced, &resources.owners);
        let is_dissolved = gone >= 1.0 && !cut.reveals();
        if is_dissolved != self.mark.is_some() {
            self.mark = is_dissolved.then(|| DissolvedMark::new(self.id()));
        }
        let is_intangible = is_dissolved && self.spec.cues.disables_collision;
        if is_intangible != self.no_collision.is_some() {
            self.no_collision =
                is_intangible.then(|| disable_collision(&self.target.root, self.bounds(), resources));
        }
    }
}
