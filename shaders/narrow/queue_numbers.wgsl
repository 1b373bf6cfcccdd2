// The queues that take a pair of parts from one algorithm to the next. A pair starts in one of the first three.
const CLOSED_FORMS: u32 = 0u;
const GJK: u32 = 1u;
const SUNKEN: u32 = 2u;
const SAT: u32 = 3u;
const EPA: u32 = 4u;
const UNWRITTEN: u32 = 5u;
// With HAS_SURFACES, all pairs with the level are among these. Otherwise this is where they wait to be written.
const SURFACES: u32 = 6u;
