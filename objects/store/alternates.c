#include "objects/store/alternates.h"

#include "lib/file.h"
#include "lib/quote.h"
#include "objects/store/redirect.h"

struct collector {
	struct string_list *stores;
	struct string_list *missing;
	store_redirect *redirect; /* may be NULL */
	const struct vcs_hash *hash;
	struct path own; /* the first store, resolved */
	struct buffer file;
	struct buffer entry;
};

static int add_entry(struct collector *collector, const char *base_dir, struct span line,
		     struct vcs_error *err)
{
	struct buffer *entry = &collector->entry;
	struct path joined, resolved;
	int rc;

	buffer_clear(entry);
	/* As in git, broken quoting makes the quote part of the name. */
	if (!unquote_path(entry, line)) {
		buffer_clear(entry);
		buffer_append_span(entry, line);
	}
	rc = buffer_check(entry, err);
	if (!rc)
		rc = path_join(&joined, base_dir, buffer_string(entry), err);
	if (rc)
		return rc;
	if (!path_is_directory(joined.text))
		return string_list_add(collector->missing, joined.text, err);
	rc = path_resolve(&resolved, joined.text, err);
	if (!rc && collector->redirect)
		rc = collector->redirect(&resolved, collector->hash, err);
	if (rc || !strcmp(resolved.text, collector->own.text) ||
	    string_list_contains(collector->stores, resolved.text))
		return rc;
	return string_list_add(collector->stores, resolved.text, err);
}

static int add_alternates_of(struct collector *collector, const char *store, struct vcs_error *err)
{
	struct span in, line;
	struct path path;
	int rc = path_join(&path, store, "info/alternates", err);

	if (!rc)
		rc = file_read(&collector->file, path.text, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	if (!collector->own.text[0])
		rc = path_resolve(&collector->own, store, err);
	in = buffer_span(&collector->file);
	while (!rc && cursor_take_line(&line, &in)) {
		if (line.size && line.data[line.size - 1] == '\r')
			line.size--;
		if (line.size && line.data[0] != '#')
			rc = add_entry(collector, store, line, err);
	}
	return rc ? error_wrap(err, rc, "%s", path.text) : 0;
}

/* Entries end at a colon, unless that is within quotes. */
static struct span take_listed(struct span *in)
{
	struct span entry = { 0 };
	size_t size = 0;

	if (in->data[0] == '"') {
		for (size = 1; size < in->size && in->data[size] != '"'; size++)
			size += in->data[size] == '\\';
		if (size >= in->size)
			size = 0;
	}
	while (size < in->size && in->data[size] != ':')
		size++;
	cursor_take(&entry, in, size);
	cursor_skip_prefix(in, ":");
	return entry;
}

static int add_extra(struct collector *collector, struct extra_alternates extra,
		     struct vcs_error *err)
{
	struct span in = span_of_string(extra.list);
	int rc = path_resolve(&collector->own, collector->stores->items[0], err);

	while (!rc && in.size) {
		struct span entry = take_listed(&in);

		if (entry.size && entry.data[0] != '#')
			rc = add_entry(collector, extra.base_dir, entry, err);
	}
	return rc;
}

int alternates_collect(struct string_list *stores, struct string_list *missing,
		       const char *objects_dir, struct extra_alternates extra,
		       struct vcs_error *err)
{
	return alternates_collect_redirected(stores, missing, objects_dir, extra, NULL, NULL, err);
}

int alternates_collect_redirected(struct string_list *stores, struct string_list *missing,
				  const char *objects_dir, struct extra_alternates extra,
				  store_redirect *redirect, const struct vcs_hash *hash,
				  struct vcs_error *err)
{
	struct collector collector = { stores, missing, redirect, .hash = hash };
	int rc = string_list_add(stores, objects_dir, err);

	if (!rc && extra.list)
		rc = add_extra(&collector, extra, err);
	for (size_t next = 0, depth = 0; !rc && next < stores->count; depth++) {
		if (depth > ALTERNATES_MAX_DEPTH)
			rc = error_set(
				err, VCS_ELIMIT,
				"%s/info/alternates: alternates nest over %d deep at %s; list the deeper ones here directly",
				objects_dir, ALTERNATES_MAX_DEPTH, stores->items[next]);
		for (size_t level_end = stores->count; !rc && next < level_end; next++)
			rc = add_alternates_of(&collector, stores->items[next], err);
	}
	buffer_release(&collector.file);
	buffer_release(&collector.entry);
	return rc;
}
