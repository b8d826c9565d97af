#include <inttypes.h>

#include "objects/repo/index/format.h"

#define NAME_SIZE 4
#define NAME_TREES "TREE"
#define NAME_RESOLVED "REUC"
#define NAME_LINK "link"
#define NAME_SPARSE "sdir"

static int refuse_malformed(const char *name, struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT, "its %s extension is malformed", name);
}

static bool take_raw_id(struct vcs_oid *out, struct span *in, const struct vcs_hash *hash)
{
	struct span raw;

	if (!cursor_take(&raw, in, hash->digest_size))
		return false;
	*out = oid_from_raw(raw.data, hash);
	return true;
}

static bool take_resolved(struct index_resolved *out, struct span *in, const struct vcs_hash *hash)
{
	struct span mode;

	if (!cursor_take_until(&out->path, in, '\0'))
		return false;
	for (size_t i = 0; i < INDEX_CONFLICT_STAGES; i++)
		if (!cursor_take_until(&mode, in, '\0') || !mode.size ||
		    tree_mode_scan(&out->modes[i], mode) != mode.size)
			return false;
	for (size_t i = 0; i < INDEX_CONFLICT_STAGES; i++)
		if (out->modes[i] && !take_raw_id(&out->ids[i], in, hash))
			return false;
	return true;
}

static int parse_resolved(struct index *index, struct span in, struct vcs_error *err)
{
	int rc = 0;

	while (!rc && in.size) {
		struct index_resolved item = { 0 };

		if (!take_resolved(&item, &in, index->hash))
			return refuse_malformed(NAME_RESOLVED, err);
		rc = index_keep_path(&item.path, index, item.path, span_of(NULL, 0), err);
		if (!rc)
			rc = ARRAY_RESERVE(index->resolved, index->resolved_capacity,
					   index->resolved_count + 1, err);
		if (!rc)
			index->resolved[index->resolved_count++] = item;
	}
	return rc;
}

static bool take_count(uint32_t *out, struct span *in, const char *terminator)
{
	uint64_t count;

	if (!cursor_take_decimal(&count, in) || count > INT32_MAX)
		return false;
	*out = (uint32_t)count;
	return cursor_skip_prefix(in, terminator);
}

static bool take_tree(struct index_tree *out, struct span *in, const struct vcs_hash *hash)
{
	if (!cursor_take_until(&out->name, in, '\0'))
		return false;
	out->valid = !cursor_skip_prefix(in, "-");
	return take_count(&out->entry_count, in, " ") &&
	       take_count(&out->subtree_count, in, "\n") &&
	       (!out->valid || take_raw_id(&out->id, in, hash));
}

/* It is only a cache, so a malformed one is dropped, as in git. */
static int parse_trees(struct index *index, struct span in, struct vcs_error *err)
{
	struct index_tree tree = { 0 };
	uint64_t awaited = 1;
	int rc = 0;

	index->tree_count = 0;
	while (!rc && awaited && take_tree(&tree, &in, index->hash)) {
		awaited = awaited - 1 + tree.subtree_count;
		rc = index_keep_path(&tree.name, index, tree.name, span_of(NULL, 0), err);
		if (!rc)
			rc = ARRAY_RESERVE(index->trees, index->tree_capacity,
					   index->tree_count + 1, err);
		if (!rc)
			index->trees[index->tree_count++] = tree;
	}
	if (awaited || in.size)
		index->tree_count = 0;
	return rc;
}

static int parse_extension(struct index *index, struct index_link *link, struct span name,
			   struct span body, struct vcs_error *err)
{
	if (span_is(name, NAME_TREES))
		return parse_trees(index, body, err);
	if (span_is(name, NAME_RESOLVED))
		return parse_resolved(index, body, err);
	if (span_is(name, NAME_LINK)) {
		if (!take_raw_id(&link->shared, &body, index->hash))
			return refuse_malformed(NAME_LINK, err);
		link->bitmaps = body;
		return 0;
	}
	if (span_is(name, NAME_SPARSE)) {
		index->sparse = true;
		return 0;
	}
	/* A capital first letter marks what a reader may do without. */
	if (name.data[0] >= 'A' && name.data[0] <= 'Z')
		return 0;
	return error_set(err, VCS_EUNSUPPORTED, "it needs the unknown extension '%.*s'",
			 SPAN_ARG(name));
}

int index_parse_extensions(struct index *index, struct index_link *link, struct span in,
			   struct vcs_error *err)
{
	int rc = 0;

	while (!rc && in.size) {
		struct span name, body;
		uint32_t size;

		if (!cursor_take(&name, &in, NAME_SIZE) || !cursor_take_be32(&size, &in) ||
		    !cursor_take(&body, &in, size))
			return refuse_malformed("last", err);
		rc = parse_extension(index, link, name, body, err);
	}
	return rc;
}

static void append_trees(struct buffer *out, const struct index *index)
{
	for (size_t i = 0; i < index->tree_count; i++) {
		const struct index_tree *tree = &index->trees[i];

		buffer_append(out, tree->name.data, tree->name.size + 1);
		buffer_printf(out, "%" PRId64 " %" PRIu32 "\n",
			      tree->valid ? (int64_t)tree->entry_count : -1, tree->subtree_count);
		if (tree->valid)
			buffer_append(out, tree->id.bytes, index->hash->digest_size);
	}
}

static void append_resolved(struct buffer *out, const struct index *index)
{
	for (size_t i = 0; i < index->resolved_count; i++) {
		const struct index_resolved *item = &index->resolved[i];

		buffer_append(out, item->path.data, item->path.size + 1);
		for (size_t stage = 0; stage < INDEX_CONFLICT_STAGES; stage++)
			buffer_printf(out, "%" PRIo32 "%c", item->modes[stage], '\0');
		for (size_t stage = 0; stage < INDEX_CONFLICT_STAGES; stage++)
			if (item->modes[stage])
				buffer_append(out, item->ids[stage].bytes,
					      index->hash->digest_size);
	}
}

static void append_extension(struct buffer *out, const struct index *index, const char *name,
			     void (*append_body)(struct buffer *, const struct index *))
{
	size_t start;

	buffer_append(out, name, NAME_SIZE);
	buffer_extend(out, sizeof(uint32_t));
	start = out->size;
	if (append_body)
		append_body(out, index);
	if (!out->failed)
		store_be32(out->data + start - sizeof(uint32_t), (uint32_t)(out->size - start));
}

void index_append_extensions(struct buffer *out, const struct index *index)
{
	if (index->tree_count)
		append_extension(out, index, NAME_TREES, append_trees);
	if (index->resolved_count)
		append_extension(out, index, NAME_RESOLVED, append_resolved);
	if (index->sparse)
		append_extension(out, index, NAME_SPARSE, NULL);
}
