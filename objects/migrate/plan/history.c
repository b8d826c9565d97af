/*
 * Collects the gitlinks of a history, each with the URL that its commit's .gitmodules gives. Of the
 * trees it reads only the roots and those on the way to a submodule, and it stops at commits that
 * are converted already or that a lender's walk has met.
 */

#include "objects/migrate/plan/planner.h"

#include <stdlib.h>

#include "objects/bridge/wire/url.h"
#include "objects/convert/ref_choice.h"
#include "objects/convert/update/record.h"
#include "objects/format/fields.h"
#include "objects/migrate/plan/modules_file.h"
#include "objects/repo/gitmodules.h"
#include "objects/repo/shallow.h"
#include "objects/revision/object_walk.h"
#include "objects/revision/tree_walk.h"

/* The converted repositories whose history need not be read again. */
enum {
	OWN_COPY,
	LENDER_COPY,
	COPY_COUNT
};

struct scan {
	const struct folder_planner *planner;
	struct found_repo *found;
	struct vcs_repo *repo;
	const char *base_url;
	const struct map_table *own_table;
	struct vcs_repo *copies[COPY_COUNT];
	const struct map_table *tables[COPY_COUNT];
	struct odb_reader reader;
	struct buffer body;
	struct buffer key;
	struct tree_walk trees;
	struct oid_set entered;
	struct oid_set file_ids; /* the versions of .gitmodules */
	struct modules_file *files;
	size_t file_capacity;
	struct oid_set sources; /* numbered as what the repository wants, from @first_source */
	size_t first_source;
};

static bool is_converted(const struct scan *scan, const struct vcs_oid *id, bool or_named)
{
	struct map_pair pair;

	for (size_t i = 0; i < COPY_COUNT; i++) {
		const struct map_table *table = scan->tables[i];

		if (table && map_table_find(&pair, table, MAP_OTHER, id) &&
		    (or_named || !(pair.flags & MAP_ABSENT)))
			return true;
	}
	return or_named && scan->own_table && map_table_find(&pair, scan->own_table, MAP_OWN, id);
}

static int add_source(struct scan *scan, const char *url, const char *path, struct vcs_error *err)
{
	struct found_repo *repo = scan->found;
	int rc = ARRAY_RESERVE(repo->wanted, repo->wanted_capacity, repo->wanted_count + 1, err);
	struct wanted_commits *wanted;

	if (rc)
		return rc;
	wanted = &repo->wanted[repo->wanted_count++];
	*wanted = (struct wanted_commits){ .url = url ? url_resolve(url, scan->base_url) : NULL,
					   .path = path ? strdup(path) : NULL };
	return (url && !wanted->url) || (path && !wanted->path) ? error_no_memory(err) : 0;
}

static int want(struct scan *scan, const struct vcs_oid *id, const char *url, const char *path,
		struct vcs_error *err)
{
	struct vcs_oid key = text_key(span_of_string(url ? url : path ? path : ""));
	uint32_t number;
	bool added;
	int rc;

	if (oid_is_zero(id) || is_converted(scan, id, true))
		return 0;
	rc = oid_set_add(&number, &added, &scan->sources, &key, err);
	if (!rc && added)
		rc = add_source(scan, url, path, err);
	return rc ? rc :
		    oid_set_add(NULL, NULL, &scan->found->wanted[scan->first_source + number].ids,
				id, err);
}

/* One that is absent or too large names nothing, as does the zero @id. */
static int load_file(uint32_t *number, struct scan *scan, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	size_t count = scan->file_ids.list.count;
	struct object_info info;
	bool added;
	int rc = ARRAY_RESERVE(scan->files, scan->file_capacity, count + 1, err);

	if (!rc)
		rc = oid_set_add(number, &added, &scan->file_ids, id, err);
	if (rc || !added)
		return rc;
	scan->files[count] = (struct modules_file){ 0 };
	rc = oid_is_zero(id) ? VCS_ENOTFOUND : odb_read_info(&info, &scan->reader, id, err);
	if (rc || info.size > GITMODULES_MAX_SIZE)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	rc = odb_read(&scan->body, &info.type, &scan->reader, id, err);
	return rc ? rc : modules_file_parse(&scan->files[count], buffer_span(&scan->body), err);
}

