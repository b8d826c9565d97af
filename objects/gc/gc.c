#include "objects/gc/gc.h"

#include <stdlib.h>

#include "objects/gc/repack.h"
#include "objects/map/writer.h"
#include "objects/repo/advice.h"
#include "objects/store/bulk/delta_search.h"

#define ATTEMPTS 3

/* git's defaults and limit. */
#define AGGRESSIVE_WINDOW 250
#define MAX_DEPTH 4095

#define MAX_WINDOW 65535
/* Beyond this, new deltas wait in a file. */
#define NEW_DELTA_MEMORY (128 * MIB)
/* For the delta bases of all threads' readers. */
#define READER_MEMORY (192 * MIB)
#define MIN_READER_MEMORY (16 * MIB)

static int read_settings(struct repack *repack, struct vcs_error *err)
{
	const struct config *config = repack->repo->config;
	bool aggressive = repack->options->aggressive;
	int64_t window = aggressive ? AGGRESSIVE_WINDOW : DELTA_DEFAULT_WINDOW,
		depth = DELTA_DEFAULT_DEPTH;
	int rc = config_get_int(&window, config, aggressive ? "gc.aggressivewindow" : "pack.window",
				err);

	if (!rc)
		rc = config_get_int(&depth, config,
				    aggressive ? "gc.aggressivedepth" : "pack.depth", err);
	repack->window = (unsigned)MIN_OF(MAX_OF(window, 0), MAX_WINDOW);
	repack->depth = (unsigned)MIN_OF(MAX_OF(depth, 0), MAX_DEPTH);
	return rc;
}

static int start_workers(struct repack *repack, struct vcs_error *err)
{
	repack->workers = parallel_state_new(repack->threads, sizeof(*repack->workers));
	if (!repack->workers)
		return error_no_memory(err);
	for (unsigned i = 0; i < repack->threads; i++)
		repack->workers[i].reader = (struct odb_reader){
			.odb = repack->repo->odb,
			.cache_size = MAX_OF(READER_MEMORY / repack->threads, MIN_READER_MEMORY),
		};
	return 0;
}

static int make_pack(struct repack *repack, struct vcs_error *err)
{
	int rc = start_workers(repack, err);

	if (!rc)
		rc = repack_order_by_recency(repack, err);
	if (!rc)
		rc = repack_find_deltas(repack, err);
	if (!rc)
		rc = repack_order_by_family(repack, err);
	return rc ? rc : repack_write(repack, err);
}

static void repack_release(struct repack *repack)
{
	for (unsigned i = 0; repack->workers && i < repack->threads; i++) {
		odb_reader_release(&repack->workers[i].reader);
		codec_release(&repack->workers[i].codec);
		buffer_release(&repack->workers[i].body);
	}
	free(repack->workers);
	arena_release(&repack->new_deltas);
	free(repack->order);
	free(repack->items);
	free(repack->packs);
	inventory_release(&repack->inventory);
}

/* Runs the steps of repack.h. */
static int repack_run(struct gc_report *report, struct vcs_repo *repo,
		      struct gc_workspace *workspace, const struct gc_options *options,
		      struct vcs_error *err)
{
	struct repack repack = {
		.repo = repo,
		.options = options,
		.workspace = workspace,
		.report = report,
		.threads = parallel_thread_count(options->threads),
	};
	int rc = read_settings(&repack, err);

	arena_init(&repack.new_deltas, NEW_DELTA_MEMORY, workspace->scratch.text);
	if (!rc)
		rc = repack_survey(&repack, err);
	if (!rc && repack.count)
		rc = make_pack(&repack, err);
	if (rc == VCS_ECORRUPT)
		error_prepend(err, "nothing was deleted; `vcs fsck` lists all damage");
	if (!rc)
		rc = repack_replace(&repack, err);
	repack_release(&repack);
	return rc;
}

static int collect(struct gc_report *report, struct vcs_repo *repo, struct gc_workspace *workspace,
		   const struct gc_options *options, struct vcs_error *err)
{
	int rc = VCS_ENOTFOUND;

	/* git may prune an object that we have listed, or the scratch directory. */
	for (unsigned attempt = 0; rc == VCS_ENOTFOUND && attempt < ATTEMPTS; attempt++) {
		*report = (struct gc_report){ 0 };
		rc = gc_workspace_reset(workspace, err);
		if (!rc)
			rc = repack_run(report, repo, workspace, options, err);
	}
	return rc ? rc : prune_leftovers(workspace, err);
}

int gc_run(struct gc_report *report, struct vcs_repo *repo, const struct gc_options *options,
	   struct vcs_error *err)
{
	struct gc_workspace workspace = { 0 };
	int rc = repo_check_unquarantined(repo, "run gc", err);

	/* gc.pid and the tables belong to the repository's own objects. */
	if (!rc && repo->objects_from_environment)
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"GIT_OBJECT_DIRECTORY or GIT_ALTERNATE_OBJECT_DIRECTORIES is set; unset them%s",
			advice_for(repo->hash, ", or use git gc", ""));
	if (!rc)
		rc = gc_workspace_enter(&workspace, repo, err);
	if (!rc && !repo->precious_objects)
		rc = collect(report, repo, &workspace, options, err);
	if (!rc)
		rc = map_merge_all(repo->common_dir, &repo->sharing, repo->hash, err);
	gc_workspace_leave(&workspace);
	return rc;
}
