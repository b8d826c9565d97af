/* Finding and opening the files of a repository's tables. */

#include <stdlib.h>

#include "objects/map/borrow.h"
#include "objects/map/files.h"

#define TABLES_DIR "vcs/map"
/* Each further attempt means that another process finished a write in the meantime. */
#define MAX_LOAD_ATTEMPTS 1000

struct map_set {
	struct map_table *tables;
	size_t count;
	size_t capacity;
};

int map_table_dir(struct path *out, const char *common_dir, const struct vcs_hash *other,
		  struct vcs_error *err)
{
	return path_format(out, err, "%s/" TABLES_DIR "/%s", common_dir, other->name);
}

void map_table_release(struct map_table *table)
{
	for (size_t i = 0; i < table->file_count; i++)
		map_file_release(&table->files[i]);
	free(table->files);
	table->files = NULL;
	table->file_count = 0;
}

static int larger_first(const void *left, const void *right)
{
	const struct map_file *a = left, *b = right;

	if (a->data.size != b->data.size)
		return a->data.size > b->data.size ? -1 : 1;
	return strcmp(a->path, b->path);
}

/* Hidden files are what other programs leave beside ours, such as "._NAME" on macOS. */
static int list_files(struct string_list *out, const char *dir, struct vcs_error *err)
{
	int rc = dir_list_optional(out, dir, err);
	size_t kept = 0;

	for (size_t i = 0; i < out->count; i++) {
		if (out->items[i][0] != '.' && string_ends_with(out->items[i], MAP_SUFFIX))
			out->items[kept++] = out->items[i];
		else
			free(out->items[i]);
	}
	out->count = kept;
	return rc;
}

static bool lists_equal(const struct string_list *a, const struct string_list *b)
{
	for (size_t i = 0; i < MIN_OF(a->count, b->count); i++)
		if (strcmp(a->items[i], b->items[i]) != 0)
			return false;
	return a->count == b->count;
}

static int open_files(struct map_table *table, const char *dir, const struct string_list *names,
		      struct vcs_error *err)
{
	map_table_release(table);
	table->files = array_new(names->count, sizeof(*table->files));
	if (!table->files)
		return error_no_memory(err);
	for (; table->file_count < names->count; table->file_count++) {
		struct path path;
		int rc = path_join(&path, dir, names->items[table->file_count], err);

		if (!rc)
			rc = map_file_open(&table->files[table->file_count], path.text,
					   table->hashes, err);
		if (rc)
			return rc;
	}
	qsort(table->files, table->file_count, sizeof(*table->files), larger_first);
	return 0;
}

/*
 * A listing that overlaps a merge can miss both the new file and those that it replaces, so
 * only two listings that agree are believed.
 */
static int try_load(bool *again, struct map_table *table, const char *dir, struct vcs_error *err)
{
	struct string_list first = { 0 }, second = { 0 };
	int rc = list_files(&first, dir, err);

	if (!rc)
		rc = list_files(&second, dir, err);
	if (!rc && !lists_equal(&first, &second))
		rc = error_set(err, VCS_ELOCKED, "%s keeps changing; try again later", dir);
	if (!rc)
		rc = open_files(table, dir, &first, err);
	*again = rc == VCS_ELOCKED || rc == VCS_ENOTFOUND;
	string_list_release(&first);
	string_list_release(&second);
	return rc;
}

int map_table_load(struct map_table *table, const char *dir, struct vcs_error *err)
{
	bool again = true;
	int rc = 0;

	for (int attempt = 0; again && attempt < MAX_LOAD_ATTEMPTS; attempt++)
		rc = try_load(&again, table, dir, err);
	/* A link that leads nowhere must not pass for "there is no table". */
	return rc == VCS_ENOTFOUND ? error_wrap(err, VCS_ECORRUPT, "damaged translation table") :
				     rc;
}

static int join_files(struct map_table *table, struct map_table *more, struct vcs_error *err)
{
	size_t capacity = table->file_count;
	int rc = ARRAY_RESERVE(table->files, capacity, table->file_count + more->file_count, err);

	if (rc)
		return rc;
	while (more->file_count)
		table->files[table->file_count++] = more->files[--more->file_count];
	qsort(table->files, table->file_count, sizeof(*table->files), larger_first);
	return 0;
}

/* Moves the files of @loaded to the table of @set that has the same hashes. */
static int take_files(struct map_set *set, struct map_table *loaded, struct vcs_error *err)
{
	int rc;

	for (size_t i = 0; i < set->count; i++)
		if (set->tables[i].hashes[MAP_OTHER] == loaded->hashes[MAP_OTHER])
			return join_files(&set->tables[i], loaded, err);
	rc = ARRAY_RESERVE(set->tables, set->capacity, set->count + 1, err);
	if (!rc) {
		set->tables[set->count++] = *loaded;
		*loaded = (struct map_table){ 0 };
	}
	return rc;
}

