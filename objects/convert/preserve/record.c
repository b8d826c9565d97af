/*
 * After the line "# vcs-preserved 1", each line is "file DIGEST NAME" or "key DIGEST NAME". A name
 * is quoted as git quotes paths.
 */

#include "objects/convert/preserve/record.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/hash/hash.h"
#include "lib/quote.h"
#include "objects/convert/format_version.h"

#define MAGIC "# vcs-preserved "
#define FORMAT_VERSION 1

int digests_add(struct digests *list, const char *name, struct digest digest, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(list->items, list->capacity, list->count + 1, err);
	char *copy = rc ? NULL : strdup(name);

	if (!copy)
		return rc ? rc : error_no_memory(err);
	list->items[list->count] = (struct named_digest){ copy, digest, list->count };
	list->count++;
	return 0;
}

static int compare_items(const void *first, const void *second)
{
	const struct named_digest *a = first, *b = second;
	int order = strcmp(a->name, b->name);

	return order ? order : (a->order > b->order) - (a->order < b->order);
}

void digests_sort(struct digests *list)
{
	size_t last = 0;

	if (!list->count)
		return;
	qsort(list->items, list->count, sizeof(*list->items), compare_items);
	for (size_t i = 1; i < list->count; i++) {
		struct named_digest *kept = &list->items[last], *item = &list->items[i];
		const struct digest both[] = { kept->digest, item->digest };

		if (strcmp(kept->name, item->name) != 0) {
			list->items[++last] = *item;
			continue;
		}
		hash_buffer(kept->digest.bytes, hash_sha256(), both, sizeof(both));
		free(item->name);
	}
	list->count = last + 1;
}

static int compare_name(const void *name, const void *item)
{
	return strcmp(name, ((const struct named_digest *)item)->name);
}

struct digest digests_find(const struct digests *list, const char *name)
{
	const struct named_digest *found = list->count ? bsearch(name, list->items, list->count,
								 sizeof(*found), compare_name) :
							 NULL;

	return found ? found->digest : (struct digest){ { 0 } };
}

void digests_release(struct digests *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i].name);
	free(list->items);
	*list = (struct digests){ 0 };
}

/* An update removes files by these names. */
static bool stays_inside(struct span name)
{
	struct span part;

	while (cursor_take_until(&part, &name, '/'))
		if (!part.size || span_is(part, ".."))
			return false;
	return name.size && !span_is(name, "..");
}

/* Gives VCS_ECORRUPT without a message. */
static int parse_line(struct preserve_record *out, struct span line, struct vcs_error *err)
{
	bool is_file = cursor_skip_prefix(&line, "file ");
	struct buffer name = { 0 };
	struct digest digest;
	struct span hex;
	int rc = 0;

	if ((!is_file && !cursor_skip_prefix(&line, "key ")) ||
	    !cursor_take_until(&hex, &line, ' ') || hex.size != 2 * sizeof(digest.bytes) ||
	    !hex_decode(digest.bytes, hex.data, sizeof(digest.bytes)))
		return VCS_ECORRUPT;
	if (!span_starts_with(line, "\""))
		buffer_append_span(&name, line);
	else if (!unquote_path(&name, line))
		rc = VCS_ECORRUPT;
	if (!rc)
		rc = buffer_check(&name, err);
	if (!rc && is_file && !stays_inside(span_of_string(buffer_string(&name))))
		rc = VCS_ECORRUPT;
	if (!rc)
		rc = digests_add(is_file ? &out->files : &out->keys, buffer_string(&name), digest,
				 err);
	buffer_release(&name);
	return rc;
}

static int parse(struct preserve_record *out, struct span in, const char *path,
		 struct vcs_error *err)
{
	struct span line;
	uint64_t version;
	size_t number = 1;
	int rc = format_version_take(&version, &in, MAGIC, FORMAT_VERSION, path, err);

	if (rc)
		return rc;
	rc = version && cursor_skip_prefix(&in, "\n") ? 0 : VCS_ECORRUPT;
	for (; !rc && in.size; number++)
		rc = cursor_take_until(&line, &in, '\n') ? parse_line(out, line, err) :
							   VCS_ECORRUPT;
	if (rc == VCS_ECORRUPT)
		error_write(err, rc,
			    "%s, line %zu is damaged; move the file aside. Files that differ from "
			    "the source's will then stay as they are",
			    path, number);
	return rc;
}

int preserve_record_read(struct preserve_record *out, const char *common_dir, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path path;
	int rc = path_join(&path, common_dir, PRESERVE_RECORD, err);

	if (!rc)
		rc = file_read(&text, path.text, err);
	if (!rc)
		rc = parse(out, buffer_span(&text), path.text, err);
	digests_sort(&out->files);
	digests_sort(&out->keys);
	buffer_release(&text);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static void append_list(struct buffer *out, const char *keyword, struct digests *list)
{
	digests_sort(list);
	for (size_t i = 0; i < list->count; i++) {
		char hex[2 * sizeof(struct digest) + 1] = "";

		hex_encode(hex, list->items[i].digest.bytes, sizeof(struct digest));
		buffer_printf(out, "%s %s ", keyword, hex);
		quote_path(out, span_of_string(list->items[i].name), true);
		buffer_append_byte(out, '\n');
	}
}

void preserve_record_format(struct buffer *out, struct preserve_record *record)
{
	buffer_printf(out, MAGIC "%d\n", FORMAT_VERSION);
	append_list(out, "file", &record->files);
	append_list(out, "key", &record->keys);
}

void preserve_record_release(struct preserve_record *record)
{
	digests_release(&record->files);
	digests_release(&record->keys);
}
