// dynamic_cast, over the type information of the Itanium C++ ABI.

#include "os/libc/cxx.h"
#include "os/libc/tables.h"

enum {
  TYPE_BASE = 16,  // In the type_info of a class with one plain base.
  TYPE_BASE_COUNT = 20,
  TYPE_BASES = 24,  // Pairs: a type_info, and an offset with flags in its low byte.
  BASE_IS_VIRTUAL = 1,
  BASE_IS_PUBLIC = 2,
  VTABLE_START = 16,  // Where an object points. Its offset and its type_info lie before that.
  MAX_SUBOBJECTS = 1024,
};

typedef struct {
  uint64_t address, type;
} Subobject;

typedef struct {
  Subobject source;
  uint64_t target_type;
  uint64_t any, enclosing;  // Targets found; UINT64_MAX for several, or a private one.
  unsigned visited;
} Cast;

static void note_target(uint64_t *found, uint64_t address) {
  *found = *found && *found != address ? UINT64_MAX : address;
}

// Returns whether the source is `part` or a public base of it.
static bool search(Call *call, Cast *cast, Subobject part, bool is_public) {
  if (++cast->visited > MAX_SUBOBJECTS)
    return cxx_damaged(call, "the object's type information");
  uint64_t kind = cxx_load(call, part.type) - VTABLE_START;
  bool holds_source = part.address == cast->source.address && part.type == cast->source.type;
  if (kind == LIBC_CXX_ONE_BASE_TYPE)
    holds_source |= search(
        call, cast, (Subobject){part.address, cxx_load(call, part.type + TYPE_BASE)}, is_public);
  uint64_t count =
      kind == LIBC_CXX_BASES_TYPE ? guest_load(call, part.type + TYPE_BASE_COUNT, 4) : 0;
  for (uint64_t i = 0; i < count && !call_stopped(call); i++) {
    uint64_t entry = part.type + TYPE_BASES + 16 * i;
    uint64_t flags = cxx_load(call, entry + 8);
    uint64_t offset = (uint64_t)((int64_t)flags >> 8);
    if (flags & BASE_IS_VIRTUAL)
      offset = cxx_load(call, cxx_load(call, part.address) + offset);
    Subobject base = {part.address + offset, cxx_load(call, entry)};
    holds_source |=
        search(call, cast, base, is_public && (flags & BASE_IS_PUBLIC)) && (flags & BASE_IS_PUBLIC);
  }
  if (part.type == cast->target_type)
    note_target(&cast->any, is_public ? part.address : UINT64_MAX);
  if (part.type == cast->target_type && holds_source)
    note_target(&cast->enclosing, part.address);
  return holds_source;
}

static uint64_t run_dynamic_cast(Call *call) {
  Cast cast = {{argument(call, 0), argument(call, 1)}, .target_type = argument(call, 2)};
  uint64_t table = cxx_load(call, cast.source.address);
  Subobject whole = {cast.source.address + cxx_load(call, table - VTABLE_START),
                     cxx_load(call, table - 8)};
  bool may_cross = search(call, &cast, whole, true);
  uint64_t found = cast.enclosing ?: may_cross ? cast.any : 0;
  return found == UINT64_MAX ? 0 : found;
}

static const Builtin rows[] = {{"__dynamic_cast", run_dynamic_cast, RETURNS_WORD, 0}};

const BuiltinTable cxx_cast_builtins = BUILTIN_TABLE(rows);
