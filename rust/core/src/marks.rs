//! Values of progress that something is waiting for.

use std::cmp::Ordering;

/// Marks, each with what it calls.
#[derive(Debug)]
pub struct Marks<T>(Vec<Mark<T>>);

#[derive(Debug)]
struct Mark<T> {
    at: f64,
    /// Where progress was beside it; `None` while it rests on a mark that it has reached.
    side: Option<Ordering>,
    call: T,
}

impl<T> Default for Marks<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Marks<T> {
    /// One that is set exactly at `progress` is crossed as that leaves it.
    pub fn add(&mut self, at: f64, progress: f64, call: T) {
        let place = self.0.partition_point(|mark| mark.at <= at);
        self.0.insert(place, Mark { at, side: progress.partial_cmp(&at), call });
    }

    /// The calls of those that progress has reached or passed since the last time, in the order in which it did.
    pub fn cross(&mut self, progress: f64) -> Vec<&T> {
        let mut crossed = Vec::new();
        for mark in &mut self.0 {
            let side = progress.partial_cmp(&mark.at).filter(|side| side.is_ne());
            if side.is_none() && mark.side == Some(Ordering::Equal) {
                continue;
            }
            if std::mem::replace(&mut mark.side, side).is_some_and(|before| Some(before) != side) {
                crossed.push(&*mark);
            }
        }
        crossed.sort_by(|a, b| (b.at - progress).abs().total_cmp(&(a.at - progress).abs()));
        crossed.into_iter().map(|mark| &mark.call).collect()
    }
}
