// Merging sorted runs two by two. Each thread finds where its share of the output starts in both
// (Odeh et al., "Merge Path", 2012), so threads have equal work whatever the keys.
// #use sort/keys

// Writes `share` keys of one round's output, from `first` on. They lie within one merged run.
fn merge(round_done: u32, first: u32, share: u32) {
    let count = key_count();
    if first >= count {
        return;
    }
    let source = half_after(round_done);
    let width = TILE << round_done;
    let start = first & ~(2u * width - 1u);
    let middle = min(start + width, count);
    let end = min(middle + width, count);
    // Taking `left` keys up to there leaves the other run at `both - left`.
    let both = first + middle;
    var left = max(start + end, both) - end;
    var most = min(first, middle);
    while left < most {
        let guess = (left + most) / 2u;
        if precedes(keys[source + guess], keys[source + both - guess - 1u]) {
            left = guess + 1u;
        } else {
            most = guess;
        }
    }
    var right = both - left;
    var a = keys[source + min(left, end - 1u)];
    var b = keys[source + min(right, end - 1u)];
    for (var at = first; at < min(first + share, count); at++) {
        let from_left = (right == end) | ((left < middle) & precedes(a, b));
        keys[half_after(round_done + 1u) + at] = select(b, a, from_left);
        left += u32(from_left);
        right += u32(!from_left);
        let next = keys[source + min(select(right, left, from_left), end - 1u)];
        a = select(a, next, from_left);
        b = select(next, b, from_left);
    }
}
