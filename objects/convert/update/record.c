/*
 * After the line "# vcs-update 1 FROM OWN", each line is "refs GLOB", "exclude GLOB",
 * "given VALUE NAME" or "pending VALUE NAME". A value is an id or "ref:TARGET", and a glob is
 * quoted as git quotes paths.
 */

#include "objects/convert/update/record.h"

#include <inttypes.h>

#include "lib/newfile.h"
#include "lib/quote.h"
#include "lib/system/system.h"
#include "objects/convert/format_version.h"
#include "objects/repo/refs/backend.h"
#include "objects/repo/refs/name.h"

#define MAGIC "# vcs-update "
#define FORMAT_VERSION 1
#define SYMBOLIC "ref:"

static int record_path(struct path *out, const struct vcs_repo *target, const struct vcs_hash *from,
		       struct vcs_error *err)
{
	return path_format(out, err, "%s/vcs/update-from-%s", target->common_dir, from->name);
}

/* This and the next give VCS_ECORRUPT without a message. */
static int parse_glob(struct string_list *out, struct span line, struct vcs_error *err)
{
	struct buffer glob = { 0 };
	int rc = 0;

	if (!span_starts_with(line, "\""))
		buffer_append_span(&glob, line);
	else if (!unquote_path(&glob, line))
		rc = VCS_ECORRUPT;
	if (!rc)
		rc = string_list_adopt(out, buffer_detach(&glob), err);
	buffer_release(&glob);
	return rc;
}

static int parse_ref(struct ref_list *out, struct span line, const struct vcs_hash *hash,
		     struct vcs_error *err)
{
	struct ref ref = { 0 };
	struct span value;

	if (!cursor_take_until(&value, &line, ' ') || !refname_is_valid(line))
		return VCS_ECORRUPT;
	if (cursor_skip_prefix(&value, SYMBOLIC)) {
		ref.target = string_from_span(value);
		if (!ref.target)
			return error_no_memory(err);
	} else if (!oid_parse(&ref.id, value, hash)) {
		return VCS_ECORRUPT;
	}
	ref.name = string_from_span(line);
	return ref_list_adopt(out, &ref, err);
}

/* Values under a hash that the repository has since left, @hash NULL, say nothing. */
static int parse_line(struct update_record *out, struct span line, const struct vcs_hash *hash,
		      struct vcs_error *err)
{
	if (cursor_skip_prefix(&line, "refs "))
		return parse_glob(&out->includes, line, err);
	if (cursor_skip_prefix(&line, "exclude "))
		return parse_glob(&out->excludes, line, err);
	if (cursor_skip_prefix(&line, "given "))
		return hash ? parse_ref(&out->written, line, hash, err) : 0;
	if (cursor_skip_prefix(&line, "pending "))
		return hash ? parse_ref(&out->pending, line, hash, err) : 0;
	return VCS_ECORRUPT;
}

static int parse(struct update_record *out, struct span in, const char *path,
		 const struct vcs_hash *hash, struct vcs_error *err)
{
	struct span from, own = { 0 }, line;
	uint64_t version;
	size_t number = 1;
	int rc = format_version_take(&version, &in, MAGIC, FORMAT_VERSION, path, err);

	if (rc)
		return rc;
	if (!version || !cursor_skip_prefix(&in, " ") || !cursor_take_until(&from, &in, ' ') ||
	    !cursor_take_until(&own, &in, '\n'))
		rc = VCS_ECORRUPT;
	while (!rc && in.size) {
		number++;
		rc = cursor_take_until(&line, &in, '\n') ?
			     parse_line(out, line, span_is(own, hash->name) ? hash : NULL, err) :
			     VCS_ECORRUPT;
	}
	if (rc == VCS_ECORRUPT)
		error_write(err, rc,
			    "%s, line %zu is damaged; move the file aside, and give any --refs and "
			    "--exclude again. Refs that the source has rewritten will need --force",
			    path, number);
	return rc;
}

int update_record_read(struct update_record *out, const struct vcs_repo *target,
		       const struct vcs_hash *from, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path path;
	struct stat info;
	int rc = record_path(&path, target, from, err);

	if (!rc)
		rc = file_read(&text, path.text, err);
	if (!rc)
		rc = parse(out, buffer_span(&text), path.text, target->hash, err);
	if (!rc && !out->pending.count && !stat(path.text, &info))
		out->saved = stat_mtime(&info);
	ref_list_sort(&out->written);
	ref_list_sort(&out->pending);
	buffer_release(&text);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static void append_globs(struct buffer *out, const char *keyword, const struct string_list *globs)
{
	for (size_t i = 0; i < globs->count; i++) {
		buffer_printf(out, "%s ", keyword);
		quote_path(out, span_of_string(globs->items[i]), true);
		buffer_append_byte(out, '\n');
	}
}

static void append_refs(struct buffer *out, const char *keyword, const struct ref_list *refs,
			const struct vcs_hash *hash)
{
	for (size_t i = 0; i < refs->count; i++) {
		const struct ref *ref = &refs->refs[i];

		if (ref->target)
			buffer_printf(out, "%s " SYMBOLIC "%s %s\n", keyword, ref->target,
				      ref->name);
		else
			buffer_printf(out, "%s %s %s\n", keyword, oid_hex(&ref->id, hash).text,
				      ref->name);
	}
}

static int replace_if_different(const char *path, struct span contents,
				const struct sharing *sharing, struct vcs_error *err)
{
	struct buffer old = { 0 };
	bool same = !file_read(&old, path, NULL) && span_equal(buffer_span(&old), contents);
	struct path dir;
	int rc;

	buffer_release(&old);
	if (same)
		return 0;
	rc = path_parent(&dir, path, err);
	if (!rc)
		rc = dir_create_shared(dir.text, sharing, err);
	/* Only vcs writes it, under the lock on the repository's directory. */
	return rc ? rc : file_replace_locked(path, contents, sharing, err);
}

int update_record_write(const struct vcs_repo *target, const struct vcs_hash *from,
			const struct convert_options *options, const struct ref_list *written,
			const struct ref_list *pending, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path path;
	int rc = record_path(&path, target, from, err);

	buffer_printf(&text, MAGIC "%d %s %s\n", FORMAT_VERSION, from->name, target->hash->name);
	append_globs(&text, "refs", &options->refs);
	append_globs(&text, "exclude", &options->excludes);
	append_refs(&text, "given", written, target->hash);
	if (pending)
		append_refs(&text, "pending", pending, target->hash);
	if (!rc)
		rc = buffer_check(&text, err);
	if (!rc)
		rc = replace_if_different(path.text, span_of_string(buffer_string(&text)),
					  &target->sharing, err);
	buffer_release(&text);
	return rc;
}

void update_record_release(struct update_record *record)
{
	string_list_release(&record->includes);
	string_list_release(&record->excludes);
	ref_list_release(&record->written);
	ref_list_release(&record->pending);
}
