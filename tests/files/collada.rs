//! COLLADA files.

use jostle::glam::{Vec3, vec3};

use crate::{area, areas, fault, names, parse, utf16};

const TRIANGLE: &str = "<p>9 0 9 1 9 2</p>";
const INSTANCE: &str = r##"<instance_geometry url="#g"/>"##;

/// A square of 4 m with a square of 2 m within it, in millimetres. Each corner has a normal's index first.
pub fn file(kind: &str, faces: &str, nodes: &str) -> String {
    format!(
        r##"<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><author>Q & A</author><unit meter="0.001"/><up_axis>Z_UP</up_axis></asset>
<library_materials><material id="m" name="moss &amp; stone"/></library_materials>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array>0 0 0  4e3 0 0  4e3 4e3 0  0 4e3 0
1e3 1e3 0  1e3 3e3 0  3e3 3e3 0  3e3 1e3 0</float_array>
<technique_common><accessor count="8" stride="3"/></technique_common></source>
<source id="n"><float_array>-nan(ind)</float_array></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<{kind} material="top"><input semantic="NORMAL" source="#n" offset="0"/>
<input semantic="VERTEX" source="#v" offset="1"/>{faces}</{kind}>
</mesh></geometry></library_geometries>
<library_controllers><controller id="c"><skin source="#g">
<bind_shape_matrix>1 0 0 0  0 1 0 0  0 0 1 7e3  0 0 0 1</bind_shape_matrix>
</skin></controller></library_controllers>
<library_nodes><node id="shared">{INSTANCE}</node></library_nodes>
<library_visual_scenes><visual_scene id="s">
<node id="camera"><lookat>1 1 1 0 0 0 0 0 1</lookat></node>
<node id="g" name="floor">{nodes}</node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene>
</COLLADA>"##
    )
}

#[test]
fn every_kind_of_face_is_read_in_metres() {
    for (kind, faces, wanted) in [
        ("triangles", TRIANGLE, 8.0),
        ("polylist", "<vcount>3 4</vcount><p>9 0 9 1 9 2  9 7 9 6 9 5 9 4</p>", 12.0),
        ("polygons", "<p>9 0 9 1 9 2 9 3</p>", 16.0),
        ("polygons", "<ph><p>9 0 9 1 9 2 9 3</p><h>9 4 9 5 9 6 9 7</h></ph>", 12.0),
        ("trifans", "<p>9 0 9 1 9 2 9 3</p>", 16.0),
        ("tristrips", "<p>9 0 9 1 9 3 9 2</p>", 16.0),
    ] {
        let text = file(kind, faces, INSTANCE);
        assert_eq!(areas(&parse("dae", &*text)).iter().sum::<Vec3>(), Vec3::Z * wanted, "{faces}");
        assert_eq!(area("DAE", utf16(&text)), wanted);
    }
}

#[test]
fn nodes_apply_their_transforms_from_the_last_to_the_first() {
    let second_vertex =
        |nodes: &str| parse("dae", file("triangles", TRIANGLE, nodes)).vertices()[1];
    let steps = "<translate>0 0 1e3</translate><rotate>0 0 1 90</rotate><scale>2 1 1</scale>";
    let matrix = "<matrix>0 -1 0 0  2 0 0 0  0 0 1 1e3  0 0 0 1</matrix>";
    for nodes in [
        format!("{steps}{INSTANCE}"),
        format!("{matrix}<node>{INSTANCE}</node>"),
        format!(r##"{steps}<instance_node url="#shared"/>"##),
    ] {
        assert!(second_vertex(&nodes).abs_diff_eq(vec3(0.0, 8.0, 1.0), 1e-6), "{nodes}");
    }
    let skinned = format!(r##"{steps}<instance_controller url="#c"/>"##);
    assert_eq!(second_vertex(&skinned), vec3(4.0, 0.0, 7.0));
    let mirrored = file("triangles", TRIANGLE, &format!("<scale>-1 1 1</scale>{INSTANCE}"));
    assert_eq!(areas(&parse("dae", mirrored)), [Vec3::Z * 8.0]);
}

#[test]
fn triangles_keep_their_node_and_the_material_that_it_binds() {
    let nodes = r##"<instance_node url="#shared"/><instance_geometry url="#g"><bind_material>
        <technique_common><instance_material symbol="top" target="#m"/></technique_common>
        </bind_material></instance_geometry>"##;
    let wanted = [(Some("floor"), Some("moss & stone")), (Some("shared"), Some("top"))];
    assert_eq!(names(&parse("dae", file("triangles", TRIANGLE, nodes))), wanted);
}

#[test]
fn faults_are_named() {
    for (right, wrong, cause) in [
        ("4e3 0 0", "4,5 0 0", "line 6, <float_array>: `4,5` is not a number"),
        ("9 2<", "9 8<", "line 12, <p>: a face uses vertex 8"),
        ("9 2<", "9<", "each corner must have 2 indices"),
        ("0.001", "0", "`meter` must be above 0"),
        ("</mesh>", "</mash>", "not a COLLADA file: line 13"),
        ("</COLLADA>", "", "ends inside <COLLADA>"),
        (r#""floor">"#, r#""floor"><skew/>"#, "<skew>: export the transform as a matrix"),
        (r#""floor">"#, r##""floor"><instance_node url="#g"/>"##, "its own ancestor"),
        (
            r#""floor">"#,
            r##""floor"><instance_node url="arm.dae#g"/>"##,
            "`arm.dae#g` is no <node>",
        ),
    ] {
        let message = fault("dae", file("triangles", TRIANGLE, INSTANCE).replacen(right, wrong, 1));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn deep_nodes_are_read_and_nodes_that_double_at_each_level_are_refused() {
    let deep = ["<node>".repeat(20_000), INSTANCE.into(), "</node>".repeat(20_000)].concat();
    assert_eq!(area("dae", file("triangles", TRIANGLE, &deep)), 8.0);
    let level = |k: u32| {
        let next = format!(r##"<instance_node url="#n{}"/>"##, k + 1);
        format!(r#"<node id="n{k}">{next}{next}</node>"#)
    };
    let nodes = (0..60).map(level).collect::<String>() + r#"<node id="n60"/>"#;
    assert!(fault("dae", file("triangles", TRIANGLE, &nodes)).contains("too many instances"));
}