static int add_table(struct map_set *set, const char *root, const char *name,
		     const struct vcs_hash *own, struct vcs_error *err)
{
	const struct vcs_hash *other = hash_by_name(name);
	struct map_table table = { .hashes = { own, other } };
	struct path dir;
	int rc = path_join(&dir, root, name, err);

	if (rc || name[0] == '.' || !path_is_directory(dir.text))
		return rc;
	if (!other || !(other->flags & HASH_OBJECT_FORMAT) || strcmp(name, other->name) != 0)
		return error_set(
			err, VCS_EUNSUPPORTED,
			"%s is a translation table for a hash that this vcs does not know; "
			"upgrade vcs, or move the directory away",
			dir.text);
	rc = map_table_load(&table, dir.text, err);
	if (!rc && table.file_count)
		rc = take_files(set, &table, err);
	map_table_release(&table);
	return rc;
}

static int add_tables_of(struct map_set *set, const char *common_dir, const struct vcs_hash *own,
			 struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path root;
	int rc = path_join(&root, common_dir, TABLES_DIR, err);

	if (!rc)
		rc = dir_list_optional(&names, root.text, err);
	for (size_t i = 0; !rc && i < names.count; i++)
		rc = add_table(set, root.text, names.items[i], own, err);
	string_list_release(&names);
	return rc;
}

/* A table that does not open or disagrees is passed over: the ids can still be derived. */
static int add_lent_tables(struct map_set *set, const char *lender, const struct vcs_hash *own,
			   struct vcs_error *err)
{
	struct map_set *lent = calloc(1, sizeof(*lent));
	int rc = 0;

	if (!lent || add_tables_of(lent, lender, own, NULL) == VCS_ENOMEM)
		rc = error_no_memory(err);
	for (size_t i = 0; !rc && i < lent->count; i++) {
		struct map_table *table = &lent->tables[i];
		const struct map_table *ours = map_set_find(set, table->hashes[MAP_OTHER]);

		if (!ours || !map_tables_disagree(ours, table))
			rc = take_files(set, table, err);
	}
	map_set_free(lent);
	return rc;
}

/* With the tables that it borrows, but for those of @others, which the caller adds. */
static int add_repository(struct map_set *set, const char *common_dir,
			  const struct string_list *others, const struct vcs_hash *own,
			  struct vcs_error *err)
{
	struct string_list lenders = { 0 };
	bool borrows = false;
	int rc = add_tables_of(set, common_dir, own, err);

	if (!rc)
		rc = map_is_borrowing(&borrows, common_dir, err);
	if (!rc && borrows)
		rc = map_list_lenders(&lenders, common_dir, err);
	for (size_t i = 0; !rc && i < lenders.count; i++)
		if (!string_list_contains(others, lenders.items[i]))
			rc = add_lent_tables(set, lenders.items[i], own, err);
	string_list_release(&lenders);
	return rc;
}

int map_set_open_own(struct map_set **out, const char *common_dir, const struct vcs_hash *own,
		     struct vcs_error *err)
{
	struct map_set *set = calloc(1, sizeof(*set));
	int rc = set ? add_tables_of(set, common_dir, own, err) : error_no_memory(err);

	if (rc)
		map_set_free(set);
	*out = rc ? NULL : set;
	return rc;
}

int map_set_open_borrowing(struct map_set **out, const char *common_dir,
			   const struct string_list *lenders, const struct vcs_hash *own,
			   struct vcs_error *err)
{
	struct map_set *set = calloc(1, sizeof(*set));
	/* Files move only from a borrower to its lender, so in this order none is missed. */
	int rc = set ? add_repository(set, common_dir, lenders, own, err) : error_no_memory(err);

	for (size_t i = 0; !rc && i < lenders->count; i++)
		rc = add_repository(set, lenders->items[i], lenders, own, err);
	if (rc)
		map_set_free(set);
	*out = rc ? NULL : set;
	return rc;
}

int map_set_open(struct map_set **out, const char *common_dir, const struct vcs_hash *own,
		 struct vcs_error *err)
{
	return map_set_open_borrowing(out, common_dir, &(struct string_list){ 0 }, own, err);
}

void map_set_free(struct map_set *set)
{
	if (!set)
		return;
	for (size_t i = 0; i < set->count; i++)
		map_table_release(&set->tables[i]);
	free(set->tables);
	free(set);
}

const struct map_table *map_set_at(const struct map_set *set, size_t index)
{
	return index < set->count ? &set->tables[index] : NULL;
}

const struct map_table *map_set_find(const struct map_set *set, const struct vcs_hash *other)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->tables[i].hashes[MAP_OTHER] == other)
			return &set->tables[i];
	return NULL;
}

int map_set_check_sums(const struct map_set *set, struct vcs_error *err)
{
	const struct map_table *table;
	int rc = 0;

	for (size_t i = 0; !rc && (table = map_set_at(set, i)); i++)
		for (size_t n = 0; !rc && n < table->file_count; n++)
			rc = map_file_check_sum(&table->files[n], err);
	return rc;
}

int map_set_check(const struct map_set *set, struct vcs_error *err)
{
	const struct map_table *table;
	int rc = 0;

	for (size_t i = 0; !rc && (table = map_set_at(set, i)); i++)
		rc = map_table_check(table, err);
	return rc;
}
