#include "objects/bridge/server/http/request.h"

#include <strings.h>

#include "objects/bridge/wire/packet.h"

#define refuse(err, status, ...) (error_write((err), VCS_EINVALID, __VA_ARGS__), (status))

const char *http_status_text(enum http_status status)
{
	switch (status) {
	case HTTP_OK:
		return "OK";
	case HTTP_BAD_REQUEST:
		return "Bad Request";
	case HTTP_FORBIDDEN:
		return "Forbidden";
	case HTTP_NOT_FOUND:
		return "Not Found";
	case HTTP_METHOD_NOT_ALLOWED:
		return "Method Not Allowed";
	case HTTP_TOO_LARGE:
		return "Content Too Large";
	case HTTP_UNSUPPORTED_TYPE:
		return "Unsupported Media Type";
	default:
		return "Internal Server Error";
	}
}

static struct peer_text quoted(const char *text)
{
	return peer_text(span_of_string(text));
}

/* A second spelling of a path would get round the web server's rules for the first. */
static bool is_alias(const char *path)
{
	return *path != '/' || strstr(path, "//") || strstr(path, "/./") || strstr(path, "/../");
}

static bool parse_service(enum service *out, struct span name)
{
	return cursor_skip_prefix(&name, "git-") && cursor_take_service(out, &name) && !name.size;
}

static enum http_status parse_advert(struct http_request *out, const struct cgi_variables *cgi,
				     struct vcs_error *err)
{
	struct span name = { 0 };

	if (strcmp(cgi->method, "GET") != 0 && strcmp(cgi->method, "HEAD") != 0)
		return refuse(err, HTTP_METHOD_NOT_ALLOWED, "info/refs takes GET");
	for (const char *rest = cgi->query; *(rest += strspn(rest, "&"));) {
		struct span item = span_of(rest, strcspn(rest, "&"));

		rest += item.size;
		if (cursor_skip_prefix(&item, "service="))
			name = item;
	}
	if (!name.data)
		return refuse(err, HTTP_FORBIDDEN,
			      "git's dumb protocol is not served; unset GIT_SMART_HTTP");
	if (!parse_service(&out->service, name))
		return refuse(err, HTTP_FORBIDDEN, "the service '%s' is not offered",
			      peer_text(name).text);
	return HTTP_OK;
}

static enum http_status parse_post(struct http_request *out, const struct cgi_variables *cgi,
				   struct vcs_error *err)
{
	const char *service = service_name(out->service), *encoding = cgi->content_encoding;
	struct span type = span_of_string(cgi->content_type);
	struct span length = span_of_string(cgi->content_length);

	if (strcmp(cgi->method, "POST") != 0)
		return refuse(err, HTTP_METHOD_NOT_ALLOWED, "git-%s takes POST", service);
	/* No form can send this type, so a web page cannot push with a visitor's password. */
	if (!cursor_skip_prefix(&type, "application/x-git-") ||
	    !cursor_skip_prefix(&type, service) || !span_is(type, "-request"))
		return refuse(err, HTTP_UNSUPPORTED_TYPE,
			      "expected the Content-Type application/x-git-%s-request, not '%s'",
			      service, quoted(cgi->content_type).text);
	out->is_gzipped = !strcasecmp(encoding, "gzip") || !strcasecmp(encoding, "x-gzip");
	if (!out->is_gzipped && *encoding && strcasecmp(encoding, "identity") != 0)
		return refuse(err, HTTP_UNSUPPORTED_TYPE,
			      "expected the Content-Encoding gzip or none, not '%s'",
			      quoted(encoding).text);
	out->length = HTTP_UNKNOWN_LENGTH;
	if (length.size && (!cursor_take_decimal(&out->length, &length) || length.size))
		return refuse(err, HTTP_BAD_REQUEST, "the Content-Length '%s' is no number",
			      quoted(cgi->content_length).text);
	return HTTP_OK;
}

enum http_status http_request_parse(struct http_request *out, const struct cgi_variables *cgi,
				    struct vcs_error *err)
{
	const char *path = cgi->path, *end = strrchr(path, '/');

	*out = (struct http_request){ .wants_advert = string_ends_with(path, "/info/refs") };
	if (out->wants_advert)
		end -= strlen("/info");
	if (is_alias(path) ||
	    !(out->wants_advert || parse_service(&out->service, span_of_string(end + 1))) ||
	    end - path >= PATH_MAX ||
	    path_format(&out->repository, NULL, "%.*s", (int)(end - path), path))
		return refuse(err, HTTP_NOT_FOUND, "'%s' is no request of git's smart protocol",
			      quoted(path).text);
	return out->wants_advert ? parse_advert(out, cgi, err) : parse_post(out, cgi, err);
}

enum http_status http_request_permit(const struct http_request *request,
				     const struct config *config, const char *user,
				     struct vcs_error *err)
{
	bool is_push = request->service == SERVICE_RECEIVE_PACK, enabled = true;
	const char *key = is_push ? "http.receivepack" : "http.uploadpack";

	if (config_get_bool(&enabled, config, key, err))
		return HTTP_SERVER_ERROR;
	if (!enabled)
		return refuse(err, HTTP_FORBIDDEN, "the repository has %s set to false", key);
	if (is_push && !*user)
		return refuse(err, HTTP_FORBIDDEN,
			      "a push needs an authenticated user; use a URL at which the web "
			      "server asks for a password");
	return HTTP_OK;
}
