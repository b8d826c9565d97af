#include "objects/bridge/wire/url.h"

#include <stdlib.h>

#include "lib/ascii.h"

/* The first rows are in the order of enum url_scheme. */
static const struct {
	const char *name;
	enum url_scheme scheme;
} schemes[] = {
	{ "file", URL_FILE },	{ "ssh", URL_SSH },	{ "git", URL_GIT },
	{ "http", URL_HTTP },	{ "https", URL_HTTPS }, { "git+ssh", URL_SSH },
	{ "ssh+git", URL_SSH },
};

const char *url_scheme_name(enum url_scheme scheme)
{
	return schemes[scheme].name;
}

/* Takes "NAME@separator", where NAME could be a scheme or a remote helper. */
static bool take_scheme(struct span *name, struct span *in, const char *separator)
{
	struct span rest = *in;
	uint8_t c;

	*name = span_of(in->data, 0);
	while (!cursor_skip_prefix(&rest, separator)) {
		if (!cursor_take_byte(&c, &rest) ||
		    !(ascii_is_alpha(c) || ascii_is_digit(c) || (name->size && strchr("+-.", c))))
			return false;
		name->size++;
	}
	*in = rest;
	return true;
}

bool url_is_path(const char *text)
{
	return text[strcspn(text, ":/")] != ':';
}

char *url_shown(const char *text)
{
	const char *start = strstr(text, "://"), *host;

	if (!start)
		return strdup(text);
	start += strlen("://");
	host = start;
	for (const char *at = start; *at && *at != '/'; at++)
		if (*at == '@')
			host = at + 1;
	return string_format("%.*s%s", (int)(start - text), text, host);
}

char *url_decode(struct span text)
{
	struct buffer out = { 0 };
	uint8_t c, decoded;

	while (cursor_take_byte(&c, &text)) {
		if (c == '%' && text.size >= 2 && hex_decode(&decoded, text.data, 1) && decoded) {
			c = decoded;
			cursor_skip(&text, 2);
		}
		buffer_append_byte(&out, c);
	}
	return buffer_detach(&out);
}

/* The '[' of "[HOST]" or "USER@[HOST]", or NULL. */
static char *opening_bracket(char *text)
{
	char *open = strstr(text, "@[");

	open = open ? open + 1 : text;
	return *open == '[' && strchr(open, ']') ? open : NULL;
}

/* Where a colon can no longer be part of an IPv6 address. */
static char *past_brackets(char *text)
{
	char *open = opening_bracket(text);

	return open ? strchr(open, ']') + 1 : text;
}

/* Cuts ":PORT" off the end of @text and returns the digits, or NULL. */
static const char *cut_port(char *text)
{
	char *colon = strchr(text, ':');
	struct span digits = span_of_string(colon ? colon + 1 : "");
	uint64_t number;

	if (!colon || !cursor_take_decimal(&number, &digits) || digits.size || number > UINT16_MAX)
		return NULL;
	*colon = '\0';
	return colon + 1;
}

/* @text is changed. */
static int set_host(struct url *out, char *text, struct vcs_error *err)
{
	char *open = opening_bracket(text), *tail = past_brackets(text);
	const char *port = cut_port(tail);

	if (!strcmp(tail + strcspn(tail, ":"), ":"))
		*strchr(tail, ':') = '\0';
	if (open) {
		tail[-1] = *open++ = '\0';
		/* "[HOST:PORT]:PATH" is the only way to give a port without a scheme. */
		port = port ? port : cut_port(open);
	}
	out->host = string_format("%s%s", text, open ? open : "");
	out->port = port ? strdup(port) : NULL;
	return out->host && (out->port || !port) ? 0 : error_no_memory(err);
}

/* @text is changed. @separator ends the host. */
static int split(struct url *out, char *text, char separator, struct vcs_error *err)
{
	char *end = strchr(past_brackets(text), separator);
	const char *path = end && separator == ':' ? end + 1 : end;

	if (!path || !*path)
		return error_set(err, VCS_EINVALID, "it has no path");
	out->path = strdup(path + (out->scheme != URL_FILE && string_starts_with(path, "/~")));
	*end = '\0';
	return out->path ? set_host(out, text, err) : error_no_memory(err);
}

static int find_scheme(enum url_scheme *out, struct span name, struct vcs_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(schemes); i++) {
		*out = schemes[i].scheme;
		if (span_is(name, schemes[i].name))
			return 0;
	}
	return error_set(err, VCS_EUNSUPPORTED,
			 "vcs does not speak '%.*s'; use a path, or file, ssh, http or https",
			 SPAN_ARG(name));
}

