//! Turns a material's shader into one that reports where, whether and in what colour it draws given spots.
//!
//! `spot_query.gdshaderinc` describes the uniforms and the pixels.

use std::collections::HashSet;
use std::ops::Range;

use super::editor::{Editor, edited};
use super::outline::{Outline, Token, tokens};
use super::{PREFIX, SpliceError, Spliced, sources};

/// Marks where a template takes the body of one of the material's entry functions.
const BODY: &str = "/* material */";
/// The material's render modes that a query keeps. All others would disturb its pixels, or do nothing.
const KEPT_MODES: [&str; 2] = ["skip_vertex_transform", "world_vertex_coords"];
/// A query has no scene behind it: the screen reads as white until it is given a texture, and depth as the far plane.
const SCREEN_HINTS: [(&str, &str); 3] = [
    ("hint_screen_texture", "hint_default_white"),
    ("hint_depth_texture", "hint_default_black"),
    ("hint_normal_roughness_texture", "hint_normal"),
];
const DERIVATIVES: [&str; 3] = ["dFdx", "dFdy", "fwidth"];

/// The query for a material with preprocessed `code`. It has the material's uniforms, and needs no
/// preprocessor.
pub fn spot_query(code: &str) -> Result<Spliced, SpliceError> {
    Outline::new(code)?;
    let code = &without_markers_and_screen_hints(code);
    let outline = Outline::new(code)?;
    let body = |range: &Option<Range<usize>>| range.clone().map_or("", |range| &code[range]);
    let runs_light = !outline.has_mode(code, "unshaded") && !outline.has_mode(code, "vertex_lighting");
    let light = if runs_light { body(&outline.light) } else { "" };

    let declarations =
        switches(code, &outline, body(&outline.fragment), light) + &sources::query_declarations();
    let (prefix, [declarations, vertex, fragment]) =
        Editor::new(code)?.rename([&declarations, sources::QUERY_VERTEX, sources::QUERY_FRAGMENT]);

    let mut edits = vec![(outline.header_end..outline.header_end, format!("\n{declarations}"))];
    edits.extend(outline.mode_statements.iter().map(|statement| (statement.clone(), String::new())));
    let fragment_body = movable(code, &outline.fragment, &outline.light, &prefix);
    let light_body = movable(code, &outline.light, &outline.fragment, &prefix);
    let functions = [
        (filled(&vertex, &[body(&outline.vertex)], &prefix), vec![&outline.vertex]),
        (
            filled(&fragment, &[&fragment_body, if runs_light { &light_body } else { "" }], &prefix),
            vec![&outline.fragment, &outline.light],
        ),
    ];
    for (function, bodies) in functions {
        let holds_body =
            |whole: &&Range<usize>| bodies.iter().copied().flatten().any(|body| whole.contains(&body.end));
        let replaced: Vec<_> = outline.definitions.iter().filter(holds_body).cloned().collect();
        // After the last function that it replaces, where all that they use has been declared.
        let at = replaced.last().map_or(code.len(), |whole| whole.end);
        edits.extend(replaced.into_iter().map(|whole| (whole, String::new())));
        edits.push((at..at, format!("\n{function}")));
    }
    let code = with_pixel_derivatives(edited(code, edits).trim_start_matches('\u{feff}'), &prefix);
    Ok(Spliced { code, prefixes: vec![prefix] })
}

/// Scales each derivative from the step between a query's pixels to that between the real camera's.
fn with_pixel_derivatives(code: &str, prefix: &str) -> String {
    let is_derivative =
        |word: &str| DERIVATIVES.contains(&word.trim_end_matches("Coarse").trim_end_matches("Fine"));
    // For each open bracket, where its call starts if that is a derivative.
    let (mut edits, mut calls, mut previous) = (Vec::new(), Vec::new(), 0..0);
    for (_, span) in tokens(code) {
        match &code[span.clone()] {
            "(" => calls.push(is_derivative(&code[previous.clone()]).then_some(previous.start)),
            ")" => edits.extend(calls.pop().flatten().into_iter().flat_map(|start| {
                [(start..start, format!("({prefix}pixel_scale() * ")), (span.end..span.end, ")".to_owned())]
            })),
            _ => {}
        }
        previous = span;
    }
    edited(code, edits)
}

