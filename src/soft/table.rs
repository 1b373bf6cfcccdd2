//! A mesh's elements in the order that the shaders take.

use super::elements::{Elements, Group, Simplex};
use crate::backend::unique;
use crate::error::Result;
use crate::protocol::proxy::{ElementLayout, ElementTable};
use crate::util::pair_set::PairSet;

/// The members of `all` that are not among `some`, which are in the same order.
fn without(all: &[Simplex], some: &[Simplex]) -> Vec<Simplex> {
    let mut some = some.iter().peekable();
    let rest = all.iter().filter(|simplex| some.next_if_eq(simplex).is_none()).copied().collect();
    debug_assert!(some.next().is_none(), "`some` is not a subsequence of `all`");
    rest
}

pub(super) fn table_of(elements: &Elements, dimension: usize) -> Result<ElementTable> {
    let loose_points = elements.of(Group::LoosePoints);
    let loose_edges = elements.of(Group::LooseEdges);
    // In the plane, a triangle acts only through its sides.
    let triangles = if dimension == 3 { elements.of(Group::Triangles) } else { &[] };
    let groups = [
        &without(elements.of(Group::Vertices), loose_points),
        loose_points,
        triangles,
        loose_edges,
        &without(elements.of(Group::Edges), loose_edges),
    ];

    let mut rows = Vec::new();
    let mut ends = [0; 5];
    for (number, group) in groups.iter().enumerate() {
        for simplex in *group {
            let [layers, mask] = elements.filter(simplex);
            rows.push([layers, mask, 0, number as u32]);
        }
        ends[number] = rows.len() as u32;
    }
    rows.extend(groups.into_iter().flatten().map(|simplex| simplex.to_row()));
    let ignored = PairSet::new(elements.ignored())?;
    rows.extend_from_slice(ignored.slots().as_flattened().as_chunks().0);

    let [first_loose_point, vertices, first_loose_edge, first_side, elements] = ends;
    let layout = ElementLayout {
        first_loose_point,
        vertices,
        first_loose_edge,
        first_side,
        elements,
        ignored_slots: ignored.slots().len() as u32,
    };
    Ok(ElementTable { rows, layout, version: unique() })
}

#[inline]
pub(super) fn simplex_at(table: &ElementTable, element: u32) -> Simplex {
    Simplex::from_row(table.rows[(table.layout.elements + element) as usize])
}
