//! How effects begin, and take over from others.

use std::rc::Rc;
use std::sync::atomic::Ordering;

use dissolve_core::phase::{Drive, Phase};
use godot::classes::Material;
use godot::prelude::*;

use super::{Runtime, Start, StartKind};
use crate::engine::report;
use crate::run::{
    Clock, Context, Effect, Erosion, Handle, InheritedDots, Morph, Prewarm, Run, Sim, SimLink, Subject,
};
use crate::spec::EffectSpec;

/// How a new effect finds its target.
struct Takeover {
    /// What an earlier effect has removed, if there is one.
    gone: Option<f32>,
    /// A new reading; `None` where the earlier effect's is carried on, holes and all.
    subject: Option<Subject>,
}

impl Runtime {
    /// If it fails, nothing has changed.
    pub(super) fn start(
        &mut self,
        Start { sim, handle, spec, target, mut kind }: Start,
    ) -> Result<(), String> {
        if let StartKind::Tween(tween, _) = &mut kind
            && tween.is_valid()
        {
            tween.play();
        }
        let Some(sim) = self.sim(&sim) else { return Ok(()) };
        let id = handle.status.id;
        let run = match kind {
            StartKind::Erosion(drive, progress) => {
                self.erode(&target, spec, (drive, progress), &sim, handle)?
            }
            StartKind::Tween(tween, progress) => {
                let mut run = self.erode(&target, spec, (Drive::Tween, progress), &sim, handle)?;
                report_if_empty(&run);
                run.tween = Some(tween);
                run
            }
            StartKind::Morph(destination) => self.morph([&target, &destination], spec, &sim, handle)?,
        };
        self.runs.insert(id, run);
        self.volumes.request_scan();
        sim.has_new_runs.set(true);
        sim.node().into_iter().for_each(|mut node| node.set_process(true));
        Ok(())
    }

    pub(super) fn prewarm(
        &mut self,
        sim: &SimLink,
        target: &Variant,
        spec: EffectSpec,
    ) -> Result<(), String> {
        let subject = Subject::new(
            &report::target_in(target, "target")?,
            &Rc::new(spec),
            None,
            false,
            &self.resources.assets,
        )?;
        if let Some(sim) = self.sim(sim) {
            let prewarm = Prewarm::new(subject, Context { resources: &self.resources, sim: &sim });
            self.prewarms.extend(prewarm.map(|prewarm| (sim.id, prewarm)));
        }
        Ok(())
    }

    fn erode(
        &mut self,
        target: &Variant,
        spec: EffectSpec,
        (drive, progress): (Drive, f64),
        sim: &Rc<Sim>,
        handle: Handle,
    ) -> Result<Run, String> {
        let (root, spec) = (report::target_in(target, "target")?, Rc::new(spec));
        let Takeover { gone, subject } = self.plan_takeover(&root, &spec)?;
        let earlier = self.runs.on_target(root.instance_id()).and_then(|id| self.runs.get(id));
        let had_stand_ins = earlier.is_some_and(Run::has_stand_ins);
        let ([subject], inherited) = self.take_over([(root.instance_id(), subject)], &spec, Some(sim))?;
        let clock = Clock::new(drive, gone.map_or(progress, f64::from), &spec.timing);
        let erosion = Erosion::new(
            subject,
            &clock,
            inherited,
            had_stand_ins,
            Context { resources: &self.resources, sim },
        );
        Ok(Run::new(Effect::Erosion(Box::new(erosion)), clock, sim, Some(handle)))
    }

