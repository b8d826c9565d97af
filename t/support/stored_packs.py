"""Put packs into a repository without git, which would check them or take its time."""

from pathlib import Path

from repos.packs import pack_index

from .packs import pack_of


def store_pack(git_dir, entries):
    """Adds a pack of `entries`, {id: entry}, with an index that takes the ids on trust."""
    pack = pack_of(*entries.values())
    path = Path(git_dir, f"objects/pack/pack-{pack[-20:].hex()}.pack")
    path.write_bytes(pack)
    path.with_suffix(".idx").write_bytes(pack_index(entries, pack[-20:]))
