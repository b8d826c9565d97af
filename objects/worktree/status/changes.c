/* Walks HEAD and the index side by side. */

#include <stdlib.h>

#include "objects/repo/refs/refs.h"
#include "objects/revision/revision.h"
#include "objects/revision/tree_entries.h"
#include "objects/worktree/status/steps.h"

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

bool status_is_submodule(const struct status *status, const struct status_change *change)
{
	return change->entry && change->entry->mode == MODE_GITLINK && !change->in_conflict &&
	       !(change->entry->flags & (INDEX_SKIP_WORKTREE | INDEX_ASSUME_VALID)) &&
	       strchr(" M", change->codes[SIDE_UNSTAGED]) &&
	       worktree_is_repository(&status->tree, change->path);
}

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
		if ((change_is_empty(&change) && !status_is_submodule(status, &change)) ||
		    !pathspec_matches(pathspec, change.path))
			continue;
		rc = ARRAY_RESERVE(status->changes, status->capacity, status->count + 1, err);
		if (!rc)
			status->changes[status->count++] = change;
	}
	return rc;
}

int status_find_changes(struct status *status, const struct status_options *options,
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
