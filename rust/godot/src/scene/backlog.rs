//! Meshes and textures that are read over several frames, as reading them back at once would drop one.

use godot::classes::{Mesh, Texture2D};
use godot::prelude::*;

use super::Assets;

/// The most indices and vertices that a call reads: about 40,000 triangles.
pub const MAX_MESH_AT_ONCE: usize = 150_000;
/// Larger textures take milliseconds to read back.
const MAX_TEXELS_AT_ONCE: f32 = 1024.0 * 1024.0;
/// A frame stops reading after this share of either.
const FRAME_SHARE: f32 = 0.5;

/// Each resource with its share of what may be read at once.
#[derive(Default)]
pub struct Backlog(Vec<(Gd<Resource>, f32)>);

pub fn is_large(texture: &Gd<Texture2D>) -> bool {
    share_of(texture) > 1.0
}

fn share_of(texture: &Gd<Texture2D>) -> f32 {
    texture.get_width() as f32 * texture.get_height() as f32 / MAX_TEXELS_AT_ONCE
}

impl Backlog {
    /// `size` counts its indices and vertices.
    pub fn add_mesh(&mut self, mesh: &Gd<Mesh>, size: usize) {
        self.0.push((mesh.clone().upcast(), size as f32 / MAX_MESH_AT_ONCE as f32));
    }

    pub fn add_texture(&mut self, texture: &Gd<Texture2D>) {
        self.0.push((texture.clone().upcast(), share_of(texture)));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes the next frame's worth all that is left.
    pub fn hurry(&mut self) {
        self.0.iter_mut().for_each(|(_, share)| *share = 0.0);
    }

    /// Reads a frame's worth into the caches. Says whether that was the last.
    pub fn read_some(&mut self, assets: &Assets) -> bool {
        let mut spent = 0.0;
        while let Some((resource, share)) = self.0.pop_if(|_| spent < FRAME_SHARE) {
            // Parts that share a resource each add it.
            if !assets.has_read(resource.instance_id()) {
                assets.fetch(resource);
                spent += share;
            }
        }
        self.is_empty()
    }
}
