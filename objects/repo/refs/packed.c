#include "objects/repo/refs/packed.h"

#include "lib/newfile.h"
#include "objects/repo/other_hash.h"
#include "objects/repo/refs/name.h"

#define FILE_NAME "packed-refs"
#define HEADER "# pack-refs with:"
#define PEELED_HEADER HEADER " peeled fully-peeled sorted \n"

struct packed_file {
	struct path path;
	const struct vcs_hash *hash;
	struct span mapping;
	struct span records; /* "ID NAME" lines, each perhaps followed by a "^PEELED" line */
	bool sorted;	     /* so its header says */
};

struct packed_record {
	struct span name;
	struct vcs_oid id;
	struct vcs_oid peeled;
};

/* A file that is not there has no records. Release it with file_unmap(). */
static int open_file(struct packed_file *file, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct span traits, trait;
	int rc = path_join(&file->path, refs_common_dir(repo), FILE_NAME, err);

	file->hash = repo->hash;
	file->mapping = span_of("", 0);
	file->sorted = false;
	if (!rc)
		rc = file_map(&file->mapping, file->path.text, err);
	file->records = file->mapping;
	if (span_starts_with(file->records, HEADER) &&
	    cursor_take_until(&traits, &file->records, '\n')) {
		while (!file->sorted && cursor_take_until(&trait, &traits, ' '))
			file->sorted = span_is(trait, "sorted");
		file->sorted |= span_is(traits, "sorted");
	}
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

/* Consumes at least a line, also if the record is malformed. */
static bool take_record(struct packed_record *out, struct span *in, const struct vcs_hash *hash)
{
	struct span line;
	bool valid;

	*out = (struct packed_record){ 0 };
	if (!cursor_take_until(&line, in, '\n')) {
		cursor_skip(in, in->size);
		return false;
	}
	valid = cursor_take_oid(&out->id, &line, hash) && cursor_skip_prefix(&line, " ");
	if (valid)
		out->name = line;
	if (cursor_skip_prefix(in, "^"))
		valid &= cursor_take_line(&line, in) && oid_parse(&out->peeled, line, hash);
	return valid;
}

/* @text starts at the line. */
static int malformed(size_t line, struct span text, const struct packed_file *file,
		     struct vcs_error *err)
{
	if (starts_with_other_id(text, file->hash))
		return error_set(err, VCS_ECORRUPT,
				 "%s, line %zu: holds no %s id" OTHER_HASH_ADVICE, file->path.text,
				 line, file->hash->name);
	return error_set(err, VCS_ECORRUPT,
			 "%s, line %zu: expected a %s id and a ref name on a whole line; "
			 "mend the line or restore the file",
			 file->path.text, line, file->hash->name);
}

/* Counts lines only when a message needs them, and never the same ones twice. */
struct line_counter {
	struct span rest;
	size_t passed;
};

static size_t line_at(struct line_counter *counter, const uint8_t *line_start)
{
	struct span line;

	while (counter->rest.data < line_start && cursor_take_line(&line, &counter->rest))
		counter->passed++;
	return counter->passed + 1;
}

static int check_record(const struct packed_record *record, const struct packed_file *file,
			struct vcs_error *err)
{
	const char *fault = NULL;

	if (!span_starts_with(record->name, "refs/") || !refname_is_valid(record->name))
		fault = "has a name that git does not allow; correct the name on its line";
	else if (oid_is_zero(&record->id))
		fault = "has the null id; mend or remove its line";
	if (!fault)
		return 0;
	return error_set(err, VCS_ECORRUPT, "%s: the ref '%.*s' %s", file->path.text,
			 SPAN_ARG(record->name), fault);
}

/* The offset of the record that covers the middle of @records. */
static size_t middle_record(struct span records)
{
	size_t at = records.size / 2;

	while (at && (records.data[at - 1] != '\n' || records.data[at] == '^'))
		at--;
	return at;
}

static int compare_names(struct span a, struct span b)
{
	int order = memcmp(a.data, b.data, MIN_OF(a.size, b.size));

	return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* A binary search if the file is sorted, and otherwise a linear one. */
static int find_record(struct packed_record *out, const struct packed_file *file, struct span name,
		       struct vcs_error *err)
{
	struct span candidates = file->records;

	while (candidates.size) {
		struct span before = { 0 }, after = candidates;
		int order;

		cursor_take(&before, &after, file->sorted ? middle_record(candidates) : 0);
		if (!take_record(out, &after, file->hash)) {
			struct line_counter lines = { file->mapping, 0 };

			cursor_skip(&candidates, before.size);
			return malformed(line_at(&lines, candidates.data), candidates, file, err);
		}
		order = compare_names(name, out->name);
		if (!order)
			return check_record(out, file, err);
		candidates = file->sorted && order < 0 ? before : after;
	}
	return error_set(err, VCS_ENOTFOUND, "%s lacks %.*s", file->path.text, SPAN_ARG(name));
}

int packed_ref_read(struct ref *out, const struct vcs_repo *repo, const char *name,
		    struct vcs_error *err)
{
	struct packed_file file;
	struct packed_record record;
	int rc = open_file(&file, repo, err);

	if (!rc)
		rc = find_record(&record, &file, span_of_string(name), err);
	if (!rc) {
		out->id = record.id;
		out->peeled = record.peeled;
	}
	file_unmap(&file.mapping);
	return rc;
}

static int list_records(struct ref_list *out, const struct packed_file *file,
			const struct ref_listing *listing, struct vcs_error *err)
{
	struct line_counter lines = { file->mapping, 0 };
	struct span in = file->records;
	int rc = 0;

	while (!rc && in.size) {
		const struct span start = in;
		struct vcs_error damage;
		struct packed_record record;
		struct ref ref = { 0 };
		int fault = take_record(&record, &in, file->hash) ?
				    check_record(&record, file, &damage) :
				    malformed(line_at(&lines, start.data), start, file, &damage);

		ref.name = record.name.size ? string_from_span(record.name) : strdup(FILE_NAME);
		ref.id = record.id;
		ref.peeled = record.peeled;
		if (fault && ref.name)
			rc = ref_listing_report(listing, ref.name, &damage, err);
		else
			rc = ref_list_adopt(out, &ref, err);
		ref_release(&ref);
	}
	return rc;
}

/* The list is sorted. A name that appears with two ids is ambiguous. */
static int drop_repeats(struct ref_list *refs, const struct packed_file *file,
			const struct ref_listing *listing, struct vcs_error *err)
{
	size_t kept = 0;
	int rc = 0;

	for (size_t i = 0; i < refs->count; i++) {
		struct ref *ref = &refs->refs[i];
		struct vcs_error damage;

		if (!kept || strcmp(ref->name, refs->refs[kept - 1].name) != 0) {
			refs->refs[kept++] = *ref;
			continue;
		}
		if (!rc && !oid_equal(&ref->id, &refs->refs[kept - 1].id)) {
			error_write(&damage, VCS_ECORRUPT,
				    "%s: the ref %s has two ids; remove the wrong line",
				    file->path.text, ref->name);
			rc = ref_listing_report(listing, ref->name, &damage, err);
		}
		ref_release(ref);
	}
	refs->count = kept;
	return rc;
}

static int put_in_order(struct ref_list *refs, const struct packed_file *file,
			const struct ref_listing *listing, struct vcs_error *err)
{
	struct vcs_error damage;
	int rc;

	ref_list_sort(refs);
	rc = drop_repeats(refs, file, listing, err);
	/* A wrong "sorted" header misleads lookups, but this list is still complete. */
	if (rc || !file->sorted || !listing->on_damage)
		return rc;
	error_write(&damage, VCS_ECORRUPT,
		    "%s: the refs are out of order; remove \"sorted\" from the first line",
		    file->path.text);
	return ref_listing_report(listing, FILE_NAME, &damage, err);
}

int packed_refs_list(struct ref_list *out, const struct ref_listing *listing, struct vcs_error *err)
{
	struct packed_file file;
	struct vcs_error damage;
	int rc = open_file(&file, listing->repo, &damage);

	if (rc)
		return ref_listing_report(listing, FILE_NAME, &damage, err);
	rc = list_records(out, &file, listing, err);
	if (!rc && !ref_list_is_sorted(out))
		rc = put_in_order(out, &file, listing, err);
	file_unmap(&file.mapping);
	return rc;
}

bool ref_is_packable(const struct ref *ref)
{
	return !ref->target && !refname_is_per_worktree(ref->name);
}

static void append_record(struct buffer *text, const struct ref *ref, const struct vcs_hash *hash)
{
	buffer_append_string(text, oid_hex(&ref->id, hash).text);
	buffer_append_byte(text, ' ');
	buffer_append_string(text, ref->name);
	buffer_append_byte(text, '\n');
	if (!oid_is_zero(&ref->peeled))
		buffer_printf(text, "^%s\n", oid_hex(&ref->peeled, hash).text);
}

int packed_refs_write(const struct vcs_repo *repo, const struct ref_list *refs,
		      struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path path;
	int rc = path_join(&path, refs_common_dir(repo), FILE_NAME, err);

	buffer_append_string(&text, PEELED_HEADER);
	for (size_t i = 0; i < refs->count; i++)
		if (ref_is_packable(&refs->refs[i]))
			append_record(&text, &refs->refs[i], repo->hash);
	if (!rc)
		rc = buffer_check(&text, err);
	if (!rc)
		rc = file_replace_shared(path.text, buffer_span(&text), &repo->sharing, err);
	buffer_release(&text);
	return rc;
}

int packed_refs_path(struct path *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, refs_common_dir(repo), FILE_NAME, err);

	if (!rc && path_resolve(out, path.text, NULL))
		*out = path;
	return rc;
}

/* False if that changes nothing. */
static bool append_amended(struct buffer *text, const struct ref_list *old,
			   const struct ref_list *changes, const struct vcs_hash *hash)
{
	bool differs = false;
	size_t at = 0;

	for (size_t i = 0; i < changes->count; i++) {
		const struct ref *change = &changes->refs[i];

		while (at < old->count && strcmp(old->refs[at].name, change->name) < 0)
			append_record(text, &old->refs[at++], hash);
		if (at < old->count && !strcmp(old->refs[at].name, change->name)) {
			differs = true;
			at++;
		}
		if (!oid_is_zero(&change->id)) {
			differs = true;
			append_record(text, change, hash);
		}
	}
	while (at < old->count)
		append_record(text, &old->refs[at++], hash);
	return differs;
}

int packed_refs_amend(const struct vcs_repo *repo, const struct ref_list *changes,
		      struct vcs_error *err)
{
	struct ref_list old = { 0 };
	struct buffer text = { 0 };
	struct packed_file file;
	int rc = open_file(&file, repo, err);
	/* The new header says that tags are peeled only if the old one did. */
	bool peeled = !file.records.size || span_starts_with(file.mapping, PEELED_HEADER);

	file_unmap(&file.mapping);
	buffer_append_string(&text, peeled ? PEELED_HEADER : HEADER " sorted \n");
	if (!rc)
		rc = packed_refs_list(&old, &(struct ref_listing){ .repo = repo }, err);
	if (!rc && append_amended(&text, &old, changes, repo->hash)) {
		rc = buffer_check(&text, err);
		if (!rc)
			rc = packed_refs_path(&file.path, repo, err);
		if (!rc)
			rc = file_replace_locked(file.path.text, buffer_span(&text), &repo->sharing,
						 err);
	}
	ref_list_release(&old);
	buffer_release(&text);
	return rc;
}
