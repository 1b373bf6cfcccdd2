//! Mesh files, and outlines that need repair.

mod collada;
mod damage;
mod gltf;
mod meshopt;
mod obj_and_stl;
mod off;
mod ply;
mod repair;

use jostle::glam::Vec3;
use jostle::{ErrorKind, MeshFile};

fn parse(extension: &str, bytes: impl Into<Vec<u8>>) -> MeshFile {
    MeshFile::parse(&bytes.into(), extension).unwrap()
}

/// Each triangle's area, along its normal.
fn areas(mesh: &MeshFile) -> Vec<Vec3> {
    let corners = mesh.triangles().iter().map(|it| it.map(|i| mesh.vertices()[i as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

fn area(extension: &str, bytes: impl Into<Vec<u8>>) -> f32 {
    areas(&parse(extension, bytes)).into_iter().map(Vec3::length).sum()
}

fn fault(extension: &str, bytes: impl Into<Vec<u8>>) -> String {
    let error = MeshFile::parse(&bytes.into(), extension).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    error.to_string()
}

/// Each triangle's object and material.
fn names(mesh: &MeshFile) -> Vec<(Option<&str>, Option<&str>)> {
    assert!(mesh.group_of(mesh.triangles().len() as u32).is_none());
    let groups = (0..mesh.triangles().len() as u32).map(|it| mesh.group_of(it).unwrap());
    groups.map(|group| (group.object(), group.material())).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_missing_file_and_an_unknown_format_are_named() {
    let missing = MeshFile::read("absent.obj").unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Io);
    assert!(missing.to_string().starts_with("absent.obj: cannot read"), "{missing}");
    assert!(fault("fbx", "").starts_with("the extension is `fbx`"));
}
