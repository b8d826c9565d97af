#include "objects/repo/precompose.h"

#include <stdlib.h>

#include "lib/recode.h"

static bool is_ascii(const char *name)
{
	while (*name && !(*name & 0x80))
		name++;
	return !*name;
}

/* False if that changes nothing. */
static bool compose(struct buffer *out, const char *name)
{
	return recode(out, span_of_string(name), "UTF-8-MAC", "UTF-8") &&
	       !span_is(buffer_span(out), name);
}

bool name_is_decomposed(const char *name)
{
	struct buffer composed = { 0 };
	bool changes = !is_ascii(name) && compose(&composed, name);

	buffer_release(&composed);
	return changes;
}

int precompose(char **name, const struct config *config, struct vcs_error *err)
{
	struct buffer composed = { 0 };
	bool wanted = false;
	int rc;

	if (!config || is_ascii(*name))
		return 0;
	rc = config_get_bool(&wanted, config, "core.precomposeUnicode", err);
	if (!rc && wanted && compose(&composed, *name)) {
		char *text = buffer_detach(&composed);

		if (!text)
			return error_no_memory(err);
		free(*name);
		*name = text;
	}
	if (!rc)
		rc = buffer_check(&composed, err);
	buffer_release(&composed);
	return rc;
}

int precompose_all(struct string_list *names, const struct config *config, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < names->count; i++)
		rc = precompose(&names->items[i], config, err);
	return rc;
}
