//! Asks materials' own shaders where, whether and in what colour they draw the spots of a sample.
//!
//! One triangle for each spot is drawn into a viewport of its own, along with the game's next frame.

use std::collections::BTreeMap;

use dissolve_core::body::Body;
use dissolve_core::sampling::{Sample, Site};
use dissolve_core::shader::{SPOT_CELL_PIXELS, SpotAnswer, StencilTest};
use glam::{Affine3A, Mat3A, Vec3, Vec4};
use godot::classes::image::Format;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting, ViewportUpdateMode};
use godot::classes::{ArrayMesh, Camera3D, ImageTexture, RenderingServer};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::originals::Originals;
use super::programs::Splice;
use super::proxy::disable_interpolation;
use super::spliced_material::{Refresh, SplicedMaterial};
use super::uniforms::Uniform;
use crate::engine::convert::ToEngine;
use crate::scene::{Assets, Attributes, FAINT, Section, SpotTexels, camera_of, textures};

/// The most cells in a row, and the most spots. Their textures then have no side above 4,096, which every GPU takes.
const COLUMNS: usize = 512;
const MAX_SPOTS: usize = 400_000;

pub struct SpotQuery {
    /// What it has made on the server, once it is submitted. The first is the viewport.
    made: Vec<Rid>,
    surfaces: Vec<Surface>,
    spots: Gd<ImageTexture>,
    triangle: Gd<ArrayMesh>,
    view: View,
    to_frame: Mat3A,
}

struct Surface {
    material: SplicedMaterial,
    transform: Affine3A,
    /// Indices into the sample.
    sites: Vec<usize>,
    /// For each site, the spots that are its triangle's corners, with their shares. Empty on a fine mesh.
    corners: Vec<[(usize, f32); 3]>,
    /// For each spot: the sites, and then the corners.
    instance_transforms: Vec<[Vec4; 3]>,
}

/// The camera that materials are told of.
struct View {
    transform: Transform3D,
    projection: Projection,
    size: Vector2,
}

/// For each site that was asked about, its index, and its answer with a `look` only if it should have a dot.
pub type Answers = Vec<(usize, SpotAnswer)>;

impl View {
    fn of(camera: &Camera3D) -> Self {
        let size = camera.get_viewport().map_or(Vector2::ONE, |viewport| viewport.get_visible_rect().size);
        Self { transform: camera.get_camera_transform(), projection: camera.get_camera_projection(), size }
    }

    fn in_front_of(frame: Affine3A) -> Self {
        Self {
            transform: frame.to_engine().translated_local(Vector3::BACK * 5.0),
            projection: Projection::create_perspective(75.0, 1.0, 0.05, 4000.0, false),
            size: Vector2::splat(1024.0),
        }
    }
}

impl SpotQuery {
    /// `None` if every site's material is one whose colours are known without asking.
    pub fn new(sample: &Sample, section: &Section, originals: &Originals, assets: &Assets) -> Option<Self> {
        let (body, asked) = (section.posed.body(), section.queried_pieces());
        asked.contains(&true).then_some(())?;
        let mut by_surface = BTreeMap::<(usize, usize), Vec<usize>>::new();
        let pieces = sample.sites.iter().map(|site| site.spot.piece as usize).enumerate();
        for (site, piece) in pieces.filter(|(_, piece)| asked.get(*piece) == Some(&true)).take(MAX_SPOTS) {
            let index = body.pieces[piece].part;
            let part = &section.parts[index];
            by_surface.entry((index, (piece - part.pieces.start) % part.looks.len())).or_default().push(site);
        }
        let (mut texels, mut surfaces, mut camera) = (Vec::<SpotTexels>::new(), Vec::new(), None);
        for ((part, surface), sites) in by_surface {
            let part = &section.parts[part];
            let Some(attributes) = Attributes::new(section, part, surface, assets) else { continue };
            camera = camera.or_else(|| camera_of(&part.source.node));
            let mut spots: Vec<Site> = sites.iter().map(|&site| sample.sites[site]).collect();
            let corners = add_corners(&mut spots, body);
            let (own, instance_transforms): (Vec<_>, _) =
                spots.iter().map(|spot| attributes.at(spot)).unzip();
            texels.extend(own);
            let look = part.looks[surface][0].for_copy_of(&part.source);
            let material = SplicedMaterial::new(&look, Splice::SpotQuery, originals);
            surfaces.push(Surface {
                material,
                transform: attributes.transform,
                sites,
                corners,
                instance_transforms,
            });
        }
        surfaces.first()?;
        let frame = section.posed.pose().frame;
        Some(Self {
            made: Vec::new(),
            surfaces,
            spots: ImageTexture::create_from_image(&textures::float_image(texels.into_flattened())?)?,
            triangle: triangle(),
            view: camera.map_or_else(|| View::in_front_of(frame), |camera| View::of(&camera)),
            to_frame: frame.matrix3.transpose(),
        })
    }

