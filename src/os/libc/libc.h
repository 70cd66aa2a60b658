// The built-in libc's state for one machine, and the layout of its data in the guest's memory.
#pragma once

#include <locale.h>

#include "os/process.h"

typedef struct Call Call;
typedef struct Stream Stream;

// Addresses. Each of the first has room for a word.
enum {
  LIBC_STANDARD_STREAMS = BUILTIN_DATA_START,  // stdin, stdout and stderr, 8 bytes apart.
  LIBC_ERRNO = BUILTIN_DATA_START + 0x18,
  LIBC_ENVIRON = BUILTIN_DATA_START + 0x20,
  LIBC_STACK_GUARD = BUILTIN_DATA_START + 0x28,
  LIBC_DSO_HANDLE = BUILTIN_DATA_START + 0x30,
  LIBC_SIGNGAM = BUILTIN_DATA_START + 0x38,
  LIBC_OPTARG = BUILTIN_DATA_START + 0x40,
  LIBC_OPTIND = BUILTIN_DATA_START + 0x48,
  LIBC_OPTERR = BUILTIN_DATA_START + 0x50,
  LIBC_OPTOPT = BUILTIN_DATA_START + 0x58,
  LIBC_SINGLE_THREADED = BUILTIN_DATA_START + 0x60,
  LIBC_CTYPE_POINTERS = BUILTIN_DATA_START + 0x68,  // To the three tables, 8 bytes apart.
  LIBC_LOCALE_NAME = BUILTIN_DATA_START + 0x80,
  LIBC_ZONE_NAME = BUILTIN_DATA_START + 0x88,
  LIBC_BROKEN_DOWN_TIME = BUILTIN_DATA_START + 0xc0,
  LIBC_TIME_TEXT = BUILTIN_DATA_START + 0x100,
  LIBC_LOCALE_CONVENTIONS = BUILTIN_DATA_START + 0x180,
  LIBC_FOLDER_ENTRY = BUILTIN_DATA_START + 0x200,
  LIBC_LOADER_ERROR = BUILTIN_DATA_START + 0x340,
  LIBC_SIGNAL_TEXT = BUILTIN_DATA_START + 0x380,
  LIBC_TEMPORARY_NAME = BUILTIN_DATA_START + 0x3c0,
  LIBC_DOT = BUILTIN_DATA_START + 0x3e0,
  LIBC_APPLE_LOCALE = BUILTIN_DATA_START + 0x400,
  LIBC_CTYPE_TABLES = BUILTIN_DATA_START + 0x1000,  // Three, of 0x800 bytes each.
  LIBC_ERROR_TEXTS = BUILTIN_DATA_START + 0x3000,   // 0x40 bytes for each number below 0xc0.
  LIBC_CXX_OBJECT_BYTES = 0x140,
  LIBC_CXX_CIN = BUILTIN_DATA_START + 0x6000,
  LIBC_CXX_COUT = LIBC_CXX_CIN + LIBC_CXX_OBJECT_BYTES,
  LIBC_CXX_CERR = LIBC_CXX_COUT + LIBC_CXX_OBJECT_BYTES,
  LIBC_CXX_CLOG = LIBC_CXX_CERR + LIBC_CXX_OBJECT_BYTES,
  LIBC_CXX_CTYPE = LIBC_CXX_CLOG + LIBC_CXX_OBJECT_BYTES,
  LIBC_CXX_CIN_BUFFER = BUILTIN_DATA_START + 0x6700,
  LIBC_CXX_CIN_BUFFER_TABLE = BUILTIN_DATA_START + 0x6780,
  LIBC_CXX_SPARE_STRING = BUILTIN_DATA_START + 0x6800,
  // The virtual tables of type_info's three kinds for classes. Only their addresses matter.
  LIBC_CXX_NO_BASE_TYPE = BUILTIN_DATA_START + 0x6840,
  LIBC_CXX_ONE_BASE_TYPE = BUILTIN_DATA_START + 0x6880,
  LIBC_CXX_BASES_TYPE = BUILTIN_DATA_START + 0x68c0,
  LIBC_FILES = BUILTIN_DATA_START + 0x8000,
  LIBC_FILE_BYTES = 0x80,  // The part of glibc's FILE that its headers use, and some to spare.
};

enum { MAX_STREAMS = FILES_MAX_OPEN, RANDOM_WORDS = 31 };

typedef struct {
  uint64_t function, argument;
} ExitHandler;

typedef VEC(ExitHandler) ExitHandlers;

// getopt's place.
typedef struct {
  uint32_t offset;                      // Within a word of letters; 0 between words.
  uint32_t skipped_start, skipped_end;  // The words that aren't options, so far.
} OptionScan;

typedef struct {
  Stream *streams[MAX_STREAMS];   // The standard ones are made when first used.
  unsigned stream_count;          // Those from here on have never been used.
  ExitHandlers exit_handlers[2];  // For exit, and for quick_exit.
  Text token;                     // A number's text, on its way to the host's libc.
  Text scanned;   // What scanf has taken from earlier fillings of a stream's buffer.
  Text narrowed;  // See libc_narrow().
  locale_t c_locale;
  uint64_t next_token;  // strtok's.
  OptionScan options;
  uint64_t thread_data;
  uint32_t random_words[RANDOM_WORDS];
  unsigned random_at;
  bool is_random_seeded;
  uint64_t random48;
  bool has_ctype_table[3];
  bool tests_float_flags;
} Libc;

bool libc_init(Call *call);
void libc_free(Libc *libc);
// The table that Apple's <ctype.h> indexes.
void libc_write_apple_classes(Call *call);

// Sets errno, and returns -1.
uint64_t libc_fail(Call *call, int error);
// For the file table's results: sets errno from a negative one, and otherwise passes it on.
uint64_t libc_result(Call *call, int64_t result);

// The fault of a fortified function whose result is too long. Returns 0.
uint64_t libc_overflow(Call *call);

// These set errno and give 0 when the heap is full.
uint64_t libc_allocate(Call *call, uint64_t size);
uint64_t libc_allocate_zeroed(Call *call, uint64_t count, uint64_t item_size);
uint64_t libc_reallocate(Call *call, uint64_t address, uint64_t size);
uint64_t libc_copy_string(Call *call, Str text);
void libc_release(Call *call, uint64_t address);

enum { WIDE_BYTES = 4, LAST_ASCII = 0x7f };

uint64_t libc_wide_length(Call *call, uint64_t address, uint64_t most);
// A wide format with a byte for each character, valid until the next call. One that isn't ASCII
// becomes a byte that isn't either. Empty after a fault.
Str libc_narrow(Call *call, uint64_t address);
// Writes a wide character for each byte. False after a fault.
bool libc_write_widened(Call *call, uint64_t address, Str text);

// Between these, the host's libc converts and computes as the guest's would: in the C locale, with
// the guest's rounding. Leaving passes on errno and the exception flags.
typedef struct {
  locale_t locale;  // The one to restore, or 0.
  int rounding;     // Likewise, or -1.
} HostScope;

HostScope host_scope_enter(Call *call, bool needs_locale);
void host_scope_leave(Call *call, HostScope scope);