/* A tree tells nothing new at the same path under the same .gitmodules. */
static int enter_once(struct scan *scan, uint32_t file, struct vcs_error *err)
{
	struct tree_walk *trees = &scan->trees;
	struct vcs_oid key;
	bool added;
	int rc;

	buffer_clear(&scan->key);
	buffer_append(&scan->key, &trees->id, sizeof(trees->id));
	buffer_append(&scan->key, &file, sizeof(file));
	buffer_append_span(&scan->key, buffer_span(&trees->path));
	key = text_key(buffer_span(&scan->key));
	rc = buffer_check(&scan->key, err);
	if (!rc)
		rc = oid_set_add(NULL, &added, &scan->entered, &key, err);
	return rc || !added ? rc : tree_walk_enter(trees, trees->id, err);
}

static int find_gitlinks(struct scan *scan, const struct vcs_oid *root, uint32_t number,
			 struct vcs_error *err)
{
	const struct modules_file *file = &scan->files[number];
	struct tree_walk *trees = &scan->trees;
	int rc;

	buffer_clear(&trees->path);
	rc = tree_walk_enter(trees, *root, err);
	while (!rc && !(rc = tree_walk_next(trees, err)) && trees->depth) {
		enum vcs_object_type type = tree_mode_type(trees->entry.mode);
		const char *path = buffer_string(&trees->path);

		if (type == VCS_OBJECT_COMMIT)
			rc = want(scan, &trees->id, modules_file_url(file, path), path, err);
		else if (type == VCS_OBJECT_TREE && modules_file_has_below(file, path))
			rc = enter_once(scan, number, err);
	}
	if (rc) {
		tree_walk_release(trees);
		*trees = (struct tree_walk){ .reader = &scan->reader };
	}
	return rc;
}

static int read_root(struct scan *scan, const struct vcs_oid *root, struct vcs_error *err)
{
	const struct vcs_hash *hash = scan->repo->hash;
	struct vcs_oid file = { { 0 } };
	enum vcs_object_type type;
	struct tree_entry entry;
	bool matters = false;
	uint32_t number;
	int rc = odb_read(&scan->body, &type, &scan->reader, root, err);
	struct span rest = buffer_span(&scan->body);

	while (!rc && cursor_take_tree_entry(&entry, &rest, hash->digest_size)) {
		matters |= entry.mode == MODE_GITLINK;
		if (span_is(entry.name, ".gitmodules")) {
			file = oid_from_raw(entry.id, hash);
			matters = true;
			break;
		}
	}
	if (rc || !matters)
		return rc;
	rc = load_file(&number, scan, &file, err);
	if (!rc)
		rc = find_gitlinks(scan, root, number, err);
	/* The conversion takes some trees that this walk does not, and is the judge of them. */
	return rc == VCS_ECORRUPT ? 0 : rc;
}

static bool lender_has_walked(const struct scan *scan, const struct vcs_oid *id)
{
	const struct numbers *lenders = &scan->found->lenders;

	for (size_t i = 0; i < lenders->count; i++)
		if (oid_set_contains(&scan->planner->repos[lenders->items[i]].walked, id))
			return true;
	return false;
}

static int visit(void *context, bool *follow, const struct object_link *link, struct vcs_error *err)
{
	struct scan *scan = context;
	int rc;

	*follow = link->kind != LINK_ENTRY && !is_converted(scan, &link->id, false) &&
		  !lender_has_walked(scan, &link->id);
	if (!*follow || link->kind != LINK_TREE)
		return 0;
	*follow = false;
	rc = read_root(scan, &link->id, err);
	return rc == VCS_ENOTFOUND && scan->repo->partial_clone ? 0 : rc;
}

static int want_parents(struct scan *scan, const struct vcs_oid *commit, struct vcs_error *err)
{
	const struct config_entry *origin = config_find(scan->repo->config, "remote.origin.url");
	struct commit_fields fields;
	enum vcs_object_type type;
	struct vcs_oid parent;
	int rc = odb_read(&scan->body, &type, &scan->reader, commit, err);

	if (!rc)
		rc = commit_parse(&fields, buffer_span(&scan->body), scan->repo->hash, err);
	while (!rc && cursor_take_parent(&parent, &fields.parents, scan->repo->hash))
		rc = want(scan, &parent, origin ? origin->value : NULL, NULL, err);
	return rc;
}

