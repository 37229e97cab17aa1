//! What a player is doing, and the controller through which it does that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use dissolve_core::phase::Drive;
use godot::prelude::*;

use crate::classes::sim::DissolveSim;
use crate::classes::{DissolveController, DissolveEffect};
use crate::engine::connection::{Connection, any_thread};
use crate::engine::is_editor;
use crate::run::Status;
use crate::runtime::{self, Command, RunCommand, StartKind};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Stopped,
    /// Holding the target at the player's `progress`.
    Scrubbing,
    Playing(Drive),
    /// The editor's preview, there and back for ever.
    Looping(Drive),
    Morphing,
}

/// What a player does once its effect has finished.
pub enum Next {
    Nothing,
    /// Lets go of the target.
    Release,
    /// Also sets `progress` to 0.
    Stop,
    /// Shows `progress` again.
    Scrub,
    Start(Mode),
    FreeTarget,
}

impl Mode {
    pub fn after_finishing(self, completed: bool, is_preview: bool, free_when_done: bool) -> Next {
        match self {
            _ if !completed && is_preview => Next::Release,
            _ if !completed => Next::Stop,
            Self::Looping(Drive::Forwards) => Next::Start(Self::Looping(Drive::Backwards)),
            Self::Looping(_) => Next::Start(Self::Looping(Drive::Forwards)),
            _ if is_preview => Next::Scrub,
            Self::Playing(Drive::Forwards) | Self::Morphing if free_when_done => Next::FreeTarget,
            _ => Next::Nothing,
        }
    }

    /// The erosion that it takes. `progress` is the player's.
    pub fn erosion(self, progress: f64) -> StartKind {
        match self {
            Self::Playing(Drive::Backwards) | Self::Looping(Drive::Backwards) => {
                StartKind::Erosion(Drive::Backwards, 1.0)
            }
            Self::Playing(drive) | Self::Looping(drive) => StartKind::Erosion(drive, 0.0),
            _ => StartKind::Erosion(if is_editor() { Drive::Frozen } else { Drive::Manual }, progress),
        }
    }
}

#[derive(Default)]
pub struct Playback {
    pub mode: Mode,
    current: Option<(Gd<DissolveController>, Arc<Status>)>,
    /// Listens to the effect, its layers, and their curves and gradients.
    edits: Vec<Connection>,
}

impl Playback {
    /// Takes over from what it was doing. Passes each signal, with the controller's id, to the `player`'s `_on_` method for it.
    pub fn start(
        &mut self,
        mode: Mode,
        target: Variant,
        kind: StartKind,
        effect: Option<Gd<DissolveEffect>>,
        player: &Gd<Node>,
    ) -> Gd<DissolveController> {
        let (mut controller, handle) = DissolveController::create();
        for signal in ["surface_finished", "finished"].into_iter().filter(|_| mode != Mode::Scrubbing) {
            let handler = player.callable(&format!("_on_{signal}")).bind(vslice![controller.instance_id()]);
            controller.connect(signal, &handler);
        }
        (self.mode, self.current) = (mode, Some((controller.clone(), Arc::clone(&handle.status))));
        let sim = DissolveSim::shared();
        let spec = sim.bind().compile(effect);
        let start = sim.bind().start_command(handle, target, spec, kind);
        runtime::submit(start);
        controller
    }

    /// Ends its effect, and restores the target.
    pub fn release(&mut self) {
        self.send(RunCommand::Stop);
        *self = Self::default();
    }

    pub fn send(&self, command: RunCommand) {
        if let Some(status) = self.status() {
            runtime::submit(Command::Run(status.id, command));
        }
    }

    fn status(&self) -> Option<&Status> {
        self.current.as_ref().map(|(_, status)| &**status)
    }

    pub fn is_running(&self) -> bool {
        self.status().is_some_and(|status| !status.is_finished())
    }

    pub fn has_controller(&self, id: InstanceId) -> bool {
        self.current.as_ref().is_some_and(|(controller, _)| controller.instance_id() == id)
    }

    /// That of an effect which plays or has played in the game. A preview must not reach the saved scene.
    pub fn live_progress(&self) -> Option<f64> {
        let status = self.status().filter(|_| self.mode != Mode::Scrubbing && !is_editor())?;
        Some(if status.holds_a_target() { status.progress() } else { 0.0 })
    }

    /// Has `on_edit` called, deferred and once, when `effect` changes.
    pub fn listen_for_edits(
        &mut self,
        effect: Option<&Gd<DissolveEffect>>,
        on_edit: fn(InstanceId),
        player: InstanceId,
    ) {
        let resources = effect.into_iter().flat_map(DissolveEffect::with_its_resources);
        let is_due = Arc::new(AtomicBool::new(false));
        let listen = |resource: Gd<Resource>| {
            let is_due = Arc::clone(&is_due);
            Connection::new(&resource, "changed", move || {
                if !is_due.swap(true, Ordering::Relaxed) {
                    any_thread(move || on_edit(player)).call_deferred(&[]);
                }
            })
        };
        self.edits = resources.map(listen).collect();
    }
}
