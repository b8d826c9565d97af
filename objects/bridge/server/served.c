#include "objects/bridge/server/served.h"

#include <stdlib.h>

#include "objects/bridge/wire/packet.h"

const char *service_name(enum service service)
{
	return service == SERVICE_UPLOAD_PACK ? "upload-pack" : "receive-pack";
}

bool cursor_take_service(enum service *out, struct span *in)
{
	*out = span_starts_with(*in, "upload") ? SERVICE_UPLOAD_PACK : SERVICE_RECEIVE_PACK;
	return cursor_skip_prefix(in, service_name(*out));
}

unsigned protocol_version_parse(const char *parameters)
{
	unsigned version = 0;

	for (const char *rest = parameters; rest && *(rest += strspn(rest, ":"));) {
		struct span item = span_of(rest, strcspn(rest, ":"));

		if (span_is(item, "version=2"))
			return 2;
		if (span_is(item, "version=1"))
			version = 1;
		rest += item.size;
	}
	return version;
}

/* git puts the word in single quotes, which it leaves only to write \' or \!. */
static bool unquote_word(struct buffer *out, struct span text)
{
	struct span part;
	uint8_t escaped;

	while (cursor_skip_prefix(&text, "'") && cursor_take_until(&part, &text, '\'')) {
		buffer_append_span(out, part);
		if (!text.size)
			return true;
		if (!cursor_skip_prefix(&text, "\\") || !cursor_take_byte(&escaped, &text) ||
		    (escaped != '\'' && escaped != '!'))
			break;
		buffer_append_byte(out, escaped);
	}
	return false;
}

int ssh_command_parse(enum service *service, char **path, const char *command,
		      struct vcs_error *err)
{
	struct span rest = span_of_string(command);
	struct buffer word = { 0 };
	int rc = 0;

	*path = NULL;
	if (!(cursor_skip_prefix(&rest, "git-") || cursor_skip_prefix(&rest, "git ")) ||
	    !cursor_take_service(service, &rest) || !cursor_skip_prefix(&rest, " ") ||
	    !unquote_word(&word, rest))
		rc = error_set(err, VCS_EINVALID,
			       "this account runs only git-upload-pack 'PATH' and "
			       "git-receive-pack 'PATH', not: %s",
			       peer_text(span_of_string(command)).text);
	else if (!(*path = buffer_detach(&word)))
		rc = error_no_memory(err);
	buffer_release(&word);
	return rc;
}
