//! What a shader depends on besides its own surface.

use super::outline::{Outline, tokens};

/// What copies of a material, and the dots that it sheds, must take into account.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traits {
    /// The uniforms through which it shows the screen behind it, as glass does.
    pub screen_textures: Vec<String>,
    /// How it is drawn over earlier passes.
    pub blend: Blend,
    /// It draws back faces or hidden ones, as an outline or an X-ray does.
    pub draws_behind: bool,
    /// It can change while the material's values stay the same: with `TIME`, or a global uniform.
    pub is_animated: bool,
    /// How many of the device's varyings it takes itself.
    pub varyings: usize,
    /// It is drawn only where the stencil buffer passes this.
    pub stencil_test: Option<StencilTest>,
}

/// One of the language's `blend_` modes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the variants are the render modes")]
pub enum Blend {
    #[default]
    Mix,
    Add,
    Subtract,
    Multiply,
    Premultiplied,
}

const BLENDS: [(&str, Blend); 4] = [
    ("blend_add", Blend::Add),
    ("blend_sub", Blend::Subtract),
    ("blend_mul", Blend::Multiply),
    ("blend_premul_alpha", Blend::Premultiplied),
];

/// A comparison with the stencil buffer.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct StencilTest {
    /// One of the language's `compare_` modes.
    pub(super) comparison: &'static str,
    pub(super) reference: u8,
}

const COMPARISONS: [&str; 6] = [
    "compare_less",
    "compare_equal",
    "compare_less_or_equal",
    "compare_greater",
    "compare_not_equal",
    "compare_greater_or_equal",
];

impl Traits {
    /// Those of preprocessed `code`.
    pub fn of(code: &str) -> Self {
        let Ok(outline) = Outline::new(code) else { return Self::default() };
        let comparison = COMPARISONS.into_iter().find(|mode| outline.has_mode(code, mode));
        let modes = outline.mode_statements.iter().map(|statement| &code[statement.clone()]);
        let mut numbers = modes.flat_map(|text| tokens(text).filter_map(|(_, span)| text[span].parse().ok()));
        let has = |mode| outline.has_mode(code, mode);
        let words: Vec<&str> = tokens(code).map(|(_, span)| &code[span]).collect();
        let name_of_hinted =
            |statement: &[&str]| Some(statement.windows(2).rfind(|pair| pair[1] == ":")?[0].to_owned());
        let readers =
            words.split(|&word| word == ";").filter(|statement| statement.contains(&"hint_screen_texture"));
        Self {
            screen_textures: readers.filter_map(name_of_hinted).collect(),
            blend: BLENDS.into_iter().find(|(mode, _)| has(mode)).map_or(Blend::Mix, |(_, blend)| blend),
            draws_behind: has("cull_front") || has("depth_test_inverted"),
            is_animated: words.contains(&"TIME")
                || words.windows(2).any(|pair| pair == ["global", "uniform"]),
            varyings: words.split(|&word| word == ";" || word == "}").map(varying_slots).sum(),
            stencil_test: comparison
                .filter(|_| outline.has_mode(code, "read"))
                .map(|comparison| StencilTest { comparison, reference: numbers.next().unwrap_or(0) }),
        }
    }
}

/// As the engine counts them: one for each column of each element.
fn varying_slots(statement: &[&str]) -> usize {
    let columns = statement.iter().find_map(|word| word.strip_prefix("mat")?.parse().ok());
    let elements = statement.windows(2).find_map(|pair| pair[1].parse().ok().filter(|_| pair[0] == "["));
    usize::from(statement.contains(&"varying"))
        * columns.unwrap_or(1_usize).saturating_mul(elements.unwrap_or(1)).min(256)
}
