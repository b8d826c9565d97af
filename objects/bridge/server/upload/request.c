#include "objects/bridge/server/upload/request.h"

#include <stdio.h>
#include <stdlib.h>

/* As in git, a longer list of prefixes is ignored: the client filters the answer anyway. */
#define MAX_PREFIXES 65536
#define MAX_NAMES 65536

enum place {
	IN_LS_REFS = 1,
	IN_FETCH = 2,
	IN_CAPABILITIES = 4, /* of version 0 */
};

#define FLAG(name, field, places)                                    \
	{                                                            \
		name, offsetof(struct upload_request, field), places \
	}

static const struct {
	const char *name;
	size_t offset;
	unsigned places;
} flags[] = {
	FLAG("peel", peel, IN_LS_REFS),
	FLAG("symrefs", symrefs, IN_LS_REFS),
	FLAG("unborn", unborn, IN_LS_REFS),
	FLAG("done", done, IN_FETCH),
	FLAG("wait-for-done", wait_for_done, IN_FETCH),
	FLAG("deepen-relative", deepen_relative, IN_FETCH | IN_CAPABILITIES),
	FLAG("thin-pack", thin, IN_FETCH | IN_CAPABILITIES),
	FLAG("ofs-delta", offset_deltas, IN_FETCH | IN_CAPABILITIES),
	FLAG("no-progress", no_progress, IN_FETCH | IN_CAPABILITIES),
	FLAG("include-tag", include_tag, IN_FETCH | IN_CAPABILITIES),
	FLAG("multi_ack", multi_ack, IN_CAPABILITIES),
	FLAG("multi_ack_detailed", multi_ack_detailed, IN_CAPABILITIES),
	FLAG("no-done", no_done, IN_CAPABILITIES),
	FLAG("side-band", side_band, IN_CAPABILITIES),
	FLAG("side-band-64k", side_band_64k, IN_CAPABILITIES),
};

struct parser {
	struct upload_request *out;
	struct wire *wire;
	const struct vcs_hash *hash;
	struct packet line;
};

static bool take_flag(struct upload_request *out, struct span word, enum place place)
{
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (flags[i].places & place && span_is(word, flags[i].name)) {
			*((bool *)out + flags[i].offset) = true;
			return true;
		}
	}
	return false;
}

/* As wire_read_line(), but a hangup is for the caller to judge. */
static int read_line(struct packet *line, struct wire *wire, struct vcs_error *err)
{
	int rc = wire_read(line, wire, err);

	if (rc || !line->data.size)
		return rc;
	line->data.size -= line->data.data[line->data.size - 1] == '\n';
	if (memchr(line->data.data, '\0', line->data.size))
		return wire_unexpected(wire, *line, "a line of text", err);
	return 0;
}

static int refuse(const struct parser *self, const char *wanted, struct vcs_error *err)
{
	return wire_unexpected(self->wire, self->line, wanted, err);
}

static int parse_id(struct vcs_oid *out, const struct parser *self, struct span text,
		    struct vcs_error *err)
{
	char wanted[64];

	if (oid_parse(out, text, self->hash))
		return 0;
	snprintf(wanted, sizeof(wanted), "a %s id", self->hash->name);
	return refuse(self, wanted, err);
}

static int add_id(struct oid_set *set, const struct parser *self, struct span text,
		  struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = parse_id(&id, self, text, err);

	return rc ? rc : oid_set_add(NULL, NULL, set, &id, err);
}

static int add_name(struct string_list *names, const struct parser *self, struct span name,
		    struct vcs_error *err)
{
	if (names->count == MAX_NAMES)
		return error_set(err, VCS_ELIMIT, "%s named over %d refs in one request",
				 self->wire->peer, MAX_NAMES);
	return string_list_adopt(names, string_from_span(name), err);
}

static bool parse_positive(uint64_t *out, struct span text, uint64_t most)
{
	return cursor_take_decimal(out, &text) && !text.size && *out && *out <= most;
}

