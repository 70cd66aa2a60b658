#include "support/allocations.h"

#include "support/test.h"

// The names are those that the linker's --wrap gives.
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size), *__wrap_realloc(void *block, size_t size);
void __real_free(void *block), __wrap_free(void *block);

static _Thread_local int64_t until_failure = -1;
static _Thread_local int64_t live_blocks;

static void *counted(void *block) {
  live_blocks += block != NULL;
  return block;
}

void *__wrap_malloc(size_t size) {
  return until_failure-- == 0 ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
  return until_failure-- == 0 ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
  if (until_failure-- == 0)
    return NULL;
  return block ? __real_realloc(block, size) : counted(__real_malloc(size));
}

void __wrap_free(void *block) {
  live_blocks -= block != NULL;
  __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

bool has_allocation_failed(void) {
  return until_failure < 0;
}

void fail_each_allocation(bool (*attempt)(void *user), void *user) {
  for (int64_t turn = 0;; turn++) {
    live_blocks = 0;
    until_failure = turn;
    bool succeeded = attempt(user);
    bool one_failed = until_failure < 0;
    until_failure = -1;
    if (succeeded == one_failed || live_blocks != 0)
      fail_msg("with allocation %d failing: %s, and %d blocks leaked", (int)turn,
               succeeded ? "success" : "failure", (int)live_blocks);
    if (!one_failed) {
      assert_true(turn > 0);
      return;
    }
  }
}
