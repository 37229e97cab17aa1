//! What a vertex shader would be given at a spot between vertices.

use dissolve_core::body::Rig;
use dissolve_core::sampling::Site;
use glam::{Affine3A, Mat3, Mat3A, Mat4, Vec2, Vec3, Vec4};
use godot::classes::mesh::ArrayType;
use godot::prelude::*;

use super::instances::Instance;
use super::part::Deformer;
use super::{Assets, CUSTOMS, Part, Section, array_at, holds_bytes, meshes};
use crate::engine::convert::ToCore;

/// The texels of one spot, in the order that `spot_query.gdshaderinc` gives.
pub type SpotTexels = [Vec4; 12];

/// The arrays of one surface that its geometry leaves out. Each is empty, or has an entry for each vertex.
pub struct Attributes<'a> {
    section: &'a Section,
    part: &'a Part,
    /// Where the part's node is drawn, and the inverse of that.
    pub transform: Affine3A,
    to_node: Affine3A,
    normals: PackedVector3Array,
    tangents: PackedFloat32Array,
    /// An animated sprite's, which differ from those that were read.
    present_uvs: Option<Vec<Vec2>>,
    second_uvs: PackedVector2Array,
    customs: [PackedFloat32Array; 4],
}

impl<'a> Attributes<'a> {
    /// `None` if the part is not drawn.
    pub fn new(section: &'a Section, part: &'a Part, surface: usize, assets: &Assets) -> Option<Self> {
        let transform = part.source.transform()?;
        // A billboard's pose already faces the camera.
        let transform =
            if part.is_flat() { section.posed.pose().joints[part.first_joint] } else { transform };
        (transform.matrix3.determinant() != 0.0).then_some(())?;
        let animated = part.flat_node().filter(|_| part.sprite_frame().is_some());
        let arrays =
            part.mesh().and_then(|mesh| assets.mesh_arrays(&mesh).get(surface).cloned()).unwrap_or_default();
        // Bytes are read as RGBA8, the usual one of their formats.
        let custom = |kind| match holds_bytes(&arrays, kind) {
            true => {
                array_at::<u8>(&arrays, kind).as_slice().iter().map(|&byte| f32::from(byte) / 255.0).collect()
            }
            false => array_at::<f32>(&arrays, kind),
        };
        Some(Self {
            section,
            part,
            transform,
            to_node: transform.inverse(),
            normals: array_at(&arrays, ArrayType::NORMAL),
            tangents: array_at(&arrays, ArrayType::TANGENT),
            present_uvs: animated.map(|node| meshes::read_from_server(node.get_base(), surface as i32).uvs),
            second_uvs: array_at(&arrays, ArrayType::TEX_UV2),
            customs: CUSTOMS.map(custom),
        })
    }

    /// The texels of a site on this surface, and the rows of its MultiMesh instance's transform.
    pub fn at(&self, site: &Site) -> (SpotTexels, [Vec4; 3]) {
        let (posed, index) = (&self.section.posed, site.spot.piece as usize);
        let (piece, corners) = (&posed.body().pieces[index], site.corners(posed.body()));
        let (geometry, vertices) = (&piece.geometry, piece.geometry.positions.len());
        let blend = |value: &dyn Fn(usize) -> Option<Vec4>| -> Option<Vec4> {
            corners.iter().map(|&(vertex, share)| Some(value(vertex)? * share)).sum()
        };
        let floats = |array: &PackedFloat32Array| {
            let count = (array.len() / vertices).min(4);
            blend(&|vertex| {
                let mut value = Vec4::W;
                value.as_mut()[..count].copy_from_slice(&array.as_slice()[vertex * count..][..count]);
                (count > 0).then_some(value)
            })
        };

        let at_rest = corners.map(|(vertex, _)| geometry.positions[vertex]);
        let points = match piece.rig {
            Rig::Rigid => at_rest,
            _ => corners
                .map(|(vertex, _)| self.to_node.transform_point3(piece.vertex(vertex, posed.pose()).into())),
        };
        let position: Vec3 = points.iter().zip(corners).map(|(&point, (_, share))| point * share).sum();
        // Without a skin, normals and tangents turn as their triangle has.
        let skins =
            corners.iter().map(|&(vertex, share)| Some(piece.skin_basis(vertex, posed.pose())? * share));
        let turn = skins.sum::<Option<Mat3A>>().map_or_else(
            || axes_of(points) * axes_of(at_rest).transpose(),
            |skin| (self.to_node.matrix3 * skin).into(),
        );
        let normal = blend(&|vertex| Some(self.normals.get(vertex)?.to_core().extend(0.0)));
        let normal = turn
            * normal.and_then(|normal| normal.truncate().try_normalize()).unwrap_or(axes_of(at_rest).z_axis);
        let tangent = floats(&self.tangents).unwrap_or(Vec4::new(1.0, 0.0, 0.0, 1.0));
        let uv_of = |vertex: usize| {
            self.present_uvs.as_ref().unwrap_or(&geometry.uvs).get(vertex).copied().unwrap_or_default()
        };
        let uvs = blend(&|vertex| {
            let second = self.second_uvs.get(vertex).unwrap_or_default();
            Some(uv_of(vertex).extend(second.x).extend(second.y))
        });
        let [u_slope, v_slope] = slopes(points, corners.map(|(vertex, _)| uv_of(vertex)));
        let color = blend(&|vertex| geometry.colors.get(vertex).copied()).unwrap_or(Vec4::ONE);
        let nearest = corners.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |&(vertex, _)| vertex);
        let instance = match &self.part.deformer {
            Deformer::Instances(instances) => {
                instances[(index - self.part.pieces.start) / self.part.looks.len()]
            }
            Deformer::Flat(tints) => Instance {
                color: tints[index - self.part.pieces.start].value,
                ..Instance::at(Affine3A::IDENTITY)
            },
            _ => Instance::at(Affine3A::IDENTITY),
        };
        let [first, second, third, fourth] =
            self.customs.each_ref().map(|array| floats(array).unwrap_or_default());
        let texels = [
            position.extend(nearest as f32),
            normal.normalize_or_zero().extend(instance.index as f32),
            (turn * tangent.truncate()).normalize_or_zero().extend(tangent.w.signum()),
            uvs.unwrap_or_default(),
            color * instance.color,
            instance.custom,
            first,
            second,
            third,
            fourth,
            u_slope.extend(0.0),
            v_slope.extend(0.0),
        ];
        (texels, [0, 1, 2].map(|row| Mat4::from(instance.transform).row(row)))
    }
}

/// A rotation whose x lies along a triangle's first side and whose z is its normal.
fn axes_of([a, b, c]: [Vec3; 3]) -> Mat3 {
    let normal = (c - a).cross(b - a).try_normalize();
    let axes = normal.zip((b - a).try_normalize());
    axes.map_or(Mat3::IDENTITY, |(normal, side)| Mat3::from_cols(side, normal.cross(side), normal))
}

/// The gradients of u and of v over a triangle.
fn slopes([a, b, c]: [Vec3; 3], uvs: [Vec2; 3]) -> [Vec3; 2] {
    let normal = (b - a).cross(c - a);
    let [second, third] =
        [(c - a).cross(normal), normal.cross(b - a)].map(|across| across / normal.length_squared());
    let slope = |axis: usize| second * (uvs[1] - uvs[0])[axis] + third * (uvs[2] - uvs[0])[axis];
    [0, 1].map(slope).map(|slope| if slope.is_finite() { slope } else { Vec3::ZERO })
}
