#include "cli/support/tree_listing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/support/output.h"
#include "lib/quote.h"
#include "objects/format/tree.h"

/* Twice git's core.maxTreeDepth; it also ends a circle that damage has made. */
#define MAX_DEPTH 4096

struct level {
	struct vcs_oid id;
	struct buffer body;
	struct span rest;
	size_t path_size;
};

struct lister {
	const struct tree_listing *listing;
	struct view *view;
	bool ascii_only;
	struct buffer path;
	struct buffer name;
	struct buffer line;
	struct level *levels;
	size_t depth;
	size_t capacity;
};

/* Git lists only the five modes that it writes, whatever the tree says. */
static uint32_t canonical_mode(uint32_t mode)
{
	uint32_t kind = mode & MODE_TYPE_MASK;

	if (kind == (MODE_FILE & MODE_TYPE_MASK))
		return mode & 0100 ? MODE_EXECUTABLE : MODE_FILE;
	return kind == MODE_TREE || kind == MODE_SYMLINK ? kind : MODE_GITLINK;
}

static int enter(struct lister *lister, const struct vcs_oid *id, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(lister->levels, lister->capacity, lister->depth + 1, err);
	const struct vcs_hash *hash = lister->view->repo->hash;
	enum vcs_object_type type;
	struct level *level;

	if (!rc && lister->depth == MAX_DEPTH)
		rc = error_set(err, VCS_ELIMIT, "tree %s lies more than %d deep",
			       oid_hex(id, hash).text, MAX_DEPTH);
	if (rc)
		return rc;
	level = &lister->levels[lister->depth++];
	*level = (struct level){ .id = *id, .path_size = lister->path.size };
	rc = odb_read(&level->body, &type, &lister->view->parser.reader, id, err);
	if (!rc && type != VCS_OBJECT_TREE)
		rc = error_set(err, VCS_ECORRUPT, "%s is no tree; run 'vcs fsck'",
			       oid_hex(id, hash).text);
	level->rest = buffer_span(&level->body);
	return rc;
}

static int append_details(struct lister *lister, const struct tree_entry *entry,
			  struct vcs_error *err)
{
	struct view *view = lister->view;
	enum vcs_object_type type = tree_mode_type(entry->mode);
	struct vcs_oid id = oid_from_raw(entry->id, view->repo->hash), shown = id;
	struct object_info info;
	int rc = oid_is_zero(&id) ? 0 : view_id(&shown, view, &id, err);

	buffer_printf(&lister->line, "%06" PRIo32 " %s %s", canonical_mode(entry->mode),
		      object_type_name(type), oid_hex(&shown, view->hash).text);
	if (!rc && lister->listing->with_sizes && type == VCS_OBJECT_BLOB) {
		rc = odb_read_info(&info, &view->parser.reader, &id, err);
		if (!rc)
			buffer_printf(&lister->line, " %7" PRIu64, info.size);
	} else if (lister->listing->with_sizes) {
		buffer_printf(&lister->line, " %7s", "-");
	}
	buffer_append_byte(&lister->line, '\t');
	return rc;
}

static int print_entry(struct lister *lister, const struct tree_entry *entry, struct vcs_error *err)
{
	const struct tree_listing *listing = lister->listing;
	int rc = listing->only_names ? 0 : append_details(lister, entry, err);

	buffer_clear(&lister->name);
	path_append_relative(&lister->name, buffer_string(&lister->path),
			     listing->prefix ? listing->prefix : "");
	if (listing->nul_ended)
		buffer_append_span(&lister->line, buffer_span(&lister->name));
	else
		quote_path(&lister->line, buffer_span(&lister->name), lister->ascii_only);
	buffer_append_byte(&lister->line, listing->nul_ended ? '\0' : '\n');
	if (!rc)
		rc = buffer_check(&lister->name, err);
	return rc ? rc : output_buffer(&lister->line, err);
}

static bool lies_below(const char *path, const char *dir)
{
	return !*dir || (string_starts_with(path, dir) && path[strlen(dir)] == '/');
}

static bool means_contents(const char *typed)
{
	const char *slash = strrchr(typed, '/'), *last = slash ? slash + 1 : typed;

	return !*last || !strcmp(last, ".") || !strcmp(last, "..");
}

/* *@leads_on is set if something that is asked for lies below @path. */
static bool is_asked_for(bool *leads_on, const struct pathspec *paths, const char *path,
			 enum vcs_object_type type)
{
	bool asked = !paths->count;

	*leads_on = false;
	for (size_t i = 0; i < paths->count; i++) {
		const struct pathspec_item *item = &paths->items[i];
		bool same = !strcmp(item->path, path), contents = means_contents(item->typed);

		if (type == VCS_OBJECT_TREE && (lies_below(item->path, path) || (same && contents)))
			*leads_on = true;
		asked = asked || lies_below(path, item->path) ||
			(same && (!contents || type != VCS_OBJECT_BLOB));
	}
	return asked || *leads_on;
}

static int visit(struct lister *lister, const struct tree_entry *entry, struct vcs_error *err)
{
	const struct tree_listing *listing = lister->listing;
	struct vcs_oid id = oid_from_raw(entry->id, lister->view->repo->hash);
	enum vcs_object_type type = tree_mode_type(entry->mode);
	bool enters;
	int rc = 0;

	buffer_append_span(&lister->path, entry->name);
	if (lister->path.failed ||
	    !is_asked_for(&enters, &listing->paths, buffer_string(&lister->path), type))
		return buffer_check(&lister->path, err);
	enters = enters || (listing->recursive && type == VCS_OBJECT_TREE);
	if (enters ? listing->with_trees : !listing->only_trees || type != VCS_OBJECT_BLOB)
		rc = print_entry(lister, entry, err);
	buffer_append_byte(&lister->path, '/');
	return rc || !enters ? rc : enter(lister, &id, err);
}

int tree_listing_print(const struct tree_listing *listing, struct view *view,
		       const struct vcs_oid *tree, struct vcs_error *err)
{
	struct lister lister = { .listing = listing, .view = view, .ascii_only = true };
	const struct vcs_hash *hash = view->repo->hash;
	int rc = config_get_bool(&lister.ascii_only, view->repo->config, "core.quotePath", err);

	if (!rc)
		rc = enter(&lister, tree, err);
	while (lister.depth) {
		struct level *level = &lister.levels[lister.depth - 1];
		struct tree_entry entry;

		lister.path.size = level->path_size;
		if (!rc && cursor_take_tree_entry(&entry, &level->rest, hash->digest_size)) {
			rc = visit(&lister, &entry, err);
			continue;
		}
		if (!rc && level->rest.size)
			rc = error_set(err, VCS_ECORRUPT,
				       "tree %s has a malformed entry; run 'vcs fsck'",
				       oid_hex(&level->id, hash).text);
		buffer_release(&level->body);
		lister.depth--;
	}
	free(lister.levels);
	buffer_release(&lister.path);
	buffer_release(&lister.name);
	buffer_release(&lister.line);
	return rc;
}
