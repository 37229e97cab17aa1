use std::f32::consts::TAU;
use std::f64::consts::PI;

use dissolve_core::body::Pose;
use dissolve_core::field::{Field, FieldSettings, Pattern};
use dissolve_core::fracture::{Fracture, MAX_TRIANGLES, Refusal, Request};
use dissolve_core::geometry::{Geometry, Topology};
use dissolve_core::posed::Posed;
use dissolve_core::sampling::Probes;
use glam::{Affine3A, DVec3, Quat, Vec3, vec3};
use proptest::prelude::*;

use crate::fixtures::{copies, cuboid, posed, soup, vector};

/// With a seam both ways round, as a real mesh has for its UVs.
fn torus(rings: u32, sides: u32, thickness: f32) -> Geometry {
    let vertex = |index: u32| {
        let (around, across) =
            ((index / (sides + 1)) as f32 / rings as f32, (index % (sides + 1)) as f32 / sides as f32);
        let tube = vec3(1.0 + thickness * (across * TAU).cos(), thickness * (across * TAU).sin(), 0.0);
        Quat::from_rotation_y(around * TAU) * tube
    };
    let quad =
        |index: u32| [0, 1, sides + 1, 1, sides + 2, sides + 1].map(|step| index + index / sides + step);
    let indices: Vec<u32> = (0..rings * sides).flat_map(quad).collect();
    Geometry::new((0..(rings + 1) * (sides + 1)).map(vertex).collect(), &indices, Topology::Triangles)
}

fn joined(mut first: Geometry, second: &Geometry, is_inverted: bool) -> Geometry {
    let offset = first.positions.len() as u32;
    let turned =
        |&[a, b, c]: &[u32; 3]| if is_inverted { [a, c, b] } else { [a, b, c] }.map(|corner| corner + offset);
    first.triangles.extend(second.triangles.iter().map(turned));
    first.positions.extend(&second.positions);
    first
}

fn cube(half: f32) -> Geometry {
    Geometry::shell(Vec3::splat(-half), Vec3::splat(half))
}

fn closed_mesh() -> impl Strategy<Value = Posed> {
    let shapes = prop_oneof![
        vector(0.02..2.0).prop_map(|size| Geometry::shell(-size, size)),
        (3..40_u32, 3..20_u32, 0.05_f32..0.8)
            .prop_map(|(rings, sides, thickness)| torus(rings, sides, thickness)),
        (0.05_f32..0.95).prop_map(|cavity| joined(cube(1.0), &cube(cavity), true)),
        (0.5_f32..1.2).prop_map(|half| joined(torus(24, 12, 0.3), &cube(half), false)),
    ];
    (shapes, vector(-3.0..3.0), any::<bool>(), -2.0_f32..2.0).prop_map(|(shape, turn, is_mirrored, size)| {
        let (mut posed, scale) =
            (posed(shape), vec3(if is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0) * 10_f32.powf(size));
        let joint =
            Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(turn), Vec3::ZERO);
        posed.swap_pose(&mut Pose { joints: vec![joint], ..posed.pose().clone() });
        posed
    })
}

fn request() -> impl Strategy<Value = Request> {
    (1..80_usize, prop::option::of(vector(-1.0..1.0)), vector(0.3..4.0), any::<u64>())
        .prop_map(|(count, focus, stretch, seed)| Request { count, focus, stretch, seed })
}

fn plain(count: usize) -> Request {
    Request { count, focus: None, stretch: Vec3::ONE, seed: 1 }
}

fn cut(posed: &Posed, request: Request) -> Result<Fracture, Refusal> {
    let (body, parts) = (posed.body(), vec![true; posed.pose().parts.len()]);
    Fracture::new(body, posed.pose(), &parts, &Probes::new(body).sites, request, &|| false)
}

type Triangle = [DVec3; 3];

/// Anticlockwise, from a piece's front face.
fn outward([a, b, c]: [Vec3; 3], posed: &Posed) -> Triangle {
    if posed.pose().joints[0].matrix3.determinant() < 0.0 { [a, b, c] } else { [a, c, b] }.map(Vec3::as_dvec3)
}

fn original(posed: &Posed) -> Vec<Triangle> {
    let piece = &posed.body().pieces[0];
    let corners =
        |corners: &[u32; 3]| corners.map(|corner| piece.vertex(corner as usize, posed.pose()).into());
    piece.geometry.triangles.iter().map(|triangle| outward(corners(triangle), posed)).collect()
}