    /// Whether [`Self::read`] can be called. That holds once the frame that it was submitted for has been drawn.
    pub fn is_submitted(&self) -> bool {
        !self.made.is_empty()
    }

    /// Runs last before a frame is drawn. It does nothing until every material has its shader.
    pub fn submit(&mut self, originals: &Originals) {
        let waiting =
            |surface: &mut Surface| usize::from(surface.material.refresh(originals) == Refresh::Waiting);
        if self.is_submitted() || self.surfaces.iter_mut().map(waiting).sum::<usize>() > 0 {
            return;
        }
        let (mut server, count) = (
            RenderingServer::singleton(),
            self.surfaces.iter().map(|one| one.instance_transforms.len()).sum::<usize>(),
        );
        let (viewport, scenario, camera) =
            (server.viewport_create(), server.scenario_create(), server.camera_create());
        self.made.extend([viewport, scenario, camera]);
        server.camera_set_transform(camera, self.view.transform);
        // A viewport with a side under 2 is never drawn.
        let columns = count.isqrt().div_ceil(2).clamp(1, COLUMNS);
        server.viewport_set_size(
            viewport,
            (columns * SPOT_CELL_PIXELS) as i32,
            count.div_ceil(columns).max(8) as i32,
        );
        server.viewport_set_transparent_background(viewport, true);
        server.viewport_set_disable_2d(viewport, true);
        server.viewport_set_scenario(viewport, scenario);
        server.viewport_attach_camera(viewport, camera);
        server.viewport_set_update_mode(viewport, ViewportUpdateMode::ONCE);
        server.viewport_set_active(viewport, true);

        let mut first = 0;
        for Surface { material, transform, instance_transforms, .. } in &mut self.surfaces {
            material.set(0, Uniform::Spots, &self.spots.to_variant());
            material.set(0, Uniform::FirstSpot, &first.to_variant());
            material.set(0, Uniform::CameraProjection, &self.view.projection.to_variant());
            material.set(0, Uniform::CameraSize, &self.view.size.to_variant());
            let count = instance_transforms.len() as i32;
            first += count;

            let (multimesh, instance) = (server.multimesh_create(), server.instance_create());
            self.made.extend([multimesh, instance]);
            server.multimesh_allocate_data(multimesh, count, MultimeshTransformFormat::TRANSFORM_3D);
            server.multimesh_set_custom_aabb(multimesh, Aabb::new(-Vector3::ONE, Vector3::ONE * 2.0));
            server.multimesh_set_mesh(multimesh, self.triangle.get_rid());
            server
                .multimesh_set_buffer(multimesh, &bytemuck::cast_slice::<_, f32>(instance_transforms).into());
            disable_interpolation(instance);
            server.instance_set_base(instance, multimesh);
            server.instance_set_scenario(instance, scenario);
            server.instance_set_transform(instance, transform.to_engine());
            server.instance_set_ignore_culling(instance, true);
            server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
            server.instance_geometry_set_material_override(instance, material.material.get_rid());
        }
    }

