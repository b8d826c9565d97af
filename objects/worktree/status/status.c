#include "objects/worktree/status/status.h"

#include <stdlib.h>
#include <strings.h>

#include "objects/repo/refs/refs.h"
#include "objects/revision/revision.h"
#include "objects/revision/tree_entries.h"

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

/* Sets *@head to the entries of HEAD. Those are the index's own if its cached tree says so. */
static int read_head(const struct index **head, struct status *status, struct vcs_error *err)
{
	const struct index *index = &status->tree.index;
	struct revision_parser parser = { .repo = status->tree.repo };
	struct vcs_oid id;
	int rc = refs_resolve(&id, parser.repo, "HEAD", err);

	*head = &status->head;
	status->unborn = rc == VCS_ENOTFOUND;
	if (rc)
		return status->unborn ? 0 : rc;
	rc = revision_peel(&id, &parser, VCS_OBJECT_TREE, err);
	if (!rc && index->tree_count && index->trees->valid &&
	    index->trees->entry_count == index->count && oid_equal(&index->trees->id, &id))
		*head = index;
	else if (!rc)
		rc = tree_entries_read(&status->head, parser.repo, &id, err);
	revision_parser_release(&parser);
	return rc ? error_wrap(err, rc, "HEAD") : 0;
}

static char staged_code(const struct index_entry *head, const struct index_entry *entry)
{
	if (!entry || entry->flags & INDEX_INTENT_TO_ADD)
		return head ? 'D' : ' ';
	if (!head)
		return 'A';
	if ((head->mode ^ entry->mode) & MODE_TYPE_MASK)
		return 'T';
	return head->mode == entry->mode && oid_equal(&head->id, &entry->id) ? ' ' : 'M';
}

static char unstaged_code(const struct index_entry *entry, enum file_state state)
{
	static const char codes[] = { [FILE_CLEAN] = ' ',
				      [FILE_MODIFIED] = 'M',
				      [FILE_TYPE_CHANGED] = 'T',
				      [FILE_DELETED] = 'D' };

	if (entry->flags & INDEX_INTENT_TO_ADD && state != FILE_DELETED && state != FILE_CLEAN)
		return 'A';
	return codes[state];
}

/* Takes the entries of one path from position *@at on. */
static void take_entries(struct status_change *change, size_t *at, const struct index *index,
			 const uint8_t *states)
{
	/* By which of base (1), ours (2) and theirs (4) there are. */
	static const char conflict_codes[][3] = { "", "DD", "AU", "UD", "UA", "DU", "AA", "UU" };
	unsigned stages = 0;

	change->entry = &index->entries[*at];
	change->codes[SIDE_STAGED] = staged_code(change->head, change->entry);
	change->codes[SIDE_UNSTAGED] = unstaged_code(change->entry, states[*at]);
	for (; *at < index->count && span_equal(index->entries[*at].path, change->entry->path);
	     ++*at)
		stages |= 1U << index->entries[*at].stage >> 1;
	change->in_conflict = stages;
	if (stages)
		memcpy(change->codes, conflict_codes[stages], SIDE_COUNT);
}

/* Whether it is a submodule in the index, whose directory is a repository. */
static bool is_submodule(const struct status *status, const struct status_change *change)
{
	return change->entry && change->entry->mode == MODE_GITLINK && !change->in_conflict &&
	       !(change->entry->flags & (INDEX_SKIP_WORKTREE | INDEX_ASSUME_VALID)) &&
	       strchr(" M", change->codes[SIDE_UNSTAGED]) &&
	       worktree_is_repository(&status->tree, change->path);
}

static bool change_is_empty(const struct status_change *change)
{
	return change->codes[SIDE_STAGED] == ' ' && change->codes[SIDE_UNSTAGED] == ' ';
}

