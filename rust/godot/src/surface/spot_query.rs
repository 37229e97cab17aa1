//! Asks materials' own shaders where, whether and in what colour they draw the spots of a sample.
//!
//! One triangle for each spot is drawn into a viewport of its own, along with the game's next frame.

use std::collections::BTreeMap;

use dissolve_core::albedo::Texels;
use dissolve_core::body::Body;
use dissolve_core::sampling::{Sample, Site};
use dissolve_core::shader::{Compositor, SPOT_CELL_PIXELS, SpotAnswer, StencilTest};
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
use crate::engine::convert::{ToEngine, shades_in_srgb};
use crate::scene::{Assets, Attributes, FAINT, Look, Section, SpotTexels, camera_of, textures};

/// The most cells in a row, rows and spots. Their textures then have no side above 4,096, which every GPU takes.
const COLUMNS: usize = 512;
const MAX_ROWS: usize = 4096;
const MAX_SPOTS: usize = 400_000;

pub struct SpotQuery {
    /// What it has made on the server, once it is submitted. The first is the viewport.
    made: Vec<Rid>,
    surfaces: Vec<Surface>,
    spots: Gd<ImageTexture>,
    triangle: Gd<ArrayMesh>,
    view: View,
    to_frame: Mat3A,
    site_count: usize,
}

struct Surface {
    passes: Vec<Pass>,
    transform: Affine3A,
    /// Indices into the sample.
    sites: Vec<usize>,
    /// For each site, the spots that are its triangle's corners, with their shares. Empty on a fine mesh.
    corners: Vec<[(usize, f32); 3]>,
    /// For each spot: the sites, and then the corners.
    instance_transforms: Vec<[Vec4; 3]>,
}

/// Each material of a pass draws all of its surface's spots, into cells of its own.
struct Pass {
    look: Look,
    material: SplicedMaterial,
    /// The same over a black screen, if it shows the screen.
    over_black: Option<SplicedMaterial>,
}

/// The camera that materials are told of.
struct View {
    transform: Transform3D,
    projection: Projection,
    size: Vector2,
}

/// For each site of a sample, its answer if it was asked about, with a `look` only if it should have a dot.
pub type Answers = Vec<Option<SpotAnswer>>;

impl Pass {
    fn new(look: Look, originals: &Originals) -> Self {
        Self { material: SplicedMaterial::new(&look, Splice::SpotQuery, originals), look, over_black: None }
    }

    /// Whether it leaves the surface's own colour as it is, as an outline or an X-ray does.
    fn is_beside_surface(&self) -> bool {
        self.material.traits().is_some_and(|traits| traits.draws_behind || traits.stencil_test.is_some())
    }

    fn add_black_screen(&mut self, originals: &Originals) {
        let Some(traits) = self.material.traits().filter(|traits| !traits.screen_textures.is_empty()) else {
            return;
        };
        let black = textures::upload(&Texels { width: 1, pixels: vec![[0, 0, 0, 255]] }).to_variant();
        let copy = self.over_black.insert(SplicedMaterial::new(&self.look, Splice::SpotQuery, originals));
        copy.refresh(originals);
        traits.screen_textures.iter().for_each(|name| copy.material.set_shader_parameter(name, &black));
    }

    fn materials(&mut self) -> impl Iterator<Item = &mut SplicedMaterial> {
        std::iter::once(&mut self.material).chain(&mut self.over_black)
    }
}

