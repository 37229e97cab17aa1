use dissolve_core::phase::{Drive, Event, Phase, Report, Rules};
use proptest::prelude::*;

const DRIVES: [Drive; 6] =
    [Drive::Forwards, Drive::Backwards, Drive::Manual, Drive::Frozen, Drive::Tween, Drive::Volumes];

fn rules(drive: Drive) -> Rules {
    Rules { drive, hibernate_seconds: 1.0, reveals: false }
}

fn after(rules: Rules, reports: &[Report]) -> Phase {
    reports.iter().fold(Phase::Running, |phase, &report| phase.next(rules, Event::Stepped(report)))
}

fn arrived() -> Report {
    Report { has_arrived: true, ..Report::default() }
}

fn whole() -> Report {
    Report { delta: 0.5, is_whole: true, ..Report::default() }
}

#[test]
fn a_forward_play_waits_for_its_dots_and_a_backward_one_does_not() {
    let with_dots = Report { is_busy: true, ..arrived() };
    assert_eq!(after(rules(Drive::Forwards), &[Report::default(), with_dots]), Phase::Running);
    assert_eq!(after(rules(Drive::Forwards), &[with_dots, arrived()]), Phase::Completed);
    assert_eq!(after(rules(Drive::Backwards), &[with_dots]), Phase::Completed);
}

#[test]
fn a_revealed_material_stays_until_its_target_is_lost() {
    let reveals = |drive| Rules { reveals: true, ..rules(drive) };
    assert_eq!(after(reveals(Drive::Forwards), &[arrived(), whole(), Report::default()]), Phase::Revealed);
    assert_eq!(after(reveals(Drive::Backwards), &[arrived()]), Phase::Completed);
    assert_eq!(Phase::Revealed.next(reveals(Drive::Forwards), Event::Opened), Phase::Revealed);
    assert_eq!(Phase::Revealed.next(reveals(Drive::Forwards), Event::Lost), Phase::Interrupted);
}

#[test]
fn an_erode_hibernates_once_it_has_been_whole_and_still_for_long_enough() {
    let (manual, moved) = (rules(Drive::Manual), Report { has_moved: true, ..whole() });
    assert_eq!(after(manual, &[whole()]), Phase::Idle(0.5));
    assert_eq!(after(manual, &[whole(), whole()]), Phase::Hibernating);
    assert_eq!(after(manual, &[whole(), moved, whole()]), Phase::Idle(0.5));
    assert_eq!(after(manual, &[whole(), Report { is_busy: true, ..whole() }, whole()]), Phase::Idle(0.5));
    assert_eq!(after(Rules { hibernate_seconds: f32::INFINITY, ..manual }, &[whole(); 9]), Phase::Resting);
    assert_eq!(after(manual, &[Report { lacks_stand_ins: true, ..moved }]), Phase::Hibernating);
}

#[test]
fn only_opening_wakes_it() {
    let next = |event| Phase::Hibernating.next(rules(Drive::Manual), event);
    assert_eq!([next(Event::Changed), next(Event::Stepped(Report::default()))], [Phase::Hibernating; 2]);
    assert_eq!(next(Event::Opened), Phase::Running);
}

#[test]
fn a_cut_that_is_held_open_rests_unless_it_follows_a_moving_target() {
    let (manual, moved) = (rules(Drive::Manual), Report { has_moved: true, ..Report::default() });
    assert_eq!(after(manual, &[moved]), Phase::Resting);
    assert_eq!(after(manual, &[Report { follows_pose: true, ..moved }]), Phase::Running);
    assert_eq!(Phase::Resting.next(manual, Event::Changed), Phase::Running);
}

#[test]
fn a_volumes_run_ends_as_soon_as_it_is_whole_and_a_tweens_never_rests() {
    assert_eq!(after(rules(Drive::Volumes), &[Report::default()]), Phase::Resting);
    assert_eq!(after(rules(Drive::Volumes), &[Report { has_moved: true, ..whole() }]), Phase::Completed);
    assert_eq!(after(rules(Drive::Tween), &[whole(); 9]), Phase::Running);
    assert_eq!(
        Phase::Running.next(rules(Drive::Tween), Event::TweenFinished { is_gone: true }),
        Phase::Completed
    );
}

fn event() -> impl Strategy<Value = Event> {
    let report = (0.0_f32..1.0, any::<[bool; 6]>()).prop_map(
        |(delta, [has_arrived, is_whole, is_busy, has_moved, follows_pose, lacks_stand_ins])| {
            Event::Stepped(Report {
                delta,
                has_arrived,
                is_whole,
                is_busy,
                has_moved,
                follows_pose,
                lacks_stand_ins,
            })
        },
    );
    let finished = any::<bool>().prop_map(|is_gone| Event::TweenFinished { is_gone });
    prop_oneof![20 => report, 3 => Just(Event::Changed), 3 => Just(Event::Opened), 1 => finished, 1 => Just(Event::Lost)]
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn an_effect_never_restarts_and_never_rests_while_it_is_busy(
        drive in prop::sample::select(&DRIVES[..]), reveals: bool, events in prop::collection::vec(event(), 1..60),
    ) {
        let (rules, mut phase) = (Rules { reveals, ..rules(drive) }, Phase::Running);
        for event in events {
            let next = phase.next(rules, event);
            prop_assert!(phase.outcome().is_none() || next.outcome().is_some());
            prop_assert!(!matches!(event, Event::Lost) || next.outcome().is_some());
            if let (Event::Stepped(report), true) = (event, phase.needs_steps() && next.outcome().is_none()) {
                prop_assert!(next.needs_steps() || !(report.is_busy || drive.is_timed()));
            }
            phase = next;
        }
    }
}
