//! OBJ and STL files.

use crate::{area, fault, parse, utf16};

const ELL: &str = include_str!("../../examples/headless/fixtures/ell.obj");

#[test]
fn an_obj_file_reads_the_same_however_it_was_saved() {
    for bytes in [ELL.into(), utf16(ELL), [b"# caf\xe9\n", ELL.as_bytes()].concat()] {
        assert_eq!(area("OBJ", bytes), 3.0);
    }
    for (plain, other) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " # note\n"),
        (" 0\n", " 0 1 1 1 1\n"),
        ("3 4 5 6", "3/9/9 \\\n 4//9 -2 -1"),
    ] {
        assert_eq!(area("obj", ELL.replace(plain, other)), 3.0, "{other:?}");
    }
    assert_eq!(area("obj", "\u{feff}v 0 0 0\nv 2 0 0\nv 0 1 0\nv 9 9 9\nf 1 2 3\nl 1 4"), 1.0);
    assert!(fault("obj", ELL.replace("v 1 2 0", "v 1,5 2 0")).starts_with("line 5"));
    assert!(fault("obj", ELL.replace("5 6", "5 7")).starts_with("line 10"));
}

#[test]
fn a_warped_obj_face_is_fanned_from_its_first_vertex() {
    let mesh = parse("obj", ELL.replace("v 1 1 0", "v 1 1 0.5"));
    assert_eq!(mesh.triangles(), [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 5]]);
}

#[test]
fn stl_files_give_all_their_solids() {
    let solid = "solid\nfacet normal nan nan nan\nouter loop\n\
                 vertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";
    assert_eq!(area("stl", solid.repeat(2).to_uppercase()), 2.0);
    assert!(fault("stl", solid.replace("endsolid", "")).contains("facet 2"));

    let numbers = [0.0f32, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let mut binary = format!("{:80}\x01\0\0\0", "solid but binary\n").into_bytes();
    binary.extend(numbers.into_iter().flat_map(f32::to_le_bytes).chain([0, 0]));
    assert_eq!(area("STL", &binary[..]), 1.0);
    assert!(fault("stl", &binary[..100]).contains("facet 1"));
}
