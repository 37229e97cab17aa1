//! Splices the cut into a material's own shader.

mod dots;
mod editor;
mod features;
mod instance_uniforms;
mod outline;
mod sources;
mod spot_answer;
mod spot_query;
mod traits;

pub use self::dots::{DotShader, DotShape};
use self::editor::Editor;
pub use self::features::{Features, Order, Rest, Role, Varyings, fit_varyings};
pub use self::instance_uniforms::without_instance_uniforms;
use self::outline::{Outline, mentions};
pub use self::sources::{CAP_MATERIAL, DEFAULT_MATERIAL, FALLBACK_MATERIAL};
pub use self::spot_answer::{Compositor, SPOT_CELL_PIXELS, SpotAnswer, SpotLook};
pub use self::spot_query::spot_query;
pub use self::traits::{Blend, StencilTest, Traits};

/// The longest shader that is spliced, in bytes.
pub const MAX_SHADER_BYTES: usize = 1 << 20;
/// Starts every name in the include files.
const PREFIX: &str = "dissolve_";
/// Marks where a cut's own code goes in `cut_nested_vertex.gdshaderinc`.
const NEXT_CUT: &str = "// <cut>\n";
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

/// A shader with includes spliced in.
#[derive(Debug)]
pub struct Spliced {
    /// Ready for the engine's preprocessor.
    pub code: String,
    /// Start the names of each cut's uniforms. The first is `dissolve_`, unless the shader uses such a name itself.
    pub prefixes: Vec<String>,
}

/// Whether preprocessed `code` includes the cut by hand, and so needs [`configure`] and no splicing.
pub fn includes_cut(code: &str) -> bool {
    mentions(code, INCLUDED)
}

/// Switches on `features` in the source of a shader that includes the cut by hand.
pub fn configure(source: &str, preprocessed: &str, features: Features) -> Result<Spliced, SpliceError> {
    let defines = features.defines(preprocessed, &Outline::new(preprocessed)?);
    Ok(Spliced { code: defines + source.trim_start_matches('\u{feff}'), prefixes: vec![PREFIX.to_owned()] })
}

/// Adds a cut for each of `cuts` to preprocessed `code`, leaving all of that code as it is.
/// The surface is drawn only where none of them removes it.
pub fn splice(code: &str, cuts: &[Features]) -> Result<Spliced, SpliceError> {
    let mut editor = Editor::new(code)?;
    let (mut prefixes, mut vertex, mut fragment) = (Vec::new(), String::new(), String::new());
    let (mut unculled, mut last_vertex) = (String::new(), String::new());
    let culling = editor.outline.culling(code);
    let culled_back = culling.clone().is_none_or(|mode| &code[mode] == "cull_back");
    // The back of a shard of glass, or of a leaf, is drawn as its material has it.
    let is_opaque = culled_back && (!editor.mentions("ALPHA") || editor.mentions("ALPHA_SCISSOR_THRESHOLD"));
    let cuts: Vec<_> = cuts
        .iter()
        .map(|cut| Features { interior: cut.interior && (is_opaque || !cut.shards), ..*cut })
        .collect();
    for cut in &cuts {
        let declarations = cut.defines(code, &editor.outline) + &sources::declarations();
        let (prefix, [declarations, own_vertex, own_last_vertex, own_unculled, own_fragment]) = editor
            .rename([
                &declarations,
                sources::VERTEX,
                sources::SHARD_VERTEX,
                sources::UNCULLED,
                sources::FRAGMENT,
            ]);
        prefixes.push(prefix);
        if cut.varyings == Varyings::Zero {
            continue;
        }
        unculled = own_unculled;
        editor.declare(&declarations);
        vertex += &own_vertex;
        fragment += &own_fragment;
        if cut.shards {
            last_vertex = own_last_vertex;
        }
        if cuts.len() > 1 {
            vertex += NEXT_CUT;
        }
    }
    if cuts.len() > 1 {
        let (_, [nested]) = editor.rename([sources::NESTED_VERTEX]);
        let [start, between, end] = sections(&nested);
        vertex = format!("{start}{}{end}", vertex.replace(NEXT_CUT, between));
    }
    editor.add_to_vertex(&vertex, &last_vertex);

    let fills_interior = cuts.iter().any(Features::fills_interior);
    match culling {
        _ if !fills_interior => {}
        Some(mode) => editor.replace(mode, "cull_disabled"),
        None => editor.declare("render_mode cull_disabled;"),
    }
    // The cut comes last, so that every texture is read before a fragment is discarded.
    editor.add_to_fragment(if fills_interior && culled_back { &unculled } else { "" }, &fragment);
    Ok(Spliced { code: editor.finish(), prefixes })
}

/// The three parts of the include that wraps several cuts' vertex code.
fn sections(nested: &str) -> [&str; 3] {
    let mut parts = nested.split(NEXT_CUT);
    [(); 3].map(|()| parts.next().unwrap_or_default())
}

/// Makes preprocessed `code` skip the GridMap tiles that are in a [`crate::tile_table`].
pub fn mask_tiles(code: &str) -> Result<Spliced, SpliceError> {
    let mut editor = Editor::new(code)?;
    let switch = if editor.mentions("POSITION") { "#define DISSOLVE_WRITES_POSITION\n" } else { "" };
    let declarations = switch.to_owned() + &sources::with_includes(sources::TILE_MASK);
    let (prefix, [declarations, vertex]) = editor.rename([&declarations, sources::TILE_MASK_VERTEX]);
    editor.declare(&declarations);
    editor.add_to_vertex("", &vertex);
    Ok(Spliced { code: editor.finish(), prefixes: vec![prefix] })
}
