//! Checks hits that come from a script, and gives them back as data that JSON can hold.

use dissolve_core::hits::{COOLING_SECONDS, MAX_HITS};
use glam::Vec3;
use godot::prelude::*;

use crate::engine::convert::ToCore;
use crate::run::{SavedHit, Shot};

/// No coordinate is further out than this, and no radius is larger.
const FURTHEST: f64 = 1e6;
const LEAST_RADIUS: f32 = 1e-4;

fn checked_radius(radius: f64) -> Result<f32, String> {
    let is_usable = radius > 0.0 && radius <= FURTHEST;
    is_usable
        .then_some((radius as f32).max(LEAST_RADIUS))
        .ok_or(format!("a radius of {radius}, which is not above 0 and up to {FURTHEST}"))
}

pub fn to_data(hit: SavedHit) -> VarDictionary {
    let position: VarArray = hit.position.to_array().iter().map(ToGodot::to_variant).collect();
    vdict! { "part" => &GString::from(&hit.part), "position" => &position, "radius" => hit.radius, "age" => hit.age }
}

pub fn from_data(data: &Variant) -> Result<Vec<SavedHit>, String> {
    let list = data
        .try_to::<AnyArray>()
        .map_err(|_| format!("the hits are {:?} and not an array", data.get_type()))?;
    if list.len() > MAX_HITS {
        return Err(format!("there are {} hits, and the most is {MAX_HITS}", list.len()));
    }
    let parse =
        |(index, entry): (usize, Variant)| parse(&entry).map_err(|cause| format!("hit {index} has {cause}"));
    list.iter_shared().enumerate().map(parse).collect()
}

fn number(value: &Variant) -> Option<f64> {
    let number = value.try_to::<f64>().ok().or_else(|| Some(value.try_to::<i64>().ok()? as f64));
    number.filter(|number| number.abs() <= FURTHEST)
}

fn parse(entry: &Variant) -> Result<SavedHit, String> {
    let entry = entry.try_to::<AnyDictionary>().map_err(|_| "no dictionary")?;
    let field = |name: &str| entry.get(name).unwrap_or_default();
    let part = field("part").try_to::<GString>().map_err(|_| "no \"part\" that is a string")?;
    let numbers = field("position").try_to::<AnyArray>().ok().filter(|list| list.len() == 3);
    let position: Option<Vec<f32>> =
        numbers.and_then(|list| list.iter_shared().map(|value| Some(number(&value)? as f32)).collect());
    let age = entry.get("age").map_or(Some(COOLING_SECONDS.into()), |age| number(&age));
    Ok(SavedHit {
        part: NodePath::from(&part),
        position: Vec3::from_slice(&position.ok_or("no \"position\" that is three finite numbers")?),
        radius: checked_radius(number(&field("radius")).ok_or("no \"radius\" that is a finite number")?)?,
        age: age.filter(|&age| age >= 0.0).ok_or("an \"age\" that is not a number of seconds")? as f32,
    })
}

/// From the arguments of `hit`. A direction of zero is none.
pub fn to_shot(point: Vector3, radius: f64, direction: Vector3) -> Result<Shot, String> {
    let finite = |name, vector: Vector3| {
        vector
            .is_finite()
            .then(|| vector.to_core())
            .ok_or_else(|| format!("a {name} of {vector}, which is not finite"))
    };
    Ok(Shot {
        point: finite("point", point)?.clamp_length_max(1e7),
        direction: finite("direction", direction)?.try_normalize(),
        radius: checked_radius(radius)?,
    })
}
