//! One target under one effect: its field, and keeping up with what the game does to it.

mod legacy;
mod showing;

use std::rc::Rc;

use dissolve_core::chunks::{self, Chunk};
use dissolve_core::field::{Field, Pattern, Ranking, Recipe};
use dissolve_core::sampling::{Request, Sample};
use dissolve_core::volume::Volume;
use glam::{Quat, Vec3};
use godot::classes::Material;
use godot::prelude::*;

pub use self::legacy::{Legacy, Remains};
pub use self::showing::Showing;
use super::beacons;
use crate::classes::Settings;
use crate::clouds::{Chunks, Display, Venue};
use crate::report;
use crate::scene::{Detail, Sampling, Survey, Target};
use crate::services::Services;
use crate::surface::{Ambience, Claim, Cut, Edge};

/// A front's origin or direction for one call, in the world.
#[derive(Clone, Copy)]
pub enum Aim {
    From(Vec3),
    Along(Vec3),
}

/// What has changed about a target.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Nothing,
    /// Spots on it still hold.
    Look,
    /// Its dots must be sampled again.
    Shape,
    /// What it lacked has been read, and its dots can be sampled.
    Completed,
}

pub struct Subject {
    cut: Option<Cut>,
    /// Stays on until `cut` is ready.
    outgoing: Option<Cut>,
    hidden: Vec<Claim>,
    hidden_ambience: Vec<Claim>,
    ambience: Ambience,
    pub target: Target,
    pub survey: Rc<Survey>,
    pub field: Field,
    pub settings: Rc<Settings>,
    pub services: Rc<Services>,
    /// The volumes that are near enough to matter.
    pub volumes: Vec<Volume>,
    pub venue: Venue,
    has_volumes: bool,
    wearing: Option<Gd<Material>>,
    /// The edge of the effect that it took over from, and the share of that which still shows.
    earlier_edge: Option<(Edge, f32)>,
    showing: Showing,
    /// Its pattern was given for this call, and is not that of its settings.
    is_aimed: bool,
    is_past_limits: bool,
    /// Some texture was not built yet, as a noise texture is not in `_ready`. It is tried once more.
    lacks_textures: bool,
}

impl Subject {
    /// It shows whole until told otherwise. Half-open holes and their edge are inherited, so that a takeover does not pop.
    /// If it `may_sketch`, a dense model is read over the next frames.
    pub fn new(
        root: &Gd<Node3D>,
        settings: &Rc<Settings>,
        legacy: Option<&Legacy>,
        services: &Rc<Services>,
        may_sketch: bool,
    ) -> Result<Self, String> {
        let (assets, wearing) = (&services.library.assets, legacy.and_then(|legacy| legacy.wearing.clone()));
        let misses = assets.misses.get();
        let target = Target::read(
            root,
            Detail { has_colors: settings.dots_enabled, is_sketch: may_sketch },
            wearing.as_ref(),
            assets,
        )?;
        let survey = assets.surveys.of(target.posed.body());
        let half_open = legacy.filter(|legacy| legacy.gone > 0.0 && legacy.gone < 1.0);
        let field = Field::new(
            half_open.map_or_else(|| settings.recipe(root, assets), |legacy| legacy.recipe.clone()),
            &survey.probes,
            &target.posed,
        );
        let viewport = root.get_viewport().map_or(root.instance_id(), |viewport| viewport.instance_id());
        let mut subject = Self {
            cut: None,
            outgoing: None,
            hidden: Vec::new(),
            hidden_ambience: Vec::new(),
            ambience: Ambience::default(),
            venue: Venue { viewport, layers: target.layers(), has_dynamic_gi: target.has_dynamic_gi() },
            target,
            survey,
            field,
            settings: Rc::clone(settings),
            services: Rc::clone(services),
            volumes: Vec::new(),
            has_volumes: false,
            wearing,
            earlier_edge: half_open
                .map(|legacy| (legacy.edge, 1.0))
                .filter(|(edge, _)| *edge != Edge::of(settings)),
            showing: Showing::Whole,
            is_aimed: false,
            is_past_limits: false,
            lacks_textures: assets.misses.get() != misses,
        };
        subject.read_volumes();
        Ok(subject)
    }

    pub fn id(&self) -> InstanceId {
        self.target.root.instance_id_unchecked()
    }

    /// Its middle in the world.
    pub fn centre(&self) -> Vec3 {
        self.target
            .posed
            .pose()
            .frame
            .transform_point3(self.survey.probes.min.midpoint(self.survey.probes.max))
    }

    /// The sides of its box at rest.
    pub fn extent(&self) -> Vec3 {
        self.survey.probes.max - self.survey.probes.min
    }

    pub fn orientation(&self) -> Quat {
        Quat::from_mat3a(&self.target.posed.pose().frame.matrix3)
    }

    pub fn rank(&self, sample: &Sample) -> Ranking {
        self.field.rank(&sample.sites, &self.target.posed)
    }

