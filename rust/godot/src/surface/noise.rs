//! The baked noise volumes as textures.

use std::cell::OnceCell;

use dissolve_core::noise_volume::{CELL_MASK, CLOUDS, SIDE};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture3D};
use godot::prelude::*;

#[derive(Default)]
pub struct NoiseTextures {
    clouds: OnceCell<Gd<ImageTexture3D>>,
    cells: OnceCell<Gd<ImageTexture3D>>,
}

impl NoiseTextures {
    pub fn clouds(&self) -> &Gd<ImageTexture3D> {
        self.clouds.get_or_init(|| upload(CLOUDS))
    }

    pub fn cells(&self) -> &Gd<ImageTexture3D> {
        self.cells.get_or_init(|| upload(CELL_MASK))
    }
}

fn upload(volume: &[u8]) -> Gd<ImageTexture3D> {
    let side = SIDE as i32;
    let slice = |bytes: &[u8]| Image::create_from_data(side, side, false, Format::RH, &bytes.into());
    let slices: Array<Gd<Image>> = volume.chunks(volume.len() / SIDE).filter_map(slice).collect();
    let mut texture = ImageTexture3D::new_gd();
    texture.create(Format::RH, side, side, side, false, &slices);
    texture
}
