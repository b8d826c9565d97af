#include "objects/convert/state/state.h"

#include <stdlib.h>

#include "objects/convert/state/id_file.h"
#include "objects/convert/state/index.h"
#include "objects/convert/state/kept.h"
#include "objects/convert/state/refs.h"
#include "objects/convert/state/rerere.h"
#include "objects/repo/hashed_files.h"
#include "objects/repo/server_info.h"
#include "objects/repo/work_trees.h"

struct work_tree {
	struct state_refs refs;
	struct index index;
};

struct state {
	struct roots roots;
	struct string_list prefixes;
	struct work_tree *work_trees; /* one for each prefix */
	struct string_list file_names;
	struct id_file *files; /* one for each name */
};

static int list_files(struct state *state, const char *common_dir, struct vcs_error *err)
{
	int rc = work_tree_prefixes(&state->prefixes, common_dir, err);

	for (size_t i = 0; !rc && i < state->prefixes.count; i++)
		rc = hashed_files_list_text(&state->file_names, common_dir,
					    state->prefixes.items[i], err);
	if (rc)
		return rc;
	state->work_trees = array_new(state->prefixes.count, sizeof(*state->work_trees));
	state->files = array_new(state->file_names.count, sizeof(*state->files));
	return state->work_trees && state->files ? 0 : error_no_memory(err);
}

static int read_work_tree(struct work_tree *out, struct convert_report *report, struct roots *roots,
			  const char *prefix, struct vcs_error *err)
{
	int rc = state_refs_read(&out->refs, roots, prefix, err);

	for (size_t i = 0; !rc && i < out->refs.store.refs.count; i++)
		report->refs += string_starts_with(out->refs.store.refs.refs[i].name, "refs/");
	return rc ? rc : state_index_read(&out->index, roots, prefix, err);
}

int state_read(struct state **out, struct convert_report *report, struct job *job,
	       struct vcs_error *err)
{
	struct state *state = calloc(1, sizeof(*state));
	int rc;

	*out = NULL;
	if (!state)
		return error_no_memory(err);
	state->roots.job = job;
	rc = list_files(state, job->input.source->common_dir, err);
	for (size_t i = 0; !rc && i < state->prefixes.count; i++)
		rc = read_work_tree(&state->work_trees[i], report, &state->roots,
				    state->prefixes.items[i], err);
	for (size_t i = 0; !rc && i < state->file_names.count; i++)
		rc = id_file_read(&state->files[i], report, &state->roots,
				  state->file_names.items[i], err);
	if (!rc)
		rc = roots_finish(&state->roots, err);
	if (rc)
		state_free(state);
	else
		*out = state;
	return rc;
}

int state_explain_failure(int rc, const struct state *state, const struct job *job,
			  struct vcs_error *err)
{
	if (rc != VCS_ECORRUPT || !roots_only_optional_are_damaged(&state->roots, job))
		return rc;
	return error_wrap(
		err, rc,
		"the refs and the index are whole, but a reflog, a pseudoref such as ORIG_HEAD or FETCH_HEAD, or a graft leads to damaged history. "
		"To do without it, run `git reflog expire --stale-fix --expire=never --expire-unreachable=never --all`, which drops for good each reflog entry and stash that leads there; if that is not enough, move the pseudoref or graft out of the repository. "
		"The damage");
}

static int write_work_tree(struct work_tree *work_tree, const struct job *job, const char *dir,
			   const char *prefix, struct vcs_error *err)
{
	struct path own_dir, objects_dir;
	int rc = path_join(&objects_dir, dir, "objects", err);

	if (!rc)
		rc = work_tree_git_dir(&own_dir, dir, prefix, err);
	if (!rc)
		rc = dir_create(own_dir.text, err);
	if (!rc)
		rc = state_refs_write(&work_tree->refs, job, own_dir.text, objects_dir.text, err);
	return rc ? rc : state_index_write(&work_tree->index, job, own_dir.text, err);
}

static int write_shallow(const struct job *job, const char *dir, struct vcs_error *err)
{
	const struct vcs_repo target = { .common_dir = (char *)dir,
					 .hash = job->input.options->hash };

	return job_write_shallow(job, &target, err);
}

int state_write(struct state *state, const struct job *job, const char *dir, struct vcs_error *err)
{
	int rc = kept_packs_write(job, dir, err);

	if (!rc)
		rc = write_shallow(job, dir, err);
	for (size_t i = 0; !rc && i < state->prefixes.count; i++)
		rc = write_work_tree(&state->work_trees[i], job, dir, state->prefixes.items[i],
				     err);
	for (size_t i = 0; !rc && i < state->file_names.count; i++)
		rc = id_file_write(&state->files[i], job, dir, err);
	if (!rc)
		rc = server_info_write(dir, job->input.source->common_dir,
				       &state->work_trees[0].refs.store.refs,
				       job->input.options->hash, err);
	return rc ? rc : rerere_write(job, &state->prefixes, dir, err);
}

void state_free(struct state *state)
{
	if (!state)
		return;
	for (size_t i = 0; state->work_trees && i < state->prefixes.count; i++) {
		state_refs_release(&state->work_trees[i].refs);
		index_release(&state->work_trees[i].index);
	}
	for (size_t i = 0; state->files && i < state->file_names.count; i++)
		id_file_release(&state->files[i]);
	free(state->work_trees);
	free(state->files);
	string_list_release(&state->prefixes);
	string_list_release(&state->file_names);
	roots_release(&state->roots);
	free(state);
}
