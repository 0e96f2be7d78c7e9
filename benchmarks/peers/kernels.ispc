// The CPU benchmark's kernels in ISPC. They check no index. They compute the same bits as the Rust, except
// where they call `exp` or `log`, which come from ISPC's default math library.

export void saxpy(uniform int len, uniform float a, const uniform float x[], uniform float y[]) {
    foreach (i = 0 ... len) {
        y[i] += a * x[i];
    }
}

export void mandelbrot(uniform int width, uniform int height, uniform int limit, uniform int out[]) {
    uniform float dx = 3.0f / width, dy = 2.0f / height;
    for (uniform int row = 0; row < height; row++) {
        foreach (column = 0 ... width) {
            float re = -2.0f + column * dx;
            uniform float im = -1.0f + row * dy;
            float x = 0.0f, y = 0.0f;
            int steps;
            for (steps = 0; steps < limit; steps++) {
                if (x * x + y * y > 4.0f) {
                    break;
                }
                float next_x = x * x - y * y + re, next_y = 2.0f * x * y + im;
                // Finished lanes never read these again, so they need no blend.
                unmasked {
                    x = next_x;
                    y = next_y;
                }
            }
            out[row * width + column] = steps;
        }
    }
}

export void laplacian(uniform int width, uniform int height, const uniform float input[], uniform float out[]) {
    for (uniform int y = 0; y < height; y++) {
        foreach (x = 0 ... width) {
            int i = y * width + x;
            float centre = input[i];
            float left = centre, right = centre, above = centre, below = centre;
            if (x > 0) left = input[i - 1];
            if (x + 1 < width) right = input[i + 1];
            if (y > 0) above = input[i - width];
            if (y + 1 < height) below = input[i + width];
            out[i] = left + right + above + below - 4.0f * centre;
        }
    }
}

export void hash(uniform int len, const uniform uint32 keys[], uniform uint32 out[]) {
    foreach (i = 0 ... len) {
        uint32 h = keys[i];
        h = (h ^ (h >> 16)) * 0x85ebca6bu;
        h = (h ^ (h >> 13)) * 0xc2b2ae35u;
        out[i] = h ^ (h >> 16);
    }
}

export void lookup(uniform int len, const uniform float table[], const uniform int indices[], uniform float out[]) {
    foreach (i = 0 ... len) {
        out[i] = table[indices[i]];
    }
}

export void silu(uniform int len, const uniform float x[], uniform float out[]) {
    foreach (i = 0 ... len) {
        out[i] = x[i] / (1.0f + exp(-x[i]));
    }
}

static inline float normal_cdf(float x) {
    float k = 1.0f / (1.0f + 0.2316419f * abs(x));
    float series = k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.8212559f + k * 1.3302745f))));
    float tail = 0.3989423f * exp(-0.5f * x * x) * series;
    return x < 0.0f ? tail : 1.0f - tail;
}

export void black_scholes(uniform int len, uniform float rate, uniform float volatility, const uniform float spot[],
                          const uniform float strike[], const uniform float years[], uniform float call[]) {
    foreach (i = 0 ... len) {
        float deviation = volatility * sqrt(years[i]);
        float d1 = (log(spot[i] / strike[i]) + rate * years[i]) / deviation + 0.5f * deviation;
        call[i] = spot[i] * normal_cdf(d1) - strike[i] * exp(-rate * years[i]) * normal_cdf(d1 - deviation);
    }
}

export void curvature(uniform int len, const uniform float input[], uniform float out[]) {
    foreach (i = 0 ... len) {
        out[i] = 1.5f * (input[i + 2] + input[i + 4]) - 0.15f * (input[i + 1] + input[i + 5]) +
                 0.011111111f * (input[i] + input[i + 6]) - 2.7222223f * input[i + 3];
    }
}

export void permute(uniform int len, const uniform int indices[], const uniform float x[], uniform float out[]) {
    foreach (i = 0 ... len) {
        out[indices[i]] = x[i];
    }
}

export void convolve(uniform int len, uniform int count, const uniform float taps[], const uniform float signal[],
                     uniform float out[]) {
    foreach (i = 0 ... len) {
        float sum = 0.0f;
        for (uniform int delay = 0; delay < count; delay++) {
            sum += taps[delay] * signal[i + delay];
        }
        out[i] = sum;
    }
}

// Each ball is four floats, which are transposed and not gathered. They fill whole gangs.
export void bounce(uniform int len, uniform float step, uniform float before[], uniform float after[]) {
    for (uniform int first = 0; first < len; first += programCount) {
        float x, y, across, up;
        aos_to_soa4(&before[4 * first], &x, &y, &across, &up);
        up -= 9.81f * step;
        x += across * step;
        y += up * step;
        soa_to_aos4(x, abs(y), across, select(y < 0.0f, -0.8f * up, up), &after[4 * first]);
    }
}