impl Surface {
    /// The answer for each of its spots, from the `cells` of all its passes.
    fn composite(&self, cells: &mut impl Iterator<Item = Option<SpotAnswer>>) -> Answers {
        let (count, compositor) = (self.instance_transforms.len(), Compositor { is_srgb: shades_in_srgb() });
        let mut spots = Answers::new();
        for pass in &self.passes {
            let mut own: Answers = cells.take(count).collect();
            for (own, black) in own.iter_mut().zip(cells.take(pass.over_black.as_ref().map_or(0, |_| count)))
            {
                if let Some((Some(look), Some(black))) =
                    own.as_mut().zip(black).map(|(own, black)| (&mut own.look, black.look))
                {
                    *look = compositor.without_screen(*look, black);
                }
            }
            let blend = pass.material.traits().map(|traits| traits.blend).unwrap_or_default();
            for (below, own) in spots.iter_mut().zip(&own) {
                below.iter_mut().for_each(|below| {
                    below.look = compositor.blend(below.look, own.and_then(|own| own.look), blend)
                });
            }
            if spots.is_empty() {
                spots = own;
            }
        }
        spots
    }
}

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
            let passes =
                part.looks[surface].iter().map(|look| Pass::new(look.for_copy_of(&part.source), originals));
            surfaces.push(Surface {
                passes: passes.collect(),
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
            spots: ImageTexture::create_from_image(&textures::float_image(
                texels.into_flattened(),
                textures::LONGEST_ROW,
            )?)?,
            triangle: triangle(),
            view: camera.map_or_else(|| View::in_front_of(frame), |camera| View::of(&camera)),
            to_frame: frame.matrix3.transpose(),
            site_count: sample.sites.len(),
        })
    }

    /// Whether [`Self::read`] can be called. That holds once the frame that it was submitted for has been drawn.
    pub fn is_submitted(&self) -> bool {
        !self.made.is_empty()
    }

    /// Runs last before a frame is drawn. It does nothing until every material has its shader.
    pub fn submit(&mut self, originals: &Originals) {
        let passes = self.surfaces.iter_mut().flat_map(|surface| &mut surface.passes);
        let waiting =
            passes.map(|pass| pass.material.refresh(originals)).filter(|&state| state == Refresh::Waiting);
        if !self.made.is_empty() || waiting.count() > 0 {
            return;
        }
        let (mut server, mut count) = (RenderingServer::singleton(), 0);
        for Surface { passes, instance_transforms, .. } in &mut self.surfaces {
            passes.extract_if(1.., |pass| pass.is_beside_surface()).for_each(drop);
            passes.iter_mut().for_each(|pass| pass.add_black_screen(originals));
            count += passes.iter_mut().flat_map(Pass::materials).count() * instance_transforms.len();
        }
        let (viewport, scenario, camera) =
            (server.viewport_create(), server.scenario_create(), server.camera_create());
        self.made.extend([viewport, scenario, camera]);
        server.camera_set_transform(camera, self.view.transform);
        // A viewport with a side under 2 is never drawn.
        let columns = count.isqrt().div_ceil(2).clamp(1, COLUMNS);
        server.viewport_set_size(
            viewport,
            (columns * SPOT_CELL_PIXELS) as i32,
            count.div_ceil(columns).clamp(8, MAX_ROWS) as i32,
        );
        server.viewport_set_transparent_background(viewport, true);
        server.viewport_set_disable_2d(viewport, true);
        server.viewport_set_scenario(viewport, scenario);
        server.viewport_attach_camera(viewport, camera);
        server.viewport_set_update_mode(viewport, ViewportUpdateMode::ONCE);
        server.viewport_set_active(viewport, true);

        let (mut first_spot, mut first_cell) = (0, 0);
        for Surface { passes, transform, instance_transforms, .. } in &mut self.surfaces {
            let (multimesh, count) = (server.multimesh_create(), instance_transforms.len() as i32);
            self.made.push(multimesh);
            server.multimesh_allocate_data(multimesh, count, MultimeshTransformFormat::TRANSFORM_3D);
            server.multimesh_set_custom_aabb(multimesh, Aabb::new(-Vector3::ONE, Vector3::ONE * 2.0));
            server.multimesh_set_mesh(multimesh, self.triangle.get_rid());
            server
                .multimesh_set_buffer(multimesh, &bytemuck::cast_slice::<_, f32>(instance_transforms).into());
            for material in passes.iter_mut().flat_map(Pass::materials) {
                material.set(0, Uniform::Spots, &self.spots.to_variant());
                material.set(0, Uniform::FirstSpot, &first_spot.to_variant());
                material.set(0, Uniform::FirstCell, &first_cell.to_variant());
                material.set(0, Uniform::CameraProjection, &self.view.projection.to_variant());
                material.set(0, Uniform::CameraSize, &self.view.size.to_variant());
                first_cell += count;

                let instance = server.instance_create();
                self.made.push(instance);
                disable_interpolation(instance);
                server.instance_set_base(instance, multimesh);
                server.instance_set_scenario(instance, scenario);
                server.instance_set_transform(instance, transform.to_engine());
                server.instance_set_ignore_culling(instance, true);
                server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
                server.instance_geometry_set_material_override(instance, material.material.get_rid());
            }
            first_spot += count;
        }
    }

    /// Whether its materials change with time alone.
    pub fn is_animated(&self) -> bool {
        let mut passes = self.surfaces.iter().flat_map(|surface| &surface.passes);
        passes.any(|pass| pass.material.traits().is_some_and(|traits| traits.is_animated))
    }

    /// The stencil test and the render priority that the materials of all of its sample's sites have, if there is one.
    /// What passes it depends on the rest of the picture, so dots must take it too.
    pub fn stencil(&self) -> Option<(StencilTest, i32)> {
        let test_of = |surface: &Surface| surface.passes[0].material.traits()?.stencil_test;
        let test = test_of(&self.surfaces[0])?;
        let tested = self.surfaces.iter().filter(|surface| test_of(surface) == Some(test));
        (tested.map(|surface| surface.sites.len()).sum::<usize>() == self.site_count)
            .then(|| (test, self.surfaces[0].passes[0].material.material.get_render_priority()))
    }

    /// Offsets are in the target's frame. A spot whose shader could not be drawn has no answer.
    pub fn read(self) -> Answers {
        let server = RenderingServer::singleton();
        let image = self
            .made
            .first()
            .and_then(|&viewport| server.texture_2d_get(server.viewport_get_texture(viewport)));
        let mut answers = vec![None; self.site_count];
        let Some(mut image) = image else { return answers };
        image.convert(Format::RGBA8);
        let bytes = image.get_data();
        let mut cells = bytes.as_slice().as_chunks::<4>().0.as_chunks().0.iter().map(SpotAnswer::decode);
        for surface in &self.surfaces {
            let spots = surface.composite(&mut cells);
            let blended = |corners: &[(usize, f32); 3]| -> Option<Vec3> {
                corners.iter().map(|&(spot, share)| Some((*spots.get(spot)?)?.offset * share)).sum()
            };
            let looks = spots.iter().take(surface.sites.len()).filter_map(|answer| (*answer)?.look);
            // Relative to the most opaque spot, so that clear glass still has dots.
            let least = FAINT * looks.fold(0.0, |most, look| look.opacity.max(most));
            for (index, (&site, answer)) in surface.sites.iter().zip(&spots).enumerate() {
                answers[site] = answer.map(|SpotAnswer { offset, look }| SpotAnswer {
                    offset: self.to_frame * surface.corners.get(index).and_then(blended).unwrap_or(offset),
                    look: look.filter(|look| look.opacity > least),
                });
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
