/* The tables of all repositories as one text, in which each old id comes once. */

#include "objects/migrate/run.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/newfile.h"
#include "objects/convert/known_ids.h"
#include "objects/map/text.h"

struct combined_map {
	struct migration *migration;
	const struct planned_repo **by_name; /* the order of the plan changes from run to run */
	struct known_ids written;
	struct newfile file;
	struct buffer line;
	bool takes_absent; /* computed pairs go first, so that they win over padded ones */
	size_t contradictions;
};

static int write_line(struct combined_map *map, struct vcs_error *err)
{
	int rc = buffer_check(&map->line, err);

	if (!rc)
		rc = newfile_write(&map->file, map->line.data, map->line.size, err);
	buffer_clear(&map->line);
	return rc;
}

static int add_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct combined_map *map = context;
	struct map_pair known;
	int rc;

	if (map->takes_absent != !!(pair->flags & MAP_ABSENT))
		return 0;
	if (known_ids_find(&known, &map->written, &pair->other)) {
		map->contradictions += !oid_equal(&known.other, &pair->own);
		return 0;
	}
	rc = known_ids_add(&map->written, &(struct map_pair){ pair->other, pair->own, pair->flags },
			   err);
	map_text_append_pair(&map->line, pair, map->written.from, map->written.to);
	return rc ? rc : write_line(map, err);
}

static int add_repo(struct combined_map *map, size_t index, struct vcs_error *err)
{
	struct migration *migration = map->migration;
	const struct map_table *table;
	struct map_set *maps = NULL;
	struct vcs_repo *repo = NULL;
	int rc = repo_open(&repo, migration->repos[index].destination, err);

	if (!rc)
		rc = map_set_open(&maps, repo->common_dir, repo->hash, err);
	table = rc ? NULL : map_set_find(maps, map->written.from);
	map->contradictions = 0;
	if (table && !map->takes_absent)
		rc = map_set_check_sums(maps, err);
	if (table && !rc)
		rc = map_table_each(table, MAP_OTHER, add_pair, map, err);
	if (!rc && map->contradictions)
		rc = string_list_adopt(
			&migration->warnings,
			string_format(
				"%s translates %zu old id%s otherwise than another repository does, as after padding; %s has the other's, and `vcs map export` prints its own",
				migration->plan.repos[index].name, map->contradictions,
				map->contradictions == 1 ? "" : "s", migration->export_map),
			err);
	map_set_free(maps);
	repo_free(repo);
	return rc;
}

static int add_repos(struct combined_map *map, struct vcs_error *err)
{
	const struct migration *migration = map->migration;
	int rc = 0;

	for (size_t i = 0; !rc && i < migration->plan.count; i++) {
		size_t index = (size_t)(map->by_name[i] - migration->plan.repos);

		if (migrated_well(&migration->repos[index]) &&
		    migration->repos[index].status != MIGRATED_SKIPPED)
			rc = add_repo(map, index, err);
	}
	return rc;
}

static int compare_names(const void *a, const void *b)
{
	const struct planned_repo *const *one = a, *const *other = b;

	return strcmp((*one)->name, (*other)->name);
}

static int sort_repos(struct combined_map *map, struct vcs_error *err)
{
	const struct migration_plan *plan = &map->migration->plan;

	map->by_name = array_new(plan->count, sizeof(struct planned_repo *));
	if (!map->by_name)
		return error_no_memory(err);
	for (size_t i = 0; i < plan->count; i++)
		map->by_name[i] = &plan->repos[i];
	qsort(map->by_name, plan->count, sizeof(struct planned_repo *), compare_names);
	return 0;
}

/* A text pairs two hashes. Once all is converted in place, only the tables remember the old one. */
static int find_old_hash(const struct vcs_hash **out, const struct migration *migration,
			 struct vcs_error *err)
{
	const struct vcs_hash *new_hash = migration->options->hash;
	int rc = 0;

	for (size_t i = 0; !*out && i < migration->plan.count; i++)
		if (migration->plan.repos[i].hash != new_hash)
			*out = migration->plan.repos[i].hash;
	for (size_t i = 0; !rc && !*out && i < migration->plan.count; i++) {
		struct vcs_repo *repo = NULL;
		const struct map_set *maps;

		if (!migration->plan.repos[i].hash)
			continue;
		rc = repo_open(&repo, migration->plan.repos[i].path, err);
		if (!rc)
			rc = repo_maps(&maps, repo, err);
		if (!rc && map_set_at(maps, 0))
			*out = map_table_hash(map_set_at(maps, 0), MAP_OTHER);
		repo_free(repo);
	}
	if (!rc && !*out)
		rc = error_set(err, VCS_ENOTFOUND, "no repository under %s has a table",
			       migration->old_dir);
	return rc;
}

static bool is_real_file(const char *path)
{
	struct stat info;

	return !lstat(path, &info) && S_ISREG(info.st_mode);
}

int combined_map_check(const struct migration *migration, struct vcs_error *err)
{
	const char *path = migration->export_map;
	struct path dir;
	int rc = path_parent(&dir, path, err);

	/* It is put in place by a rename, which would replace a device or a link. */
	if (!rc && (!*path || !strcmp(path, "-") || (path_exists(path) && !is_real_file(path))))
		return error_set(err, VCS_EINVALID, "--export-map takes a regular file, not '%s'",
				 path);
	if (rc || (migration->new_dir && !strcmp(dir.text, migration->new_dir)) ||
	    !access(dir.text, W_OK))
		return rc;
	return error_from_errno(err, "--export-map: cannot write in %s", dir.text);
}

int combined_map_write(struct migration *migration, struct vcs_error *err)
{
	struct combined_map map = { migration, .written.to = migration->options->hash };
	int rc = find_old_hash(&map.written.from, migration, err);

	if (!rc)
		rc = sort_repos(&map, err);
	if (!rc)
		rc = newfile_lock(&map.file, migration->export_map, err);
	if (!rc) {
		map_text_append_header(&map.line, map.written.from, map.written.to);
		rc = write_line(&map, err);
	}
	if (!rc)
		rc = add_repos(&map, err);
	map.takes_absent = true;
	if (!rc)
		rc = add_repos(&map, err);
	if (!rc)
		rc = newfile_commit(&map.file, NULL, err);
	newfile_release(&map.file);
	free(map.by_name);
	buffer_release(&map.line);
	known_ids_release(&map.written);
	return rc ? error_wrap(err, rc, "--export-map") : 0;
}
