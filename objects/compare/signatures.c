#include "objects/compare/signatures.h"

#include <stdio.h>

#include "objects/format/headers.h"

static const char *const openings[] = {
	"-----BEGIN PGP SIGNATURE-----",
	"-----BEGIN PGP MESSAGE-----",
	"-----BEGIN SSH SIGNATURE-----",
	"-----BEGIN SIGNED MESSAGE-----",
};

struct tag_parts {
	struct span headers; /* up to the first signature header */
	struct span signature_headers;
	struct span message; /* with the blank line before it */
	struct span signature;
};

struct signature_name {
	char text[64];
};

static struct signature_name signature_name(const struct vcs_hash *hash)
{
	struct signature_name name = { "gpgsig" };

	if (hash != hash_sha1())
		snprintf(name.text, sizeof(name.text), "gpgsig-%s", hash->name);
	return name;
}

static bool is_signature_name(struct span name)
{
	return span_is(name, "gpgsig") || (cursor_skip_prefix(&name, "gpgsig-") && name.size);
}

static bool comes_after(struct span a, struct span b)
{
	size_t shared = MIN_OF(a.size, b.size);
	int order = shared ? memcmp(a.data, b.data, shared) : 0;

	return order ? order > 0 : a.size > b.size;
}

/* False unless the signature headers are last and sorted. */
static bool split(struct tag_parts *parts, struct span tag)
{
	struct span rest = tag, line, payload = tag, last_name = { 0 };
	struct header header;

	while (cursor_take_line(&line, &rest))
		for (size_t i = 0; i < ARRAY_SIZE(openings); i++)
			if (span_starts_with(line, openings[i]))
				payload.size = (size_t)(line.data - tag.data);
	*parts = (struct tag_parts){ .headers = span_of(tag.data, 0), .signature = tag };
	cursor_skip(&parts->signature, payload.size);
	while (cursor_take_header(&header, &payload)) {
		if (!is_signature_name(header.name)) {
			if (last_name.size)
				return false;
			parts->headers.size += header.raw.size;
			continue;
		}
		if (comes_after(last_name, header.name))
			return false;
		if (!last_name.size)
			parts->signature_headers.data = header.raw.data;
		parts->signature_headers.size += header.raw.size;
		last_name = header.name;
	}
	parts->message = payload;
	return true;
}

bool tag_may_be_signed(struct span tag)
{
	struct tag_parts parts;

	return !split(&parts, tag) || parts.signature.size || parts.signature_headers.size;
}

/* Appends those of the @headers that sort after @pivot, or the others; all but @skipped. */
static void append_headers(struct buffer *out, struct span headers, const char *pivot, bool after,
			   const uint8_t *skipped)
{
	struct header header;

	while (cursor_take_header(&header, &headers))
		if (header.raw.data != skipped &&
		    comes_after(header.name, span_of_string(pivot)) == after)
			buffer_append_span(out, header.raw);
}

static bool exchange(struct buffer *out, struct span tag, const char *own, const char *other)
{
	struct span headers, for_body = { 0 };
	struct tag_parts parts;
	struct header header;

	if (!split(&parts, tag))
		return false;
	headers = parts.signature_headers;
	while (!for_body.size && cursor_take_header(&header, &headers))
		if (span_is(header.name, other))
			for_body = header.raw;

	buffer_append_span(out, parts.headers);
	append_headers(out, parts.signature_headers, own, false, for_body.data);
	if (parts.signature.size)
		buffer_append_string(out, own);
	header_fold(out, parts.signature);
	append_headers(out, parts.signature_headers, own, true, for_body.data);
	buffer_append_span(out, parts.message);
	cursor_skip_prefix(&for_body, other);
	header_unfold(out, for_body);
	return true;
}

int tag_place_signatures(struct buffer *out, struct span tag, const struct vcs_hash *from,
			 const struct vcs_hash *to, struct vcs_error *err)
{
	const struct signature_name own = signature_name(from), other = signature_name(to);
	struct buffer back = { 0 };
	bool moves;
	int rc;

	buffer_clear(out);
	moves = from != to && exchange(out, tag, own.text, other.text) &&
		exchange(&back, buffer_span(out), other.text, own.text) &&
		span_equal(buffer_span(&back), tag);
	rc = out->failed ? error_no_memory(err) : buffer_check(&back, err);
	buffer_release(&back);
	if (rc || moves)
		return rc;
	buffer_clear(out);
	buffer_append_span(out, tag);
	return buffer_check(out, err);
}
