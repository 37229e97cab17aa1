use dissolve_core::dots::{Bounds, Floor, Forces, Lifetime, Motion, Wind};
use dissolve_core::level::{Area, Colliders, Ground, Survey};
use glam::{Vec3, vec3};
use proptest::prelude::*;

use crate::fixtures::{WIND, motion, vector};
use crate::swarms::Rig;

/// Around the rig's unit box, which stands on -0.5.
const AREA: Area = Area { centre: Vec3::ZERO, half_size: Vec3::splat(0.5), reach: 5.0 };

/// Boxes over a plane.
#[derive(Default)]
struct Level {
    boxes: Vec<Bounds>,
    /// Its height at the origin, and its rise along x.
    plane: Option<(f32, f32)>,
    queries: usize,
}

impl Colliders for Level {
    fn ground(&mut self, point: Vec3, depth: f32) -> Ground {
        self.queries += 1;
        let is_under = |solid: &&Bounds| {
            solid.with(Bounds::around([point.with_y(solid.min.y)])) == **solid && solid.min.y < point.y
        };
        let tops = self.boxes.iter().filter(is_under).map(|solid| (solid.max.y, Vec3::Y));
        let plane =
            self.plane.map(|(height, rise)| (height + rise * point.x, vec3(-rise, 1.0, 0.0).normalize()));
        match tops.chain(plane).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((height, _)) if height > point.y => Ground::Wall,
            Some((height, normal)) if height >= point.y - depth => Ground::Surface(height, normal),
            _ => Ground::Void,
        }
    }

    fn overlaps(&mut self, bounds: Bounds) -> bool {
        self.queries += 1;
        self.boxes.iter().any(|solid| solid.min.cmplt(bounds.max).all() && bounds.min.cmplt(solid.max).all())
    }
}

impl Level {
    /// Where the rig's dots are after falling for four seconds.
    fn drop_dots(&mut self, velocity: Vec3, delta: f32) -> Vec<Vec3> {
        let mut survey = Survey::new(AREA);
        while !survey.is_finished() {
            let before = self.queries;
            survey.advance(self);
            assert!(self.queries - before <= 5);
        }
        let floor = Floor { centre: Vec3::ZERO, bounce: 0.2, pile: 0.0, radius: 1.0, above_level: Some(0.0) };
        let motion = Motion {
            wind: Wind { scatter_speed: 0.0, drift: Vec3::ZERO, ..WIND },
            forces: Forces {
                gravity: Vec3::NEG_Y * 9.8,
                launch_velocity: velocity,
                floor: Some(floor),
                ..Forces::default()
            },
            lifetime: Lifetime { longest: 99.0, spread: 0.0 },
            level: Some(&survey.heightmap),
            ..motion()
        };
        let mut rig = Rig::new(1);
        (0..(4.0 / delta) as usize).for_each(|_| _ = rig.step(delta, 1.0, &motion));
        rig.out.iter().filter(|dot| dot.size > 0.0).map(|dot| dot.position.into()).collect()
    }

    fn clearance(&mut self, point: Vec3) -> f32 {
        match self.ground(point.with_y(100.0), 1e4) {
            Ground::Surface(height, _) => point.y - height,
            _ => f32::INFINITY,
        }
    }
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn dots_come_to_rest_on_stairs_and_beside_ledges(
        tread in 0.25_f32..0.6,
        rise in 0.1_f32..0.3,
        velocity in vector(-2.0..2.0),
        delta in prop::sample::select(vec![1.0 / 30.0, 1.0 / 60.0, 1.0 / 240.0]),
    ) {
        let step = |index: u8| Bounds {
            min: vec3(-2.0, -9.0, -0.8),
            max: vec3(0.3 + f32::from(index) * tread, -0.5 - f32::from(index) * rise, 0.4),
        };
        let mut level = Level { boxes: (0..5).map(step).collect(), plane: Some((-2.0, 0.0)), queries: 0 };
        let dots = level.drop_dots(velocity, delta);
        let astray: Vec<_> = dots.iter().filter(|&&dot| level.clearance(dot).abs() > 0.02).collect();
        prop_assert!(dots.len() > 300 && astray.len() * 100 < dots.len(), "{astray:?} are astray");
    }

    #[test]
    fn no_dot_passes_a_thin_wall(at in 0.7_f32..2.0, speed in 2.0_f32..6.0) {
        let wall = Bounds { min: vec3(at, -1.0, -9.0), max: vec3(at + 0.001, 3.0, 9.0) };
        let mut level = Level { boxes: vec![wall], plane: Some((-0.5, 0.0)), queries: 0 };
        let dots = level.drop_dots(vec3(speed, 1.0, 0.0), 1.0 / 30.0);
        prop_assert!(dots.iter().all(|dot| dot.x < at && (dot.y + 0.5).abs() < 0.01));
    }
}

#[test]
fn dots_run_down_a_steep_slope_and_stay_on_a_gentle_one() {
    let mean_x = |rise: f32| {
        let dots = Level { plane: Some((-1.0, rise)), ..Level::default() }.drop_dots(Vec3::ZERO, 1.0 / 60.0);
        dots.iter().map(|dot| dot.x).sum::<f32>() / dots.len() as f32
    };
    assert!(mean_x(0.7) < -3.0 && mean_x(0.15).abs() < 0.2);
}

#[test]
fn the_targets_floor_serves_only_where_nothing_is_under_it() {
    assert!(Level::default().drop_dots(Vec3::X, 1.0 / 60.0).iter().all(|dot| (dot.y + 0.5).abs() < 1e-4));
    let island = Bounds { min: vec3(-0.3, -1.0, -0.3), max: vec3(0.3, -0.5, 0.3) };
    let dots = Level { boxes: vec![island], ..Level::default() }.drop_dots(Vec3::ZERO, 1.0 / 60.0);
    let is_astray = |dot: &&Vec3| dot.y > -20.0 && dot.abs().with_y(0.0).max_element() > 0.3;
    assert_eq!(dots.iter().find(is_astray), None);
    assert!(dots.iter().any(|dot| dot.y > -0.51));
}

#[test]
fn flat_ground_takes_few_queries() {
    let mut level = Level { plane: Some((-0.5, 0.0)), ..Level::default() };
    level.drop_dots(Vec3::ZERO, 1.0);
    assert!(level.queries < 200, "{}", level.queries);
}
