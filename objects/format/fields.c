#include "objects/format/fields.h"

#include "objects/format/headers.h"

/* Sets @field to the first line of the first header called @name. */
static void keep_first(struct span *field, const struct header *header, const char *name)
{
	struct span value = header->value;

	if (!field->data && span_is(header->name, name))
		cursor_take_line(field, &value);
}

bool cursor_take_parent(struct vcs_oid *out, struct span *parents, const struct vcs_hash *hash)
{
	return cursor_take_id_line(out, parents, "parent ", hash);
}

int commit_parse(struct commit_fields *out, struct span body, const struct vcs_hash *hash,
		 struct vcs_error *err)
{
	struct vcs_oid parent;
	struct header header;

	*out = (struct commit_fields){ 0 };
	if (!cursor_take_id_line(&out->tree, &body, "tree ", hash))
		return error_set(err, VCS_ECORRUPT, "missing or malformed 'tree' line");
	out->parents = body;
	while (cursor_take_parent(&parent, &body, hash))
		out->parent_count++;
	out->parents.size -= body.size;
	if (span_starts_with(body, "parent "))
		return error_set(err, VCS_ECORRUPT, "malformed 'parent' line");

	while (cursor_take_header(&header, &body)) {
		keep_first(&out->author, &header, "author");
		keep_first(&out->committer, &header, "committer");
		keep_first(&out->encoding, &header, "encoding");
	}
	cursor_skip_prefix(&body, "\n");
	out->message = body;
	return 0;
}

int tag_parse(struct tag_fields *out, struct span body, const struct vcs_hash *hash,
	      struct vcs_error *err)
{
	struct header header;
	struct span type;

	*out = (struct tag_fields){ 0 };
	if (!cursor_take_id_line(&out->target, &body, "object ", hash))
		return error_set(err, VCS_ECORRUPT, "missing or malformed 'object' line");
	if (cursor_skip_prefix(&body, "type ") && cursor_take_line(&type, &body))
		out->type = object_type_parse(type);

	while (cursor_take_header(&header, &body)) {
		keep_first(&out->name, &header, "tag");
		keep_first(&out->tagger, &header, "tagger");
	}
	cursor_skip_prefix(&body, "\n");
	out->message = body;
	return 0;
}

static void skip_blanks(struct span *in)
{
	while (span_starts_with(*in, " ") || span_starts_with(*in, "\t"))
		cursor_skip(in, 1);
}

static void parse_date(struct identity *out, struct span in)
{
	struct span zone;
	uint64_t time, offset;

	skip_blanks(&in);
	if (!cursor_take_decimal(&time, &in))
		return;
	out->time = time;
	skip_blanks(&in);
	zone = in;
	if ((cursor_skip_prefix(&in, "+") || cursor_skip_prefix(&in, "-")) &&
	    cursor_take_decimal(&offset, &in))
		out->zone = span_of(zone.data, zone.size - in.size);
}

bool identity_parse(struct identity *out, struct span text)
{
	struct span skipped;

	*out = (struct identity){ 0 };
	if (!cursor_take_until(&out->name, &text, '<') ||
	    !cursor_take_until(&out->email, &text, '>'))
		return false;
	while (out->name.size && (out->name.data[out->name.size - 1] == ' ' ||
				  out->name.data[out->name.size - 1] == '\t'))
		out->name.size--;
	/* Some tools wrote a second address; the date follows the last. */
	while (cursor_take_until(&skipped, &text, '>'))
		continue;
	parse_date(out, text);
	return true;
}
