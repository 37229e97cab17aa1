//! The life of one running effect, as a state machine.

/// What moves an effect's progress.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drive {
    /// A timer, from 0 to 1.
    Forwards,
    /// A timer, from 1 to 0.
    Backwards,
    /// The caller.
    Manual,
    /// The caller, with dots held where a forward play would have them. This is how the editor scrubs.
    Frozen,
    /// A tween, which may be killed in any frame without a signal.
    Tween,
    /// Nothing: progress stays 0 while volumes cut the target.
    Volumes,
}

impl Drive {
    /// Whether progress follows time.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Forwards | Self::Backwards)
    }
}

/// What stays the same through an effect's life.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// What moves its progress.
    pub drive: Drive,
    /// How long it stays idle before it hibernates.
    pub hibernate_seconds: f32,
    /// Its cut exposes another material, which it must go on drawing after its end.
    pub reveals: bool,
}

/// What a step found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    /// The time that it covered.
    pub delta: f32,
    /// The timer has run out.
    pub has_arrived: bool,
    /// Progress is 0, every dot is home, and no volume is near.
    pub is_whole: bool,
    /// Time alone would change the picture, or some work is unfinished.
    pub is_busy: bool,
    /// The target's pose has changed.
    pub has_moved: bool,
    /// The picture depends on that pose even while no dot is loose.
    pub follows_pose: bool,
    /// Voxels or chunks should stand in for the target, but it got none.
    pub lacks_stand_ins: bool,
}

/// What can happen to an effect.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// It was stepped.
    Stepped(Report),
    /// A call or the game has changed something that it draws.
    Changed,
    /// Its progress has risen above 0, or a volume has come near.
    Opened,
    /// Its tween has run out, with the target gone or whole.
    #[expect(missing_docs, reason = "the variant's text covers it")]
    TweenFinished { is_gone: bool },
    /// Its target has left the tree, or its tween was killed.
    Lost,
}

/// Where an effect is in its life.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// Stepped in every frame.
    Running,
    /// Whole and still for this many seconds, and stepped to count them.
    Idle(f32),
    /// Not stepped, but checked for changes before each frame is drawn.
    Resting,
    /// It has no dots, shows the real target, and costs nothing.
    Hibernating,
    /// Completed, and as [`Self::Resting`] in order to draw the revealed material.
    Revealed,
    /// At its natural end.
    Completed,
    /// Ended early.
    Interrupted,
}

impl Phase {
    /// The phase that follows `event`.
    pub fn next(self, rules: Rules, event: Event) -> Self {
        let completed =
            |is_gone: bool| if is_gone && rules.reveals { Self::Revealed } else { Self::Completed };
        match (self, event) {
            (Self::Completed | Self::Interrupted, _) => self,
            (_, Event::Lost) => Self::Interrupted,
            (Self::Revealed, _) => self,
            (_, Event::TweenFinished { is_gone }) => completed(is_gone),
            (_, Event::Opened) | (Self::Resting, Event::Changed) => Self::Running,
            (Self::Hibernating, _) | (_, Event::Changed) => self,
            (_, Event::Stepped(report)) => match rules.drive {
                Drive::Forwards if report.has_arrived && !report.is_busy => completed(true),
                Drive::Backwards if report.has_arrived => completed(false),
                Drive::Forwards | Drive::Backwards | Drive::Tween => Self::Running,
                Drive::Volumes if report.is_whole => Self::Completed,
                _ if report.is_busy => Self::Running,
                _ if report.is_whole => self.idle(rules, report),
                _ => Self::held(report),
            },
        }
    }

    fn idle(self, rules: Rules, report: Report) -> Self {
        let before = if let Self::Idle(seconds) = self { seconds } else { 0.0 };
        match before + report.delta {
            _ if report.lacks_stand_ins => Self::Hibernating,
            _ if rules.hibernate_seconds.is_infinite() => Self::held(report),
            _ if report.has_moved => Self::Idle(0.0),
            seconds if seconds >= rules.hibernate_seconds => Self::Hibernating,
            seconds => Self::Idle(seconds),
        }
    }

    /// A target that has just moved is likely to move again, so its effect keeps being stepped.
    fn held(report: Report) -> Self {
        if report.has_moved && report.follows_pose { Self::Running } else { Self::Resting }
    }

    /// Whether it is stepped as time passes.
    pub fn needs_steps(self) -> bool {
        matches!(self, Self::Running | Self::Idle(_))
    }

    /// Whether it reached its natural end; `None` until it has finished.
    pub fn outcome(self) -> Option<bool> {
        match self {
            Self::Revealed | Self::Completed => Some(true),
            Self::Interrupted => Some(false),
            _ => None,
        }
    }
}
