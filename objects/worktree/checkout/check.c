/* What is checked before a checkout changes anything. */

#include <fcntl.h>
#include <stdlib.h>

#include "objects/format/syntax/reserved.h"
#include "objects/repo/precompose.h"
#include "objects/worktree/attributes.h"
#include "objects/worktree/checkout/plan.h"
#include "objects/worktree/pattern.h"

/* Whether the file at @path is one that the plan removes, under a name in another case. */
static bool goes_as_twin(const struct plan *plan, struct span path)
{
	const struct span *twin = caseless_find_twin(&plan->tracked, path);
	const struct change *change = twin ? plan_find(plan, *twin) : NULL;
	struct stat own, other;
	struct path name;

	return change && !change->index_only && !path_format(&name, NULL, "%.*s", SPAN_ARG(path)) &&
	       !fstatat(plan->tree.top_fd, name.text, &own, AT_SYMLINK_NOFOLLOW) &&
	       !fstatat(plan->tree.top_fd, entry_path(&change->entry), &other,
			AT_SYMLINK_NOFOLLOW) &&
	       own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

static int note_file(struct plan *plan, struct span path, struct vcs_error *err)
{
	/* What is tracked and in the way has been planned for, or refused, already. */
	if (index_find(&plan->tree.index, path))
		return 0;
	return string_list_adopt(plan->force || goes_as_twin(plan, path) ? &plan->doomed_files :
									   &plan->report->untracked,
				 string_from_span(path), err);
}

static int survey_name(struct plan *plan, struct walker *walker, const char *dir, const char *name,
		       struct vcs_error *err)
{
	struct place place;
	struct stat info;
	struct path path;
	int rc = path_join(&path, dir, name, err);

	if (!rc && reserved_names(span_of_string(name)) & RESERVED_GIT)
		rc = error_set(err, VCS_ECONFLICT,
			       "the repository in %s is in the way of a file; move it elsewhere",
			       dir);
	if (!rc)
		rc = walker_stat(&info, &place, walker, path.text, err);
	if (rc)
		return rc;
	if (S_ISDIR(info.st_mode))
		return string_list_add(&plan->doomed_dirs, path.text, err);
	return note_file(plan, span_of_string(path.text), err);
}

/* Goes through a directory that has to make way for a file. */
static int survey_directory(struct plan *plan, struct walker *walker, const char *top,
			    struct vcs_error *err)
{
	struct string_list *dirs = &plan->doomed_dirs, names = { 0 };
	size_t next = dirs->count;
	struct path full;
	int rc = string_list_add(dirs, top, err);

	if (!rc && holds_current_dir(plan->tree.repo, top))
		rc = error_set(err, VCS_ECONFLICT,
			       "%s is to become a file, but holds the current directory; leave it",
			       top);
	for (; !rc && next < dirs->count; next++) {
		rc = path_join(&full, plan->tree.repo->work_tree, dirs->items[next], err);
		if (!rc)
			rc = dir_list(&names, full.text, err);
		if (!rc)
			rc = precompose_all(&names, plan->tree.repo->config, err);
		for (size_t i = 0; !rc && i < names.count; i++)
			rc = survey_name(plan, walker, dirs->items[next], names.items[i], err);
	}
	string_list_release(&names);
	return rc;
}

static int survey_change(struct plan *plan, struct walker *walker, const struct change *change,
			 struct vcs_error *err)
{
	const struct index_entry *entry = &change->entry;
	struct place place;
	struct stat info;
	int rc = walker_stat(&info, &place, walker, entry_path(entry), err);

	if (rc || !change_writes(change))
		return rc;
	if (place.blocker.size)
		return note_file(plan, place.blocker, err);
	if (!S_ISDIR(info.st_mode))
		return info.st_mode ? note_file(plan, entry->path, err) : 0;
	if (entry->mode == MODE_GITLINK)
		return 0;
	return survey_directory(plan, walker, entry_path(entry), err);
}

static void sort_and_drop_repeats(struct string_list *list)
{
	size_t kept = 0;

	string_list_sort(list);
	for (size_t i = 0; i < list->count; i++) {
		if (kept && !strcmp(list->items[kept - 1], list->items[i]))
			free(list->items[i]);
		else
			list->items[kept++] = list->items[i];
	}
	list->count = kept;
}

/* Finds what stands where files are to go. Ignored files count too. */
static int check_obstacles(struct plan *plan, struct vcs_error *err)
{
	struct checkout_report *report = plan->report;
	struct walker walker = { .fence = &plan->fence };
	int rc = worktree_caseless_paths(&plan->tracked, &plan->tree, err);

	for (size_t i = 0; !rc && i < plan->count; i++)
		rc = survey_change(plan, &walker, &plan->changes[i], err);
	caseless_release(&plan->tracked);
	walker_release(&walker);
	sort_and_drop_repeats(&report->changed);
	sort_and_drop_repeats(&report->untracked);
	if (!rc && (report->changed.count || report->untracked.count))
		rc = error_set(
			err, VCS_ECONFLICT,
			"nothing was changed; commit or move those files, or discard them with -f");
	return rc;
}

/* Under core.ignoreCase, no file is written where the new index has another. */
static int check_clashes(const struct plan *plan, struct vcs_error *err)
{
	const struct index *index = &plan->tree.index;
	struct caseless_set paths = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < index->count; i++)
		if (!(index->entries[i].flags & INDEX_SKIP_WORKTREE) &&
		    !plan_find(plan, index->entries[i].path))
			rc = caseless_add(&paths, index->entries[i].path, err);
	for (size_t i = 0; !rc && i < plan->count; i++)
		if (change_writes(&plan->changes[i]))
			rc = caseless_add(&paths, plan->changes[i].entry.path, err);
	caseless_sort(&paths);
	for (size_t i = 0; !rc && i < plan->count; i++)
		if (change_writes(&plan->changes[i]))
			rc = worktree_check_clash(&paths, plan->changes[i].entry.path, err);
	caseless_release(&paths);
	return rc;
}

