/* Re-keying many notes costs far more than a small update, and is seldom needed again. */

#include <strings.h>

#include "objects/convert/refs/rekey.h"
#include "objects/convert/update/steps.h"
#include "objects/format/fields.h"
#include "objects/format/tree.h"

/* Past this many new objects, looking each one up saves little. */
#define MAX_LOOKUPS 2000

/* Also true if the tree cannot be read: re-keying will then say why. */
static bool may_have_note(struct odb_reader *reader, struct buffer *body, struct vcs_oid tree,
			  const struct vcs_oid *id)
{
	const struct vcs_hash *hash = odb_hash(reader->odb);
	const struct oid_hex hex = oid_hex(id, hash);
	size_t step = 0;

	for (const char *rest = hex.text;; rest += step) {
		size_t left = strlen(rest);
		enum vcs_object_type type;
		struct tree_entry entry;
		struct span in;

		if (odb_read(body, &type, reader, &tree, NULL) || type != VCS_OBJECT_TREE)
			return true;
		in = buffer_span(body);
		for (step = 0; cursor_take_tree_entry(&entry, &in, hash->digest_size);) {
			if (entry.name.size > left ||
			    strncasecmp(rest, (const char *)entry.name.data, entry.name.size) != 0)
				continue;
			if (step || entry.name.size == left)
				return true;
			step = entry.name.size;
			tree = oid_from_raw(entry.id, hash);
		}
		if (!step)
			return false;
	}
}

static bool read_commit(struct commit_fields *out, struct buffer *body, struct odb_reader *reader,
			const struct vcs_oid *id)
{
	enum vcs_object_type type;

	return !odb_read(body, &type, reader, id, NULL) && type == VCS_OBJECT_COMMIT &&
	       !commit_parse(out, buffer_span(body), odb_hash(reader->odb), NULL);
}

/* Whether the target's commit @id re-keys the source's @tip. */
static bool is_rekey_of(const struct update *update, struct buffer *body, const struct vcs_oid *id,
			const struct vcs_oid *tip)
{
	struct odb_reader reader = { .odb = update->target->odb };
	struct vcs_oid parent, new_tip;
	struct commit_fields fields;
	bool found = read_commit(&fields, body, &reader, id);

	odb_reader_release(&reader);
	return found && span_starts_with(fields.message, REKEY_MESSAGE_START) &&
	       cursor_take_parent(&parent, &fields.parents, update->target->hash) &&
	       pipeline_new_id(&new_tip, update->job.pipeline, tip) && oid_equal(&parent, &new_tip);
}

const struct ref *update_kept_notes(struct update *update, const struct ref *ref)
{
	const struct ref *given = ref_list_find(&update->record.given, ref->name);
	struct commit_fields fields;
	struct buffer body = { 0 };
	bool kept = given && !given->target && !ref->target &&
		    string_starts_with(ref->name, NOTES_PREFIX) &&
		    update->fresh.count <= MAX_LOOKUPS &&
		    is_rekey_of(update, &body, &given->id, &ref->id) &&
		    read_commit(&fields, &body, &update->reader, &ref->id);

	for (size_t i = 0; kept && i < update->fresh.count; i++)
		kept = !may_have_note(&update->reader, &body, fields.tree, &update->fresh.ids[i]);
	buffer_release(&body);
	return kept ? given : NULL;
}
