// The kernels of `src/naive.rs`, tuned by hand. They check no index, and compute the same bits as the Rust: integers,
// minima and maxima are regrouped freely, but floats are added in Rust's order. A gang has from 4 to 64 lanes.

// Covers `start..end`, which is at least a gang long, with whole gangs. The last overlaps the one before it, which is
// quicker than a mask.
#define EACH_GANG(first, start, end)                                                                                   \
    for (uniform int next = (start), first = (start); next < (end);                                                    \
         next += programCount, first = min(next, (end) - programCount))

// What is to the left of each lane, given what is to the left of the first.
static inline uint8 left_of(uint8 gang, uniform uint8 beyond) {
    return shuffle((int8)gang, (varying int8)beyond, select(programIndex > 0, programIndex - 1, programCount));
}

static inline uint8 right_of(uint8 gang, uniform uint8 beyond) {
    return shuffle((int8)gang, (varying int8)beyond, programIndex + 1);
}

enum Strip { LEFTMOST, INNER, RIGHTMOST };

static inline uint16 clamped_triple(const uniform uint8 *uniform from, uniform Strip strip) {
    uint8 centre = from[programIndex];
    uint16 left = strip == LEFTMOST ? left_of(centre, from[0]) : from[programIndex - 1];
    uint16 right = strip == RIGHTMOST ? right_of(centre, from[programCount - 1]) : from[programIndex + 1];
    return left + centre + right;
}

// Goes down a strip that is one gang wide, so that each row's sums serve three pixels.
static inline void box_strip(uniform int width, uniform int height, const uniform uint8 *uniform from,
                             uniform uint8 *uniform to, uniform Strip strip) {
    const uniform uint16 nine = 9;
    uint16 level = clamped_triple(from, strip);
    uint16 above = level;
    for (uniform int y = 1; y < height; y++, to += width) {
        from += width;
        uint16 below = clamped_triple(from, strip);
        to[programIndex] = (uint8)((above + level + below) / nine);
        above = level;
        level = below;
    }
    to[programIndex] = (uint8)((above + level + level) / nine);
}

// The picture is wider than a gang.
export void box_filter(uniform int width, uniform int height, const uniform uint8 image[], uniform uint8 out[]) {
    uniform int rightmost = width - programCount;
    box_strip(width, height, image, out, LEFTMOST);
    for (uniform int x = programCount; x < rightmost; x += programCount) {
        box_strip(width, height, image + x, out + x, INNER);
    }
    box_strip(width, height, image + rightmost, out + rightmost, RIGHTMOST);
}

static inline uint8 wrapped_sides(uniform int width, const uniform uint8 *uniform from, uniform Strip strip) {
    uint8 centre = from[programIndex];
    uint8 left = strip == LEFTMOST ? left_of(centre, from[width - 1]) : from[programIndex - 1];
    uint8 right = strip == RIGHTMOST ? right_of(centre, from[programCount - width]) : from[programIndex + 1];
    return left + right;
}

static inline void life_strip(uniform int width, uniform int height, const uniform uint8 *uniform top,
                              uniform uint8 *uniform to, uniform Strip strip) {
    const uniform uint8 alive = 1, two = 2, three = 3;
    const uniform uint8 *uniform bottom = top + (height - 1) * width, *uniform from = top;
    uint8 above = wrapped_sides(width, bottom, strip) + bottom[programIndex];
    uint8 sides = wrapped_sides(width, top, strip), cell = top[programIndex];
    for (uniform int y = 0; y < height; y++, to += width) {
        from = from == bottom ? top : from + width;
        uint8 next_sides = wrapped_sides(width, from, strip), next_cell = from[programIndex];
        uint8 neighbours = above + sides + next_sides + next_cell;
        to[programIndex] = (uint8)or(neighbours == three, and(neighbours == two, cell == alive));
        above = sides + cell;
        sides = next_sides;
        cell = next_cell;
    }
}

