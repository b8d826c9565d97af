#include "objects/worktree/status/branch.h"

#include <stdlib.h>

#include "lib/dir_tree.h"
#include "objects/repo/refs/refs.h"
#include "objects/revision/history.h"
#include "objects/revision/shorthand.h"

/* Appends what the fetch refspec @spec calls the remote's ref @name, if it covers that. */
static void apply_refspec(struct buffer *out, struct span spec, struct span name)
{
	struct span source, before, new_before;

	cursor_skip_prefix(&spec, "+");
	if (!cursor_take_until(&source, &spec, ':'))
		return;
	if (!cursor_take_until(&before, &source, '*')) {
		if (span_equal(source, name))
			buffer_append_span(out, spec);
	} else if (name.size >= before.size + source.size &&
		   span_equal(before, span_of(name.data, before.size)) &&
		   span_equal(source, span_of(name.data + name.size - source.size, source.size)) &&
		   cursor_take_until(&new_before, &spec, '*')) {
		buffer_append_span(out, new_before);
		buffer_append(out, name.data + before.size, name.size - before.size - source.size);
		buffer_append_span(out, spec);
	}
}

/* Appends the name of the local ref that @branch follows, if there is one. */
static int find_upstream(struct buffer *out, const struct config *config, const char *branch,
			 struct vcs_error *err)
{
	const struct config_entry *merge = NULL, *fetch = NULL;
	const char *remote = NULL;
	struct path key;
	int rc = path_format(&key, err, "branch.%s.remote", branch);

	if (!rc)
		rc = config_get_string(&remote, config, key.text, err);
	if (!rc)
		rc = path_format(&key, err, "branch.%s.merge", branch);
	if (!rc)
		merge = config_next(config, key.text, NULL);
	if (!remote || !merge || !merge->value)
		return rc;
	if (!strcmp(remote, "."))
		buffer_append_string(out, merge->value);
	rc = path_format(&key, err, "remote.%s.fetch", remote);
	while (!rc && !out->size && (fetch = config_next(config, key.text, fetch)))
		if (fetch->value)
			apply_refspec(out, span_of_string(fetch->value),
				      span_of_string(merge->value));
	return rc ? rc : buffer_check(out, err);
}

static int count_commits(size_t *out, struct vcs_repo *repo, const struct vcs_oid *tip,
			 const struct vcs_oid *excluded, struct vcs_error *err)
{
	struct history *history = NULL;
	struct vcs_oid id;
	int rc = history_open(&history, repo, err);

	if (!rc)
		rc = history_add(history, tip, false, err);
	if (!rc)
		rc = history_add(history, excluded, true, err);
	while (!rc && !(rc = history_next(&id, history, err)) && !oid_is_zero(&id))
		++*out;
	history_free(history);
	return rc;
}

static const char *without_namespace(const char *name)
{
	struct span rest = span_of_string(name);

	if (!cursor_skip_prefix(&rest, "refs/heads/"))
		cursor_skip_prefix(&rest, "refs/remotes/");
	return (const char *)rest.data;
}

static int compare_with(struct branch_status *branch, struct vcs_repo *repo, const char *upstream,
			struct vcs_error *err)
{
	struct path shorthand;
	struct vcs_oid id;
	int rc = refs_resolve(&id, repo, upstream, err);

	if (!rc)
		rc = ref_shorthand_canonical(&shorthand, repo, upstream, err);
	if (rc && rc != VCS_ENOTFOUND)
		return rc;
	branch->upstream = strdup(rc ? without_namespace(upstream) : shorthand.text);
	if (!branch->upstream)
		return error_no_memory(err);
	branch->upstream_is_gone = rc || oid_is_zero(&branch->tip);
	if (branch->upstream_is_gone || oid_equal(&id, &branch->tip))
		return 0;
	rc = count_commits(&branch->ahead, repo, &branch->tip, &id, err);
	return rc ? rc : count_commits(&branch->behind, repo, &id, &branch->tip, err);
}

static const char *find_operation(const struct vcs_repo *repo)
{
	static const struct {
		const char *sign; /* a file or a ref */
		const char *name;
	} operations[] = {
		{ "rebase-apply/applying", "am" },
		{ "rebase-apply", "rebase" },
		{ "rebase-merge", "rebase" },
		{ "MERGE_HEAD", "merge" },
		{ "CHERRY_PICK_HEAD", "cherry-pick" },
		{ "REVERT_HEAD", "revert" },
		{ "BISECT_LOG", "bisect" },
	};
	struct vcs_oid id;

	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		if (dir_has(repo->git_dir, operations[i].sign) ||
		    !refs_resolve(&id, repo, operations[i].sign, NULL))
			return operations[i].name;
	return NULL;
}

int branch_status_read(struct branch_status *out, struct vcs_repo *repo, struct vcs_error *err)
{
	struct buffer upstream = { 0 };
	char *name = NULL;
	int rc = refs_resolve(&out->tip, repo, "HEAD", err);

	out->operation = find_operation(repo);
	if (!rc || rc == VCS_ENOTFOUND)
		rc = refs_resolve_name(&name, repo, "HEAD", err);
	if (!rc && strcmp(name, "HEAD") != 0) {
		out->name = strdup(without_namespace(name));
		rc = out->name ? find_upstream(&upstream, repo->config, out->name, err) :
				 error_no_memory(err);
	}
	if (!rc && upstream.size)
		rc = compare_with(out, repo, buffer_string(&upstream), err);
	buffer_release(&upstream);
	free(name);
	return rc;
}

void branch_status_release(struct branch_status *branch)
{
	free(branch->name);
	free(branch->upstream);
	*branch = (struct branch_status){ 0 };
}
