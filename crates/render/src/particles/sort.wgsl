// A stable radix sort by 16-bit keys, one byte at a time. The including module supplies `unsorted_count()` and
// `key_of(index)`, which returns NO_INDEX for an entry to leave out.
//
// Each workgroup handles one tile of the list. One dispatch builds a histogram of each tile's digits, and the next
// scatters every entry to the position that the histograms give. No workgroup waits for another.

// Its entries hold the keys until the last dispatch.
@group(0) @binding(10) var<storage, read_write> sorted: Order;
// The entries sorted by the low byte. Each holds its key's high byte above a 24-bit index.
@group(0) @binding(11) var<storage, read_write> halfway: array<u32>;
@group(0) @binding(12) var<storage, read_write> tallies: array<u32>;

const LANES = 256u;
const WORDS = LANES / 32u;

struct Thread {
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) tile: vec3u,
}

fn tiles() -> u32 {
    return min((unsorted_count() + 4u * LANES - 1u) / (4u * LANES), LANES);
}

// How many entries each thread has.
fn rounds() -> u32 {
    return (unsorted_count() + tiles() * LANES - 1u) / (tiles() * LANES);
}

fn entry_of(thread: Thread, turn: u32) -> u32 {
    return (thread.tile.x * rounds() + turn) * LANES + thread.lane;
}

var<workgroup> tally: array<atomic<u32>, LANES>;

fn store_tally(thread: Thread) {
    workgroupBarrier();
    tallies[thread.tile.x * LANES + thread.lane] = atomicLoad(&tally[thread.lane]);
}

@compute @workgroup_size(LANES)
fn tally_low(thread: Thread) {
    for (var turn = 0u; turn < rounds(); turn++) {
        let index = entry_of(thread, turn);
        if index < unsorted_count() {
            let key = key_of(index);
            sorted.entries[index] = key;
            if key != NO_INDEX {
                atomicAdd(&tally[key & 0xffu], 1u);
            }
        }
    }
    store_tally(thread);
}

@compute @workgroup_size(LANES)
fn tally_high(thread: Thread) {
    for (var turn = 0u; turn < rounds(); turn++) {
        let index = entry_of(thread, turn);
        if index < sorted.count {
            atomicAdd(&tally[halfway[index] >> 24u], 1u);
        }
    }
    store_tally(thread);
}

// For each digit: the output position of this tile's next entry, and a mask of the threads that hold the digit in this
// round.
var<workgroup> places: array<u32, LANES>;
var<workgroup> holders: array<atomic<u32>, LANES * WORDS>;

// Computes `places` by a prefix sum: each digit starts after all lower digits, and after its entries in earlier tiles.
// The last thread gets the length of the whole list.
fn find_places(thread: Thread) -> u32 {
    var total = 0u;
    var earlier = 0u;
    for (var tile = 0u; tile < tiles(); tile++) {
        let count = tallies[tile * LANES + thread.lane];
        total += count;
        earlier += select(0u, count, tile < thread.tile.x);
    }
    var sum = total;
    for (var stride = 1u; stride < LANES; stride *= 2u) {
        places[thread.lane] = sum;
        workgroupBarrier();
        sum += select(0u, places[(thread.lane - stride) % LANES], thread.lane >= stride);
        workgroupBarrier();
    }
    places[thread.lane] = sum - total + earlier;
    return sum;
}

// Where this thread's entry goes, if it has one. All of a workgroup's threads must call it together.
fn take_place(lane: u32, digit: u32, has_entry: bool) -> u32 {
    if has_entry {
        atomicOr(&holders[digit * WORDS + lane / 32u], 1u << (lane % 32u));
    }
    workgroupBarrier();
    var place = places[digit];
    for (var word = 0u; word <= lane / 32u; word++) {
        let before = select(NO_INDEX, (1u << (lane % 32u)) - 1u, word == lane / 32u);
        place += countOneBits(atomicLoad(&holders[digit * WORDS + word]) & before);
    }
    workgroupBarrier();
    for (var word = 0u; word < WORDS; word++) {
        places[lane] += countOneBits(atomicExchange(&holders[lane * WORDS + word], 0u));
    }
    workgroupBarrier();
    return place;
}

@compute @workgroup_size(LANES)
fn place_low(thread: Thread) {
    let count = find_places(thread);
    if thread.tile.x == 0u && thread.lane == LANES - 1u {
        sorted.count = count;
        sorted.drawn = count;
        sorted.command = array(6u * QUADS, (count + QUADS - 1u) / QUADS, 0u, 0u, 0u);
    }
    for (var turn = 0u; turn < rounds(); turn++) {
        let index = entry_of(thread, turn);
        let key = select(NO_INDEX, sorted.entries[min(index, unsorted_count() - 1u)], index < unsorted_count());
        let place = take_place(thread.lane, key & 0xffu, key != NO_INDEX);
        if key != NO_INDEX {
            halfway[place] = ((key >> 8u) << 24u) | index;
        }
    }
}

@compute @workgroup_size(LANES)
fn place_high(thread: Thread) {
    find_places(thread);
    for (var turn = 0u; turn < rounds(); turn++) {
        let index = entry_of(thread, turn);
        let entry = halfway[min(index, unsorted_count() - 1u)];
        let place = take_place(thread.lane, entry >> 24u, index < sorted.count);
        if index < sorted.count {
            sorted.entries[place] = entry & 0xffffffu;
        }
    }
}