    pub fn aim(&mut self, aim: Aim) {
        let pattern = match aim {
            Aim::From(point) => Pattern::Point(self.survey.probes.to_rest(point, &self.target.posed)),
            Aim::Along(direction) => Pattern::Axis(self.orientation().inverse() * direction),
        };
        self.take_pattern(pattern);
    }

    pub fn keep_aim_of(&mut self, earlier: &Self) {
        if earlier.is_aimed {
            self.take_pattern(earlier.field.recipe.pattern.clone());
        }
    }

    fn take_pattern(&mut self, pattern: Pattern) {
        self.is_aimed = true;
        self.refit(Recipe { pattern, ..self.field.recipe.clone() });
    }

    fn refit(&mut self, recipe: Recipe) {
        self.field = Field::new(recipe, &self.survey.probes, &self.target.posed);
        self.replace_cut();
    }

    /// Starts sampling for `granted` dots.
    pub fn sampling(&self, granted: usize) -> Sampling {
        let request = Request {
            dot_size: self.settings.dot_size,
            max_points: granted,
            snapped: !self.settings.surface_enabled,
        };
        self.services.library.assets.surveys.sample(&self.survey, &self.target.posed, request)
    }

    /// Breaks it up. Gives each chunk's pivot and rank, and what draws them.
    pub fn chunks(&self) -> (Sample, Vec<f32>, Display) {
        let pieces: Vec<Chunk> = chunks::split(self.target.posed.body(), &self.survey.probes);
        let pivots = chunks::pivots(&pieces);
        let ranks: Vec<f32> =
            pieces.iter().map(|chunk| chunk.rank(&self.field, &self.target.posed)).collect();
        let venue = self.services.draws.then_some(self.venue);
        let drawn = Chunks::new(
            (&pieces, &pivots, &ranks),
            &self.target,
            (&self.settings, &self.field),
            venue,
            &self.services.library,
        );
        (pivots, ranks, Display::Chunks(Box::new(drawn)))
    }

    /// Reads the target again if the game has changed its nodes, meshes or materials.
    pub fn notice_changes(&mut self) -> Change {
        if self.is_past_limits || !self.target.is_present() {
            return Change::Nothing;
        }
        let assets = &self.services.library.assets;
        let is_complete = if self.target.unread.is_empty() {
            std::mem::take(&mut self.lacks_textures)
        } else {
            self.target.unread.read_some(assets)
        };
        if is_complete {
            if self.field.recipe.pattern == Pattern::Noise && self.settings.pattern_texture.is_some() {
                self.field.recipe = self.settings.recipe(&self.target.root, assets);
            }
            self.read_again();
            return Change::Completed;
        }
        if self.target.is_stale(assets) { self.read_again() } else { Change::Nothing }
    }

    /// The target must be present.
    pub fn read_again(&mut self) -> Change {
        let assets = &self.services.library.assets;
        // A sketch keeps its first backlog, so that it is completed however often the target changes.
        let unread = std::mem::take(&mut self.target.unread);
        let detail = Detail { has_colors: self.settings.dots_enabled, is_sketch: !unread.is_empty() };
        let mut target = match Target::read(&self.target.root, detail, self.wearing.as_ref(), assets) {
            Ok(target) => target,
            Err(cause) => {
                report::error(format!("{cause} now, so its new parts are left as they are."));
                self.is_past_limits = true;
                return Change::Nothing;
            }
        };
        target.unread = unread;
        let change = if target.succeed(&self.target) { Change::Look } else { Change::Shape };
        self.survey = assets.surveys.of(target.posed.body());
        self.venue.layers = target.layers();
        let earlier = (std::mem::take(&mut self.hidden), std::mem::take(&mut self.hidden_ambience));
        self.ambience = Ambience::default();
        // The old reading may hold a GridMap's bake, which the old claims still need.
        let _old_target = std::mem::replace(&mut self.target, target);
        self.refit(self.field.recipe.clone());
        drop(earlier);
        change
    }

    /// Says whether the target has moved.
    pub fn read_pose(&mut self) -> bool {
        let moved = self.target.read_pose();
        if moved && self.field.recipe.world_space {
            self.field.measure(&self.survey.probes, &self.target.posed);
        }
        moved
    }

    /// Whether its cut depends on where it is.
    pub fn cut_follows_pose(&self) -> bool {
        self.has_volumes || self.field.recipe.world_space || self.settings.trail() > 0.0
    }

    /// Says whether the volumes near it have changed.
    pub fn read_volumes(&mut self) -> bool {
        // Twice the radius at rest leaves room for any pose.
        let (centre, radius) = (self.centre(), self.extent().length() + self.settings.edge_width);
        let changed = beacons::read(self.id(), |volume| volume.may_reach(centre, radius), &mut self.volumes);
        if !self.has_volumes && beacons::any_for(self.id()) {
            self.has_volumes = true;
            self.replace_cut();
        }
        changed
    }
}
