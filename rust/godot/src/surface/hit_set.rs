//! A target's hits, and the textures through which all its cuts read them.

use std::cell::RefCell;

use dissolve_core::hits::Hits;
use glam::Vec4;
use godot::classes::ImageTexture;
use godot::prelude::*;

use super::uniforms::{Uniform, Values};
use crate::scene::textures::float_image;

/// As `hits.gdshaderinc` has it.
const ROW: usize = 256;

#[derive(Default)]
pub struct HitSet {
    pub hits: RefCell<Hits>,
    slots: RefCell<Upload>,
    list: RefCell<Upload>,
}

#[derive(Default)]
struct Upload {
    texture: Option<Gd<ImageTexture>>,
    version: Option<u32>,
}

impl Upload {
    fn texture(&mut self, version: u32, texels: impl FnOnce() -> Vec<Vec4>) -> Variant {
        if self.version.replace(version) != Some(version) {
            let mut texels = texels();
            texels.resize(texels.len().next_multiple_of(ROW), Vec4::ZERO);
            match (float_image(texels, ROW), &mut self.texture) {
                (Some(image), Some(known)) if known.get_height() == image.get_height() => {
                    known.update(&image)
                }
                (image, _) => self.texture = image.and_then(|image| ImageTexture::create_from_image(&image)),
            }
        }
        self.texture.to_variant()
    }
}

impl HitSet {
    /// `edge_width` is the effect's.
    pub(super) fn write(&self, values: &mut Values, edge_width: f32) {
        let hits = self.hits.borrow();
        let (table, versions) = (hits.table(), hits.versions());
        values
            .set(Uniform::HitSlots, self.slots.borrow_mut().texture(versions.table, || table.slots.clone()));
        values.set(Uniform::HitList, self.list.borrow_mut().texture(versions.look, || hits.texels()));
        values.set_vector(Uniform::HitScales, table.scales);
        let rim = (5.0 * edge_width).clamp(0.02, 0.45);
        values.set(Uniform::HitLayout, Vector2::new(table.slots.len() as f32, rim.recip()).to_variant());
        // No uniform changes with a texture's contents, and shadows must still be drawn again.
        values.version += 1;
    }
}
