//! Makes the queries' WGSL fit to be put before a host's own. WGSL has no modules, so every name that is not meant
//! for the host gets a prefix.
//!
//! This file imports only `kernels`, as `shader-stats` includes it too.

use std::collections::HashSet;

use super::kernels::{Source, without_comment};

const PREFIX: &str = "jostle_own_";
/// The override constants that are on. One text then serves every world, and the host has none to set.
const TURNED_ON: [&str; 2] = ["WRAPS", "HAS_FIELDS"];

/// The queries, with their buffers in this bind group.
pub(crate) fn query_source(group: u32) -> Source {
    let source = Source::in_group("// #use query/public", group);
    let lines = Vec::from_iter(source.text.lines().map(plain_line).filter(|it| !it.is_empty()));
    let own: HashSet<_> = lines.iter().filter_map(|line| private_name(line)).collect();
    let mut text = String::new();
    let mut is_in_struct = false;
    for line in &lines {
        is_in_struct &= line != "}";
        // A member keeps its name, as it does after a dot.
        let member = line.find(':').filter(|_| is_in_struct).unwrap_or(0);
        text += &line[..member];
        add_prefixes(&line[member..], &own, &mut text);
        text.push('\n');
        is_in_struct |= line.starts_with("struct ");
    }
    Source { text, ..source }
}

/// The line without its comment, and with a constant in place of an override.
fn plain_line(line: &str) -> String {
    let code = without_comment(line).trim_end();
    match code.strip_prefix("override ").and_then(|rest| rest.split_once(':')) {
        Some((name, _)) => format!("const {name}: bool = {};", TURNED_ON.contains(&name)),
        None => code.to_owned(),
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The name that a line declares for the whole module, unless it is one for the host.
fn private_name(line: &str) -> Option<&str> {
    let is_variable = line.starts_with("var<") || line.starts_with("@group(");
    let rest = if is_variable {
        line.split_once("> ")?.1
    } else {
        ["fn ", "const ", "struct "].iter().find_map(|word| line.strip_prefix(word))?
    };
    let name = rest.split(|character| !is_in_word(character)).next()?;
    (!name.to_lowercase().starts_with("jostle")).then_some(name)
}

fn add_prefixes(code: &str, own: &HashSet<&str>, text: &mut String) {
    for piece in code.split_inclusive(|character| !is_in_word(character)) {
        let word = piece.trim_end_matches(|character| !is_in_word(character));
        if own.contains(word) && !text.ends_with(['.', '@']) {
            *text += PREFIX;
        }
        *text += piece;
    }
}
