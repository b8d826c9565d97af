#include "objects/bridge/server/upload/settings.h"

#include <inttypes.h>
#include <stdlib.h>

#include "objects/bridge/export/filter.h"

static int take_entry(struct upload_settings *out, const struct config_entry *entry,
		      struct vcs_error *err)
{
	struct span key = span_of_string(entry->key);
	int rc = 0;

	if (!cursor_skip_prefix(&key, "uploadpack."))
		return 0;
	if (span_is(key, "allowanysha1inwant")) {
		rc = config_entry_bool(&out->allow_any, entry, err);
		out->allow_tip = out->allow_reachable = out->allow_any;
	} else if (span_is(key, "allowtipsha1inwant")) {
		rc = config_entry_bool(&out->allow_tip, entry, err);
	} else if (span_is(key, "allowreachablesha1inwant")) {
		rc = config_entry_bool(&out->allow_reachable, entry, err);
	} else if (span_is(key, "allowfilter")) {
		rc = config_entry_bool(&out->allow_filter, entry, err);
	} else if (span_is(key, "allowrefinwant")) {
		rc = config_entry_bool(&out->allow_ref_in_want, entry, err);
	} else if (span_is(key, "keepalive")) {
		rc = config_entry_int(&out->keepalive_seconds, entry, err);
	}
	return rc;
}

int upload_settings_load(struct upload_settings *out, const struct config *config,
			 struct vcs_error *err)
{
	const char *unborn = "advertise";
	int rc = config_get_string(&unborn, config, "lsrefs.unborn", err);

	*out = (struct upload_settings){ .keepalive_seconds = 5 };
	out->advertise_unborn = !strcmp(unborn, "advertise");
	out->allow_unborn = out->advertise_unborn || !strcmp(unborn, "allow");
	if (!rc && !out->allow_unborn && strcmp(unborn, "ignore") != 0)
		rc = error_set(err, VCS_EINVALID,
			       "lsrefs.unborn is '%s'; set it to advertise, allow or ignore",
			       unborn);
	/* In order, since allowAnySHA1InWant overrides the two others that come before it. */
	for (size_t i = 0; !rc && i < config->count; i++)
		rc = take_entry(out, &config->entries[i], err);
	out->allow_any &= out->allow_tip && out->allow_reachable;
	return rc;
}

static int check_kind(const char *kind, const struct config *config, struct vcs_error *err)
{
	bool allowed = true;
	struct path key;
	int rc = config_get_bool(&allowed, config, "uploadpackfilter.allow", err);

	allowed |= !strcmp(kind, "tree") && config_find(config, "uploadpackfilter.tree.maxdepth");
	if (!rc)
		rc = path_format(&key, err, "uploadpackfilter.%s.allow", kind);
	if (!rc)
		rc = config_get_bool(&allowed, config, key.text, err);
	if (!rc && !allowed)
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "filter '%s' not supported; the server would have to set %s", kind,
			       key.text);
	return rc;
}

static int check_depth(const char *part, const struct config *config, struct vcs_error *err)
{
	struct object_filter *filter = NULL;
	int64_t most = INT64_MAX;
	int rc = config_get_int(&most, config, "uploadpackfilter.tree.maxdepth", err);

	if (!rc)
		rc = object_filter_parse(&filter, span_of_string(part), err);
	if (!rc && filter->depth_limit > (uint64_t)MAX_OF(most, 0))
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "tree filter allows max depth %" PRId64 ", but got %" PRIu64, most,
			       filter->depth_limit);
	object_filter_free(filter);
	return rc;
}

static int check_part(const char *part, const struct config *config, struct vcs_error *err)
{
	static const char *const kinds[] = { "blob:none", "blob:limit", "object:type", "tree" };
	int rc = 0;

	for (; !rc && string_starts_with(part, "combine:"); part += strlen("combine:"))
		rc = check_kind("combine", config, err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(kinds); i++)
		if (string_starts_with(part, kinds[i]))
			rc = check_kind(kinds[i], config, err);
	return rc || !string_starts_with(part, "tree:") ? rc : check_depth(part, config, err);
}

/* Takes off one level of %XX, and says whether there was one. */
static bool decode_level(char *text)
{
	const char *in = text;
	uint8_t byte;

	for (; *in; in++) {
		bool is_escape = *in == '%' && in[1] && in[2] && hex_decode(&byte, in + 1, 1);

		*text++ = (char)(is_escape ? byte : *in);
		in += is_escape ? 2 : 0;
	}
	*text = '\0';
	return text != in;
}

int upload_filter_parse(struct object_filter **out, const char *spec, const struct config *config,
			struct vcs_error *err)
{
	int rc = object_filter_parse(out, span_of_string(spec), err);
	char *flat = rc ? NULL : strdup(spec), *rest = flat;

	if (!flat)
		return rc ? rc : error_no_memory(err);
	/* In a valid spec '%' and '+' only serve to nest, so this lays all its parts side by side.
	 */
	while (decode_level(flat))
		;
	while (!rc && rest)
		rc = check_part(strsep(&rest, "+"), config, err);
	free(flat);
	return rc;
}
