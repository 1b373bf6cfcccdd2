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
    /// Every scene.
    pub const ALL: [Self; 7] = [
        Self::Gas,
        Self::Crowd,
        Self::Plaza,
        Self::Pile,
        Self::Mixed,
        Self::Clusters,
        Self::Resting,
    ];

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
        let names = Self::ALL.map(|kind| kind.to_string());
        match names.iter().position(|known| known.eq_ignore_ascii_case(name)) {
            Some(index) => Ok(Self::ALL[index]),
            None => Err(format!("there is no scene `{name}`: use one of {}", names.join(", "))),
        }
    }
}
