//! The list of kernels, and how each is put together from its WGSL files.

macro_rules! kernels {
    ($($kernel:ident = $file:literal $entry:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kernel { $($kernel),* }

        impl Kernel {
            pub(super) const ALL: &[Self] = &[$(Self::$kernel),*];

            /// The label, the text of the file and the entry point.
            fn parts(self) -> [&'static str; 3] {
                match self {
                    $(Self::$kernel => [
                        concat!("jostle ", $file, " ", $entry),
                        include_str!(concat!("../../shaders/", $file, ".wgsl")),
                        $entry,
                    ]),*
                }
            }
        }
    };
}

kernels! {
    GatherBodies = "gather_bodies" "main",
    GatherAgents = "gather_agents" "main",
    ApplyChanges = "apply_changes" "main",
    SampleSizes = "sample_sizes" "main",
    PlanSearches = "plan_searches" "main",
    EndTargets = "plan_searches" "targets",
    CountCells = "count_cells" "main",
    FillCells = "fill_cells" "main",
    GridPairs = "grid_pairs" "main",
    LargePairs = "large_pairs" "main",
    PointKeys = "point_keys" "main",
    SortTiles = "sort_tiles" "main",
    MergeRuns = "merge_runs" "main",
    BuildTree = "build_tree" "main",
    TreePairs = "tree_pairs" "main",
    ResumeTreePairs = "tree_pairs" "resume",
    Within = "within" "main",
    ResumeWithin = "within" "resume",
    Nearest = "nearest" "main",
    ResumeNearest = "nearest" "resume",
    PlanResume = "plan_resume" "main",
    WriteHeader = "write_header" "after_search",
    RewriteHeader = "write_header" "after_lists",
    CountLists = "list_pairs" "count",
    FillLists = "list_pairs" "fill",
    ScanReduce = "scan" "reduce",
    ScanApply = "scan" "apply",
    ScanSingle = "scan" "single",
}

macro_rules! shared_files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../shaders/shared/", $name, ".wgsl")))),*] };
}

const SHARED: &[(&str, &str)] = &shared_files!(
    "common" "candidate" "columns" "emit" "grid" "host" "key" "output" "precedes" "rows" "sight" "spill" "tree" "walk"
);

/// `text` after the shared files that its `// #use` line names.
pub(super) fn assemble(text: &str) -> String {
    let used = text.lines().find_map(|line| line.strip_prefix("// #use ")).unwrap_or_default();
    let shared = SHARED
        .iter()
        .filter(|(name, _)| *name == "common" || used.split(' ').any(|used| used == *name));
    shared.map(|(_, text)| *text).chain([text]).collect()
}

impl Kernel {
    pub(super) fn label(self) -> &'static str {
        self.parts()[0]
    }

    pub(super) fn source(self) -> String {
        assemble(self.parts()[1])
    }

    pub(super) fn entry(self) -> &'static str {
        self.parts()[2]
    }

    /// A layout derived from a shader leaves out the bindings that it does not use.
    pub(super) fn reads_params(self) -> bool {
        !matches!(self, Self::EndTargets | Self::ScanReduce | Self::ScanApply | Self::ScanSingle)
    }

    pub(super) fn compile(self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        let label = Some(self.label());
        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &module,
            entry_point: Some(self.entry()),
            // Every kernel writes its workgroup memory before it reads it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }
}