/* Walks HEAD and the index side by side. */
static int list_changes(struct status *status, const struct index *head, const uint8_t *states,
			const struct pathspec *pathspec, struct vcs_error *err)
{
	const struct index *index = &status->tree.index;
	int rc = 0;

	for (size_t old = 0, at = 0; !rc && (old < head->count || at < index->count);) {
		struct status_change change = { .codes = { 'D', ' ' } };
		int order = (old == head->count) - (at == index->count);

		if (!order)
			order = strcmp((const char *)head->entries[old].path.data,
				       (const char *)index->entries[at].path.data);
		change.path = (const char *)(order < 0 ? &head->entries[old] : &index->entries[at])
				      ->path.data;
		if (order <= 0)
			change.head = &head->entries[old++];
		if (order >= 0)
			take_entries(&change, &at, index, states);
		if ((change_is_empty(&change) && !is_submodule(status, &change)) ||
		    !pathspec_matches(pathspec, change.path))
			continue;
		rc = ARRAY_RESERVE(status->changes, status->capacity, status->count + 1, err);
		if (!rc)
			status->changes[status->count++] = change;
	}
	return rc;
}

/* A submodule that is checked out gets a change even if its HEAD is right. */
static int find_changes(struct status *status, const struct status_options *options,
			struct vcs_error *err)
{
	const struct untracked_options untracked = {
		.pathspec = options->pathspec,
		.whole_directories = options->untracked == UNTRACKED_NORMAL,
		.unreadable = &status->unreadable,
	};
	const struct index *head;
	uint8_t *states = NULL;
	int rc = read_head(&head, status, err);

	if (!rc)
		rc = worktree_compare(&states, &status->tree, options->pathspec, err);
	if (!rc)
		rc = list_changes(status, head, states, options->pathspec, err);
	if (!rc && options->untracked != UNTRACKED_NO)
		rc = worktree_untracked(&status->untracked, NULL, &status->tree, &untracked, err);
	free(states);
	return rc;
}

#define ANY_CHANGE (SUBMODULE_NEW_COMMITS | SUBMODULE_MODIFIED | SUBMODULE_UNTRACKED)

/* The "ignore" setting of the submodule at @path, from the config or else from .gitmodules. */
static int find_setting(const char **out, const struct config *modules, const struct config *config,
			const char *path, struct vcs_error *err)
{
	int rc = config_get_string(out, config, "diff.ignoreSubmodules", err);

	for (size_t i = 0; !rc && modules && i < modules->count; i++) {
		const struct config_entry *entry = &modules->entries[i];
		struct path key;

		if (!entry->value || strcmp(entry->value, path) != 0 ||
		    !string_starts_with(entry->key, "submodule.") ||
		    !string_ends_with(entry->key, ".path"))
			continue;
		rc = path_format(&key, err, "%.*s.ignore",
				 (int)(strlen(entry->key) - strlen(".path")), entry->key);
		if (!rc)
			rc = config_get_string(out, modules, key.text, err);
		if (!rc)
			rc = config_get_string(out, config, key.text, err);
	}
	return rc;
}

/* As in git, one that is in conflict says nothing, whatever the file holds by now. */
static int load_gitmodules(struct config **out, const struct worktree *tree, struct vcs_error *err)
{
	const struct index_entry *entry = index_find(&tree->index, span_of_string(".gitmodules"));
	struct path file;
	int rc;

	if (entry && entry->stage)
		return 0;
	rc = path_join(&file, tree->repo->work_tree, ".gitmodules", err);
	return rc ? rc : config_load_file(out, file.text, err);
}

/* The kinds of change that count for the submodule at @path. *@modules is read when needed. */
static int find_wanted(unsigned *out, struct config **modules, const struct worktree *tree,
		       const char *path, struct vcs_error *err)
{
	const char *ignore = "none";
	int rc = *modules ? 0 : load_gitmodules(modules, tree, err);

	if (!rc)
		rc = find_setting(&ignore, *modules, tree->repo->config, path, err);
	*out = ANY_CHANGE;
	if (!strcmp(ignore, "all"))
		*out = 0;
	else if (!strcmp(ignore, "dirty"))
		*out = SUBMODULE_NEW_COMMITS;
	else if (!strcmp(ignore, "untracked"))
		*out = SUBMODULE_NEW_COMMITS | SUBMODULE_MODIFIED;
	return rc;
}

