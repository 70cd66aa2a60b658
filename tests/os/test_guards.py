"""Bad arguments to the built-in libc and to system calls, and the limits inside those calls."""
import os
import subprocess
import unittest
from errno import EBADF, EDQUOT, EEXIST, EFAULT, ELOOP, ENOMEM, ENOSYS, EPERM

from guest import GuestTest
from support import TRINE, output_of

# `edge` is the last 4 bytes of a page, with no NUL, and nothing is mapped after it.
EDGE = """
char *page = mmap(0, 8192, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *edge = page + 4092;
char *wild = (char *)0x7fff00001000, room[64] = "1234567 89", *rest;
munmap(page + 4096, 4096);
memcpy(edge, "1234", 4);
puts("before");
"""
BAD_POINTERS = """
strlen(edge) | strcpy(edge, room) | strcat(room, edge) | strcmp(edge, room) | strchr(edge, 9)
strrchr(edge, 9) | strstr(edge, room) | strspn(edge, room) | strtok(edge, ",") | strdup(wild)
strsep(wild, ",") | strncpy(edge, "", 5) | memcpy(room, edge, 5) | memcpy(edge, room, 5)
memmove(room, room, -1) | memset(edge, 0, 5) | memset("constant", 0, 1) | memcmp(edge, room, 5)
memchr(edge, 9, 5) | memmem(edge, 5, "x", 1) | puts(0) | fputs(edge, stdout) | printf(edge + 4)
printf("%s", edge) | printf("%n", wild) | printf("%ls", edge + 1) | sprintf(edge, "%d", 1234)
snprintf(edge, 9, "%9d", 1) | vprintf("%d", *(va_list *)wild) | sscanf(room, "%s", edge)
sscanf(room, "%d", 0) | sscanf(room, "%lf", edge) | sscanf(edge, "%d", room) | strtod(edge, 0)
strtol(room, wild, 10) | atoi(edge) | fwrite(edge, 1, 5, stdout) | fwrite(room, 1L << 63, 2, stdout)
fread(edge, 1, 5, stdin) | fgets(edge, 9, stdin) | getline(wild, wild, stdin) | fopen(edge, "r")
fputc(0, 0) | fclose(room) | fputc(0, &stdout) | qsort(edge, 2, 4, strcmp) | frexp(1, wild)
qsort(room, 1L << 62, 8, strcmp) | qsort(room, 2, 4, wild) | setjmp(edge) | longjmp(edge, 1)
time(edge) | gmtime(edge) | strftime(edge, 9, "%Y", room) | mktime(edge) | getenv(edge)
posix_memalign(wild, 16, 1) | getopt(2, wild, "a") | atexit(wild) | perror(edge)
getopt_long(2, wild, "a", 0, 0) | wcslen(edge) | wmemset(edge, 0, 1L << 62)
swprintf(edge, 9, L"ab") | fgetc(fmemopen(wild, 9, "r")) | open_memstream(wild, wild)
sigaction(2, edge, 0) | realpath(".", edge)
"""
ABORTS = {
    "rest = malloc(9); free(rest); free(rest)": "double free",
    "rest = malloc(99999); free(rest); free(rest)": "double free",
    "rest = malloc(9); free(rest); realloc(rest, 5)": "double free",
    "rest = malloc(99); free(rest + 16)": "16 bytes into a block of 99",
    "free(room)": "didn't come from malloc",
    "assert(argc == 9)": "Assertion `argc == 9' failed",
    "abort()": "abort",
    "raise(SIGABRT)": "abort",
    "__memcpy_chk(room, page, 9, 8)": "buffer overflow",
    '__sprintf_chk(room, 1, 4, "%d", 1234)': "buffer overflow",
}
DECLARATIONS = "#include <math.h>\n#include <setjmp.h>\n#include <stdarg.h>\n#include <wchar.h>"


