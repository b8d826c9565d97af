/* The checksums of whole files: packs, their indexes, and translation tables. */

#include "objects/fsck/checker.h"
#include "objects/store/midx.h"

struct file_checks {
	struct checker *checker;
	size_t table_count;
	struct meter meter;
};

/* The packs come first, as they take longest. */
static int check_file(const struct file_checks *checks, size_t task, struct vcs_error *damage)
{
	const struct inventory *inventory = &checks->checker->inventory;

	if (task < inventory->pack_count)
		return pack_verify_data(inventory->packs[task].pack, damage);
	task -= inventory->pack_count;
	if (task < inventory->pack_count)
		return pack_verify_index(inventory->packs[task].pack, damage);
	return map_table_check(map_set_at(checks->checker->maps, task - inventory->pack_count),
			       damage);
}

static int file_task(void *context, unsigned worker, size_t task, struct vcs_error *err)
{
	struct file_checks *checks = context;
	struct vcs_error damage;
	int rc = 0;

	if (check_file(checks, task, &damage))
		rc = fsck_add_damage(checks->checker, &damage, err);
	return rc ? rc : meter_advance(&checks->meter, worker, 1, err);
}

static int check_midx(struct checker *checker, struct vcs_error *err)
{
	struct vcs_error damage;
	struct path dir;
	bool stale = false;
	int rc = path_join(&dir, odb_store_path(checker->repo->odb, 0), "pack", err);

	if (rc || (!midx_is_stale(&stale, dir.text, &damage) && !stale))
		return rc;
	if (stale)
		error_write(&damage, VCS_ECORRUPT,
			    "the " MIDX_NAME
			    " in %s names a pack that is gone; `vcs gc` removes it",
			    dir.text);
	return fsck_add_damage(checker, &damage, err);
}

int fsck_check_files(struct checker *checker, struct vcs_error *err)
{
	struct file_checks checks = {
		.checker = checker,
		.meter = { .progress = checker->options->progress, .phase = "Checking files" },
	};
	struct vcs_error damage;
	int rc = 0;

	if (repo_maps(&checker->maps, checker->repo, &damage))
		rc = fsck_add_damage(checker, &damage, err);
	else
		while (map_set_at(checker->maps, checks.table_count))
			checks.table_count++;
	if (!rc)
		rc = check_midx(checker, err);
	checks.meter.total = 2 * checker->inventory.pack_count + checks.table_count;
	return rc ? rc :
		    parallel_for(checker->threads, checks.meter.total, file_task, &checks, err);
}
