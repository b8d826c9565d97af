#include "objects/repo/config/config.h"

#include <stdlib.h>

#include "objects/repo/config/internal.h"

int config_add(struct config *config, const struct config_item *item, const char *origin,
	       enum config_scope scope, struct vcs_error *err)
{
	size_t key_size = strlen(item->key) + 1;
	size_t value_size = item->value ? strlen(item->value) + 1 : 0;
	int rc = ARRAY_RESERVE(config->entries, config->capacity, config->count + 1, err);
	char *strings;

	if (rc)
		return rc;
	/* The value shares the key's allocation. */
	strings = malloc(key_size + value_size);
	if (!strings)
		return error_no_memory(err);
	config->entries[config->count++] = (struct config_entry){
		.key = memcpy(strings, item->key, key_size),
		.value = item->value ? memcpy(strings + key_size, item->value, value_size) : NULL,
		.origin = origin,
		.line = item->line,
		.scope = scope,
		.base_dir = config->base_dir,
	};
	return 0;
}

void config_free(struct config *config)
{
	if (!config)
		return;
	for (size_t i = 0; i < config->count; i++)
		free(config->entries[i].key);
	free(config->entries);
	string_list_release(&config->origins);
	free(config);
}

const struct config_entry *config_find(const struct config *config, const char *key)
{
	for (size_t i = config->count; i--;)
		if (config_key_is(config->entries[i].key, key))
			return &config->entries[i];
	return NULL;
}

const struct config_entry *config_next(const struct config *config, const char *key,
				       const struct config_entry *previous)
{
	for (size_t i = previous ? (size_t)(previous - config->entries) + 1 : 0; i < config->count;
	     i++)
		if (config_key_is(config->entries[i].key, key))
			return &config->entries[i];
	return NULL;
}

int config_get_string(const char **out, const struct config *config, const char *key,
		      struct vcs_error *err)
{
	const struct config_entry *entry = config_find(config, key);

	return entry ? config_entry_string(out, entry, err) : 0;
}

int config_get_bool(bool *out, const struct config *config, const char *key, struct vcs_error *err)
{
	const struct config_entry *entry = config_find(config, key);

	return entry ? config_entry_bool(out, entry, err) : 0;
}

int config_get_int(int64_t *out, const struct config *config, const char *key,
		   struct vcs_error *err)
{
	const struct config_entry *entry = config_find(config, key);

	return entry ? config_entry_int(out, entry, err) : 0;
}
