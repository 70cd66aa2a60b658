// The layout of std::basic_ios<char>, which manipulators change in the program's own code.
#pragma once

#include "os/libc/cxx.h"

// Where it lies in a stream.
enum { OSTREAM_IOS = 8, ISTREAM_IOS = 16 };

enum {
  IOS_PRECISION = 8,
  IOS_WIDTH = 16,
  IOS_FLAGS = 24,
  IOS_STATE = 32,
  IOS_TIE = 216,
  IOS_FILL = 224,
  IOS_HAS_FILL = 225,
  IOS_BUFFER = 232,
  IOS_CTYPE = 240,
};

enum {
  IOS_BOOLALPHA = 1 << 0,
  IOS_DEC = 1 << 1,
  IOS_FIXED = 1 << 2,
  IOS_HEX = 1 << 3,
  IOS_INTERNAL = 1 << 4,
  IOS_LEFT = 1 << 5,
  IOS_OCT = 1 << 6,
  IOS_SCIENTIFIC = 1 << 8,
  IOS_SHOWBASE = 1 << 9,
  IOS_SHOWPOINT = 1 << 10,
  IOS_SHOWPOS = 1 << 11,
  IOS_SKIPWS = 1 << 12,
  IOS_UNITBUF = 1 << 13,
  IOS_UPPERCASE = 1 << 14,
};

enum { IOS_BAD = 1, IOS_EOF = 2, IOS_FAIL = 4 };

// A row's variant for a number is its size, and this.
enum { NUMBER_BYTES_MASK = 31, NUMBER_IS_SIGNED = 32 };

// The arithmetic types that streams both read and write.
// clang-format off
#define NUMBER_ROWS(ROW, integer, real) \
  ROW("short", integer, 2 | NUMBER_IS_SIGNED), \
  ROW("int", integer, 4 | NUMBER_IS_SIGNED), \
  ROW("long", integer, 8 | NUMBER_IS_SIGNED), \
  ROW("long long", integer, 8 | NUMBER_IS_SIGNED), \
  ROW("unsigned short", integer, 2), \
  ROW("unsigned int", integer, 4), \
  ROW("unsigned long", integer, 8), \
  ROW("unsigned long long", integer, 8), \
  ROW("float", real, 4), \
  ROW("double", real, 8), \
  ROW("long double", real, 16)
// clang-format on

static inline unsigned ios_flags(Call *call, uint64_t ios) {
  return (unsigned)guest_load(call, ios + IOS_FLAGS, 4);
}

static inline unsigned ios_state(Call *call, uint64_t ios) {
  return (unsigned)guest_load(call, ios + IOS_STATE, 4);
}

static inline void ios_add_state(Call *call, uint64_t ios, unsigned state) {
  guest_store(call, ios + IOS_STATE, 4, ios_state(call, ios) | state);
}

static inline unsigned ios_base_of(unsigned flags) {
  return flags & IOS_HEX ? 16 : flags & IOS_OCT ? 8 : 10;
}

// Flushes the stream that this one is tied to. Returns whether its state is good.
bool ios_prepare(Call *call, uint64_t ios);
