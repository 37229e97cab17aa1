//! Moves pixels between the engine and the core.

use std::sync::Arc;

use dissolve_core::albedo::Texels;
use glam::Vec3;
use godot::classes::image::{Format, Interpolation};
use godot::classes::{Image, ImageTexture, Texture2D};
use godot::global::Error;
use godot::prelude::*;

use crate::report;

/// Larger textures are shrunk: no dot is as small as one of these texels.
const LONGEST_SIDE: i32 = 512;

/// `None` while the texture has no image, as a noise texture at first; `Some(None)` if it will never be readable.
pub fn read(texture: &Gd<Texture2D>) -> Option<Option<Arc<Texels>>> {
    let image = texture.get_image().filter(|image| !image.is_empty())?;
    let texels = from_image(&image);
    if texels.is_none() {
        report::warning(format!(
            "{} cannot be decompressed, so dots take its material's tint alone.",
            report::resource_name(texture)
        ));
    }
    Some(texels)
}

pub fn from_image(shared: &Gd<Image>) -> Option<Arc<Texels>> {
    let mut image = small_mipmap(shared)?;
    if image.is_compressed() && image.decompress() != Error::OK {
        return None;
    }
    let (width, height) = (image.get_width().min(LONGEST_SIDE), image.get_height().min(LONGEST_SIDE));
    image.resize_ex(width, height).interpolation(Interpolation::NEAREST).done();
    image.convert(Format::RGBA8);
    Some(Arc::new(Texels {
        width: width as usize,
        pixels: image.get_data().as_slice().as_chunks().0.to_vec(),
    }))
}

/// A copy of the first mipmap that is small enough, so that only it is decompressed.
fn small_mipmap(image: &Gd<Image>) -> Option<Gd<Image>> {
    let (longest, count) = (image.get_width().max(image.get_height()), image.get_mipmap_count());
    let level = (0..count).find(|level| longest >> level <= LONGEST_SIDE).unwrap_or(count);
    let data = image.get_data();
    let end = if level < count { image.get_mipmap_offset(level + 1) as usize } else { data.len() };
    let bytes = if count == 0 { data } else { data.subarray(image.get_mipmap_offset(level) as usize..end) };
    let (width, height) = ((image.get_width() >> level).max(1), (image.get_height() >> level).max(1));
    Image::create_from_data(width, height, false, image.get_format(), &bytes)
}

/// Positions by vertex index, in rows, for the cut's `texelFetch`.
pub fn rest_texture(positions: impl Iterator<Item = Vec3>) -> Option<Gd<ImageTexture>> {
    const LONGEST_ROW: usize = 2048;
    let mut texels: Vec<[f32; 4]> = positions.map(|position| position.extend(0.0).into()).collect();
    let (width, height) = (texels.len().clamp(1, LONGEST_ROW), texels.len().div_ceil(LONGEST_ROW).max(1));
    texels.resize(width * height, [0.0; 4]);
    let bytes = PackedByteArray::from(bytemuck::cast_slice::<_, u8>(&texels));
    ImageTexture::create_from_image(&Image::create_from_data(
        width as i32,
        height as i32,
        false,
        Format::RGBAF,
        &bytes,
    )?)
}
