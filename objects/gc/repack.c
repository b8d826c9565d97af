#include "objects/gc/repack.h"

#include <stdlib.h>

/* git's defaults and limit. */
#define DEFAULT_WINDOW 10
#define AGGRESSIVE_WINDOW 250
#define DEFAULT_DEPTH 50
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
	int64_t window = aggressive ? AGGRESSIVE_WINDOW : DEFAULT_WINDOW, depth = DEFAULT_DEPTH;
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

int repack_run(struct gc_report *report, struct vcs_repo *repo, struct gc_workspace *workspace,
	       const struct gc_options *options, struct vcs_error *err)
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
