#include "api/convert.h"

#include <stdlib.h>

#include "api/arguments.h"
#include "objects/bridge/source/source.h"
#include "objects/convert/copy.h"
#include "objects/convert/inplace/inplace.h"
#include "objects/convert/update/update.h"

#define DETECTION_FLAGS (VCS_CONVERT_DETECT_COLLISIONS | VCS_CONVERT_NO_DETECT_COLLISIONS)
#define KNOWN_FLAGS                                                            \
	(VCS_CONVERT_DRY_RUN | VCS_CONVERT_PAD_MISSING | VCS_CONVERT_FORCE |   \
	 VCS_CONVERT_ALL_REFS | VCS_CONVERT_ALLOW_URL | VCS_CONVERT_PRESERVE | \
	 VCS_CONVERT_TWO_WAY | DETECTION_FLAGS)

static int copy_list(struct string_list *out, const char *const *list, struct vcs_error *err)
{
	int rc = 0;

	for (; !rc && list && *list; list++)
		rc = string_list_add(out, *list, err);
	return rc;
}

static int take_options(struct convert_call *call, const struct vcs_convert_options *in,
			struct vcs_error *err)
{
	struct convert_options *options = &call->options;
	int rc = check_flags(in->flags, KNOWN_FLAGS, err);

	call->progress = (struct progress){ in->progress, in->payload, &call->report->workload };
	options->progress = in->progress ? &call->progress : NULL;
	options->dry_run = in->flags & VCS_CONVERT_DRY_RUN;
	options->pad_missing = in->flags & VCS_CONVERT_PAD_MISSING;
	options->force = in->flags & VCS_CONVERT_FORCE;
	options->all_refs = in->flags & VCS_CONVERT_ALL_REFS;
	options->preserve = in->flags & VCS_CONVERT_PRESERVE;
	options->two_way = in->flags & VCS_CONVERT_TWO_WAY;
	options->reference = in->reference;
	options->skip_detection = in->flags & VCS_CONVERT_NO_DETECT_COLLISIONS;
	call->allow_url = in->flags & VCS_CONVERT_ALLOW_URL;
	options->threads = (unsigned)MIN_OF(in->threads, PARALLEL_MAX_THREADS);
	options->memory = in->memory;
	if (!rc && (in->flags & DETECTION_FLAGS) == DETECTION_FLAGS)
		rc = error_set(err, VCS_EINVALID,
			       "the flags ask both for and against collision detection");
	if (!rc && in->hash) {
		options->hash = in->hash;
		rc = check_object_format(in->hash, err);
	}
	if (!rc)
		rc = copy_list(&options->map_files, in->map_files, err);
	if (!rc)
		rc = copy_list(&options->submodules, in->submodules, err);
	if (!rc)
		rc = copy_list(&options->left_submodules, in->left_submodules, err);
	if (!rc)
		rc = copy_list(&options->refs, in->refs, err);
	return rc ? rc : copy_list(&options->excludes, in->excludes, err);
}

int convert_call_begin(struct convert_call *call, const struct vcs_convert_options *options,
		       const struct vcs_hash *default_hash, struct vcs_error *err)
{
	struct vcs_convert_options copy;
	int rc = copy_sized(&copy, sizeof(copy), options, "vcs_convert_options", err);

	*call = (struct convert_call){ .options.hash = default_hash };
	if (rc)
		return rc;
	call->report = calloc(1, sizeof(*call->report));
	return call->report ? take_options(call, &copy, err) : error_no_memory(err);
}

int convert_call_end(struct vcs_report **report, struct convert_call *call, int rc)
{
	bool hand_over = report && (!rc || rc == VCS_ECHOICE);

	if (report)
		*report = hand_over ? call->report : NULL;
	if (!hand_over)
		vcs_report_free(call->report);
	string_list_release(&call->options.map_files);
	string_list_release(&call->options.submodules);
	string_list_release(&call->options.left_submodules);
	string_list_release(&call->options.refs);
	string_list_release(&call->options.excludes);
	return rc;
}

int convert_check_in_place(const struct vcs_convert_options *options, struct vcs_error *err)
{
	if (options &&
	    ((options->refs && *options->refs) || (options->excludes && *options->excludes)))
		return error_set(
			err, VCS_EINVALID,
			"--in-place and --undo keep every ref, so they take no --refs or --exclude");
	return 0;
}

typedef int converter(struct convert_report *report, const char *source, const char *destination,
		      const struct convert_options *options, struct vcs_error *err);

static int convert_from(struct convert_call *call, converter *convert, const char *source,
			const char *destination, struct vcs_error *err)
{
	struct local_source local = { source, destination, &call->options,
				      .may_be_url = call->allow_url };
	int rc = local_source_open(&local, &call->report->inner, err);

	if (!rc)
		rc = convert(&call->report->inner, local.path, destination, &call->options, err);
	return local_source_close(&local, rc, err);
}

int vcs_convert_copy(struct vcs_report **report, const char *source, const char *destination,
		     const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct convert_call call;
	int rc = convert_call_begin(&call, options, hash_sha256(), err);

	if (!rc)
		rc = convert_from(&call, convert_copy, source, destination, err);
	return convert_call_end(report, &call, rc);
}

int vcs_convert_update(struct vcs_report **report, const char *source, const char *destination,
		       const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct convert_call call;
	int rc = convert_call_begin(&call, options, NULL, err);

	if (!rc)
		rc = convert_from(&call, convert_update, source, destination, err);
	return convert_call_end(report, &call, rc);
}

int vcs_convert_in_place(struct vcs_report **report, const char *path,
			 const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct convert_call call;
	int rc = convert_call_begin(&call, options, hash_sha256(), err);

	if (!rc)
		rc = convert_check_in_place(options, err);
	if (!rc)
		rc = convert_in_place(&call.report->inner, path, &call.options, err);
	return convert_call_end(report, &call, rc);
}

int vcs_convert_undo(struct vcs_report **report, const char *path,
		     const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct convert_call call;
	int rc = convert_call_begin(&call, options, NULL, err);

	if (!rc)
		rc = convert_check_in_place(options, err);
	if (!rc)
		rc = convert_undo(&call.report->inner, path, &call.options, err);
	return convert_call_end(report, &call, rc);
}
