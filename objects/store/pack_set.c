#include "objects/store/pack_set.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "lib/file.h"

/* How often to list a directory again because a repack removed a pack from under us. */
#define MAX_RELISTINGS 8

struct open_pack {
	struct pack pack; /* first, so that its address is that of the whole */
	time_t modified;
	struct open_pack *next;
};

struct pack_dir_scan {
	struct pack_set *set;
	const struct pack_list *previous;
	struct pack_list *list;
	odb_damage_visitor *on_damage;
	void *context;
	bool raced;
};

struct pack_dir {
	struct path path;
	struct string_list names;
};

static int pack_dir_list(struct pack_dir *dir, const char *objects_dir, struct vcs_error *err)
{
	int rc = path_join(&dir->path, objects_dir, "pack", err);

	return rc ? rc : dir_list_optional(&dir->names, dir->path.text, err);
}

static int compare_name(const void *name, const void *item)
{
	return strcmp(name, *(char *const *)item);
}

static bool has_sibling(const struct pack_dir *dir, const char *name, const char *extension)
{
	int stem = (int)(strrchr(name, '.') - name);
	struct path sibling;

	return !path_format(&sibling, NULL, "%.*s%s", stem, name, extension) &&
	       bsearch(sibling.text, dir->names.items, dir->names.count, sizeof(char *),
		       compare_name);
}

int packs_without_index(struct string_list *out, const char *objects_dir, struct vcs_error *err)
{
	struct pack_dir dir = { 0 };
	int rc = pack_dir_list(&dir, objects_dir, err);

	for (size_t i = 0; !rc && i < dir.names.count; i++) {
		const char *name = dir.names.items[i];

		if (string_ends_with(name, ".pack") && !has_sibling(&dir, name, ".idx"))
			rc = string_list_adopt(out, string_format("%s/%s", dir.path.text, name),
					       err);
	}
	string_list_release(&dir.names);
	return rc;
}

static const struct open_pack *open_pack_of(const struct odb_pack *listed)
{
	return (const struct open_pack *)listed->pack;
}

static int compare_path(const void *path, const void *item)
{
	return strcmp(path, (*(const struct open_pack *const *)item)->pack.index_path);
}

static int order_by_path(const void *a, const void *b)
{
	return compare_path((*(const struct open_pack *const *)a)->pack.index_path, b);
}

static int order_for_lookup(const void *left, const void *right)
{
	const struct odb_pack *a = left, *b = right;

	if (a->store != b->store)
		return a->store < b->store ? -1 : 1;
	if (open_pack_of(a)->modified != open_pack_of(b)->modified)
		return open_pack_of(a)->modified > open_pack_of(b)->modified ? -1 : 1;
	return strcmp(a->pack->path, b->pack->path);
}

static int find_or_open(const struct pack **out, struct pack_dir_scan *scan, const char *index_path,
			struct vcs_error *err)
{
	const struct pack_list *previous = scan->previous;
	const struct open_pack *const *known =
		previous ? bsearch(index_path, previous->by_path, previous->count,
				   sizeof(struct open_pack *), compare_path) :
			   NULL;
	struct open_pack *opened;
	struct stat info;
	int rc;

	if (known) {
		*out = &(*known)->pack;
		return 0;
	}
	opened = calloc(1, sizeof(*opened));
	rc = opened ? pack_open(&opened->pack, index_path, scan->set->hash, err) :
		      error_no_memory(err);
	if (rc) {
		free(opened);
		return rc;
	}
	if (!stat(opened->pack.path, &info))
		opened->modified = info.st_mtime;
	opened->next = scan->set->opened;
	scan->set->opened = opened;
	*out = &opened->pack;
	return 0;
}

static int report_damage(const struct pack_dir_scan *scan, const struct vcs_error *damage,
			 struct vcs_error *err)
{
	if (damage->code != VCS_ENOMEM && scan->on_damage)
		return scan->on_damage(scan->context, damage, err);
	return error_set(err, error_nonzero(damage->code), "%s", damage->message);
}

static int add_pack(struct pack_dir_scan *scan, const struct pack_dir *dir, const char *name,
		    size_t store, bool last_listing, struct vcs_error *err)
{
	struct pack_list *list = scan->list;
	struct odb_pack listed = {
		.store = store,
		.promisor = has_sibling(dir, name, ".promisor"),
		.cruft = has_sibling(dir, name, ".mtimes"),
	};
	struct vcs_error damage;
	struct path path;
	int rc = path_join(&path, dir->path.text, name, &damage);

	if (!rc)
		rc = find_or_open(&listed.pack, scan, path.text, &damage);
	if (!rc)
		rc = ARRAY_RESERVE(list->packs, list->capacity, list->count + 1, &damage);
	if (!rc) {
		list->packs[list->count++] = listed;
		return 0;
	}
	if (rc == VCS_ENOTFOUND) {
		scan->raced = !last_listing;
		if (scan->raced)
			return 0;
		/* It stays listed, as a dangling link does; callers must not take that for a miss.
		 */
		damage.code = VCS_EIO;
	}
	return report_damage(scan, &damage, err);
}

