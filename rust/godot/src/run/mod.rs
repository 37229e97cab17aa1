//! Running effects: their clocks, what they do to their targets, and how they end.

mod beacons;
mod clock;
mod dot_style;
mod erosion;
mod handle;
mod leftover;
mod morph;
mod rehearsal;
mod stage;
mod subject;
mod surroundings;

pub use self::beacons::{Beacon, Signpost};
pub use self::clock::Drive;
pub use self::handle::{Handle, Status};
pub use self::stage::{Inheritance, Stage};
pub use self::subject::Aim;

/// Names one run for ever: the instance id of its controller.
pub type RunId = godot::obj::InstanceId;

/// What an effect needs after a step.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// Another step next frame.
    Steps,
    /// Only a look at its target before each frame is drawn.
    Watching,
    /// Nothing until it is woken.
    Sleep,
    /// To end, as it has run its course.
    Ending,
}

/// How long a cloud takes to ease in or out, where it would otherwise pop.
const EASING_SECONDS: f32 = 0.25;
/// The share of its duration after which an effect waits for its dots, so that a slow machine shows them too.
const LATEST_JOINING: f32 = 0.5;
