//! Lifts every GDScript example out of the manual and the F1 help, for the tests to run.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::files;

/// Writes each example to a script of its own under `folder`.
pub fn extract(folder: &Path) -> Result<()> {
    let root = files::root();
    let mut sources = vec![root.join("README.md"), files::addon().join("README.md")];
    for place in [root.join("docs"), root.join("rust/godot/src/classes")] {
        let is_text =
            |file: &std::path::PathBuf| file.extension().is_some_and(|kind| kind == "md" || kind == "rs");
        sources.extend(files::list(&place)?.into_iter().filter(is_text).map(|file| place.join(file)));
    }
    for source in sources {
        let name = source.strip_prefix(&root)?.to_string_lossy().replace(['/', '\\', '.'], "_");
        for (line, language, code) in blocks(&fs::read_to_string(&source)?) {
            match language {
                "gdscript" => files::write(&folder.join(format!("{name}_{line}.gd")), as_script(&code))?,
                "gdshader" => files::write(&folder.join(format!("{name}_{line}.gdshader")), code.join("\n"))?,
                _ => ensure!(
                    !language.is_empty(),
                    "the block at {}:{line} names no language",
                    source.display()
                ),
            }
        }
    }
    Ok(())
}

/// The first line's number, the language and the lines of each fenced block, in Markdown or in doc comments.
fn blocks(text: &str) -> Vec<(usize, &str, Vec<&str>)> {
    let lines = text.lines().map(|line| {
        line.trim_start().strip_prefix("///").map_or(line, |doc| doc.strip_prefix(' ').unwrap_or(doc))
    });
    let (mut blocks, mut open) = (Vec::new(), None::<(usize, &str, Vec<&str>)>);
    for (line, number) in lines.zip(1..) {
        match (line.strip_prefix("```"), &mut open) {
            (Some(language), None) => open = Some((number, language, Vec::new())),
            (Some(_), Some(_)) => blocks.extend(open.take()),
            (None, Some((.., code))) => code.push(line),
            (None, None) => {}
        }
    }
    blocks
}

/// A whole script stays as it is. Loose statements become the function `example`.
fn as_script(code: &[&str]) -> String {
    if code.iter().any(|line| line.starts_with("extends ")) {
        return code.join("\n") + "\n";
    }
    let body: String = code.iter().map(|line| format!("    {}\n", line.replace('\t', "    "))).collect();
    format!("extends Node3D\n\nfunc example() -> void:\n{body}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_found_in_doc_comments_and_markdown() {
        let text = "    /// ```gdscript\n    /// if a:\n    ///     b()\n    /// ```\n\n```sh\nls\n```";
        assert_eq!(blocks(text), [(1, "gdscript", vec!["if a:", "    b()"]), (6, "sh", vec!["ls"])]);
    }
}