struct blob_checker {
	const struct plan *plan;
	struct odb_reader reader;
	struct attributes *attributes;
	struct buffer contents;
};

/* As in git: the file that the index is going to have, or else an untracked one. */
static int read_attribute_file(struct buffer *out, void *context, const char *path,
			       struct vcs_error *err)
{
	struct blob_checker *checker = context;
	const struct worktree *tree = &checker->plan->tree;
	const struct change *change = plan_find(checker->plan, span_of_string(path));
	const struct index_entry *entry =
		change ? &change->entry : index_find(&tree->index, span_of_string(path));
	enum vcs_object_type type;
	struct path full;
	int rc;

	buffer_clear(out);
	if (!entry || entry->stage || entry->flags & INDEX_INTENT_TO_ADD) {
		rc = path_join(&full, tree->repo->work_tree, path, err);
		return rc ? rc : pattern_file_read(out, full.text, true, err);
	}
	if (entry->mode != MODE_FILE && entry->mode != MODE_EXECUTABLE)
		return 0;
	return odb_read(out, &type, &checker->reader, &entry->id, err);
}

static int check_link(struct blob_checker *checker, const struct index_entry *entry,
		      struct object_info info, struct vcs_error *err)
{
	if (info.size && info.size < PATH_MAX) {
		int rc =
			odb_read(&checker->contents, &info.type, &checker->reader, &entry->id, err);

		if (rc || !memchr(checker->contents.data, '\0', checker->contents.size))
			return rc;
	}
	return error_set(err, VCS_ECORRUPT,
			 "%s: the target of this link is empty, too long or holds a NUL",
			 entry_path(entry));
}

/* The contents are read only where a conversion may depend on them. */
static int check_attributes(struct blob_checker *checker, const struct index_entry *entry,
			    struct object_info info, struct vcs_error *err)
{
	struct span contents;
	int rc = attributes_check(checker->attributes, entry_path(entry), TO_WORK_TREE, NULL, err);

	if (rc != VCS_EUNSUPPORTED || info.size > OBJECT_STREAM_SIZE)
		return rc;
	rc = odb_read(&checker->contents, &info.type, &checker->reader, &entry->id, err);
	contents = buffer_span(&checker->contents);
	return rc ? rc :
		    attributes_check(checker->attributes, entry_path(entry), TO_WORK_TREE,
				     &contents, err);
}

static int check_blob(struct blob_checker *checker, const struct index_entry *entry,
		      struct vcs_error *err)
{
	const struct worktree *tree = &checker->plan->tree;
	struct object_info info;
	int rc = odb_read_info(&info, &checker->reader, &entry->id, err);

	if (rc)
		return error_wrap(err, rc, "cannot check out %s", entry_path(entry));
	if (info.type != VCS_OBJECT_BLOB)
		return error_set(err, VCS_ECORRUPT, "cannot check out %s: %s is a %s, not a blob",
				 entry_path(entry), oid_hex(&entry->id, tree->repo->hash).text,
				 object_type_name(info.type));
	if (entry->mode == MODE_SYMLINK)
		return check_link(checker, entry, info, err);
	return check_attributes(checker, entry, info, err);
}

/* Checks that every blob is there, and can be written without conversion. */
static int check_blobs(const struct plan *plan, struct vcs_error *err)
{
	struct blob_checker checker = { plan, .reader.odb = plan->tree.repo->odb };
	int rc = attributes_open(&checker.attributes, plan->tree.repo, read_attribute_file,
				 &checker, err);

	for (size_t i = 0; !rc && i < plan->count; i++)
		if (change_writes(&plan->changes[i]) && plan->changes[i].entry.mode != MODE_GITLINK)
			rc = check_blob(&checker, &plan->changes[i].entry, err);
	attributes_free(checker.attributes);
	odb_reader_release(&checker.reader);
	buffer_release(&checker.contents);
	return rc;
}

int plan_check(struct plan *plan, struct vcs_error *err)
{
	int rc = plan_check_paths(plan, err);

	if (!rc && plan->tree.ignores_case)
		rc = check_clashes(plan, err);
	if (!rc)
		rc = check_obstacles(plan, err);
	return rc ? rc : check_blobs(plan, err);
}
