//! Works out which uniforms colour a hand-written shader, for the sake of its dots.

use std::ops::Range;

use super::outline::{Outline, tokens};

/// The uniforms that most likely hold a hand-written shader's albedo.
#[derive(Debug, Default, PartialEq)]
pub struct AlbedoUniforms {
    /// A `sampler2D`.
    pub texture: Option<String>,
    /// A `vec3` or `vec4`.
    pub tint: Option<String>,
    /// The colour assigned to `ALBEDO` as a literal, in linear light, where no uniform is involved.
    pub constant: Option<[f32; 3]>,
    /// Whether the vertex colour flows into `ALBEDO`.
    pub vertex_color: bool,
    /// Whether the shader writes `ALPHA`.
    pub has_alpha: bool,
}

/// Follows assignments in `fragment()` backwards from `ALBEDO` to the nearest uniforms that feed it.
pub fn albedo_uniforms(code: &str) -> AlbedoUniforms {
    /// No real albedo is further from its uniforms, and it bounds the work.
    const MOST_NAMES: usize = 64;
    let Ok(Outline { fragment: Some(body), uniforms, .. }) = Outline::new(code) else {
        return AlbedoUniforms::default();
    };
    let words: Vec<&str> = tokens(&code[body.clone()]).map(|(_, span)| &code[body.clone()][span]).collect();
    let assignments: Vec<(&[&str], &[&str])> = (words.split(|word| [";", "{", "}"].contains(word)))
        .filter_map(|statement| {
            statement.iter().position(|word| *word == "=").map(|at| statement.split_at(at))
        })
        .collect();

    let mut names = vec!["ALBEDO"];
    let mut found = AlbedoUniforms { has_alpha: words.contains(&"ALPHA"), ..AlbedoUniforms::default() };
    for next in 0..MOST_NAMES {
        let Some(&name) = names.get(next) else { break };
        for (_, value) in assignments.iter().filter(|(target, _)| target.contains(&name)) {
            if let ["=", "vec3" | "vec4", "(", arguments @ .., ")"] = value {
                let numbers: Option<Vec<f32>> =
                    arguments.iter().step_by(2).map(|number| number.parse().ok()).collect();
                found.constant = found.constant.or(numbers.and_then(|numbers| match numbers[..] {
                    [grey] => Some([grey; 3]),
                    [red, green, blue, ..] => Some([red, green, blue]),
                    _ => None,
                }));
            }
            // Swizzles, calls and types name no value.
            for (at, word) in value.iter().enumerate().skip(1) {
                let is_value = word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                    && value[at - 1] != "."
                    && value.get(at + 1) != Some(&"(");
                if is_value && names.len() < MOST_NAMES && !names.contains(word) {
                    names.push(word);
                }
            }
        }
    }

    let nearest = |kinds: &[&str], hint: Option<&str>| {
        let declares = |name: &str, uniform: &Vec<Range<usize>>| {
            let words = || uniform.iter().map(|span| &code[span.clone()]);
            words().zip(words().skip(1)).any(|(kind, word)| kinds.contains(&kind) && word == name)
                && hint.is_none_or(|hint| words().any(|word| word == hint))
                && !words().any(|word| word == "[")
        };
        names
            .iter()
            .find(|name| uniforms.iter().any(|uniform| declares(name, uniform)))
            .map(|&name| name.to_owned())
    };
    found.texture = nearest(&["sampler2D"], Some("source_color")).or_else(|| nearest(&["sampler2D"], None));
    found.tint = nearest(&["vec3", "vec4"], Some("source_color"));
    if found.texture.is_none() && found.tint.is_none() {
        found.tint = nearest(&["vec3", "vec4"], None);
    }
    found.constant = found.constant.filter(|_| found.texture.is_none() && found.tint.is_none());
    found.vertex_color = names.contains(&"COLOR");
    found
}