/* The lines that both versions have, apart from "want". */
static int take_restriction(const struct parser *self, struct vcs_error *err)
{
	struct upload_request *out = self->out;
	struct span rest = self->line.data;

	if (cursor_skip_prefix(&rest, "shallow "))
		return add_id(&out->shallow, self, rest, err);
	if (cursor_skip_prefix(&rest, "deepen "))
		return parse_positive(&out->depth, rest, DEPTH_INFINITE) ?
			       0 :
			       refuse(self, "a depth from 1 to 2147483647", err);
	if (cursor_skip_prefix(&rest, "deepen-since ")) {
		if (!cursor_take_decimal(&out->since, &rest) || rest.size)
			return refuse(self, "a time in seconds", err);
		out->since = MAX_OF(out->since, 1);
		return 0;
	}
	if (cursor_skip_prefix(&rest, "deepen-not "))
		return add_name(&out->deepen_not, self, rest, err);
	if (!cursor_skip_prefix(&rest, "filter "))
		return refuse(self, "a line of a fetch request", err);
	if (out->filter)
		return refuse(self, "one filter only", err);
	out->filter = string_from_span(rest);
	return out->filter ? 0 : error_no_memory(err);
}

static int check_restrictions(const struct upload_request *request, struct vcs_error *err)
{
	if (request->depth && (request->since || request->deepen_not.count))
		return error_set(err, VCS_EINVALID,
				 "deepen cannot be used with deepen-since or deepen-not");
	return 0;
}

static int check_format(const struct parser *self, struct span name, struct vcs_error *err)
{
	if (span_is(name, self->hash->name))
		return 0;
	return error_set(err, VCS_EUNSUPPORTED,
			 "this URL serves %s, but %s uses %s; use the URL for that hash",
			 self->hash->name, self->wire->peer, peer_text(name).text);
}

static int take_fetch_argument(const struct parser *self, struct vcs_error *err)
{
	struct span rest = self->line.data;
	struct vcs_oid id;
	int rc;

	if (cursor_skip_prefix(&rest, "want "))
		return add_id(&self->out->wants, self, rest, err);
	if (cursor_skip_prefix(&rest, "want-ref "))
		return add_name(&self->out->wanted_refs, self, rest, err);
	if (!cursor_skip_prefix(&rest, "have "))
		return take_flag(self->out, rest, IN_FETCH) ? 0 : take_restriction(self, err);
	rc = parse_id(&id, self, rest, err);
	return rc ? rc : oid_list_add(&self->out->haves, &id, err);
}

static int take_ls_refs_argument(const struct parser *self, struct vcs_error *err)
{
	struct string_list *prefixes = &self->out->prefixes;
	struct span rest = self->line.data;

	if (take_flag(self->out, rest, IN_LS_REFS))
		return 0;
	if (!cursor_skip_prefix(&rest, "ref-prefix "))
		return refuse(self, "an argument of ls-refs", err);
	return prefixes->count < MAX_PREFIXES ? add_name(prefixes, self, rest, err) : 0;
}

static int take_key(bool *has_format, const struct parser *self, struct vcs_error *err)
{
	struct span rest = self->line.data;

	if (!self->out->command && cursor_skip_prefix(&rest, "command=")) {
		if (!span_is(rest, "fetch") && !span_is(rest, "ls-refs"))
			return refuse(self, "the command ls-refs or fetch", err);
		self->out->command = span_is(rest, "fetch") ? UPLOAD_FETCH : UPLOAD_LS_REFS;
		return 0;
	}
	if (cursor_skip_prefix(&rest, "object-format=")) {
		*has_format = true;
		return check_format(self, rest, err);
	}
	if (span_starts_with(rest, "agent=") || span_starts_with(rest, "server-option=") ||
	    span_starts_with(rest, "session-id="))
		return 0;
	return refuse(self, "one command and its capabilities", err);
}

static int read_keys(struct parser *self, struct vcs_error *err)
{
	bool has_format = false;
	int rc = 0;

	while (!rc && self->line.kind == PACKET_DATA) {
		rc = take_key(&has_format, self, err);
		if (!rc)
			rc = read_line(&self->line, self->wire, err);
	}
	if (!rc && !self->out->command)
		rc = refuse(self, "a command", err);
	return rc || has_format ? rc : check_format(self, span_of_string("sha1"), err);
}

