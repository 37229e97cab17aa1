//! The pure helpers: the sim's own mathematics, for scripts.

use dissolve_core::budget::MAX_POINTS;
use dissolve_core::dots::Wind;
use dissolve_core::morph;
use dissolve_core::sampling::{self, Request, Shape};
use glam::Vec3;
use godot::prelude::*;

use super::DissolveSim;
use crate::engine::convert::{ToCore, ToEngine, color};
use crate::engine::report;
use crate::runtime;

const FINEST: f64 = 1e-4;

/// Reports the first argument that is not finite.
fn are_finite(helper: &str, arguments: &[(&str, bool)]) -> bool {
    let bad = arguments.iter().find(|(_, is_finite)| !is_finite);
    bad.inspect(|(name, _)| {
        report::error(format!("{helper} was given a {name} that is not finite, so its result is empty."))
    })
    .is_none()
}

fn points(array: &PackedVector3Array) -> impl Iterator<Item = Vec3> {
    array.as_slice().iter().map(|point| point.to_core())
}

fn packed(points: impl IntoIterator<Item = Vec3>) -> PackedVector3Array {
    points.into_iter().map(Vec3::to_engine).collect::<Vec<_>>().into()
}

fn cloud(positions: PackedVector3Array, colors: Vec<Color>) -> VarDictionary {
    vdict! { "positions" => &positions, "colors" => &PackedColorArray::from(colors) }
}

fn count(max_points: i64) -> usize {
    max_points.clamp(0, MAX_POINTS as i64) as usize
}

/// The points of a lattice, or none if an argument is bad.
fn lattice(
    helper: &str,
    (transform, size, dot_size): (Transform3D, Vector3, f64),
    fill: impl FnOnce(f32) -> Vec<Vec3>,
) -> PackedVector3Array {
    let checks = [
        ("transform", transform.is_finite()),
        ("size", size.is_finite()),
        ("dot_size", dot_size.is_finite()),
    ];
    if are_finite(helper, &checks) {
        packed(fill(dot_size.clamp(FINEST, 1e9) as f32))
    } else {
        PackedVector3Array::new()
    }
}

#[godot_api(secondary)]
impl DissolveSim {
    /// The velocity of the field that carries loose dots, at one place and time. The same arguments always give the
    /// same result. Each dot reads it a little to one side of its own place, so that neighbours part.
    ///
    /// ```gdscript
    /// $Hero.position += DissolveSim.noise_velocity($Hero.position, 0.5, 0.29, 3.9, Vector3.UP) / 60.0
    /// ```
    #[func]
    fn noise_velocity(
        position: Vector3,
        seconds: f32,
        field_scale: f32,
        scatter_speed: f32,
        drift: Vector3,
    ) -> Vector3 {
        let numbers = [("time", seconds), ("field_scale", field_scale), ("scatter_speed", scatter_speed)];
        let [a, b, c] = numbers.map(|(name, number)| (name, number.is_finite()));
        if !are_finite(
            "noise_velocity",
            &[("position", position.is_finite()), a, b, c, ("drift", drift.is_finite())],
        ) {
            return Vector3::ZERO;
        }
        let velocity = Wind { field_scale, scatter_speed, drift: drift.to_core(), is_curl: false }
            .velocity(position.to_core(), seconds);
        if velocity.is_finite() { velocity.to_engine() } else { drift }
    }

    /// One point for each voxel of side `dot_size`, at its centre, with the colour of the first point in it (white if
    /// `colors` has none). The result has the keys `positions` and `colors`.
    ///
    /// ```gdscript
    /// var voxels := DissolveSim.snap([Vector3.ZERO, Vector3(0.1, 0, 0)], [Color.RED, Color.BLUE], 0.5)
    /// print(voxels.positions, voxels.colors)
    /// ```
    #[func]
    fn snap(positions: PackedVector3Array, colors: PackedColorArray, dot_size: f64) -> VarDictionary {
        let checks =
            [("position", points(&positions).all(Vec3::is_finite)), ("dot_size", dot_size.is_finite())];
        let voxels = if are_finite("snap", &checks) {
            sampling::snap(points(&positions), dot_size.clamp(FINEST, 1e9) as f32)
        } else {
            Vec::new()
        };
        let colors = colors.as_slice();
        let colors =
            voxels.iter().map(|(first, _)| colors.get(*first).copied().unwrap_or(Color::WHITE)).collect();
        cloud(packed(voxels.into_iter().map(|(_, centre)| centre)), colors)
    }

