//! Splices the cut into a material's own shader.

mod albedo_guess;
mod features;
mod outline;
mod sources;

use std::collections::HashSet;

pub use self::albedo_guess::{AlbedoUniforms, albedo_uniforms};
pub use self::features::{Features, Order, Rest, Role};
use self::outline::{Outline, Token, tokens};
pub use self::sources::{DEFAULT_MATERIAL, FALLBACK_MATERIAL, dot_shader};

/// The longest shader that is spliced, in bytes.
pub const MAX_SHADER_BYTES: usize = 1 << 20;
/// Starts every name in the include files.
const PREFIX: &str = "dissolve_";
/// Only `cut.gdshaderinc` declares this.
const INCLUDED: &str = "dissolve_cut_is_included";

/// Why a shader cannot take the cut.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SpliceError {
    /// See [`MAX_SHADER_BYTES`].
    #[error("it is longer than {MAX_SHADER_BYTES} bytes")]
    TooLong,
    /// Empty, or for 2D, particles, sky or fog.
    #[error("it does not start with `shader_type spatial;`")]
    NotSpatial,
    /// The engine would not compile it either.
    #[error("its braces do not match")]
    Unbalanced,
}

/// A shader with the cut in it.
#[derive(Debug)]
pub struct Spliced {
    /// Ready for the engine's preprocessor.
    pub code: String,
    /// Starts the names of the cut's uniforms: `dissolve_`, unless the shader uses one of those names itself.
    pub prefix: String,
}

/// Whether preprocessed `code` includes the cut by hand, and so needs [`configure`] and no splicing.
pub fn includes_cut(code: &str) -> bool {
    tokens(code).any(|(token, span)| token == Token::Word && &code[span] == INCLUDED)
}

/// Switches on `features` in the source of a shader that includes the cut by hand.
pub fn configure(source: &str, preprocessed: &str, features: Features) -> Result<Spliced, SpliceError> {
    let defines = features.defines(preprocessed, &Outline::new(preprocessed)?);
    Ok(Spliced { code: defines + source.trim_start_matches('\u{feff}'), prefix: PREFIX.to_owned() })
}

/// Adds the cut to preprocessed `code`, leaving all of that code as it is.
pub fn splice(code: &str, features: Features) -> Result<Spliced, SpliceError> {
    let outline = Outline::new(code)?;
    let taken: HashSet<&str> =
        tokens(code).filter(|(token, _)| *token == Token::Word).map(|(_, span)| &code[span]).collect();
    let ours = [
        features.defines(code, &outline) + &sources::declarations(),
        sources::VERTEX.into(),
        sources::FRAGMENT.into(),
    ];
    let (prefix, [declarations, vertex, fragment]) = (1..)
        .map(|attempt| if attempt == 1 { PREFIX.to_owned() } else { format!("dissolve{attempt}_") })
        .find_map(|prefix| {
            let [a, b, c] = ours.each_ref().map(|source| renamed(source, &prefix, &taken));
            Some((prefix, [a?, b?, c?]))
        })
        .expect("a finite shader leaves some prefix free");

    let insert = |at: usize, text: String| (at..at, text);
    let mut edits: Vec<_> = outline.markers.iter().map(|marker| (marker.clone(), String::new())).collect();
    edits.push(insert(outline.header_end, format!("\n{declarations}\n")));
    if features.fills_interior() {
        edits.push(match outline.culling(code) {
            Some(mode) => (mode, "cull_disabled".to_owned()),
            None => insert(outline.header_end, "render_mode cull_disabled;\n".to_owned()),
        });
    }
    edits.push(match &outline.vertex {
        Some(body) => insert(body.start, format!("\n{vertex}")),
        None => insert(code.len(), format!("\nvoid vertex() {{\n{vertex}}}\n")),
    });
    let culled_back = outline.culling(code).is_none_or(|mode| &code[mode] == "cull_back");
    let first = if features.fills_interior() && culled_back {
        format!("\n{}", sources::UNCULLED)
    } else {
        String::new()
    };
    match &outline.fragment {
        // At the end, so that every texture is read before a fragment is discarded.
        Some(body) => edits.extend([insert(body.start, first), insert(body.end, format!("\n{fragment}"))]),
        None => edits.push(insert(code.len(), format!("\nvoid fragment() {{{first}\n{fragment}}}\n"))),
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));

    let (mut result, mut copied) = (String::new(), 0);
    for (range, text) in edits {
        result += &code[copied..range.start];
        result += &text;
        copied = range.end;
    }
    Ok(Spliced { code: result + &code[copied..], prefix })
}

/// `source` with its names moved under `prefix`, or `None` if one of those is `taken`.
fn renamed(source: &str, prefix: &str, taken: &HashSet<&str>) -> Option<String> {
    let (mut result, mut copied) = (String::with_capacity(source.len()), 0);
    for (_, span) in tokens(source).filter(|(token, _)| *token == Token::Word) {
        let word = &source[span.clone()];
        let name = if let Some(global) = word.strip_prefix(PREFIX) {
            format!("{prefix}{global}")
        } else if let Some(switch) = word.strip_prefix("DISSOLVE_") {
            format!("{}{switch}", prefix.to_uppercase())
        } else if word.starts_with('_') {
            format!("{prefix}local{word}")
        } else {
            continue;
        };
        if taken.contains(name.as_str()) {
            return None;
        }
        result += &source[copied..span.start];
        result += &name;
        copied = span.end;
    }
    Some(result + &source[copied..])
}