/* As in an update, the filters that the copy remembers apply unless there are new ones. */
static int choose_refs(struct ref_list *out, const struct scan *scan, struct vcs_error *err)
{
	struct convert_options options = *scan->planner->options;
	struct update_record record = { 0 };
	struct convert_report report = { 0 };
	int rc = 0;

	if (scan->tables[OWN_COPY] && !refs_are_filtered(&options) && !options.all_refs) {
		rc = update_record_read(&record, scan->copies[OWN_COPY], scan->repo->hash, err);
		options.refs = record.includes;
		options.excludes = record.excludes;
	}
	if (!rc)
		rc = refs_choose(out, NULL, &report, scan->repo, &options, err);
	convert_report_release(&report);
	update_record_release(&record);
	return rc;
}

static int walk_history(struct scan *scan, struct object_walk *walk, struct vcs_error *err)
{
	struct oid_set shallow = { 0 };
	struct ref_list refs = { 0 };
	int rc = choose_refs(&refs, scan, err);

	if (!rc)
		rc = shallow_read(&shallow, scan->repo, err);
	walk->shallow = &shallow;
	for (size_t i = 0; !rc && i < refs.count; i++)
		if (!oid_is_zero(&refs.refs[i].id))
			rc = object_walk_want(walk, &refs.refs[i].id, err);
	while (!rc && !object_walk_is_done(walk))
		rc = object_walk_step(walk, err);
	for (size_t i = 0; !rc && i < shallow.list.count; i++)
		if (oid_set_contains(&walk->seen, &shallow.list.ids[i]))
			rc = want_parents(scan, &shallow.list.ids[i], err);
	walk->shallow = NULL;
	oid_set_release(&shallow);
	ref_list_release(&refs);
	if (rc == VCS_ENOTFOUND || rc == VCS_ECORRUPT)
		error_prepend(err, "its history is damaged, as `vcs fsck` will show");
	return rc;
}

/* What cannot be read only costs time here; the conversion reports it. */
static int open_copy(struct scan *scan, size_t which, const struct planned_repo *of,
		     struct vcs_error *err)
{
	const char *new_dir = scan->planner->plan->new_dir;
	const struct map_set *maps;
	struct path path;
	int rc;

	if (!of->converted)
		return 0;
	rc = new_dir ? path_join(&path, new_dir, of->name, NULL) :
		       path_format(&path, NULL, "%s", of->path);
	if (!rc)
		rc = repo_open(&scan->copies[which], path.text, NULL);
	if (!rc)
		rc = repo_maps(&maps, scan->copies[which], NULL);
	if (!rc)
		scan->tables[which] = map_set_find(maps, scan->repo->hash);
	return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
}

static int open_tables(struct scan *scan, struct vcs_error *err)
{
	const struct folder_planner *planner = scan->planner;
	const struct planned_repo *planned = &scan->found->planned;
	const struct map_set *own;
	int rc = repo_maps(&own, scan->repo, NULL);

	scan->own_table = rc ? NULL : map_set_find(own, planner->options->hash);
	rc = rc == VCS_ENOMEM ? error_no_memory(err) : open_copy(scan, OWN_COPY, planned, err);
	if (!rc && planned->lender != PLAN_NONE)
		rc = open_copy(scan, LENDER_COPY, &planner->repos[planned->lender].planned, err);
	return rc;
}

static void scan_release(struct scan *scan)
{
	for (size_t i = 0; i < COPY_COUNT; i++)
		repo_free(scan->copies[i]);
	for (size_t i = 0; i < scan->file_ids.list.count; i++)
		modules_file_release(&scan->files[i]);
	free(scan->files);
	oid_set_release(&scan->file_ids);
	oid_set_release(&scan->entered);
	oid_set_release(&scan->sources);
	tree_walk_release(&scan->trees);
	buffer_release(&scan->body);
	buffer_release(&scan->key);
	odb_reader_release(&scan->reader);
}

int planner_read_history(struct found_repo *found, struct vcs_repo *repo,
			 const struct folder_planner *planner, struct vcs_error *err)
{
	const struct config_entry *origin = config_find(repo->config, "remote.origin.url");
	struct scan scan = {
		planner,
		found,
		repo,
		.base_url = origin && origin->value ? origin->value : found->planned.path,
		.reader.odb = repo->odb,
		.trees.reader = &scan.reader,
		.first_source = found->wanted_count,
	};
	struct object_walk walk = { &scan.reader, .visit = visit, .context = &scan };
	int rc = open_tables(&scan, err);

	if (!rc)
		rc = walk_history(&scan, &walk, err);
	if (!rc && found->lends && !strcmp(repo->git_dir, found->git_dir)) {
		found->walked = walk.seen;
		walk.seen = (struct oid_set){ 0 };
	}
	object_walk_release(&walk);
	scan_release(&scan);
	return rc;
}