export void blend(uniform int len, const uniform uint8 front[], const uniform uint8 back[],
                  const uniform uint8 opacity[], uniform uint8 out[]) {
    const uniform uint16 full = 255, half = 127;
    foreach (i = 0 ... len) {
        uint16 share = opacity[i];
        out[i] = (uint8)(((uint16)front[i] * share + (uint16)back[i] * (full - share) + half) / full);
    }
}

export void lorenz(uniform int len, uniform int steps, const uniform double start[], uniform double end[]) {
    foreach (i = 0 ... len) {
        double x = start[i], y = 1.0d, z = 1.0d;
        for (uniform int step = 0; step < steps; step++) {
            double next_x = x + 0.05d * (y - x), next_y = y + 0.005d * (x * (28.0d - z) - y);
            z = z + 0.005d * (x * y - 8.0d / 3.0d * z);
            x = next_x;
            y = next_y;
        }
        end[i] = x;
    }
}

// On a CPU the bodies are in the cache already, so nothing is staged. They fill whole gangs.
export void potential(uniform int len, uniform float bodies[], uniform float out[]) {
    for (uniform int first = 0; first < len; first += programCount) {
        float x, y, z, mass, sum = 0.0f;
        aos_to_soa4(&bodies[4 * first], &x, &y, &z, &mass);
        for (uniform int other = 0; other < 4 * len; other += 4) {
            float dx = bodies[other] - x, dy = bodies[other + 1] - y, dz = bodies[other + 2] - z;
            sum -= bodies[other + 3] / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        }
        out[first + programIndex] = sum;
    }
}

// ISPC's own `float<3>` is padded to four elements when uniform, which is not the layout of the Rust.
struct Vec3 {
    float x, y, z;
};

struct Sphere {
    Vec3 centre;
    float radius;
    Vec3 colour;
    float shine;
};

static inline Vec3 vec3(float x, float y, float z) {
    Vec3 v = {x, y, z};
    return v;
}

static inline Vec3 operator+(Vec3 a, Vec3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline Vec3 operator-(Vec3 a, Vec3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline Vec3 operator*(Vec3 a, float scale) { return vec3(a.x * scale, a.y * scale, a.z * scale); }
static inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vec3 normalized(Vec3 a) { return a * (1.0f / sqrt(dot(a, a))); }
static inline int to_byte(float channel) { return (int)(min(channel, 1.0f) * 255.0f); }

static inline float distance_to(const uniform Sphere &sphere, Vec3 origin, Vec3 direction) {
    Vec3 to_centre = vec3(sphere.centre.x, sphere.centre.y, sphere.centre.z) - origin;
    float along = dot(to_centre, direction);
    float discriminant = along * along - dot(to_centre, to_centre) + sphere.radius * sphere.radius;
    // Most gangs miss most spheres, and then skip the square root.
    if (!any(discriminant > 0.0f)) {
        return 0.0f;
    }
    return discriminant > 0.0f ? along - sqrt(discriminant) : 0.0f;
}

export void ray_trace(uniform int width, uniform int height, uniform int count, const uniform Sphere spheres[],
                      uniform int bounces, uniform int out[]) {
    const uniform float far = 3.4028235e38f;
    const Vec3 sun = vec3(-0.48f, 0.64f, -0.6f);
    // The rays of a tile stay together for longer than those of a row.
    foreach_tiled (row = 0 ... height, column = 0 ... width) {
        Vec3 origin = vec3(0.0f, 0.0f, 0.0f), light = vec3(0.0f, 0.0f, 0.0f);
        Vec3 direction = normalized(vec3(column - 0.5f * width, 0.5f * height - row, width));
        float share = 1.0f;
        for (uniform int bounce = 0; bounce < bounces; bounce++) {
            int nearest = 0;
            float least = far;
            for (uniform int index = 0; index < count; index++) {
                float distance = distance_to(spheres[index], origin, direction);
                if (and(distance > 0.0f, distance < least)) {
                    nearest = index;
                    least = distance;
                }
            }
            if (least == far) {
                light = light + vec3(0.5f, 0.7f, 1.0f) * share;
                break;
            }
            Sphere sphere = spheres[nearest];
            Vec3 point = origin + direction * least;
            Vec3 normal = normalized(point - sphere.centre);
            origin = point + normal * 1e-3f;
            float sunlight = max(dot(normal, sun), 0.0f);
            for (uniform int index = 0; index < count; index++) {
                if (distance_to(spheres[index], origin, sun) > 0.0f) {
                    sunlight = 0.0f;
                    break;
                }
            }
            light = light + sphere.colour * (share * (1.0f - sphere.shine) * (0.2f + sunlight));
            share *= sphere.shine;
            direction = direction - normal * (2.0f * dot(direction, normal));
        }
        out[row * width + column] = to_byte(light.x) | to_byte(light.y) << 8 | to_byte(light.z) << 16;
    }
}