class GuardTest(GuestTest):
    def run_each(self, statements):
        cases = "".join(f"case {i}: {text}; break;\n" for i, text in enumerate(statements))
        self.compile(f"{EDGE} switch (atoi(argv[1])) {{ {cases} }}", before=DECLARATIONS)
        for i, statement in enumerate(statements):
            yield statement, self.trine("p.s", "--", i, stdin=b"a long line\n")

    def test_a_bad_pointer_is_a_fault_that_keeps_earlier_output(self):
        statements = BAD_POINTERS.strip().replace("\n", " | ").split(" | ")
        # The compiler would drop a call that has no effect but its result.
        statements = [text if text.startswith(("qsort", "longjmp", "perror"))
                      else f"argc = (long){text}" for text in statements]
        for statement, done in self.run_each(statements):
            with self.subTest(statement):
                self.assertEqual((done.returncode, done.stdout), (139, b"before\n"), done.stderr)

    def test_freed_text_that_an_allocation_unmaps_is_a_fault(self):
        for statement in ("strdup(text)", 'setenv("a", text, 1)', 'sscanf(text, "%ms", &text)'):
            self.compile(f"""char *text = malloc(3 << 20), *other = malloc(5 << 20);
                memset(text, 'a', 2 << 20); free(text); free(other);
                while (mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
                {statement};""")
            self.assertEqual(self.trine("p.s", "--mem-size", "32M").returncode, 139, statement)

    def test_misuse_aborts_with_its_cause(self):
        for statement, done in self.run_each(list(ABORTS)):
            with self.subTest(statement):
                self.assertEqual((done.returncode, done.stdout), (134, b"before\n"))
                self.assertIn(ABORTS[statement].encode(), done.stderr)

    def test_system_calls_fail_with_linux_numbers(self):
        cases = {
            "write(1, wild, 1)": EFAULT, 'read(0, "fixed", 1)': EFAULT, "open(edge, 0)": EFAULT,
            "fstat(1, edge)": EFAULT, "writev(1, edge, 1)": EFAULT,
            "clock_gettime(0, edge)": EFAULT,
            "write(3, room, 1)": EBADF, "write(-1, room, 1)": EBADF, "dup2(1, 1 << 20)": EBADF,
            "write(0, room, 1)": EBADF, "syscall(999)": ENOSYS, "fork()": EPERM,
            "system(\"true\")": EPERM, "socket(0, 0, 0)": EPERM,
            "(long)mmap(0, 1L << 31, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)": ENOMEM,
            "(long)mmap(wild, 1, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)": ENOMEM,
            "mprotect(wild, 1, 3)": ENOMEM, "(long)sbrk(1L << 40)": ENOMEM,
        }
        runs = self.run_each([f"return {call} == -1 ? errno : 0" for call in cases])
        for (statement, done), error in zip(runs, cases.values()):
            with self.subTest(statement):
                self.assertEqual(done.returncode, error, done.stderr)
                if error == ENOSYS:
                    self.assertIn(b"999", done.stderr)

    def test_open_declines_to_follow_a_link(self):
        (self.folder / "link").symlink_to("target")
        for flags, error in (("O_CREAT | O_NOFOLLOW", ELOOP), ("O_CREAT | O_EXCL", EEXIST)):
            self.compile(f'open("link", {flags}, 0666); return errno;')
            self.assertEqual(self.trine("p.s").returncode, error)
        self.assertFalse((self.folder / "target").exists())

    def test_the_environment_is_empty(self):
        self.compile('return getenv("PATH") || *environ || argv[argc + 1];')
        self.assertEqual(self.trine("p.s").returncode, 0)

    def test_a_new_thread_is_refused(self):
        self.compile("pthread_t t; pthread_create(&t, 0, main, 0);", before="#include <pthread.h>")
        output_of("riscv64-linux-gnu-gcc", "-static", "p.s", "-o", "p", cwd=self.folder)
        for program in ("p.s", "p"):
            done = self.trine(program)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(b"thread", done.stderr)

    def test_the_memory_limit_covers_every_kind_of_allocation(self):
        for call in ("malloc(1 << 20)", "sbrk(1 << 20) + 1",
                     "mmap(0, 1 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 1"):
            self.compile(f"int count = 0; while ({call}) count++; return count;")
            self.assertIn(self.trine("p.s", "--mem-size", "32M").returncode, range(16, 24), call)

    def test_freed_memory_serves_other_sizes(self):
        self.compile("""for (int size = 16; size < 1 << 22; size *= 2) {
            void **list = 0, **block;
            for (int i = 0; i < (12 << 20) / (size + 16); i++) {
              if (!(block = malloc(size))) return 1;
              *block = list; list = block;
            }
            for (; list; list = block) { block = *list; free(list); } }""")
        self.assertEqual(self.trine("p.s", "--mem-size", "32M").returncode, 0)

    def test_a_larger_limit_gives_more_than_two_gigabytes(self):
        self.compile("char *p = malloc(3L << 30); p[(3L << 30) - 1] = 7; return p[(3L << 30) - 1];")
        self.assertEqual(self.trine("p.s", "--mem-size", "4G").returncode, 7)

    def test_the_output_limit_holds_inside_a_call(self):
        for body in ('printf("%2000000000d", 1);', "for (;;) putchar(32);", 'printf("%200s", "");',
                     'for (;;) write(1, "   ", 3);', 'printf("%200s", ""); for (;;);'):
            self.compile(body)
            done = self.trine("p.s", "--max-output", 100)
            self.assertEqual((done.returncode, done.stdout), (124, b" " * 100), body)

    def test_files_count_as_output(self):
        for body in ('for (;;) write(file, "abc", 3);', "ftruncate(file, 1 << 20);",
                     'pwrite(file, "a", 1, 1 << 20);'):
            self.compile(f'int file = creat("file", 0666); {body}')
            self.assertEqual(self.trine("p.s", "--max-output", 100).returncode, 124, body)
            self.assertLessEqual((self.folder / "file").stat().st_size, 100)

    def test_the_output_limit_bounds_the_number_of_files(self):
        self.compile("""char name[16];
            for (int i = 0; i < 999; i++) close(creat("a", 0666)), unlink("a");
            for (int i = 0; sprintf(name, "n%d", i); i++)
              if (i % 2 ? mkdir(name, 0777) : (argc = creat(name, 0666)) < 0 || close(argc)) break;
            return errno;""")
        done = self.trine("p.s", "--max-output", "16K")
        self.assertEqual((done.returncode, len(list(self.folder.glob("n*")))), (EDQUOT, 260))
        self.assertIn(b"--max-output", done.stderr)

    def start(self, *options, **streams):
        guest = subprocess.Popen([TRINE, "p.s", *options], cwd=self.folder, stderr=subprocess.PIPE,
                                 **streams)
        self.enterContext(guest)
        self.addCleanup(guest.kill)
        return guest

    def test_a_timeout_ends_a_blocked_call(self):
        os.mkfifo(self.folder / "fifo")
        for body in ("getchar();", "read(0, &argc, 1);", "sleep(1000);",
                     'fscanf(fopen("/dev/zero", "r"), "%*s");', 'for (;;) puts("full");',
                     'read(open("fifo", O_RDONLY), &argc, 1);'):
            self.compile(body)
            guest = self.start("--timeout", "0.1", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.assertEqual(guest.wait(60), 124, body)

    def test_output_arrives_before_the_guest_waits(self):
        self.compile('for (int i = 0; i < 500; i++) write(1, "?", 1); return getchar();')
        guest = self.start(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.assertEqual(guest.stdout.read(500), b"?" * 500)
        guest.communicate(b"\7")
        self.assertEqual(guest.returncode, 7)

    def test_a_closed_pipe_is_an_error(self):
        self.compile('for (;;) puts("more");')
        guest = self.start(stdout=subprocess.PIPE)
        guest.stdout.close()
        self.assertNotEqual(guest.wait(60), 0)
        self.assertIn(b"Broken pipe", guest.stderr.read())

    def test_a_quick_exit_runs_only_its_own_handlers(self):
        self.compile("atexit(slow); at_quick_exit(quick); quick_exit(5);",
                     before='void slow() { write(1, "s", 1); } void quick() { write(1, "q", 1); }')
        done = self.trine("p.s")
        self.assertEqual((done.returncode, done.stdout), (5, b"q"))

    def test_a_raw_exit_writes_what_libc_holds_and_warns(self):
        self.compile('printf("held"); syscall(SYS_exit, 5);')
        done = self.trine("p.s")
        self.assertEqual((done.returncode, done.stdout), (5, b"held"))
        self.assertIn(b"Linux would have lost", done.stderr)


if __name__ == "__main__":
    unittest.main()
