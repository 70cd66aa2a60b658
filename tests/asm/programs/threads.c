// Thread-local data in every model, atomics, and the symbol attributes that libraries use.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

__thread long general = 5;
static __thread int local[40];
__thread short initial __attribute__((tls_model("initial-exec"))) = 3;
static __thread char own __attribute__((tls_model("local-exec")));
atomic_long total;
int common_count __attribute__((common));

extern int absent(void) __attribute__((weak));
static int maybe(void) __attribute__((weakref("never_defined")));
__attribute__((visibility("hidden"), noinline)) int triple(int n) {
  return n * 3;
}
int thrice(int n) __attribute__((alias("triple"), weak));

__attribute__((constructor(200))) static void prepare(void) {
  common_count = 7;
}

__attribute__((section(".data.placed"))) const char *const words[] = {"zero", "one", "two"};

static void *work(void *argument) {
  long id = (long)argument;
  for (int i = 0; i < 40; i++)
    local[i] += thrice(i) + id;
  own += id;
  atomic_fetch_add(&total, (general += id) + local[39 - id] + initial++ + own);
  return NULL;
}

int main(void) {
  pthread_t threads[3];
  for (long i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
  printf("%ld %ld %d %d %s\n", (long)total, general, common_count, absent || maybe,
         words[total % 3]);
  return 0;
}
