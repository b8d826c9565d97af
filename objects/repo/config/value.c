/* What the text of a value means. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "lib/ascii.h"
#include "objects/repo/config/internal.h"

static bool parse_int(int64_t *out, const char *text)
{
	static const char units[] = "kmg";
	int64_t factor = 1, product;
	intmax_t number;
	char *end;

	errno = 0;
	number = strtoimax(text, &end, 0);
	if (errno || end == text)
		return false;
	if (*end) {
		const char *unit = strchr(units, ascii_to_lower(*end));

		if (!unit || end[1])
			return false;
		factor <<= 10 * (unit - units + 1);
	}
	if (__builtin_mul_overflow(number, factor, &product))
		return false;
	*out = product;
	return true;
}

static int parse_bool(bool *out, const char *text, struct vcs_error *err)
{
	int64_t number;

	if (!text || !strcasecmp(text, "true") || !strcasecmp(text, "yes") ||
	    !strcasecmp(text, "on"))
		*out = true;
	else if (!*text || !strcasecmp(text, "false") || !strcasecmp(text, "no") ||
		 !strcasecmp(text, "off"))
		*out = false;
	else if (parse_int(&number, text))
		*out = number != 0;
	else
		return error_set(err, VCS_EINVALID, "'%s' is neither true nor false", text);
	return 0;
}

int config_entry_blame(const struct config_entry *entry, int code, struct vcs_error *err)
{
	if (code && entry->line)
		error_prepend(err, "%s, line %zu: %s", entry->origin, entry->line, entry->key);
	else if (code)
		error_prepend(err, "%s: %s", entry->origin, entry->key);
	return code;
}

int config_entry_string(const char **out, const struct config_entry *entry, struct vcs_error *err)
{
	if (!entry->value) {
		error_write(err, VCS_EINVALID, "it needs a value");
		return error_nonzero(config_entry_blame(entry, VCS_EINVALID, err));
	}
	*out = entry->value;
	return 0;
}

int config_entry_bool(bool *out, const struct config_entry *entry, struct vcs_error *err)
{
	return config_entry_blame(entry, parse_bool(out, entry->value, err), err);
}

int config_entry_int(int64_t *out, const struct config_entry *entry, struct vcs_error *err)
{
	const char *text;
	int rc = config_entry_string(&text, entry, err);

	if (rc || parse_int(out, text))
		return rc;
	rc = error_set(err, VCS_EINVALID, "'%s' is not a whole number that fits in 64 bits", text);
	return config_entry_blame(entry, rc, err);
}

int config_env_bool(bool *out, const char *name, struct vcs_error *err)
{
	const char *text = getenv(name);
	int rc = text ? parse_bool(out, text, err) : 0;

	return rc ? error_wrap(err, rc, "%s", name) : 0;
}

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

static int parse_shared_number(struct sharing *out, long number, const struct config_entry *entry,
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
			return parse_shared_number(out, number, entry, err);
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
