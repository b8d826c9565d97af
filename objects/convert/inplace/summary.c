/* The file is MAGIC and a sorted list of facts, each ended by a NUL. */
#include "objects/convert/inplace/summary.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/small_file.h"
#include "objects/convert/format_version.h"
#include "objects/convert/inplace/journal.h"
#include "objects/convert/job.h"
#include "objects/repo/index/index.h"
#include "objects/repo/refs/store.h"
#include "objects/repo/work_trees.h"
#include "objects/revision/alias.h"

#define SUMMARY_FILE "vcs-summary"
#define TAG "vcs-summary "
#define MAGIC TAG "1\n"
#define LASTING '='
#define PERISHABLE '?' /* `git gc` may remove it */

struct summary_builder {
	struct vcs_repo *repo;
	const struct map_table *table;	     /* to the old hash; may be NULL */
	const struct inventory *old_objects; /* NULL to trust the table */
	struct string_list *facts;
};

static int add_ref(struct summary_builder *builder, const struct ref *ref, const char *prefix,
		   struct vcs_error *err)
{
	struct oid_hex id = oid_hex(&ref->id, builder->repo->hash);

	if (strcmp(ref->name, "HEAD") != 0 && !string_starts_with(ref->name, "refs/"))
		return 0;
	return string_list_adopt(builder->facts,
				 string_format("%c%s%s\n%s", *prefix ? PERISHABLE : LASTING, prefix,
					       ref->name, ref->target ? ref->target : id.text),
				 err);
}

static int add_log(struct summary_builder *builder, const struct reflog *log, const char *prefix,
		   struct vcs_error *err)
{
	struct oid_prefix digits;
	int rc = 0;

	if (alias_name_parse(&digits, log->name))
		return 0;
	for (size_t i = 0; !rc && i < log->count; i++)
		rc = string_list_adopt(
			builder->facts,
			string_format("%c" FACT_REFLOG "%s%s\n%s %s", PERISHABLE, prefix, log->name,
				      oid_hex(&log->entries[i].new_id, builder->repo->hash).text,
				      log->entries[i].who),
			err);
	return rc;
}

static struct oid_hex digest_entries(const struct index *index)
{
	struct vcs_oid digest = { { 0 } };
	struct hash_state hash;

	hash_init(&hash, hash_sha256());
	for (size_t i = 0; i < index->count; i++) {
		const struct index_entry *entry = &index->entries[i];
		uint8_t kind[sizeof(entry->mode) + 1] = { entry->stage };

		store_be32(kind + 1, entry->mode);
		hash_update(&hash, entry->path.data, entry->path.size + 1);
		hash_update(&hash, kind, sizeof(kind));
		hash_update(&hash, &entry->id, sizeof(entry->id));
	}
	hash_final(digest.bytes, &hash);
	return oid_hex(&digest, hash_sha256());
}

static int add_index(struct summary_builder *builder, const char *dir, const char *prefix,
		     struct vcs_error *err)
{
	struct index index = { 0 };
	struct path path;
	int rc = path_join(&path, dir, "index", err);

	if (!rc)
		rc = index_read(&index, path.text, builder->repo->hash, err);
	if (!rc && index.count)
		rc = string_list_adopt(
			builder->facts,
			string_format("%c" FACT_INDEX "%s%s\n%s", *prefix ? PERISHABLE : LASTING,
				      *prefix ? " in " : "", prefix, digest_entries(&index).text),
			err);
	index_release(&index);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int add_work_tree(struct summary_builder *builder, const char *prefix, struct vcs_error *err)
{
	const struct vcs_repo *repo = builder->repo;
	struct ref_store store = { 0 };
	struct path dir;
	int rc = work_tree_git_dir(&dir, repo->common_dir, prefix, err);

	if (!rc)
		rc = ref_store_read(&store, dir.text, repo, err);
	if (!rc)
		rc = refs_drop_aliases(&store.refs, builder->repo, NULL, err);
	for (size_t i = 0; !rc && i < store.refs.count; i++)
		rc = add_ref(builder, &store.refs.refs[i], prefix, err);
	for (size_t i = 0; !rc && i < store.logs.count; i++)
		rc = add_log(builder, &store.logs.logs[i], prefix, err);
	ref_store_release(&store);
	return rc ? rc : add_index(builder, dir.text, prefix, err);
}

bool summary_holds(const struct inventory *objects, const struct vcs_oid *id)
{
	struct vcs_oid empty_tree;

	if (inventory_find(objects, id) != NO_OBJECT)
		return true;
	empty_tree = empty_tree_id(objects->hash);
	return oid_equal(id, &empty_tree);
}

/* Only objects that the old repository has no form of, and was not promised, are worth a fact. */
static int add_object(void *context, const struct vcs_oid *id, struct vcs_error *err)
{
	struct summary_builder *builder = context;
	struct map_pair pair;

	if (builder->table && map_table_find(&pair, builder->table, MAP_OWN, id) &&
	    (!builder->old_objects || (builder->repo->partial_clone && pair.flags & MAP_ABSENT) ||
	     summary_holds(builder->old_objects, &pair.other)))
		return 0;
	return string_list_adopt(builder->facts,
				 string_format("%c" FACT_OBJECT "%s\n", PERISHABLE,
					       oid_hex(id, builder->repo->hash).text),
				 err);
}

int summary_list_state(struct string_list *out, struct vcs_repo *repo, struct vcs_error *err)
{
	struct summary_builder builder = { .repo = repo, .facts = out };
	struct string_list prefixes = { 0 };
	int rc = work_tree_prefixes(&prefixes, repo->common_dir, err);

	for (size_t i = 0; !rc && i < prefixes.count; i++)
		rc = add_work_tree(&builder, prefixes.items[i], err);
	string_list_release(&prefixes);
	return rc;
}

static int list_facts(struct summary_builder *builder, const struct vcs_hash *old_hash,
		      struct vcs_error *err)
{
	const struct map_set *maps;
	int rc = repo_maps(&maps, builder->repo, err);

