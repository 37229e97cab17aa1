//! Draws an effect's shaders for a few frames, too small to see, so that its first real frame compiles nothing.

use dissolve_core::dots::Bounds;
use godot::classes::{MeshInstance3D, RenderingServer, VisualInstance3D};
use godot::prelude::*;

use super::subject::Subject;
use crate::clouds::Canvas;
use crate::convert::ToEngine;
use crate::scene::Part;
use crate::surface::{Cut, Ghost, Wearer};

/// The first finds the shaders; the rest let every pass draw them.
const FRAMES: u32 = 4;
const SCALE: f32 = 1e-5;

pub struct Rehearsal {
    /// They go first, which leaves the cut nothing to restore.
    ghosts: Vec<Ghost>,
    cut: Cut,
    canvas: Option<Canvas>,
    subject: Subject,
    frames_left: u32,
}

impl Rehearsal {
    /// Samples at once. `None` on a headless server, which has nothing to draw.
    pub fn new(subject: Subject) -> Option<Self> {
        let (settings, services) = (&subject.settings, &subject.services);
        if settings.dots_enabled {
            subject.sampling((settings.max_points as usize).min(services.capacity())).wait();
        }
        if !services.draws {
            return None;
        }
        let ghost = |part: &Part| {
            let node = Gd::<Object>::try_from_instance_id(part.slot.owner).ok()?;
            let base = node.clone().try_cast::<VisualInstance3D>().map(|node| node.get_base());
            let base = base.or_else(|mesh| mesh.try_cast::<Resource>().map(|mesh| mesh.get_rid())).ok()?;
            let (mut server, ghost) = (
                RenderingServer::singleton(),
                Ghost::new(base, subject.venue.scenario(), subject.venue.layers),
            );
            // A skinned mesh has a pipeline of its own.
            if let Some(skin) =
                node.try_cast::<MeshInstance3D>().ok().and_then(|mesh| mesh.get_skin_reference())
            {
                server.instance_attach_skeleton(ghost.slot.instance, skin.get_skeleton());
            }
            server.instance_set_ignore_culling(ghost.slot.instance, true);
            Some(ghost)
        };
        let (parts, ghosts): (Vec<&Part>, Vec<Ghost>) =
            subject.target.parts.iter().filter_map(|part| Some((part, ghost(part)?))).unzip();
        let wearers = parts
            .iter()
            .zip(&ghosts)
            .map(|(part, ghost)| Wearer { scale: SCALE, ..subject.wearer(part, ghost.slot) });
        let mut cut = Cut::new(wearers, subject.dress(), &services.library);
        // As wide as the target, to be under the same lights.
        cut.reach = subject.extent().length() / 2.0;
        cut.set_progress(subject.dress(), 1.0, subject.centre());
        let canvas = settings.dots_enabled.then(|| Canvas::new(0, 0.0, settings, subject.venue, services));
        Some(Self { cut, ghosts, canvas, subject, frames_left: FRAMES })
    }

    /// Runs before each frame is drawn. Says whether it goes on.
    pub fn watch(&mut self) -> bool {
        let subject = &self.subject;
        if !subject.target.is_present() || subject.target.is_stale(&subject.services.library.assets) {
            return false;
        }
        self.cut.refresh();
        let centre = subject.centre().to_engine();
        let speck = Transform3D::new(Basis::from_scale(Vector3::splat(SCALE)), centre);
        self.ghosts.iter().for_each(|ghost| ghost.place(self.cut.is_worn().then_some(speck)));
        if let Some(canvas) = &mut self.canvas {
            canvas.rehearse(Bounds {
                min: subject.centre() - subject.extent(),
                max: subject.centre() + subject.extent(),
            });
        }
        self.frames_left -= 1;
        self.frames_left > 0
    }
}
