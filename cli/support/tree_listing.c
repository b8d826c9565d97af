#include "cli/support/tree_listing.h"

#include <inttypes.h>

#include "cli/support/output.h"
#include "lib/quote.h"
#include "objects/revision/tree_walk.h"

/* Twice git's core.maxTreeDepth; it also ends a circle that damage has made. */
#define MAX_DEPTH 4096

struct lister {
	const struct tree_listing *listing;
	struct view *view;
	bool ascii_only;
	struct tree_walk walk;
	struct buffer name;
	struct buffer line;
};

static int append_details(struct lister *lister, const struct tree_entry *entry,
			  struct vcs_error *err)
{
	struct view *view = lister->view;
	enum vcs_object_type type = tree_mode_type(entry->mode);
	struct vcs_oid id = oid_from_raw(entry->id, view->repo->hash), shown = id;
	struct object_info info;
	int rc = oid_is_zero(&id) ? 0 : view_id(&shown, view, &id, err);

	buffer_printf(&lister->line, "%06" PRIo32 " %s %s", tree_mode_canonical(entry->mode),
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
	path_append_relative(&lister->name, buffer_string(&lister->walk.path),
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

static int visit(struct lister *lister, struct vcs_error *err)
{
	const struct tree_listing *listing = lister->listing;
	struct tree_walk *walk = &lister->walk;
	enum vcs_object_type type = tree_mode_type(walk->entry.mode);
	bool enters;
	int rc = 0;

	if (!is_asked_for(&enters, &listing->paths, buffer_string(&walk->path), type))
		return 0;
	enters = enters || (listing->recursive && type == VCS_OBJECT_TREE);
	if (enters ? listing->with_trees : !listing->only_trees || type != VCS_OBJECT_BLOB)
		rc = print_entry(lister, &walk->entry, err);
	if (!rc && enters && walk->depth == MAX_DEPTH)
		rc = error_set(err, VCS_ELIMIT, "tree %s lies more than %d deep",
			       oid_hex(&walk->id, lister->view->repo->hash).text, MAX_DEPTH);
	return rc || !enters ? rc : tree_walk_enter(walk, walk->id, err);
}

int tree_listing_print(const struct tree_listing *listing, struct view *view,
		       const struct vcs_oid *tree, struct vcs_error *err)
{
	struct lister lister = { listing, view, true, .walk.reader = &view->parser.reader };
	int rc = config_get_bool(&lister.ascii_only, view->repo->config, "core.quotePath", err);

	if (!rc)
		rc = tree_walk_enter(&lister.walk, *tree, err);
	while (!rc && !(rc = tree_walk_next(&lister.walk, err)) && lister.walk.depth)
		rc = visit(&lister, err);
	tree_walk_release(&lister.walk);
	buffer_release(&lister.name);
	buffer_release(&lister.line);
	return rc;
}
