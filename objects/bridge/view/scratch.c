/* Making and removing the scratch repository. */

#include "lib/quote.h"
#include "objects/bridge/view/state.h"
#include "objects/repo/shallow.h"

/* `git prune` removes what starts with "tmp_" in the objects directory, once it is old. */
#define SCRATCH_PREFIX "tmp_bridge-"

static int list_stores(struct buffer *out, const struct odb *odb, struct vcs_error *err)
{
	for (size_t store = 0; store < odb_store_count(odb); store++) {
		struct path real;
		int rc = path_resolve(&real, odb_store_path(odb, store), err);

		if (rc)
			return rc;
		quote_path(out, span_of_string(real.text), false);
		buffer_append_byte(out, '\n');
	}
	return 0;
}

static int list_shallow(struct buffer *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct oid_set commits = { 0 };
	int rc = shallow_read(&commits, repo, err);

	for (size_t i = 0; !rc && i < commits.list.count; i++)
		buffer_printf(out, "%s\n", oid_hex(&commits.list.ids[i], repo->hash).text);
	oid_set_release(&commits);
	return rc;
}

static int write_files(const struct temp_dir *dir, const struct vcs_repo *repo,
		       struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc = list_stores(&text, repo->odb, err);

	if (!rc)
		rc = temp_dir_put(dir, "objects/info/alternates", &text, err);
	if (!rc)
		rc = list_shallow(&text, repo, err);
	if (!rc && text.size)
		rc = temp_dir_put(dir, "shallow", &text, err);
	buffer_printf(&text,
		      "[core]\n\trepositoryformatversion = 1\n\tbare = true\n"
		      "[extensions]\n\tobjectformat = %s\n",
		      repo->hash->name);
	if (!rc)
		rc = temp_dir_put(dir, "config", &text, err);
	buffer_printf(&text, "ref: refs/heads/none\n");
	if (!rc)
		rc = temp_dir_put(dir, "HEAD", &text, err);
	buffer_release(&text);
	return rc;
}

/* Writers would make some of these themselves, but with a sync for each. */
static int create_directories(const char *dir, const struct vcs_hash *other,
			      const struct sharing *sharing, struct vcs_error *err)
{
	static const char *const names[] = { "refs", "objects/info", "objects/pack" };
	struct path path;
	int rc = sharing_apply_path(sharing, dir, err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(names); i++) {
		rc = path_join(&path, dir, names[i], err);
		if (!rc)
			rc = dir_create_unsynced(path.text, sharing, err);
	}
	if (!rc)
		rc = path_format(&path, err, "%s/vcs/map/%s", dir, other->name);
	return rc ? rc : dir_create_unsynced(path.text, sharing, err);
}

static int set_up(struct bridge *bridge, const struct sharing *sharing, struct vcs_error *err)
{
	struct bridge_state *state = bridge->state;
	int rc = create_directories(state->dir.path, bridge->other, sharing, err);

	if (!rc)
		rc = write_files(&state->dir, bridge->repo, err);
	if (!rc)
		rc = repo_open(&state->scratch, state->dir.path, err);
	if (rc)
		return rc;
	state->scratch->sharing = sharing ? *sharing : (struct sharing){ 0 };
	state->scratch->partial_clone = bridge->repo->partial_clone;
	return repo_borrow_tables(state->scratch, bridge->repo->common_dir, err);
}

int bridge_open_scratch(struct bridge *bridge, struct vcs_error *err)
{
	const struct sharing *sharing = &bridge->repo->sharing;
	struct bridge_state *state = bridge->state;
	int rc;

	if (state->scratch)
		return 0;
	rc = temp_dir_create(&state->dir, odb_store_path(bridge->repo->odb, 0), SCRATCH_PREFIX,
			     false, err);
	if (rc == VCS_EIO) {
		sharing = NULL;
		rc = temp_dir_create(&state->dir, temporary_dir(), SCRATCH_PREFIX, true, err);
	}
	if (!rc)
		rc = set_up(bridge, sharing, err);
	if (rc)
		bridge_close_scratch(bridge);
	else
		bridge->view = state->scratch;
	return rc;
}

void bridge_close_scratch(struct bridge *bridge)
{
	struct bridge_state *state = bridge->state;

	repo_free(state->scratch);
	temp_dir_release(&state->dir);
	state->scratch = NULL;
	bridge->view = bridge->repo;
}
