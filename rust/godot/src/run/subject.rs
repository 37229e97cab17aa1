//! One target under one effect: its field, and how much of it is drawn.

use std::rc::Rc;

use dissolve_core::body::Rig;
use dissolve_core::chunks::{self, Chunk};
use dissolve_core::field::{Field, Pattern, Ranking, Recipe};
use dissolve_core::sampling::{Request, Sample};
use dissolve_core::volume::Volume;
use glam::{Quat, Vec3};
use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;

use super::beacons;
use crate::classes::Settings;
use crate::clouds::{Chunks, Display, Venue};
use crate::report;
use crate::scene::{Detail, GridBake, Kind, Part, Sampling, Slot, Survey, Target};
use crate::services::Services;
use crate::surface::{Ambience, Claim, Cut, Dress, Override, RestSource, Wearer};

/// How a target is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Showing {
    /// Untouched.
    Whole,
    /// With this share gone.
    Cut(f32),
    /// Not at all, while dots stand in for it. Its lights and particles have faded by this share.
    Hidden(f32),
}

/// A front's origin or direction for one call, in the world.
#[derive(Clone, Copy)]
pub enum Aim {
    From(Vec3),
    Along(Vec3),
}

/// What an effect leaves to the one that takes its target over.
#[derive(Clone)]
pub struct Legacy {
    pub gone: f32,
    pub recipe: Recipe,
    /// The material that the target had been turned into before that effect.
    pub wearing: Option<Gd<Material>>,
    /// The material that that effect was turning it into.
    pub revealing: Option<Gd<Material>>,
}

/// Keeps a dissolved target hidden, at no cost for each frame.
pub struct Remains {
    _claims: Vec<Claim>,
    _bakes: Vec<Rc<GridBake>>,
    pub legacy: Legacy,
}

/// What the game has changed about a target.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Nothing,
    /// Spots on it still hold.
    Look,
    /// Spots on it mean nothing now.
    Shape,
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
    showing: Showing,
    is_past_limits: bool,
}

impl Legacy {
    /// The legacy as `settings` take it. A target that has wholly turned into one material starts afresh in it.
    pub fn seen_by(self, settings: &Settings) -> Self {
        if self.gone >= 1.0 && self.revealing.is_some() && self.revealing.as_ref() != settings.revealed() {
            return Self { gone: 0.0, wearing: self.revealing, revealing: None, ..self };
        }
        self
    }
}

fn detail(settings: &Settings) -> Detail {
    if settings.dots_enabled { Detail::Colors } else { Detail::Coverage }
}

impl Subject {
    /// It shows whole until told otherwise. Half-open holes are inherited, so that a takeover does not pop.
    pub fn new(
        root: &Gd<Node3D>,
        settings: &Rc<Settings>,
        legacy: Option<&Legacy>,
        services: &Rc<Services>,
    ) -> Result<Self, String> {
        let (assets, wearing) = (&services.library.assets, legacy.and_then(|legacy| legacy.wearing.clone()));
        let mut target = Target::read(root, detail(settings), wearing.as_ref(), assets)?;
        let survey = assets.surveys.of(target.posed.body());
        let inherited = legacy
            .filter(|legacy| legacy.gone > 0.0 && legacy.gone < 1.0)
            .map(|legacy| legacy.recipe.clone());
        let field = Field::new(
            inherited.unwrap_or_else(|| settings.recipe(root, assets)),
            &survey.probes,
            &mut target.posed,
        );
        let viewport = root.get_viewport().map_or(root.instance_id(), |viewport| viewport.instance_id());
        let mut subject = Self {
            cut: None,
            outgoing: None,
            hidden: Vec::new(),
            hidden_ambience: Vec::new(),
            ambience: Ambience::default(),
            venue: Venue { viewport, layers: target.layers() },
            target,
            survey,
            field,
            settings: Rc::clone(settings),
            services: Rc::clone(services),
            volumes: Vec::new(),
            has_volumes: false,
            wearing,
            showing: Showing::Whole,
            is_past_limits: false,
        };
        subject.read_volumes();
        Ok(subject)
    }

    pub fn id(&self) -> InstanceId {
        self.target.root.instance_id_unchecked()
    }

    pub fn legacy(&self, gone: f32) -> Legacy {
        let revealing = self.settings.revealed().cloned();
        Legacy { gone, recipe: self.field.recipe.clone(), wearing: self.wearing.clone(), revealing }
    }

