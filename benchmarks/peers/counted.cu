// The kernels of `cargo xtask bench sass` in CUDA C, as an expert would write them. Only their machine code is looked at.
//
// With CHECKED, each index is tested as Striate's is, and the first thread to fail reports it. Sizes are arguments, as Striate's are.

#ifdef CHECKED
using Index = unsigned long long;
#define REQUIRE(index, len)                                                                      \
    if ((index) >= (len)) {                                                                      \
        if (atomicCAS(fault, 0, 1) == 0) {                                                       \
            fault[1] = __LINE__, fault[2] = blockIdx.x * BLOCK + threadIdx.x, fault[3] = index;  \
        }                                                                                        \
        return;                                                                                  \
    }
#else
using Index = unsigned;
#define REQUIRE(index, len)
#endif

#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK) void
#define READ(to, slice, at) { Index index = at; REQUIRE(index, slice##_len) to = slice[index]; }

constexpr unsigned BLOCK = 256;

// These five take one vector in a thread, and only aligned buffers of whole vectors.
#define THIS_VECTOR unsigned i = blockIdx.x * BLOCK + threadIdx.x; if (i >= vectors) return;

KERNEL saxpy(float a, const float4 *__restrict__ x, float4 *__restrict__ y, unsigned vectors) {
    THIS_VECTOR
    float4 p = x[i], q = y[i];
    y[i] = make_float4(q.x + a * p.x, q.y + a * p.y, q.z + a * p.z, q.w + a * p.w);
}

__device__ unsigned mixed(unsigned h) {
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    return h ^ h >> 16;
}

KERNEL hash(const uint4 *__restrict__ keys, uint4 *__restrict__ out, unsigned vectors) {
    THIS_VECTOR
    uint4 key = keys[i];
    out[i] = make_uint4(mixed(key.x), mixed(key.y), mixed(key.z), mixed(key.w));
}

KERNEL lookup(const float *__restrict__ table, unsigned table_len, const uint4 *__restrict__ indices,
              float4 *__restrict__ out, unsigned vectors, unsigned *fault) {
    THIS_VECTOR
    uint4 at = indices[i];
    float4 found;
    READ(found.x, table, at.x) READ(found.y, table, at.y) READ(found.z, table, at.z) READ(found.w, table, at.w)
    out[i] = found;
}

__device__ unsigned short scaled(unsigned short half, float by) {
    float single;
    asm("cvt.f32.f16 %0, %1;" : "=f"(single) : "h"(half));
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(single * by));
    return half;
}

KERNEL scale_halves(float by, ushort4 *x, unsigned vectors) {
    THIS_VECTOR
    ushort4 p = x[i];
    x[i] = make_ushort4(scaled(p.x, by), scaled(p.y, by), scaled(p.z, by), scaled(p.w, by));
}

KERNEL gather_points(const float4 *__restrict__ points, unsigned points_len, const unsigned *__restrict__ indices,
                     float4 *__restrict__ out, unsigned vectors, unsigned *fault) {
    THIS_VECTOR
    READ(out[i], points, indices[i])
}

KERNEL five_point(const float *__restrict__ in, unsigned in_len, float *__restrict__ out, unsigned width, unsigned height,
                  unsigned *fault) {
    unsigned x = blockIdx.x * BLOCK + threadIdx.x, y = blockIdx.y, i = y * width + x;
    if (x >= width) return;
    float centre;
    READ(centre, in, i)
    float left = centre, right = centre, above = centre, below = centre;
    if (x > 0) READ(left, in, Index(i) - 1)
    if (x + 1 < width) READ(right, in, Index(i) + 1)
    if (y > 0) READ(above, in, Index(i) - width)
    if (y + 1 < height) READ(below, in, Index(i) + width)
    out[i] = left + right + above + below - 4.0f * centre;
}

KERNEL mandelbrot(unsigned limit, unsigned *out, unsigned width, unsigned height) {
    unsigned column = blockIdx.x * BLOCK + threadIdx.x, steps = 0;
    if (column >= width) return;
    float re = -2.0f + column * (3.0f / width), im = -1.0f + blockIdx.y * (2.0f / height), x = 0, y = 0;
    for (; steps < limit && x * x + y * y <= 4.0f; steps++) {
        float next = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = next;
    }
    out[blockIdx.y * width + column] = steps;
}

KERNEL multiply(unsigned side, const float *__restrict__ a, unsigned a_len, const float *__restrict__ b, unsigned b_len,
                float *__restrict__ product, unsigned product_len, unsigned *fault) {
    __shared__ __align__(16) float left[64][16], right[16][64];
    unsigned x = threadIdx.x % 16, y = threadIdx.x / 16;
    Index row = Index(blockIdx.y) * 64 + y, column = Index(blockIdx.x) * 64 + x;
    float sums[4][4] = {};
    for (unsigned start = 0; start < side; start += 16) {
#pragma unroll
        for (int i = 0; i < 4; i++) {
            READ(left[y + 16 * i][x], a, (row + 16 * i) * side + start + x)
            READ(right[y][x + 16 * i], b, Index(start + y) * side + column + 16 * i)
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] = fmaf(left[y + 16 * i][k], right[k][x + 16 * j], sums[i][j]);
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) {
            Index index = (row + 16 * i) * side + column + 16 * j;
            REQUIRE(index, product_len)
            product[index] = sums[i][j];
        }
}