export void life(uniform int width, uniform int height, const uniform uint8 cells[], uniform uint8 next[]) {
    uniform int rightmost = width - programCount;
    life_strip(width, height, cells, next, LEFTMOST);
    for (uniform int x = programCount; x < rightmost; x += programCount) {
        life_strip(width, height, cells + x, next + x, INNER);
    }
    life_strip(width, height, cells + rightmost, next + rightmost, RIGHTMOST);
}

// Clamping in y and z only picks other rows. The ends of each row are scalar.
export void heat(uniform int width, uniform int height, uniform int depth, uniform float rate,
                 const uniform float field[], uniform float out[]) {
    const uniform float *uniform row = field;
    uniform float *uniform to = out;
    uniform int plane = width * height;
    for (uniform int z = 0; z < depth; z++) {
        for (uniform int y = 0; y < height; y++, row += width, to += width) {
            const uniform float *uniform above = y > 0 ? row - width : row;
            const uniform float *uniform below = y + 1 < height ? row + width : row;
            const uniform float *uniform front = z > 0 ? row - plane : row;
            const uniform float *uniform back = z + 1 < depth ? row + plane : row;
#define STEP(left, x, right)                                                                                           \
    to[x] = row[x] + rate * (row[left] + row[right] + above[x] + below[x] + front[x] + back[x] - 6.0f * row[x])
            STEP(0, 0, 1);
            EACH_GANG(first, 1, width - 1) {
                int x = first + programIndex;
                STEP(x - 1, x, x + 1);
            }
            STEP(width - 2, width - 1, width - 1);
#undef STEP
        }
    }
}

export void periodic(uniform int len, const uniform float field[], uniform float out[]) {
    out[0] = field[len - 1] - 2.0f * field[0] + field[1];
    EACH_GANG(first, 1, len - 1) {
        int i = first + programIndex;
        out[i] = field[i - 1] - 2.0f * field[i] + field[i + 1];
    }
    out[len - 1] = field[len - 2] - 2.0f * field[len - 1] + field[0];
}

// Each row is copied between its mirror images, which leaves no edge. With them it has at most 1024 pixels.
export void blur(uniform int width, uniform int height, uniform int radius, const uniform float image[],
                 uniform float out[]) {
    uniform float padded[1024];
    uniform float *uniform copy = padded + radius;
    uniform int taps = 2 * radius + 1;
    for (uniform int y = 0; y < height; y++) {
        const uniform float *uniform row = image + y * width;
        for (uniform int by = 1; by <= radius; by++) {
            copy[-by] = row[by];
            copy[width - 1 + by] = row[width - 1 - by];
        }
        EACH_GANG(first, 0, width) {
            copy[first + programIndex] = row[first + programIndex];
        }
        EACH_GANG(first, 0, width) {
            const uniform float *uniform from = padded + first;
            float sum = 0.0f;
            for (uniform int tap = 0; tap < taps; tap++, from++) {
                sum += from[programIndex];
            }
            out[y * width + first + programIndex] = sum / taps;
        }
    }
}

// Every third byte of three gangs, from the byte numbered `channel`.
static inline uint16 every_third(int8 a, int8 b, int8 c, uniform int channel) {
    int index = 3 * programIndex + channel;
    int8 early = shuffle(a, b, min(index, 2 * programCount - 1));
    return (uint8)shuffle(early, c, select(index < 2 * programCount, programIndex, index - programCount));
}

// The weights add up to 256, so 16 bits hold the sum.
export void rgb_to_grey(uniform int len, const uniform int8 rgb[], uniform uint8 out[]) {
    const uniform uint16 red = 77, green = 150, blue = 29, eight = 8;
    EACH_GANG(first, 0, len) {
        const uniform int8 *uniform from = rgb + 3 * first;
        int8 a = from[programIndex], b = from[programCount + programIndex], c = from[2 * programCount + programIndex];
        uint16 sum = red * every_third(a, b, c, 0) + green * every_third(a, b, c, 1) + blue * every_third(a, b, c, 2);
        out[first + programIndex] = (uint8)(sum >> eight);
    }
}

