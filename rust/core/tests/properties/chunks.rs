use std::sync::Arc;

use dissolve_core::body::{Body, Piece, Pose, Rig};
use dissolve_core::chunks::{Chunk, MAX_CHUNKS, pivots, split};
use dissolve_core::geometry::{Geometry, Topology};
use dissolve_core::sampling::Probes;
use glam::{Affine3A, Vec3, vec3};
use proptest::prelude::*;

use crate::fixtures::{copies, posed, vector};

fn cube() -> Geometry {
    Geometry::shell(Vec3::ZERO, Vec3::ONE)
}

fn chunks_of(body: &Body) -> Vec<Chunk> {
    split(body, &Probes::new(body))
}

/// A strip of `bones` unit squares, each weighted to a bone of its own.
fn skinned_strip(bones: usize) -> Body {
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let positions = (0..bones).flat_map(|bone| corners.map(|[x, y]| vec3(x + bone as f32, y, 0.0))).collect();
    let influences =
        (0..6 * bones).map(|vertex| [((vertex / 6) as u16, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]).collect();
    let rigid = posed(Geometry { influences, ..Geometry::new(positions, &[], Topology::Triangles) });
    let rest = Pose { joints: vec![Affine3A::IDENTITY; bones], ..rigid.pose().clone() };
    Body::new(vec![Piece { rig: Rig::Skinned(bones), ..rigid.body().pieces[0].clone() }], rest)
}

#[test]
fn past_the_limit_the_largest_parts_are_kept() {
    let row = copies(cube(), MAX_CHUNKS + 10);
    let (mut pieces, last) = (row.body().pieces.clone(), MAX_CHUNKS + 9);
    pieces[last].geometry = Arc::new(Geometry::shell(Vec3::ZERO, Vec3::splat(5.0)));
    let body = Body::new(pieces, row.body().rest.clone());
    let covered = Chunk::covered_parts(&chunks_of(&body), &body);
    assert!(covered[last] && covered.iter().filter(|&&is_covered| is_covered).count() == MAX_CHUNKS);
}

#[test]
fn a_hidden_part_gives_no_chunk() {
    let row = copies(cube(), 3);
    let mut rest = row.body().rest.clone();
    rest.parts[1].hidden = true;
    let body = Body::new(row.body().pieces.clone(), rest);
    assert_eq!(Chunk::covered_parts(&chunks_of(&body), &body), [true, false, true]);
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn each_part_is_one_chunk_with_its_pivot_on_it(count in 1_usize..40) {
        let row = copies(cube(), count);
        let chunks = chunks_of(row.body());
        prop_assert_eq!(Chunk::covered_parts(&chunks, row.body()), vec![true; count]);
        prop_assert_eq!(chunks.len(), count);
        for (chunk, pivot) in chunks.iter().zip(pivots(&chunks).positions(&row)) {
            let inside = pivot - Vec3::X * 2.0 * chunk.part(row.body()) as f32;
            prop_assert!(((inside - 0.5).abs().max_element() - 0.5).abs() < 1e-4);
        }
    }

    #[test]
    fn a_skin_breaks_up_by_bone_and_freezes_in_its_pose(moves in prop::collection::vec(vector(-3.0..3.0), 1..12)) {
        let body = skinned_strip(moves.len());
        let pose = Pose { joints: moves.iter().copied().map(Affine3A::from_translation).collect(), ..body.rest.clone() };
        let chunks = chunks_of(&body);
        prop_assert_eq!((chunks.len(), Chunk::covered_parts(&chunks, &body)), (moves.len(), vec![true]));
        for chunk in &chunks {
            let (triangles, piece) = (&chunk.triangles[0].1, &body.pieces[0]);
            let (vertices, indices) = Chunk::compact(triangles);
            prop_assert!(indices.iter().map(|&index| &vertices[index as usize]).eq(triangles.as_flattened()));
            for (&vertex, frozen) in vertices.iter().zip(chunk.freeze(piece, &vertices, &pose)) {
                prop_assert_eq!(vertex as usize / 6, chunk.joint);
                prop_assert!(frozen.distance(piece.geometry.positions[vertex as usize]) < 1e-4);
            }
        }
    }
}
