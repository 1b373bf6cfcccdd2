//! Every reader on files that are damaged at random. Set `JOSTLE_FUZZ_ROUNDS` to try more of them.

use fastrand::Rng;
use jostle::MeshFile;

use crate::{collada, gltf, meshopt, obj_and_stl, off, ply};

const WORDS: [&str; 14] = [
    "0",
    "-1",
    "3",
    "255",
    "4294967295",
    "18446744073709551615",
    "1e39",
    "nan",
    "0.5",
    "",
    " ",
    "\n",
    "null",
    "é",
];

fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let place = rng.usize(..bytes.len());
    let run = place..bytes.len().min(place + rng.usize(1..40));
    match rng.u8(..7) {
        0 => bytes[place] = rng.u8(..),
        1 => bytes[place] ^= 1 << rng.u8(..8),
        2 => bytes.truncate(place + 1),
        3 => drop(bytes.splice(place..place, bytes[run].to_vec())),
        4 => drop(bytes.splice(run, [b' '])),
        _ => {
            let start = place + bytes[place..].iter().take_while(|it| !it.is_ascii_digit()).count();
            let end = start + bytes[start..].iter().take_while(|it| it.is_ascii_digit()).count();
            bytes.splice(start..end, WORDS[rng.usize(..WORDS.len())].bytes().chain([b' ']));
        }
    }
}

#[test]
fn a_damaged_file_gives_an_error_or_a_sound_mesh() {
    let holed = "<ph><p>9 0 9 1 9 2 9 3</p><h>9 4 9 5 9 6 9 7</h></ph>";
    let nodes = r##"<rotate>0 1 0 9</rotate><instance_node url="#shared"/><instance_controller url="#c"/>"##;
    let mut samples: Vec<(&str, Vec<u8>)> = vec![
        ("obj", obj_and_stl::ELL.into()),
        ("stl", obj_and_stl::SOLID.into()),
        ("stl", obj_and_stl::binary_stl(3, 3)),
        ("ply", ply::ell().into()),
        ("ply", ply::binary(true)),
        ("off", off::SQUARE.into()),
        ("dae", collada::file("polygons", holed, nodes).into()),
        ("dae", collada::file("polylist", "<vcount>3</vcount><p>9 0 9 1 9 2</p>", nodes).into()),
        ("gltf", gltf::file(&[]).into()),
    ];
    samples.extend(meshopt::FIXTURES.map(|(_, bytes)| ("glb", bytes.into())));
    let rounds = std::env::var("JOSTLE_FUZZ_ROUNDS").map_or(1000, |it| it.parse().unwrap());
    let rng = &mut Rng::with_seed(26);
    for (extension, sample) in samples {
        let mut read = 0;
        for _ in 0..rounds {
            let mut bytes = sample.clone();
            (0..rng.u8(1..4)).for_each(|_| damage(&mut bytes, rng));
            let Ok(mesh) = MeshFile::parse(&bytes, extension) else { continue };
            let indices = mesh.triangles().as_flattened();
            assert!(indices.iter().all(|&index| (index as usize) < mesh.vertices().len()));
            let grouped = mesh.groups().iter().flat_map(|group| group.triangles());
            assert!(grouped.eq(0..mesh.triangles().len()));
            read += 1;
        }
        assert!((1..rounds).contains(&read), "{extension}: {read} were read");
    }
}
