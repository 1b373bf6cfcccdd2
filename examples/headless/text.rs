//! Text files as editors and exporters save them.

/// Decodes UTF-8, or UTF-16 that has a byte-order mark. Other bytes become U+FFFD, which keeps every
/// digit and keyword. Lines may end in LF, CRLF or CR.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}
