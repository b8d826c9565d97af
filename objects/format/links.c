#include "objects/format/links.h"

#include "objects/format/headers.h"
#include "objects/format/tree.h"

struct link_walk {
	const struct vcs_hash *hash;
	link_visitor *visit;
	void *context;
	bool with_zero_ids;
	struct vcs_error *err;
};

static int report(const struct link_walk *walk, const struct object_link *link)
{
	if (!walk->with_zero_ids && oid_is_zero(&link->id))
		return 0;
	return walk->visit(walk->context, link, walk->err);
}

static int each_tree_link(const struct link_walk *walk, struct span body)
{
	size_t id_size = walk->hash->digest_size;
	struct object_link link = { 0 };
	struct span in = body;
	struct tree_entry entry;
	int rc = 0;

	while (!rc && cursor_take_tree_entry(&entry, &in, id_size)) {
		memcpy(link.id.bytes, entry.id, id_size);
		link.type = tree_mode_type(entry.mode);
		link.kind = link.type == VCS_OBJECT_COMMIT ? LINK_GITLINK : LINK_ENTRY;
		link.name = entry.name;
		link.written = span_of(entry.id, id_size);
		rc = report(walk, &link);
	}
	if (!rc && in.size)
		rc = error_set(walk->err, VCS_ECORRUPT, "malformed tree entry at byte %zu",
			       body.size - in.size);
	return rc;
}

static ALWAYS_INLINE bool take_id_line(struct object_link *link, struct span *in,
				       const char *prefix, const struct vcs_hash *hash)
{
	const uint8_t *line = in->data;

	if (!cursor_take_id_line(&link->id, in, prefix, hash))
		return false;
	link->written = span_of(line + strlen(prefix), 2 * hash->digest_size);
	return true;
}

/* @type_prefix opens the second line, which a mergetag indents. */
static bool parse_tag_link(struct object_link *link, struct span in, const char *type_prefix,
			   const struct vcs_hash *hash)
{
	struct span type;

	if (!take_id_line(link, &in, "object ", hash))
		return false;
	if (cursor_skip_prefix(&in, type_prefix) && cursor_take_line(&type, &in))
		link->type = object_type_parse(type);
	return true;
}

static int each_tag_link(const struct link_walk *walk, struct span body)
{
	struct object_link link = { .kind = LINK_TAG_TARGET };

	if (!parse_tag_link(&link, body, "type ", walk->hash))
		return error_set(walk->err, VCS_ECORRUPT, "missing or malformed 'object' line");
	return report(walk, &link);
}

/* Past the tree and the parents git reads no ids, so a malformed one there is only text. */
static bool parse_late_link(struct object_link *link, struct span header,
			    const struct vcs_hash *hash)
{
	*link = (struct object_link){ .kind = LINK_STRAY };
	if (take_id_line(link, &header, "tree ", hash)) {
		link->type = VCS_OBJECT_TREE;
		return true;
	}
	if (take_id_line(link, &header, "parent ", hash)) {
		link->type = VCS_OBJECT_COMMIT;
		return true;
	}
	link->kind = LINK_MERGETAG;
	return cursor_skip_prefix(&header, "mergetag ") &&
	       parse_tag_link(link, header, " type ", hash);
}

static int each_commit_link(const struct link_walk *walk, struct span in)
{
	struct object_link link = { .kind = LINK_TREE, .type = VCS_OBJECT_TREE };
	struct header header;
	int rc;

	if (!take_id_line(&link, &in, "tree ", walk->hash))
		return error_set(walk->err, VCS_ECORRUPT, "missing or malformed 'tree' line");
	rc = report(walk, &link);

	link.kind = LINK_PARENT;
	link.type = VCS_OBJECT_COMMIT;
	while (!rc && span_starts_with(in, "parent ")) {
		if (!take_id_line(&link, &in, "parent ", walk->hash))
			return error_set(walk->err, VCS_ECORRUPT, "malformed 'parent' line");
		rc = report(walk, &link);
	}

	while (!rc && cursor_take_header(&header, &in))
		if (parse_late_link(&link, header.raw, walk->hash))
			rc = report(walk, &link);
	return rc;
}

static int each_link(const struct link_walk *walk, enum vcs_object_type type, struct span body)
{
	switch (type) {
	case VCS_OBJECT_TREE:
		return each_tree_link(walk, body);
	case VCS_OBJECT_COMMIT:
		return each_commit_link(walk, body);
	case VCS_OBJECT_TAG:
		return each_tag_link(walk, body);
	default:
		return 0;
	}
}

int object_each_link(enum vcs_object_type type, struct span body, const struct vcs_hash *hash,
		     link_visitor *visit, void *context, struct vcs_error *err)
{
	return each_link(&(struct link_walk){ hash, visit, context, false, err }, type, body);
}

int object_each_id(enum vcs_object_type type, struct span body, const struct vcs_hash *hash,
		   link_visitor *visit, void *context, struct vcs_error *err)
{
	return each_link(&(struct link_walk){ hash, visit, context, true, err }, type, body);
}
