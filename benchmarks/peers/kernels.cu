// The GPU benchmark's kernels in CUDA C, and in CUB where it has the algorithm.
//
// Usage: kernels [CASE LENGTH]. It times the case, or lists the cases, in the records of src/bin/gpu/record.rs.
// The data is that of the Rust side, and with -fmad=false so are the results. No index is checked.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>
#if CUB_VERSION >= 200800
#include <cub/device/device_transform.cuh>
#endif

constexpr unsigned BLOCK = 256, WIDTH = 1024, TABLE = 1024, LIMIT = 256;

static void require(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(code));
        std::exit(1);
    }
}

struct Hash {
    __host__ __device__ unsigned operator()(unsigned h) const {
        h = (h ^ h >> 16) * 0x85ebca6bu;
        h = (h ^ h >> 13) * 0xc2b2ae35u;
        return h ^ h >> 16;
    }
};

struct Mix {
    __host__ __device__ unsigned operator()(unsigned x) const { return x * 0x9e3779b1u; }
};

struct Axpy {
    float a;
    __host__ __device__ float operator()(float x, float y) const { return y + a * x; }
};

struct Lookup {
    const float *table;
    __device__ float operator()(unsigned index) const { return __ldg(table + index); }
};

// Lengths are multiples of 1024, so none of these needs a guard.
__device__ unsigned thread_index() { return blockIdx.x * BLOCK + threadIdx.x; }

__global__ void fill(unsigned *indices, float *values) {
    unsigned i = thread_index();
    indices[i] = Hash()(i) % TABLE;
    values[i] = indices[i];
}

__global__ void make_keys(unsigned *keys) { keys[thread_index()] = Hash()(thread_index()); }

__global__ void saxpy(Axpy f, const float4 *__restrict__ x, float4 *__restrict__ y) {
    float4 a = x[thread_index()], b = y[thread_index()];
    y[thread_index()] = make_float4(f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w));
}

template <class F, class Out>
__global__ void map(F f, const uint4 *__restrict__ in, Out *__restrict__ out) {
    uint4 a = in[thread_index()];
    out[thread_index()] = Out{f(a.x), f(a.y), f(a.z), f(a.w)};
}

__global__ void laplacian(unsigned height, const float *__restrict__ in, float *__restrict__ out) {
    unsigned i = thread_index(), x = i % WIDTH, y = i / WIDTH;
    float centre = in[i];
    float left = x > 0 ? in[i - 1] : centre, right = x + 1 < WIDTH ? in[i + 1] : centre;
    float above = y > 0 ? in[i - WIDTH] : centre, below = y + 1 < height ? in[i + WIDTH] : centre;
    out[i] = left + right + above + below - 4.0f * centre;
}

__global__ void mandelbrot(unsigned height, unsigned *out) {
    unsigned i = thread_index(), steps = 0;
    float re = -2.0f + (i % WIDTH) * (3.0f / WIDTH), im = -1.0f + (i / WIDTH) * (2.0f / height), x = 0, y = 0;
    for (; steps < LIMIT && x * x + y * y <= 4.0f; steps++) {
        float next = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = next;
    }
    out[i] = steps;
}

// The case that this process times.
static const char *chosen;

template <class Launch>
void measure(const char *kernel, const char *peer, void *out, size_t len, Launch launch) {
    if (std::strcmp(kernel, chosen) != 0) return;
    std::vector<unsigned> words(len);
    require(cudaMemset(out, 0, 4 * len));
    launch();
    require(cudaGetLastError());
    require(cudaMemcpy(words.data(), out, 4 * len, cudaMemcpyDeviceToHost));
    unsigned long long sum = 0;
    for (size_t i = 0; i < len; i++) sum += words[i] * (i % 3 + 1);

    cudaEvent_t start, end;
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&end));
    constexpr int ROUNDS = 5, LAUNCHES = 20;
    float best = 1e30f, elapsed;
    for (int round = 0; round < ROUNDS; round++) {
        require(cudaEventRecord(start));
        for (int i = 0; i < LAUNCHES; i++) launch();
        require(cudaEventRecord(end));
        require(cudaEventSynchronize(end));
        require(cudaEventElapsedTime(&elapsed, start, end));
        best = elapsed < best ? elapsed : best;
    }
    std::printf("@peer\t%s\t%g\t%llu\n", peer, best / LAUNCHES / 1000, sum);
    std::fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        for (const char *name : {"saxpy", "hash", "lookup", "stencil", "mandelbrot", "reduce", "scan", "sort"})
            std::printf("@case\t%s\n", name);
        std::puts(CUB_VERSION >= 200800 ? "@case\ttransform" : "skipped: CUB's transforms, which it lacks before 2.8");
        return 0;
    }
    chosen = argv[1];
    const size_t len = std::strtoull(argv[2], nullptr, 10);
    const unsigned blocks = len / BLOCK, height = len / WIDTH;
    unsigned *indices, *words;
    float *values;
    require(cudaMalloc(&indices, 4 * len));
    require(cudaMalloc(&values, 4 * len));
    require(cudaMalloc(&words, 4 * len));
    float *out = reinterpret_cast<float *>(words);
    fill<<<blocks, BLOCK>>>(indices, values);

    const Axpy axpy{0.5f};
    const Lookup lookup{values};
    measure("saxpy", "CUDA C", out, len, [&] { saxpy<<<blocks / 4, BLOCK>>>(axpy, (float4 *)values, (float4 *)out); });
    measure("hash", "CUDA C", out, len, [&] { map<<<blocks / 4, BLOCK>>>(Hash(), (uint4 *)indices, (uint4 *)words); });
    measure("lookup", "CUDA C", out, len, [&] { map<<<blocks / 4, BLOCK>>>(lookup, (uint4 *)indices, (float4 *)out); });
    measure("stencil", "CUDA C", out, len, [&] { laplacian<<<blocks, BLOCK>>>(height, values, out); });
    measure("mandelbrot", "CUDA C", out, len, [&] { mandelbrot<<<blocks, BLOCK>>>(height, words); });

    // The sort needs the most scratch memory. With none, a call only says how much.
    const int count = len;
    unsigned *keys;
    void *scratch = nullptr;
    size_t room = 0;
    require(cudaMalloc(&keys, 4 * len));
    require(cub::DeviceRadixSort::SortKeys(scratch, room, keys, words, count));
    require(cudaMalloc(&scratch, room));
    measure("reduce", "CUB", out, len, [&] { require(cub::DeviceReduce::Sum(scratch, room, indices, words, count)); });
    measure("scan", "CUB", out, len, [&] { require(cub::DeviceScan::InclusiveSum(scratch, room, indices, words, count)); });
    measure("sort", "CUB", out, len, [&] {
        make_keys<<<blocks, BLOCK>>>(keys);
        require(cub::DeviceRadixSort::SortKeys(scratch, room, keys, words, count));
    });
#if CUB_VERSION >= 200800
    using cub::DeviceTransform;
    measure("transform", "CUB", out, len, [&] { require(DeviceTransform::Transform(indices, words, count, Mix())); });
    measure("saxpy", "CUB", out, len, [&] { require(DeviceTransform::Transform(cuda::std::make_tuple(values, out), out, count, axpy)); });
    measure("hash", "CUB", out, len, [&] { require(DeviceTransform::Transform(indices, words, count, Hash())); });
    measure("lookup", "CUB", out, len, [&] { require(DeviceTransform::Transform(indices, out, count, lookup)); });
#endif
}
