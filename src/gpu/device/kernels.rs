//! The list of kernels, and how each is put together from its WGSL files.
//!
//! This file imports nothing, as `shader-stats` and the browser test's runner include it too.

macro_rules! wgsl {
    ($path:literal) => {
        ($path, include_str!(concat!("../../../shaders/", $path, ".wgsl")))
    };
}

macro_rules! kernels {
    ($($kernel:ident = $path:literal,)* ; $($shared:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kernel { $($kernel),* }

        impl Kernel {
            pub(crate) const ALL: &[Self] = &[$(Self::$kernel),*];
        }

        /// The path and text of every file. The kernels come first.
        const FILES: &[(&str, &str)] = &[$(wgsl!($path),)* $(wgsl!($shared)),*];
    };
}

// The order matters: `is_for_backends` and `is_for_worlds` take ranges of this list.
kernels! {
    // For searches alone.
    ApplyChanges = "input/apply_changes",
    GatherBodies = "input/gather_bodies",
    GatherAgents = "input/gather_agents",
    SampleAgents = "grid/sample_agents",
    GridWithin = "neighbours/grid_within",
    GridNearest = "neighbours/grid_nearest",
    PlanBvh = "neighbours/plan_bvh",
    BvhWithin = "neighbours/bvh_within",
    BvhNearest = "neighbours/bvh_nearest",
    ResumeWithin = "neighbours/resume_within",
    ResumeNearest = "neighbours/resume_nearest",
    ListPairs = "output/list_pairs",

    // For searches and for worlds.
    ListStatic = "input/list_static",
    SumTiles = "sort/sum_tiles",
    ScanTiles = "sort/scan_tiles",
    SortTiles = "sort/sort_tiles",
    MergeChunks = "sort/merge_chunks",
    MergeRuns = "sort/merge_runs",
    SampleBodies = "grid/sample_bodies",
    CountCells = "grid/count_cells",
    FillCells = "grid/fill_cells",
    GridPairs = "grid/grid_pairs",
    BuildTiles = "bvh/build_tiles",
    BuildTop = "bvh/build_top",
    BvhPairs = "bvh/bvh_pairs",
    ResumePairs = "bvh/resume_pairs",
    Stamp = "output/stamp",
    WriteHeader = "output/write_header",

    // For worlds alone.
    CountLive = "input/count_live",
    PackColumns = "input/pack_columns",
    GatherPoses = "input/gather_poses",
    Refit = "input/refit",
    PlanNarrow = "narrow/plan_narrow",
    Descend = "narrow/descend",
    Sunken = "narrow/sunken",
    ClosedForms = "narrow/closed_forms",
    Distances = "narrow/distances",
    SeparatingAxes = "narrow/separating_axes",
    Epa = "narrow/epa",
    WriteContacts = "narrow/write_contacts",
    Expose = "surface/expose",
    Propose = "surface/propose",
    Prove = "surface/prove",
    Aim = "surface/aim",
    Clip = "surface/clip",
    Merge = "surface/merge",
    ListContacts = "output/list_contacts",
    SortLists = "output/sort_lists",
    Remember = "history/remember",
    Compare = "history/compare",
    FitTiles = "query/fit_tiles",
    FitTop = "query/fit_top",
    CastRays = "query/cast_rays",
    FindNearest = "query/find_nearest",

    // For soft meshes.
    TakeVertices = "soft/take_vertices",
    BoundElements = "soft/bound_elements",
    SearchElements = "soft/search_elements",
    ResumeElements = "soft/resume_elements",
    PlanDecisions = "soft/plan_decisions",
    Decide = "soft/decide",
    ListSoftContacts = "soft/list_soft_contacts",
    ;
    // The files that kernels name in their `#use` lines. Every kernel gets the first.
    "shared/common" "shared/bits" "shared/body" "shared/host" "shared/round" "shared/period"
    "shared/space"
    "input/columns"
    "sort/scan" "sort/keys" "sort/hilbert" "sort/merge"
    "grid/cells" "grid/images" "grid/place" "grid/sample" "grid/rows"
    "bvh/levels" "bvh/nodes" "bvh/plan" "bvh/enclose" "bvh/search" "bvh/traverse" "bvh/defer"
    "bvh/resume" "bvh/overlaps"
    "neighbours/agent" "neighbours/sight" "neighbours/list" "neighbours/best" "neighbours/cells"
    "neighbours/reach" "neighbours/within" "neighbours/nearest"
    "output/counter" "output/claims" "output/current" "output/emit" "output/candidate" "output/lists"
    "output/ignored"
    "shape/frame" "shape/tolerance" "shape/rows" "shape/field" "shape/part" "shape/poses"
    "shape/support" "shape/distance_field" "shape/descent" "shape/interior"
    "narrow/part_pair" "narrow/bodies" "narrow/pair" "narrow/gjk" "narrow/feature" "narrow/manifold"
    "narrow/queue_numbers" "narrow/queues" "narrow/enqueue" "narrow/schedule" "narrow/sizing"
    "narrow/points" "narrow/output" "narrow/link" "narrow/conclude"
    "surface/touch" "surface/site" "surface/neighbours" "surface/sides" "surface/patch"
    "history/table"
    "query/tree" "query/fit" "query/images" "query/search" "query/surface" "query/intersect"
    "query/best" "query/batch" "query/public"
    "soft/elements" "soft/path" "soft/safe_motion" "soft/closest" "soft/advance" "soft/crossing" "soft/cull"
}

/// The override constants that a recording turns on, by the bits of its variant.
pub(crate) const VARIANT_BITS: [&str; 5] =
    ["HAS_SPACES", "WRAPS", "IGNORES", "HAS_SIZES", "HAS_FIELDS"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Uniform,
    Read,
    ReadWrite,
}

/// A whole WGSL module, whose entry point is `main`.
pub(crate) struct Source {
    pub text: String,
    /// The name and access of each buffer, in the order of their binding numbers.
    pub buffers: Vec<(&'static str, Access)>,
}

impl Kernel {
    /// Whether a back end's searches may run this kernel.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn is_for_backends(self) -> bool {
        (self as usize) < Self::CountLive as usize
    }

    /// Whether a `GpuWorld` may run this kernel.
    pub(crate) fn is_for_worlds(self) -> bool {
        (Self::ListStatic as usize..Self::TakeVertices as usize).contains(&(self as usize))
    }

    pub(crate) fn path(self) -> &'static str {
        FILES[self as usize].0
    }

    pub(crate) fn source(self) -> Source {
        Source::of(FILES[self as usize].1)
    }
}

