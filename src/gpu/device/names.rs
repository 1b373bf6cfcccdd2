//! The buffers that passes use, and which of them each variable of a shader stands for.

macro_rules! names {
    (
        buffers { $($(#[$buffer_note:meta])* $buffer:ident $(= $($variable:literal)|+)?,)* }
        roles { $($(#[$role_note:meta])* $role:ident = $role_variable:literal or $usual:ident,)* }
    ) => {
        /// A buffer of a searcher or of its results. One with several variables holds each for a part of a step.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Buffer { $($(#[$buffer_note])* $buffer),* }

        /// A variable that stands for different buffers in different dispatches.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Role { $($(#[$role_note])* $role),* }

        impl Buffer {
            pub(crate) const COUNT: usize = [$(Self::$buffer),*].len();
        }

        impl Role {
            pub(crate) const COUNT: usize = [$(Self::$role),*].len();

            /// The buffer that the role stands for until a pass assigns another.
            pub(crate) fn usual(self) -> Buffer {
                match self { $(Self::$role => Buffer::$usual),* }
            }
        }

        impl Name {
            pub(crate) fn of(variable: &str) -> Option<Self> {
                match variable {
                    $($($($variable)|+ => Some(Self::Buffer(Buffer::$buffer)),)?)*
                    $($role_variable => Some(Self::Role(Role::$role)),)*
                    _ => None,
                }
            }
        }
    };
}

/// What a shader's variable is bound to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Name {
    Buffer(Buffer),
    Role(Role),
}

names! {
    buffers {
        /// The parameters of the current recording, and those of the host's own queries.
        Params,
        QueryParams,
        /// The numbers from 0 up, for stamps and rounds.
        Numbers,
        /// Stands in for a column that is in no buffer.
        NoColumn,
        Packed = "packed",
        /// A live count that dispatches follow, and one that only marks rows as dead.
        LiveBodies,
        LiveRows,
        Bodies,
        Filters,
        Ignored,
        Agents = "agents",

        Scale = "scale",
        Starts = "starts",
        Tags = "tags",
        TileSums = "tile_sums",
        Sorted = "sorted" | "changes" | "part_pairs",
        Keys = "keys" | "filter_changes" | "deferred" | "queues",
        OverflowNodes = "ranks" | "verdicts",
        GridCounts,
        Dispatches = "dispatches",
        KeptCounts = "kept",
        KeptFilters,
        KeptLeaves,
        KeptNodes,

        Geometry = "geometry",
        Poses,
        LevelPoses,
        LevelBodies,
        Patches = "walks" | "patches",
        ListHeads = "list_heads",
        EvenDispatches = "even_dispatches",
        OddDispatches = "odd_dispatches",
        LevelTree = "level_tree",
        MovingTree = "moving_tree",
        /// The counts of the sort of the moving bodies' tree.
        QueryCounts,
        /// Rays that were given in a slice.
        Rays,
        /// The vertices of a soft mesh: as they were uploaded, and as the kernels read them.
        UploadedPaths,
        Paths = "paths",

        Header = "header",
        PairCounts = "pair_counts",
        Pairs = "pairs",
        Offsets = "offsets",
        Partners = "partners",
        Contacts = "contacts",
        Answers = "answers",
        SafeMotion = "safe_motion",
        History,
        LastHistory,
        Previous = "previous",
        Began,
        Ended,
    }
    roles {
        Params = "params" or Params,
        Round = "round_number" or Numbers,
        Column0 = "column_0" or NoColumn,
        Column1 = "column_1" or NoColumn,
        Column2 = "column_2" or NoColumn,
        Live = "live" or LiveRows,
        Bodies = "bodies" or Bodies,
        Filters = "filters" or Filters,
        Poses = "poses" or Poses,
        Counts = "counts" or GridCounts,
        /// The values of a prefix sum.
        Values = "values" or Starts,
        /// The counts, nodes, leaves and filters of a BVH.
        Tree = "tree" or GridCounts,
        Nodes = "nodes" or OverflowNodes,
        Leaves = "leaves" or Sorted,
        LeafFilters = "leaf_filters" or Filters,
        NextDispatches = "next_dispatches" or OddDispatches,
        QueryTree = "query_tree" or MovingTree,
        RefitTasks = "refit_tasks" or NoColumn,
        OwnHistory = "own_history" or History,
        OtherHistory = "other_history" or LastHistory,
        ChangedPairs = "changed_pairs" or Began,
    }
}