    pub fn into_remains(mut self) -> Remains {
        self.notice_changes();
        self.show(Showing::Hidden(1.0));
        let bake = |part: &Part| if let Kind::Grid(bake) = &part.kind { Some(Rc::clone(bake)) } else { None };
        Remains {
            _claims: self.hidden.drain(..).chain(self.hidden_ambience.drain(..)).collect(),
            _bakes: self.target.parts.iter().filter_map(bake).collect(),
            legacy: Legacy { wearing: None, ..self.legacy(1.0) },
        }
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

    pub fn rank(&mut self, sample: &Sample) -> Ranking {
        self.field.rank(&sample.sites, &mut self.target.posed)
    }

    pub fn aim(&mut self, aim: Aim) {
        let pattern = match aim {
            Aim::From(point) => Pattern::Point(self.survey.probes.to_rest(point, &mut self.target.posed)),
            Aim::Along(direction) => Pattern::Axis(self.orientation().inverse() * direction),
        };
        self.refit(Recipe { pattern, ..self.field.recipe.clone() });
    }

    fn refit(&mut self, recipe: Recipe) {
        self.field = Field::new(recipe, &self.survey.probes, &mut self.target.posed);
        self.replace_cut();
    }

    fn replace_cut(&mut self) {
        if let Some(worn) = self.cut.take().filter(Cut::is_worn) {
            self.outgoing = Some(worn);
        }
        self.outgoing.iter().for_each(Cut::reassert);
        self.show(self.showing);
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
    pub fn chunks(&mut self) -> (Sample, Vec<f32>, Display) {
        let pieces: Vec<Chunk> = chunks::split(self.target.posed.body(), &self.survey.probes);
        let pivots = chunks::pivots(&pieces);
        let ranks: Vec<f32> =
            pieces.iter().map(|chunk| chunk.rank(&self.field, &mut self.target.posed)).collect();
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
        let assets = &self.services.library.assets;
        if self.is_past_limits || !self.target.is_present() || !self.target.is_stale(assets) {
            return Change::Nothing;
        }
        let mut target =
            match Target::read(&self.target.root, detail(&self.settings), self.wearing.as_ref(), assets) {
                Ok(target) => target,
                Err(cause) => {
                    report::error(format!("{cause} now, so its new parts are left as they are."));
                    self.is_past_limits = true;
                    return Change::Nothing;
                }
            };
        target.posed.succeed(self.target.posed.version());
        let change = if target.posed.body().has_same_shape(self.target.posed.body()) {
            Change::Look
        } else {
            Change::Shape
        };
        // With the same shape the old survey keeps the front where it is, whatever the new materials cut out.
        if change == Change::Shape {
            self.survey = assets.surveys.of(target.posed.body());
        }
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
            self.field.measure(&self.survey.probes, &mut self.target.posed);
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

    pub fn dress(&self) -> Dress<'_> {
        let size = self.extent().max_element().max(1e-4);
        Dress {
            settings: &self.settings,
            field: &self.field,
            size,
            has_volumes: self.has_volumes,
            is_plain: false,
        }
    }

    /// What it takes to cut `part` on the instance in `slot`.
    pub fn wearer<'a>(&self, part: &'a Part, slot: Slot) -> Wearer<'a> {
        let body = self.target.posed.body();
        let rest = |piece: usize| match body
            .pieces
            .get(piece)
            .filter(|_| part.pieces.contains(&piece))
            .map(|piece| piece.rig)
        {
            Some(Rig::Rigid) | None => RestSource::Vertices(part.rest),
            Some(_) => RestSource::Texture(self.survey.rest_texture(body, piece)),
        };
        let multimesh = if let Kind::MultiMesh { multimesh, .. } = &part.kind {
            Some((multimesh.clone(), part.node.clone()))
        } else {
            None
        };
        let scale = part.rest.to_scale_rotation_translation().0.abs().min_element();
        Wearer {
            slot,
            surfaces: part
                .looks
                .iter()
                .zip(part.pieces.start..)
                .map(|(looks, piece)| (&looks[..], rest(piece)))
                .collect(),
            multimesh,
            scale,
        }
    }

    pub fn show(&mut self, showing: Showing) {
        // A target that had been turned into another material is never quite untouched.
        let drawn =
            if showing == Showing::Whole && self.wearing.is_some() { Showing::Cut(0.0) } else { showing };
        self.showing = showing;
        let reveals = self.settings.revealed().is_some();
        let (is_hidden, faded) = match drawn {
            Showing::Whole => (false, 0.0),
            Showing::Hidden(faded) => (true, faded),
            Showing::Cut(gone) => {
                let is_worn = !self.services.draws || self.move_cut(gone);
                ((gone >= 1.0 && !reveals) || (gone > 0.0 && !is_worn), if reveals { 0.0 } else { gone })
            }
        };
        if !matches!(drawn, Showing::Cut(_)) {
            (self.cut, self.outgoing) = (None, None);
        }
        hide_if(is_hidden, &mut self.hidden, self.target.parts.iter().map(|part| part.slot));
        let present = self.target.ambience.iter().filter(|node| node.is_instance_valid());
        hide_if(faded >= 1.0, &mut self.hidden_ambience, present.map(Slot::of));
        self.ambience.fade(&self.target.ambience, if self.services.draws { 1.0 - faded } else { 1.0 });
    }

    /// Says whether some cut is on the target.
    fn move_cut(&mut self, gone: f32) -> bool {
        let mut cut = self.cut.take().unwrap_or_else(|| {
            let present = self.target.parts.iter().filter(|part| part.is_present());
            Cut::new(present.map(|part| self.wearer(part, part.slot)), self.dress(), &self.services.library)
        });
        cut.set_progress(self.dress(), gone, self.centre());
        if self.has_volumes {
            cut.set_volumes(self.dress(), &self.volumes);
        }
        if cut.is_worn() {
            self.outgoing = None;
        }
        self.cut.insert(cut).is_worn() || self.outgoing.is_some()
    }

    /// Brings its materials up to date before a frame is drawn. [`Self::notice_changes`] must have run just before.
    pub fn refresh(&mut self) {
        if self.target.is_present() && !self.is_past_limits {
            self.cut.iter_mut().for_each(Cut::refresh);
            self.show(self.showing);
        }
    }

    pub fn materials(&self) -> impl Iterator<Item = &Gd<ShaderMaterial>> {
        self.cut.iter().flat_map(Cut::materials)
    }
}

fn hide_if(is_hidden: bool, claims: &mut Vec<Claim>, slots: impl Iterator<Item = Slot>) {
    if !is_hidden {
        claims.clear();
    } else if claims.is_empty() {
        claims.extend(slots.map(|slot| Claim::new(slot, Override::Hidden)));
    }
}
