#include "objects/bridge/client/push/skeleton.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/process.h"
#include "lib/quote.h"
#include "objects/bridge/client/push/skeleton_plan.h"
#include "objects/repo/shallow.h"

/* `git prune` removes what starts with "tmp_" in the objects directory, once it is old. */
#define DIR_PREFIX "tmp_push-"

/* These describe the real repository. */
static const char *const cleared_variables[] = {
	"GIT_COMMON_DIR",	"GIT_WORK_TREE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_INDEX_FILE",	"GIT_GRAFT_FILE",
	"GIT_SHALLOW_FILE",	"GIT_CONFIG_PARAMETERS",
};

/* So do keys that start like this; includes have been followed. */
static const char *const dropped_keys[] = {
	"branch.",	 "core.bare",	"core.repositoryformatversion",
	"core.worktree", "extensions.", "include.",
	"includeif.",	 "submodule.",
};

static const char *const forced_settings[][2] = {
	/* A sparse walk may pack what the edge commits have, and that is not there. */
	{ "pack.useSparse", "false" },
	{ "push.gpgSign", "false" },
	{ "push.negotiate", "false" },
};

static bool is_passed_on(const struct config_entry *entry)
{
	for (size_t i = 0; i < ARRAY_SIZE(dropped_keys); i++)
		if (string_starts_with(entry->key, dropped_keys[i]))
			return false;
	/* git reads the system's itself, and must not go and fetch what the skeleton lacks. */
	return entry->scope != CONFIG_SYSTEM && !string_ends_with(entry->key, ".promisor") &&
	       !string_ends_with(entry->key, ".partialclonefilter");
}

static int add_setting(struct string_list *env, size_t *count, const char *key, const char *value,
		       struct vcs_error *err)
{
	int rc = string_list_adopt(env, string_format("GIT_CONFIG_KEY_%zu=%s", *count, key), err);

	return rc ? rc :
		    string_list_adopt(
			    env, string_format("GIT_CONFIG_VALUE_%zu=%s", (*count)++, value), err);
}

/* git cannot be left to read the files: an includeIf would be tested against the skeleton. */
static int add_settings(struct string_list *env, const struct config *config, struct vcs_error *err)
{
	int rc = string_list_add(env, "GIT_CONFIG_GLOBAL=/dev/null", err);
	size_t count = 0;

	for (size_t i = 0; !rc && i < config->count; i++) {
		const struct config_entry *entry = &config->entries[i];

		if (is_passed_on(entry))
			rc = add_setting(env, &count, entry->key,
					 entry->value ? entry->value : "true", err);
	}
	for (size_t i = 0; !rc && i < ARRAY_SIZE(forced_settings); i++)
		rc = add_setting(env, &count, forced_settings[i][0], forced_settings[i][1], err);
	return rc ? rc : string_list_adopt(env, string_format("GIT_CONFIG_COUNT=%zu", count), err);
}

static int lay_out(struct skeleton *skeleton, struct vcs_error *err)
{
	static const char *const names[] = { "refs", "objects/info", "objects/pack" };
	struct buffer text = { 0 };
	struct path path;
	int rc;

	buffer_append_string(&text, "ref: refs/heads/none\n");
	rc = temp_dir_put(&skeleton->dir, "HEAD", &text, err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(names); i++)
		if (!(rc = path_join(&path, skeleton->dir.path, names[i], err)))
			rc = dir_create_unsynced(path.text, NULL, err);
	buffer_release(&text);
	return rc ? rc : skeleton_set_hash(skeleton, hash_sha1(), err);
}

int skeleton_create(struct skeleton *skeleton, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct path objects;
	int rc = path_resolve(&objects, odb_store_path(repo->odb, 0), err);

	/* A first push is as large as the repository, which may be too much for TMPDIR. */
	if (!rc && temp_dir_create(&skeleton->dir, objects.text, DIR_PREFIX, true, NULL))
		rc = temp_dir_create(&skeleton->dir, temporary_dir(), DIR_PREFIX, true, err);
	if (!rc)
		rc = lay_out(skeleton, err);
	if (!rc)
		rc = string_list_adopt(&skeleton->env,
				       string_format("GIT_DIR=%s", skeleton->dir.path), err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(cleared_variables); i++)
		rc = string_list_add(&skeleton->env, cleared_variables[i], err);
	return rc ? rc : add_settings(&skeleton->env, repo->config, err);
}

int skeleton_set_hash(struct skeleton *skeleton, const struct vcs_hash *hash, struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc;

	buffer_printf(&text,
		      "[core]\n\trepositoryformatversion = 1\n\tbare = true\n"
		      "[extensions]\n\tobjectformat = %s\n",
		      hash->name);
	rc = temp_dir_put(&skeleton->dir, "config", &text, err);
	buffer_release(&text);
	return rc;
}

