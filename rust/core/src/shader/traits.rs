//! What a shader depends on besides its own surface.

use super::outline::{Outline, Token, tokens};

/// What copies of a material, and the dots that it sheds, must take into account.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traits {
    /// It shows the screen behind it, as glass does.
    pub reads_screen: bool,
    /// It is drawn only where the stencil buffer passes this.
    pub stencil_test: Option<StencilTest>,
}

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
        Self {
            reads_screen: tokens(code)
                .any(|(token, span)| token == Token::Word && &code[span] == "hint_screen_texture"),
            stencil_test: comparison
                .filter(|_| outline.has_mode(code, "read"))
                .map(|comparison| StencilTest { comparison, reference: numbers.next().unwrap_or(0) }),
        }
    }
}
