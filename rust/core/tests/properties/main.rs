//! Properties of the core, over generated inputs. They are seeded; `PROPTEST_CASES` runs more.

mod allocations;
mod budget;
mod chunks;
mod field;
mod fit;
mod fixtures;
mod flights;
mod fracture;
mod hits;
mod level;
mod phases;
mod poses;
mod sampling;
mod sheets;
mod splicing;
mod spot_queries;
mod swarms;
mod thinning;
mod threads;
mod tiles;
mod volumes;

use proptest::test_runner::{Config, RngSeed};

fn config() -> Config {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(64);
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
