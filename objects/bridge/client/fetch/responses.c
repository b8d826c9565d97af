#include "objects/bridge/client/fetch/responses.h"

#include <stdlib.h>

bool prefixes_match(const struct string_list *prefixes, const char *name)
{
	for (size_t i = 0; i < prefixes->count; i++)
		if (string_starts_with(name, prefixes->items[i]))
			return true;
	return !prefixes->count;
}

static bool take_word(struct span *out, struct span *in)
{
	return cursor_take_until(out, in, ' ') || (in->size && cursor_take(out, in, in->size));
}

/* Unknown attributes are passed over. False if it is malformed. */
static bool parse_ref(struct ref *ref, struct span *name, struct span *target, struct span line,
		      const struct vcs_hash *hash)
{
	struct span word;

	if (!take_word(&word, &line) ||
	    (!span_is(word, "unborn") && !oid_parse(&ref->id, word, hash)) ||
	    !take_word(name, &line))
		return false;
	while (take_word(&word, &line)) {
		if (cursor_skip_prefix(&word, "symref-target:")) {
			if (wire_refname_is_valid(word))
				*target = word;
		} else if (cursor_skip_prefix(&word, "peeled:") &&
			   !oid_parse(&ref->peeled, word, hash)) {
			return false;
		}
	}
	return true;
}

static int take_ref(struct ref_list *out, const struct wire *wire, struct packet line,
		    const struct vcs_hash *hash, const struct string_list *prefixes,
		    struct vcs_error *err)
{
	struct span name, target = { 0 };
	struct ref ref = { 0 };
	int rc = 0;

	if (!parse_ref(&ref, &name, &target, line.data, hash))
		return wire_unexpected(wire, line, "a ref", err);
	/* Like git, pass over names that no ref can have. */
	if (!wire_refname_is_valid(name) ||
	    (oid_is_zero(&ref.id) && !(span_is(name, "HEAD") && target.size)))
		return 0;
	ref.name = string_from_span(name);
	ref.target = target.size ? string_from_span(target) : NULL;
	if (!ref.name || (target.size && !ref.target))
		rc = error_no_memory(err);
	else if (out->count && !strcmp(out->refs[out->count - 1].name, ref.name))
		rc = wire_unexpected(wire, line, "each ref once", err);
	else if (prefixes_match(prefixes, ref.name))
		rc = ref_list_add(out, &ref, err);
	ref_release(&ref);
	return rc;
}

int ls_refs_read(struct ref_list *out, struct wire *wire, const struct vcs_hash *hash,
		 const struct string_list *prefixes, struct vcs_error *err)
{
	struct packet line;
	int rc = 0;

	while (!rc && !(rc = wire_read_line(&line, wire, err)) && line.kind != PACKET_FLUSH)
		rc = take_ref(out, wire, line, hash, prefixes, err);
	return rc;
}

static int expect_line(struct wire *wire, const char *text, const char *wanted,
		       struct vcs_error *err)
{
	struct packet line;
	int rc = wire_read_line(&line, wire, err);

	return rc || span_is(line.data, text) ? rc : wire_unexpected(wire, line, wanted, err);
}

static int take_ack(struct acks *acks, const struct wire *wire, struct packet line,
		    struct vcs_error *err)
{
	struct span rest = line.data;
	struct vcs_oid id;

	if (span_is(rest, "ready"))
		acks->ready = true;
	if (span_is(rest, "ready") || span_is(rest, "NAK"))
		return 0;
	if (!cursor_skip_prefix(&rest, "ACK ") || !cursor_take_oid(&id, &rest, acks->hash) ||
	    !oid_set_contains(&acks->offered, &id))
		return wire_unexpected(wire, line, "an answer to a have", err);
	/* Version 0 says that of commits which it lacks, too. */
	if (span_is(rest, " ready")) {
		acks->ready = true;
		return 0;
	}
	return oid_set_add(NULL, NULL, &acks->common, &id, err);
}

static bool ends_round(struct packet line, unsigned version, bool ready)
{
	if (version < 2)
		return span_is(line.data, "NAK");
	return line.kind == (ready ? PACKET_DELIMITER : PACKET_FLUSH);
}

int acks_read(struct acks *acks, struct wire *wire, unsigned version, struct vcs_error *err)
{
	/* One line for each have, and then "NAK" and "ready". */
	size_t allowed = acks->offered.list.count + 2;
	int rc = version == 2 ? expect_line(wire, "acknowledgments", "acknowledgments", err) : 0;
	struct packet line;

	while (!rc && !(rc = wire_read_line(&line, wire, err)) &&
	       !ends_round(line, version, acks->ready))
		rc = allowed-- ? take_ack(acks, wire, line, err) :
				 wire_unexpected(wire, line, "no more acknowledgments", err);
	return rc;
}

void acks_release(struct acks *acks)
{
	oid_set_release(&acks->offered);
	oid_set_release(&acks->common);
}

int boundary_check(const struct vcs_oid *commit, const struct oid_set *ours,
		   const struct wire *wire, struct vcs_error *err)
{
	if (ours && oid_set_contains(ours, commit))
		return 0;
	return error_set(
		err, VCS_EUNSUPPORTED,
		"%s is a shallow clone, and an id under another hash depends on the whole history; run git fetch --unshallow there, or use its upstream",
		wire->peer);
}

static int read_shallow_info(struct wire *wire, const struct vcs_hash *hash,
			     const struct oid_set *shallow, struct vcs_error *err)
{
	struct packet line;
	int rc = 0;

	while (!rc && !(rc = wire_read_line(&line, wire, err)) && line.kind != PACKET_DELIMITER) {
		struct span rest = line.data;
		struct vcs_oid id;

		rc = cursor_skip_prefix(&rest, "shallow ") && oid_parse(&id, rest, hash) ?
			     boundary_check(&id, shallow, wire, err) :
			     wire_unexpected(wire, line, "a shallow commit", err);
	}
	return rc;
}

int pack_preamble_read(struct wire *wire, unsigned version, const struct vcs_hash *hash,
		       const struct oid_set *shallow, struct vcs_error *err)
{
	struct packet line;
	int rc = wire_read_line(&line, wire, err);

	if (rc)
		return rc;
	if (version < 2 ? span_is(line.data, "NAK") || span_starts_with(line.data, "ACK ") :
			  span_is(line.data, "packfile"))
		return 0;
	if (version < 2 || !span_is(line.data, "shallow-info"))
		return wire_unexpected(wire, line, "a pack", err);
	rc = read_shallow_info(wire, hash, shallow, err);
	return rc ? rc : expect_line(wire, "packfile", "a pack", err);
}
