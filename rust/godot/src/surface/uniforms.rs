//! The uniforms of the include files.

use glam::{Affine3A, Vec4};
use godot::prelude::*;

use crate::engine::convert::ToEngine;

macro_rules! uniforms {
    ($($name:ident)*) => {pastey::paste! {
        /// A uniform, without its prefix.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Uniform {$([<$name:camel>],)*}

        impl Uniform {
            pub const NAMES: &[&str] = &[$(stringify!($name),)*];
        }
    }};
}

uniforms! {
    front edge weights to_noise noise rest_positions to_rest order pattern gradient interior is_behind_glass
    volume_count volume_frames volume_shapes volume_traits volume_viewings
    hit_slots hit_list hit_scales hit_layout
    bounds stream_start stream_bend ripple crunch fleck_look fleck_layout fleck_mask wisp_mask
    fray scorch char scorch_band warp melt shards
    tiles tile_counts
    spots first_spot first_cell camera_projection camera_size
}

/// Values for uniforms, each with the version in which it last changed.
#[derive(Clone, Default)]
pub struct Values {
    entries: Vec<(Uniform, Variant, u32)>,
    pub version: u32,
}

impl Values {
    pub fn set(&mut self, uniform: Uniform, value: Variant) {
        let entry = (uniform, value, self.version + 1);
        match self.entries.iter_mut().find(|(known, ..)| *known == uniform) {
            Some((_, known, _)) if *known == entry.1 => return,
            Some(known) => *known = entry,
            None => self.entries.push(entry),
        }
        self.version += 1;
    }

    pub fn set_vector(&mut self, uniform: Uniform, value: Vec4) {
        self.set(uniform, value.to_engine().to_variant());
    }

    /// Those that have changed after `version`.
    pub fn since(&self, version: u32) -> impl Iterator<Item = (Uniform, &Variant)> {
        self.entries
            .iter()
            .filter(move |(.., own)| *own > version)
            .map(|(uniform, value, _)| (*uniform, value))
    }
}

pub fn matrix(transform: Affine3A) -> Variant {
    transform.to_engine().to_variant()
}
