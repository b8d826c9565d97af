#include "objects/format/signature.h"

#include "objects/format/headers.h"

#define HEADER_STEM "gpgsig"

static bool opens_signature(struct span line)
{
	return cursor_skip_prefix(&line, "-----BEGIN ") &&
	       (span_starts_with(line, "PGP SIGNATURE-----") ||
		span_starts_with(line, "PGP MESSAGE-----") ||
		span_starts_with(line, "SSH SIGNATURE-----") ||
		span_starts_with(line, "SIGNED MESSAGE-----"));
}

size_t tag_signature_offset(struct span tag)
{
	size_t offset = tag.size;
	struct span line;

	for (struct span in = tag; cursor_take_line(&line, &in);)
		if (opens_signature(line))
			offset = (size_t)(line.data - tag.data);
	return offset;
}

/* What follows "gpgsig-" in the name of the header for @hash; SHA-1's is just "gpgsig". */
static struct span header_suffix(const struct vcs_hash *hash)
{
	return span_of_string(hash == hash_sha1() ? "" : hash->name);
}

static bool parse_header_suffix(struct span *out, const struct header *header)
{
	*out = header->name;
	return cursor_skip_prefix(out, HEADER_STEM) &&
	       (!out->size || (cursor_skip_prefix(out, "-") && out->size));
}

bool commit_is_signed_under(struct span commit, const struct vcs_hash *hash)
{
	struct header header;
	struct span suffix;

	while (cursor_take_header(&header, &commit))
		if (parse_header_suffix(&suffix, &header) &&
		    span_equal(suffix, header_suffix(hash)))
			return true;
	return false;
}

static bool sorts_before(struct span a, struct span b)
{
	int order = memcmp(a.data, b.data, MIN_OF(a.size, b.size));

	return order ? order < 0 : a.size < b.size;
}

/* Appends *@signature as a header, unless it is empty, and empties it. */
static void flush_signature(struct buffer *out, struct span *signature, struct span suffix)
{
	if (!signature->size)
		return;
	buffer_append_string(out, suffix.size ? HEADER_STEM "-" : HEADER_STEM);
	buffer_append_span(out, suffix);
	header_fold(out, *signature);
	signature->size = 0;
}

/*
 * False if there is nothing to move, and if the signature headers are not last and sorted: the
 * way back would put them so, and therefore could not restore this tag.
 */
static bool move_signatures(struct buffer *out, struct span tag, const struct vcs_hash *from,
			    const struct vcs_hash *to)
{
	struct span from_suffix = header_suffix(from), to_suffix = header_suffix(to);
	struct span in, leaving = tag, arriving = { 0 }, previous = { 0 }, suffix;
	struct header header;

	buffer_clear(out);
	if (!cursor_take(&in, &leaving, tag_signature_offset(tag)))
		return false;
	while (cursor_take_header(&header, &in)) {
		bool is_signature = parse_header_suffix(&suffix, &header);

		if (previous.data && (!is_signature || sorts_before(suffix, previous)))
			return false;
		if (is_signature) {
			previous = suffix;
			if (sorts_before(from_suffix, suffix))
				flush_signature(out, &leaving, from_suffix);
		}
		if (is_signature && !arriving.data && span_equal(suffix, to_suffix)) {
			arriving = header.raw;
			cursor_skip(&arriving, header.name.size);
		} else {
			buffer_append_span(out, header.raw);
		}
	}
	flush_signature(out, &leaving, from_suffix);
	buffer_append_span(out, in);
	header_unfold(out, arriving);
	return !span_equal(buffer_span(out), tag);
}

bool tag_move_signatures(struct buffer *out, struct buffer *scratch, struct span tag,
			 const struct vcs_hash *from, const struct vcs_hash *to)
{
	buffer_clear(scratch);
	return move_signatures(out, tag, from, to) && from != to &&
	       move_signatures(scratch, buffer_span(out), to, from) &&
	       span_equal(buffer_span(scratch), tag);
}
