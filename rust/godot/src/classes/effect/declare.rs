//! Turns one list of settings into the resource's properties and their checks.

use godot::prelude::*;

use crate::engine::convert::ToCore;

/// No vector or colour channel is larger than this.
const HUGE: f32 = 1e5;

/// A type that a setting can have.
pub trait Setting: Clone {
    /// The nearest value within `range`, or `None` if it is no number.
    fn checked(self, _range: (f64, f64)) -> Option<Self> {
        Some(self)
    }
}

impl Setting for f64 {
    fn checked(self, (low, high): (f64, f64)) -> Option<Self> {
        (self.is_finite() || self == high).then(|| self.clamp(low, high))
    }
}

impl Setting for i64 {
    fn checked(self, (low, high): (f64, f64)) -> Option<Self> {
        Some(self.clamp(low as i64, high as i64))
    }
}

impl Setting for Vector3 {
    fn checked(self, _: (f64, f64)) -> Option<Self> {
        self.is_finite().then(|| self.clamp(Vector3::splat(-HUGE), Vector3::splat(HUGE)))
    }
}

impl Setting for Color {
    fn checked(self, _: (f64, f64)) -> Option<Self> {
        self.to_core().is_finite().then(|| self.clamp(Color::TRANSPARENT_BLACK, Color::WHITE * 64.0))
    }
}

impl Setting for bool {}
impl Setting for NodePath {}
impl<T: GodotClass> Setting for Option<Gd<T>> {}

/// Stores `value` in `slot`, clamped. A value that is not a number is reported and ignored.
pub fn assign<T: Setting + std::fmt::Debug>(
    slot: &mut T,
    value: T,
    range: (f64, f64),
    name: impl FnOnce() -> String,
) {
    match value.clone().checked(range) {
        Some(value) => *slot = value,
        None => crate::engine::report::error(format!(
            "{} cannot be {value:?}, which is not finite; it keeps its value.",
            name()
        )),
    }
}

/// `name: Type = default, within low, high, if |settings| applies;`
macro_rules! declare_effect {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct DissolveEffect {$(
            $(#[$($attribute:tt)*])*
            $name:ident: [$($type:tt)*] = $default:expr $(, within $low:expr, $high:expr)? $(, if $applies:expr)?;
        )*}
    ) => {pastey::paste! {
        $(#[$($class_attribute)*])*
        #[derive(GodotClass)]
        #[class(base = Resource, init, tool)]
        pub struct DissolveEffect {
            base: Base<Resource>,
            $(
                $(#[$($attribute)*])*
                #[var(set = [<set_ $name>])]
                #[init(val = $default)]
                $name: $($type)*,
            )*
        }

        #[godot_api]
        impl DissolveEffect {$(
            #[func]
            pub fn [<set_ $name>](&mut self, value: $($type)*) {
                let range = [$(($low, $high),)? (f64::MIN, f64::MAX)][0];
                self.edit(|effect, owner| {
                    declare::assign(&mut effect.$name, value, range, || format!("{} of {}", stringify!($name), owner()));
                });
            }
        )*}

        impl DissolveEffect {
            /// The settings that make no difference, given the others.
            fn idle_settings(&self) -> Vec<&'static str> {
                let conditions: &[(&str, fn(&Self) -> bool)] = &[$($((stringify!($name), $applies),)?)*];
                conditions.iter().filter(|(_, applies)| !applies(self)).map(|(name, _)| *name).collect()
            }
        }
    }};
}

pub(super) use declare_effect;