	if (!rc) {
		builder->table = map_set_find(maps, old_hash);
		rc = summary_list_state(builder->facts, builder->repo, err);
	}
	if (!rc)
		rc = each_own_object(builder->repo->odb, add_object, builder, err);
	string_list_sort(builder->facts);
	return rc;
}

static int write_facts(const char *backup, const struct string_list *facts, struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc;

	buffer_append_string(&text, MAGIC);
	for (size_t i = 0; i < facts->count; i++)
		buffer_append(&text, facts->items[i], strlen(facts->items[i]) + 1);
	rc = file_put_buffer(backup, SUMMARY_FILE, &text, err);
	buffer_release(&text);
	return rc;
}

int summary_record(const char *backup, const char *dir, const struct vcs_hash *old_hash,
		   struct vcs_error *err)
{
	struct string_list facts = { 0 };
	struct summary_builder builder = { .facts = &facts };
	int rc = repo_open(&builder.repo, dir, err);

	if (!rc)
		rc = list_facts(&builder, old_hash, err);
	if (!rc)
		rc = write_facts(backup, &facts, err);
	repo_free(builder.repo);
	string_list_release(&facts);
	return rc;
}

int summary_read(struct string_list *out, const char *backup, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct span in, fact;
	struct path path;
	uint64_t version = 0;
	bool sound;
	int rc = path_join(&path, backup, SUMMARY_FILE, err);

	if (!rc)
		rc = file_read(&text, path.text, err);
	in = buffer_span(&text);
	if (!rc)
		rc = format_version_take(&version, &in, TAG, 1, path.text, err);
	sound = !rc && version && cursor_skip_prefix(&in, "\n");
	while (!rc && sound && in.size) {
		sound = cursor_take_until(&fact, &in, '\0') && fact.size;
		if (sound)
			rc = string_list_adopt(out, string_from_span(fact), err);
	}
	if (!sound && (!rc || rc == VCS_ENOTFOUND))
		rc = error_set(
			err, VCS_ECORRUPT,
			"%s is missing or damaged, so newer work cannot be ruled out; --force undoes regardless",
			path.text);
	if (rc)
		string_list_release(out);
	buffer_release(&text);
	return rc;
}

/* The first fact that is new, or that should have lasted and is gone. Facts may repeat. */
static const char *first_difference(const struct string_list *then, const struct string_list *now)
{
	for (size_t i = 0, j = 0; i < then->count || j < now->count;) {
		int order = i == then->count ? 1 : -1;

		if (i < then->count && j < now->count)
			order = strcmp(then->items[i], now->items[j]);
		if (order > 0 && (!j || strcmp(now->items[j], now->items[j - 1]) != 0))
			return now->items[j];
		if (order < 0 && then->items[i][0] != PERISHABLE)
			return then->items[i];
		i += order <= 0;
		j += order >= 0;
	}
	return NULL;
}

int summary_compare(struct vcs_repo *repo, const struct string_list *then,
		    const struct inventory *old_objects, struct vcs_error *err)
{
	struct string_list now = { 0 };
	struct summary_builder builder = { .repo = repo,
					   .old_objects = old_objects,
					   .facts = &now };
	int rc = list_facts(&builder, old_objects->hash, err);
	const char *fact = rc ? NULL : first_difference(then, &now);

	if (fact)
		rc = error_set(
			err, VCS_ECONFLICT,
			"%s has newer work than its backup: %.*s differs. `vcs convert --hash=%s --in-place` goes back and keeps the work; --force undoes regardless and sets it aside",
			repo->common_dir, (int)strcspn(fact + 1, "\n"), fact + 1,
			old_objects->hash->name);
	string_list_release(&now);
	return rc;
}
