//! Finds the landmarks of a shader with a tokenizer, so that comments and strings cannot mislead.

use std::ops::Range;

use logos::Logos;

use super::{MAX_SHADER_BYTES, SpliceError};

#[derive(Clone, Copy, Debug, Logos, PartialEq)]
#[logos(skip r"[ \t\r\n\u{feff}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*[^*]*\*+([^/*][^*]*\*+)*/")]
pub(super) enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"[0-9.][A-Za-z0-9_.]*")]
    Number,
    #[regex(r#""([^"\\]|\\.)*""#)]
    Text,
    /// The engine's preprocessor leaves these lines around each include.
    #[regex(r"@@[<>][^\n]*", allow_greedy = true)]
    Marker,
    #[token("{")]
    Open,
    #[token("}")]
    Close,
    #[token(";")]
    End,
    Other,
}

pub(super) fn tokens(code: &str) -> impl Iterator<Item = (Token, Range<usize>)> {
    Token::lexer(code).spanned().map(|(token, span)| (token.unwrap_or(Token::Other), span))
}

/// Byte positions in a shader.
#[derive(Debug, Default)]
pub(super) struct Outline {
    /// Just after `shader_type spatial;`.
    pub header_end: usize,
    /// Between the braces of `vertex()`.
    pub vertex: Option<Range<usize>>,
    /// Between the braces of `fragment()`.
    pub fragment: Option<Range<usize>>,
    /// Between the braces of `light()`.
    pub light: Option<Range<usize>>,
    /// Each function and struct, from its first word to its closing brace.
    pub definitions: Vec<Range<usize>>,
    /// Each whole `render_mode` and `stencil_mode` statement.
    pub mode_statements: Vec<Range<usize>>,
    pub markers: Vec<Range<usize>>,
    render_modes: Vec<Range<usize>>,
}

impl Outline {
    pub fn new(code: &str) -> Result<Self, SpliceError> {
        if code.len() > MAX_SHADER_BYTES {
            return Err(SpliceError::TooLong);
        }
        let mut outline = Self::default();
        let mut statement: Vec<Range<usize>> = Vec::new();
        let (mut depth, mut body_start) = (0_usize, 0);
        for (token, span) in tokens(code) {
            let starts_with = |words: &[&str]| {
                statement.iter().map(|word| &code[word.clone()]).take(words.len()).eq(words.iter().copied())
            };
            match token {
                Token::Marker => outline.markers.push(span),
                Token::Open => {
                    body_start = if depth == 0 { span.end } else { body_start };
                    depth += 1;
                }
                Token::Close => {
                    depth = depth.checked_sub(1).ok_or(SpliceError::Unbalanced)?;
                    if depth == 0 {
                        if starts_with(&["void", "vertex", "("]) {
                            outline.vertex = Some(body_start..span.start);
                        } else if starts_with(&["void", "fragment", "("]) {
                            outline.fragment = Some(body_start..span.start);
                        } else if starts_with(&["void", "light", "("]) {
                            outline.light = Some(body_start..span.start);
                        }
                        outline.definitions.extend(statement.first().map(|first| first.start..span.end));
                        statement.clear();
                    }
                }
                _ if depth > 0 => {}
                Token::End if outline.header_end == 0 => {
                    if !starts_with(&["shader_type", "spatial"]) {
                        return Err(SpliceError::NotSpatial);
                    }
                    outline.header_end = span.end;
                    statement.clear();
                }
                Token::End if starts_with(&["render_mode"]) || starts_with(&["stencil_mode"]) => {
                    outline.mode_statements.push(statement[0].start..span.end);
                    outline.render_modes.append(&mut statement);
                }
                Token::End => statement.clear(),
                _ => statement.push(span),
            }
        }
        match (outline.header_end, depth) {
            (0, _) => Err(SpliceError::NotSpatial),
            (_, 1..) => Err(SpliceError::Unbalanced),
            _ => Ok(outline),
        }
    }

    pub fn has_mode(&self, code: &str, mode: &str) -> bool {
        self.render_modes.iter().any(|span| &code[span.clone()] == mode)
    }

    /// The render mode that says which faces are culled.
    pub fn culling(&self, code: &str) -> Option<Range<usize>> {
        self.render_modes.iter().find(|span| code[(*span).clone()].starts_with("cull_")).cloned()
    }
}

/// Whether `word` is one of the tokens of `code`.
pub(super) fn mentions(code: &str, word: &str) -> bool {
    tokens(code).any(|(token, span)| token == Token::Word && &code[span] == word)
}
