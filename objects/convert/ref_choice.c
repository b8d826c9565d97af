#include "objects/convert/ref_choice.h"

#include <stdlib.h>

#include "objects/repo/refs/name.h"
#include "objects/repo/refs/pattern.h"
#include "objects/revision/alias.h"

bool ref_is_chosen(const struct convert_options *options, const char *name)
{
	return ref_patterns_choose(&options->refs, &options->excludes, name);
}

static bool matches_any_ref(const char *pattern, const struct ref_list *refs)
{
	for (size_t i = 0; i < refs->count; i++)
		if (ref_pattern_matches(pattern, refs->refs[i].name))
			return true;
	return ref_pattern_matches(pattern, "HEAD");
}

/* A pattern that matches nothing is most likely mistyped. */
static int check_patterns(struct convert_report *report, const struct ref_list *all,
			  const struct convert_options *options, struct vcs_error *err)
{
	size_t unmatched = 0;
	int rc = 0;

	for (size_t i = 0; !rc && i < options->refs.count; i++) {
		const char *pattern = options->refs.items[i];

		if (matches_any_ref(pattern, all))
			continue;
		if (++unmatched == options->refs.count)
			return error_set(
				err, VCS_EINVALID,
				"--refs=%s matches no ref; patterns are full names, as in 'refs/heads/*'",
				pattern);
		rc = report_warn(report, err, "--refs=%s matches no ref", pattern);
	}
	return rc;
}

static const char *first_branch(const struct ref_list *refs)
{
	for (size_t i = 0; i < refs->count; i++)
		if (string_starts_with(refs->refs[i].name, "refs/heads/"))
			return refs->refs[i].name;
	return "refs/heads/main";
}

static int add_head(struct ref_list *chosen, struct convert_report *report,
		    const struct vcs_repo *source, const struct convert_options *options,
		    struct vcs_error *err)
{
	struct ref head = { 0 };
	int rc = refs_read(&head, source, "HEAD", err);

	if (!rc && !head.target && !ref_is_chosen(options, "HEAD")) {
		head.id = (struct vcs_oid){ { 0 } };
		head.target = strdup(first_branch(chosen));
		rc = head.target ?
			     report_warn(
				     report, err,
				     "the detached HEAD is not among the chosen refs; HEAD now names %s",
				     head.target) :
			     error_no_memory(err);
	}
	if (!rc)
		rc = ref_list_add(chosen, &head, err);
	ref_release(&head);
	return rc;
}

/* git gives the two others a meaning of their own, and keeps them outside the store of refs. */
bool ref_is_carried_root(const char *name)
{
	return refname_is_root(name) && string_ends_with(name, "_HEAD") &&
	       strcmp(name, "FETCH_HEAD") != 0 && strcmp(name, "MERGE_HEAD") != 0;
}

struct choice {
	struct ref_list *chosen;
	struct string_list roots; /* the names of those that were looked for */
	struct convert_report *report;
	const struct vcs_repo *source;
};

int ref_add_if_present(struct ref_list *out, const struct vcs_repo *repo, const char *name,
		       struct vcs_error *err)
{
	struct ref ref;
	int rc = refs_read(&ref, repo, name, err);

	if (!rc)
		rc = ref_list_add(out, &ref, err);
	ref_release(&ref);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int add_root(struct choice *choice, const char *name, struct vcs_error *err)
{
	int rc;

	if (string_list_contains(&choice->roots, name))
		return 0;
	rc = string_list_add(&choice->roots, name, err);
	return rc ? rc : ref_add_if_present(choice->chosen, choice->source, name, err);
}

/* For a symbolic @ref whose target cannot go along, such as another work tree's HEAD. */
static int make_ordinary(struct ref *ref, const struct choice *choice, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = refs_resolve(&id, choice->source, ref->name, err);

	if (rc == VCS_ENOTFOUND)
		return report_warn(choice->report, err,
				   "%s names %s, which is no ref that a conversion can take",
				   ref->name, ref->target);
	if (!rc)
		rc = report_warn(choice->report, err,
				 "%s names %s, which stays behind; it is taken as an ordinary ref",
				 ref->name, ref->target);
	if (!rc) {
		free(ref->target);
		*ref = (struct ref){ .name = ref->name, .id = id };
	}
	return rc;
}

/* A symbolic ref is broken without its target. */
static int follow_targets(struct choice *choice, const struct ref_list *all,
			  const struct convert_options *options, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < choice->chosen->count; i++) {
		struct ref *ref = &choice->chosen->refs[i];

		if (!ref->target || !strcmp(ref->target, "HEAD"))
			continue;
		if (ref_is_carried_root(ref->target))
			rc = add_root(choice, ref->target, err);
		else if (!string_starts_with(ref->target, "refs/"))
			rc = make_ordinary(ref, choice, err);
		else if (ref_list_find(all, ref->target) && !ref_is_chosen(options, ref->target))
			rc = report_warn(choice->report, err,
					 "%s names %s, which is not among the chosen refs",
					 ref->name, ref->target);
	}
	return rc;
}

int refs_choose(struct ref_list *out, size_t *left_out, struct convert_report *report,
		struct vcs_repo *source, const struct convert_options *options,
		struct vcs_error *err)
{
	struct choice choice = { .chosen = out, .report = report, .source = source };
	struct ref_list all = { 0 };
	int rc = refs_list(&all, source, err);

	if (!rc)
		rc = refs_drop_aliases(&all, source, options->hash, err);
	if (!rc)
		rc = check_patterns(report, &all, options, err);
	for (size_t i = 0; !rc && i < all.count; i++)
		if (ref_is_chosen(options, all.refs[i].name))
			rc = ref_list_add(out, &all.refs[i], err);
	report->refs = out->count;
	if (left_out)
		*left_out = all.count - out->count;
	if (!rc)
		rc = add_head(out, report, source, options, err);
	if (!rc)
		rc = follow_targets(&choice, &all, options, err);
	ref_list_sort(out);
	ref_list_release(&all);
	string_list_release(&choice.roots);
	return rc;
}
