//! How much a file may give. Instances let a small one stand for any amount, so readers count first.

use anyhow::{Result, ensure};

/// The most vertices that a file may give, and the most triangles.
const MOST: usize = 50_000_000;

/// The same for each byte of the file. A forest of instances gives a few dozen.
const MAX_PER_BYTE: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub vertices: usize,
    pub triangles: usize,
}

impl Counts {
    pub fn add(&mut self, each: Self, copies: usize) {
        self.vertices = self.vertices.saturating_add(each.vertices.saturating_mul(copies));
        self.triangles = self.triangles.saturating_add(each.triangles.saturating_mul(copies));
    }

    pub fn check(self) -> Result<()> {
        for (count, noun) in self.named() {
            let remedy = "simplify the mesh, or split it among files";
            ensure!(count <= MOST, "{count} {noun} are over the limit of {MOST}: {remedy}");
        }
        Ok(())
    }

    /// Also against the size of the file.
    pub fn check_for(self, bytes: usize) -> Result<()> {
        self.check()?;
        for (count, noun) in self.named() {
            ensure!(
                count <= bytes.saturating_mul(MAX_PER_BYTE),
                "{count} {noun} from {bytes} bytes are over the limit of {MAX_PER_BYTE} a byte: \
                 save the model alone, and give each instance a body"
            );
        }
        Ok(())
    }

    fn named(self) -> [(usize, &'static str); 2] {
        [(self.vertices, "vertices"), (self.triangles, "triangles")]
    }
}