    /// An index into `destination` for each point of `source`, by rank in (y, x, z) order. With more destinations
    /// the ranks spread over them; with fewer they wrap, and all are used. Empty if there are no destinations.
    ///
    /// ```gdscript
    /// print(DissolveSim.pair_points([Vector3.UP, Vector3.DOWN], [Vector3.ZERO, Vector3.ONE]))
    /// ```
    #[func]
    fn pair_points(source: PackedVector3Array, destination: PackedVector3Array) -> PackedInt32Array {
        if !are_finite(
            "pair_points",
            &[("point", points(&source).chain(points(&destination)).all(Vec3::is_finite))],
        ) {
            return PackedInt32Array::new();
        }
        let pairs = morph::pair_points(
            &points(&source).collect::<Vec<_>>(),
            &points(&destination).collect::<Vec<_>>(),
        );
        bytemuck::cast_slice::<u32, i32>(&pairs).into()
    }

    /// How far one dot of a morph has flown, from 0 to 1. Low keys leave first, and all have landed at progress 1.
    ///
    /// ```gdscript
    /// print(DissolveSim.morph_alpha(0.5, 0.2, 0.35))
    /// ```
    #[func]
    fn morph_alpha(progress: f32, key: f32, stagger: f32) -> f32 {
        let checks = [("progress", progress), ("key", key), ("stagger", stagger)]
            .map(|(name, number)| (name, number.is_finite()));
        if are_finite("morph_alpha", &checks) { morph::morph_alpha(progress, key, stagger) } else { 0.0 }
    }

    /// The centres of the outermost cells of a `shape` that fills `size`, placed by `transform`. The cells' side
    /// starts at `dot_size` and grows by half until at most `max_points` are left.
    ///
    /// ```gdscript
    /// var shell := DissolveSim.surface_points(Transform3D(), Vector3(4, 4, 4), DissolveSim.SHAPE_BOX, 1.0, 1000)
    /// print(shell.size())  # 56
    /// ```
    #[func]
    fn surface_points(
        transform: Transform3D,
        size: Vector3,
        shape: i64,
        dot_size: f64,
        max_points: i64,
    ) -> PackedVector3Array {
        let shape = match shape {
            ..=Self::SHAPE_BOX => Shape::Box,
            Self::SHAPE_SPHERE => Shape::Sphere,
            Self::SHAPE_CYLINDER.. => Shape::Cylinder,
        };
        let fill = |step| {
            sampling::surface_points(transform.to_core(), size.to_core(), shape, step, count(max_points))
        };
        lattice("surface_points", (transform, size, dot_size), fill)
    }

    /// The centres of all cells of a box, coarsened as in [method surface_points].
    ///
    /// ```gdscript
    /// print(DissolveSim.grid_points(Transform3D(), Vector3(4, 4, 4), 1.0, 1000).size())  # 64
    /// ```
    #[func]
    fn grid_points(
        transform: Transform3D,
        size: Vector3,
        dot_size: f64,
        max_points: i64,
    ) -> PackedVector3Array {
        let fill = |step| sampling::grid_points(transform.to_core(), size.to_core(), step, count(max_points));
        lattice("grid_points", (transform, size, dot_size), fill)
    }

    /// The voxels that would stand in for `target`, a [Node3D], in its present pose: their `positions` in the world
    /// and their sRGB `colors`. A `dot_size` of 0 is the finest that fits `max_points`. A [ShaderMaterial] gives its
    /// colours by being drawn, so with one this call draws an extra frame.
    ///
    /// ```gdscript
    /// var voxels := DissolveSim.sample($Statue, 0.0, 2000)
    /// print(voxels.positions.size())
    /// ```
    #[func]
    fn sample(target: Variant, dot_size: f64, max_points: i64) -> VarDictionary {
        let request = Request {
            dot_size: dot_size.clamp(0.0, 1e9) as f32,
            max_points: count(max_points),
            snapped: true,
        };
        let is_valid = are_finite("sample", &[("dot_size", dot_size.is_finite())]);
        let (positions, colors) =
            if is_valid { runtime::sample(&target, request) } else { Default::default() };
        let colors = colors.iter().map(|&srgb| color(Vec3::from(srgb.map(f32::from)) / 255.0)).collect();
        let positions = packed(positions);
        cloud(positions, colors)
    }
}
