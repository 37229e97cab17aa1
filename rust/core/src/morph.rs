//! Which dot of a morph goes where, and when.

use glam::Vec3;

/// The shortest flight, as a share of the morph.
const SHORTEST_FLIGHT: f32 = 0.05;

/// A destination index for each source, by rank in (y, x, z) order.
///
/// With more destinations the ranks spread over them; with fewer they wrap. Empty without destinations.
pub fn pair_points(source: &[Vec3], destination: &[Vec3]) -> Vec<u32> {
    if destination.is_empty() {
        return Vec::new();
    }
    let arrivals = bottom_up(destination);
    let mut pairs = vec![0; source.len()];
    for (rank, index) in bottom_up(source).into_iter().enumerate() {
        let spread = (rank as u64 * destination.len() as u64 / source.len() as u64) as usize;
        pairs[index as usize] =
            arrivals[if destination.len() > source.len() { spread } else { rank % destination.len() }];
    }
    pairs
}

/// Source and destination indices for as many flights as the larger cloud has points.
///
/// The smaller cloud is repeated evenly first, so that every point of both is used.
pub fn pair_clouds(source: &[Vec3], destination: &[Vec3]) -> Vec<[u32; 2]> {
    if source.is_empty() || destination.is_empty() {
        return Vec::new();
    }
    let count = source.len().max(destination.len()) as u64;
    let original = |cloud: &[Vec3], copy: u64| (copy * cloud.len() as u64 / count) as u32;
    let repeated =
        |cloud: &[Vec3]| (0..count).map(|copy| cloud[original(cloud, copy) as usize]).collect::<Vec<_>>();
    (pair_points(&repeated(source), &repeated(destination)).into_iter().zip(0..))
        .map(|(arrival, departure)| [original(source, departure), original(destination, arrival.into())])
        .collect()
}

/// Rearranges the bits of a float to sort as its value does, or back again.
pub(crate) fn sortable(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

fn bottom_up(points: &[Vec3]) -> Vec<u32> {
    // Adding 0 turns -0 into 0.
    let digit = |value: f32| (sortable(bytemuck::cast(value + 0.0)) ^ i32::MIN).cast_unsigned();
    let mut ranked: Vec<u128> = (points.iter().zip(0..))
        .map(|(point, index)| [digit(point.y), digit(point.x), digit(point.z), index])
        .map(|digits| digits.into_iter().fold(0, |key, digit| key << 32 | u128::from(digit)))
        .collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|key| key as u32).collect()
}

/// How far one dot has flown, from 0 to 1. Low keys leave first, and all have landed at progress 1.
pub fn morph_alpha(progress: f32, key: f32, stagger: f32) -> f32 {
    let key = key.clamp(0.0, 1.0);
    let (launch, landing) = Schedule::staggered(stagger).window(key, key);
    ((progress - launch) / (landing - launch)).clamp(0.0, 1.0)
}

/// The stretches of a morph in which dots leave and land.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    launches: f32,
    landings: f32,
    follows_surfaces: bool,
}

impl Schedule {
    /// Every flight is equally long.
    pub fn staggered(stagger: f32) -> Self {
        let span = stagger.clamp(0.0, 1.0 - SHORTEST_FLIGHT);
        Self { launches: span, landings: span, follows_surfaces: false }
    }

    /// Each dot leaves as the source opens under it and lands as the destination closes under it.
    pub fn between_surfaces(stagger: f32) -> Self {
        let launches = stagger.clamp(SHORTEST_FLIGHT, 1.0 - 2.0 * SHORTEST_FLIGHT);
        Self { launches, landings: launches.min(1.0 - SHORTEST_FLIGHT - launches), follows_surfaces: true }
    }

    /// The progress at which a dot leaves and at which it lands, given its rank at each end.
    pub fn window(&self, source_rank: f32, destination_rank: f32) -> (f32, f32) {
        let lead = if self.follows_surfaces { destination_rank } else { 1.0 - source_rank };
        (source_rank * self.launches, 1.0 - lead * self.landings)
    }

    /// The shares of the source and of the destination that are gone.
    pub fn gone(&self, progress: f32) -> [f32; 2] {
        [progress / self.launches.max(1e-6), (1.0 - progress) / self.landings.max(1e-6)]
            .map(|share| share.min(1.0))
    }
}
