#define WARPBOOK_CHECKER 1
#include "checker.h"

struct Particle {
    float x, y, z, mass, vx, vy, vz, charge;
};

cudaError_t pack(const Particle *particles, void *store, int n);
cudaError_t fall(void *store, int n, float dt);
cudaError_t unpack(void *store, Particle *particles, int n);

inline checker::Text show(const Particle &a) {
    return checker::text("{%g, %g, %g, %g, %g, %g, %g, %g}", a.x, a.y, a.z, a.mass, a.vx, a.vy, a.vz, a.charge);
}

namespace checker {

// The particles, and the steps.
const Cases cases = {
    Case("one particle", 1, 1), Case("255 particles", 255, 2), Case("1,031 particles", 1031, 5),
    Case("the cost", 4096, 40).measured().on_gpu(1 << 20, 40),
    // grading-only: begin
    Case("512 particles", 512, 3).grading_only(),
    // grading-only: end
};

// The two fields that move are in 64ths, which leaves their sums exact. The rest use every bit.
inline double field(int i, Random &random) {
    bool moves = i % 4 == 2;
    return moves ? random.between(-999 * 64, 999 * 64) / 64.0 : random.between(-999.0, 999.0);
}

struct Problem {
    int n = size(0), steps = size(1);
    float dt = steps % 2 ? 0.25f : 0.5f; // with these, no step rounds
    Input<float> particles{"particles", {n, 8}, field};
    Output<float> store{"store", 8 * n};
    Output<Particle> unpacked{"unpacked", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] {
        cudaError_t status = pack(reinterpret_cast<const Particle *>(p.particles.data()), p.store.data(), p.n);
        for (int step = 0; step < p.steps && status == cudaSuccess; step++) status = fall(p.store.data(), p.n, p.dt);
        return status == cudaSuccess ? unpack(p.store.data(), p.unpacked, p.n) : status;
    });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(p.unpacked, [=] __device__(int i) {
        Particle a = reinterpret_cast<const Particle *>(p.particles.data())[i];
        for (int step = 0; step < p.steps; step++) a.z += (a.vz -= 10 * p.dt) * p.dt;
        return a;
    });
    expect_parallel(p.unpacked);
    if (this_case().is_measured)
        expect_budget("sectors", total(&Launch::sectors), 64 * p.n, "how much of each sector does `fall` use?");
}

#endif

} // namespace checker