static inline float every_second(const uniform float *uniform from, uniform int start) {
    return shuffle(from[programIndex], from[programCount + programIndex], 2 * programIndex + start);
}

export void downsample(uniform int width, uniform int height, const uniform float image[], uniform float out[]) {
    for (uniform int y = 0; y < height; y++) {
        EACH_GANG(first, 0, width) {
            const uniform float *uniform upper = image + 4 * y * width + 2 * first;
            const uniform float *uniform lower = upper + 2 * width;
            float sum = every_second(upper, 0) + every_second(upper, 1) +
                        every_second(lower, 0) + every_second(lower, 1);
            out[y * width + first + programIndex] = sum * 0.25f;
        }
    }
}

export void row_max(uniform int rows, uniform int columns, const uniform float matrix[], uniform float out[]) {
    for (uniform int y = 0; y < rows; y++) {
        const uniform float *uniform row = matrix + y * columns;
        float greatest = floatbits(0xff800000);
        EACH_GANG(first, 0, columns) {
            greatest = max(row[first + programIndex], greatest);
        }
        out[y] = reduce_max(greatest);
    }
}

export void row_abs_sum(uniform int rows, uniform int columns, const uniform int counts[], uniform int out[]) {
    for (uniform int y = 0; y < rows; y++) {
        const uniform int *uniform row = counts + y * columns;
        int sum = 0;
        foreach (x = 0 ... columns) {
            sum += abs(row[x]);
        }
        out[y] = (uniform int)reduce_add(sum);
    }
}

// Four floats from every fourth row, side by side. Each load starts where it puts its four in the right lanes.
static inline float quads(const uniform float *uniform from, uniform int64 columns) {
    float all = from[programIndex];
#pragma unroll
    for (uniform int lane = 4; lane < programCount; lane += 4) {
        from += 4 * columns - 4;
        all = select(programIndex >= lane, from[programIndex], all);
    }
    return all;
}

// Within each four lanes, these are x86's `unpcklps` and `unpckhps` for a `half` of 0 and 1.
static inline float interleaved(float a, float b, uniform int half) {
    return shuffle(a, b, (programIndex & ~3) + 2 * half + (programIndex >> 1 & 1) + (programIndex & 1) * programCount);
}

// A row's sum cannot be regrouped, so each lane has a row, and tiles of 4 x 4 are transposed in registers. The rows
// fill whole gangs, and the columns whole tiles.
export void matrix_vector(uniform int rows, uniform int columns, const uniform float matrix[],
                          const uniform float vector[], uniform float out[]) {
    for (uniform int first = 0; first < rows; first += programCount) {
        const uniform float *uniform from = matrix + first * columns;
        float sum = 0.0f;
        for (uniform int x = 0; x < columns; x += 4, from += 4) {
            float a = quads(from, columns), b = quads(from + columns, columns);
            float c = quads(from + 2 * columns, columns), d = quads(from + 3 * columns, columns);
            float early_ac = interleaved(a, c, 0), early_bd = interleaved(b, d, 0);
            float late_ac = interleaved(a, c, 1), late_bd = interleaved(b, d, 1);
            sum += interleaved(early_ac, early_bd, 0) * vector[x];
            sum += interleaved(early_ac, early_bd, 1) * vector[x + 1];
            sum += interleaved(late_ac, late_bd, 0) * vector[x + 2];
            sum += interleaved(late_ac, late_bd, 1) * vector[x + 3];
        }
        out[first + programIndex] = sum;
    }
}

