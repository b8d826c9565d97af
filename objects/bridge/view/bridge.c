#include "objects/bridge/view/bridge.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/parallel.h"
#include "objects/bridge/view/state.h"

static int read_missing(bool *pad, const struct config *config, struct vcs_error *err)
{
	const struct config_entry *entry = config_find(config, "vcs.missing");
	const char *value = "error";
	int rc = entry ? config_entry_string(&value, entry, err) : 0;

	if (rc)
		return rc;
	*pad = !strcmp(value, "pad");
	if (*pad || !strcmp(value, "error"))
		return 0;
	return config_entry_blame(
		entry, error_set(err, VCS_EINVALID, "'%s' is neither error nor pad", value), err);
}

static int read_map_files(struct string_list *out, const struct config *config,
			  struct vcs_error *err)
{
	const struct config_entry *entry = NULL;
	int rc = 0;

	while (!rc && (entry = config_next(config, "vcs.map", entry))) {
		struct path path;

		rc = config_entry_path(&path, entry, err);
		if (!rc)
			rc = string_list_add(out, path.text, err);
		else if (rc == VCS_ENOTFOUND)
			rc = 0;
	}
	return rc;
}

static int read_root(struct bridge *bridge, struct vcs_error *err)
{
	const struct config_entry *entry = config_find(bridge->repo->config, "vcs.submoduleRoot");
	struct path *root = &bridge->state->root;
	int rc = entry ? config_entry_path(root, entry, err) : VCS_ENOTFOUND;

	if (rc || !*root->text)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	if (*root->text != '/')
		return config_entry_blame(
			entry, error_set(err, VCS_EINVALID, "it is not an absolute path"), err);
	bridge->root.dir = root->text;
	return 0;
}

static int read_threads(unsigned *out, const struct config *config, struct vcs_error *err)
{
	const struct config_entry *entry = config_find(config, "pack.threads");
	int64_t count = 0;
	int rc = entry ? config_entry_int(&count, entry, err) : 0;

	if (!rc && count < 0)
		return config_entry_blame(entry, error_set(err, VCS_EINVALID, "it is negative"),
					  err);
	*out = (unsigned)MIN_OF(count, PARALLEL_MAX_THREADS);
	return rc;
}

int bridge_open(struct bridge *bridge, struct vcs_repo *repo, const struct vcs_hash *other,
		const struct bridge_output *output, struct vcs_error *err)
{
	const struct map_set *maps;
	int rc;

	*bridge = (struct bridge){ .repo = repo, .other = other, .view = repo };
	if (output)
		bridge->output = *output;
	bridge->options.hash = other;
	bridge->options.progress = bridge->output.progress;
	bridge->state = calloc(1, sizeof(*bridge->state));
	if (!bridge->state)
		return error_no_memory(err);
	bridge->state->keep.sharing = &repo->sharing;
	bridge->state->read_only = repo->quarantined;
	rc = read_missing(&bridge->options.pad_missing, repo->config, err);
	if (!rc)
		rc = read_map_files(&bridge->options.map_files, repo->config, err);
	if (!rc)
		rc = read_threads(&bridge->options.threads, repo->config, err);
	if (!rc)
		rc = read_root(bridge, err);
	return rc ? rc : repo_maps(&maps, repo, err);
}

void bridge_release(struct bridge *bridge)
{
	if (bridge->state) {
		bridge_close_scratch(bridge);
		locks_release(&bridge->state->keep);
		oid_set_release(&bridge->state->blocked);
		free(bridge->state->obstacles.ids);
		oid_set_release(&bridge->state->rekeyings);
		free(bridge->state->rekeyed.ids);
	}
	free(bridge->state);
	string_list_release(&bridge->options.map_files);
	string_list_release(&bridge->options.submodules);
	*bridge = (struct bridge){ 0 };
}

void bridge_warn(const struct bridge *bridge, const char *format, ...)
{
	struct vcs_error text;
	va_list arguments;

	if (!bridge->output.warn)
		return;
	va_start(arguments, format);
	vsnprintf(text.message, sizeof(text.message), format, arguments);
	va_end(arguments);
	bridge->output.warn(bridge->output.context, text.message);
}

void bridge_pass_on_warnings(const struct bridge *bridge, const struct convert_report *report)
{
	for (size_t i = 0; i < report->warnings.count; i++)
		bridge_warn(bridge, "%s", report->warnings.items[i]);
}

const struct map_table *bridge_table(const struct bridge *bridge, const struct vcs_repo *repo)
{
	return map_set_find(repo->maps, bridge->other);
}

int bridge_reopen_tables(struct bridge *bridge, struct vcs_error *err)
{
	int rc = repo_reopen_maps(bridge->repo, err);

	return rc || bridge->view == bridge->repo ? rc : repo_reopen_maps(bridge->view, err);
}

/* Every repository has the empty tree, whether it stores or records it or not. */
static bool find_pair(struct map_pair *out, const struct bridge *bridge, enum map_side side,
		      const struct vcs_oid *id)
{
	const struct map_table *table = bridge_table(bridge, bridge->view);

	if (table && map_table_find(out, table, side, id))
		return true;
	*out = (struct map_pair){ empty_tree_id(bridge->repo->hash), empty_tree_id(bridge->other),
				  0 };
	return oid_equal(map_pair_id(out, side), id);
}

bool bridge_own_id(struct vcs_oid *out, struct bridge *bridge, const struct vcs_oid *other_id)
{
	struct map_pair pair;

	if (!find_pair(&pair, bridge, MAP_OTHER, other_id) ||
	    odb_exists(bridge->view->odb, &pair.own, NULL))
		return false;
	*out = pair.own;
	return true;
}

bool bridge_has_all(struct bridge *bridge, const struct ref_list *refs)
{
	struct vcs_oid own;

	for (size_t i = 0; i < refs->count; i++)
		if (!bridge_own_id(&own, bridge, &refs->refs[i].id))
			return false;
	return true;
}

bool bridge_other_id(struct vcs_oid *out, struct bridge *bridge, const struct vcs_oid *own_id)
{
	struct map_pair pair;

	if (!find_pair(&pair, bridge, MAP_OWN, own_id))
		return false;
	*out = pair.other;
	return true;
}
