"""The full screen, in a tmux server that each test starts for itself."""
import re
import shlex
import time
import unittest

from support import ROOT, TRINE, FolderTest, output_of, run
from support.debugging import PROGRAMS


class Screen(FolderTest):
    def tmux(self, *arguments):
        return output_of("tmux", "-u", "-f", "/dev/null", "-S", self.folder / "tmux", *arguments,
                         cwd=self.folder).decode()

    def start(self, *arguments, redirection=""):
        leaks = f"LSAN_OPTIONS=print_suppressions=0:suppressions={ROOT}/tests/debug/leaks.txt"
        command = shlex.join(["env", "LC_ALL=C.UTF-8", leaks, str(TRINE), "debug",
                              *map(str, arguments)])
        self.tmux("new-session", "-d", "-x", 80, "-y", 24, "sh", "-c",
                  f'trap : INT; {command} {redirection}; echo "status $?"; stty; read -r line')
        self.addCleanup(run, "tmux", "-S", self.folder / "tmux", "kill-server")
        self.expect(r"instruction 0 ", r"^\(trine\)$")

    def expect(self, *patterns, options=()):
        """Waits until the screen shows all of them."""
        for _ in range(1200):
            screen = self.tmux("capture-pane", "-p", *options)
            if all(re.search(pattern, screen, re.M) for pattern in patterns):
                return screen
            time.sleep(0.05)
        self.fail(f"not all of {patterns} are in:\n{screen}")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def test_panes_on_every_machine(self):
        for arch, (name, text, register) in PROGRAMS.items():
            with self.subTest(arch):
                self.write(name, text)
                self.start(name, "--arch", arch)
                self.press("b 13", "Enter", "c", "Enter")
                self.expect(r"^B> +13 ", rf"{register} \* 6\b", r"Frame of main", r"sp\+0 ",
                            r"Memory at total", r"│\w+ 06 00 00 00", r"^stopped at breakpoint 1")
                self.expect(r"\x1b\[7m(\x1b\[33m)?[^\x1b]*B> +13 ", options=["-e"])
                self.press("d", "Enter", "c", "Enter")
                self.expect(r"│12$", r"\| ended")
                self.press("q", "Enter")
                screen = self.expect(r"^12\nstatus [05]\nspeed")
                self.assertNotRegex(screen, r"-echo\b|-icanon")
                self.tmux("kill-server")
                (self.folder / "tmux").unlink()

    def test_editing_history_and_completion(self):
        self.start(ROOT / "examples/a64/average.s")
        self.press("unt", "Tab", "lo", "Tab")
        self.expect(r"^\(trine\) until loop$")
        self.press("Enter", "x1", "C-a", "p ", "Enter")
        self.expect(r"^x1 = 3 ")
        self.press("Up", "Up", "Enter", "Up", "Up", "Enter")
        self.expect(r"^x1 = 2 ")
        self.press("reverse-", "Tab")
        self.expect(r"^reverse-next  reverse-finish  reverse-continue", r"^\(trine\) reverse-$")
        self.press("C-c")
        self.expect(r"^\(trine\)\nstep ")
        self.press("help", "Enter")
        self.expect(r"^step, s ", r"Ctrl-C stops the program\.$")

    def test_resizing_keeps_the_line(self):
        self.start(ROOT / "examples/a64/average.s")
        self.press("n 5", "Enter", "p x")
        self.expect(r"^\(trine\) p x$", "instruction 5 ")
        for columns, rows, pattern in [(130, 45, r"return address +8 stp x29"), (20, 6, "AArch64"),
                                       (80, 24, "Registers")]:
            self.tmux("resize-window", "-x", columns, "-y", rows)
            self.expect(pattern, r"^\(trine\) p x\nstep .*\n\Z")

    def test_the_documented_screen(self):
        self.start(self.write("average.s", (ROOT / "examples/a64/average.s").read_text()).name)
        self.press("b loop", "Enter", "c", "Enter", "s 2", "Enter")
        manual = (ROOT / "docs/debugging.md").read_text()
        self.expect(re.escape(re.search(r"## The screen\n\n```\n(.*?)```", manual, re.S)[1]))

    def test_input_interrupts_and_faults(self):
        self.write("a.s", "li a7, 5\necall\nli a7, 1\necall\nli a0, 27\nli a7, 11\necall\n"
                   "spin: beqz t1, spin\nlw a0, (zero)\n")
        self.start("a.s", "--dialect", "rars", redirection="> output")
        self.press("c", "Enter")
        self.expect(r"^\(input\)$")
        self.press("C-c")
        self.expect(r"^interrupted", r"^ > +2 ")
        self.press("c", "Enter")
        self.expect(r"^\(input\)$")
        self.press("42", "Enter")
        self.expect(r"running", r"│42\\x1b")
        self.press("C-c")
        self.expect(r"^ > +8 ")
        self.press("set t1 = 1", "Enter", "c", "Enter")
        self.expect(r"fault in", r"^a.s:9:1: error: bad address", r"^hint: the address is 0")
        self.press("restart", "Enter")
        self.expect(r"instruction 0 of ")
        self.press("c", "Enter")
        self.expect(r"fault in", r"^a.s:9:1: error")
        self.press("C-d")
        self.expect(r"^status 139")
        self.assertEqual((self.folder / "output").read_bytes(), b"42\x1b")


if __name__ == "__main__":
    unittest.main()
