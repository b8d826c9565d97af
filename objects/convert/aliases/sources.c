#include "objects/convert/aliases/sources.h"

#include <stdlib.h>

#include "lib/file.h"
#include "objects/convert/refs/names.h"
#include "objects/format/tree.h"
#include "objects/revision/history.h"
#include "objects/revision/notes/notes_tree.h"
#include "objects/revision/text_filter.h"

/* Reads what the refs reach. Aliases do not count, or they would keep each other alive. */
struct quote_search {
	struct alias_plan *plan;
	bool takes_all; /* each commit and tag gets an alias, quoted or not */
	struct odb_reader reader;
	struct buffer body;
	struct history *history;
	struct oid_set seen; /* tags and notes */
};

static int add_word(void *plan, struct span digits, struct vcs_error *err)
{
	return alias_plan_add(NULL, plan, digits, err);
}

static int add_full_id(struct alias_plan *plan, const struct vcs_oid *old_id, struct vcs_error *err)
{
	return add_word(plan, span_of_string(oid_hex(old_id, plan->other).text), err);
}

static int search_message(struct quote_search *self, const struct vcs_oid *id, struct span message,
			  struct vcs_error *err)
{
	struct map_pair pair;
	int rc = text_each_id(message, ALIAS_MIN_DIGITS, add_word, self->plan, err);

	if (!rc && self->takes_all && map_table_find(&pair, self->plan->table, MAP_OWN, id))
		rc = add_full_id(self->plan, &pair.other, err);
	return rc;
}

static int search_note(struct quote_search *self, const struct notes_entry *entry,
		       struct vcs_error *err)
{
	enum vcs_object_type type;
	bool is_new = false;
	int rc = tree_mode_type(entry->mode) == VCS_OBJECT_BLOB ?
			 oid_set_add(NULL, &is_new, &self->seen, &entry->id, err) :
			 0;

	if (!rc && is_new)
		rc = odb_read(&self->body, &type, &self->reader, &entry->id, err);
	if (rc || !is_new)
		return rc == VCS_ENOTFOUND ? 0 : rc; /* a partial clone may lack it */
	return text_each_id(buffer_span(&self->body), ALIAS_MIN_DIGITS, add_word, self->plan, err);
}

static int search_notes(struct quote_search *self, const struct vcs_oid *tip, struct vcs_error *err)
{
	struct notes_commit commit = { 0 };
	struct notes_tree tree = { 0 };
	int rc = notes_commit_read(&commit, &self->reader, tip, err);

	if (!rc)
		rc = notes_tree_read(&tree, &self->reader, &commit.fields.tree, err);
	for (size_t i = 0; !rc && i < tree.count; i++)
		rc = search_note(self, &tree.entries[i], err);
	notes_tree_release(&tree);
	notes_commit_release(&commit);
	return rc == VCS_EINVALID ? 0 : rc; /* no commit, or no tree: it holds no notes */
}

/* Searches the tags from @id on, and leaves a commit at their end to the walk. */
static int search_tip(struct quote_search *self, struct vcs_oid id, struct vcs_error *err)
{
	for (;;) {
		struct object_info info;
		struct tag_fields tag;
		bool is_new = false;
		int rc = odb_read_info(&info, &self->reader, &id, err);

		if (!rc && info.type == VCS_OBJECT_COMMIT)
			return history_add(self->history, &id, false, err);
		if (!rc && info.type == VCS_OBJECT_TAG)
			rc = oid_set_add(NULL, &is_new, &self->seen, &id, err);
		if (rc || !is_new)
			return rc;
		rc = odb_read(&self->body, &info.type, &self->reader, &id, err);
		if (!rc)
			rc = tag_parse(&tag, buffer_span(&self->body), self->plan->repo->hash, err);
		if (!rc)
			rc = search_message(self, &id, tag.message, err);
		if (rc)
			return rc;
		id = tag.target;
	}
}

static int search_ref(struct quote_search *self, const struct ref *ref, struct vcs_error *err)
{
	const struct alias_plan *plan = self->plan;
	int rc;

	if (ref->target || ref_is_alias(ref, plan->repo, plan->maps, NULL))
		return 0;
	/* `map export --format=notes` quotes every commit, which nobody has asked for here. */
	if (string_starts_with(ref->name, NOTES_PREFIX "vcs-"))
		return 0;
	rc = ref_name_holds_notes(ref->name) ? search_notes(self, &ref->id, err) :
					       search_tip(self, ref->id, err);
	return rc ? error_wrap(err, rc, "cannot read %s", ref->name) : 0;
}

static int search_commits(struct quote_search *self, struct vcs_error *err)
{
	const struct vcs_hash *hash = self->plan->repo->hash;
	struct commit_fields commit;
	enum vcs_object_type type;
	struct vcs_oid id;
	int rc;

	while (!(rc = history_next(&id, self->history, err)) && !oid_is_zero(&id)) {
		rc = odb_read(&self->body, &type, &self->reader, &id, err);
		if (!rc)
			rc = commit_parse(&commit, buffer_span(&self->body), hash, err);
		if (!rc)
			rc = search_message(self, &id, commit.message, err);
		if (rc)
			return error_wrap(err, rc, "commit %s", oid_hex(&id, hash).text);
	}
	return rc;
}