export void scale_row(uniform int count, const uniform float rows[][384], uniform float out[][384]) {
    for (uniform int y = 0; y < count; y++) {
        float peak = 1e-9f;
        foreach (x = 0 ... 384) {
            peak = max(abs(rows[y][x]), peak);
        }
        uniform float scale = 1.0f / reduce_max(peak);
        foreach (x = 0 ... 384) {
            out[y][x] = rows[y][x] * scale;
        }
    }
}

// The lists differ too much in length for lanes to pay, so this is scalar.
export void merge_lists(uniform int len, const uniform uint32 starts[], const uniform uint32 lists[],
                        uniform uint32 out[]) {
    for (uniform int list = 0; list < len; list++) {
        const uniform uint32 *uniform a = lists + starts[list], *uniform a_end = lists + starts[list + 1];
        const uniform uint32 *uniform b = a_end, *uniform b_end = lists + starts[list + 2];
        uniform uint32 common = 0;
        while (a < a_end && b < b_end) {
            if (*a < *b) {
                a++;
            } else if (*b < *a) {
                b++;
            } else {
                a++;
                b++;
                common++;
            }
        }
        out[list] = common;
    }
}

export void binomial_tree(uniform int len, const uniform float spot[], uniform float out[]) {
    EACH_GANG(first, 0, len) {
        float values[32], price = spot[first + programIndex];
        for (uniform int leaf = 0; leaf < 32; leaf++) {
            values[leaf] = max(50.0f - price, 0.0f);
            price *= 1.03f;
        }
        for (uniform int step = 31; step > 0; step--) {
            float down = values[0];
            for (uniform int k = 0; k < step; k++) {
                float up = values[k + 1];
                values[k] = (down * 0.48f + up * 0.52f) * 0.999f;
                down = up;
            }
        }
        out[first + programIndex] = values[0];
    }
}

// Four rows by one gang of a product stay in registers, so that each load of the right side serves four sums.
static inline void add_products(float sums[4], uniform int depth, const uniform float *uniform left,
                                uniform int left_stride, const uniform float *uniform right, uniform int right_stride) {
    for (uniform int i = 0; i < depth; i++, left++, right += right_stride) {
        float factor = right[programIndex];
        for (uniform int row = 0; row < 4; row++) {
            sums[row] += left[row * left_stride] * factor;
        }
    }
}

// The rows are a multiple of four. Rust's `sum` starts from a negative zero.
export void nested_product(uniform int rows, const uniform float left[][64], const uniform float right[][64],
                           uniform float out[][64]) {
    for (uniform int y = 0; y < rows; y += 4) {
        for (uniform int x = 0; x < 64; x += programCount) {
            float zero = floatbits(0x80000000);
            float sums[4] = {zero, zero, zero, zero};
            add_products(sums, 64, &left[y][0], 64, &right[0][x], 64);
            for (uniform int row = 0; row < 4; row++) {
                out[y + row][x + programIndex] = sums[row];
            }
        }
    }
}

#define PANEL 128

// Panels of `b` are packed, since its rows would fall into few of the cache's sets. `m` is a multiple of four, `k` of
// the panel, and `n` of the gang.
export void tiled_product(uniform int m, uniform int k, uniform int n, const uniform float a[], const uniform float b[],
                          uniform float product[]) {
    float panel[PANEL];
    for (uniform int x = 0; x < n; x += programCount) {
        for (uniform int start = 0; start < k; start += PANEL) {
            for (uniform int i = 0; i < PANEL; i++) {
                panel[i] = b[(start + i) * n + x + programIndex];
            }
            for (uniform int y = 0; y < m; y += 4) {
                float sums[4];
                for (uniform int row = 0; row < 4; row++) {
                    sums[row] = start == 0 ? 0.0f : product[(y + row) * n + x + programIndex];
                }
                add_products(sums, PANEL, a + y * k + start, k, (uniform float *uniform)&panel[0], programCount);
                for (uniform int row = 0; row < 4; row++) {
                    product[(y + row) * n + x + programIndex] = sums[row];
                }
            }
        }
    }
}