static int write_shallow(struct skeleton *skeleton, const struct oid_list *commits,
			 const struct vcs_hash *hash, struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc;

	for (size_t i = 0; i < commits->count; i++)
		buffer_printf(&text, "%s\n", oid_hex(&commits->ids[i], hash).text);
	rc = commits->count ? temp_dir_put(&skeleton->dir, "shallow", &text, err) : 0;
	buffer_release(&text);
	return rc;
}

static int feed_indexer(void *context, struct span chunk, struct vcs_error *err)
{
	const struct child *indexer = context;

	while (chunk.size)
		if ((errno = pipe_write_some(indexer->to, &chunk)) && errno != EINTR)
			return error_from_errno(err, "cannot write to git index-pack");
	return 0;
}

static int write_pack(struct skeleton *skeleton, struct bridge *bridge,
		      const struct packing_list *list, const struct export_request *request,
		      struct vcs_error *err)
{
	const char *argv[] = { "git",	     "-c", "core.fsync=none", "index-pack", "--stdin",
			       "--fix-thin", NULL };
	const struct process process = { argv, .env = string_list_argv(&skeleton->env) };
	struct child indexer = { 0 };
	const struct shipment shipment = {
		.source = bridge->view,
		.options = &bridge->options,
		.list = list,
		.wants = request->wants,
		.sink = feed_indexer,
		.sink_context = &indexer,
		.on_signed = request->on_signed,
		.context = request->context,
	};
	struct buffer pack_name = { 0 };
	int rc;

	if (!list->sent_count)
		return 0;
	rc = child_start(&indexer, &process, err);
	if (!rc)
		rc = pipeline_send(&shipment, err);
	child_close_input(&indexer);
	if (!rc)
		rc = fd_read_all(&pack_name, indexer.from, "git index-pack", err);
	if (child_finish(&indexer) && !rc)
		rc = error_set(err, VCS_EIO, "git index-pack could not store the push in %s",
			       skeleton->dir.path);
	buffer_release(&pack_name);
	return rc;
}

/* git keeps the deltas that it finds, so the new objects come last, as deltas on the old. */
static int write_packs(struct skeleton *skeleton, struct bridge *bridge,
		       const struct skeleton_plan *plan, const struct export_request *request,
		       struct vcs_error *err)
{
	const struct packing_list old = { plan->objects.list, plan->name_hashes,
					  plan->objects.list.count };
	int rc = write_pack(skeleton, bridge, &old,
			    &(struct export_request){ .wants = request->wants }, err);

	return rc ? rc : write_pack(skeleton, bridge, &plan->pushed, request, err);
}

int skeleton_fill(struct skeleton *skeleton, struct bridge *bridge,
		  const struct export_request *request, struct vcs_error *err)
{
	struct skeleton_plan plan = { 0 };
	struct oid_list *leaves = &plan.leaves;
	int rc;

	if (!request->wants->count)
		return 0;
	rc = skeleton_plan_make(&plan, bridge, request, err);
	if (!rc)
		rc = write_packs(skeleton, bridge, &plan, request, err);
	for (size_t i = 0; !rc && i < leaves->count; i++) {
		const struct vcs_oid id = leaves->ids[i];

		if (!bridge_other_id(&leaves->ids[i], bridge, &id))
			rc = error_set(err, VCS_ENOTFOUND, "commit %s has no %s id; run `vcs fsck`",
				       oid_hex(&id, bridge->repo->hash).text, bridge->other->name);
	}
	if (!rc)
		rc = write_shallow(skeleton, leaves, bridge->other, err);
	skeleton_plan_release(&plan);
	return rc;
}

int skeleton_borrow(struct skeleton *skeleton, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct oid_set shallow = { 0 };
	struct buffer text = { 0 };
	struct path store;
	int rc = shallow_read(&shallow, repo, err);

	for (size_t i = 0; !rc && i < odb_store_count(repo->odb); i++) {
		if (!(rc = path_resolve(&store, odb_store_path(repo->odb, i), err)))
			quote_path(&text, span_of_string(store.text), false);
		buffer_append_byte(&text, '\n');
	}
	if (!rc)
		rc = temp_dir_put(&skeleton->dir, "objects/info/alternates", &text, err);
	if (!rc)
		rc = write_shallow(skeleton, &shallow.list, repo->hash, err);
	buffer_release(&text);
	oid_set_release(&shallow);
	return rc;
}

void skeleton_release(struct skeleton *skeleton)
{
	temp_dir_release(&skeleton->dir);
	string_list_release(&skeleton->env);
}