/// For each shard, its share of the surface and its caps.
fn triangles_of(fracture: &Fracture, posed: &Posed) -> Vec<[Vec<Triangle>; 2]> {
    let mut shards = vec![[Vec::new(), Vec::new()]; fracture.shards.len()];
    for patch in &fracture.surfaces {
        for corners in patch.indices.as_chunks::<3>().0 {
            let vertices = corners.map(|corner| patch.vertices[corner as usize]);
            let points = vertices
                .map(|at| at.blend(posed.body().pieces[at.piece as usize].posed(&fracture.pose)).into());
            shards[vertices[0].shard as usize][0].push(outward(points, posed));
        }
    }
    for patch in &fracture.caps {
        for &[a, b, c] in patch.indices.as_chunks::<3>().0 {
            let vertices = [a, c, b].map(|corner| patch.vertices[corner as usize]);
            shards[vertices[0].shard as usize][1].push(vertices.map(|vertex| vertex.position.as_dvec3()));
        }
    }
    shards
}

fn area<'a>(triangles: impl IntoIterator<Item = &'a Triangle>) -> f64 {
    triangles.into_iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

fn volume<'a>(triangles: impl IntoIterator<Item = &'a Triangle>) -> f64 {
    triangles.into_iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
}

/// How often a surface wraps around `point`. Only for a closed one is that a whole number everywhere.
fn winding<'a>(triangles: impl IntoIterator<Item = &'a Triangle>, point: DVec3) -> f64 {
    let solid_angle = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| (corner - point).normalize());
        2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    triangles.into_iter().map(solid_angle).sum::<f64>() / (4.0 * PI)
}

/// Whether they do not all lie in one plane.
fn is_solid(points: &[Vec3]) -> bool {
    let edges = || points.iter().map(|point| (point - points[0]).as_dvec3().normalize_or_zero());
    edges().any(|a| edges().any(|b| edges().any(|c| a.cross(b).dot(c) > 1e-3)))
}

fn is_sound(fracture: &Fracture, posed: &Posed) -> bool {
    let (triangles, shards) = (triangles_of(fracture, posed), &fracture.shards);
    triangles.iter().flatten().flatten().flatten().all(|corner| corner.is_finite())
        && fracture.pivots.nudges.iter().all(|nudge| nudge.is_finite())
        && shards.iter().all(|shard| shard.centre.is_finite() && shard.radius > 0.0 && is_solid(&shard.hull))
        && shards.iter().flat_map(|shard| &shard.hull).all(|point| point.is_finite())
}

/// Few places, so that triangles share edges, repeat, cross and collapse.
fn degenerate_soup() -> impl Strategy<Value = Posed> {
    let coordinate = || prop::sample::select(vec![0.0, 0.0, 1.0, 1.0, 1.0, -1.0, 0.5, 1e-12, 1e9, f32::NAN]);
    let positions =
        prop::collection::vec([coordinate(), coordinate(), coordinate()].prop_map(Vec3::from), 1..10);
    (positions, prop::collection::vec(0..10_u32, 3..150))
        .prop_map(|(positions, indices)| posed(Geometry::new(positions, &indices, Topology::Triangles)))
}

/// Closed as its edges go, but passing through itself.
fn crumpled_mesh() -> impl Strategy<Value = Posed> {
    prop::collection::vec(vector(-0.9..0.9), 48).prop_map(|offsets| {
        let mut shape = torus(8, 6, 0.4);
        for (index, position) in shape.positions.iter_mut().enumerate() {
            *position += offsets[index / 7 % 8 * 6 + index % 7 % 6];
        }
        posed(shape)
    })
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn shards_of_a_closed_mesh_are_closed_and_add_up_to_it(mesh in closed_mesh(), request in request()) {
        let (fracture, whole) = (cut(&mesh, request).unwrap(), original(&mesh));
        let shards = triangles_of(&fracture, &mesh);
        prop_assert!(volume(&whole) > 0.0);
        prop_assert!((volume(shards.iter().flatten().flatten()) / volume(&whole) - 1.0).abs() < 0.01);
        prop_assert!((area(shards.iter().flat_map(|[surface, _]| surface)) / area(&whole) - 1.0).abs() < 1e-3);
        for (triangles, shard) in shards.iter().zip(&fracture.shards) {
            prop_assert!(volume(triangles.iter().flatten()) > -1e-4 * volume(&whole));
            for offset in [vec3(0.31, 0.47, 0.23), vec3(-0.53, 0.11, -0.37), vec3(0.07, -0.89, 0.41)] {
                let turns = winding(triangles.iter().flatten(), (shard.centre + offset * shard.radius).as_dvec3());
                prop_assert!((turns - turns.round()).abs() < 2e-3, "it wraps {turns} times");
            }
        }
    }

    #[test]
    fn loose_triangles_break_as_shells_with_all_their_area(mesh in soup(), request in request()) {
        let fracture = cut(&mesh, request).unwrap();
        prop_assert!(fracture.caps.is_empty() && is_sound(&fracture, &mesh));
        let kept = area(triangles_of(&fracture, &mesh).iter().flatten().flatten()) / area(&original(&mesh));
        prop_assert!((kept - 1.0).abs() < 0.01, "{kept} of the area is kept");
    }

    #[test]
    fn any_triangles_give_finite_shards_of_a_bounded_size(
        mesh in prop_oneof![degenerate_soup(), crumpled_mesh()],
        request in request(),
    ) {
        if let Ok(fracture) = cut(&mesh, request) {
            prop_assert!(is_sound(&fracture, &mesh));
            prop_assert!(fracture.shards.len() <= 4 * request.count);
            let triangles = triangles_of(&fracture, &mesh).iter().flatten().map(Vec::len).sum::<usize>();
            prop_assert!(triangles <= 40 * request.count * original(&mesh).len());
        }
    }
}

