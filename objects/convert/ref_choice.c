#include "objects/convert/ref_choice.h"

#include "objects/repo/wildmatch.h"

static bool pattern_matches(const char *pattern, const char *name)
{
	if (string_starts_with(name, pattern) &&
	    (name[strlen(pattern)] == '/' || string_ends_with(pattern, "/")))
		return true;
	return wildmatch(pattern, name, 0);
}

static bool any_pattern_matches(const struct string_list *patterns, const char *name)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (pattern_matches(patterns->items[i], name))
			return true;
	return false;
}

bool ref_is_chosen(const struct convert_options *options, const char *name)
{
	return (!options->refs.count || any_pattern_matches(&options->refs, name)) &&
	       !any_pattern_matches(&options->excludes, name);
}

static bool matches_any_ref(const char *pattern, const struct ref_list *refs)
{
	for (size_t i = 0; i < refs->count; i++)
		if (pattern_matches(pattern, refs->refs[i].name))
			return true;
	return pattern_matches(pattern, "HEAD");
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
		    const struct vcs_repo *source, const struct ref_list *all,
		    const struct convert_options *options, struct vcs_error *err)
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
	} else if (!rc && head.target && ref_list_find(all, head.target) &&
		   !ref_is_chosen(options, head.target)) {
		rc = report_warn(report, err, "HEAD names %s, which is not among the chosen refs",
				 head.target);
	}
	if (!rc)
		rc = ref_list_add(chosen, &head, err);
	ref_release(&head);
	return rc;
}

int refs_choose(struct ref_list *out, struct convert_report *report, const struct vcs_repo *source,
		const struct convert_options *options, struct vcs_error *err)
{
	struct ref_list all = { 0 };
	int rc = refs_list(&all, source, err);

	if (!rc)
		rc = check_patterns(report, &all, options, err);
	for (size_t i = 0; !rc && i < all.count; i++)
		if (ref_is_chosen(options, all.refs[i].name))
			rc = ref_list_add(out, &all.refs[i], err);
	report->refs = out->count;
	if (!rc)
		rc = add_head(out, report, source, &all, options, err);
	ref_list_sort(out);
	ref_list_release(&all);
	return rc;
}
