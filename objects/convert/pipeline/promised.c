#include "objects/convert/pipeline/promised.h"

#include <stdlib.h>

#include "lib/newfile.h"
#include "objects/repo/config/edit.h"

static bool any_is_promisor(const struct odb_pack *packs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (packs[i].promisor)
			return true;
	return false;
}

bool source_is_partial(const struct pipeline *pipeline)
{
	return pipeline->input.source->partial_clone ||
	       any_is_promisor(pipeline->inventory.packs, pipeline->inventory.pack_count);
}

int may_take_promises(bool *out, const struct pipeline *pipeline, struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	size_t count = 0;
	int rc;

	*out = !pipeline->input.received && source_is_partial(pipeline);
	if (!*out || !pipeline->input.converted)
		return 0;
	rc = odb_list_packs(&packs, &count, pipeline->input.converted, NULL, NULL, err);
	*out = !rc && any_is_promisor(packs, count);
	free(packs);
	return rc;
}

bool take_promise(struct pipeline *pipeline, uint32_t n)
{
	struct map_pair pair;

	if (!known_ids_find(&pair, pipeline->input.known, node_id(pipeline, n)) ||
	    pair.flags & MAP_PADDED)
		return false;
	pipeline->new_ids[n] = pair.other;
	pipeline->marks[n] |= NODE_PRESET;
	pipeline->outcomes[n] = NODE_CONVERTED;
	return true;
}

static bool has_promises(const struct pipeline *pipeline)
{
	for (uint32_t n = pipeline->inventory.count; n < pipeline->count; n++)
		if (node_is_promised(pipeline, n))
			return true;
	return false;
}

/* Beside git, a pack is named after the .keep file that was taken last, not after its checksum. */
static int find_marker(struct path *out, const struct pipeline *pipeline, const char *common_dir,
		       const struct vcs_oid *checksum, struct vcs_error *err)
{
	const struct locks *keep = pipeline->input.keep;
	const char *held = keep ? keep->held.items[keep->held.count - 1] : NULL;

	if (held)
		return path_format(out, err, "%.*s.promisor", (int)(strrchr(held, '.') - held),
				   held);
	return path_format(out, err, "%s/objects/pack/pack-%s.promisor", common_dir,
			   oid_hex(checksum, pipeline->to).text);
}

/* Local work is in that pack too, where git keeps it as it keeps what the remote sent. */
int mark_promisor_pack(const struct pipeline *pipeline, const char *common_dir,
		       const struct vcs_oid *checksum, struct vcs_error *err)
{
	struct path marker;
	int rc;

	if (!has_promises(pipeline))
		return 0;
	rc = find_marker(&marker, pipeline, common_dir, checksum, err);
	if (!rc)
		rc = file_replace(marker.text, span_of_string(""), err);
	if (!rc && pipeline->input.sharing)
		rc = sharing_apply_path(pipeline->input.sharing, marker.text, err);
	return rc;
}

static int carry_remote(struct buffer *text, const struct config *config, struct span name,
			struct vcs_error *err)
{
	static const char *const variables[] = { "url", "partialclonefilter" };
	struct path key;
	int rc = path_format(&key, err, "remote.%.*s.promisor", SPAN_ARG(name));

	if (!rc)
		rc = config_text_set(text, "config", key.text, "true", err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(variables); i++) {
		const struct config_entry *entry;

		rc = path_format(&key, err, "remote.%.*s.%s", SPAN_ARG(name), variables[i]);
		/* git fetches from the first of several URLs. */
		entry = rc ? NULL : config_next(config, key.text, NULL);
		if (entry && entry->value)
			rc = config_text_set(text, "config", key.text, entry->value, err);
	}
	return rc;
}

/* *@name is empty unless @entry makes a remote a promisor. */
static int read_promisor(struct span *name, const struct config_entry *entry, struct vcs_error *err)
{
	const char *variable = strrchr(entry->key, '.');
	struct span section = span_of(entry->key, (size_t)(variable - entry->key));
	bool promises = false;
	int rc = 0;

	*name = span_of_string("");
	if (!strcmp(entry->key, "extensions.partialclone") && entry->value)
		*name = span_of_string(entry->value);
	else if (cursor_skip_prefix(&section, "remote.") && !strcmp(variable, ".promisor"))
		rc = config_entry_bool(&promises, entry, err);
	if (promises)
		*name = section;
	return rc;
}

int carry_promisor_remotes(const struct pipeline *pipeline, const char *common_dir,
			   struct vcs_error *err)
{
	const struct config *config = pipeline->input.source->config;
	struct buffer text = { 0 };
	struct path path;
	int rc;

	if (!has_promises(pipeline))
		return 0;
	rc = path_join(&path, common_dir, "config", err);
	if (!rc)
		rc = file_read(&text, path.text, err);
	for (size_t i = 0; !rc && i < config->count; i++) {
		struct span name;

		rc = read_promisor(&name, &config->entries[i], err);
		if (!rc && name.size)
			rc = carry_remote(&text, config, name, err);
	}
	if (!rc)
		rc = file_replace(path.text, buffer_span(&text), err);
	buffer_release(&text);
	return rc;
}