fn without_markers_and_screen_hints(code: &str) -> String {
    let edits = tokens(code).filter_map(|(token, span)| {
        let hint = SCREEN_HINTS.iter().find(|(hint, _)| *hint == &code[span.clone()]);
        let text = if token == Token::Marker { "" } else { hint?.1 };
        Some((span, text.to_owned()))
    });
    edited(code, edits.collect())
}

/// The kept render modes, and the constants that tell the templates about the others.
fn switches(code: &str, outline: &Outline, fragment: &str, light: &str) -> String {
    let has = |mode| outline.has_mode(code, mode);
    let switches = [
        ("skips_transform", has("skip_vertex_transform")),
        ("is_in_world", has("world_vertex_coords") && !has("skip_vertex_transform")),
        ("is_two_sided", has("cull_disabled")),
        ("culls_front", has("cull_front")),
        ("is_unshaded", has("unshaded")),
        ("lacks_ambient", has("ambient_light_disabled")),
        ("shows_only_shadows", has("shadow_to_opacity")),
        ("adds", has("blend_add")),
        ("subtracts", has("blend_sub")),
        ("multiplies", has("blend_mul")),
        ("is_premultiplied", has("blend_premul_alpha")),
        ("has_scissor", words(fragment).any(|word| word == "ALPHA_SCISSOR_THRESHOLD")),
        ("has_light", words(light).next().is_some()),
    ];
    let modes = KEPT_MODES.into_iter().filter(|mode| has(mode)).map(|mode| format!("render_mode {mode};\n"));
    modes
        .chain(switches.iter().map(|(name, is_on)| format!("const bool {PREFIX}{name} = {is_on};\n")))
        .collect()
}

/// `template` with `bodies` at its marks. In each, a built-in is replaced by the local of its name, if the
/// template has declared one by then.
fn filled(template: &str, bodies: &[&str], prefix: &str) -> String {
    let local = format!("{prefix}local_");
    let mut result = String::new();
    let mut stand_ins = HashSet::new();
    for (piece, body) in template.split(BODY).zip(bodies.iter().copied().chain([""])) {
        let locals = words(piece).filter_map(|word| word.strip_prefix(&local));
        stand_ins.extend(locals.filter(|name| name.starts_with(char::is_uppercase)));
        let uses = tokens(body).filter(|(_, span)| stand_ins.contains(&body[span.clone()]));
        result += piece;
        result += &edited(body, uses.map(|(_, span)| (span.start..span.start, local.clone())).collect());
    }
    result
}

/// The `body` of a function, fit to move down to an `other` that comes later: the engine forbids a local to share the
/// name of anything that has been declared, so those that it passes on the way are avoided.
fn movable(code: &str, body: &Option<Range<usize>>, other: &Option<Range<usize>>, prefix: &str) -> String {
    let Some(body) = body.clone() else { return String::new() };
    let passed = other.as_ref().and_then(|other| code.get(body.end + 1..other.start));
    let names = declared_names(passed.unwrap_or_default());
    let body = &code[body];
    let clashes = tokens(body).filter(|(_, span)| names.contains(&body[span.clone()]));
    edited(body, clashes.map(|(_, span)| (span.start..span.start, format!("{prefix}moved_"))).collect())
}

/// The names of the uniforms, varyings, constants, structs and functions of `code`.
fn declared_names(code: &str) -> HashSet<&str> {
    let (mut names, mut head) = (HashSet::new(), Vec::new());
    let (mut depth, mut is_in_head) = (0, true);
    for (token, span) in tokens(code) {
        let text = &code[span];
        if is_in_head && depth == 0 && token == Token::Word {
            head.push(text);
        } else if is_in_head && depth == 0 && ["(", ";", ":", "=", "{"].contains(&text) {
            if let [first, .., name] = head[..] {
                names.extend((first != "group_uniforms").then_some(name));
            }
            is_in_head = false;
        }
        depth += i32::from(["{", "["].contains(&text)) - i32::from(["}", "]"].contains(&text));
        if depth == 0 && [Token::End, Token::Close].contains(&token) {
            (head, is_in_head) = (Vec::new(), true);
        }
    }
    names
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    tokens(code).filter(|(token, _)| *token == Token::Word).map(|(_, span)| &code[span])
}
