//! One surface of a mesh, as the CPU needs it.

use glam::{Vec2, Vec3, Vec4};

/// A surface's arrays. Those that it lacks are empty; the others have an entry for each vertex.
#[derive(Debug, Default, PartialEq)]
pub struct Geometry {
    /// Vertices in the mesh's own space.
    pub positions: Vec<Vec3>,
    /// Clockwise corners. A vertex of a line or point mesh is a triangle with three equal corners.
    pub triangles: Vec<[u32; 3]>,
    /// The first UV set.
    pub uvs: Vec<Vec2>,
    /// Vertex colours, as stored.
    pub colors: Vec<Vec4>,
    /// Binds and their weights, in fours. Each vertex has one four, or each has two.
    pub influences: Vec<[(u16, f32); 4]>,
    /// How far each blend shape moves each vertex at full weight.
    pub blend_shapes: Vec<Vec<Vec3>>,
}

/// How indices join into shapes.
#[derive(Clone, Copy, Debug)]
pub enum Topology {
    /// Three indices to a triangle.
    Triangles,
    /// Each index makes a triangle with the two before it.
    Strip,
    /// Points or lines, which have no area.
    Vertices,
}

impl Geometry {
    /// Joins `positions` by `indices`, or in order where there are none. Broken triangles are left out.
    pub fn new(positions: Vec<Vec3>, indices: &[u32], topology: Topology) -> Self {
        let in_order: Vec<u32> =
            if indices.is_empty() { (0..positions.len() as u32).collect() } else { vec![] };
        let indices = if indices.is_empty() { &in_order } else { indices };
        let mut triangles: Vec<[u32; 3]> = match topology {
            Topology::Triangles => indices.as_chunks().0.to_vec(),
            Topology::Strip => (indices.windows(3).enumerate())
                .map(|(place, run)| [run[place % 2], run[1 - place % 2], run[2]])
                .collect(),
            Topology::Vertices => (0..positions.len() as u32).map(|vertex| [vertex; 3]).collect(),
        };
        let usable =
            |&corner: &u32| positions.get(corner as usize).is_some_and(|position| position.is_finite());
        triangles.retain(|corners| corners.iter().all(usable));
        Self { positions, triangles, ..Self::default() }
    }

    /// The shell of a box, which stands in for a mesh that cannot be read.
    pub fn shell(min: Vec3, max: Vec3) -> Self {
        let corner =
            |bits: u32| Vec3::select(glam::bvec3(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min);
        let faces = [[0, 2, 6, 4], [1, 5, 7, 3], [0, 4, 5, 1], [2, 3, 7, 6], [0, 1, 3, 2], [4, 6, 7, 5]];
        let indices = faces.map(|[a, b, c, d]| [a, b, c, a, c, d]);
        Self::new((0..8).map(corner).collect(), indices.as_flattened(), Topology::Triangles)
    }

    /// The binds that move one vertex.
    #[inline]
    pub fn influences_of(&self, vertex: usize) -> &[(u16, f32)] {
        let fours = if self.influences.len() > self.positions.len() { 2 } else { 1 };
        self.influences[vertex * fours..][..fours].as_flattened()
    }

    /// Blends a per-vertex array across a triangle, or gives `None` where the surface lacks the array.
    pub fn blend<T>(&self, array: &[T], triangle: u32, weights: Vec3) -> Option<T>
    where
        T: Copy + std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
    {
        let [a, b, c] = self.triangles[triangle as usize].map(|corner| array.get(corner as usize).copied());
        Some(a? * weights.x + b? * weights.y + c? * weights.z)
    }
}
