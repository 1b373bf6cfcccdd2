// Puts each body's contacts in order of bodies, parts and id. A thread sorts its own list if that is
// short, and the workgroup then sorts each long one with a bitonic network (Batcher, 1968).
// #use shared/host output/counter

var<storage, read> contacts: array<JostleContact>;
var<storage, read> offsets: array<u32>;
var<storage, read_write> partners: array<u32>;

const SHORT: u32 = 40u;

var<workgroup> wg_long: array<vec2<u32>, GROUP>;
var<workgroup> wg_offered: atomic<u32>;
var<workgroup> wg_count: u32;

fn key_of(contact: u32) -> vec4<u32> {
    return vec4(contacts[contact].a, contacts[contact].b, contacts[contact].part_a, contacts[contact].part_b);
}

// Swaps two entries if they are out of order, and says whether it did.
fn order(first: u32, second: u32) -> bool {
    let p = partners[first];
    let q = partners[second];
    let swaps = select(precedes(key_of(q), key_of(p)), contacts[q].id < contacts[p].id, all(key_of(p) == key_of(q)));
    if swaps {
        partners[first] = q;
        partners[second] = p;
    }
    return swaps;
}

fn sort_alone(list: vec2<u32>) {
    for (var sorted = list.x + 1u; sorted < list.y; sorted++) {
        for (var at = sorted; at > list.x; at--) {
            if !order(at - 1u, at) {
                break;
            }
        }
    }
}

// Every comparison puts the lesser first, so the places past the end can be left out.
fn sort_together(list: vec2<u32>, lane: u32) {
    let count = list.y - list.x;
    for (var run = 1u; run < count; run *= 2u) {
        for (var stride = run; stride > 0u; stride /= 2u) {
            for (var pair = lane; pair + (pair & ~(stride - 1u)) < count; pair += GROUP) {
                let first = pair + (pair & ~(stride - 1u));
                let second = first ^ select(stride, 2u * run - 1u, stride == run);
                if second < count {
                    order(list.x + first, list.x + second);
                }
            }
            storageBarrier();
        }
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if thread.lane == 0u {
        atomicStore(&wg_offered, 0u);
    }
    workgroupBarrier();
    let body = thread_index(thread);
    if body < params.bodies {
        let list = vec2(offsets[body], offsets[body + 1u]);
        if list.y - list.x <= SHORT {
            sort_alone(list);
        } else {
            wg_long[atomicAdd(&wg_offered, 1u)] = list;
        }
    }
    workgroupBarrier();
    if thread.lane == 0u {
        wg_count = atomicLoad(&wg_offered);
    }
    let count = workgroupUniformLoad(&wg_count);
    for (var long_list = 0u; long_list < count; long_list++) {
        sort_together(workgroupUniformLoad(&wg_long[long_list]), thread.lane);
    }
    report_cut_loops();
}
