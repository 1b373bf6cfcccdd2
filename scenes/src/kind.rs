//! Scenes by name.

use std::fmt::{self, Display};
use std::str::FromStr;

use jostle::glam::{Vec2, Vec3};

use crate::{Scene, layouts};

/// The name of a scene. It prints and parses in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the function of the same name describes each")]
pub enum Kind {
    Gas,
    Crowd,
    Plaza,
    Pile,
    Mixed,
    Clusters,
    Resting,
    Grains,
    Town2,
    Town3,
}

/// A scene whose dimension is known only at run time.
#[derive(Clone, Debug, PartialEq)]
pub enum AnyScene {
    /// A scene in the plane.
    Dim2(Scene<Vec2>),
    /// A scene in space.
    Dim3(Scene<Vec3>),
}

impl Kind {
    /// The scenes that the viewer shows.
    pub const ALL: [Self; 7] = [
        Self::Gas,
        Self::Crowd,
        Self::Plaza,
        Self::Pile,
        Self::Mixed,
        Self::Clusters,
        Self::Resting,
    ];

    /// Every scene: those of [`Self::ALL`], then the rest.
    pub fn named() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.into_iter().chain([Self::Grains, Self::Town2, Self::Town3])
    }

    /// The scene with exactly `count` bodies.
    pub fn build(self, count: usize) -> AnyScene {
        AnyScene::Dim3(match self {
            Self::Gas => layouts::gas(count),
            Self::Crowd => layouts::crowd(count),
            Self::Plaza => return AnyScene::Dim2(layouts::plaza(count)),
            Self::Pile => layouts::pile(count),
            Self::Mixed => layouts::mixed(count),
            Self::Clusters => layouts::clusters(count),
            Self::Resting => layouts::resting(count),
            Self::Grains => layouts::grains(count),
            Self::Town2 => return AnyScene::Dim2(layouts::town2(count)),
            Self::Town3 => layouts::town3(count),
        })
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::named().find(|kind| kind.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::named().map(|kind| kind.to_string()).collect();
            format!("there is no scene `{name}`: use one of {}", names.join(", "))
        })
    }
}
