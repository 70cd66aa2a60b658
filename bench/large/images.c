// Large, branchy code: draws a picture, encodes it as PNG and JPEG with stb_image_write, and
// decodes both many times with stb_image.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_NO_SIMD  // So that the native build runs the same code.
#include <stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

enum { WIDTH = 640, HEIGHT = 480, CHANNELS = 3, ROUNDS = 20, JPEG_QUALITY = 85 };

typedef struct {
  uint8_t bytes[2 * WIDTH * HEIGHT * CHANNELS];
  int size;
} File;

static uint8_t picture[HEIGHT][WIDTH][CHANNELS];
static File png, jpeg;

// Gradients, edges and a little noise, so that neither format has it easy.
static void draw(void) {
  uint32_t noise = 1;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) {
      noise = noise * 1664525 + 1013904223;
      picture[y][x][0] = (uint8_t)((x * x + y * y) >> 7);
      picture[y][x][1] = (uint8_t)((x / 24 + y / 24) % 2 * 90 + y / 3);
      picture[y][x][2] = (uint8_t)(x / 3 + (noise >> 29));
    }
}

static void append(void *context, void *bytes, int size) {
  File *file = context;
  memcpy(file->bytes + file->size, bytes, (size_t)size);
  file->size += size;
}

static uint64_t decoded_checksum(const File *file, uint64_t sum) {
  int width, height, channels;
  uint8_t *pixels =
      stbi_load_from_memory(file->bytes, file->size, &width, &height, &channels, CHANNELS);
  if (!pixels)
    exit(1);
  for (int i = 0; i < width * height * CHANNELS; i += 17)
    sum = sum * 31 + pixels[i];
  stbi_image_free(pixels);
  return sum;
}

int main(void) {
  draw();
  stbi_write_png_to_func(append, &png, WIDTH, HEIGHT, CHANNELS, picture, 0);
  stbi_write_jpg_to_func(append, &jpeg, WIDTH, HEIGHT, CHANNELS, picture, JPEG_QUALITY);
  uint64_t sum = 0;
  for (int round = 0; round < ROUNDS; round++)
    sum = decoded_checksum(&jpeg, decoded_checksum(&png, sum));
  printf("png %d jpeg %d checksum %016llx\n", png.size, jpeg.size, (unsigned long long)sum);
  return 0;
}
