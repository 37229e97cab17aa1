//! Moves pixels between the engine and the core.

use std::sync::Arc;

use dissolve_core::albedo::Texels;
use glam::{Vec3, Vec4};
use godot::classes::image::{Format, Interpolation};
use godot::classes::{Gradient, Image, ImageTexture, Texture2D};
use godot::global::Error;
use godot::prelude::*;

use crate::engine::report;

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

/// For textures that hold a list.
pub const LONGEST_ROW: usize = 2048;

/// Positions by vertex index, for the cut's `texelFetch`.
pub fn rest_texture(positions: impl Iterator<Item = Vec3>) -> Option<Gd<ImageTexture>> {
    ImageTexture::create_from_image(&float_image(
        positions.map(|position| position.extend(0.0)).collect(),
        LONGEST_ROW,
    )?)
}

/// `texels` in rows.
pub fn float_image(mut texels: Vec<Vec4>, longest_row: usize) -> Option<Gd<Image>> {
    let (width, height) = (texels.len().clamp(1, longest_row), texels.len().div_ceil(longest_row).max(1));
    texels.resize(width * height, Vec4::ZERO);
    let bytes = PackedByteArray::from(bytemuck::cast_slice::<_, u8>(&texels));
    Image::create_from_data(width as i32, height as i32, false, Format::RGBAF, &bytes)
}

/// Baked here because a GradientTexture1D fills in only later.
pub fn gradient_texture(gradient: &Gd<Gradient>) -> Option<Gd<ImageTexture>> {
    const WIDTH: usize = 128;
    let mut gradient = gradient.clone();
    let pixel = |index: usize| gradient.sample(index as f32 / (WIDTH - 1) as f32);
    let pixels =
        (0..WIDTH).map(pixel).map(|color| [color.r8(), color.g8(), color.b8(), color.a8()]).collect();
    upload(&Texels { width: WIDTH, pixels })
}

pub fn upload(texels: &Texels) -> Option<Gd<ImageTexture>> {
    let (height, bytes) = (texels.pixels.len() / texels.width, texels.pixels.as_flattened().into());
    let image = Image::create_from_data(texels.width as i32, height as i32, false, Format::RGBA8, &bytes)?;
    ImageTexture::create_from_image(&image)
}
