//! One running effect: its clock, what it does to its targets, and its dots.

mod claims;
mod clock;
mod context;
mod cues;
mod effect;
mod erosion;
mod fading;
mod front;
mod gameplay;
mod handle;
mod hidden;
mod hits;
mod layers;
mod morph;
mod prewarm;
mod sharing;
mod subject;
mod surroundings;

pub use self::clock::Clock;
pub use self::context::{Context, Resources, Sim, SimBudget, SimLink, SimSettings};
pub use self::effect::{Effect, Run};
pub use self::erosion::{Erosion, InheritedDots};
pub use self::fading::Fading;
pub use self::front::{Aim, VolumeShape};
pub use self::handle::{Handle, RunId, Status, controller_of, is_dissolved};
pub use self::hidden::Hidden;
pub use self::hits::{SavedHit, Shot};
pub use self::layers::{BudgetUsage, FEWEST_VOXELS};
pub use self::morph::Morph;
pub use self::prewarm::Prewarm;
pub use self::sharing::Account;
pub use self::subject::Subject;

/// How long dots or an edge take to ease in or out, where they would otherwise pop.
const EASING_SECONDS: f32 = 0.25;
/// The share of its duration after which an effect waits for its dots, so that a slow machine shows them too.
const LATEST_JOINING: f32 = 0.5;
/// The seconds after which an effect that has had no room in the budget does without voxels, or a morph without dots.
const MAX_BUDGET_WAIT: f32 = 0.5;