static int parse(struct url *out, const char *text, struct vcs_error *err)
{
	struct span rest = span_of_string(text), name;
	bool has_scheme = take_scheme(&name, &rest, "://");
	int rc = has_scheme ? find_scheme(&out->scheme, name, err) : 0;
	char *copy;

	if (rc || out->scheme == URL_HTTP || out->scheme == URL_HTTPS)
		return rc;
	if (!has_scheme && take_scheme(&name, &rest, "::"))
		return error_set(
			err, VCS_EUNSUPPORTED,
			"vcs does not go through the remote helper '%.*s'; give a plain URL",
			SPAN_ARG(name));
	copy = has_scheme ? url_decode(rest) : strdup(text);
	if (!copy)
		return error_no_memory(err);
	if (url_is_path(text)) {
		out->path = copy;
		return *copy ? 0 : error_set(err, VCS_EINVALID, "it has no path");
	}
	if (!has_scheme)
		out->scheme = URL_SSH;
	rc = split(out, copy, has_scheme ? '/' : ':', err);
	free(copy);
	return rc;
}

int url_parse(struct url *out, const char *text, struct vcs_error *err)
{
	int rc = parse(out, text, err);
	char *shown;

	if (!rc && out->host && *out->host == '-')
		rc = error_set(err, VCS_EINVALID, "its host looks like an option");
	if (!rc && out->path && *out->path == '-')
		rc = error_set(err, VCS_EINVALID,
			       "its path looks like an option; put ./ before it");
	if (!rc)
		return 0;
	shown = url_shown(text);
	error_prepend(err, "cannot use the URL '%s'", shown ? shown : "");
	free(shown);
	return rc;
}

void url_release(struct url *url)
{
	free(url->host);
	free(url->port);
	free(url->path);
	*url = (struct url){ 0 };
}

struct url_rule {
	struct span base;
	size_t replaced; /* bytes at the start of the URL */
};

/* The longest match among the keys "url.BASE@suffix". */
static struct url_rule find_rule(const char *text, const struct config *config, const char *suffix,
				 bool plain_only)
{
	struct url_rule rule = { span_of_string(""), 0 };

	for (size_t i = 0; i < config->count; i++) {
		const struct config_entry *entry = &config->entries[i];
		struct span key = span_of_string(entry->key);

		if (entry->value && cursor_skip_prefix(&key, "url.") &&
		    string_ends_with((const char *)key.data, suffix) &&
		    !(plain_only && span_starts_with(key, HELPER_PREFIX)) &&
		    string_starts_with(text, entry->value) && strlen(entry->value) > rule.replaced)
			rule = (struct url_rule){ span_of(key.data, key.size - strlen(suffix)),
						  strlen(entry->value) };
	}
	return rule;
}

char *url_rewrite(const char *text, const struct config *config)
{
	struct url_rule rule = find_rule(text, config, ".insteadof", false);
	char *out = string_format("%.*s%s", SPAN_ARG(rule.base), text + rule.replaced);

	if (out && string_starts_with(out, HELPER_PREFIX))
		memmove(out, out + strlen(HELPER_PREFIX), strlen(out) - strlen(HELPER_PREFIX) + 1);
	return out;
}

char *url_rewrite_inner(const char *text, const struct config *config, bool for_push)
{
	struct url_rule rule = find_rule(text, config, ".pushinsteadof", true);

	if (!for_push || !rule.replaced)
		rule = find_rule(text, config, ".insteadof", true);
	return string_format("%.*s%s", SPAN_ARG(rule.base), text + rule.replaced);
}

/* How much of @base no "../" can remove: the scheme and host. */
static size_t root_size(const char *base)
{
	const char *host = strstr(base, "://"), *bracket = strchr(base, ']');

	if (url_is_path(base))
		return 0;
	if (host)
		return (size_t)(host - base) + strlen("://") + strcspn(host + strlen("://"), "/");
	host = bracket && strchr(bracket, ':') ? bracket : base;
	return (size_t)(host - base) + strcspn(host, ":") + 1;
}

char *url_resolve(const char *text, const char *base)
{
	struct span rest = span_of_string(text);
	size_t root = root_size(base), size = strlen(base);
	bool after_colon;

	if (!span_starts_with(rest, "./") && !span_starts_with(rest, "../"))
		return strdup(text);
	/* The file system knows best where ".." leads. */
	if (url_is_path(base) && *base != '/')
		return string_format("%s/%s", base, text);
	for (;;) {
		while (size > root && base[size - 1] == '/')
			size--;
		if (cursor_skip_prefix(&rest, "../")) {
			while (size > root && base[size - 1] != '/')
				size--;
		} else if (!cursor_skip_prefix(&rest, "./")) {
			break;
		}
	}
	after_colon = size && base[size - 1] == ':' && base[size] != '/';
	return string_format("%.*s%s%.*s", (int)size, base, after_colon ? "" : "/", SPAN_ARG(rest));
}
