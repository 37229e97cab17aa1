//! Turns a shader's instance uniforms into ordinary ones. An engine has few slots for instances' values, and objects
//! that get none are drawn black, so the copies that effects draw must take none.

use super::editor::edited;
use super::outline::{Token, tokens};

/// `code` with every instance uniform an ordinary one, and their names.
pub fn without_instance_uniforms(code: &str) -> (String, Vec<String>) {
    let all: Vec<_> = tokens(code).collect();
    let (mut edits, mut names) = (Vec::new(), Vec::new());
    for statement in all.split(|(token, _)| matches!(token, Token::End | Token::Close | Token::Marker)) {
        let words: Vec<&str> = statement.iter().map(|(_, span)| &code[span.clone()]).collect();
        let Some(start) = words.windows(2).position(|pair| pair == ["instance", "uniform"]) else { continue };
        edits.push((statement[start].1.clone(), String::new()));
        let head = words[start..].split(|word| [":", "="].contains(word)).next().unwrap_or_default();
        names.extend(head.last().map(|&name| name.to_owned()));
        // `instance_index(n)` goes with the comma after it, or else with the comma or colon before it.
        let hint = words.iter().position(|&word| word == "instance_index").filter(|&hint| hint > start + 1);
        if let Some(hint) = hint.filter(|hint| hint + 3 < words.len()) {
            let (first, last) =
                if words.get(hint + 4) == Some(&",") { (hint, hint + 4) } else { (hint - 1, hint + 3) };
            edits.push((statement[first].1.start..statement[last].1.end, String::new()));
        }
    }
    (edited(code, edits), names)
}
