// Two-dimensional vectors, and repeatable random numbers.
#pragma once

#include <math.h>
#include <stdint.h>

#define FULL_TURN 6.2831853F

// World units: x to the right, y down.
typedef struct vector {
    float x, y;
} vector;

static inline vector vector_add(vector a, vector b) {
    return (vector){a.x + b.x, a.y + b.y};
}

static inline vector vector_subtract(vector a, vector b) {
    return (vector){a.x - b.x, a.y - b.y};
}

static inline vector vector_scale(vector a, float factor) {
    return (vector){a.x * factor, a.y * factor};
}

// a + b * factor
static inline vector vector_step(vector a, vector b, float factor) {
    return (vector){a.x + b.x * factor, a.y + b.y * factor};
}

static inline vector vector_mix(vector a, vector b, float share_of_b) {
    return vector_step(a, vector_subtract(b, a), share_of_b);
}

static inline float vector_dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y;
}

static inline float vector_length(vector a) {
    return sqrtf(vector_dot(a, a));
}

static inline float vector_distance(vector a, vector b) {
    return vector_length(vector_subtract(a, b));
}

// The zero vector stays zero.
static inline vector vector_unit(vector a) {
    float length = vector_length(a);
    return length > 1e-6F ? vector_scale(a, 1 / length) : (vector){0};
}

static inline vector vector_from_angle(float radians) {
    return (vector){cosf(radians), sinf(radians)};
}

static inline vector vector_perpendicular(vector a) {
    return (vector){-a.y, a.x};
}

static inline float clamp(float value, float low, float high) {
    return value < low ? low : (value > high ? high : value);
}

// The share of a gap that closes in `seconds`, at a rate that does not depend on the frame rate.
static inline float approach(float rate, float seconds) {
    return 1 - expf(-rate * seconds);
}

// Any state is a valid seed.
static inline float random_between(uint32_t *state, float low, float high) {
    uint32_t bits = *state += 0x9E3779B9U;
    bits = (bits ^ bits >> 16) * 0x21F0AAADU;
    bits = (bits ^ bits >> 15) * 0x735A2D97U;
    return low + (high - low) * (float)(bits >> 8) / (1 << 24);
}

static inline vector random_direction(uint32_t *state) {
    return vector_from_angle(random_between(state, 0, FULL_TURN));
}
