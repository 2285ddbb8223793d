#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t crop(const int *volume, int3 volume_size, int *box, int3 box_size, int3 corner);

namespace checker {

// The box's sides.
const Cases cases = {
    Case("a box of 17 x 9 x 5", 17, 9, 5), Case("one voxel", 1, 1, 1), Case("a box of 3 x 5 x 67", 3, 5, 67),
    Case("a box of 33 x 35 x 2", 33, 35, 2),
    // grading-only: begin
    Case("a box of 16 x 8 x 8", 16, 8, 8).grading_only(),
    // grading-only: end
};

inline int voxels(int3 sides) {
    return sides.x * sides.y * sides.z;
}

struct Problem {
    int3 box_size{size(0), size(1), size(2)};
    int3 corner{Random("x").between(5, 6), Random("y").between(3, 4), Random("z").between(1, 2)};
    int3 volume_size{corner.x + box_size.x + 2, corner.y + box_size.y + 1, corner.z + box_size.z};
    Input<int> volume{"volume", voxels(volume_size), uniform(1, 999999)};
    Output<int> box{"box", voxels(box_size)};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return crop(p.volume, p.volume_size, p.box, p.box_size, p.corner); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(p.box, [=] __device__(int i) {
        int x = i % p.box_size.x, y = i / p.box_size.x % p.box_size.y, z = i / p.box_size.x / p.box_size.y;
        return p.volume[((p.corner.z + z) * p.volume_size.y + p.corner.y + y) * p.volume_size.x + p.corner.x + x];
    });
    expect_parallel(p.box);
    expect_finished();
}

#endif

} // namespace checker
