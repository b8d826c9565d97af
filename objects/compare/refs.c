#include "objects/compare/refs.h"

#include <stdlib.h>

#include "objects/compare/notes.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/refs/pattern.h"
#include "objects/revision/notes/notes_tree.h"

const char *ref_local_name(const char *name)
{
	const char *slash;

	while (string_starts_with(name, "refs/namespaces/") &&
	       (slash = strchr(name + strlen("refs/namespaces/"), '/')))
		name = slash + 1;
	return name;
}

static bool is_chosen(const struct compare_options *options, const char *name)
{
	return ref_patterns_choose(&options->refs, &options->excludes, name);
}

static int add_root(struct ref_list *list, const struct vcs_repo *repo, const char *name,
		    struct vcs_error *err)
{
	struct ref ref;
	int rc = refs_read(&ref, repo, name, err);

	if (!rc)
		rc = ref_list_add(list, &ref, err);
	ref_release(&ref);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int read_chosen(struct ref_list *out, const struct vcs_repo *repo,
		       const struct compare_options *options, struct vcs_error *err)
{
	struct ref_list all = { 0 };
	int rc = refs_list(&all, repo, err);

	for (size_t i = 0; !rc && i < all.count; i++)
		if (is_chosen(options, all.refs[i].name))
			rc = ref_list_add(out, &all.refs[i], err);
	ref_list_release(&all);
	return rc;
}

/* HEAD, unless it is detached and not chosen, and root refs that a symbolic ref of NEW names. */
static int read_roots(struct ref_list lists[2], struct vcs_repo *const repos[2],
		      const struct compare_options *options, struct vcs_error *err)
{
	struct string_list roots = { 0 };
	struct ref head;
	size_t scanned = 0;
	int rc = refs_read(&head, repos[OLD], "HEAD", err);

	if (!rc && (head.target || is_chosen(options, "HEAD")))
		rc = string_list_add(&roots, "HEAD", err);
	ref_release(&head);
	for (size_t next = 0; !rc; next++) {
		for (; !rc && scanned < lists[NEW].count; scanned++) {
			const char *target = lists[NEW].refs[scanned].target;

			if (target && refname_is_root(target) && strcmp(target, "HEAD") != 0 &&
			    !string_list_contains(&roots, target))
				rc = string_list_add(&roots, target, err);
		}
		if (next == roots.count)
			break;
		for (int which = OLD; !rc && which <= NEW; which++)
			rc = add_root(&lists[which], repos[which], roots.items[next], err);
	}
	string_list_release(&roots);
	return rc;
}

int ref_matching_read(struct ref_matching *matching, struct vcs_repo *old, struct vcs_repo *new,
		      const struct compare_options *options, struct vcs_error *err)
{
	struct vcs_repo *const repos[2] = { old, new };
	struct ref_list *lists = matching->lists;
	int rc = 0;

	for (int which = OLD; !rc && which <= NEW; which++)
		rc = read_chosen(&lists[which], repos[which], options, err);
	if (!rc && options->refs.count && !lists[OLD].count && !lists[NEW].count &&
	    !is_chosen(options, "HEAD"))
		return error_set(
			err, VCS_EINVALID,
			"--refs chooses no ref; patterns are full names, as in 'refs/heads/*'");
	if (!rc)
		rc = read_roots(lists, repos, options, err);
	for (int which = OLD; !rc && which <= NEW; which++) {
		ref_list_sort(&lists[which]);
		matching->mates[which] = array_new(lists[which].count, sizeof(struct ref *));
		if (!matching->mates[which])
			rc = error_no_memory(err);
	}
	return rc;
}

/* A symbolic ref whose target lies outside the refs that a conversion takes becomes ordinary. */
static int resolve_outsider(struct compare_ref *pair, struct comparison *comparison,
			    const struct ref *old, const struct ref *new, struct vcs_error *err)
{
	const struct compare_finding finding = { COMPARE_BY_DESIGN, "made_ordinary",
						 .ref = old->name };
	int rc;

	if (!old->target || new->target || string_starts_with(old->target, "refs/") ||
	    !strcmp(old->target, "HEAD"))
		return 0;
	rc = refs_resolve(&pair->ids[OLD], comparison->sides[OLD].repo, old->name, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	pair->target = NULL;
	return compare_report_add(comparison->report, finding, err,
				  "in OLD it is a symbolic ref to %s", old->target);
}

static int add_notes(struct compare_ref *pair, struct ref_matching *matching, struct vcs_error *err)
{
	struct compare_notes notes = { pair->names[OLD],
				       .tips = { pair->ids[OLD], pair->ids[NEW] } };
	int rc = compare_notes_find_bases(&notes, matching->comparison, err);

	if (!rc)
		rc = ARRAY_RESERVE(matching->notes, matching->notes_capacity,
				   matching->notes_count + 1, err);
	if (rc)
		return rc;
	matching->notes[matching->notes_count++] = notes;
	if (!oid_equal(&notes.bases[NEW], &notes.tips[NEW]))
		pair->rekeyed = notes.tips[NEW];
	memcpy(pair->ids, notes.bases, sizeof(pair->ids));
	return 0;
}

int ref_matching_join(struct ref_matching *matching, const struct ref *old, const struct ref *new,
		      struct vcs_error *err)
{
	struct comparison *comparison = matching->comparison;
	const struct compare_step step = { .from = NO_STEP, .ref = old->name };
	struct compare_ref pair = { { old->name, new->name },
				    old->target,
				    .ids = { old->id, new->id } };
	int rc = resolve_outsider(&pair, comparison, old, new, err);

	*ref_mate(matching, OLD, old) = new;
	*ref_mate(matching, NEW, new) = old;
	if (rc)
		return rc;
	if (!pair.target != !new->target)
		return compare_report_add(
			comparison->report,
			(struct compare_finding){ COMPARE_DIFFERENCE, "ref", .ref = old->name },
			err, "only in %s is it a symbolic ref, to %s",
			compare_side_name(new->target ? NEW : OLD),
			new->target ? new->target : old->target);
	pair.target = new->target;
	if (!pair.target && string_starts_with(ref_local_name(old->name), NOTES_PREFIX))
		rc = add_notes(&pair, matching, err);
	if (!rc && !pair.target)
		rc = comparison_add(comparison, step, pair.ids, err);
	return rc ? rc : compare_report_add_ref(comparison->report, pair, err);
}

static int match_by_name(struct ref_matching *matching, struct vcs_error *err)
{
	const struct vcs_hash *hash = matching->comparison->sides[OLD].inventory.hash;
	int rc = 0;

	for (size_t i = 0; !rc && i < matching->lists[OLD].count; i++) {
		const struct ref *old = &matching->lists[OLD].refs[i];
		const struct ref *new = ref_list_find(&matching->lists[NEW], old->name);
		struct vcs_oid replaced;

		if (new && !ref_replaces(&replaced, old->name, hash))
			rc = ref_matching_join(matching, old, new, err);
	}
	return rc ? rc : comparison_walk(matching->comparison, err);
}

static int check_symbolic_refs(struct ref_matching *matching, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < matching->lists[OLD].count; i++) {
		const struct ref *old = &matching->lists[OLD].refs[i];
		const struct ref *new = matching->mates[OLD][i];

		if (old->target && new &&new->target &&
		    !ref_names_agree(matching->comparison, old->target, new->target))
			rc = compare_report_add(matching->comparison->report,
						(struct compare_finding){ COMPARE_DIFFERENCE, "ref",
									  .ref = old->name },
						err, "it names %s in OLD and %s in NEW",
						old->target, new->target);
	}
	return rc;
}

int ref_matching_run(struct ref_matching *matching, struct comparison *comparison,
		     struct vcs_error *err)
{
	int rc;

	matching->comparison = comparison;
	rc = match_by_name(matching, err);
	if (!rc)
		rc = match_replace_refs(matching, err);
	if (!rc)
		rc = judge_unmatched_refs(matching, err);
	for (size_t i = 0; !rc && i < matching->notes_count; i++)
		rc = compare_notes_check(&matching->notes[i], comparison, err);
	if (!rc)
		rc = comparison_judge_mentions(comparison, err);
	return rc ? rc : check_symbolic_refs(matching, err);
}

void ref_matching_release(struct ref_matching *matching)
{
	for (int which = OLD; which <= NEW; which++) {
		ref_list_release(&matching->lists[which]);
		free(matching->mates[which]);
	}
	free(matching->notes);
}
