// <fenv.h>, and lending the guest's rounding and exception flags to the host's libc.

#include <fenv.h>

#include "os/libc/tables.h"

enum { ALL_FLAGS = 0x1f };

static const struct {
  int host;
  uint8_t flag;  // A FloatFlag, which is also RISC-V's bit.
  uint8_t aarch64;
} exceptions[] = {
    {FE_INEXACT, FLOAT_INEXACT, 16},  {FE_UNDERFLOW, FLOAT_UNDERFLOW, 8},
    {FE_OVERFLOW, FLOAT_OVERFLOW, 4}, {FE_DIVBYZERO, FLOAT_DIVIDE_BY_ZERO, 2},
    {FE_INVALID, FLOAT_INVALID, 1},
};

// By Rounding, which is also RISC-V's numbering.
static const struct {
  int host;
  uint32_t aarch64;
} roundings[] = {
    {FE_TONEAREST, 0}, {FE_TOWARDZERO, 0xc00000}, {FE_DOWNWARD, 0x800000}, {FE_UPWARD, 0x400000}};

static FloatEnv *guest_env(const Call *call) {
  return &call->machine->cpu.float_env;
}

HostScope host_scope_enter(Call *call, bool needs_locale) {
  Libc *libc = &call->runtime->libc;
  HostScope scope = {.rounding = -1};
  if (needs_locale && !libc->c_locale)
    libc->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (needs_locale && libc->c_locale)
    scope.locale = uselocale(libc->c_locale);
  unsigned rounding = guest_env(call)->rounding;
  if (UNLIKELY(rounding != ROUND_NEAREST_EVEN && rounding < COUNT_OF(roundings))) {
    scope.rounding = fegetround();
    fesetround(roundings[rounding].host);
  }
  // Reading the host's flags is slow, so it waits until the guest has shown an interest.
  if (UNLIKELY(libc->tests_float_flags))
    feclearexcept(FE_ALL_EXCEPT);
  errno = 0;
  return scope;
}

void host_scope_leave(Call *call, HostScope scope) {
  if (UNLIKELY(errno != 0))
    libc_fail(call, errno);
  for (size_t i = 0; call->runtime->libc.tests_float_flags && i < COUNT_OF(exceptions); i++)
    guest_env(call)->flags |= fetestexcept(exceptions[i].host) ? exceptions[i].flag : 0;
  if (UNLIKELY(scope.rounding >= 0))
    fesetround(scope.rounding);
  if (scope.locale)
    uselocale(scope.locale);
}

// Between FloatFlag bits and the guest's FE_ bits. It is its own inverse.
static unsigned translate_flags(Call *call, uint64_t bits) {
  call->runtime->libc.tests_float_flags = true;
  unsigned translated = 0;
  for (size_t i = 0; i < COUNT_OF(exceptions); i++)
    translated |= bits & exceptions[i].flag ? exceptions[i].aarch64 : 0;
  return is_aarch64(call) ? translated : bits & ALL_FLAGS;
}

static uint64_t run_feclearexcept(Call *call) {
  guest_env(call)->flags &= ~translate_flags(call, (uint64_t)int_argument(call, 0));
  return 0;
}

static uint64_t run_feraiseexcept(Call *call) {
  guest_env(call)->flags |= translate_flags(call, (uint64_t)int_argument(call, 0));
  return 0;
}

static uint64_t run_fetestexcept(Call *call) {
  return translate_flags(call, guest_env(call)->flags) & (unsigned)int_argument(call, 0);
}

static uint64_t run_fegetexceptflag(Call *call) {
  uint64_t flags = translate_flags(call, guest_env(call)->flags) & (unsigned)int_argument(call, 1);
  return !guest_store(call, argument(call, 0), is_apple(call) ? 2 : 4, flags);
}

static uint64_t run_fesetexceptflag(Call *call) {
  unsigned chosen = translate_flags(call, (uint64_t)int_argument(call, 1));
  unsigned flags = translate_flags(call, guest_load(call, argument(call, 0), 1));
  guest_env(call)->flags = (guest_env(call)->flags & ~chosen) | (flags & chosen);
  return 0;
}

static uint64_t run_fegetround(Call *call) {
  unsigned rounding = guest_env(call)->rounding;
  return is_aarch64(call) ? roundings[rounding % COUNT_OF(roundings)].aarch64 : rounding;
}

static uint64_t run_fesetround(Call *call) {
  for (unsigned i = 0; i < COUNT_OF(roundings); i++) {
    if ((uint32_t)int_argument(call, 0) == (is_aarch64(call) ? roundings[i].aarch64 : i)) {
      guest_env(call)->rounding = (uint8_t)i;
      return 0;
    }
  }
  return 1;
}

// A guest's fenv_t holds the flags, then the rounding. With a variant of 1, this is feholdexcept.
static uint64_t run_fegetenv(Call *call) {
  FloatEnv *env = guest_env(call);
  if (guest_store(call, argument(call, 0), 2, env->flags | env->rounding << 8) &&
      call_variant(call))
    env->flags = 0;
  return 0;
}

// With a variant of 1, this is feupdateenv. FE_DFL_ENV is a pointer of all ones.
static uint64_t run_fesetenv(Call *call) {
  FloatEnv *env = guest_env(call);
  uint64_t saved = long_argument(call, 0) == -1 ? 0 : guest_load(call, argument(call, 0), 2);
  env->flags = (uint8_t)((saved & ALL_FLAGS) | (call_variant(call) ? env->flags : 0));
  env->rounding = (uint8_t)((saved >> 8) % COUNT_OF(roundings));
  return 0;
}

static const Builtin rows[] = {
    {"feclearexcept", run_feclearexcept, RETURNS_INT, 0},
    {"feraiseexcept", run_feraiseexcept, RETURNS_INT, 0},
    {"fetestexcept", run_fetestexcept, RETURNS_INT, 0},
    {"fegetexceptflag", run_fegetexceptflag, RETURNS_INT, 0},
    {"fesetexceptflag", run_fesetexceptflag, RETURNS_INT, 0},
    {"fegetround", run_fegetround, RETURNS_INT, 0},
    {"fesetround", run_fesetround, RETURNS_INT, 0},
    {"fegetenv", run_fegetenv, RETURNS_INT, 0},
    {"feholdexcept", run_fegetenv, RETURNS_INT, 1},
    {"fesetenv", run_fesetenv, RETURNS_INT, 0},
    {"feupdateenv", run_fesetenv, RETURNS_INT, 1},
};

const BuiltinTable fenv_builtins = BUILTIN_TABLE(rows);
