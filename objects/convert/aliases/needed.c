#include "objects/convert/aliases/needed.h"

#include "objects/convert/aliases/sources.h"
#include "objects/convert/pipeline/commit_texts.h"
#include "objects/repo/format.h"
#include "objects/repo/work_trees.h"

#define SUBTREE_TRAILER "git-subtree-"

/* git subtree splits a line into words, so a squashed merge's indented trailers count too. */
static int add_subtree_ids(void *plan, struct span body, struct vcs_error *err)
{
	const uint8_t *found;
	int rc = 0;

	while (!rc &&
	       (found = memmem(body.data, body.size, SUBTREE_TRAILER, strlen(SUBTREE_TRAILER)))) {
		size_t digits = 0;

		cursor_skip(&body, (size_t)(found - body.data) + strlen(SUBTREE_TRAILER));
		if (!cursor_skip_prefix(&body, "split: ") &&
		    !cursor_skip_prefix(&body, "mainline: "))
			continue;
		while (digits < body.size && hex_digit_value(body.data[digits]) >= 0)
			digits++;
		rc = alias_plan_add(NULL, plan, span_of(body.data, digits), err);
	}
	return rc;
}

static int has_work_tree(bool *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct string_list prefixes = { 0 };
	int rc = work_tree_prefixes(&prefixes, repo->common_dir, err);

	*out = !repo->bare || prefixes.count > 1;
	string_list_release(&prefixes);
	return rc;
}

static int write_aliases(struct vcs_repo *repo, const struct job *job, struct vcs_error *err)
{
	struct alias_plan plan = { 0 };
	const struct map_set *maps;
	int rc = repo_maps(&maps, repo, err);

	if (rc || !map_set_find(maps, job->known.from))
		return rc;
	rc = alias_plan_begin(&plan, repo, maps, job->known.from, err);
	if (!rc)
		rc = pipeline_each_commit_text(job->pipeline, add_subtree_ids, &plan, err);
	if (!rc)
		rc = aliases_for_replaced(&plan, err);
	if (!rc)
		rc = alias_plan_apply(&plan, true, err);
	alias_plan_release(&plan);
	return rc;
}

int aliases_write_needed(const struct job *job, const char *dir, struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	bool wanted = false;
	/* A bare repository runs no `git subtree`, and aliases would fail its `push --mirror`. */
	int rc = git_knows(job->known.to) ? has_work_tree(&wanted, job->input.source, err) : 0;

	if (!rc && wanted)
		rc = repo_open(&repo, dir, err);
	if (!rc && wanted)
		rc = write_aliases(repo, job, err);
	repo_free(repo);
	return rc;
}
