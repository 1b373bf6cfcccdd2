//! What the text formats share.

use std::borrow::Cow;
use std::str::FromStr;

use anyhow::{Context, Result};
use glam::Vec3;

/// A message quotes at most this many characters of a file.
const LONGEST_QUOTE: usize = 60;

/// Decodes UTF-8, or UTF-16 that has a byte-order mark. Other bytes become U+FFFD, which keeps every
/// digit and keyword. Lines may end in LF, CRLF or CR.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// The lines that are not blank, trimmed, with their numbers.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let is_blank = |character: char| character.is_whitespace() || character == '\0';
    let trimmed = text.lines().map(move |line| line.trim_matches(is_blank));
    trimmed.zip(1..).filter(|(line, _)| !line.is_empty())
}

pub fn without_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(code, _)| code.trim_end())
}

/// The first word, and the rest.
pub fn keyword(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).unwrap_or((line, ""))
}

pub fn quoted(text: &str) -> String {
    let shown = |character: char| if character.is_control() { ' ' } else { character };
    format!("`{}`", text.chars().take(LONGEST_QUOTE).map(shown).collect::<String>())
}

pub fn number<T: FromStr>(word: Option<&str>) -> Result<T> {
    parsed(word, "a number")
}

pub fn whole<T: FromStr>(word: Option<&str>) -> Result<T> {
    parsed(word, "a count or an index")
}

fn parsed<T: FromStr>(word: Option<&str>, kind: &str) -> Result<T> {
    let word = word.with_context(|| format!("{kind} is missing"))?;
    word.parse().ok().with_context(|| format!("{} is not {kind}", quoted(word)))
}

/// Reads a point from the next three words.
pub fn point<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<Vec3> {
    Ok(Vec3::new(number(words.next())?, number(words.next())?, number(words.next())?))
}

/// Whether the bytes after a binary file's last record are only padding or a note.
pub fn is_trailer(bytes: &[u8]) -> bool {
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    bytes.iter().skip_while(|byte| is_text(byte)).all(|&byte| byte == 0)
}