static void close_packs_until(struct pack_set *set, const struct open_pack *end)
{
	while (set->opened != end) {
		struct open_pack *opened = set->opened;

		set->opened = opened->next;
		pack_release(&opened->pack);
		free(opened);
	}
}

static int scan_store(struct pack_dir_scan *scan, size_t store, struct vcs_error *err)
{
	const struct open_pack *opened_before = scan->set->opened;
	size_t count_before = scan->list->count;
	unsigned relistings = 0;
	int rc;

	if (scan->set->foreign && scan->set->foreign[store]) {
		struct vcs_error damage;

		error_write(&damage, VCS_EUNSUPPORTED, "%s", scan->set->foreign[store]);
		return report_damage(scan, &damage, err);
	}
	do {
		bool last_listing = relistings++ == MAX_RELISTINGS;
		struct pack_dir dir = { 0 };

		close_packs_until(scan->set, opened_before);
		scan->list->count = count_before;
		scan->raced = false;
		rc = pack_dir_list(&dir, scan->set->stores->items[store], err);
		for (size_t i = 0; !rc && !scan->raced && i < dir.names.count; i++) {
			const char *name = dir.names.items[i];

			if (string_ends_with(name, ".idx") && has_sibling(&dir, name, ".pack"))
				rc = add_pack(scan, &dir, name, store, last_listing, err);
		}
		string_list_release(&dir.names);
	} while (!rc && scan->raced);
	return rc;
}

static int sort_list(struct pack_list *list, struct vcs_error *err)
{
	list->by_path = array_new(list->count, sizeof(struct open_pack *));
	if (!list->by_path)
		return error_no_memory(err);
	if (!list->count)
		return 0;
	qsort(list->packs, list->count, sizeof(*list->packs), order_for_lookup);
	for (size_t i = 0; i < list->count; i++)
		list->by_path[i] = open_pack_of(&list->packs[i]);
	qsort(list->by_path, list->count, sizeof(struct open_pack *), order_by_path);
	return 0;
}

static bool same_packs(const struct pack_list *a, const struct pack_list *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (a->packs[i].pack != b->packs[i].pack ||
		    a->packs[i].promisor != b->packs[i].promisor ||
		    a->packs[i].cruft != b->packs[i].cruft)
			return false;
	return true;
}

static void free_lists(struct pack_list *list)
{
	while (list) {
		struct pack_list *older = list->older;

		free(list->packs);
		free(list->by_path);
		free(list);
		list = older;
	}
}

static int scan_stores(struct pack_dir_scan *scan, struct vcs_error *err)
{
	struct pack_set *set = scan->set;
	const struct open_pack *opened_before = set->opened;
	struct pack_list *previous = set->latest;
	int rc = 0;

	scan->previous = previous;
	scan->list = calloc(1, sizeof(*scan->list));
	if (!scan->list)
		return error_no_memory(err);
	for (size_t store = 0; !rc && store < set->stores->count; store++)
		rc = scan_store(scan, store, err);
	if (!rc)
		rc = sort_list(scan->list, err);
	if (rc || (previous && same_packs(previous, scan->list))) {
		free_lists(scan->list);
		close_packs_until(set, opened_before);
		return rc;
	}
	scan->list->older = previous;
	set->latest = scan->list;
	return 0;
}

int pack_set_scan(const struct pack_list **out, struct pack_set *set, odb_damage_visitor *on_damage,
		  void *context, struct vcs_error *err)
{
	struct pack_dir_scan scan = { .set = set, .on_damage = on_damage, .context = context };
	int rc;

	pthread_mutex_lock(&set->scan_lock);
	rc = scan_stores(&scan, err);
	*out = set->latest;
	pthread_mutex_unlock(&set->scan_lock);
	return rc;
}

static int ignore_damage(UNUSED void *context, UNUSED const struct vcs_error *damage,
			 UNUSED struct vcs_error *err)
{
	return 0;
}

int pack_set_latest(const struct pack_list **out, struct pack_set *set, struct vcs_error *err)
{
	*out = set->latest;
	return *out ? 0 : pack_set_scan(out, set, ignore_damage, NULL, err);
}

int pack_set_init(struct pack_set *set, const struct string_list *stores,
		  const struct vcs_hash *hash, struct vcs_error *err)
{
	if (pthread_mutex_init(&set->scan_lock, NULL))
		return error_no_memory(err);
	set->stores = stores;
	set->hash = hash;
	return 0;
}

int pack_set_mark_foreign(struct pack_set *set, size_t store, char *why, struct vcs_error *err)
{
	if (!set->foreign)
		set->foreign = array_new(set->stores->count, sizeof(*set->foreign));
	if (!set->foreign || !why) {
		free(why);
		return error_no_memory(err);
	}
	set->foreign[store] = why;
	return 0;
}

void pack_set_release(struct pack_set *set)
{
	if (!set->stores)
		return;
	for (size_t store = 0; set->foreign && store < set->stores->count; store++)
		free(set->foreign[store]);
	free(set->foreign);
	free_lists(set->latest);
	close_packs_until(set, NULL);
	pthread_mutex_destroy(&set->scan_lock);
	set->stores = NULL;
}
