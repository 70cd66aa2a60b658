"""Runs a fragment of C as a guest."""
from support import TRIPLES, FolderTest, output_of

HEADERS = ("assert.h dirent.h errno.h fcntl.h signal.h stdio.h stdlib.h string.h sys/mman.h "
           "sys/socket.h sys/stat.h sys/syscall.h time.h unistd.h")


class GuestTest(FolderTest):
    def compile(self, body, name="p.s", arch="rv64", before=""):
        """Compile the body of main, with every library call kept as it is written."""
        includes = "".join(f"#include <{header}>\n" for header in HEADERS.split())
        source = f"{includes}{before}\nint main(int argc, char **argv) {{\n{body}\nreturn 0; }}\n"
        assembly = output_of(f"{TRIPLES[arch]}-gcc", "-w", "-fno-builtin", "-D_GNU_SOURCE", "-S",
                             "-xc", "-", "-o", "-", stdin=source.encode())
        return self.write(name, assembly)
