// The CPU benchmark's kernels in ISPC. They compute the same bits as the Rust, but check no index.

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