static int search(struct alias_plan *plan, bool takes_all, struct vcs_error *err)
{
	struct quote_search self = { plan, takes_all, .reader = { .odb = plan->repo->odb } };
	struct vcs_oid head;
	int rc = history_open(&self.history, plan->repo, err);

	for (size_t i = 0; !rc && i < plan->refs.count; i++)
		rc = search_ref(&self, &plan->refs.refs[i], err);
	if (!rc && !refs_resolve(&head, plan->repo, "HEAD", NULL))
		rc = search_tip(&self, head, err);
	if (!rc)
		rc = search_commits(&self, err);
	history_free(self.history);
	oid_set_release(&self.seen);
	buffer_release(&self.body);
	odb_reader_release(&self.reader);
	return rc ? rc : aliases_for_replaced(plan, err);
}

int aliases_for_quoted(struct alias_plan *plan, struct vcs_error *err)
{
	return search(plan, false, err);
}

int aliases_for_history(struct alias_plan *plan, struct vcs_error *err)
{
	return search(plan, true, err);
}

static int add_replaced(struct alias_plan *plan, const struct vcs_oid *own, struct vcs_error *err)
{
	struct map_pair pair;
	int rc;

	if (!map_table_find(&pair, plan->table, MAP_OWN, own)) {
		const struct vcs_oid cut = oid_padded(own, plan->other);
		const bool is_padded = plan->other->digest_size < plan->repo->hash->digest_size &&
				       oid_equal(&cut, own);

		return is_padded ? add_full_id(plan, &cut, err) : 0;
	}
	rc = odb_exists(plan->repo->odb, own, err);
	return rc == VCS_ENOTFOUND ? add_full_id(plan, &pair.other, err) : rc;
}

int aliases_for_replaced(struct alias_plan *plan, struct vcs_error *err)
{
	struct vcs_oid own;
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->refs.count; i++) {
		const char *name = plan->refs.refs[i].name;

		if (string_starts_with(name, REPLACE_PREFIX) &&
		    replace_ref_target(&own, name, plan->repo->hash))
			rc = add_replaced(plan, &own, err);
	}
	return rc;
}

static bool is_among(uint8_t byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

/* Empty for a blank line or a comment. */
static struct span first_word(struct span line)
{
	static const char separators[] = " \t,;|\"'";
	size_t size = 0;

	while (line.size && is_among(line.data[0], separators))
		cursor_skip(&line, 1);
	while (size < line.size && line.data[size] != '#' && !is_among(line.data[size], separators))
		size++;
	return span_of(line.data, size);
}

static int add_listed(struct alias_plan *plan, struct span word, struct vcs_error *err)
{
	static const char *const reasons[ALIAS_OBSTACLES] = {
		[ALIAS_UNKNOWN] =
			"is no old id that the table has; `vcs map build` adds new objects",
		[ALIAS_ABSENT] = "names an object that is not here; fetch it first",
		[ALIAS_AMBIGUOUS] = "starts several old ids; give more digits",
		[ALIAS_SHADOWS] = "would hide a native id or a ref; give another number of digits",
	};
	enum alias_obstacle obstacle;
	struct oid_prefix unused;
	int rc;

	if (word.size < ALIAS_MIN_DIGITS || !oid_prefix_parse(&unused, word))
		return error_set(err, VCS_EINVALID,
				 "expected an old id of at least %d hexadecimal digits",
				 ALIAS_MIN_DIGITS);
	rc = alias_plan_add(&obstacle, plan, word, err);
	if (rc || !obstacle)
		return rc;
	return error_set(err, VCS_EINVALID, "%.*s %s", SPAN_ARG(word), reasons[obstacle]);
}

/* Lines may end in LF, CRLF or CR. */
static bool take_any_line(struct span *line, struct span *in)
{
	size_t size = 0;

	if (!in->size)
		return false;
	while (size < in->size && !is_among(in->data[size], "\r\n"))
		size++;
	cursor_take(line, in, size);
	if (!cursor_skip_prefix(in, "\r\n"))
		cursor_skip(in, 1);
	return true;
}

int aliases_for_list(struct alias_plan *plan, const char *path, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct span in, line = { 0 };
	int rc = file_read_input(&text, path, err);

	if (!rc)
		rc = text_decode(&text, err);
	in = buffer_span(&text);
	text_check_mark(&in);
	for (size_t number = 1; !rc && take_any_line(&line, &in); number++) {
		const struct span word = first_word(line);

		rc = word.size ? add_listed(plan, word, err) : 0;
		if (rc)
			error_prepend(err, "no alias was made: %s, line %zu",
				      strcmp(path, "-") != 0 ? path : "standard input", number);
	}
	buffer_release(&text);
	return rc;
}
