#include "objects/compare/explain.h"

#include <stdlib.h>

#include "objects/format/fields.h"
#include "objects/format/tree.h"
#include "objects/store/checked.h"

static int read_body(struct buffer *out, struct comparison *comparison, enum compare_which which,
		     uint32_t number, struct vcs_error *err)
{
	struct compare_side *side = &comparison->sides[which];
	const struct vcs_oid *id = &side->inventory.ids[number];
	enum vcs_object_type type;

	/* The store may pick another copy than the scan did, so it is checked again. */
	return odb_read_checked(out, &type, &side->reader, id, err);
}

int explain_read_both(struct comparison *comparison, const struct compare_step *step,
		      struct vcs_error *err)
{
	int rc = 0;

	for (int which = OLD; !rc && which <= NEW; which++)
		rc = read_body(&comparison->bodies[which], comparison, which, step->numbers[which],
			       err);
	return rc;
}

/* Adds the name under which the trees of @holder have the objects of @step. */
static int add_name(struct string_list *names, struct comparison *comparison,
		    const struct compare_step *holder, const struct compare_step *step,
		    struct vcs_error *err)
{
	const struct vcs_hash *hash = comparison->sides[OLD].inventory.hash;
	const struct vcs_hash *new_hash = comparison->sides[NEW].inventory.hash;
	const struct vcs_oid old_id = compare_side_id(&comparison->sides[OLD], step->numbers[OLD]);
	const struct vcs_oid new_id = compare_side_id(&comparison->sides[NEW], step->numbers[NEW]);
	struct buffer bodies[2] = { 0 };
	struct span old, new, name = span_of("", 0);
	struct tree_entry entry, twin;
	int rc = 0;

	for (int which = OLD; !rc && which <= NEW; which++)
		rc = read_body(&bodies[which], comparison, which, holder->numbers[which], err);
	old = buffer_span(&bodies[OLD]);
	new = buffer_span(&bodies[NEW]);
	while (!rc && cursor_take_tree_entry(&entry, &old, hash->digest_size)) {
		/* Of several entries with the old id, prefer the one that stands beside the new. */
		bool beside = cursor_take_tree_entry(&twin, &new, new_hash->digest_size) &&
			      !memcmp(twin.id, new_id.bytes, new_hash->digest_size);

		if (memcmp(entry.id, old_id.bytes, hash->digest_size) != 0)
			continue;
		if (beside || !name.size)
			name = entry.name;
		if (beside)
			break;
	}
	if (!rc)
		rc = string_list_adopt(names, string_from_span(name), err);
	buffer_release(&bodies[OLD]);
	buffer_release(&bodies[NEW]);
	return rc;
}

/* Goes up from @step to the nearest commit. */
static int find_place(struct buffer *path, struct vcs_oid *commit, struct comparison *comparison,
		      const struct compare_step *step, struct vcs_error *err)
{
	const struct compare_side *old = &comparison->sides[OLD];
	struct string_list names = { 0 };
	int rc = 0;

	while (!rc && step->from != NO_STEP) {
		const struct compare_step *holder = &comparison->steps.items[step->from];
		const enum vcs_object_type type = old->nodes[holder->numbers[OLD]].type;

		if (type == VCS_OBJECT_COMMIT)
			*commit = old->inventory.ids[holder->numbers[OLD]];
		if (type != VCS_OBJECT_TREE)
			break;
		rc = add_name(&names, comparison, holder, step, err);
		step = holder;
	}
	for (size_t i = names.count; i--;)
		buffer_printf(path, "%s%s", names.items[i], i ? "/" : "");
	string_list_release(&names);
	return rc ? rc : buffer_check(path, err);
}

int explain(struct comparison *comparison, const struct compare_step *step,
	    enum compare_class class, const char *kind, struct vcs_error *err, const char *format,
	    ...)
{
	struct compare_finding finding = { class, kind, .ref = (char *)step->ref };
	struct buffer path = { 0 }, message = { 0 };
	va_list args;
	int rc = find_place(&path, &finding.commit, comparison, step, err);

	va_start(args, format);
	buffer_vprintf(&message, format, args);
	va_end(args);
	for (int which = OLD; which <= NEW; which++)
		finding.ids[which] =
			compare_side_id(&comparison->sides[which], step->numbers[which]);
	if (path.size)
		finding.path = (char *)buffer_string(&path);
	if (!rc)
		rc = buffer_check(&message, err);
	if (!rc)
		rc = compare_report_add(comparison->report, finding, err, "%s",
					buffer_string(&message));
	buffer_release(&path);
	buffer_release(&message);
	return rc;
}

int explain_unfit(struct comparison *comparison, const struct compare_step *step,
		  struct vcs_error *err)
{
	struct compare_node *nodes[2];
	bool said = false;
	int rc = 0;

