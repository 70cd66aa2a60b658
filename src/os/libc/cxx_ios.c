// The objects std::cin, cout, cerr and clog, and what input and output have in common.

#include "os/libc/cxx_ios.h"

#include "os/libc/stream.h"
#include "os/libc/tables.h"

// std::ctype<char> has a table for widen(), which std::endl consults.
enum { CTYPE_HAS_TABLE = 56, CTYPE_TABLE = 57, DEFAULT_PRECISION = 6 };

const LibcObject cxx_stream_objects[] = {
    {"std::cin", LIBC_CXX_CIN},   {"_ZSt3cin", LIBC_CXX_CIN},   {"std::cout", LIBC_CXX_COUT},
    {"_ZSt4cout", LIBC_CXX_COUT}, {"std::cerr", LIBC_CXX_CERR}, {"_ZSt4cerr", LIBC_CXX_CERR},
    {"std::clog", LIBC_CXX_CLOG}, {"_ZSt4clog", LIBC_CXX_CLOG}, {"", 0},
};

// Of a stream's virtual table, the headers use only the offset of its basic_ios, 24 bytes before.
static void init_stream(Call *call, uint64_t stream, uint64_t ios_offset, uint64_t tie) {
  uint64_t ios = stream + ios_offset, table = stream + LIBC_CXX_OBJECT_BYTES - 8;
  cxx_store(call, stream, table + 24);
  cxx_store(call, table, ios_offset);
  cxx_store(call, ios + IOS_PRECISION, DEFAULT_PRECISION);
  guest_store(call, ios + IOS_FLAGS, 4, IOS_DEC | IOS_SKIPWS);
  cxx_store(call, ios + IOS_TIE, tie);
  guest_store(call, ios + IOS_FILL, 1, ' ');
  guest_store(call, ios + IOS_HAS_FILL, 1, true);
  cxx_store(call, ios + IOS_CTYPE, LIBC_CXX_CTYPE);
}

void cxx_streams_init(Call *call) {
  init_stream(call, LIBC_CXX_CIN, ISTREAM_IOS, LIBC_CXX_COUT);
  init_stream(call, LIBC_CXX_COUT, OSTREAM_IOS, 0);
  init_stream(call, LIBC_CXX_CERR, OSTREAM_IOS, LIBC_CXX_COUT);
  init_stream(call, LIBC_CXX_CLOG, OSTREAM_IOS, 0);
  uint8_t widened[256];
  for (size_t i = 0; i < sizeof widened; i++)
    widened[i] = (uint8_t)i;
  guest_store(call, LIBC_CXX_CTYPE + CTYPE_HAS_TABLE, 1, true);
  guest_write(call, LIBC_CXX_CTYPE + CTYPE_TABLE, widened, sizeof widened);
}

bool ios_prepare(Call *call, uint64_t ios) {
  Stream *tied = cxx_load(call, ios + IOS_TIE) ? stream_standard(call, GUEST_STDOUT) : NULL;
  if (tied)
    stream_flush(call, tied);
  return ios_state(call, ios) == 0 && !call_stopped(call);
}

// The variant is the bits to look for.
static uint64_t run_has_state(Call *call) {
  return (ios_state(call, argument(call, 0)) & call_variant(call)) != 0;
}

static uint64_t run_lacks_state(Call *call) {
  return !run_has_state(call);
}

// The variant says whether the old state is kept.
static uint64_t run_set_state(Call *call) {
  uint64_t ios = argument(call, 0);
  unsigned kept = call_variant(call) ? ios_state(call, ios) : 0;
  return guest_store(call, ios + IOS_STATE, 4, kept | (unsigned)int_argument(call, 1));
}

// The variant is the field.
static uint64_t run_exchange(Call *call) {
  unsigned bytes = call_variant(call) == IOS_FILL ? 1 : 8;
  uint64_t field = argument(call, 0) + call_variant(call), old = guest_load(call, field, bytes);
  guest_store(call, field, bytes, sized_argument(call, 1, bytes));
  return old;
}

// The streams always write through stdio's.
static uint64_t run_sync_with_stdio(Call *call) {
  (void)call;
  return true;
}

static void return_stream(Call *call, Waiting *waiting) {
  set_argument(call, 0, waiting->values[0]);
  call_finish(call);
}

// The variant is the offset of the part of the stream that the manipulator takes.
static uint64_t run_manipulator(Call *call) {
  uint64_t stream = argument(call, 0), function = argument(call, 1);
  Waiting *waiting = call_wait(call, return_stream, 0);
  if (waiting) {
    waiting->values[0] = stream;
    set_argument(call, 0, stream + call_variant(call));
    call_guest(call, waiting, function);
  }
  return 0;
}

static const Builtin rows[] = {
    {"std::ios_base::Init::Init()", cxx_run_nothing, RETURNS_WORD, 0},
    {"std::ios_base::Init::~Init()", cxx_run_nothing, RETURNS_WORD, 0},
    {"std::ios_base_library_init()", cxx_run_nothing, RETURNS_WORD, 0},
    {"std::ctype::_M_widen_init()", cxx_run_nothing, RETURNS_WORD, 0},
    {"std::ios_base::sync_with_stdio(bool)", run_sync_with_stdio, RETURNS_INT, 0},
    {"std::ios::operator bool()", run_lacks_state, RETURNS_INT, IOS_BAD | IOS_FAIL},
    {"std::ios::good()", run_lacks_state, RETURNS_INT, IOS_BAD | IOS_FAIL | IOS_EOF},
    {"std::ios::operator!()", run_has_state, RETURNS_INT, IOS_BAD | IOS_FAIL},
    {"std::ios::fail()", run_has_state, RETURNS_INT, IOS_BAD | IOS_FAIL},
    {"std::ios::bad()", run_has_state, RETURNS_INT, IOS_BAD},
    {"std::ios::eof()", run_has_state, RETURNS_INT, IOS_EOF},
    {"std::ios::clear(_Ios_Iostate)", run_set_state, RETURNS_NOTHING, false},
    {"std::ios::setstate(_Ios_Iostate)", run_set_state, RETURNS_NOTHING, true},
    {"std::ios::tie(ostream*)", run_exchange, RETURNS_WORD, IOS_TIE},
    {"std::ios::fill(char)", run_exchange, RETURNS_INT, IOS_FILL},
    {"std::ostream::operator<<(ostream&(*)(ostream&))", run_manipulator, RETURNS_WORD, 0},
    {"std::istream::operator>>(istream&(*)(istream&))", run_manipulator, RETURNS_WORD, 0},
    {"std::ostream::operator<<(ios_base&(*)(ios_base&))", run_manipulator, RETURNS_WORD,
     OSTREAM_IOS},
    {"std::istream::operator>>(ios_base&(*)(ios_base&))", run_manipulator, RETURNS_WORD,
     ISTREAM_IOS},
};

const BuiltinTable cxx_ios_builtins = BUILTIN_TABLE(rows);