impl Source {
    /// `main` with the files that its `// #use` lines name, and theirs, and its buffers numbered.
    pub(crate) fn of(main: &'static str) -> Self {
        Self::in_group(main, 0)
    }

    /// The bits of a variant that this code reads. Variants that differ only in other bits share a pipeline.
    pub(crate) fn variant_bits(&self) -> u32 {
        let is_read = |name: &str| {
            let lines = self.text.lines().filter(|line| !line.starts_with("override "));
            lines.map(without_comment).any(|code| code.contains(name))
        };
        (0..).zip(VARIANT_BITS).map(|(bit, name)| u32::from(is_read(name)) << bit).sum()
    }

    /// As [`Self::of`], with the buffers in this bind group.
    pub(crate) fn in_group(main: &'static str, group: u32) -> Self {
        let mut source = Self { text: String::new(), buffers: Vec::new() };
        let mut unused: Vec<_> = FILES[Kernel::ALL.len()..].iter().collect();
        let (_, common) = unused.remove(0);
        let mut texts = vec![main, common];
        while let Some(text) = texts.pop() {
            for line in text.lines() {
                if let Some(paths) = line.strip_prefix("// #use ") {
                    let is_named = |file: &mut &(&str, _)| paths.split(' ').any(|to| to == file.0);
                    texts.extend(unused.extract_if(.., is_named).map(|file| file.1));
                } else if let Some(buffer) = buffer_of(line) {
                    source.text += &format!("@group({group}) @binding({}) ", source.buffers.len());
                    source.buffers.push(buffer);
                }
                source.text.extend([line, "\n"]);
            }
        }
        source
    }
}

pub(super) fn without_comment(line: &str) -> &str {
    line.split_once("//").map_or(line, |(code, _)| code)
}

/// The name and access of the buffer that a line declares, if it declares one.
fn buffer_of(line: &str) -> Option<(&str, Access)> {
    let (space, rest) = line.strip_prefix("var<")?.split_once("> ")?;
    let access = match space {
        "uniform" => Access::Uniform,
        "storage, read" => Access::Read,
        "storage, read_write" => Access::ReadWrite,
        _ => return None,
    };
    Some((rest.split_once(':')?.0, access))
}
