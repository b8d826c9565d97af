#include "api/convert.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/arguments.h"
#include "objects/bridge/source/bundle.h"
#include "objects/bridge/source/source.h"
#include "objects/bridge/wire/url.h"
#include "objects/convert/copy.h"
#include "objects/convert/inplace/inplace.h"
#include "objects/convert/update/two_way.h"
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

static int copy_options(struct vcs_convert_options *out, const struct vcs_convert_options *in,
			struct vcs_error *err)
{
	return copy_sized(out, sizeof(*out), END_OF_FIELD(struct vcs_convert_options, payload), in,
			  "vcs_convert_options", err);
}

int convert_call_begin(struct convert_call *call, const struct vcs_convert_options *options,
		       const struct vcs_hash *default_hash, struct vcs_error *err)
{
	struct vcs_convert_options copy;
	int rc = copy_options(&copy, options, err);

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

static bool has_items(const char *const *list)
{
	return list && *list;
}

static const char *find_misfit(const struct vcs_convert_options *options, enum convert_mode mode)
{
	bool in_place = mode == CONVERT_MODE_IN_PLACE || mode == CONVERT_MODE_UNDO;

	if (in_place && (has_items(options->refs) || has_items(options->excludes)))
		return "--in-place and --undo keep every ref, so they take no --refs or --exclude";
	if (in_place && options->flags & VCS_CONVERT_PRESERVE)
		return "--in-place and --undo leave config, hooks and LFS objects where they are, "
		       "so they take no --preserve";
	if (options->flags & VCS_CONVERT_TWO_WAY &&
	    (mode != CONVERT_MODE_UPDATE || options->flags & VCS_CONVERT_FORCE))
		return "--two-way goes with --update, and without --force";
	if (mode != CONVERT_MODE_IN_PLACE && has_items(options->left_submodules))
		return "--leave-submodule goes with --in-place";
	if (mode == CONVERT_MODE_UNDO && options->reference)
		return "--undo puts the old alternates back, so it takes no --reference";
	return NULL;
}

int convert_check_mode(const struct vcs_convert_options *options, enum convert_mode mode,
		       struct vcs_error *err)
{
	struct vcs_convert_options copy;
	int rc = copy_options(&copy, options, err);
	const char *misfit = rc ? NULL : find_misfit(&copy, mode);

	return misfit ? error_set(err, VCS_EINVALID, "%s", misfit) : rc;
}

/* A bundle or a server gives only objects and refs, and takes nothing back. */
static int check_source(const struct convert_call *call, const char *source, struct vcs_error *err)
{
	if ((!call->options.preserve && !call->options.two_way) ||
	    (!path_is_bundle(source) &&
	     (!call->allow_url || url_is_path(source) || path_exists(source))))
		return 0;
	return error_set(err, VCS_EINVALID,
			 "%s needs the source as a repository on disk, not a bundle or a URL",
			 call->options.two_way ? "--two-way" : "--preserve");
}

/* Only a trial tells whether the work in the destination could go back. */
static void advise_two_way(const struct convert_call *call, const char *source,
			   const char *destination, struct vcs_error *err)
{
	size_t size;

	if (!err || !call->report->inner.refs_refused ||
	    !convert_two_way_would_work(source, destination, &call->options))
		return;
	size = strlen(err->message);
	snprintf(err->message + size, sizeof(err->message) - size,
		 ". No ref has diverged, so --update --two-way brings both sides level");
}

typedef int converter(struct convert_report *report, const char *source, const char *destination,
		      const struct convert_options *options, struct vcs_error *err);

static int convert_from(struct convert_call *call, converter *convert, const char *source,
			const char *destination, struct vcs_error *err)
{
	struct local_source local = { source, destination, &call->options,
				      .may_be_url = call->allow_url };
	int rc = check_source(call, source, err);

	if (!rc)
		rc = local_source_open(&local, &call->report->inner, err);
	if (!rc)
		rc = convert(&call->report->inner, local.path, destination, &call->options, err);
	if (rc == VCS_ECONFLICT && local.path == source)
		advise_two_way(call, source, destination, err);
	return local_source_close(&local, rc, err);
}

int vcs_convert_copy(struct vcs_report **report, const char *source, const char *destination,
		     const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct convert_call call;
	int rc = convert_call_begin(&call, options, hash_sha256(), err);

	if (!rc)
		rc = convert_check_mode(options, CONVERT_MODE_COPY, err);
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
		rc = convert_check_mode(options, CONVERT_MODE_UPDATE, err);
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
		rc = convert_check_mode(options, CONVERT_MODE_IN_PLACE, err);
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
		rc = convert_check_mode(options, CONVERT_MODE_UNDO, err);
	if (!rc)
		rc = convert_undo(&call.report->inner, path, &call.options, err);
	return convert_call_end(report, &call, rc);
}
