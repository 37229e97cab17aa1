//! Cuts Godot's API down to what the library uses, for gdext to generate its bindings from.
//!
//! gdext looks up every method of its API as the library loads, and panics at the first that is missing. With the whole
//! API, that is any export template that leaves a module out.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use regex_lite::Regex;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::files;

/// A template may leave these out, so they are types with no methods. `engine/optional.rs` calls them by name.
const OPTIONAL_CLASSES: [&str; 3] = ["CSGShape3D", "GridMap", "SoftBody3D"];

/// What some Rust code uses of Godot's API, and some more.
struct Names {
    /// What it takes from a module `classes`. They are in lower case with no underscores, as gdext spells
    /// `MultiplayerAPI` as `MultiplayerApi` and as `multiplayer_api`.
    imports: BTreeSet<String>,
    /// Every method that it calls, on any type.
    calls: BTreeSet<String>,
}

impl Names {
    fn in_code(code: &str) -> Result<Self> {
        let code = Regex::new(r"//.*")?.replace_all(code, "");
        let (imports, calls) =
            (Regex::new(r"classes::(\{[^}]*|\w+)")?, Regex::new(r"[.:](?:raw_)?(\w+?)(?:_ex)?\b")?);
        let lists = imports.captures_iter(&code).map(|found| found.extract::<1>().1[0]);
        Ok(Self {
            imports: lists
                .flat_map(|list| list.split(['{', ',', ':']))
                .map(|name| name.trim().replace('_', "").to_lowercase())
                .collect(),
            calls: calls.captures_iter(&code).map(|found| found[1].to_owned()).collect(),
        })
    }

    fn in_folders(folders: &[PathBuf]) -> Result<Self> {
        let mut code = String::new();
        for folder in folders {
            for file in files::list(folder)? {
                code += &fs::read_to_string(folder.join(file))?;
            }
        }
        Self::in_code(&code)
    }

    /// Whether it imports the trait of the class's virtual methods.
    fn implements(&self, class: &str) -> bool {
        self.imports.contains(&format!("i{}", class.to_lowercase()))
    }

    fn has_class(&self, class: &str) -> bool {
        self.imports.contains(&class.to_lowercase()) || self.implements(class)
    }
}

/// Writes the API, and the Cargo setting that names it, unless they are up to date.
pub fn update() -> Result<()> {
    let own = Names::in_folders(&[files::root().join("rust/godot/src")])?;
    let gdext = Names::in_folders(&gdext_sources()?)?;
    let api = serde_json::to_string(&trim(full_api()?, &[own, gdext])?)?;
    // gdext watches the file's name and not its contents.
    let name = format!("api-{}.json", hex::encode(&Sha256::digest(&api)[..8]));
    let folder = files::scratch("bindings");
    if !folder.join(&name).is_file() {
        files::remove(&folder)?;
        let path = folder.join(name);
        files::write(&path, api)?;
        let setting = format!("[env]\nGDRUST_GODOT_API_JSON = {{ value = {path:?}, force = true }}\n");
        files::write(&folder.join("config.toml"), setting)?;
    }
    Ok(())
}

/// That of the oldest Godot that the library runs in.
fn full_api() -> Result<Value> {
    Ok(serde_json::from_str(&gdextension_api::version_4_4::load_extension_api_json())?)
}

/// gdext's hand-written code, which calls the engine too.
fn gdext_sources() -> Result<Vec<PathBuf>> {
    let metadata = files::cargo_metadata()?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?.iter();
    let packages = packages.filter(|package| ["godot", "godot-core"].contains(&name(package)));
    let manifests = packages.filter_map(|package| package["manifest_path"].as_str());
    Ok(manifests.map(|manifest| Path::new(manifest).with_file_name("src")).collect())
}

fn name(item: &Value) -> &str {
    item["name"].as_str().unwrap_or_default()
}

fn retain(list: &mut Value, keeps: impl FnMut(&Value) -> bool) {
    if let Value::Array(list) = list {
        list.retain(keeps);
    }
}

/// The names in a type, such as `typedarray::Node` or `enum::Mesh.ArrayType`.
fn names_in(typed: &Value) -> impl Iterator<Item = &str> {
    typed["type"].as_str().unwrap_or_default().split([':', '.', ',', ';'])
}

fn list<'a>(item: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    item[key].as_array().into_iter().flatten()
}