    /// The stencil test and the render priority that the materials of all of a sample's `sites` have, if there is one.
    /// What passes it depends on the rest of the picture, so dots must take it too.
    pub fn stencil(&self, sites: usize) -> Option<(StencilTest, i32)> {
        let test_of = |surface: &Surface| surface.material.traits()?.stencil_test;
        let test = test_of(&self.surfaces[0])?;
        let tested = self.surfaces.iter().filter(|surface| test_of(surface) == Some(test));
        (tested.map(|surface| surface.sites.len()).sum::<usize>() == sites)
            .then(|| (test, self.surfaces[0].material.material.get_render_priority()))
    }

    /// Offsets are in the target's frame. A spot whose shader could not be drawn is left out.
    pub fn read(self) -> Answers {
        let server = RenderingServer::singleton();
        let image = self
            .made
            .first()
            .and_then(|&viewport| server.texture_2d_get(server.viewport_get_texture(viewport)));
        let Some(mut image) = image else { return Answers::new() };
        image.convert(Format::RGBA8);
        let bytes = image.get_data();
        let mut cells = bytes.as_slice().as_chunks::<4>().0.as_chunks().0.iter().map(SpotAnswer::decode);
        let mut answers = Answers::new();
        for surface in &self.surfaces {
            let first = answers.len();
            let spots: Vec<_> = cells.by_ref().take(surface.instance_transforms.len()).collect();
            let blended = |corners: &[(usize, f32); 3]| -> Option<Vec3> {
                corners.iter().map(|&(spot, share)| Some((*spots.get(spot)?)?.offset * share)).sum()
            };
            answers.extend(surface.sites.iter().zip(&spots).enumerate().filter_map(
                |(index, (&site, &answer))| {
                    let offset = surface.corners.get(index).and_then(blended).unwrap_or(answer?.offset);
                    Some((site, SpotAnswer { offset, ..answer? }))
                },
            ));
            let looks = answers[first..].iter().filter_map(|(_, answer)| answer.look);
            // Relative to the most opaque spot, so that clear glass still has dots.
            let least = FAINT * looks.fold(0.0, |most, look| look.opacity.max(most));
            for (_, answer) in &mut answers[first..] {
                answer.offset = self.to_frame * answer.offset;
                answer.look.take_if(|look| look.opacity <= least);
            }
        }
        answers
    }
}

impl Drop for SpotQuery {
    fn drop(&mut self) {
        // The viewport first, as it refers to the scenario and the camera.
        let (viewport, others) = self.made.split_at(self.made.len().min(1));
        viewport
            .iter()
            .chain(others.iter().rev())
            .for_each(|&rid| RenderingServer::singleton().free_rid(rid));
    }
}

/// The engine moves vertices and blends between them, which on a coarse mesh differs from moving each spot.
/// Appends the corners of the `spots`' triangles, unless they outnumber those, and gives each spot's three.
fn add_corners(spots: &mut Vec<Site>, body: &Body) -> Vec<[(usize, f32); 3]> {
    let (count, mut known, mut all) = (spots.len(), FxHashMap::default(), Vec::new());
    for index in 0..count {
        let (site, corners) = (spots[index], spots[index].corners(body));
        all.push([0, 1, 2].map(|corner| {
            let spot = known.entry((site.spot.piece, corners[corner].0)).or_insert_with(|| {
                spots.push(site.at_corner(body, corner));
                spots.len() - 1
            });
            (*spot, corners[corner].1)
        }));
        if known.len() > count {
            spots.truncate(count);
            return Vec::new();
        }
    }
    all
}

/// It has no area, so that nothing is drawn if the engine falls back to its default material.
fn triangle() -> Gd<ArrayMesh> {
    let (mut arrays, mut mesh) = (VarArray::new(), ArrayMesh::new_gd());
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    for (kind, array) in [
        (ArrayType::VERTEX, PackedVector3Array::from([Vector3::ZERO; 3]).to_variant()),
        (ArrayType::NORMAL, PackedVector3Array::from([Vector3::BACK; 3]).to_variant()),
        (ArrayType::TANGENT, PackedFloat32Array::from([1.0, 0.0, 0.0, 1.0].repeat(3)).to_variant()),
    ] {
        arrays.set(kind.ord() as usize, &array);
    }
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh
}
