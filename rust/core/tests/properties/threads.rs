use dissolve_core::crew::Crew;
use dissolve_core::dots::{BATCH, Batch, Instance, Swarm, Tick};
use dissolve_core::field::Ranking;
use glam::Vec3;

use crate::fixtures::{VOXELS, cuboid, motion, move_to, sampled};

/// What is drawn of each batch after some frames on a moving box.
fn drawn(is_heavy: bool) -> Vec<Vec<Instance>> {
    let (mut posed, crew) = (cuboid(Vec3::ONE), Crew::default());
    let sample = sampled(&posed, 0.0, 10 * BATCH);
    let ranks: Vec<f32> = sample.sites.iter().map(|site| site.rest.y * 0.9 + 0.5).collect();
    let mut batches = Swarm::batches(
        &sample,
        &Ranking { grains: ranks.clone(), ranks, orders: Vec::new() },
        true,
        1,
        VOXELS,
    );
    let mut drawn = vec![Vec::new(); batches.len()];
    for frame in 0..20 {
        let (delta, seconds) = (0.04, frame as f32 * 0.04);
        let tick =
            Tick { delta, seconds, from: seconds - delta, to: seconds, presence: 1.0, disturbed: false };
        move_to(&mut posed, Vec3::X * seconds);
        let step = |swarm: &mut Swarm| swarm.step(tick, &motion(), Some(&posed));
        crew.relay(&mut batches, is_heavy, step, |(index, swarm, _)| drawn[index].extend(swarm.instances()));
    }
    drawn
}

#[test]
fn helping_threads_change_no_dot() {
    let alone = drawn(false);
    assert!(alone.len() >= 8 && alone.iter().all(|frames| frames.iter().any(|dot| dot.size > 0.0)));
    assert!(alone == drawn(true));
}
