#include "objects/repo/shared.h"

#include <stdlib.h>
#include <unistd.h>

#define MODE_GROUP 0660
#define MODE_EVERYBODY 0664

static const struct {
	const char *name;
	mode_t mode;
} named_modes[] = {
	{ "umask", 0 },
	{ "group", MODE_GROUP },
	{ "all", MODE_EVERYBODY },
	{ "world", MODE_EVERYBODY },
	{ "everybody", MODE_EVERYBODY },
};

static int parse_number(struct sharing *out, long number, const struct config_entry *entry,
			struct vcs_error *err)
{
	static const mode_t numbered_modes[] = { 0, MODE_GROUP, MODE_EVERYBODY };

	if (number >= 0 && number < (long)ARRAY_SIZE(numbered_modes)) {
		out->mode = numbered_modes[number];
		return 0;
	}
	out->mode = (mode_t)number & 0666;
	out->exact = true;
	if ((out->mode & 0600) == 0600)
		return 0;
	error_write(err, VCS_EINVALID, "the owner must be able to read and write, as with 0640");
	return config_entry_blame(entry, VCS_EINVALID, err);
}

int sharing_from_config(struct sharing *out, const struct config *config, struct vcs_error *err)
{
	const struct config_entry *entry = config_find(config, "core.sharedrepository");
	bool shared = false;
	int rc;

	*out = (struct sharing){ .give_away = !geteuid() };
	if (!entry)
		return 0;
	if (entry->value) {
		char *end;
		long number = strtol(entry->value, &end, 8);

		if (!*end)
			return parse_number(out, number, entry, err);
	}
	for (size_t i = 0; entry->value && i < ARRAY_SIZE(named_modes); i++) {
		out->mode = named_modes[i].mode;
		if (!strcmp(entry->value, named_modes[i].name))
			return 0;
	}
	rc = config_entry_bool(&shared, entry, err);
	out->mode = shared ? MODE_GROUP : 0;
	return rc;
}
