/* A replace ref has an id in its name, so its counterpart shows only as the walk pairs ids. */

#include <ctype.h>
#include <stdlib.h>

#include "objects/compare/refs.h"

bool ref_replaces(struct vcs_oid *out, const char *name, const struct vcs_hash *hash)
{
	struct span digits = span_of_string(ref_local_name(name));

	return cursor_skip_prefix(&digits, "refs/replace/") && oid_parse(out, digits, hash);
}

static size_t folder_length(const char *name)
{
	return (size_t)(strrchr(name, '/') + 1 - name);
}

/* The digits for @id in the new name of the replace ref @old_name. */
static struct oid_hex new_digits(const struct comparison *comparison, const char *old_name,
				 const struct vcs_oid *id)
{
	const char *old_digits = old_name + folder_length(old_name);
	struct oid_hex hex = oid_hex(id, comparison->sides[NEW].inventory.hash);

	if (strpbrk(old_digits, "ABCDEF") && !strpbrk(old_digits, "abcdef"))
		for (char *digit = hex.text; *digit; digit++)
			*digit = (char)toupper(*digit);
	return hex;
}

static bool is_renamed_to(const struct comparison *comparison, const char *old_name,
			  const char *new_name, const struct vcs_oid *id)
{
	const size_t length = folder_length(old_name);

	return !strncmp(old_name, new_name, length) &&
	       !strcmp(new_name + length, new_digits(comparison, old_name, id).text);
}

/* Whether the id of an absent object is padded or cut in a name, rather than left alone. */
static bool pads(struct vcs_oid *out, const struct comparison *comparison, const struct vcs_oid *id)
{
	*out = oid_padded(id, comparison->sides[NEW].inventory.hash);
	return oid_equal(out, id);
}

bool ref_names_agree(const struct comparison *comparison, const char *old_name,
		     const char *new_name)
{
	struct vcs_oid old_id, new_id;

	if (ref_replaces(&old_id, old_name, comparison->sides[OLD].inventory.hash) &&
	    (comparison_partner(&new_id, comparison, OLD, &old_id) ||
	     pads(&new_id, comparison, &old_id)) &&
	    comparison->sides[OLD].inventory.hash != comparison->sides[NEW].inventory.hash)
		return is_renamed_to(comparison, old_name, new_name, &new_id);
	return !strcmp(old_name, new_name);
}

static int join(struct ref_matching *matching, const struct ref *old, const struct ref *new,
		struct vcs_error *err)
{
	const struct compare_finding finding = { COMPARE_BY_DESIGN, "renamed", .ref = old->name };
	int rc = ref_matching_join(matching, old, new, err);

	if (rc || !strcmp(old->name, new->name))
		return rc;
	return compare_report_add(matching->comparison->report, finding, err, "NEW has it as %s",
				  new->name);
}

/* Whether @ref is a replace ref that has no counterpart yet. */
static bool is_open(struct vcs_oid *replaced, const struct ref_matching *matching,
		    enum compare_which which, const struct ref *ref)
{
	return !*ref_mate(matching, which, ref) &&
	       ref_replaces(replaced, ref->name, matching->comparison->sides[which].inventory.hash);
}

/* Joins @old with the ref that has @id in its name, or without @id its very name, if there is one.
 */
static int try_name(bool *joined, struct ref_matching *matching, const struct ref *old,
		    const struct vcs_oid *id, struct vcs_error *err)
{
	char *name = id ? string_format("%.*s%s", (int)folder_length(old->name), old->name,
					new_digits(matching->comparison, old->name, id).text) :
			  strdup(old->name);
	const struct ref *new;

	if (!name)
		return error_no_memory(err);
	new = ref_list_find(&matching->lists[NEW], name);
	free(name);
	if (!new || *ref_mate(matching, NEW, new))
		return 0;
	*joined = true;
	return join(matching, old, new, err);
}

/* Takes the refs whose objects have partners, or else those of objects that were not reached. */
static int match_by_id(bool *joined, struct ref_matching *matching, bool reached,
		       struct vcs_error *err)
{
	const struct comparison *comparison = matching->comparison;
	const bool one_hash =
		comparison->sides[OLD].inventory.hash == comparison->sides[NEW].inventory.hash;
	int rc = 0;

	for (size_t i = 0; !rc && i < matching->lists[OLD].count; i++) {
		const struct ref *old = &matching->lists[OLD].refs[i];
		struct vcs_oid old_id, new_id;

		if (!is_open(&old_id, matching, OLD, old))
			continue;
		if (one_hash)
			rc = try_name(joined, matching, old, NULL, err);
		else if (comparison_partner(&new_id, comparison, OLD, &old_id))
			rc = try_name(joined, matching, old, &new_id, err);
		else if (!reached && !comparison_reached(comparison, OLD, &old_id))
			rc = try_name(joined, matching, old,
				      pads(&new_id, comparison, &old_id) ? &new_id : NULL, err);
	}
	return rc;
}

