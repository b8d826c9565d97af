#include <stdlib.h>
#include <strings.h>

#include "objects/worktree/status/steps.h"

#define DEFAULT_RENAME_LIMIT 1000

static bool value_is(const struct config_entry *entry, const char *word)
{
	return entry && entry->value && !strcasecmp(entry->value, word);
}

static int read_untracked_mode(enum untracked_mode *out, const struct config *config,
			       struct vcs_error *err)
{
	const struct config_entry *entry = config_find(config, "status.showUntrackedFiles");
	bool shows = true;
	int rc = !entry || value_is(entry, "all") || value_is(entry, "normal") ?
			 0 :
			 config_entry_bool(&shows, entry, err);

	*out = value_is(entry, "all") ? UNTRACKED_ALL : UNTRACKED_NORMAL;
	if (!shows)
		*out = UNTRACKED_NO;
	return rc;
}

static int read_rename_mode(enum rename_mode *out, const struct config *config,
			    struct vcs_error *err)
{
	const struct config_entry *entry = config_find(config, "status.renames");
	bool finds = true;
	int rc;

	if (!entry)
		entry = config_find(config, "diff.renames");
	*out = RENAMES_AND_COPIES;
	if (value_is(entry, "copies") || value_is(entry, "copy"))
		return 0;
	rc = entry ? config_entry_bool(&finds, entry, err) : 0;
	*out = finds ? RENAMES_FIND : RENAMES_NO;
	return rc;
}

int status_options_read(struct status_options *out, const struct vcs_repo *repo,
			struct vcs_error *err)
{
	int rc = read_untracked_mode(&out->untracked, repo->config, err);

	out->rename_limit = DEFAULT_RENAME_LIMIT;
	if (!rc)
		rc = read_rename_mode(&out->renames, repo->config, err);
	if (!rc)
		rc = config_get_int(&out->rename_limit, repo->config, "diff.renameLimit", err);
	if (!rc)
		rc = config_get_int(&out->rename_limit, repo->config, "status.renameLimit", err);
	return rc;
}

/*
 * The lock is taken only now, so that a status seldom makes another command fail. That one may have
 * changed the index meanwhile, so it is read again.
 */
static int save_stat_data(const struct worktree *seen)
{
	struct worktree tree = { 0 };
	int rc = worktree_open(&tree, seen->repo, true, seen->threads, NULL);

	for (size_t i = 0; !rc && i < MIN_OF(tree.index.count, seen->index.count); i++) {
		const struct index_entry *fresh = &seen->index.entries[i];
		struct index_entry *entry = &tree.index.entries[i];

		if (fresh->flags == (entry->flags | INDEX_UP_TO_DATE) &&
		    fresh->mode == entry->mode && oid_equal(&fresh->id, &entry->id) &&
		    !index_entry_compare(fresh, entry)) {
			entry->stat = fresh->stat;
			entry->flags = fresh->flags;
			tree.refreshed = true;
		}
	}
	if (tree.refreshed)
		rc = worktree_save_index(&tree, NULL);
	worktree_release(&tree);
	return rc;
}

void status_refresh_index(const struct status *status)
{
	bool may_lock = true;

	if (status->tree.refreshed && !config_env_bool(&may_lock, "GIT_OPTIONAL_LOCKS", NULL) &&
	    may_lock)
		save_stat_data(&status->tree);
}

static void drop_empty_changes(struct status *status)
{
	size_t kept = 0;

	for (size_t i = 0; i < status->count; i++)
		if (!change_is_empty(&status->changes[i]))
			status->changes[kept++] = status->changes[i];
	status->count = kept;
}

int status_collect(struct status *out, struct vcs_repo *repo, const struct status_options *options,
		   struct vcs_error *err)
{
	int rc = worktree_open(&out->tree, repo, false, 0, err);

	if (!rc)
		rc = status_find_changes(out, options, err);
	if (!rc)
		rc = status_look_into_submodules(out, options, err);
	if (!rc && options->renames != RENAMES_NO)
		rc = status_find_renames(out, SIDE_STAGED, options, err);
	if (!rc && options->renames != RENAMES_NO)
		rc = status_find_renames(out, SIDE_UNSTAGED, options, err);
	drop_empty_changes(out);
	return rc;
}

void status_release(struct status *status)
{
	worktree_release(&status->tree);
	index_release(&status->head);
	free(status->changes);
	string_list_release(&status->untracked);
	string_list_release(&status->unreadable);
	*status = (struct status){ 0 };
}
