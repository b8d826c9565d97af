/* Refs that only one side has: aliases, published tables, and differences. */

#include <stdlib.h>

#include "objects/compare/refs.h"

#define ALIAS_MIN_DIGITS 7

static bool is_table_name(const struct comparison *comparison, const char *name)
{
	struct span rest = span_of_string(name);

	return cursor_skip_prefix(&rest, "refs/vcs/map/") &&
	       cursor_skip_prefix(&rest, comparison->sides[OLD].inventory.hash->name) &&
	       cursor_skip_prefix(&rest, "-") &&
	       span_is(rest, comparison->sides[NEW].inventory.hash->name);
}

static bool has_alias_name(struct oid_prefix *out, const struct ref *ref)
{
	struct span digits = span_of_string(ref->name);

	return !ref->target && cursor_skip_prefix(&digits, "refs/") &&
	       digits.size >= ALIAS_MIN_DIGITS && oid_prefix_parse(out, digits);
}

/* An alias may be the only ref to its object. Its name then says what to compare that with. */
static int follow_alias(struct comparison *comparison, enum compare_which which,
			const struct ref *ref, const struct oid_prefix *prefix,
			struct vcs_error *err)
{
	const enum compare_which other = compare_other(which);
	struct oid_list found = { 0 };
	struct vcs_oid ids[2];
	int rc = odb_find_prefix(&found, comparison->sides[other].repo->odb, prefix, 2, err);

	if (!rc && found.count == 1) {
		ids[which] = ref->id;
		ids[other] = found.ids[0];
		rc = comparison_add(comparison,
				    (struct compare_step){ .from = NO_STEP, .ref = ref->name }, ids,
				    err);
	}
	free(found.ids);
	return rc;
}

/* An earlier rewrite leaves refs/replace/ID for an id that names nothing any more. */
static int is_alias_of_rewritten(bool *out, const struct ref_matching *matching,
				 enum compare_which other, const struct oid_prefix *prefix,
				 const struct vcs_oid *value, struct vcs_error *err)
{
	const struct vcs_hash *hash = matching->comparison->sides[other].inventory.hash;
	const struct ref_list *list = &matching->lists[other];
	char *name = string_format("refs/replace/%.*s", (int)prefix->digits,
				   oid_hex(&prefix->id, hash).text);
	size_t low = 0, high = list->count;

	if (!name)
		return error_no_memory(err);
	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (strcmp(list->refs[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; !*out && low < list->count && string_starts_with(list->refs[low].name, name); low++)
		*out = oid_equal(&list->refs[low].id, value);
	free(name);
	return 0;
}

static int judge(struct ref_matching *matching, enum compare_which which, const struct ref *ref,
		 struct vcs_error *err)
{
	const struct comparison *comparison = matching->comparison;
	const enum compare_which other = compare_other(which);
	const struct vcs_hash *hash = comparison->sides[other].inventory.hash;
	struct compare_finding finding = { COMPARE_BY_DESIGN, "alias", .ref = ref->name };
	struct compare_report *report = comparison->report;
	struct oid_prefix prefix;
	bool sound = false;
	int rc = 0;

	finding.ids[which] = ref->id;
	if (which == NEW && !ref->target && is_table_name(comparison, ref->name)) {
		finding.kind = "published_table";
		return compare_report_add(report, finding, err,
					  "a published table, which was not read");
	}
	if (has_alias_name(&prefix, ref) && prefix.digits <= 2 * hash->digest_size &&
	    comparison_partner(&finding.ids[other], comparison, which, &ref->id)) {
		sound = oid_prefix_matches(&prefix, finding.ids[other].bytes, hash);
		if (!sound)
			rc = is_alias_of_rewritten(&sound, matching, other, &prefix,
						   &finding.ids[other], err);
		if (!rc && !sound) {
			finding.class = COMPARE_DIFFERENCE;
			return compare_report_add(report, finding, err,
						  "in %s it is an alias of the wrong object",
						  compare_side_name(which));
		}
	}
	if (rc)
		return rc;
	if (sound)
		return compare_report_add(report, finding, err, "an alias that only %s needs",
					  compare_side_name(which));
	finding.class = COMPARE_DIFFERENCE;
	finding.kind = "ref";
	return compare_report_add(report, finding, err, "only %s has this ref",
				  compare_side_name(which));
}

int judge_unmatched_refs(struct ref_matching *matching, struct vcs_error *err)
{
	struct comparison *comparison = matching->comparison;
	int rc = 0;

	for (int which = OLD; which <= NEW; which++) {
		for (size_t i = 0; !rc && i < matching->lists[which].count; i++) {
			const struct ref *ref = &matching->lists[which].refs[i];
			struct oid_prefix prefix;

			if (!matching->mates[which][i] && has_alias_name(&prefix, ref) &&
			    !comparison_reached(comparison, which, &ref->id))
				rc = follow_alias(comparison, which, ref, &prefix, err);
		}
	}
	if (!rc)
		rc = comparison_walk(comparison, err);
	for (int which = OLD; which <= NEW; which++)
		for (size_t i = 0; !rc && i < matching->lists[which].count; i++)
			if (!matching->mates[which][i])
				rc = judge(matching, which, &matching->lists[which].refs[i], err);
	return rc;
}
