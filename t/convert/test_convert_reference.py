"""The reference translator gives the ids that git itself derives under extensions.compatObjectFormat."""

import pytest

from support import git, needs_git, read_objects
from support.convert import expected, object_format, rev
from support.reference import Translation


@needs_git(2, 45)
@pytest.mark.parametrize("name", ["sha256", "odd-tags", "signed-ssh"])
def test_agrees_with_git(case, name):
    objects, old = read_objects(case(name)), object_format(case(name))
    new = "sha256" if old == "sha1" else "sha1"
    names = Translation(objects, old, new).names
    git("init", "--bare", f"--object-format={old}", "dual")
    git("-C", "dual", "config", "core.repositoryFormatVersion", "1")
    git("-C", "dual", "config", "extensions.compatObjectFormat", new)
    if (probe := git("-C", "dual", "rev-parse", status=None)).status:
        pytest.skip(probe.err.strip())

    store = ("-C", "dual", "hash-object", "--literally", "-w", "--stdin", "-t")
    for oid in names:  # in the order of dependency
        kind, body = objects[oid]
        assert git(*store, kind, stdin=body).text == oid

    assert git("-C", "dual", "rev-parse", f"--output-object-format={new}", *names).lines == list(names.values())


def test_moves_a_signature_only_where_that_can_be_undone(case):
    source = case("odd-signatures")
    translation = expected(source, "sha256")

    def after_tagger(tag):
        return translation.objects[translation.names[rev(source, tag)]][1].split(b"+0000\n")[1]

    assert after_tagger("both-hashes") == (
        b"gpgsig -----BEGIN PGP SIGNATURE-----\n \n bm90IGEgc2lnbmF0dXJl\n -----END PGP SIGNATURE-----\n"
        b"\nrelease\n-----BEGIN PGP SIGNATURE-----\n\nb3RoIGEgc2lnbmF0dXJl\n-----END PGP SIGNATURE-----\n"
    )
    for tag in ("two-signatures", "no-final-newline", "header-not-last"):
        assert after_tagger(tag) == git("-C", source, "cat-file", "tag", tag).out.split(b"+0000\n")[1]
