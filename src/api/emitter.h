// What stands behind a public TrineEmitter: an Emitter, and what refers to its labels.
#pragma once

#include "base/arena.h"
#include "emit/pool.h"
#include "object/target.h"
#include "trine/emit.h"

// A label's address, or its distance from `base`, as data.
typedef struct {
  Place place;
  Label label, base;
} LabelUse;

// A label that has a name or an address.
typedef struct {
  Label label;
  Str name;
  uint64_t address;
} LabelNote;

typedef struct {
  Emitter core;
  TrineArch arch;
  const ObjectTarget *target;
  Pool pool;
  VEC(LabelUse) uses;
  VEC(LabelNote) names, addresses;
  Arena arena;
  bool has_compressed;
  // What the latest layout was of.
  bool is_laid_out;
  Place laid_out_end;
  uint64_t laid_out_address;
} PublicEmitter;

static inline PublicEmitter *public_emitter(TrineEmitter *emitter) {
  return (PublicEmitter *)emitter;
}
