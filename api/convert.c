#include <stdlib.h>

#include "api/arguments.h"
#include "api/report.h"
#include "objects/convert/copy.h"
#include "objects/convert/inplace/inplace.h"
#include "objects/convert/ref_choice.h"
#include "objects/convert/update/update.h"

#define KNOWN_FLAGS \
	(VCS_CONVERT_DRY_RUN | VCS_CONVERT_PAD_MISSING | VCS_CONVERT_FORCE | VCS_CONVERT_ALL_REFS)

/* One conversion's arguments in their internal form. */
struct call {
	struct convert_options options;
	struct progress progress;
	struct vcs_report *report;
};

static int copy_list(struct string_list *out, const char *const *list, struct vcs_error *err)
{
	int rc = 0;

	for (; !rc && list && *list; list++)
		rc = string_list_add(out, *list, err);
	return rc;
}

static int take_options(struct call *call, const struct vcs_convert_options *given,
			struct vcs_error *err)
{
	struct convert_options *options = &call->options;
	int rc = check_flags(given->flags, KNOWN_FLAGS, err);

	call->progress = (struct progress){ given->progress, given->payload };
	options->progress = given->progress ? &call->progress : NULL;
	options->dry_run = given->flags & VCS_CONVERT_DRY_RUN;
	options->pad_missing = given->flags & VCS_CONVERT_PAD_MISSING;
	options->force = given->flags & VCS_CONVERT_FORCE;
	options->all_refs = given->flags & VCS_CONVERT_ALL_REFS;
	options->threads = (unsigned)MIN_OF(given->threads, PARALLEL_MAX_THREADS);
	options->memory = given->memory;
	if (!rc && given->hash) {
		options->hash = given->hash;
		rc = check_object_format(given->hash, err);
	}
	if (!rc)
		rc = copy_list(&options->map_files, given->map_files, err);
	if (!rc)
		rc = copy_list(&options->submodules, given->submodules, err);
	if (!rc)
		rc = copy_list(&options->refs, given->refs, err);
	return rc ? rc : copy_list(&options->excludes, given->excludes, err);
}

/* Call end() whether this fails or not. */
static int begin(struct call *call, const struct vcs_convert_options *given,
		 const struct vcs_hash *default_hash, struct vcs_error *err)
{
	struct vcs_convert_options copy;
	int rc = copy_sized(&copy, sizeof(copy), given, "vcs_convert_options", err);

	*call = (struct call){ .options.hash = default_hash };
	if (rc)
		return rc;
	call->report = calloc(1, sizeof(*call->report));
	return call->report ? take_options(call, &copy, err) : error_no_memory(err);
}

static int end(struct vcs_report **report, struct call *call, int rc)
{
	bool hand_over = report && (!rc || rc == VCS_ECHOICE);

	if (report)
		*report = hand_over ? call->report : NULL;
	if (!hand_over)
		vcs_report_free(call->report);
	string_list_release(&call->options.map_files);
	string_list_release(&call->options.submodules);
	string_list_release(&call->options.refs);
	string_list_release(&call->options.excludes);
	return rc;
}

static int check_unfiltered(const struct call *call, struct vcs_error *err)
{
	if (refs_are_filtered(&call->options))
		return error_set(
			err, VCS_EINVALID,
			"converting in place keeps every ref; leave out .refs and .excludes");
	return 0;
}

int vcs_convert_copy(struct vcs_report **report, const char *source, const char *destination,
		     const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct call call;
	int rc = begin(&call, options, hash_sha256(), err);

	if (!rc)
		rc = convert_copy(&call.report->inner, source, destination, &call.options, err);
	return end(report, &call, rc);
}

int vcs_convert_update(struct vcs_report **report, const char *source, const char *destination,
		       const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct call call;
	int rc = begin(&call, options, NULL, err);

	if (!rc)
		rc = convert_update(&call.report->inner, source, destination, &call.options, err);
	return end(report, &call, rc);
}

int vcs_convert_in_place(struct vcs_report **report, const char *path,
			 const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct call call;
	int rc = begin(&call, options, hash_sha256(), err);

	if (!rc)
		rc = check_unfiltered(&call, err);
	if (!rc)
		rc = convert_in_place(&call.report->inner, path, &call.options, err);
	return end(report, &call, rc);
}

int vcs_convert_undo(struct vcs_report **report, const char *path,
		     const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct call call;
	int rc = begin(&call, options, NULL, err);

	if (!rc)
		rc = check_unfiltered(&call, err);
	if (!rc)
		rc = convert_undo(&call.report->inner, path, &call.options, err);
	return end(report, &call, rc);
}
