"""t/check-layers keeps what differs between systems in lib/system."""

from pathlib import Path

from support import ROOT, run


def test_system_specific_code_is_allowed_in_one_place():
    source = '#ifdef __APPLE__\n#ifdef MADV_FREE\nfsync(fd); info.st_mtim; open("/proc/self"); system_pipe(ends);\n'
    Path("lib/system").mkdir(parents=True)
    Path("lib/system/inside.c").write_text(source)
    Path("lib/outside.c").write_text(source)
    lines = run(ROOT / "t/check-layers", status=1).err.splitlines()
    assert [line.split(",")[0] for line in lines if "differs between systems" in line] == [
        f"lib/outside.c uses {name}" for name in ('"/proc', "#ifdef MADV_FREE", "__APPLE__", "fsync", "st_mtim")
    ]
