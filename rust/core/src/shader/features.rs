//! The switches of the include files. What is off is not compiled.

use super::outline::{Outline, mentions};

/// Where a vertex's rest position comes from.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub enum Rest {
    /// The vertex itself.
    #[default]
    Vertex,
    /// A texture, because the vertex arrives deformed.
    Texture,
    /// The vertex under its MultiMesh instance's transform.
    Instance,
}

/// The kind of [`crate::field::Pattern`].
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[expect(missing_docs, reason = "the variants are those of `Pattern`")]
pub enum Order {
    #[default]
    Noise,
    Axis,
    Point,
    Texture,
}

/// What a material is to its surface.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub enum Role {
    /// Its own material.
    #[default]
    Base,
    /// A next pass or an overlay.
    Layer,
    /// Drawn only where the others are gone.
    Reveal,
}

/// How many varyings a shader has room to give a cut.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub enum Varyings {
    /// The one or two that it wants.
    #[default]
    All,
    /// The world position and `v` are then the fragment's, and so have been through the material's `vertex()`.
    One,
    /// The cut is left out.
    Zero,
}

/// One variant of the cut.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Features {
    /// Where rest positions come from.
    pub rest: Rest,
    /// What orders the keys.
    pub order: Order,
    /// What the material is to its surface.
    pub role: Role,
    /// The noise is fixed to the world.
    pub world_space: bool,
    /// A gradient paints the edge.
    pub gradient: bool,
    /// Back faces are filled.
    pub interior: bool,
    /// They are lit as if the cut had a face.
    pub lit_interior: bool,
    /// Fine noise tears the edge.
    pub fray: bool,
    /// A band ahead of the edge is scorched.
    pub scorch: bool,
    /// The surface melts or curls.
    pub warp: bool,
    /// Volumes cut too.
    pub volumes: bool,
    /// Some of those are soft, keep shadows or are sight lines.
    pub viewed_volumes: bool,
    /// Hits have made holes.
    pub hits: bool,
    /// The surface streams off in filaments.
    pub filaments: bool,
    /// The mesh holds shards, which move and burn apart.
    pub shards: bool,
    /// See [`fit_varyings`].
    pub varyings: Varyings,
}

/// `cuts` as they fit a shader with `free` varyings left. A revealed material keeps its own cut before all others.
pub fn fit_varyings(cuts: &[Features], free: usize) -> Vec<Features> {
    let wanted =
        |cut: &Features| 1 + usize::from(cut.world_space || cut.volumes || cut.order == Order::Texture);
    let mut fitted = cuts.to_vec();
    if cuts.iter().map(wanted).sum::<usize>() > free {
        let mut by_need: Vec<_> = fitted.iter_mut().collect();
        by_need.sort_by_key(|cut| cut.role != Role::Reveal);
        for (place, cut) in by_need.into_iter().enumerate() {
            cut.varyings = if place < free.max(1) { Varyings::One } else { Varyings::Zero };
        }
    }
    fitted
}

impl Features {
    pub(super) fn fills_interior(&self) -> bool {
        self.interior && self.role == Role::Base && self.varyings != Varyings::Zero
    }

    pub(super) fn defines(&self, code: &str, outline: &Outline) -> String {
        let culling = outline.culling(code).map(|mode| &code[mode]);
        let switches = [
            ("REST_TEXTURE", self.rest == Rest::Texture),
            ("INSTANCED", self.rest == Rest::Instance),
            ("AXIS", self.order == Order::Axis),
            ("POINT", self.order == Order::Point),
            ("TEXTURE", self.order == Order::Texture),
            ("REVEAL", self.role == Role::Reveal),
            ("WORLD_SPACE", self.world_space),
            ("GRADIENT", self.gradient),
            ("INTERIOR", self.fills_interior()),
            (
                "LIT_INTERIOR",
                self.fills_interior() && self.lit_interior && !outline.has_mode(code, "unshaded"),
            ),
            ("FRAY", self.fray),
            ("SCORCH", self.scorch),
            ("WARP", self.warp),
            ("CULLED_BACK", matches!(culling, None | Some("cull_back"))),
            ("CULLED_FRONT", culling == Some("cull_front")),
            ("VOLUMES", self.volumes),
            ("VIEWED_VOLUMES", self.volumes && self.viewed_volumes),
            ("HITS", self.hits),
            ("FILAMENTS", self.filaments && self.role != Role::Reveal),
            ("SHARDS", self.shards),
            ("SKIP_TRANSFORM", self.shards && outline.has_mode(code, "skip_vertex_transform")),
            ("WRITES_POSITION", self.shards && mentions(code, "POSITION")),
            ("ONE_VARYING", self.varyings == Varyings::One),
            ("UNSHADED", outline.has_mode(code, "unshaded")),
            ("WORLD_VERTEX", outline.has_mode(code, "world_vertex_coords")),
        ];
        switches.iter().filter(|(_, on)| *on).map(|(name, _)| format!("#define DISSOLVE_{name}\n")).collect()
    }
}
