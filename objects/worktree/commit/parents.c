#include "objects/worktree/commit/parents.h"

#include <stdlib.h>

#include "objects/format/headers.h"
#include "objects/repo/advice.h"
#include "objects/repo/refs/update.h"

static int has_ref(bool *out, const struct vcs_repo *repo, const char *name, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = refs_resolve(&id, repo, name, err);

	*out = !rc;
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int refuse_unfinished(const struct vcs_repo *repo, struct vcs_error *err)
{
	static const struct {
		const char *ref;
		const char *what;
	} states[] = {
		{ "CHERRY_PICK_HEAD", "a cherry-pick" },
		{ "REVERT_HEAD", "a revert" },
		{ "MERGE_AUTOSTASH", "a merge with stashed changes" },
	};
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(states); i++) {
		bool found;

		rc = has_ref(&found, repo, states[i].ref, err);
		if (found)
			rc = error_set(
				err, VCS_EUNSUPPORTED,
				"%s is in progress (%s exists); conclude it with %s`git commit`",
				states[i].what, states[i].ref, advice_before_git(repo->hash));
	}
	return rc;
}

static int read_commit(struct commit_fields *out, struct buffer *body, const struct vcs_repo *repo,
		       const struct vcs_oid *id, struct vcs_error *err)
{
	struct odb_reader reader = { .odb = repo->odb };
	enum vcs_object_type type;
	int rc = odb_read(body, &type, &reader, id, err);

	odb_reader_release(&reader);
	if (rc)
		return rc;
	rc = type == VCS_OBJECT_COMMIT ?
		     commit_parse(out, buffer_span(body), repo->hash, err) :
		     error_set(err, VCS_EUNSUPPORTED, "it is a %s, not a commit",
			       object_type_name(type));
	return rc ? error_wrap(err, rc, "object %s", oid_hex(id, repo->hash).text) : 0;
}

static int read_tree_id(struct vcs_oid *out, const struct vcs_repo *repo,
			const struct vcs_oid *commit, struct vcs_error *err)
{
	struct commit_fields fields = { 0 };
	struct buffer body = { 0 };
	int rc = read_commit(&fields, &body, repo, commit, err);

	*out = fields.tree;
	buffer_release(&body);
	return rc;
}

/* A commit that was killed just after moving HEAD leaves MERGE_HEAD behind. */
static bool is_merged_already(const struct parentage *parentage, const struct vcs_oid *id,
			      const struct vcs_hash *hash)
{
	struct span parents = parentage->head_fields.parents;
	struct vcs_oid parent;

	while (cursor_take_parent(&parent, &parents, hash))
		if (oid_equal(&parent, id))
			return true;
	return false;
}

/* git prunes the parents of an octopus and embeds a signed tag, so those are left to it. */
static int add_merged(struct parentage *parentage, const struct vcs_repo *repo, struct span text,
		      struct vcs_error *err)
{
	struct vcs_oid id, tree;
	int rc = cursor_take_id_line(&id, &text, "", repo->hash) && !text.size ?
			 read_tree_id(&tree, repo, &id, err) :
			 VCS_EUNSUPPORTED;

	if (rc == VCS_EUNSUPPORTED)
		return error_set(
			err, rc,
			"MERGE_HEAD does not name exactly one commit; conclude this merge with %s`git commit`",
			advice_before_git(repo->hash));
	if (rc || is_merged_already(parentage, &id, repo->hash))
		return rc;
	return oid_list_add(&parentage->parents, &id, err);
}

/* MERGE_HEAD is a plain file under either ref format. */
static int read_merge(struct parentage *parentage, const struct vcs_repo *repo, bool amend,
		      struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path path;
	int rc = path_join(&path, repo->git_dir, "MERGE_HEAD", err);

	if (!rc)
		rc = file_read(&text, path.text, err);
	parentage->merging = !rc;
	if (rc == VCS_ENOTFOUND)
		rc = 0;
	else if (!rc && amend)
		rc = error_set(err, VCS_ECONFLICT,
			       "a merge is in progress; conclude it before amending");
	else if (!rc)
		rc = add_merged(parentage, repo, buffer_span(&text), err);
	buffer_release(&text);
	return rc;
}

static int inherit_parents(struct parentage *parentage, const struct vcs_repo *repo,
			   struct vcs_error *err)
{
	struct span parents = parentage->head_fields.parents;
	struct vcs_oid id;
	int rc = 0;

	while (!rc && cursor_take_parent(&id, &parents, repo->hash))
		rc = oid_list_add(&parentage->parents, &id, err);
	if (rc || !parentage->parents.count)
		return rc;
	rc = read_tree_id(&parentage->base_tree, repo, parentage->parents.ids, err);
	/* A shallow clone lacks the parent, and then no tree counts as unchanged. */
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int parentage_read(struct parentage *out, const struct vcs_repo *repo, bool amend,
		   struct vcs_error *err)
{
	int rc = refuse_unfinished(repo, err);

	out->base_tree = empty_tree_id(repo->hash);
	if (!rc)
		rc = refs_resolve_name(&out->ref, repo, "HEAD", err);
	if (rc)
		return rc;
	rc = refs_resolve(&out->head, repo, out->ref, err);
	if (rc == VCS_ENOTFOUND)
		return amend ? error_set(err, rc, "there is no commit to amend yet") : 0;
	if (!rc)
		rc = read_commit(&out->head_fields, &out->head_body, repo, &out->head, err);
	if (!rc && amend) {
		rc = inherit_parents(out, repo, err);
	} else if (!rc) {
		out->base_tree = out->head_fields.tree;
		rc = oid_list_add(&out->parents, &out->head, err);
	}
	return rc ? rc : read_merge(out, repo, amend, err);
}

int parentage_conclude(const struct vcs_repo *repo, struct vcs_error *err)
{
	static const char *const files[] = { "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE",
					     "SQUASH_MSG" };
	const struct ref_update deletion = { .name = "AUTO_MERGE" };
	const struct ref_transaction transaction = { .updates = &deletion, .count = 1 };
	bool found = false;
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(files); i++) {
		struct path path;

		rc = path_join(&path, repo->git_dir, files[i], err);
		if (!rc)
			rc = path_remove_tree(path.text, err);
	}
	if (!rc)
		rc = has_ref(&found, repo, deletion.name, err);
	return found ? refs_update(repo, &transaction, err) : rc;
}

void parentage_release(struct parentage *parentage)
{
	free(parentage->ref);
	buffer_release(&parentage->head_body);
	free(parentage->parents.ids);
	*parentage = (struct parentage){ 0 };
}
