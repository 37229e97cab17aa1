//! Messages for users. Each names the object, the cause, and what happens instead.

use godot::classes::{Node, Node3D, Resource};
use godot::prelude::*;

pub fn error(message: impl std::fmt::Display) {
    godot::global::push_error(&[format!("Dissolve: {message}").to_variant()]);
}

pub fn warning(message: impl std::fmt::Display) {
    godot::global::push_warning(&[format!("Dissolve: {message}").to_variant()]);
}

/// For what no user can have caused.
pub fn bug(message: impl std::fmt::Display) {
    error(format!("internal fault, please report it: {message}"));
}

pub fn node_name(node: &Node) -> String {
    if node.is_inside_tree() {
        format!("\"{}\"", node.get_path())
    } else {
        format!("\"{}\"", node.get_name())
    }
}

pub fn resource_name(resource: &Resource) -> String {
    match [resource.get_path(), resource.get_name()].into_iter().find(|name| !name.is_empty()) {
        Some(name) => format!("{} \"{name}\"", resource.get_class()),
        None => format!("an unnamed {}", resource.get_class()),
    }
}

/// The live node in an argument.
///
/// Nodes are taken as Variants because a typed call would hand the library a freed node's dangling pointer.
pub fn node_in(argument: &Variant, role: &str) -> Result<Gd<Node3D>, String> {
    match argument.get_type() {
        VariantType::NIL => Err(format!("the {role} is null")),
        VariantType::OBJECT => match argument.try_to::<Gd<Object>>().map(Gd::try_cast::<Node3D>) {
            Ok(Ok(node)) => Ok(node),
            Ok(Err(other)) => Err(format!("the {role} {other} is not a Node3D")),
            Err(_) => Err(format!("the {role} is null or has been freed")),
        },
        _ => Err(format!("the {role} {argument} is not a Node3D")),
    }
}

/// The node in an argument, if an effect can play on it.
pub fn target_in(argument: &Variant, role: &str) -> Result<Gd<Node3D>, String> {
    let node = node_in(argument, role)?;
    if !node.is_inside_tree() {
        return Err(format!("the {role} {} is not in the scene tree", node_name(&node)));
    }
    if !node.get_global_transform().is_finite() {
        return Err(format!("the {role} {} has a transform that is not finite", node_name(&node)));
    }
    Ok(node)
}

/// That of the live node in an argument.
pub fn id_in(argument: &Variant) -> Option<InstanceId> {
    node_in(argument, "node").ok().map(|node| node.instance_id())
}
