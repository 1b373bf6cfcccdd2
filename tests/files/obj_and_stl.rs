//! OBJ and STL files.

use crate::{area, fault, names, parse, utf16};

pub const ELL: &str = include_str!("../../examples/headless/fixtures/ell.obj");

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
fn obj_faces_keep_their_object_or_group_and_their_material() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nmtllib C:\\lost\\\nf 1 2 3\ng lawn\nusemtl wet grass\n\
                f 1 2 3\nf 1 2 3\no wall\ng top\nf 1 2 3\nusemtl stone\nf 1 2 3";
    let (mesh, grass) = (parse("obj", text), Some("wet grass"));
    let (lawn, wall) = (Some("lawn"), Some("wall"));
    let wanted = [(None, None), (lawn, grass), (lawn, grass), (wall, grass), (wall, Some("stone"))];
    assert_eq!(names(&mesh), wanted);
    assert_eq!(mesh.groups()[1].triangles(), 1..3);
}

#[test]
fn loose_obj_vertices_are_given_only_if_there_is_no_face() {
    let cloud = "v 9 9 9\nv 0 0 0\nv 1 0 0\nv 0 1 0\n";
    assert_eq!(parse("obj", cloud).vertices().len(), 4);
    let mesh = parse("obj", format!("{cloud}f 2 3 4"));
    assert_eq!((mesh.vertices().len(), mesh.triangles()), (3, &[[0, 1, 2]][..]));
    assert!(fault("obj", "# nothing").contains("no triangles and no points"));
}

pub const SOLID: &str = "solid\nfacet normal nan nan nan\nouter loop\n\
    vertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";

pub fn binary_stl(count: u32, facets: usize) -> Vec<u8> {
    let numbers = [0.0f32, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let facet: Vec<_> = numbers.into_iter().flat_map(f32::to_le_bytes).chain([0, 0]).collect();
    let header = format!("{:80}", "solid but binary\n");
    [header.as_bytes(), &count.to_le_bytes(), &facet.repeat(facets)].concat()
}

#[test]
fn a_text_stl_file_gives_all_its_solids() {
    for bytes in [SOLID.repeat(2).to_uppercase().into(), utf16(&SOLID.repeat(2))] {
        assert_eq!(area("stl", bytes), 2.0);
    }
    let named = parse("stl", SOLID.replace("solid\n", "solid left arm\n") + SOLID);
    assert_eq!(names(&named), [(Some("left arm"), None), (None, None)]);
    assert!(fault("stl", SOLID.replace("endsolid", "")).contains("facet 2"));
    assert!(fault("stl", SOLID.replace("2 0 0", "2,5 0 0")).starts_with("facet 1: line 5: `2,5`"));
}

#[test]
fn a_binary_stl_file_gives_all_its_facets_whatever_it_counts() {
    for count in [0, 1, 3] {
        assert_eq!(area("STL", binary_stl(count, 3)), 3.0);
    }
    for trailer in [&[0; 100][..], b"\r\n", "endsolid ".repeat(50).as_bytes()] {
        assert_eq!(parse("stl", [&binary_stl(3, 3), trailer].concat()).triangles().len(), 3);
    }
    assert!(fault("stl", binary_stl(4, 3)).starts_with("facet 4 of 4: the file ends too soon"));
    assert!(fault("stl", &binary_stl(1, 3)[..220]).contains("not whole"));
}
