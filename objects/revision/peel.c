/* Going from one object to another: through tags, to parents and down trees. */

#include <inttypes.h>

#include "objects/format/links.h"
#include "objects/repo/shallow.h"
#include "objects/revision/steps.h"
#include "objects/revision/tree_walk.h"

/* Looks for link number @remaining of @kind. */
struct nth_link {
	enum link_kind kind;
	uint64_t remaining;
	struct vcs_oid found;
};

static struct odb_reader *reader_of(struct revision_parser *parser)
{
	parser->reader.odb = parser->repo->odb;
	return &parser->reader;
}

int revision_type(enum vcs_object_type *out, struct revision_parser *parser,
		  const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info = { 0 };
	int rc = odb_read_info(&info, reader_of(parser), id, err);

	*out = info.type;
	return rc;
}

static int note_link(void *context, const struct object_link *link, struct vcs_error *err UNUSED)
{
	struct nth_link *search = context;

	if (link->kind == search->kind && search->remaining && !--search->remaining)
		search->found = link->id;
	return 0;
}

/* *@out is zero if there is no such link. */
static int find_link(struct vcs_oid *out, struct revision_parser *parser, const struct vcs_oid *id,
		     struct nth_link search, struct vcs_error *err)
{
	const struct vcs_hash *hash = parser->repo->hash;
	enum vcs_object_type type;
	int rc = odb_read(&parser->body, &type, reader_of(parser), id, err);

	if (rc)
		return rc;
	rc = object_each_link(type, buffer_span(&parser->body), hash, note_link, &search, err);
	if (rc)
		return error_wrap(err, rc, "%s %s", object_type_name(type), oid_hex(id, hash).text);
	*out = search.found;
	return 0;
}

static int peel_once(struct vcs_oid *id, struct revision_parser *parser, enum vcs_object_type type,
		     enum vcs_object_type wanted, struct vcs_error *err)
{
	struct nth_link search = { .kind = LINK_TAG_TARGET, .remaining = 1 };

	if (type == VCS_OBJECT_COMMIT && wanted == VCS_OBJECT_TREE)
		search.kind = LINK_TREE;
	else if (type != VCS_OBJECT_TAG)
		return error_set(err, VCS_ENOTFOUND, "%s is a %s, not a %s",
				 oid_hex(id, parser->repo->hash).text, object_type_name(type),
				 object_type_name(wanted));
	return find_link(id, parser, id, search, err);
}

int revision_peel(struct vcs_oid *id, struct revision_parser *parser, enum vcs_object_type type,
		  struct vcs_error *err)
{
	struct oid_set seen = { 0 };
	enum vcs_object_type actual;
	int rc = revision_type(&actual, parser, id, err);

	while (!rc && (type == VCS_OBJECT_NONE ? actual == VCS_OBJECT_TAG : actual != type)) {
		bool added;

		rc = oid_set_add(NULL, &added, &seen, id, err);
		if (!rc && !added)
			rc = error_set(err, VCS_ECORRUPT, "%s leads back to itself; run `vcs fsck`",
				       oid_hex(id, parser->repo->hash).text);
		if (!rc)
			rc = peel_once(id, parser, actual, type, err);
		if (!rc)
			rc = revision_type(&actual, parser, id, err);
	}
	oid_set_release(&seen);
	return rc;
}

int revision_parent(struct vcs_oid *commit, struct revision_parser *parser, uint64_t number,
		    struct vcs_error *err)
{
	const struct vcs_hash *hash = parser->repo->hash;
	struct nth_link search = { .kind = LINK_PARENT, .remaining = number };
	struct vcs_oid parent;
	int rc = parser->shallow_is_read ? 0 : shallow_read(&parser->shallow, parser->repo, err);

	parser->shallow_is_read = !rc;
	if (!rc && oid_set_contains(&parser->shallow, commit))
		rc = error_set(
			err, VCS_ENOTFOUND,
			"this shallow clone ends at %s; `git fetch --unshallow` gets the rest",
			oid_hex(commit, hash).text);
	if (!rc)
		rc = find_link(&parent, parser, commit, search, err);
	if (!rc && oid_is_zero(&parent))
		rc = error_set(err, VCS_ENOTFOUND, "commit %s has no parent %" PRIu64,
			       oid_hex(commit, hash).text, number);
	if (!rc)
		*commit = parent;
	return rc;
}

/* Moves @walk to the entry @name of the tree @id. */
static int find_entry(struct tree_walk *walk, struct vcs_oid id, struct span name,
		      struct vcs_error *err)
{
	int rc;

	walk->depth = 0;
	rc = tree_walk_enter(walk, id, err);
	while (!rc && !(rc = tree_walk_next(walk, err)) && walk->depth)
		if (span_equal(walk->entry.name, name))
			return 0;
	return rc ? rc :
		    error_set(err, VCS_ENOTFOUND, "that path does not exist: there is no '%.*s'",
			      SPAN_ARG(name));
}

int revision_descend(struct vcs_oid *id, struct revision_parser *parser, struct span path,
		     struct vcs_error *err)
{
	struct tree_walk walk = { .reader = reader_of(parser) };
	int rc = 0;

	while (!rc && path.size) {
		struct span name;
		bool is_directory = cursor_take_until(&name, &path, '/');

		if (!is_directory)
			cursor_take(&name, &path, path.size);
		rc = find_entry(&walk, *id, name, err);
		if (!rc && is_directory && tree_mode_type(walk.entry.mode) != VCS_OBJECT_TREE)
			rc = error_set(err, VCS_ENOTFOUND,
				       "that path does not exist: '%.*s' is no directory",
				       SPAN_ARG(name));
		if (!rc)
			*id = walk.id;
	}
	tree_walk_release(&walk);
	return rc;
}
