"""No two known git objects collide, so stand-ins for libgit2 do the refusing."""

import shutil

import pytest

from .commands import run
from .packs import blob_id

FIRST_SONAME = "libgit2.so.1.9"
REFUSING = """
static const struct { const char *message; int kind; } error = { "SHA1 collision attack detected", 33 };
int git_libgit2_init(void) { return 1; }
const void *git_error_last(void) { return &error; }
int git_odb_hashfile(void *out, const char *path, int type) { return -1; }
/* It lets the blob "base" pass, with its true id. */
int git_odb_hash(void *out, const void *data, __SIZE_TYPE__ size, int type)
{
    if (size != 4 || __builtin_memcmp(data, "base", 4))
        return -1;
    __builtin_memcpy(out, "BASE_ID", 20);
    return 0;
}
""".replace("BASE_ID", "".join(f"\\{byte:o}" for byte in bytes.fromhex(blob_id(b"base"))))
# Its git_oid starts with the type of hash, and has room for SHA-256.
WIDER = REFUSING.replace("__builtin_memcpy(out,", "__builtin_memset(out, 1, 33);\n__builtin_memcpy((char *)out + 1,")
WIDER = WIDER.replace('size != 4 || __builtin_memcmp(data, "base", 4)', "0")
UNUSABLE = "int something_else;"
TELLTALE = "#include <unistd.h>\n__attribute__((constructor)) static void loaded(void) { _exit(77); }\n"


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    environments = {}
    for source in (REFUSING, WIDER, UNUSABLE, TELLTALE):
        folder = tmp_path_factory.mktemp("libgit2")
        run("cc", "-shared", "-fPIC", "-o", folder / FIRST_SONAME, "-xc", "-", stdin=source)
        environments[source] = {"LD_LIBRARY_PATH": folder}
    return environments
