//! Collects insertions into a shader, and keeps their names apart from the shader's own.

use std::collections::HashSet;
use std::ops::Range;

use super::outline::{Outline, Token, tokens};
use super::{PREFIX, SpliceError};

pub(super) struct Editor<'a> {
    code: &'a str,
    pub outline: Outline,
    words: HashSet<&'a str>,
    /// How many prefixes have been used or found to clash.
    prefixes_tried: usize,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Editor<'a> {
    pub fn new(code: &'a str) -> Result<Self, SpliceError> {
        let outline = Outline::new(code)?;
        let words = tokens(code).filter(|(token, _)| *token == Token::Word).map(|(_, span)| &code[span]);
        let edits = outline.markers.iter().map(|marker| (marker.clone(), String::new())).collect();
        Ok(Self { code, outline, words: words.collect(), prefixes_tried: 0, edits })
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// A prefix that neither the shader nor an earlier call uses, and `sources` with their names moved under it.
    pub fn rename<const N: usize>(&mut self, sources: [&str; N]) -> (String, [String; N]) {
        loop {
            self.prefixes_tried += 1;
            let prefix = match self.prefixes_tried {
                1 => PREFIX.to_owned(),
                number => format!("dissolve{number}_"),
            };
            let renamed = sources.map(|source| self.renamed(source, &prefix));
            if renamed.iter().all(Option::is_some) {
                return (prefix, renamed.map(Option::unwrap_or_default));
            }
        }
    }

    /// `None` if the shader uses one of the new names.
    fn renamed(&self, source: &str, prefix: &str) -> Option<String> {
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
            if self.mentions(&name) {
                return None;
            }
            result += &source[copied..span.start];
            result += &name;
            copied = span.end;
        }
        Some(result + &source[copied..])
    }

    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        self.edits.push((range, text.to_owned()));
    }

    /// Adds top-level code ahead of the shader's own.
    pub fn declare(&mut self, text: &str) {
        self.insert(self.outline.header_end, text);
    }

    /// Adds statements at the `start` and the `end` of `vertex()`, which is made if it is missing.
    pub fn add_to_vertex(&mut self, start: &str, end: &str) {
        self.add_to("vertex", self.outline.vertex.clone(), start, end);
    }

    /// As [`Self::add_to_vertex`], for `fragment()`.
    pub fn add_to_fragment(&mut self, start: &str, end: &str) {
        self.add_to("fragment", self.outline.fragment.clone(), start, end);
    }

    fn add_to(&mut self, function: &str, body: Option<Range<usize>>, start: &str, end: &str) {
        match body {
            Some(body) => {
                self.insert(body.start, start);
                self.insert(body.end, end);
            }
            None => self.insert(self.code.len(), &format!("void {function}() {{\n{start}\n{end}}}")),
        }
    }

    fn insert(&mut self, at: usize, text: &str) {
        if !text.is_empty() {
            self.edits.push((at..at, format!("\n{text}\n")));
        }
    }

    pub fn finish(self) -> String {
        edited(self.code, self.edits)
    }
}

/// `code` with each range replaced by its text. The ranges do not overlap.
pub(super) fn edited(code: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut copied) = (String::new(), 0);
    for (range, text) in edits {
        result += &code[copied..range.start];
        result += &text;
        copied = range.end;
    }
    result + &code[copied..]
}
