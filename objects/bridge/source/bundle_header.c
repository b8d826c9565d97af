#include "objects/bridge/source/bundle_header.h"

#include "objects/bridge/wire/packet.h"

static int refuse_line(struct span line, struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT, "its header has the malformed line '%s'",
			 peer_text(line).text);
}

static int take_capability(struct bundle_header *header, struct span line, struct vcs_error *err)
{
	struct span value = line;

	if (span_starts_with(line, "filter=")) {
		header->is_filtered = true;
		return 0;
	}
	if (cursor_skip_prefix(&value, "object-format=")) {
		header->hash = hash_by_name(peer_text(value).text);
		if (header->hash && header->hash->flags & HASH_OBJECT_FORMAT)
			return 0;
	}
	return error_set(err, VCS_EUNSUPPORTED, "it needs '%s', which vcs lacks",
			 peer_text(line).text);
}

/* "-ID COMMENT" is a prerequisite, and "ID NAME" a ref. */
static int take_entry(struct bundle_header *header, struct span line, struct vcs_error *err)
{
	struct span rest = line;
	bool is_prerequisite = cursor_skip_prefix(&rest, "-");
	struct ref ref = { 0 };
	int rc;

	if (!cursor_take_oid(&ref.id, &rest, header->hash) || oid_is_zero(&ref.id) ||
	    (rest.size && !cursor_skip_prefix(&rest, " ")))
		return refuse_line(line, err);
	if (is_prerequisite) {
		header->prerequisite = ref.id;
		return 0;
	}
	if (!rest.size || memchr(rest.data, '\0', rest.size))
		return refuse_line(line, err);
	ref.name = string_from_span(rest);
	rc = ref.name ? ref_list_add(&header->refs, &ref, err) : error_no_memory(err);
	ref_release(&ref);
	return rc;
}

/* git lists a ref as often as its command line names it. */
static int drop_repeats(struct ref_list *list, struct vcs_error *err)
{
	struct ref *refs = list->refs;
	size_t kept = 0;

	ref_list_sort(list);
	for (size_t i = 1; i < list->count; i++)
		if (!strcmp(refs[i - 1].name, refs[i].name) &&
		    !oid_equal(&refs[i - 1].id, &refs[i].id))
			return error_set(err, VCS_ECORRUPT, "it gives %s two values",
					 peer_text(span_of_string(refs[i].name)).text);
	for (size_t i = 0; i < list->count; i++) {
		if (kept && !strcmp(refs[kept - 1].name, refs[i].name))
			ref_release(&refs[i]);
		else
			refs[kept++] = refs[i];
	}
	list->count = kept;
	return 0;
}

int bundle_header_take(struct bundle_header *out, struct span *in, struct vcs_error *err)
{
	bool has_capabilities = cursor_skip_prefix(in, "# v3 git bundle\n");
	struct span line;
	int rc = 0;

	if (!has_capabilities && !cursor_skip_prefix(in, "# v2 git bundle\n"))
		return error_set(err, VCS_EUNSUPPORTED, "it is no bundle of version 2 or 3");
	out->hash = hash_sha1();
	while (!rc && !cursor_skip_prefix(in, "\n")) {
		if (!cursor_take_until(&line, in, '\n'))
			return error_set(err, VCS_ECORRUPT, "its header is cut short");
		has_capabilities = has_capabilities && cursor_skip_prefix(&line, "@");
		rc = has_capabilities ? take_capability(out, line, err) :
					take_entry(out, line, err);
	}
	return rc ? rc : drop_repeats(&out->refs, err);
}

void bundle_header_release(struct bundle_header *header)
{
	ref_list_release(&header->refs);
}
