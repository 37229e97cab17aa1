//! Draws all of an effect's shards with one instance for each material, through a table of where each shard is.

use std::rc::Rc;

use dissolve_core::dots::Bounds;
use dissolve_core::field::{Field, FieldSettings, Pattern};
use dissolve_core::fracture::{Fracture, ShardTexels};
use glam::Affine3A;
use godot::classes::ImageTexture;
use godot::prelude::*;

use super::part_copy::{PartCopy, Passes};
use crate::engine::convert::ToEngine;
use crate::scene::textures::float_image;
use crate::scene::{Look, Section, ShardMesh, ShardModel};
use crate::spec::ShardSpec;
use crate::surface::{Cut, MaterialCache, RestSource};

const TEXELS: usize = size_of::<ShardTexels>() / size_of::<glam::Vec4>();
/// Noise cells across a shard, as it burns away.
const BURN_CELLS: f32 = 2.5;
/// Tiles of the caps' grain across a target.
const CAP_GRAIN: f32 = 0.9;

pub(super) struct ShardRenderer {
    /// Each with its place in the world, which never changes.
    copies: Vec<(PartCopy, Affine3A)>,
    /// From the world to the pose that was cut, for where the copies are placed.
    pub unplace: Affine3A,
    table: Gd<ImageTexture>,
}

impl ShardRenderer {
    /// The shards' edge is that of the target's `cut`.
    pub fn new(
        (model, fracture): (&ShardModel, &Fracture),
        section: &Section,
        spec: &ShardSpec,
        cut: &Cut,
        cache: &MaterialCache,
    ) -> Option<Self> {
        let (probes, frame, count) = (section.probes(), section.posed.pose().frame, fracture.shards.len());
        let table =
            ImageTexture::create_from_image(&float_image(vec![Default::default(); TEXELS * count], TEXELS)?)?;
        let width = 2.0 * fracture.shards.iter().map(|shard| shard.radius).sum::<f32>() / count as f32;
        let settings = FieldSettings {
            pattern: Pattern::Noise,
            noise_scale: BURN_CELLS / width,
            noise_transform: Affine3A::IDENTITY,
            world_space: false,
            invert: false,
            ..cut.field.borrow().settings.clone()
        };
        let cut = cut.for_shards(Field::new(settings, probes, &section.posed), &table);
        let caps: Rc<[Look]> = match &spec.interior_material {
            own @ Some(_) => Look::chain(own.clone()).collect(),
            None => {
                [cache.cap_look(spec.interior_color, CAP_GRAIN / (probes.max - probes.min).max_element())]
                    .into()
            }
        };
        let copy = |ShardMesh { mesh, part, surface, to_frame, rest }: &ShardMesh| {
            let passes = surface.map_or_else(|| Passes::Own(Rc::clone(&caps)), Passes::OfPart);
            let rest = RestSource { positions: rest.clone(), to_rest: Affine3A::IDENTITY, is_solid: true };
            (PartCopy::new(mesh.clone(), vec![(passes, rest)], *part, Rc::clone(&cut)), frame * *to_frame)
        };
        Some(Self { copies: model.meshes().iter().map(copy).collect(), unplace: frame.inverse(), table })
    }

    pub fn copies(&mut self) -> impl Iterator<Item = &mut PartCopy> {
        self.copies.iter_mut().map(|(copy, _)| copy)
    }

    /// `bounds` holds the shards that are drawn, in the world.
    pub fn show(&mut self, rows: &[ShardTexels], bounds: Bounds) {
        let is_shown = bounds.size().is_finite();
        if let Some(image) = is_shown.then(|| float_image(rows.as_flattened().to_vec(), TEXELS)).flatten() {
            self.table.update(&image);
        }
        let bounds = Aabb::from_position_end(bounds.min.to_engine(), bounds.max.to_engine());
        for (copy, placement) in &mut self.copies {
            copy.placement = is_shown.then_some(*placement);
            if is_shown {
                copy.proxy.set_bounds(placement.inverse().to_engine() * bounds);
            }
        }
    }
}
