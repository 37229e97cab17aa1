//! Gathers the doc comments of the classes' exported members, for the editor's help.
//!
//! gdext can do this itself, but it shows Rust's type names to GDScript users and warns in every exported game.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const FOLDER: &str = "src/classes";
const KEYWORDS: [&str; 5] = ["pub", "struct", "impl", "fn", "const"];

/// The attributes that stand before an item.
#[derive(Default)]
struct Attributes {
    doc: String,
    /// The name that scripts know the item by, if that is not its own.
    rename: Option<String>,
    /// There is one besides its doc comment, as on everything that gdext exports.
    has_other: bool,
}

impl Attributes {
    fn add(&mut self, attribute: TokenStream) {
        match &attribute.into_iter().collect::<Vec<_>>()[..] {
            [TokenTree::Ident(name), _, TokenTree::Literal(text)] if name == "doc" => {
                let syn::Lit::Str(text) = syn::Lit::new(text.clone()) else { return };
                self.doc += text.value().strip_prefix(' ').unwrap_or(&text.value());
                self.doc.push('\n');
            }
            other => {
                self.has_other = true;
                if let [_, TokenTree::Group(arguments)] = other {
                    let words = arguments.stream().into_iter().map(|token| token.to_string());
                    self.rename = self.rename.take().or(words.skip_while(|word| word != "rename").nth(2));
                }
            }
        }
    }
}

/// Appends a `(class, member, text)` row for each documented class, and each documented item with an attribute.
///
/// It walks tokens and not a syntax tree, as the effect's settings are declared inside a macro.
fn gather(tokens: TokenStream, class: &mut String, table: &mut String) {
    let (mut attributes, mut previous) = (Attributes::default(), String::new());
    for token in tokens {
        match &token {
            TokenTree::Group(group) if previous == "#" => attributes.add(group.stream()),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                gather(group.stream(), class, table)
            }
            TokenTree::Ident(word) if !KEYWORDS.iter().any(|keyword| word == keyword) => {
                let Attributes { doc, rename, has_other } = std::mem::take(&mut attributes);
                let name = rename.unwrap_or_else(|| word.to_string());
                let is_class =
                    name.starts_with("Dissolve") && ["struct", "impl"].contains(&previous.as_str());
                if is_class {
                    class.clone_from(&name);
                }
                if !doc.is_empty() && (has_other || is_class) {
                    writeln!(table, "({class:?}, {name:?}, {doc:?}),").expect("a string takes any text");
                }
            }
            _ => {}
        }
        previous = if let TokenTree::Group(_) = token { String::new() } else { token.to_string() };
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut table = String::new();
    for entry in walkdir::WalkDir::new(FOLDER).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            gather(fs::read_to_string(path)?.parse()?, &mut String::new(), &mut table);
        }
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    Ok(fs::write(folder.join("help.rs"), format!("&[{table}]"))?)
}
