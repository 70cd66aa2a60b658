// The socket for --gdb: one connection, from this computer only.
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "cli/debug.h"

enum { CTRL_C = 3, RECEIVED_BYTES = 4096 };

static _Atomic(Debugging *) served;

// GDB's Ctrl-C is a byte that arrives while the program runs. Its leaving stops the run too.
static void on_arrival(int number) {
  (void)number;
  const Debugging *d = served;
  int error = errno;
  char bytes[16];
  ssize_t count = d ? recv(d->gdb, bytes, sizeof bytes, MSG_PEEK | MSG_DONTWAIT) : 1;
  if (d && (count < 0 ? errno != EAGAIN : count == 0 || memchr(bytes, CTRL_C, (size_t)count)))
    trine_debugger_interrupt(d->debugger);
  errno = error;
}

bool send_to_gdb(void *debugging, const char *bytes, size_t size) {
  const Debugging *d = debugging;
  for (ssize_t count; size > 0; bytes += count, size -= (size_t)count)
    if ((count = send(d->gdb, bytes, size, MSG_NOSIGNAL)) < 0)
      return false;
  return true;
}

// -1 with errno set on failure.
static int wait_for_gdb(uint16_t port) {
  struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listener < 0)
    return -1;
  int connection = -1;
  if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
      bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0 &&
      getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
    fprintf(stderr, "trine: waiting for GDB: target remote 127.0.0.1:%u\n",
            ntohs(address.sin_port));
    fflush(stderr);
    connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
  }
  int error = errno;
  close(listener);
  errno = error;
  return connection;
}

static TrineGdbState converse(Debugging *d) {
  served = d;
  struct sigaction action = {.sa_handler = on_arrival, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigaction(SIGIO, &action, NULL);
  setsockopt(d->gdb, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  fcntl(d->gdb, F_SETOWN, getpid());
  fcntl(d->gdb, F_SETFL, O_ASYNC);
  TrineGdbState state = TRINE_GDB_CONNECTED;
  char bytes[RECEIVED_BYTES];
  for (ssize_t count;
       state == TRINE_GDB_CONNECTED && (count = read(d->gdb, bytes, sizeof bytes)) > 0;)
    state = trine_debugger_serve_gdb(d->debugger, bytes, (size_t)count);
  served = NULL;
  return state;
}

void serve_gdb(Debugging *d) {
  uint16_t port = d->session->options.gdb_port;
  if ((d->gdb = wait_for_gdb(port)) < 0) {
    session_error(d->session, "can't listen on port %u: %s", port, strerror(errno));
    d->ending = ENDED_IN_ERROR;
    return;
  }
  TrineGdbState state = converse(d);
  close(d->gdb);
  if (state == TRINE_GDB_DETACHED) {
    trine_debugger_command(d->debugger, "delete");
    trine_debugger_command(d->debugger, "continue");
  } else if (state == TRINE_GDB_FAILED) {
    session_error(d->session, "can't make the program's symbols for GDB");
    d->ending = ENDED_IN_ERROR;
  }
}
