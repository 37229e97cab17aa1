//! What is left of an effect on a target once it has ended.

use std::rc::Rc;

use dissolve_core::field::Recipe;
use godot::classes::Material;
use godot::prelude::*;

use super::{Showing, Subject};
use crate::classes::Settings;
use crate::run::EASING_SECONDS;
use crate::scene::{GridBake, Kind, Part};
use crate::surface::{Claim, Edge};

/// What an effect leaves to the one that takes its target over.
#[derive(Clone)]
pub struct Legacy {
    pub gone: f32,
    pub recipe: Recipe,
    pub edge: Edge,
    /// The material that the target had been turned into before that effect.
    pub wearing: Option<Gd<Material>>,
    /// The material that that effect was turning it into.
    pub revealing: Option<Gd<Material>>,
}

/// Keeps a dissolved target hidden, at no cost for each frame.
pub struct Remains {
    claims: Vec<Claim>,
    _bakes: Vec<Rc<GridBake>>,
    pub legacy: Legacy,
}

impl Remains {
    pub fn nodes(&self) -> impl Iterator<Item = Gd<Node3D>> {
        self.claims.iter().filter_map(Claim::node)
    }

    /// Shows the parts that have been taken from under `root`, such as a dropped weapon.
    pub fn keep_to(&mut self, root: &Gd<Node>) {
        let is_under =
            |node: Gd<Node3D>| node.instance_id() == root.instance_id() || root.is_ancestor_of(&node);
        self.claims.retain(|claim| claim.node().is_some_and(is_under));
    }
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

impl Subject {
    pub fn legacy(&self, gone: f32) -> Legacy {
        let revealing = self.settings.revealed().cloned();
        Legacy {
            gone,
            recipe: self.field.recipe.clone(),
            edge: self.edge(),
            wearing: self.wearing.clone(),
            revealing,
        }
    }

    pub(super) fn edge(&self) -> Edge {
        let own = Edge::of(&self.settings);
        self.earlier_edge.map_or(own, |(earlier, share)| own.lerp(earlier, share))
    }

    /// Turns an inherited edge into its own. Says whether that goes on.
    pub fn ease_edge(&mut self, delta: f32) -> bool {
        let eased = self.earlier_edge.map(|(edge, share)| (edge, share - delta / EASING_SECONDS));
        self.earlier_edge = eased.filter(|&(_, share)| share > 0.0);
        self.earlier_edge.is_some()
    }

    pub fn into_remains(mut self) -> Remains {
        self.notice_changes();
        self.show(Showing::Hidden(1.0));
        let bake = |part: &Part| if let Kind::Grid(bake) = &part.kind { Some(Rc::clone(bake)) } else { None };
        Remains {
            claims: self.hidden.drain(..).chain(self.hidden_ambience.drain(..)).collect(),
            _bakes: self.target.parts.iter().filter_map(bake).collect(),
            legacy: Legacy { wearing: None, ..self.legacy(1.0) },
        }
    }
}
