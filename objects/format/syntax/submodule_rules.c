#include "objects/format/syntax/submodule_rules.h"

#include "lib/compiler.h"

/* Either slash separates, since the clone may be made on Windows. */
static bool skip_component(struct span *in, const char *name)
{
	struct span rest = *in;

	if (!cursor_skip_prefix(&rest, name) ||
	    !(cursor_skip_prefix(&rest, "/") || cursor_skip_prefix(&rest, "\\")))
		return false;
	*in = rest;
	return true;
}

bool submodule_name_is_safe(struct span name)
{
	bool at_start = true;

	if (!name.size)
		return false;
	for (; name.size; cursor_skip(&name, 1)) {
		if (at_start && (span_is(name, "..") || skip_component(&name, "..")))
			return false;
		at_start = name.data[0] == '/' || name.data[0] == '\\';
	}
	return true;
}

static bool has_newline(const char *url)
{
	return strchr(url, '\n') || strcasestr(url, "%0a");
}

/* Enough "../" eat the host of the superproject's URL, and what follows takes its place. */
static bool replaces_host(struct span url)
{
	bool climbs = false;

	while (url.size) {
		if (skip_component(&url, ".."))
			climbs = true;
		else if (!skip_component(&url, "."))
			break;
	}
	return climbs && (span_starts_with(url, ":") || span_starts_with(url, "/"));
}

static bool has_host(const char *url)
{
	size_t scheme_size = strcspn(url, ":/");
	const char *host, *at;

	if (!scheme_size || strncmp(url + scheme_size, "://", strlen("://")) != 0)
		return false;
	host = url + scheme_size + strlen("://");
	at = memchr(host, '@', strcspn(host, "/?#"));
	return strcspn(at ? at + 1 : host, ":/?#") > 0;
}

bool submodule_url_is_safe(const char *url)
{
	static const char *const curl_schemes[] = { "http:", "https:", "ftp:", "ftps:" };
	struct span text = span_of_string(url), in = text;

	if (skip_component(&in, ".") || skip_component(&in, "..") || span_starts_with(in, "git://"))
		return !has_newline(url) && !replaces_host(text);
	for (size_t i = 0; i < ARRAY_SIZE(curl_schemes); i++) {
		if (!cursor_skip_prefix(&in, curl_schemes[i]))
			continue;
		/* "https::URL" hands URL to the helper for https. */
		if (cursor_skip_prefix(&in, ":"))
			return !has_newline(url) && has_host((const char *)in.data);
		return !span_starts_with(in, "//") || (!has_newline(url) && has_host(url));
	}
	return url[0] != '-';
}