#[test]
fn there_are_about_as_many_shards_as_were_asked_for() {
    for mesh in [cuboid(Vec3::ONE), cuboid(vec3(2.0, 2.0, 0.02)), posed(torus(64, 32, 0.3))] {
        for count in [1, 8, 64, 512] {
            let made = cut(&mesh, plain(count)).unwrap().shards.len() as f32;
            assert!((made / count as f32 - 1.0).abs() <= 0.2, "{made} for {count}");
        }
    }
}

#[test]
fn a_seam_is_closed_however_its_mesh_is_turned() {
    for step in 0..200 {
        let mut mesh = posed(torus(12, 6, 0.3));
        let joint = Affine3A::from_quat(Quat::from_scaled_axis(vec3(0.3, 0.7, 0.2) * step as f32));
        mesh.swap_pose(&mut Pose { joints: vec![joint], ..mesh.pose().clone() });
        assert!(!cut(&mesh, plain(4)).unwrap().caps.is_empty(), "at step {step}");
    }
}

#[test]
fn open_and_doubled_meshes_get_no_caps() {
    let mut open = cube(1.0);
    open.triangles.pop();
    for shape in [open, joined(cube(1.0), &cube(1.0), false), joined(cube(1.0), &cube(1.0), true)] {
        let mesh = posed(shape);
        let fracture = cut(&mesh, plain(20)).unwrap();
        let kept = area(triangles_of(&fracture, &mesh).iter().flatten().flatten());
        assert!(fracture.caps.is_empty() && (kept / area(&original(&mesh)) - 1.0).abs() < 1e-3);
    }
}

#[test]
fn shards_are_smaller_near_the_focus_and_longer_along_the_stretch() {
    let (pane, focus) = (cuboid(vec3(2.0, 2.0, 0.02)), vec3(0.5, 0.5, 0.0));
    let shards = cut(&pane, Request { focus: Some(focus), ..plain(80) }).unwrap().shards;
    let mean_radius = |is_near: bool| {
        let radii = shards
            .iter()
            .filter(|shard| (shard.centre.distance(focus) < 0.5) == is_near)
            .map(|shard| shard.radius);
        radii.clone().sum::<f32>() / radii.count() as f32
    };
    assert!(mean_radius(true) < 0.6 * mean_radius(false));

    let splinters = cut(&pane, Request { stretch: vec3(1.0, 6.0, 1.0), ..plain(80) }).unwrap().shards;
    let reach: Vec3 = splinters.iter().flat_map(|shard| &shard.hull).map(|point| point.abs()).sum();
    assert!(reach.y > 3.0 * reach.x);
}

#[test]
fn things_that_are_apart_never_share_a_shard() {
    let fracture = cut(&copies(cube(0.3), 3), plain(1)).unwrap();
    assert_eq!(
        fracture.shards.iter().map(|shard| shard.joint).collect::<std::collections::BTreeSet<_>>().len(),
        3
    );
    assert!(fracture.shards.iter().all(|shard| shard.radius < 0.7));
}

#[test]
fn shards_leave_in_the_order_of_the_field_as_progress_covers_their_area() {
    let pane = cuboid(vec3(4.0, 1.0, 0.02));
    let settings = FieldSettings {
        pattern: Pattern::Axis(Vec3::X),
        roughness: 0.0,
        noise_scale: 1.0,
        noise_transform: Affine3A::IDENTITY,
        world_space: false,
        invert: false,
        seed: 1,
    };
    let (fracture, field) =
        (cut(&pane, plain(100)).unwrap(), Field::new(settings, &Probes::new(pane.body()), &pane));
    for (shard, rank) in fracture.shards.iter().zip(fracture.ranks(&field, &pane)) {
        assert!((0.05..1.0).contains(&rank) && (rank - (shard.centre.x + 2.0) / 4.0).abs() < 0.08, "{rank}");
    }
}

#[test]
fn too_many_triangles_are_refused() {
    assert_eq!(
        cut(&copies(torus(100, 100, 0.3), MAX_TRIANGLES / 20_000 + 1), plain(8)).err(),
        Some(Refusal::TooDense)
    );
}