    /// One that is in flight the other way is turned around.
    fn morph(
        &mut self,
        [source, destination]: [&Variant; 2],
        spec: EffectSpec,
        sim: &Rc<Sim>,
        handle: Handle,
    ) -> Result<Run, String> {
        let (source, destination) =
            (report::target_in(source, "source")?, report::target_in(destination, "destination")?);
        if source == destination || source.is_ancestor_of(&destination) || destination.is_ancestor_of(&source)
        {
            return Err(format!(
                "{} cannot morph into itself or a part of itself",
                report::node_name(&source)
            ));
        }
        let ids = [source.instance_id(), destination.instance_id()];
        if let Some(id) = self.runs.on_target(ids[0])
            && let Some(Run { effect: Effect::Morph(morph), sim: own_sim, .. }) = self.runs.get(id)
            && own_sim.id == sim.id
            && morph.route().map(|end| morph.ends[end].id()) == [ids[1], ids[0]]
            && let Some(Run { effect: Effect::Morph(mut morph), .. }) = self.remove_run(id)
        {
            let clock = Clock::new(
                Drive::Forwards,
                morph.turn_around(spec.morph.shows_destination).into(),
                &spec.timing,
            );
            return Ok(Run::new(Effect::Morph(morph), clock, sim, Some(handle)));
        }

        let spec = Rc::new(spec.without_reveal());
        let [source, destination] =
            [self.plan_takeover(&source, &spec)?, self.plan_takeover(&destination, &spec)?];
        let gone = [source.gone, destination.gone].map(|gone| gone.filter(|&gone| gone > 0.0));
        let (ends, _) =
            self.take_over([(ids[0], source.subject), (ids[1], destination.subject)], &spec, None)?;
        let clock = Clock::new(
            Drive::Forwards,
            Morph::progress_at(gone[0].unwrap_or(0.0), &spec).into(),
            &spec.timing,
        );
        let morph = Morph::new(ends, gone, &clock, Context { resources: &self.resources, sim });
        Ok(Run::new(Effect::Morph(Box::new(morph)), clock, sim, Some(handle)))
    }

    /// Does the reading, which may fail, before any earlier effect is ended.
    fn plan_takeover(&self, root: &Gd<Node3D>, spec: &Rc<EffectSpec>) -> Result<Takeover, String> {
        let read = |gone: Option<f32>, replacement: Option<Gd<Material>>| {
            Ok(Takeover {
                gone,
                subject: Some(Subject::new(root, spec, replacement, true, &self.resources.assets)?),
            })
        };
        let id = root.instance_id();
        let run = self.runs.on_target(id).and_then(|run| self.runs.get(run));
        let Some((run, earlier)) =
            run.and_then(|run| Some((run, run.subjects().iter().find(|subject| subject.id() == id)?)))
        else {
            return read(self.hidden.contains_key(&id).then_some(1.0), None);
        };
        let (gone, revealed) = (earlier.front.cut.gone(), earlier.spec.reveal());
        if gone >= 1.0 && revealed.is_some() && revealed != spec.reveal() {
            // A target that has wholly turned into one material starts afresh in it.
            read(Some(0.0), revealed.cloned())
        } else if run.phase == Phase::Hibernating {
            read(Some(0.0), earlier.target.options.replacement.clone())
        } else {
            Ok(Takeover { gone: Some(gone), subject: None })
        }
    }

    /// Ends the earlier effects on some targets, and gives each target's subject: the new one, or else the one that
    /// was there. Dots that fit are passed on within one `heir`.
    fn take_over<const N: usize>(
        &mut self,
        mut targets: [(InstanceId, Option<Subject>); N],
        spec: &Rc<EffectSpec>,
        heir: Option<&Rc<Sim>>,
    ) -> Result<([Subject; N], Option<InheritedDots>), String> {
        let mut inherited = None;
        for index in 0..N {
            self.remove_hidden(targets[index].0);
            let Some(mut run) = self.runs.on_target(targets[index].0).and_then(|id| self.remove_run(id))
            else {
                continue;
            };
            let (sim, assets) = (Rc::clone(&run.sim), &self.resources.assets);
            let fading = match run.effect {
                Effect::Erosion(erosion) if targets[index].1.is_none() => {
                    let (subject, dots, fading) =
                        erosion.hand_over(spec, heir.is_some_and(|heir| heir.id == sim.id), assets);
                    (targets[index].1, inherited) = (Some(subject), dots);
                    fading
                }
                Effect::Erosion(_) => run.end_dots(),
                Effect::Morph(mut morph) => {
                    let fading = morph.end_dots();
                    for mut end in morph.ends {
                        if let Some((_, slot @ None)) = targets.iter_mut().find(|(id, _)| *id == end.id()) {
                            end.take_over(spec, assets);
                            *slot = Some(end);
                        }
                    }
                    fading
                }
            };
            self.let_fade(&sim, fading);
        }
        let subjects: Vec<Subject> = targets.into_iter().filter_map(|(_, subject)| subject).collect();
        Ok((subjects.try_into().map_err(|_| "its target was lost in a takeover".to_owned())?, inherited))
    }
}

fn report_if_empty(run: &Run) {
    if let (target, Some(handle)) = (&run.subjects()[0].target, &run.handle)
        && !target.can_draw()
    {
        handle.status.is_empty.store(true, Ordering::Relaxed);
        report::warning(format!(
            "the target {} has nothing to draw, so its effect ends at once.",
            report::node_name(&target.root)
        ));
    }
}
