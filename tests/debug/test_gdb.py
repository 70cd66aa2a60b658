"""gdb-multiarch, given only `target remote`, against --gdb on a port that the test opens."""
import re
import signal
import socket
import subprocess
import unittest

from support import TRINE, TRIPLES, FolderTest, output_of
from support.debugging import PROGRAMS

SPINS = "_start: mov x0, 1\nadr x1, go\nmov x2, 3\nmov x8, 64\nsvc 0\nspin: b spin\n" \
        'go: .ascii "go\\n"\n'


class Stub(FolderTest):
    def start(self, command):
        process = subprocess.Popen([str(word) for word in command], cwd=self.folder, text=True,
                                   stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def serve(self, *arguments):
        self.stub = self.start([TRINE, *arguments, "--gdb", 0])
        self.port = int(re.search(r"127\.0\.0\.1:(\d+)", self.stub.stderr.readline())[1])

    def start_gdb(self, *commands):
        commands = (f"target remote 127.0.0.1:{self.port}", *commands)
        return self.start(["gdb-multiarch", "-nx", "-batch",
                           *(word for command in commands for word in ("-ex", command))])

    def expect(self, gdb, *patterns):
        output, errors = gdb.communicate(timeout=120)
        for pattern in patterns:
            match = re.search(pattern, output)
            self.assertTrue(match, f"no {pattern!r} in:\n{output}\n{errors}")
            output = output[match.end():]

    def session(self, *exchanges):
        self.expect(self.start_gdb(*(command for command, *_ in exchanges)),
                    *(pattern for _, *patterns in exchanges for pattern in patterns))
        output, errors = self.stub.communicate(timeout=120)
        return self.stub.returncode, output, errors

    def test_every_machine(self):
        for arch in TRIPLES:
            name, text, register = PROGRAMS[arch]
            with self.subTest(arch):
                self.write(name, text)
                self.serve(name, "--arch", arch)
                status, output, _ = self.session(
                    ("break a.s:21",), ("continue", r"twice \(\) at a.s:21\n21\ttwice: +add"),
                    (f"print ${register}", "= 3\n"), ("backtrace", r"#1 .* main \(\) at a.s:8"),
                    ("delete",), ("finish", "\n9\t"), ("watch *(int *)&total",),
                    ("continue", "Old value = 0\nNew value = 6\n", "\n13\t"),
                    ("continue", "New value = 10\n"),
                    ("reverse-continue", "New value = 6\n", "\n12\t"), ("delete",),
                    ("rwatch *(int *)&total",), ("continue", "Value = 10\n", "\n11\t"),
                    ("delete",), (f"set ${register} = 90",), ("until 17", "\n17\t"),
                    ("x/wd &total", "100\n"), ("set *(char *)&format = '+'",),
                    ("set *(char *)&format = '%'",), ("next", "18\t"), ("reverse-next", "17\t"),
                    ("continue", "exited with code 05"))
                self.assertEqual((status, output), (5, "100\n"))

    def test_float_and_status_registers(self):
        self.write("a.s", "_start: fmov d1, 1.5\ncmp x0, 1\nmrs x3, fpcr\nfmov x4, d2\nnop\n")
        self.serve("a.s")
        self.session(("set $fpcr = 3 << 22",), ("set $d2.f = -2",), ("stepi 4",),
                     ("print $v1.f64[0]", "= 1.5"), ("print $cpsr", r"\[ N \]"),
                     ("print/x $x3", "0xc00000"), ("print/x $x4", "0xc000000000000000"))
        self.write("a.s", "_start: li a0, 3\nfcvt.d.w fa0, a0\nfrrm a1\nnop\n")
        for arch in ("rv64", "rv32"):
            self.serve("a.s", "--arch", arch)
            self.session(("set $frm = 2",), ("set $zero = 1",), ("stepi 3",),
                         ("print $fa0.double", "= 3\n"), ("print $a1", "= 2\n"),
                         ("print $fcsr", "= 64\n"), ("print $a0", "= 3\n"))

    def test_an_executable_brings_its_own_debugging_data(self):
        source = self.write("a.c", "int square(int n) {\nreturn n * n;\n}\n"
                            "int main(void) { return square(7); }\n")
        output_of(f"{TRIPLES['rv64']}-gcc", "-g", "-static", source, "-o", self.folder / "a")
        self.serve("a")
        status, _, _ = self.session(("break square",), ("continue", r"square \(n=7\)"),
                                    ("delete",), ("print square(n + 1)", "= 64\n"), ("detach",))
        self.assertEqual(status, 49)

    def test_a_fault_can_be_examined_and_undone(self):
        self.write("a.s", "_start: mov x1, 8\nldr x0, [x1]\n")
        self.serve("a.s")
        status, _, errors = self.session(
            ("continue", "received signal SIGSEGV", "\n2\t"), ("reverse-stepi", "1\t"),
            ("continue", "received signal SIGSEGV"), ("continue", "terminated with signal SIGSEGV"))
        self.assertEqual(status, 139)
        self.assertIn("a.s:2:1: error: bad address", errors)

    def test_ctrl_c(self):
        self.write("a.s", SPINS)
        self.serve("a.s")
        gdb = self.start_gdb("continue", "kill")
        self.assertEqual(self.stub.stdout.readline(), "go\n")
        gdb.send_signal(signal.SIGINT)
        self.expect(gdb, "received signal SIGINT", "\n6\tspin")
        self.stub.wait(timeout=120)

    def test_ucpu_is_refused(self):
        self.write("a.asm", "halt\n")
        done = self.trine("a.asm", "--gdb", 0)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"trine debug", done.stderr)

    def test_a_port_in_use_is_an_error(self):
        self.write("a.s", SPINS)
        with socket.create_server(("127.0.0.1", 0)) as taken:
            done = self.trine("a.s", "--gdb", taken.getsockname()[1])
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"can't listen", done.stderr)

    def test_bad_packets_and_a_lost_connection(self):
        def framed(text):
            return b"$%s#%02x" % (text, sum(text) % 256)

        self.write("a.s", SPINS)
        self.serve("a.s")
        with open(f"/proc/{self.stub.pid}/net/tcp") as table:
            self.assertIn(f" 0100007F:{self.port:04X} 00000000:0000 0A ", table.read())
        with socket.create_connection(("127.0.0.1", self.port), timeout=120) as link, \
                link.makefile("rb") as replies:
            link.sendall(b"$g#00")
            self.assertEqual(replies.read(1), b"-")
            link.sendall(b"noise$" + b"x" * 100000)
            own_file = str(self.folder / "a.s").encode().hex().encode()
            for packet, reply in [
                    (b"", b""), (b"m0,4", b"E01"), (b"m", b"E01"), (b"M400000,ffff:00", b"E01"),
                    (b"p999", b"E01"), (b"P0=1", b"E01"), (b"G00", b"E01"), (b"Z9,0,0", b""),
                    (b"Z2,0,ffffffff", b"E01"), (b"qXfer:features:read:x", b"E01"),
                    (b"vFile:pread:3,10,ffffffffffffffff", b"F0;"),
                    (b"vFile:open:%s,0,0" % own_file, b"F-1,2")]:
                link.sendall(framed(packet))
                self.assertEqual(replies.read(len(reply) + 5), b"+" + framed(reply), packet)
            link.sendall(framed(b"c"))
            self.assertEqual(self.stub.stdout.readline(), "go\n")
        self.assertEqual(self.stub.wait(timeout=120), 0)


if __name__ == "__main__":
    unittest.main()
