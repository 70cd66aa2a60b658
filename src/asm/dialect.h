// The kinds of source that the one assembler reads. docs/dialects.md lists their differences.
#pragma once

typedef enum {
  DIALECT_GNU,
  DIALECT_APPLE,
  DIALECT_LISTING,
  DIALECT_RARS,
  DIALECT_VENUS,
} Dialect;