static int add_pending(struct string_list *pending, const struct vcs_repo *repo, const char *path,
		       struct vcs_error *err)
{
	return string_list_adopt(pending, string_format("%s/%s", repo->work_tree, path), err);
}

static int sum_up(unsigned *found, struct string_list *pending, const struct status *status,
		  struct vcs_error *err)
{
	struct config *modules = NULL;
	int rc = 0;

	*found |= status->untracked.count ? SUBMODULE_UNTRACKED : 0;
	for (size_t i = 0; !rc && i < status->count; i++) {
		const struct status_change *change = &status->changes[i];
		unsigned wanted = ANY_CHANGE;

		if (is_submodule(status, change)) {
			rc = find_wanted(&wanted, &modules, &status->tree, change->path, err);
			if (!rc && wanted & SUBMODULE_MODIFIED)
				rc = add_pending(pending, status->tree.repo, change->path, err);
		}
		if (wanted ? !change_is_empty(change) : change->codes[SIDE_STAGED] != ' ')
			*found |= SUBMODULE_MODIFIED;
	}
	config_free(modules);
	return rc;
}

static int inspect_one(unsigned *found, struct string_list *pending, const char *dir,
		       unsigned wanted, struct vcs_error *err)
{
	struct status_options options = { .pathspec = &(const struct pathspec){ 0 } };
	struct vcs_repo *repo = NULL;
	struct status status = { 0 };
	int rc = repo_open(&repo, dir, err);

	/* Only a deeper work tree is followed, so that core.worktree cannot lead in a circle. */
	if (!rc && repo->work_tree && !strcmp(repo->work_tree, dir)) {
		rc = status_options_read(&options, repo, err);
		if (!(wanted & SUBMODULE_UNTRACKED))
			options.untracked = UNTRACKED_NO;
		if (!rc)
			rc = worktree_open_nested(&status.tree, repo, err);
		if (!rc)
			rc = find_changes(&status, &options, err);
		if (!rc)
			rc = sum_up(found, pending, &status, err);
	}
	status_release(&status);
	repo_free(repo);
	return rc ? error_wrap(err, rc, "submodule %s", dir) : 0;
}

static int inspect(struct status_change *change, const struct vcs_repo *repo, unsigned wanted,
		   struct vcs_error *err)
{
	unsigned found = change->codes[SIDE_UNSTAGED] == 'M' ? SUBMODULE_NEW_COMMITS : 0;
	struct string_list pending = { 0 };
	int rc = wanted & SUBMODULE_MODIFIED ? add_pending(&pending, repo, change->path, err) : 0;

	for (size_t i = 0; !rc && i < pending.count; i++)
		rc = inspect_one(&found, &pending, pending.items[i], wanted, err);
	change->submodule = (uint8_t)(found & wanted);
	change->codes[SIDE_UNSTAGED] = change->submodule ? 'M' : ' ';
	string_list_release(&pending);
	return rc;
}

/* Finds whether the work trees of submodules have changes of their own. */
static int inspect_submodules(struct status *status, const struct status_options *options,
			      struct vcs_error *err)
{
	struct config *modules = NULL;
	int rc = 0;

	for (size_t i = 0; !rc && i < status->count; i++) {
		struct status_change *change = &status->changes[i];
		unsigned wanted;

		if (change->codes[SIDE_UNSTAGED] == 'T' &&
		    worktree_is_repository(&status->tree, change->path))
			change->submodule = SUBMODULE_NEW_COMMITS;
		if (!is_submodule(status, change))
			continue;
		rc = find_wanted(&wanted, &modules, &status->tree, change->path, err);
		if (options->untracked == UNTRACKED_NO)
			wanted &= ~(unsigned)SUBMODULE_UNTRACKED;
		if (!rc)
			rc = inspect(change, status->tree.repo, wanted, err);
	}
	config_free(modules);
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
		rc = find_changes(out, options, err);
	if (!rc)
		rc = inspect_submodules(out, options, err);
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
