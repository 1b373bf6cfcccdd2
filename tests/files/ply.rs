//! PLY files.

use crate::{area, fault, names, parse, utf16};

const HEADER: &str = "ply\nformat ascii 1.0\ncomment an ell\nelement vertex 6\n\
    property double x\nproperty double y\nproperty float z\nproperty float nx\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n";

/// Those of a concave face, which a fan from the first would overshoot.
const CORNERS: [[f64; 2]; 6] = [[2., 1.], [1., 1.], [1., 2.], [0., 2.], [0., 0.], [2., 0.]];

pub fn ell() -> String {
    let vertices = CORNERS.map(|[x, y]| format!("{x} {y} 0 0.5\n")).concat();
    format!("{HEADER}{vertices}6 0 1 2 3 4 5\n")
}

pub fn binary(is_big: bool) -> Vec<u8> {
    let format = if is_big { "binary_big_endian" } else { "binary_little_endian" };
    let mut bytes = HEADER.replace("ascii", format).into_bytes();
    let mut put = |little: &[u8]| match is_big {
        true => bytes.extend(little.iter().rev()),
        false => bytes.extend(little),
    };
    for corner in CORNERS {
        corner.iter().for_each(|coordinate| put(&coordinate.to_le_bytes()));
        put(&[0; 8]);
    }
    put(&[6]);
    (0..6i32).for_each(|index| put(&index.to_le_bytes()));
    bytes
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let (text, plain) = (ell(), parse("ply", ell()));
    assert_eq!(area("PLY", ell()), 3.0);
    let latin = [b"ply\ncomment caf\xe9", &text.as_bytes()[3..]].concat();
    for bytes in [binary(false), binary(true), utf16(&text), latin] {
        assert_eq!(parse("ply", bytes), plain);
    }
    for (usual, other) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \n\n\t"),
        ("0.5", "nan"),
        ("0.5", ".5"),
        ("0.5", "-nan(ind)"),
        ("0.5", "1.#QNAN"),
        ("comment an ell", "comment"),
        ("vertex_indices", "vertex_index"),
        ("end_header", "element nothing 99999999999\nend_header"),
    ] {
        assert_eq!(parse("ply", text.replace(usual, other)), plain, "{other:?}");
    }
}

#[test]
fn faults_are_named() {
    for (right, wrong, cause) in [
        ("ply\n", "", "not a PLY file"),
        ("vertex 6", "vertex 3000000000", "3000000000 vertices are over the limit"),
        ("vertex 6", "vertex 5", "line 18 is past the last element"),
        ("face 1", "face 2", "face 1: the file ends too soon"),
        ("1 2 0 0.5", "1,5 2 0 0.5", "vertex 2: line 14: `1,5` is not a number"),
        ("float z", "float w", "lack x, y or z"),
        ("4 5\n", "4 6\n", "a face uses vertex 6"),
        ("4 5\n", "4 -1\n", "face 0: line 18: -1 is not the index of a vertex"),
        ("vertex_indices", "corners", "`face` has no list of `vertex_indices`"),
        ("double y", "real y", "line 6, `property real y`: `real` is no type"),
        ("vertex 6", "vertex six", "line 4, `element vertex six`: `six` is not a count"),
        ("ascii", "binary", "line 2, `format binary 1.0`: the format must be"),
        ("end_header\n", "", "line 11, `2 1 0 0.5`: expected"),
    ] {
        let message = fault("ply", ell().replacen(right, wrong, 1));
        assert!(message.contains(cause), "{message}");
    }
    let whole = binary(false);
    assert!(fault("ply", &whole[..whole.len() - 1]).starts_with("face 0"));
    let twice = [&whole[..], &whole[whole.len() - 25..]].concat();
    assert!(fault("ply", twice).starts_with("25 bytes are past the last element"));
}

#[test]
fn strips_are_read_beside_faces() {
    let strips = "element tristrips 1\nproperty list int int vertex_indices\nend_header";
    let mesh = parse("ply", ell().replace("end_header", strips) + "10 4 5 1 0 -1 4 4 1 3 -1");
    assert_eq!(mesh.triangles()[4..], [[4, 5, 1], [5, 0, 1], [4, 3, 1]]);
}

#[test]
fn a_face_keeps_the_number_of_its_material() {
    let text = ell().replace("end_header", "property int material_index\nend_header");
    assert_eq!(names(&parse("ply", text.replace("4 5\n", "4 5 7\n"))), [(None, Some("7")); 4]);
}

#[test]
fn a_point_cloud_gives_its_points() {
    let cloud = parse("ply", ell().replace("face 1", "face 0").replace("6 0 1 2 3 4 5", ""));
    assert_eq!((cloud.vertices(), cloud.triangles()), (parse("ply", ell()).vertices(), &[][..]));
}
