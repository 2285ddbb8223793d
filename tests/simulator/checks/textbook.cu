// Demanding programs that are right, and so get no finding.
#include <cfloat>
#include <cmath>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#include "common.cuh"

ON_ZEROS(sgemm, 1, 16) {
    __shared__ __align__(16) float As[8][16], Bs[8][16];
    const float *A = (float *)data + 1024, *Bm = (float *)data + 2048;
    float acc[4][4] = {};
    __align__(16) float a[8], b[2][4];
    for (int k0 = 0; k0 < 16; k0 += 8) {
        for (int i = T; i < 32; i += 16) {
            ((float4 *)As)[i] = ((const float4 *)A)[i + k0 * 4];
            *(float4 *)&Bs[i / 4][i % 4 * 4] = ((const float4 *)Bm)[i];
        }
        __syncthreads();
        for (int k = 0; k < 8; k++) {
            *(float4 *)&a[0] = *(float4 *)&As[k][T / 4 * 4];
            *(float4 *)b[k & 1] = reinterpret_cast<float4 *>(Bs[k])[T % 4];
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) acc[i][j] += a[i] * b[k & 1][j];
        }
        __syncthreads();
    }
    for (int i = 0; i < 16; i++) data[T * 16 + i] = (&acc[0][0])[i];
}

ON_ZEROS(top_k, 1, 32) {
    float d[8];
    int ix[8], n = 0;
    for (int i = 0; i < T; i++) {
        float v = data[100 + i] + (i * 7) % 5;
        if (n == 8 && v >= d[7]) continue;
        int j = n < 8 ? n++ : 7;
        for (; j > 0 && d[j - 1] > v; j--) d[j] = d[j - 1], ix[j] = ix[j - 1];
        d[j] = v, ix[j] = i;
    }
    for (int i = 0; i < 8; i++) data[1000 + T * 8 + i] = i < n ? ix[i] : -1;
}

ON_ZEROS(idle_lanes, 1, 32) {
    int v, n = 20 + data[100];
    if (T < n) v = data[100 + T];
    for (int o = 1; o < 32; o *= 2) {
        int u = __shfl_up_sync(ALL, v, o);
        if (T >= o) v += u;
    }
    if (T < n) data[T] = v;
    float m;
    bool has = T < n;
    if (has) m = data[200 + T];
    for (int o = 16; o; o /= 2) {
        float u = __shfl_xor_sync(ALL, m, o);
        bool h = __shfl_xor_sync(ALL, has, o);
        if (h && (!has || u > m)) m = u, has = true;
    }
    data[32 + T] = m;
}

ON_ZEROS(traversal, 1, 32) {
    int stack[16], *top = stack, hit, hits = 0;
    float near;
    *top++ = -1;
    for (int node = 1; node != -1;) {
        if (node >= 16) {
            if (node % 32 > T && (!hits++ || data[100 + node] < near)) hit = node, near = data[100 + node];
            node = *--top;
        } else
            *top++ = 2 * node + 1, node = 2 * node;
    }
    data[T] = hits ? hit : -1;
}

__device__ int fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

__device__ void msort(int *a, int *t, int n) {
    if (n < 2) return;
    int h = n / 2;
    msort(a, t, h);
    msort(a + h, t, n - h);
    for (int i = 0, j = h, k = 0; k < n; k++) t[k] = j == n || (i < h && a[i] <= a[j]) ? a[i++] : a[j++];
    for (int k = 0; k < n; k++) a[k] = t[k];
}

ON_ZEROS(recursion, 1, 4) {
    int a[40], t[40];
    for (int i = 0; i < 40; i++) a[i] = (i * 7 + T) % 11;
    msort(a, t, 40);
    data[T] = fib(12 + T) + a[T];
}

// An overflow is shown only if the run fails, so this case and the last one exit with 1.
ON_ZEROS(flash, 1, 32, finish(), exit(1)) {
    float m = -INFINITY, l = 0, o[4] = {};
    for (int j = 0; j < 32; j++) {
        float s = j <= T ? data[100 + j] * 0.125f : -INFINITY, m2 = fmaxf(m, s), c = __expf(m - m2), p = expf(s - m2);
        l = l * c + p;
        for (int d = 0; d < 4; d++) o[d] = o[d] * c + p * data[200 + d];
        m = m2;
    }
    ((float *)data)[T] = o[T % 4] / l + m + logf(l);
}

// In place of a number of threads: 32 of them, and 1,024 bytes.
#define WITH_SHARED 32, 1024
template <class X> __device__ X *smem() {
    extern __shared__ __align__(16) unsigned char raw[];
    return (X *)raw;
}

__device__ float block_sum(float v) {
    extern __shared__ float red[];
    red[T] = v;
    __syncthreads();
    for (int s = 16; s; s /= 2) {
        if (T < s) red[T] += red[T + s];
        __syncthreads();
    }
    v = red[0];
    __syncthreads();
    return v;
}

