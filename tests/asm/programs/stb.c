// The stb libraries, with an image that is written, read, resized and packed.
#define STB_DS_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#define STB_RECT_PACK_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include <stdio.h>
#include <string.h>

#include <stb_ds.h>
#include <stb_dxt.h>
#include <stb_image.h>
#include <stb_image_resize.h>
#include <stb_image_write.h>
#include <stb_perlin.h>
#include <stb_rect_pack.h>
#include <stb_sprintf.h>
#include <stb_truetype.h>
#include <stb_vorbis.h>

enum { SIDE = 64 };

static void append(void *user, void *bytes, int size) {
  unsigned char **file = user;
  memcpy(arraddnptr(*file, size), bytes, size);
}

static void describe(const char *format, unsigned char *file) {
  int width, height, channels;
  unsigned char *pixels = stbi_load_from_memory(file, arrlen(file), &width, &height, &channels, 4);
  unsigned char small[4 * 4 * 4], block[8];
  stbir_resize_uint8(pixels, width, height, 0, small, 4, 4, 0, 4);
  stb_compress_dxt_block(block, small, 0, STB_DXT_HIGHQUAL);
  char line[100];
  stbsp_sprintf(line, "%s %d bytes %dx%d %llx", format, (int)arrlen(file), width, height,
                (unsigned long long)stbds_hash_bytes(block, sizeof block, 1));
  puts(line);
}

int main(void) {
  static unsigned char pixels[SIDE * SIDE * 3];
  for (int i = 0; i < SIDE * SIDE * 3; i++)
    pixels[i] =
        128 + 100 * stb_perlin_noise3(i / 3 % SIDE / 9.f, i / 3 / SIDE / 9.f, i % 3, 0, 0, 0);
  unsigned char *png = NULL, *jpeg = NULL;
  stbi_write_png_to_func(append, &png, SIDE, SIDE, 3, pixels, 0);
  stbi_write_jpg_to_func(append, &jpeg, SIDE, SIDE, 3, pixels, 80);
  describe("png", png);
  describe("jpeg", jpeg);
  return 0;
}