	for (int which = OLD; !rc && which <= NEW; which++) {
		const char *side = compare_side_name(which);
		struct compare_node *node = nodes[which] =
			compare_side_node(&comparison->sides[which], step->numbers[which]);

		if (step->numbers[which] == NULL_LINK) {
			rc = explain(comparison, step, COMPARE_DIFFERENCE, "object", err,
				     "only %s has the all-zero id here", side);
		} else if (!node) {
			rc = explain(comparison, step, COMPARE_DIFFERENCE, "missing", err,
				     "the object is missing from %s", side);
		} else if (node->damage) {
			node->flags |= COMPARE_BLAMED;
			rc = explain(comparison, step, COMPARE_DIFFERENCE, "damaged", err,
				     "in %s, %s", side, node->damage);
		} else {
			continue;
		}
		said = true;
	}
	if (rc || said)
		return rc;
	return explain(comparison, step, COMPARE_DIFFERENCE, "object", err,
		       "OLD has a %s and NEW a %s", object_type_name(nodes[OLD]->type),
		       object_type_name(nodes[NEW]->type));
}

struct entry_list {
	struct tree_entry *items;
	size_t count;
	size_t capacity;
};

static int order_names(const struct tree_entry *a, const struct tree_entry *b)
{
	int order = memcmp(a->name.data, b->name.data, MIN_OF(a->name.size, b->name.size));

	return order ? order : (a->name.size > b->name.size) - (a->name.size < b->name.size);
}

static int order_entries(const void *left, const void *right)
{
	const struct tree_entry *a = left, *b = right;
	int order = order_names(a, b);

	return order ? order : (a->id > b->id) - (a->id < b->id);
}

static int list_entries(struct entry_list *list, struct span body, const struct vcs_hash *hash,
			struct vcs_error *err)
{
	struct tree_entry entry;

	while (cursor_take_tree_entry(&entry, &body, hash->digest_size)) {
		int rc = ARRAY_RESERVE(list->items, list->capacity, list->count + 1, err);

		if (rc)
			return rc;
		list->items[list->count++] = entry;
	}
	if (list->count)
		qsort(list->items, list->count, sizeof(entry), order_entries);
	return 0;
}

static int compare_entries(struct comparison *comparison, const struct compare_step *step,
			   struct compare_step next, const struct tree_entry *old,
			   const struct tree_entry *new, struct vcs_error *err)
{
	const struct vcs_oid ids[2] = {
		oid_from_raw(old->id, comparison->sides[OLD].inventory.hash),
		oid_from_raw(new->id, comparison->sides[NEW].inventory.hash)
	};
	const enum vcs_object_type type = tree_mode_type(old->mode);
	int rc = 0;

	if (!span_equal(old->mode_text, new->mode_text))
		rc = explain(comparison, step, COMPARE_DIFFERENCE, "object", err,
			     "the entry '%.*s' has mode %.*s in OLD and %.*s in NEW",
			     SPAN_ARG(old->name), SPAN_ARG(old->mode_text),
			     SPAN_ARG(new->mode_text));
	if (rc || type != tree_mode_type(new->mode))
		return rc;
	next.link = type == VCS_OBJECT_COMMIT ? COMPARE_GITLINK : COMPARE_FOLLOWED;
	return comparison_add(comparison, next, ids, err);
}

int explain_trees(struct comparison *comparison, const struct compare_step *step,
		  struct compare_step next, struct vcs_error *err)
{
	const size_t known = comparison->report->finding_count;
	struct entry_list lists[2] = { 0 };
	size_t at[2] = { 0 };
	int rc = explain_read_both(comparison, step, err);

	for (int which = OLD; !rc && which <= NEW; which++)
		rc = list_entries(&lists[which], buffer_span(&comparison->bodies[which]),
				  comparison->sides[which].inventory.hash, err);
	while (!rc && (at[OLD] < lists[OLD].count || at[NEW] < lists[NEW].count)) {
		int order = at[OLD] < lists[OLD].count ? -1 : 1;
		enum compare_which only;

		if (order < 0 && at[NEW] < lists[NEW].count)
			order = order_names(&lists[OLD].items[at[OLD]], &lists[NEW].items[at[NEW]]);
		if (!order) {
			rc = compare_entries(comparison, step, next, &lists[OLD].items[at[OLD]++],
					     &lists[NEW].items[at[NEW]++], err);
			continue;
		}
		only = order < 0 ? OLD : NEW;
		rc = explain(comparison, step, COMPARE_DIFFERENCE, "object", err,
			     "only %s has the entry '%.*s'", compare_side_name(only),
			     SPAN_ARG(lists[only].items[at[only]].name));
		at[only]++;
	}
	if (!rc && comparison->report->finding_count == known)
		rc = explain(comparison, step, COMPARE_DIFFERENCE, "object", err,
			     "the trees differ in the order of their entries");
	free(lists[OLD].items);
	free(lists[NEW].items);
	return rc;
}

bool explain_commits_are_akin(const struct comparison *comparison)
{
	struct commit_fields fields[2];

	for (int which = OLD; which <= NEW; which++)
		if (commit_parse(&fields[which], buffer_span(&comparison->bodies[which]),
				 comparison->sides[which].inventory.hash, NULL))
			return false;
	return span_equal(fields[OLD].author, fields[NEW].author) +
		       span_equal(fields[OLD].committer, fields[NEW].committer) +
		       span_equal(fields[OLD].message, fields[NEW].message) >=
	       2;
}