ON_ZEROS(carved, 2, WITH_SHARED) {
    extern __shared__ int keys[];
    double *w = smem<double>() + 32;
    w[T] = T;
    for (int p = 0; p < 2; p++) {
        keys[T] = T;
        __syncthreads();
        int k = keys[T / 2];
        __syncthreads();
        data[I] = block_sum(k) + w[31 - T];
    }
}

__device__ void load_tile(const int *d) {
    extern __shared__ float4 v4[];
    if (T < 8) v4[T] = ((const float4 *)d)[T];
}

__device__ void scale_tile() {
    extern __shared__ float t[];
    t[T] *= 2;
}

ON_ZEROS(helpers_share, 1, WITH_SHARED) {
    extern __shared__ float tile[];
    load_tile(data + 100);
    __syncthreads();
    scale_tile();
    __syncthreads();
    data[T] = tile[31 - T];
}

__device__ void clamp_tile() {
    extern __shared__ float c[];
    if (T % 2) c[T] = 0;
}

ON_ZEROS(helper_patches, 1, WITH_SHARED) {
    extern __shared__ float mine[];
    mine[T] = data[100 + T];
    __syncthreads();
    clamp_tile();
    __syncthreads();
    data[T] = mine[31 - T];
}

ON_ZEROS(flat_stencil, 1, dim3(8, 8)) {
    __shared__ float tile[10][10];
    int t = threadIdx.y * 8 + T;
    float *flat = tile[0];
    for (int i = t; i < 100; i += 64) flat[i] = data[100 + i];
    __syncthreads();
    const float *c = &tile[threadIdx.y + 1][T + 1];
    float s = c[-10] + c[10] + c[-1] + c[1];
    for (int d = -1; d <= 1; d++) s += c[d * 10];
    const float *row = tile[threadIdx.y];
    for (int i = 0; i < 20; i++) s += row[i];
    data[t] = s;
}

ON_ZEROS(flat_by_row_zero, 1, 32) {
    __shared__ float tile[4][8];
    float *p = &tile[data[100]][0];
    p[T] = T;
    __syncthreads();
    data[T] = tile[T % 4][T / 4];
}

struct Less {
    __device__ bool operator()(int a, int b) {
        return a < b;
    }
};

ON_ZEROS(cub_blocks, 1, 64) {
    using Load = cub::BlockLoad<int, 64, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<int, 64, 4, cub::BLOCK_STORE_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<int, 64, 4>;
    using Scan = cub::BlockScan<int, 64>;
    using Red = cub::BlockReduce<int, 64>;
    using Merge = cub::BlockMergeSort<int, 64, 4>;
    __shared__ union {
        Load::TempStorage l;
        Store::TempStorage s;
        Sort::TempStorage r;
        Scan::TempStorage c;
        Red::TempStorage d;
        Merge::TempStorage m;
    } tmp;
    int v[4], x;
    Load(tmp.l).Load(data + 1000, v, 200, 0);
    __syncthreads();
    Sort(tmp.r).Sort(v);
    __syncthreads();
    Merge(tmp.m).Sort(v, Less());
    __syncthreads();
    Scan(tmp.c).ExclusiveSum(v, v);
    __syncthreads();
    if (T < 40) x = data[500 + T];
    int sum = Red(tmp.d).Sum(x, 40);
    __syncthreads();
    if (!T) data[999] = sum;
    Load(tmp.l).Load(data + 1000, v, 201);
    __syncthreads();
    for (int i = 0; i < 4; i++) v[i] *= 2;
    Store(tmp.s).Store(data, v, 201);
}

struct Hit {
    float t;
    int id;
    float n[3];
};
__device__ bool hit(int i, Hit &h) {
    if (i % 3) return false;
    h.t = i;
    h.id = i;
    return true;
}

ON_ZEROS(records, 1, 32) {
    Hit best, tmp;
    bool any = false;
    for (int i = 1; i < T; i++)
        if (hit(i, tmp) && (!any || tmp.t < best.t)) best = tmp, any = true;
    data[T] = any ? best.id : 0;
    union {
        unsigned u;
        unsigned char b[4];
    } p;
    for (int i = 0; i < 4; i++) p.b[i] = i;
    data[32 + T] = p.u;
    struct {
        unsigned a : 3, b : 5;
    } f;
    f.a = T;
    f.b = 1;
    data[64 + T] = f.a + f.b;
    float prev, next;
    for (int i = 0; i < 4; i++) {
        next = data[100 + i];
        if (i) data[200 + T] += next - prev;
        prev = next;
    }
}

ON_ZEROS(hashes, 1, 32, finish(), exit(1)) {
    data[((T + 77u) * 2654435761u) >> 24] = 0;
    data[300 + ((T + 77u) * 2654435761u) % 1021] = 0;
}
