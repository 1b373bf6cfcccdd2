//! Which object and material each triangle has.

use std::ops::Range;
use std::sync::Arc;

pub(super) type Name = Option<Arc<str>>;

/// A run of a [`MeshFile`](super::MeshFile)'s triangles that share an object and a material.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MeshGroup {
    pub(super) triangles: Range<usize>,
    pub(super) object: Name,
    pub(super) material: Name,
}

impl MeshGroup {
    /// The group's range in [`MeshFile::triangles`](super::MeshFile::triangles).
    pub fn triangles(&self) -> Range<usize> {
        self.triangles.clone()
    }

    /// The name of its object, solid or node.
    pub fn object(&self) -> Option<&str> {
        self.object.as_deref()
    }

    /// The name of its material.
    pub fn material(&self) -> Option<&str> {
        self.material.as_deref()
    }
}

/// `None` if the text is blank.
pub(super) fn name(text: &str) -> Name {
    Some(text.trim()).filter(|text| !text.is_empty()).map(Arc::from)
}

/// Adds the run that follows the last group.
pub(super) fn add(groups: &mut Vec<MeshGroup>, run: Range<usize>, object: &Name, material: &Name) {
    match groups.last_mut() {
        _ if run.is_empty() => {}
        Some(last) if is_same(&last.object, object) && is_same(&last.material, material) => {
            last.triangles.end = run.end;
            // Equal names that are stored apart are then compared only once.
            last.object.clone_from(object);
            last.material.clone_from(material);
        }
        _ => groups.push(MeshGroup {
            triangles: run,
            object: object.clone(),
            material: material.clone(),
        }),
    }
}

fn is_same(first: &Name, second: &Name) -> bool {
    match (first, second) {
        (Some(first), Some(second)) => Arc::ptr_eq(first, second) || first == second,
        _ => first.is_none() && second.is_none(),
    }
}
