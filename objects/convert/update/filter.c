/* An update applies the last --refs and --exclude again, until it is given others or --all-refs. */

#include "objects/convert/ref_choice.h"
#include "objects/convert/update/steps.h"

static bool same_globs(const struct string_list *a, const struct string_list *b)
{
	bool same = a->count == b->count;

	for (size_t i = 0; same && i < a->count; i++)
		same = !strcmp(a->items[i], b->items[i]);
	return same;
}

void update_recall_filter(struct update *update)
{
	struct convert_options *options = &update->options;

	if (!refs_are_filtered(options) && !options->all_refs) {
		options->refs = update->record.includes;
		options->excludes = update->record.excludes;
		update->filter_is_remembered = refs_are_filtered(options);
	}
	update->record_lags |= !same_globs(&options->refs, &update->record.includes) ||
			       !same_globs(&options->excludes, &update->record.excludes);
}

static void append_globs(struct buffer *out, const char *flag, const struct string_list *globs)
{
	for (size_t i = 0; i < globs->count; i++)
		buffer_printf(out, " %s='%s'", flag, globs->items[i]);
}

int update_choose_refs(struct update *update, struct vcs_error *err)
{
	struct buffer filter = { 0 };
	size_t left_out;
	int rc = refs_choose_counting(&update->chosen, &left_out, update->report, update->source,
				      &update->options, err);

	update->report->filtered = !rc && left_out;
	if (!update->filter_is_remembered)
		return rc;
	if (rc == VCS_EINVALID)
		return error_wrap(err, rc, "with the remembered filter, which --all-refs clears");
	append_globs(&filter, "--refs", &update->options.refs);
	append_globs(&filter, "--exclude", &update->options.excludes);
	if (!rc)
		rc = buffer_check(&filter, err);
	if (!rc && left_out)
		rc = report_warn(
			update->report, err,
			"the remembered filter%s leaves out %zu ref%s; --all-refs clears it",
			buffer_string(&filter), left_out, left_out == 1 ? "" : "s");
	buffer_release(&filter);
	return rc;
}

int update_record_result(const struct update *update, struct vcs_error *err)
{
	const struct ref_list *earlier = &update->record.given;
	struct ref_list given = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < update->wanted.count; i++)
		rc = ref_list_add(&given, &update->wanted.refs[i], err);
	for (size_t i = 0; !rc && i < earlier->count; i++)
		if (!ref_is_chosen(&update->options, earlier->refs[i].name) &&
		    !ref_list_find(&update->wanted, earlier->refs[i].name))
			rc = ref_list_add(&given, &earlier->refs[i], err);
	ref_list_sort(&given);
	if (!rc)
		rc = update_record_write(update->target, update->source->hash, &update->options,
					 &given, err);
	ref_list_release(&given);
	return rc;
}
