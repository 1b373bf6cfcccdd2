//! The manual. This module holds only documentation.
//!
//! Start with [`world`], and read the other pages as you need them.
//!
//! | Page | Covers |
//! |---|---|
//! | [`world`] | Bodies, events, scene queries, fast bodies, rollback and neighbours |
//! | [`spaces`] | Many worlds in one, ignored pairs and periodic boundaries |
//! | [`characters`] | Walking on slopes, steps and platforms |
//! | [`props`] | Convex decomposition of any mesh |
//! | [`cloth`] | Self-collision of cloth, rods and soft bodies |
//! | [`robots`] | Collisions, clearance and free moves for motion planners |
//! | [`embedding`] | A renderer's device and buffers |
//! | [`resident`] | The whole step in your encoder, and queries in your shader |
//! | [`shapes`] | Shapes, pair queries, manifolds and casts |
//! | [`levels`] | Height fields, polylines, voxels and solid meshes |
//! | [`files`] | Mesh files, and outlines from maps |
//! | [`headless`] | The `headless` example and the scene format |
//! | [`guarantees`] | Promises, rounding, limits and faults |
//!
//! # In the repository
//!
//! The pictures, the examples and these pages are in jostle's repository. Run the manual's commands there.
//!
//! | To learn about | Read |
//! |---|---|
//! | Timings, and how they were measured | `docs/performance.md` |
//! | Software adapters, CI and the browser | `docs/drivers.md` |
//! | The Bevy plugin | `bevy/README.md` |
//! | The Python package | `python/README.md` |
//! | Upgrading from an earlier release | `CHANGELOG.md` |
//! | The examples' solvers and shaders | `scenes/src` |

// The pages in `docs/` use reference-style links, and end with definitions that suit GitHub. In Markdown the
// first definition of a label wins, so each page is included here after definitions that suit rustdoc. A label
// that is new to the pages must be added to `link_definitions!`, or its link is dead in rustdoc.

/// Defines the labels `page` and `page#heading` for a page of the guide.
macro_rules! page_links {
    ($page:literal $(, $heading:literal)*) => {
        concat!(
            "[", $page, "]: ../", $page, "/index.html\n",
            $("[", $page, $heading, "]: ../", $page, "/index.html", $heading, "\n",)*
        )
    };
}

/// Defines labels for files that rustdoc lacks. They lead to the section above that says where to find them.
macro_rules! repository_links {
    ($($label:literal),*) => {
        concat!($("[", $label, "]: ../index.html#in-the-repository\n",)*)
    };
}

/// Replaces pictures, which are not in the package, with a transparent pixel.
macro_rules! hidden_images {
    ($($label:literal),*) => {
        concat!($(
            "[", $label, "]: data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7\n",
        )*)
    };
}

/// Defines every label that the pages use.
macro_rules! link_definitions {
    () => {
        concat!(
            page_links!("characters"),
            page_links!("cloth", "#on-the-gpu"),
            page_links!(
                "embedding",
                "#neighbour-lists-that-stay-on-the-gpu",
                "#reports-and-stage-times",
                "#the-viewer",
                "#wholly-on-the-gpu",
                "#without-waiting"
            ),
            page_links!("files"),
            page_links!(
                "guarantees",
                "#limits",
                "#what-a-gpuworld-decides",
                "#what-a-search-decides-alone"
            ),
            page_links!("headless"),
            page_links!("levels", "#editing", "#parts", "#solid-meshes"),
            page_links!("props", "#signed-distances"),
            page_links!("resident", "#queries-in-your-shader", "#shapes"),
            page_links!("shapes", "#accuracy", "#casts", "#manifolds", "#queries", "#surfaces"),
            page_links!("spaces", "#space-that-repeats"),
            page_links!("world", "#bodies", "#rollback", "#static-bodies-as-one-surface"),
            repository_links!(
                "bevy#the-renderers-device",
                "changelog",
                "debris",
                "drivers#what-has-been-run",
                "drivers#without-a-gpu",
                "performance",
                "performance#cloth",
                "performance#games",
                "performance#spaces-and-periods",
                "python#cloth",
                "python#robots",
                "solver.rs",
                "sparks.wgsl"
            ),
            hidden_images!("cloth.png", "props.png", "shoal.png", "sparks.png", "viewer.png"),
            "\n",
        )
    };
}

/// Makes a module of each page. Its examples are tested only if the features in brackets are on.
macro_rules! pages {
    ($($name:ident: $file:literal [$($feature:literal),*];)*) => {$(
        #[cfg(any(not(doctest), all($(feature = $feature),*)))]
        #[doc = concat!(link_definitions!(), include_str!(concat!("../docs/", $file)))]
        pub mod $name {}
    )*};
}

pages! {
    characters: "characters.md" [];
    cloth: "cloth.md" ["gpu"];
    embedding: "embedding.md" ["gpu"];
    files: "files.md" ["files", "repair"];
    guarantees: "guarantees.md" [];
    headless: "headless.md" [];
    levels: "levels.md" [];
    props: "props.md" ["files"];
    resident: "resident.md" ["gpu"];
    robots: "robots.md" [];
    shapes: "shapes.md" [];
    spaces: "spaces.md" [];
    world: "world.md" [];
}

/// Tests the README's example.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
