#ifndef OBJECTS_MIGRATE_RUN_H
#define OBJECTS_MIGRATE_RUN_H

/* What the parts of a running migration share. */

#include <pthread.h>

#include "lib/lock.h"
#include "lib/temp_dir.h"
#include "objects/convert/known_ids.h"
#include "objects/migrate/migrate.h"
#include "objects/migrate/schedule.h"

struct migration_run {
	struct migration *migration;
	const struct migration_plan *plan;
	struct migrated_repo *repos;
	struct convert_options options; /* what all conversions have in common */
	struct map_text *map_texts;
	struct known_ids map_ids;
	/*
	 * For each repository, those that it cannot do without. The earlier ones among them have
	 * ended when it starts, and the later ones wait for it; in an undo all have ended.
	 */
	struct numbers *needs;
	struct numbers *forks; /* for each, those that borrow from it, also through others */
	struct task_graph schedule;
	struct temp_dir scratch;
	struct string_list mirrors; /* of outside submodules, in @scratch */
	bool lacks_mirror;	    /* a download has failed */
	struct dir_lock lock;	    /* on the folder that is written */

	struct progress progress; /* passes on the count of repositories */
	pthread_mutex_t progress_mutex;
	atomic_size_t ended;
};

/* Fills in @run->needs, @run->forks and the schedule. */
MUST_CHECK int migration_arrange(struct migration_run *run, struct vcs_error *err);
/* A schedule_runner for one repository. Fails only if the whole run must stop. */
int migration_take_turn(void *run, size_t index, struct vcs_error *err);

/* As convert_undo(), but a repository with nothing to undo only becomes MIGRATED_UNCHANGED. */
MUST_CHECK int migration_undo_one(struct migrated_repo *repo, const char *path,
				  const struct convert_options *options, struct vcs_error *err);
/*
 * A fork that went back without its lender could not read it. So a lender and its forks are all
 * tried first, and one that fails holds up the others.
 */
MUST_CHECK int migration_rehearse_undo(struct migration_run *run, struct vcs_error *err);

/* Checks that the two folders of a copy are apart. */
MUST_CHECK int folders_check(const struct migration *migration, struct vcs_error *err);
/* Makes the folders that hold a copy's repositories, as private as the old ones but writable. */
MUST_CHECK int folders_create(struct migration *migration, struct vcs_error *err);
/* Gives them their exact modes, and adds the symbolic links. */
MUST_CHECK int folders_finish(struct migration *migration, struct vcs_error *err);
/* Warns of what only one of the two folders holds. */
MUST_CHECK int leftovers_warn(struct migration *migration, struct vcs_error *err);
/* Every folder that leads to a repository, sorted. One may come several times in a row. */
MUST_CHECK int folders_list(struct string_list *out, const struct migration_plan *plan,
			    bool nested_too, struct vcs_error *err);

/* The map is written last, which would be late to learn of a mistyped path. */
MUST_CHECK int combined_map_check(const struct migration *migration, struct vcs_error *err);
/* Writes @migration->export_map, from the repositories that went well. */
MUST_CHECK int combined_map_write(struct migration *migration, struct vcs_error *err);

#endif