int upload_request_read_v2(struct upload_request *out, struct wire *wire,
			   const struct vcs_hash *hash, struct vcs_error *err)
{
	struct parser self = { .out = out, wire, hash };
	int rc = read_line(&self.line, wire, err);

	if (rc || self.line.kind == PACKET_HANGUP || self.line.kind == PACKET_FLUSH)
		return rc;
	rc = read_keys(&self, err);
	if (!rc && self.line.kind == PACKET_DELIMITER)
		rc = read_line(&self.line, wire, err);
	while (!rc && self.line.kind == PACKET_DATA) {
		rc = out->command == UPLOAD_FETCH ? take_fetch_argument(&self, err) :
						    take_ls_refs_argument(&self, err);
		if (!rc)
			rc = read_line(&self.line, wire, err);
	}
	if (!rc && self.line.kind != PACKET_FLUSH)
		rc = refuse(&self, "a flush", err);
	if (out->prefixes.count == MAX_PREFIXES)
		string_list_release(&out->prefixes);
	out->side_band_64k = true;
	return rc ? rc : check_restrictions(out, err);
}

static struct span take_word(struct span *words)
{
	struct span word = *words;

	if (!cursor_take_until(&word, words, ' '))
		words->size = 0;
	return word;
}

static int take_want(const struct parser *self, struct span words, struct vcs_error *err)
{
	int rc = add_id(&self->out->wants, self, take_word(&words), err);

	while (!rc && words.size) {
		struct span word = take_word(&words);

		if (cursor_skip_prefix(&word, "object-format="))
			rc = check_format(self, word, err);
		else
			take_flag(self->out, word, IN_CAPABILITIES);
	}
	return rc;
}

int upload_request_read_v0(struct upload_request *out, struct wire *wire,
			   const struct vcs_hash *hash, struct vcs_error *err)
{
	struct parser self = { .out = out, wire, hash };
	int rc = read_line(&self.line, wire, err);

	if (rc || self.line.kind == PACKET_HANGUP)
		return rc;
	while (!rc && self.line.kind == PACKET_DATA) {
		struct span rest = self.line.data;

		rc = cursor_skip_prefix(&rest, "want ") ? take_want(&self, rest, err) :
							  take_restriction(&self, err);
		if (!rc)
			rc = read_line(&self.line, wire, err);
	}
	if (!rc && self.line.kind != PACKET_FLUSH)
		rc = refuse(&self, "a flush", err);
	out->command = out->wants.list.count ? UPLOAD_FETCH : UPLOAD_END;
	out->multi_ack |= out->multi_ack_detailed;
	return rc ? rc : check_restrictions(out, err);
}

int have_line_read(struct have_line *out, struct wire *wire, const struct vcs_hash *hash,
		   struct vcs_error *err)
{
	struct parser self = { .wire = wire, hash };
	int rc = read_line(&self.line, wire, err);
	struct span rest = self.line.data;

	out->kind = HAVE_ID;
	if (rc)
		return rc;
	if (cursor_skip_prefix(&rest, "have "))
		return parse_id(&out->id, &self, rest, err);
	if (self.line.kind == PACKET_FLUSH)
		out->kind = HAVE_FLUSH;
	else if (self.line.kind == PACKET_HANGUP)
		out->kind = HAVE_HANGUP;
	else if (span_is(rest, "done"))
		out->kind = HAVE_DONE;
	else
		return refuse(&self, "'have' or 'done'", err);
	return 0;
}

void upload_request_release(struct upload_request *request)
{
	string_list_release(&request->prefixes);
	oid_set_release(&request->wants);
	string_list_release(&request->wanted_refs);
	free(request->haves.ids);
	oid_set_release(&request->shallow);
	string_list_release(&request->deepen_not);
	free(request->filter);
	*request = (struct upload_request){ 0 };
}
