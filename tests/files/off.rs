//! OFF files.

use crate::{area, fault, parse, utf16};

pub const SQUARE: &str = "OFF\n# a square\n4 1 4\n0 0 0\n2 0 0\n2 2 0\n0 2 0\n4 0 1 2 3\n";

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    assert_eq!(area("OFF", utf16(SQUARE)), 4.0);
    for (usual, other) in [
        ("\n", "\r\n\r\n"),
        ("OFF\n# a square\n", "OFF"),
        ("OFF\n", ""),
        ("OFF", "STCNOFF"),
        (" 0\n", " 0 255 0 0 255\n"),
        ("2 3\n", "2 3 0.5 0.5 0.5\n"),
    ] {
        assert_eq!(parse("off", SQUARE.replace(usual, other)), parse("off", SQUARE), "{other:?}");
    }
}

#[test]
fn faults_are_named() {
    for (right, wrong, cause) in [
        ("OFF", "4OFF", "it is `4OFF`"),
        ("OFF", "OFF BINARY", "save it as text"),
        ("4 1 4", "4 2 4", "face 1: the file ends too soon"),
        ("4 1 4", "4 0 4", "line 8 is past the last face"),
        ("4 1 4", "4000000000 1 4", "over the limit"),
        ("2 2 0", "2,5 2 0", "vertex 2: line 6: `2,5` is not a number"),
        ("2 3\n", "2 4\n", "face 0: line 8: a face uses vertex 4"),
    ] {
        let message = fault("off", SQUARE.replacen(right, wrong, 1));
        assert!(message.contains(cause), "{message}");
    }
}
