// Single-precision arithmetic and comparisons: rays that bounce between spheres.
#include <math.h>
#include <stdint.h>

#include "common.h"

enum { SPHERES = 24, SIDE = 2000, BOUNCES = 4 };

typedef struct {
  float x, y, z;
} Vector;

static Vector centres[SPHERES];

static float dot(Vector a, Vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Vector along(Vector from, Vector direction, float length) {
  return (Vector){from.x + direction.x * length, from.y + direction.y * length,
                  from.z + direction.z * length};
}

// IEEE 754 fixes the rounding of square roots, so every C library gives the same.
static float trace(Vector from, Vector direction) {
  float light = 0, strength = 1;
  for (int bounce = 0; bounce < BOUNCES; bounce++) {
    const Vector *hit = NULL;
    float nearest = 1e9F;
    for (int i = 0; i < SPHERES; i++) {
      Vector offset = along(centres[i], from, -1);
      float middle = dot(offset, direction);
      float inside = middle * middle - dot(offset, offset) + 1;
      float length = inside > 0 ? middle - sqrtf(inside) : -1;
      if (length > 1e-3F && length < nearest) {
        nearest = length;
        hit = &centres[i];
      }
    }
    if (!hit)
      break;
    from = along(from, direction, nearest);
    Vector normal = along(from, *hit, -1);
    light += strength * (normal.y > 0 ? normal.y : 0.125F);
    strength *= 0.5F;
    direction = along(direction, normal, -2 * dot(direction, normal) / dot(normal, normal));
  }
  return light;
}

static float random_offset(void) {
  return (float)(next_random() % 1000) / 100 - 5;
}

int main(void) {
  for (int i = 0; i < SPHERES; i++) {
    centres[i].x = random_offset();
    centres[i].y = random_offset();
    centres[i].z = random_offset() + 12;
  }
  uint64_t sum = 0;
  const Vector eye = {0};
  for (int row = 0; row < SIDE; row++) {
    for (int column = 0; column < SIDE; column++) {
      Vector ray = {(float)column / SIDE - 0.5F, (float)row / SIDE - 0.5F, 1};
      sum = sum * 31 + (uint32_t)(trace(eye, along(eye, ray, 1 / sqrtf(dot(ray, ray)))) * 255);
    }
  }
  return report("rays", sum);
}