struct replace_suspect {
	struct vcs_oid likeness[2]; /* of its value, and of the replaced object */
	struct vcs_oid replaced;
	const struct ref *ref;
};

/* Something that an object has in common with its counterpart, and with few others. */
static struct vcs_oid likeness(const struct comparison *comparison, enum compare_which which,
			       const struct vcs_oid *id)
{
	const struct compare_side *side = &comparison->sides[which];
	const struct compare_node *node = compare_side_node(side, compare_side_find(side, id));

	if (!node || (node->flags & (COMPARE_INTACT | COMPARE_INTRICATE)) != COMPARE_INTACT)
		return (struct vcs_oid){ { 0 } };
	if (node->type == VCS_OBJECT_BLOB)
		return which == NEW ? *id : compare_side_id(&comparison->sides[NEW], node->twin);
	return node->piece_count ? node->pieces[0]->digest : (struct vcs_oid){ { 0 } };
}

static int order_suspects(const void *left, const void *right)
{
	const struct replace_suspect *a = left, *b = right;
	const size_t length = folder_length(a->ref->name), other = folder_length(b->ref->name);
	int order = memcmp(a->likeness, b->likeness, sizeof(a->likeness));

	if (!order && length != other)
		return length < other ? -1 : 1;
	return order ? order : strncmp(a->ref->name, b->ref->name, length);
}

static size_t list_suspects(struct replace_suspect *out, const struct ref_matching *matching,
			    enum compare_which which, bool by_replaced)
{
	const struct comparison *comparison = matching->comparison;
	size_t count = 0;

	for (size_t i = 0; i < matching->lists[which].count; i++) {
		struct replace_suspect suspect = { .ref = &matching->lists[which].refs[i] };

		if (!is_open(&suspect.replaced, matching, which, suspect.ref) ||
		    comparison_reached(comparison, which, &suspect.replaced))
			continue;
		suspect.likeness[0] = likeness(comparison, which, &suspect.ref->id);
		if (by_replaced)
			suspect.likeness[1] = likeness(comparison, which, &suspect.replaced);
		out[count++] = suspect;
	}
	qsort(out, count, sizeof(*out), order_suspects);
	return count;
}

static int join_suspects(struct ref_matching *matching, const struct replace_suspect *old,
			 const struct replace_suspect *new, struct vcs_error *err)
{
	struct comparison *comparison = matching->comparison;
	const struct vcs_oid ids[2] = { old->replaced, new->replaced };
	struct compare_step step = { .from = NO_STEP, .ref = old->ref->name };
	int rc = join(matching, old->ref, new->ref, err);

	for (int which = OLD; which <= NEW; which++)
		if (inventory_find(&comparison->sides[which].inventory, &ids[which]) == NO_OBJECT)
			step.link = COMPARE_REPLACED;
	return rc ? rc : comparison_add(comparison, step, ids, err);
}

/* For a replaced object that no ref reaches. Likeness only proposes a pair; the walk checks it. */
static int match_by_likeness(bool *joined, struct ref_matching *matching, bool by_replaced,
			     struct vcs_error *err)
{
	struct replace_suspect *old = array_new(matching->lists[OLD].count, sizeof(*old));
	struct replace_suspect *new = array_new(matching->lists[NEW].count, sizeof(*new));
	int rc = old && new ? 0 : error_no_memory(err);
	const size_t old_count = rc ? 0 : list_suspects(old, matching, OLD, by_replaced);
	const size_t new_count = rc ? 0 : list_suspects(new, matching, NEW, by_replaced);

	for (size_t i = 0, j = 0; !rc && i < old_count && j < new_count;) {
		const int order = order_suspects(&old[i], &new[j]);

		if (!order) {
			*joined = true;
			rc = join_suspects(matching, &old[i], &new[j], err);
		}
		i += order <= 0;
		j += order >= 0;
	}
	free(old);
	free(new);
	return rc;
}

int match_replace_refs(struct ref_matching *matching, struct vcs_error *err)
{
	bool joined = true;
	int rc = 0;

	/* What one ref reaches may be what the next replaces. The surer ways go first. */
	while (!rc && joined) {
		joined = false;
		rc = match_by_id(&joined, matching, true, err);
		if (!rc && !joined)
			rc = match_by_id(&joined, matching, false, err);
		if (!rc && !joined)
			rc = match_by_likeness(&joined, matching, true, err);
		if (!rc && !joined)
			rc = match_by_likeness(&joined, matching, false, err);
		if (!rc)
			rc = comparison_walk(matching->comparison, err);
	}
	return rc;
}
