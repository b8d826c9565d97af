#include "objects/bridge/client/fetch/request.h"

#include <stdlib.h>

#include "objects/bridge/client/fetch/responses.h"
#include "objects/revision/shorthand.h"

static bool ends_with_expansion(const struct string_list *prefixes)
{
	char *const *last;

	if (prefixes->count < REF_RULE_COUNT)
		return false;
	last = prefixes->items + prefixes->count - REF_RULE_COUNT;
	for (size_t i = 1; i < REF_RULE_COUNT; i++) {
		struct span rest = span_of_string(last[i]);

		if (!cursor_skip_prefix(&rest, ref_rules[i].before) ||
		    !cursor_skip_prefix(&rest, last[0]) || !span_is(rest, ref_rules[i].after))
			return false;
	}
	return true;
}

/* Taken for a prefix, the "refs/p" of a branch called p would bring in refs/pull/. */
static int add_prefix(struct git_request *request, struct span text, struct vcs_error *err)
{
	struct string_list *prefixes = &request->prefixes;
	int rc = string_list_adopt(prefixes, string_from_span(text), err);

	if (rc || !ends_with_expansion(prefixes))
		return rc;
	for (size_t i = 0; !rc && i < REF_RULE_COUNT; i++) {
		rc = string_list_adopt(&request->names, prefixes->items[--prefixes->count], err);
		prefixes->items[prefixes->count] = NULL;
	}
	return rc;
}

/* Haves and the options of a pack mean nothing here, since the pack is empty. */
static int take_argument(struct git_request *request, const struct wire *git, struct packet line,
			 const struct vcs_hash *hash, struct vcs_error *err)
{
	struct span text = line.data;
	struct vcs_oid id;

	request->symrefs |= span_is(text, "symrefs");
	request->peel |= span_is(text, "peel");
	request->unborn |= span_is(text, "unborn");
	request->done |= span_is(text, "done");
	request->deepens |= span_starts_with(text, "deepen");
	if (cursor_skip_prefix(&text, "ref-prefix "))
		return add_prefix(request, text, err);
	if (cursor_skip_prefix(&text, "server-option="))
		return string_list_adopt(&request->server_options, string_from_span(text), err);
	if (!cursor_skip_prefix(&text, "want "))
		return 0;
	return oid_parse(&id, text, hash) ? oid_list_add(&request->wants, &id, err) :
					    wire_unexpected(git, line, "an id", err);
}

int git_request_read(struct git_request *out, struct wire *git, const struct vcs_hash *hash,
		     struct vcs_error *err)
{
	struct packet line;
	int rc = wire_read(&line, git, err);

	if (rc || line.kind == PACKET_FLUSH || line.kind == PACKET_HANGUP)
		return rc;
	if (span_starts_with(line.data, "command=ls-refs"))
		out->kind = GIT_REQUEST_LS_REFS;
	else if (span_starts_with(line.data, "command=fetch"))
		out->kind = GIT_REQUEST_FETCH;
	else
		return wire_unexpected(git, line, "ls-refs or fetch", err);
	while (!rc && !(rc = wire_read_line(&line, git, err)) && line.kind != PACKET_FLUSH)
		rc = take_argument(out, git, line, hash, err);
	return rc;
}

void git_request_release(struct git_request *request)
{
	string_list_release(&request->server_options);
	string_list_release(&request->prefixes);
	string_list_release(&request->names);
	free(request->wants.ids);
	*request = (struct git_request){ 0 };
}

bool git_request_covers(const struct git_request *request, const char *name)
{
	if (!request->names.count)
		return prefixes_match(&request->prefixes, name);
	return (request->prefixes.count && prefixes_match(&request->prefixes, name)) ||
	       string_list_contains(&request->names, name);
}
