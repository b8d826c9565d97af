#include "objects/compare/text.h"

#include <stdio.h>

#include "objects/compare/signatures.h"
#include "objects/format/headers.h"

#define MERGETAG_OPENING "mergetag object "

struct id_line {
	struct vcs_oid id;
	bool has_upper;
	bool has_lower;
};

static bool take_id_line(struct id_line *out, struct span *in, const char *prefix,
			 const struct vcs_hash *hash)
{
	struct span digits = *in;

	if (!cursor_take_id_line(&out->id, in, prefix, hash))
		return false;
	cursor_skip(&digits, strlen(prefix));
	out->has_upper = out->has_lower = false;
	for (size_t i = 0; i < 2 * hash->digest_size; i++) {
		out->has_lower |= digits.data[i] >= 'a';
		out->has_upper |= digits.data[i] >= 'A' && digits.data[i] <= 'F';
	}
	return true;
}

static bool case_follows(const struct id_line *from, const struct id_line *to)
{
	return from->has_upper && !from->has_lower ? !to->has_lower : !to->has_upper;
}

static bool has_late_ids(struct span rest)
{
	struct header header;

	while (cursor_take_header(&header, &rest))
		if (span_is(header.name, "tree") || span_is(header.name, "parent") ||
		    span_is(header.name, "mergetag"))
			return true;
	return false;
}

int compare_text_open(struct oid_list *links, struct span *rest, bool *plain,
		      enum vcs_object_type type, struct compare_text text, struct vcs_error *err)
{
	const bool is_commit = type == VCS_OBJECT_COMMIT;
	const char *prefix = is_commit ? "tree " : "object ";
	struct id_line line;
	int rc;

	links->count = 0;
	*rest = text.body;
	*plain = true;
	do {
		if (!take_id_line(&line, rest, prefix, text.hash))
			return error_set(err, VCS_ECORRUPT, "its %sline is missing or malformed",
					 prefix);
		*plain &= !line.has_upper;
		rc = oid_list_add(links, &line.id, err);
		prefix = "parent ";
	} while (!rc && is_commit && span_starts_with(*rest, prefix));
	*plain &= is_commit ? !has_late_ids(*rest) : !tag_may_be_signed(*rest);
	return rc;
}

/* The two texts, as far as they are unread. */
struct text_reading {
	struct compare_verdict *verdict;
	struct compare_text from;
	struct compare_text to;
};

static bool agrees(const struct text_reading *reading)
{
	return !reading->verdict->difference[0];
}

static void differ_in(struct text_reading *reading, const char *what)
{
	if (agrees(reading))
		snprintf(reading->verdict->difference, sizeof(reading->verdict->difference), "%s",
			 what);
}

static void differ_in_header(struct text_reading *reading, struct span name)
{
	char what[sizeof(reading->verdict->difference)];

	name.size = MIN_OF(name.size, sizeof(what) / 2);
	snprintf(what, sizeof(what), "the '%.*s' header", SPAN_ARG(name));
	differ_in(reading, what);
}

/* False, with nothing read, unless @from has such a line. */
static bool read_id_lines(struct vcs_oid ids[2], struct text_reading *reading, const char *prefix)
{
	struct id_line from, to = { 0 };

	if (!take_id_line(&from, &reading->from.body, prefix, reading->from.hash))
		return false;
	if (!take_id_line(&to, &reading->to.body, prefix, reading->to.hash))
		differ_in_header(reading, span_of(prefix, strcspn(prefix, " ")));
	else if (!case_follows(&from, &to))
		differ_in(reading, "the letter case of an id");
	ids[OLD] = from.id;
	ids[NEW] = to.id;
	return true;
}

/* Reads a header that must be the same in both. Past the headers it reads the rest: false. */
static bool read_verbatim(struct text_reading *reading)
{
	struct header from, to;
	bool in_from = cursor_take_header(&from, &reading->from.body);
	bool in_to = cursor_take_header(&to, &reading->to.body);

	if (in_from && (!in_to || !span_equal(from.raw, to.raw)))
		differ_in_header(reading, from.name);
	else if (!in_from && in_to)
		differ_in_header(reading, to.name);
	else if (!in_from && !span_equal(reading->from.body, reading->to.body))
		differ_in(reading, "the message");
	return in_from;
}

static struct span take_folded_lines(struct span *in)
{
	struct header lines = { 0 };

	return span_starts_with(*in, " ") && cursor_take_header(&lines, in) ? lines.raw :
									      span_of("", 0);
}

/* What follows the first line of a mergetag header. */
static int read_mergetag(struct text_reading *reading, struct vcs_error *err)
{
	struct span from = take_folded_lines(&reading->from.body);
	struct span to = take_folded_lines(&reading->to.body);
	struct buffer tag = { 0 }, placed = { 0 };
	int rc = 0;

	if (from.size && from.data[from.size - 1] == '\n') {
		header_unfold(&tag, from);
		rc = buffer_check(&tag, err);
		if (!rc)
			rc = tag_place_signatures(&placed, buffer_span(&tag), reading->from.hash,
						  reading->to.hash, err);
		buffer_clear(&tag);
		header_fold(&tag, buffer_span(&placed));
		from = buffer_span(&tag);
	}
	if (!rc)
		rc = buffer_check(&tag, err);
	if (!span_equal(from, to))
		differ_in_header(reading, span_of_string("mergetag"));
	buffer_release(&tag);
	buffer_release(&placed);
	return rc;
}

static int read_commits(struct text_reading *reading, struct vcs_error *err)
{
	struct vcs_oid ids[2];
	int rc = 0;

	read_id_lines(ids, reading, "tree ");
	while (read_id_lines(ids, reading, "parent "))
		continue;
	if (span_starts_with(reading->to.body, "parent "))
		differ_in_header(reading, span_of_string("parent"));
	while (!rc && agrees(reading)) {
		if (read_id_lines(ids, reading, MERGETAG_OPENING))
			rc = read_mergetag(reading, err);
		else if (!read_id_lines(ids, reading, "tree ") &&
			 !read_id_lines(ids, reading, "parent ")) {
			if (read_verbatim(reading))
				continue;
			break;
		}
		if (!rc)
			rc = compare_pairs_add(&reading->verdict->late, ids, err);
	}
	return rc;
}

static int read_tags(struct text_reading *reading, struct vcs_error *err)
{
	struct buffer placed = { 0 };
	struct vcs_oid ids[2];
	int rc;

	read_id_lines(ids, reading, "object ");
	rc = tag_place_signatures(&placed, reading->from.body, reading->from.hash, reading->to.hash,
				  err);
	reading->from.body = buffer_span(&placed);
	while (!rc && read_verbatim(reading))
		continue;
	buffer_release(&placed);
	return rc;
}

int compare_texts(struct compare_verdict *verdict, enum vcs_object_type type,
		  struct compare_text from, struct compare_text to, struct vcs_error *err)
{
	struct text_reading reading = { verdict, from, to };

	verdict->difference[0] = '\0';
	verdict->late.count = 0;
	if (from.hash == to.hash && span_equal(from.body, to.body))
		return 0;
	return type == VCS_OBJECT_COMMIT ? read_commits(&reading, err) : read_tags(&reading, err);
}