/// The classes in `start`, their bases, and all that `leads_to` gives for any of them.
fn reachable<'a, Next: Iterator<Item = &'a str>>(
    classes: &'a [Value],
    start: impl Fn(&str) -> bool,
    leads_to: impl Fn(&'a Value) -> Next,
) -> BTreeSet<String> {
    let (mut found, mut queue) =
        (BTreeSet::new(), classes.iter().map(name).filter(|class| start(class)).collect::<Vec<_>>());
    while let Some(title) = queue.pop() {
        if let Some(class) =
            classes.iter().find(|class| name(class) == title).filter(|_| found.insert(title.to_owned()))
        {
            queue.extend(leads_to(class).chain(class["inherits"].as_str()));
        }
    }
    found
}

impl Names {
    /// The methods and signals that it uses, each with its class: one that it imports, or is given by such a method.
    fn used_members(&self, classes: &[Value]) -> BTreeSet<(String, String)> {
        let is_used = |class: &Value, member: &Value| match member["is_virtual"] == true {
            true => self.implements(name(class)),
            false => self.calls.contains(name(member)) && !OPTIONAL_CLASSES.contains(&name(class)),
        };
        let results = |class| {
            let called = list(class, "methods").filter(move |method| is_used(class, method));
            called.flat_map(|method| names_in(&method["return_value"]))
        };
        let used = reachable(classes, |class| self.has_class(class), results);
        let members =
            |class| list(class, "methods").chain(list(class, "signals")).map(move |member| (class, member));
        let members = classes.iter().filter(|class| used.contains(name(class))).flat_map(members);
        let members = members.filter(|(class, member)| is_used(class, member));
        members.map(|(class, member)| (name(class).to_owned(), name(member).to_owned())).collect()
    }
}

/// Keeps the members that some of the `users` call, and the classes that they or those members name.
fn trim(mut api: Value, users: &[Names]) -> Result<Value> {
    let Value::Array(mut classes) = api["classes"].take() else { bail!("the API lists no classes") };
    let used: BTreeSet<_> = users.iter().flat_map(|user| user.used_members(&classes)).collect();
    for class in classes.iter_mut().filter_map(Value::as_object_mut) {
        let title = class["name"].as_str().unwrap_or_default().to_owned();
        class.remove("properties");
        for (kind, members) in
            class.iter_mut().filter(|(kind, _)| ["methods", "signals"].contains(&kind.as_str()))
        {
            // gdext insists that Object has signals.
            retain(members, |member| {
                used.contains(&(title.clone(), name(member).to_owned()))
                    || (kind == "signals" && title == "Object")
            });
        }
    }
    let types = |class| {
        let members = list(class, "methods").chain(list(class, "signals"));
        members
            .flat_map(|member| list(member, "arguments").chain([&member["return_value"]]))
            .flat_map(names_in)
    };
    let kept = reachable(&classes, |class| users.iter().any(|user| user.has_class(class)), types);
    let (classes, dropped): (Vec<_>, Vec<_>) =
        classes.into_iter().partition(|class| kept.contains(name(class)));
    retain(&mut api["singletons"], |singleton| kept.contains(name(singleton)));
    retain(&mut api["native_structures"], |structure| {
        let mut words = structure["format"].as_str().unwrap_or_default().split([' ', ';', ':', '*']);
        words.all(|word| dropped.iter().all(|class| name(class) != word))
    });
    api["classes"] = classes.into();
    Ok(api)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_called_is_bound() {
        let code = "use godot::classes::{GridMap,\n MeshInstance3D}; // classes::XrServer
            fn f() { a.get_mesh().get_aabb(); b.get_cell_item(); c.find_children_ex(); }";
        let api = trim(full_api().unwrap(), &[Names::in_code(code).unwrap()]).unwrap();
        let methods = |title: &str| {
            list(&api, "classes")
                .find(|class| name(class) == title)
                .map(|class| list(class, "methods").map(name).collect::<Vec<_>>())
        };
        assert_eq!(methods("MeshInstance3D").unwrap(), ["get_mesh"]);
        assert_eq!(methods("Mesh").unwrap(), ["get_aabb"]);
        assert_eq!(methods("Node").unwrap(), ["find_children"]);
        assert_eq!(methods("GridMap").unwrap(), [""; 0]);
        assert_eq!(methods("XRServer"), None);
    }
}
