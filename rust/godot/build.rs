//! Gathers the doc comments of the classes' exported members, for the editor's help.
//!
//! gdext can do this itself, but it shows Rust's type names to GDScript users and warns in every exported game.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

const FOLDER: &str = "src/classes";

/// Appends a `(class, member, text)` row for each documented class, and each documented item with an attribute.
fn gather(source: &str, table: &mut String) {
    let (mut class, mut text, mut has_attribute, mut open_brackets) = ("", String::new(), false, 0);
    let mut renamed = None;
    for line in source.lines().map(str::trim) {
        if let Some(doc) = line.strip_prefix("///") {
            text += doc.strip_prefix(' ').unwrap_or(doc);
            text.push('\n');
        } else if line.starts_with("#[") || open_brackets > 0 {
            open_brackets = open_brackets + line.matches('[').count() - line.matches(']').count();
            has_attribute = true;
            renamed =
                renamed.or(line.split_once("rename = ").map(|(_, name)| name.trim_end_matches([')', ']'])));
        } else {
            let mut words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            let name = words
                .find(|word| !["pub", "struct", "impl", "fn", "const"].contains(word))
                .unwrap_or_default();
            let name = renamed.take().unwrap_or(name);
            let is_class =
                name.starts_with("Dissolve") && (line.starts_with("pub struct") || line.starts_with("impl"));
            class = if is_class { name } else { class };
            if !text.is_empty() && (has_attribute || is_class) {
                writeln!(table, "({class:?}, {name:?}, {text:?}),").expect("a string takes any text");
            }
            (text, has_attribute) = (String::new(), false);
        }
    }
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut table = String::new();
    for entry in walkdir::WalkDir::new(FOLDER).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            gather(&fs::read_to_string(path)?, &mut table);
        }
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join("help.rs"), format!("&[{table}]"))
}
